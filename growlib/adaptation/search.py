"""`adapt`: fit each kind of change, judge it twice, and blend them (chapter 15)."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import isqrt

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.adaptation import changes, corrections, stumps
from growlib.adaptation.account import Adaptation, Step, in_words
from growlib.adaptation.assessment import TUNING_ROWS, deal, judge, strengths, tune_among, tune_each
from growlib.adaptation.blend import choose, fenced, weigh, weighted_sum
from growlib.adaptation.evidence import Candidate, Fitted, candidate, held_out_nats
from growlib.adaptation.rehearsal import rehearsed, with_invented_rows
from growlib.adaptation.target import Target, checked_sample, weighted_rows
from growlib.checks import Array, Indices, Seed
from growlib.network import Network
from growlib.network.network import class_scores
from growlib.progress import progress_bar
from growlib.training.cross_validation import deal_folds
from growlib.training.problems import shares

WIDER = (2, 4, 8, 16)
WORTH_WIDENING, NEAR_TIE = 1.0, 6.0  # nats of evidence
# A smooth curve wants gentle units, and an edge steep ones. The evidence chooses.
SHARPNESS = {"mse": (0.3, 0.7, 1.5), "log": (0.7, 2.0, 6.0)}
FINE_TUNABLE = 20_000  # parameters; the tangent correction stands in for a larger reference
PATIENCE = 3.0  # seconds before the progress bar appears

Job = Callable[[], list[Candidate]]


def adapt(
    reference: Network,
    X: ArrayLike,
    y: ArrayLike,
    *,
    loss: str | None = None,
    growth_only: bool = False,
    blend: bool = True,
    sample_weight: ArrayLike | None = None,
    progress: bool = True,
    rng: Seed = None,
) -> Adaptation:
    """Change `reference` to suit the sample (X, y), by as little as the sample calls for.

    It tries doing nothing, recalibrating the output, growing in breadth and in depth, the tangent
    correction, fine-tuning, and starting from scratch. The evidence and cross-validation judge
    each, and the result's network is a weighted mean of the good ones (chapter 15). The scores only
    rank the changes: to measure the error, let `certificates.split` run `adapt`.

    The result holds the whole reference, frozen, as its first parameters. A regression's prediction
    passes the range of y by over 1.5 such ranges only as far as the reference's does. A class that
    y lacks is kept, by training on invented rows that the reference puts in it.

    Parameters
    ----------
    X, y
        As for `train`. They need not be standardised. Rows times outputs may be at most 100,000,
        or fewer for a large reference.
    loss
        By default "mse" for a linear or ReLU output, and "log" for the others. A regression on
        targets of 0 and 1 must be asked for, since that output may be a classifier's logit.
    growth_only
        Only add to the frozen reference. That leaves out fine-tuning, its tangent, and scratch.
    blend
        If False, the result's network is that of the one `chosen` step, with no such range.
    sample_weight
        How much each row counts, against the others. A weight of zero drops the row. Copies of
        a continuous row count as one row of more weight.
    progress
        Show a progress bar once the call has taken a few seconds.
    """
    generator, frame = checks.generator(rng), X
    X, y, loss = checked_sample(reference, X, y, loss)
    sample = X[shares(sample_weight, len(X)) > 0]
    X, y, weights = weighted_rows(X, y, sample_weight)
    named, remarks = reference.named_after(frame), []
    reference = replace(named, reads=None)  # X has passed that check, and invented rows need not
    if loss == "log":
        real_rows = len(X)
        X, y = rehearsed(reference, X, y, generator)
        X, y, weights = with_invented_rows(reference, X, y, weights)
        if invented := len(X) - real_rows:
            remarks.append(f"{invented} invented rows stood in for the classes that y lacks.")
    target = Target(reference, X, y, loss, weights)

    jobs, left_out = _plan(target, growth_only, generator)
    candidates = [_nothing(target)]
    with progress_bar(len(jobs), "change", progress, PATIENCE) as bar:
        for job in jobs:
            candidates += job()
            bar.update()

    def remembering(network: Network) -> Network:
        """The sample chose each step's shape and scalings, and even whether to do nothing."""
        network = network.shaped_by(sample, "adapt", reference)
        return replace(network, columns=named.columns, labels=named.labels, reads=named.reads)

    steps = [replace(found.step, network=remembering(found.step.network)) for found in candidates]
    chosen, reason = choose(steps)
    position = next(i for i, step in enumerate(steps) if step is chosen)
    mix = weigh(candidates, target, generator) if blend else np.eye(len(steps))[position]
    steps = [replace(step, weight=float(w)) for step, w in zip(steps, mix, strict=True)]
    n_fits = sum(found.n_fits for found in candidates)
    network = (
        remembering(_blended([found.step for found in candidates], mix, target))
        if blend
        else chosen.network
    )
    if blend:
        reason = f"The best single change is {chosen.name}."
    reason = " ".join([in_words(steps), _movement(network, target), reason, *remarks, *left_out])
    return Adaptation(tuple(steps), steps[position], reason, n_fits, network)


def _plan(
    target: Target, growth_only: bool, rng: np.random.Generator
) -> tuple[list[Job], list[str]]:
    """What to try, from the smallest change up; and why anything was left out."""
    jobs: list[Job] = [lambda: [corrections.recalibration(target)]]
    if not target.scaling_of((0,)).varies.any():
        return jobs, ["Nothing larger was tried, because every row of X is the same."]
    reference, folds, remarks = target.reference, deal(target, rng), []
    # Boosting runs its folds almost for nothing, so it can afford more of them.
    finer_folds = deal_folds(target.y, target.loss, min(10, len(target.y)), rng)

    reads = {"breadth": (0,), "depth": changes.features(reference)}
    for kind in ("breadth", "depth") if reads["depth"] != (0,) else ("breadth",):
        jobs.append(partial(_link, target, kind, folds, rng))
        if target.narrow(reads[kind]):
            jobs.append(partial(_new_units, target, kind, folds, rng))
        else:
            remarks.append(f"No {kind} units were tried: they read too many values for the rows.")
    if target.narrow((0,)):
        jobs.append(lambda: [stumps.boosted(target, finer_folds, alone=False)])
    if growth_only:
        return jobs, remarks

    if not changes.can_fine_tune(reference):
        remarks.append("Fine-tuning was not tried: it needs smooth, quasi-linear units.")
    else:
        jobs.append(lambda: [corrections.tangent(target)])
        if reference.n_parameters > FINE_TUNABLE:
            remarks.append("Fine-tuning was tried only as its tangent: the reference is too large.")
        elif not target.narrow((0,)):
            remarks.append("Fine-tuning was tried only as its tangent: X has too many columns.")
        else:
            jobs.append(partial(_trained, [changes.fine_tuning(target)], target, folds))
    if target.narrow((0,)):
        jobs.append(lambda: [stumps.boosted(target, finer_folds, alone=True)])
        units = min(64, max(10, 2 * reference.n_outputs, isqrt(min(len(target.X), TUNING_ROWS))))
        blanks = [changes.scratch(target, units, rng, s) for s in SHARPNESS[target.loss][:2]]
        jobs.append(partial(_from_scratch, blanks, target, folds))
    else:
        remarks.append("Stumps and scratch were not tried: X has too many columns for the rows.")
    return jobs, remarks


def _nothing(target: Target) -> Candidate:
    """With nothing fitted, the whole sample is held out, and the two scores agree."""
    score = held_out_nats(target.unchanged, target)
    step = Step("nothing", 0, False, 0.0, 0, score, score, target.reference.freeze())
    return Candidate(step, target.unchanged, 0)


def _link(target: Target, kind: str, folds: Indices, rng: np.random.Generator) -> list[Candidate]:
    """A linear link is solved exactly if it is small enough, and is trained if not."""
    if solved := corrections.link(target, kind):
        return [solved]
    return _trained([changes.growth(target, kind, 0, rng)], target, folds)


def _new_units(
    target: Target, kind: str, folds: Indices, rng: np.random.Generator
) -> list[Candidate]:
    """One unit, and then twice as many while the evidence improves; and breadth's local form."""

    def grown(units: int, local: bool = False) -> list[changes.Change]:
        grow = partial(changes.growth, target, kind, units, rng, local=local, starts=1)
        return [grow(sharpness=sharpness) for sharpness in SHARPNESS[target.loss]]

    tried = [grown(1)]
    best = tune_among(tried[0], target)
    for units in WIDER:
        to_beat = best.evidence - WORTH_WIDENING
        tried.append(grown(units))
        wider = tune_among(tried[-1], target)
        best = min(best, wider, key=lambda tuned: tuned.evidence)
        # A wave needs several units before any of them helps.
        if wider.evidence > to_beat and (kind == "depth" or units >= 4):
            break
    found = [judge(best, target, folds, sum(map(_count, tried)))]
    if kind == "breadth":
        found += _trained(grown(best.change.units, local=True), target, folds)
    return found


def _from_scratch(blanks: list[changes.Change], target: Target, folds: Indices) -> list[Candidate]:
    """A gentle regression and a steep one err in different places. In a near tie, average them."""
    tuned = sorted(tune_each(blanks, target), key=lambda tried: tried.evidence)
    first = judge(tuned[0], target, folds, _count(blanks))
    if target.output != "linear" or tuned[1].evidence > tuned[0].evidence + NEAR_TIE:
        return [first]
    second = judge(tuned[1], target, folds, first.n_fits)
    network = changes.mean_of(first.step.network, second.step.network)
    held_out = (first.held_out + second.held_out) / 2
    fit = Fitted(network.parameters, first.step.evidence, held_out, first.step.decay)
    return [candidate("scratch", network, fit, target, second.n_fits, 2 * first.step.units)]


def _trained(options: list[changes.Change], target: Target, folds: Indices) -> list[Candidate]:
    return [judge(tune_among(options, target), target, folds, _count(options))]


def _count(options: list[changes.Change]) -> int:
    return sum(len(change.starts) * len(strengths(change)) for change in options)


def _blended(steps: list[Step], mix: Array, target: Target) -> Network:
    kept = [step for step, weight in zip(steps, mix, strict=True) if weight]
    if [step.kind for step in kept] == ["nothing"]:
        return kept[0].network
    networks, weights = [step.network for step in kept], mix[mix > 0].tolist()
    network = weighted_sum(target.reference, networks, weights)
    return fenced(network, target) if target.output == "linear" else network


def _movement(network: Network, target: Target) -> str:
    network = replace(network, reads=None)
    if target.loss == "mse":
        moved = np.abs(network(target.X) - target.reference(target.X))
        return f"On the sample, a prediction moved by {np.median(moved):.3g} in the median."
    old, new = (class_scores(n, target.X).argmax(axis=1) for n in (target.reference, network))
    return f"On the sample, {target.weights @ (old != new):.0%} of the decisions changed."
