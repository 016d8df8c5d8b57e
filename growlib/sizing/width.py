"""Train a network of each width, and keep the one that a criterion prefers (chapter 13)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array, Indices, Seed
from growlib.network import Network, mlp
from growlib.scaling import Scaling
from growlib.training import Fit
from growlib.training.fitting import Settings
from growlib.training.objective import Problem, by_sample
from growlib.training.problems import make_problem
from growlib.training.training import fit_all

# --- Two scores that charge a fitted network for its size, with no held-out data.
#
# `y` has shape (examples, outputs), and a lower score is better.


# A squared error below this share of the targets' variance counts as an exact fit.
EXACT = 1e-8


def description_length(fit: Fit, y: Array, loss: str, penalty: float) -> float:
    """Nats to send the p parameters, and then the targets with their help, up to a constant.

    For the log loss, a parameter is sent to within 1/√m. For the squared loss it is sent to
    within τ/√m, where τ² is the unexplained share of the variance. Without that τ, a network
    with enough parameters to interpolate would always win.
    """
    m, p = len(y), fit.network.n_trainable
    if loss == "log":
        return float(m * fit.loss + penalty * p * np.log(m) / 2)
    tau = np.sqrt(np.clip(fit.loss / _variance(y), EXACT, None))
    return float(y.size * np.log(tau) + penalty * p * np.log(np.sqrt(m) / min(tau, 1.0)))


def barron(fit: Fit, y: Array, loss: str, penalty: float) -> float:
    """Barron's C²/n + n d ln(m)/m, with the training loss in place of the unknown C²/n.

    A squared loss is divided by the targets' variance, so that their units do not matter.
    """
    m, n, d = len(y), fit.network.layers[0].units, fit.network.n_inputs
    unexplained = fit.loss / _variance(y) if loss == "mse" else fit.loss
    return float(unexplained + penalty * n * d * np.log(m) / m)


def _variance(y: Array) -> float:
    """The loss of the best constant; or 1 for a constant target, which has no scale."""
    return float(y.var(axis=0).mean()) if np.ptp(y, axis=0).any() else 1.0


# --- Cross-validation: score each example by a network that was trained without its fold.


def deal_folds(y: Array, loss: str, folds: int, rng: np.random.Generator) -> Indices:
    """A fold for each row of y. Under the log loss, each class is dealt out evenly."""
    if checks.count("folds", folds, least=2) > len(y):
        raise ValueError(f"folds is {folds} but X has {len(y)} rows; each fold needs at least one")
    order = rng.permutation(len(y))
    if loss == "log":
        order = order[np.lexsort(y[order].T > 0)]
    return np.argsort(order) % folds


def cross_validate(
    problems: Sequence[Problem], fold_of: Indices, settings: Settings, **restarting: Any
) -> tuple[list[Fit], Array]:
    """Train problem j without fold j. Return the fits, and each example's held-out loss.

    The problems share one sample. Any beyond the last fold see all of it.
    """
    hidden = fold_of == np.arange(len(problems))[:, None]
    # A weight of zero hides a fold, so that folds of unequal sizes can share a batch.
    weights = problems[0].sample_weight * ~hidden
    weights /= weights.sum(axis=1, keepdims=True)
    problems = [replace(p, sample_weight=w) for p, w in zip(problems, weights, strict=True)]
    fits = fit_all(problems, settings, **restarting)

    X, y, losses = problems[0].X, problems[0].y, np.full(len(fold_of), np.inf)
    for fit, rows in zip(fits, hidden, strict=True):
        if rows.any() and not fit.diverged:
            z, output = fit.network.preactivation(X[rows]), fit.network.layers[-1].activation
            losses[rows], _ = by_sample(settings.loss, z, y[rows], output)
    return fits, losses


# --- The choice.


LOG_LOSS_DECAY = 1e-3
NOISE_GUESS = 0.02  # a first guess at the noise's share of the variance
CRITERIA = {
    "cross-validation": None,  # it trains networks of its own, so it is no formula
    "description-length": description_length,
    "barron": barron,
}


@dataclass(frozen=True, eq=False)
class WidthChoice:
    """The chosen network and its width, and for each of `widths` a score and a fit to all the data.

    `ran_out` is true if the widest candidate won, so that a wider one might have done better.
    """

    network: Network
    width: int
    ran_out: bool
    widths: tuple[int, ...] = field(repr=False)
    scores: Array = field(repr=False)
    fits: tuple[Fit, ...] = field(repr=False)


def choose_width(
    X: ArrayLike,
    y: ArrayLike,
    widths: Iterable[int] = (1, 2, 3, 4, 6, 8, 12, 16),
    criterion: str = "cross-validation",
    *,
    folds: int = 5,
    penalty: float = 1.0,
    activation: str = "tanh",
    output: str = "linear",
    loss: str = "mse",
    weight_decay: float | None = None,
    optimizer: str = "lbfgs",
    max_iter: int = 1000,
    restarts: int = 0,
    rng: Seed = None,
) -> WidthChoice:
    """The best of several networks with one hidden layer of n units, and the score of each.

    The lowest score wins, and a tie goes to the narrower network. Training sees standardised
    inputs, and for a linear output standardised targets. The results are in the units of X and y.

    Parameters
    ----------
    X
        The inputs, (m, d).
    y
        The targets, (m, k).
    widths
        The values of n to try.
    criterion
        "cross-validation" is the mean loss of each example under a network trained without its
        fold. "description-length" is the length in nats of a code for the parameters and then the
        targets. "barron" is the training loss, as a share of the targets' variance if it is
        squared, plus n d ln(m)/m.
    folds
        For cross-validation: from 2 to m.
    penalty
        For the other two: multiplies the charge for size.
    activation
        That of the hidden layer.
    output
        The activation of the output layer.
    loss
        "mse" or "log", as in `train`.
    weight_decay
        As in `train`. It defaults to 0.001 for the log loss, which would otherwise drive the
        weights to infinity, and to σ²/m for the squared loss. That is a N(0, 1) prior on each
        weight, under noise of variance σ², which cross-validation of the widest network estimates.
        With no decay, a network can swing far out between and beyond the examples.
    optimizer
        "lbfgs", "cg" or "lm", as in `train`.
    max_iter
        The most steps of each training.
    restarts
        How many other starts each training tries.
    rng
        A seed or a generator, for the starts and the folds.

    Returns
    -------
    WidthChoice
        The chosen `network` and its `width`, with the `scores` and `fits` of all.

    Examples
    --------
    >>> X, y = gl.tasks.sample(gl.tasks.trough, 60, rng=0, noise=0.1)
    >>> gl.sizing.choose_width(X, y, widths=[1, 3], max_iter=100, rng=0).width
    3
    """
    formula = checks.choice("criterion", criterion, CRITERIA)
    penalty = checks.non_negative("penalty", penalty)
    widths = _checked_widths(widths)
    given, X, y = X, checks.floats("X", X), checks.floats("y", y)
    d, K = (array.shape[-1] if array.ndim > 1 else 1 for array in (X, y))
    if output == "softmax" and K == 1:
        raise ValueError("for a softmax output, y must be one-hot rows, as in np.eye(K)[labels]")
    decay = LOG_LOSS_DECAY if weight_decay is None else weight_decay
    problem = make_problem(mlp([d, 1, K], activation, output, rng=0), X, y, loss, decay)
    X, y = problem.X, problem.y
    rescaled = Rescaled(X, y, targets_too=output == "linear")

    # Separate streams, so that one seed gives the same candidates under every criterion.
    for_fits, for_folds = checks.generator(rng).spawn(2)
    settings, m = Settings(loss, optimizer, max_iter), len(X)

    def validated(
        width: int, decay: float, fold_of: Indices, streams: list[np.random.Generator]
    ) -> tuple[list[Fit], Array]:
        starts = [mlp([d, width, K], activation, output, s).named_after(given) for s in streams]
        anchor = np.zeros(starts[0].n_parameters)
        standard = replace(problem, X=rescaled.X, y=rescaled.y, weight_decay=decay, anchor=anchor)
        problems = [replace(standard, network=start) for start in starts]
        return cross_validate(problems, fold_of, settings, restarts=restarts, rngs=streams)

    if weight_decay is None and loss == "mse" and m > 1:
        for_noise, *streams = for_fits.spawn(1 + min(5, m))
        fold_of = deal_folds(y, loss, len(streams), for_noise)
        noise = validated(widths[-1], NOISE_GUESS / m, fold_of, streams)[1].mean()
        decay = min(float(noise), float(rescaled.y.var(axis=0).mean())) / m

    # A formula holds nothing out, so then every row is in a fold that no network leaves out.
    fold_of = np.full(m, -1) if formula else deal_folds(y, loss, folds, for_folds)
    fits, scores = [], []
    for width in widths:
        streams = [*for_folds.spawn(int(fold_of.max()) + 1), *for_fits.spawn(1)]
        trained, held_out = validated(width, decay, fold_of, streams)
        fit = rescaled.restore(trained[-1])
        fits.append(replace(fit, network=fit.network.fitted_to(X)))
        if fit.diverged or fit.loss == np.inf:
            scores.append(np.inf)
        elif formula:
            scores.append(formula(fit, y, loss, penalty))
        else:
            scores.append(float(held_out.mean()) * rescaled.scale * rescaled.scale)

    best = int(np.argmin(scores))
    if not np.isfinite(scores[best]):
        raise ValueError("training diverged at every width; rescale X and y")
    ran_out = best == len(widths) - 1
    network = fits[best].network
    network = network.shaped_by(X, "choose_width") if len(widths) > 1 else network
    return WidthChoice(network, widths[best], ran_out, widths, np.array(scores), tuple(fits))


def _checked_widths(widths: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(widths, Iterable):
        raise TypeError(f"widths must list the widths to try, as in range(1, 9); found {widths!r}")
    checked = sorted({checks.count("each of widths", width) for width in widths})
    if not checked:
        raise ValueError("widths is empty; give at least one width to try")
    return tuple(checked)


# --- Train on a standardised sample, and report in the units of the original.


class Rescaled:
    """The standardised `X` and `y`. All targets share one scale, so none gains weight."""

    def __init__(self, X: Array, y: Array, targets_too: bool) -> None:
        self.inputs, self.shift, self.scale = Scaling(X), np.zeros(y.shape[1]), 1.0
        if targets_too:
            targets = Scaling(y)
            spreads = targets.spread[targets.varies]
            self.shift, self.scale = targets.centre, float(max(spreads, default=1.0))
        self.X, self.y = self.inputs.standardised, (y - self.shift) / self.scale

    @np.errstate(over="ignore", invalid="ignore")  # the loss of huge targets is infinite
    def restore(self, fit: Fit) -> Fit:
        """The fit of a network with one hidden layer, in the original units."""
        hidden, output = fit.network.architecture.split(fit.network.parameters)
        output = self.scale * output
        output[:, 0] += self.shift
        network = fit.network.with_parameters(np.append(self.inputs.fold(hidden), output))
        names, factor = ["loss", "objective", "history"], self.scale * self.scale
        return replace(fit, network=network, **{n: factor * getattr(fit, n) for n in names})
