"""`adapt`: fit a correction under many priors, and average the fits by one rule (chapter 15)."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from growlib import checks
from growlib.adaptation import arguments, posterior, trained, wide
from growlib.adaptation.account import Adaptation, Step, in_words
from growlib.adaptation.change import Change, weighted_sum
from growlib.adaptation.model import ForeignModel, NetworkModel
from growlib.adaptation.posterior import Scores
from growlib.adaptation.reference import Reference
from growlib.adaptation.rehearsal import rehearsed
from growlib.adaptation.sample import Sample
from growlib.checks import Array, Seed
from growlib.network import Network
from growlib.progress import progress_bar
from growlib.training.problems import shares

TEMPERATURE = 3.0  # both scores are noisy, so a lead of this many nats counts for one
SCRATCH_PRIOR = 0.5  # against 1 for a step that uses the reference
SIZES = np.array([0.02, 50.0])  # the range of a change's variance, over that of the noise
SCORING_ROWS = 300  # of a larger sample, this many choose each step's prior
PATIENCE = 3.0  # seconds before the progress bar appears


class Plan(NamedTuple):
    """A step before it is fitted. `fit(sample, priors)` gives each prior's change and scores."""

    kind: str
    fit: Callable[..., list[tuple[Change, Scores]]]
    priors: list[Any]
    odds: float = 1.0  # its probability before the sample, against the others'
    units: int = 0
    local: bool = False
    stumps: bool = False


def adapt(
    reference: Network | Reference,
    X: Any,
    y: ArrayLike,
    *,
    loss: str | None = None,
    growth_only: bool = False,
    blend: bool = True,
    sample_weight: ArrayLike | None = None,
    progress: bool = True,
    rng: Seed = None,
) -> Adaptation:
    """The reference, frozen, plus a correction that is only as large as the sample calls for.

    The correction is a wide layer of fixed units, and a few trained ones. It is fitted under many
    Gaussian priors, and the fits are averaged with weights in proportion to prior · exp(−cost/3).
    The cost is the mean of two scores (chapter 15). Those only rank the fits: to measure the
    error, let `certificates.split` run `adapt`.

    Parameters
    ----------
    reference
        A `Network`, or any other model as a `Reference`. It is never changed.
    X
        What the reference takes, with a row for each example. It need not be standardised.
    y
        As for `train`, except that the classes of a softmax may also be numbers from 0. A class
        that y lacks is kept, by training on invented rows that the reference puts in it.
    loss
        By default "mse" for a linear or ReLU output, and "log" for the others. A regression on
        targets of 0 and 1 must be asked for, since that output may be a classifier's logit.
    growth_only
        Leave out the priors that ignore the reference.
    blend
        If False, the result is the one `chosen` step.
    sample_weight
        How much each row counts, against the others. A weight of zero drops the row. Copies of a
        continuous row count as one row of more weight.
    progress
        Show a progress bar once the call has taken a few seconds.
    rng
        A seed or a generator, for the new units and the priors.

    Returns
    -------
    Adaptation
        Call it to predict. For a `Network`, its `network` is one ordinary network whose first
        parameters are the reference's.

    Examples
    --------
    >>> reference = gl.from_weights([[[1.0, 0.0]]], [[0.0]])
    >>> X = np.random.default_rng(0).normal(size=(60, 2))
    >>> result = gl.adapt(reference, X, X[:, 0] + np.tanh(3 * X[:, 1]), rng=0)
    >>> result.chosen.name, result([[1.0, 1.0]]).round(1)
    ('breadth (1 unit)', array([2.]))
    """
    generator = checks.generator(rng)
    if not isinstance(reference, Network | Reference):
        raise TypeError(
            f"reference must be a Network or a Reference, found {type(reference).__name__}; wrap "
            "a function in gl.Reference, or give an estimator to growlib.estimators"
        )
    used = np.flatnonzero(shares(sample_weight, len(checks.rows("y", y))))
    model = (
        NetworkModel(reference, X, used)
        if isinstance(reference, Network)
        else ForeignModel(reference, X, used)
    )
    y, loss = arguments.targets(y, model.z, model.output, loss)
    table = np.hstack([model.F if model.F.size else model.z, y])
    rows, weights = arguments.examples(table, sample_weight)
    real, remarks = (model.F[rows], model.z[rows], y[rows], weights), []
    sample = Sample(*real, model.output, loss, model.sensitivity)
    arguments.refuse_coded_gaps(sample, model.F[rows], y[rows], model.names)
    if loss == "log" and (invented := rehearsed(model, rows, y[rows], weights, generator)):
        count = len(invented[0]) or "No"
        remarks.append(f"{count} invented rows stood in for the classes that y lacks.")
        growth_only = True
        remarks.append("Only the reference knows those classes, so no step ignores it.")
        F, z, y, weights = map(np.concatenate, zip(real, invented, strict=True))
        sample = Sample(F, z, y, weights, model.output, loss, model.sensitivity)
    if not sample.spread.any():
        remarks.append("No units were added, because no feature varies in the sample.")

    part = sample.part(generator.permutation(len(sample.y))[:SCORING_ROWS])
    plans = [p for p in _plans(part, generator) if p.kind != "scratch" or not growth_only]
    steps: list[Step] = []
    changes = []
    with progress_bar(len(plans), "change", progress, PATIENCE) as bar:
        for plan in plans:
            change, (evidence, held_out), decay = _averaged(plan, part, sample)
            # Trained units can fit a regression's noise. That is slow to test, so it is tested
            # only where they would otherwise lead.
            if (
                plan.units
                and loss == "mse"
                and evidence + held_out < 2 * min(s.cost for s in steps)
            ):
                tested = plan._replace(fit=partial(plan.fit, folds=5))
                change, (evidence, held_out), decay = _averaged(tested, part, sample)
            network = model.network(change, sample)
            units = int(change.outgoing.any(axis=1).sum()) if plan.stumps else plan.units
            scores = decay, network.n_trainable, evidence, held_out
            steps.append(
                Step(plan.kind, units, plan.local, *scores, network, 0.0, plan.stumps, plan.odds)
            )
            changes.append(change)
            bar.update()

    costs = np.array([step.cost for step in steps])
    costs -= TEMPERATURE * np.log([step.prior for step in steps])
    mix = _weights(costs) if blend else np.eye(len(steps))[costs.argmin()]
    change = weighted_sum(changes, mix)
    steps = [replace(step, weight=float(w)) for step, w in zip(steps, mix, strict=True)]
    reason = " ".join([in_words(steps, change, part, model.names), *remarks])
    blended = model.network(change, sample) if blend else None
    n_fits = sum(len(plan.priors) for plan in plans)
    return Adaptation(tuple(steps), steps[costs.argmin()], reason, n_fits, blended, *model.parts())


def _plans(sample: Sample, rng: np.random.Generator) -> list[Plan]:
    """The steps, from the smallest change up."""
    # With far more columns than rows, no row says much about another. The scores then cannot tell
    # a useful change from a negligible one, so the priors lean away from the negligible ones.
    n, d = sample.H.shape
    crowding = float(np.clip((d / n) ** 2, 1, 100)) if d > wide.MANY_COLUMNS else 1.0
    plans = [
        Plan("nothing", _nothing, [0.0], 1 / crowding),
        Plan("recalibrate", _recalibrated, [0.0, 3.0, 30.0, 1e3], 1 / crowding),
    ]
    if not sample.spread.any():
        return plans
    layer, sizes = wide.WideLayer(sample, rng), SIZES * [crowding, 1]
    trust = 0.8 if sample.loss == "log" else 1.0  # on a new task, a classifier is often too sure
    for kind, gain, span, odds in [
        ("breadth", trust, sizes, 1.0),
        ("scratch", 0.0, 30 * SIZES, SCRATCH_PRIOR),
    ]:
        for nonlinear in (False, True):
            fit = partial(layer.fit, gain=gain, nonlinear=nonlinear)
            plans.append(Plan(kind, fit, wide.priors(span), odds, stumps=nonlinear))

    # Trained units need one output, and more rows than weights. A label says little.
    most = (n - 1) // ((d + 2) * (3 if sample.loss == "log" else 1)) * (sample.z.shape[1] == 1)
    alone = min(max(most, 2), 8)
    for units, gain, local in [(1, 1, True), (1, 1, False), (3, 1, False), (alone, 0, False)]:
        if units <= most:
            seed = int(rng.integers(2**32))
            fit = partial(trained.fit, units=units, gain=gain, local=local, seed=seed)
            kind, odds = ("breadth", 1 / units) if gain else ("scratch", SCRATCH_PRIOR)
            plans.append(Plan(kind, fit, trained.VARIANCES, odds, units, local))
    return plans


def _nothing(sample: Sample, _: list[float]) -> list[tuple[Change, Scores]]:
    """With nothing fitted, every row is held out, and the two scores agree."""
    score = sample.nats(sample.losses(sample.z)[0].sum())
    return [(Change.none(sample), Scores(score, score))]


def _recalibrated(sample: Sample, sizes: list[float]) -> list[tuple[Change, Scores]]:
    fits = [posterior.correction(sample, 1.0, size, sample.H[:, :0]) for size in sizes]
    return [(change, scores) for change, _, scores in fits]


def _averaged(plan: Plan, part: Sample, whole: Sample) -> tuple[Change, Array, float]:
    """A step's mean change, its two scores, and the decay of its best prior."""
    fits = plan.fit(part, plan.priors)
    best = plan.priors[np.argmin([scores.evidence + scores.held_out for _, scores in fits])]
    if len(whole.y) > len(part.y):  # so many rows would give one prior all the weight anyway
        fits = plan.fit(whole, [best])
    changes = [change.scaling_f_by(scores.confidence) for change, scores in fits]
    table = np.array([scores[:2] for _, scores in fits])
    # Adding this makes exp(−cost/T) for the step the mean of that over its priors.
    weights = _weights(table.mean(axis=1))
    choosing = TEMPERATURE * special.rel_entr(weights, 1 / len(plan.priors)).sum()
    size = getattr(best, "size", best)
    decay = 1 / (size * whole.weights.sum()) if size else 0.0
    return weighted_sum(changes, weights), weights @ table + choosing, float(decay)


def _weights(costs: Array) -> Array:
    """In proportion to exp(−cost/T). A weight that is too small to matter becomes 0."""
    weights = special.softmax(-costs / TEMPERATURE)
    weights[weights < 1e-3] = 0.0
    return np.asarray(weights / weights.sum())
