"""Train each kind of change, judge it twice, and choose one (chapter 15)."""

from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.adaptation import changes
from growlib.adaptation.account import Adaptation, Step
from growlib.adaptation.changes import Change, Target, checked_sample
from growlib.adaptation.rehearsal import rehearsed
from growlib.checks import Array, Indices, Seed
from growlib.network import Network
from growlib.training.cross_validation import cross_validate, deal_folds
from growlib.training.curvature import factors, gauss_newton
from growlib.training.fitting import Settings
from growlib.training.objective import Problem, by_sample
from growlib.training.training import fit_all

# --- Laplace's approximation to the evidence for a change, in nats.
#
# The decay λ‖θ − anchor‖² is a Gaussian prior. Integrating θ out around the minimum J of the
# objective, where the loss has curvature H, leaves
#
#     −log p(y | X) ≈ misfit(J) + ½ log det(I + H/2λ).
#
# The second term is the *Occam factor*: how much of the prior the data have ruled out.


EXACT = 1e-12  # of the variance of y: fits closer than this are equally good
LARGEST_MATRIX = 1500


def misfit(objective: float, y: Array, loss: str) -> float:
    """n J for classes. For a regression the noise level is fitted too, which gives ½ n k log J."""
    if loss == "log":
        return len(y) * objective
    return float(y.size / 2 * np.log(objective + EXACT))


def occam(network: Network, X: Array, loss: str, decay: float) -> float:
    """½ log det(I + H/2λ), or an upper bound if parameters and targets both number thousands."""
    if network.n_trainable <= min(len(X) * network.n_outputs, LARGEST_MATRIX):
        return _half_log_det(gauss_newton(network, X, loss) / (2 * decay))
    # H = RᵀR/n, and det(I + RᵀR) = det(I + RRᵀ). Splitting the rows of R can only increase it.
    size, total = max(1, LARGEST_MATRIX // network.n_outputs), 0.0
    for block in np.split(X, range(size, len(X), size)):
        R = np.vstack(list(factors(network, block, loss)))
        total += _half_log_det(R @ R.T / (2 * decay * len(X)))
    return total


def _half_log_det(matrix: Array) -> float:
    return float(np.linalg.slogdet(np.eye(len(matrix)) + matrix).logabsdet / 2)


# --- Train one change, and judge it twice: by its evidence and by cross-validation.


# The decay is one of these over n, so that the prior does not depend on the size of the sample.
PRIOR_STRENGTHS = 10.0 ** np.arange(1, -5, -1)
FOLDS = 5
LM_MATRIX, LM_JACOBIAN = 100, 250_000  # the side of the one, and the entries of the other


class Tuned(NamedTuple):
    """A change, trained from the start and at the decay that the evidence prefers."""

    change: Change
    start: Network
    decay: float
    trained: Network
    evidence: float


def tune(change: Change, target: Target) -> Tuned:
    """Train every start at every decay, as one batch."""
    starts = [start for start in change.starts for _ in PRIOR_STRENGTHS]
    decays = np.tile(PRIOR_STRENGTHS / len(target.X), len(change.starts))
    problems = [_problem(change, target, *pair) for pair in zip(starts, decays, strict=True)]
    fits = fit_all(problems, _settings(change, target))
    candidates = []
    for first in range(len(PRIOR_STRENGTHS)):
        i = min(range(first, len(fits), len(PRIOR_STRENGTHS)), key=lambda i: fits[i].objective)
        trained, decay = fits[i].network, float(decays[i])
        nats = misfit(fits[i].objective, target.y, target.loss)
        nats += occam(trained, change.inputs, target.loss, decay)
        candidates.append(Tuned(change, starts[i], decay, trained, nats))
    return min(candidates, key=lambda candidate: candidate.evidence)


def deal(target: Target, rng: np.random.Generator) -> Indices:
    """A fold for each example. Every change is judged on the same folds."""
    return deal_folds(target.y, target.loss, min(FOLDS, len(target.y)), rng)


def held_out_losses(tuned: Tuned, target: Target, folds: Indices) -> Array:
    """Each example's loss when its fold is left out.

    Training begins again from the start, as the trained network has seen every fold.
    """
    decays = tuned.decay / (1 - np.bincount(folds) / len(folds))  # the same prior, on fewer rows
    problems = [_problem(tuned.change, target, tuned.start, decay) for decay in decays]
    return cross_validate(problems, folds, _settings(tuned.change, target))[1]


def reference_losses(target: Target) -> Array:
    """Each example's loss if nothing changes, in the units of `held_out_losses`."""
    z = (target.z - target.centre) / target.spread
    return by_sample(target.loss, z, target.goal, target.output)[0]


def _problem(change: Change, target: Target, start: Network, decay: float) -> Problem:
    weights, anchor = np.full(len(target.y), 1 / len(target.y)), change.anchor[start.trainable]
    return Problem(start, change.inputs, target.goal, weights, decay, anchor)


def _settings(change: Change, target: Target) -> Settings:
    """Levenberg–Marquardt needs a fifth of the steps, but each output costs it a backward pass."""
    smaller, larger = sorted([change.starts[0].n_trainable, target.y.size])
    cheap = target.y.shape[1] == 1 and smaller <= LM_MATRIX and smaller * larger <= LM_JACOBIAN
    steps = 400 if change.kind == "scratch" else 150  # scratch has furthest to go
    optimizer, steps = ("lm", steps // 5) if cheap else ("lbfgs", steps)
    return Settings(target.loss, optimizer, steps, tol=1e-5)


# --- Choose among the steps, preferring the smaller change when the data cannot tell.


SIZE = {"nothing": 0, "recalibrate": 1, "breadth": 2, "depth": 2, "fine-tune": 3, "scratch": 4}
MARGIN = 2.0  # nats, or odds of about 7 to 1


def choose(steps: Sequence[Step]) -> tuple[Step, str]:
    """The smallest change whose cost is within the margin of the lowest, and the reason."""
    best, *others = sorted(steps, key=lambda step: step.cost)
    close = [step for step in steps if step.cost <= best.cost + MARGIN]
    chosen = min(close, key=lambda step: (SIZE[step.kind], step.cost))
    if chosen is not best:
        return chosen, (
            f"Chose {chosen.name}. The cost of {best.name} is {chosen.cost - best.cost:.1f} nats "
            f"lower, but a larger change must win by more than {MARGIN:g}."
        )
    return chosen, (
        f"Chose {chosen.name}. It has the lowest cost, {others[0].cost - best.cost:.1f} nats "
        f"below that of {others[0].name}."
    )


# --- Try each kind of change, from the smallest up.


WIDER = (2, 4, 8, 16)
WORTH_WIDENING = 1.0  # nats of evidence


def adapt(
    reference: Network,
    X: ArrayLike,
    y: ArrayLike,
    *,
    loss: str | None = None,
    growth_only: bool = False,
    rng: Seed = None,
) -> Adaptation:
    """Change `reference` to suit the sample (X, y), by as little as the sample calls for.

    It tries doing nothing, recalibrating the output, growing in breadth and in depth, fine-tuning
    toward the reference, and starting from scratch. The evidence picks the width and decay of
    each. The evidence and cross-validation then choose between them (chapter 15).

    Parameters
    ----------
    X, y
        As for `train`. They need not be standardised.
    loss
        By default "mse" for a linear or ReLU output, and "log" for the others.
    growth_only
        Leave out fine-tuning and scratch, so that the result holds the whole reference, frozen.
    """
    generator = checks.generator(rng)
    X, y, loss = checked_sample(reference, X, y, loss)
    real_rows = len(X)
    if loss == "log":
        X, y = rehearsed(reference, X, y, generator)
    target = Target(reference, X, y, loss)

    groups, remarks = _candidates(target, growth_only, generator)
    if invented := len(X) - real_rows:
        remarks.insert(0, f"{invented} invented rows stood in for the classes that y lacks.")

    folds = deal(target, generator)
    steps = [_nothing(target), *(_step(_best(group), target, folds) for group in groups)]
    chosen, reason = choose(steps)
    starts = sum(len(tuned.change.starts) for group in groups for tuned in group)
    n_fits = starts * len(PRIOR_STRENGTHS) + len(groups) * len(np.unique(folds))
    return Adaptation(tuple(steps), chosen, " ".join([reason, *remarks]), n_fits)


def _candidates(
    target: Target, growth_only: bool, rng: np.random.Generator
) -> tuple[list[list[Tuned]], list[str]]:
    """For each kind of change, a group of trained candidates; and why any kind was left out."""
    groups = [[tune(changes.growth(target, "recalibrate", 0, rng), target)]]
    if not target.scaling_of((0,)).varies.any():
        return groups, ["Nothing larger was tried, because every row of X is the same."]
    groups += _growths(target, rng)
    if growth_only:
        return groups, []

    remarks = []
    if changes.can_fine_tune(target.reference):
        groups.append([tune(changes.fine_tuning(target), target)])
    else:
        remarks.append("Fine-tuning was not tried: it needs smooth, quasi-linear units.")
    units = min(64, max(10, 2 * target.reference.n_outputs, isqrt(len(target.X))))
    groups.append([tune(changes.scratch(target, units, rng), target)])
    return groups, remarks


def _growths(target: Target, rng: np.random.Generator) -> list[list[Tuned]]:
    """For breadth and for depth: a group of widths, and the local form of the best of them."""
    has_features = changes.features(target.reference) != (0,)
    groups = []
    for kind in ("breadth", "depth") if has_features else ("breadth",):
        widths = _widths(target, kind, rng)
        units = max(1, _best(widths).change.units)
        groups += [widths, [tune(changes.growth(target, kind, units, rng, local=True), target)]]
    return groups


def _widths(target: Target, kind: str, rng: np.random.Generator) -> list[Tuned]:
    """A linear link, one unit, and then twice as many for as long as the evidence improves."""
    tried = [tune(changes.growth(target, kind, units, rng), target) for units in (0, 1)]
    for units in WIDER:
        to_beat = _best(tried).evidence - WORTH_WIDENING
        tried.append(tune(changes.growth(target, kind, units, rng), target))
        # A wave needs several units before any of them beats a straight line.
        too_soon = kind == "breadth" and units < 4 and not _best(tried).change.units
        if tried[-1].evidence > to_beat and not too_soon:
            break
    return tried


def _best(group: list[Tuned]) -> Tuned:
    return min(group, key=lambda tuned: tuned.evidence)


def _nothing(target: Target) -> Step:
    """With nothing fitted, the whole sample is held out, and the two scores agree."""
    nats = misfit(reference_losses(target).mean(), target.y, target.loss)
    return Step("nothing", 0, False, 0.0, 0, nats, nats, target.reference.freeze())


def _step(tuned: Tuned, target: Target, folds: Indices) -> Step:
    change, losses = tuned.change, held_out_losses(tuned, target, folds)
    return Step(
        kind=change.kind,
        units=change.units,
        local=change.local,
        decay=tuned.decay,
        n_trainable=tuned.trained.n_trainable,
        evidence=tuned.evidence,
        held_out=misfit(losses.mean(), target.y, target.loss),
        network=change.finish(tuned.trained),
    )
