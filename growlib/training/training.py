"""Train one network, or many at once (chapter 1)."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array, Seed
from growlib.network import Network
from growlib.training.descent import LBFGS
from growlib.training.fitting import Fit, Settings, fit_batch
from growlib.training.levenberg_marquardt import floats_needed
from growlib.training.objective import Objective, Problem
from growlib.training.problems import (
    check_alike,
    held_out_problem,
    make_problem,
    one_each,
    shared_or_each,
)
from growlib.training.raw_values import unscaled_column

# A smaller batch spends its time in Python, and a larger one falls out of the processor's cache.
BATCH_BYTES = 6_000_000


def train(
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    *,
    loss: str = "mse",
    optimizer: str = "lbfgs",
    weight_decay: float = 0.0,
    anchor: Network | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    max_iter: int = 1000,
    tol: float = 1e-6,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    patience: int = 20,
    restarts: int = 0,
    restart_scale: float = 0.5,
    rng: Seed = None,
) -> Fit:
    """The fit that minimises mean loss + weight_decay · ‖θ − anchor‖² over the trainable θ.

    Every step uses the whole sample, and none raises the objective. The minimum may be a local one.
    X and y are not rescaled, and a random start suits values of about size 1. There is a warning if
    the fit diverges, or if it is poor and a column is far from that size, as years and prices are.

    Parameters
    ----------
    network
        Where training starts. Its frozen parameters never change. No gradient passes through a
        step unit, but frozen ones may feed trainable units.
    X
        The inputs, (n, d). A single column may be flat.
    y
        The targets, (n, k). A single column may be flat.
    loss
        "mse" is the squared error, averaged over samples and outputs. "log" takes 0 or 1 for a
        logistic output, one-hot rows for softmax, and the sign of `y` for tanh. Whole numbers such
        as 1 and 2, which would be one class by sign, are refused.
    optimizer
        "lbfgs"; "cg", for conjugate gradient; or "lm", for Levenberg–Marquardt. That one takes far
        fewer steps, and suits smooth units with up to a few hundred parameters or targets.
    weight_decay
        How strongly the trainable weights and biases are pulled toward `anchor`.
    anchor
        A network of the same structure, or a full parameter vector. The default is zero.
    sample_weight
        A weight for each row, which turns the mean loss into a weighted mean.
    max_iter
        The most steps to take.
    tol
        Stop once the gradient is no longer than this. If the targets span less than 1, it shrinks
        in proportion.
    validation
        A pair (X, y) for early stopping. The network that did best on it is returned.
    patience
        Stop once the validation loss has not improved for this many steps.
    restarts
        How many other starts to train from. The lowest objective wins, or the lowest validation
        loss if there is one.
    restart_scale
        The standard deviation of the noise that is added to θ to make each of those starts.
    rng
        A seed or a generator, for that noise.

    Returns
    -------
    Fit
        The trained `network`, with its `loss`, `history` and `status`.

    Examples
    --------
    >>> fit = gl.train(gl.mlp([1, 1], rng=0), [0, 1, 2], [1, 3, 5])
    >>> fit.status, fit.network([3]).round(3)
    ('converged', array([7.]))
    """
    problem = make_problem(network, X, y, loss, weight_decay, anchor, sample_weight)
    pairs = [] if validation is None else [validation]
    held_out = [held_out_problem(problem.network, pair, loss, problem.y) for pair in pairs]
    settings = Settings(loss, optimizer, max_iter, tol, patience)
    fits = fit_all([problem], settings, held_out, restarts, restart_scale, [rng])
    [fit] = _warn_if_unscaled([problem], fits)
    if fit.diverged:
        message = "training diverged: the loss or its gradient overflowed; rescale X and y"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return _with_provenance(fit, [problem, *held_out], anchor)


def train_many(
    networks: Sequence[Network],
    Xs: Sequence[ArrayLike] | Array,
    ys: Sequence[ArrayLike] | Array,
    *,
    loss: str = "mse",
    optimizer: str = "lbfgs",
    weight_decay: ArrayLike = 0.0,
    anchor: Network | Sequence[Network] | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    max_iter: int = 1000,
    tol: float = 1e-6,
    validation: Sequence[tuple[ArrayLike, ArrayLike]] | None = None,
    patience: int = 20,
    restarts: int = 0,
    restart_scale: float = 0.5,
    rng: Seed | Sequence[Seed] = None,
) -> list[Fit]:
    """A fit for each network on its own sample: what a loop over `train` gives, but much faster.

    A network that diverges is flagged in its fit, and leaves the others alone.

    Parameters
    ----------
    networks
        Where each training starts. They need one structure and one mask.
    Xs
        The inputs for each network, all of one shape.
    ys
        The targets for each network.
    loss
        "mse" or "log", as in `train`.
    optimizer
        "lbfgs", "cg" or "lm", as in `train`.
    weight_decay
        The pull toward `anchor`: one number for all, or one for each network.
    anchor
        A network or a full parameter vector: one for all, or one for each network.
    sample_weight
        A weight for each row: one vector for all, or one for each network.
    max_iter
        The most steps that a network takes.
    tol
        A network stops once its gradient is no longer than this.
    validation
        A pair (X, y) for each network, all of one shape, for early stopping.
    patience
        A network stops once its validation loss has not improved for this many steps.
    restarts
        How many other starts to train each network from.
    restart_scale
        The standard deviation of the noise that makes those starts.
    rng
        A seed or a generator for each network, or one that is split into a stream for each.

    Returns
    -------
    list of Fit
        In the order of the networks.

    Examples
    --------
    >>> start = gl.mlp([1, 1], rng=0)
    >>> fits = gl.train_many([start] * 2, [[0, 1]] * 2, [[0, 2], [0, 5]])
    >>> [fit.network([2]).round(3) for fit in fits]
    [array([4.]), array([10.])]
    """
    if isinstance(networks, Network):
        raise TypeError("networks must be a list of networks; to train just one, call train")
    networks = list(networks)
    if not (n := len(networks)):
        raise ValueError("networks is empty; give at least one")
    settings = Settings(loss, optimizer, max_iter, tol, patience)
    Xs, ys = one_each("Xs", Xs, n), one_each("ys", ys, n)
    decays = shared_or_each("weight_decay", weight_decay, n, vector=False)
    anchors = shared_or_each("anchor", anchor, n, vector=True)
    weights = shared_or_each("sample_weight", sample_weight, n, vector=True)
    pairs = [] if validation is None else one_each("validation", validation, n)

    problems, held_out = [], []
    for i, network in enumerate(networks):
        try:
            problems.append(
                make_problem(network, Xs[i], ys[i], loss, decays[i], anchors[i], weights[i])
            )
            if pairs:
                held_out.append(
                    held_out_problem(problems[i].network, pairs[i], loss, problems[i].y)
                )
        except (TypeError, ValueError) as error:
            raise type(error)(f"network {i}: {error}") from error
    check_alike(problems, "the samples")
    if held_out:
        check_alike(held_out, "the validation samples")

    if isinstance(rng, Sequence | np.ndarray):
        rngs = one_each("rng", rng, n)
    else:
        rngs = checks.generator(rng).spawn(n) if restarts else [None] * n
    fits = fit_all(problems, settings, held_out, restarts, restart_scale, rngs)
    return [
        _with_provenance(fit, [problems[i], *held_out[i : i + 1]], anchors[i])
        for i, fit in enumerate(_warn_if_unscaled(problems, fits))
    ]


def loss_and_gradient(
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    *,
    loss: str = "mse",
    weight_decay: float = 0.0,
    anchor: Network | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[float, Array]:
    """The objective that `train` minimises, and its gradient, at the network's parameters.

    Parameters
    ----------
    network
        The network to evaluate.
    X
        The inputs, (n, d).
    y
        The targets, (n, k).
    loss
        "mse" or "log", as in `train`.
    weight_decay
        The factor on ‖θ − anchor‖².
    anchor
        A network of the same structure, or a full parameter vector. The default is zero.
    sample_weight
        A weight for each row, which turns the mean loss into a weighted mean.

    Returns
    -------
    float, array
        The objective, decay included, and its (n_trainable,) gradient.

    Examples
    --------
    >>> gl.loss_and_gradient(gl.from_weights([[[1]]], [[0]]), [3], [2])
    (1.0, array([2., 6.]))
    """
    problem = make_problem(network, X, y, loss, weight_decay, anchor, sample_weight)
    value, gradient, _ = Objective([problem], loss)(network.parameters[network.trainable][None])
    return float(value[0]), gradient[0]


def fit_all(
    problems: Sequence[Problem],
    settings: Settings,
    held_out: Sequence[Problem] = (),
    restarts: int = 0,
    scale: float = 0.5,
    rngs: Sequence[Seed] = (),
) -> list[Fit]:
    """Train problems that are checked and alike, in batches, and keep the best start of each."""
    starts = 1 + checks.count("restarts", restarts, least=0)
    scale = checks.non_negative("restart_scale", scale)
    attempts = []
    for problem, rng in zip(problems, rngs or [None] * len(problems), strict=True):
        attempts += [problem, *_perturbed(problem, restarts, scale, rng)]
    held_out = [problem for problem in held_out for _ in range(starts)]

    size = _batch_size(attempts, settings.optimizer)
    fits = []
    for i in range(0, len(attempts), size):
        fits += fit_batch(attempts[i : i + size], held_out[i : i + size], settings)
    return [min(fits[i : i + starts], key=_rank) for i in range(0, len(fits), starts)]


def _with_provenance(fit: Fit, problems: Sequence[Problem], anchor: object) -> Fit:
    samples = [problem.weighed_rows for problem in problems]
    return replace(fit, network=fit.network.fitted_to(*samples, sources=[anchor]))


def _warn_if_unscaled(problems: Sequence[Problem], fits: list[Fit]) -> list[Fit]:
    """The fits, with "stalled" for "converged" where unscaled data may have made a plateau."""
    columns = list(map(unscaled_column, problems, fits))
    suspects = [i for i, column in enumerate(columns) if column]
    for i in suspects:
        if fits[i].converged and not problems[i].weight_decay:
            fits[i] = replace(fits[i], status="stalled")
    if suspects:
        i = suspects[0]
        who = f"{len(suspects)} of {len(fits)} networks, such as network {i}: " * (len(fits) > 1)
        warnings.warn(
            f"{who}the scale of the data may have held training back, as {columns[i]}. Subtract "
            "each column's mean and divide by its standard deviation",
            stacklevel=3,
        )
    return fits


def _perturbed(problem: Problem, copies: int, scale: float, rng: Seed) -> list[Problem]:
    """Copies of the problem, each with noise added to its start."""
    if copies == 0:
        return []
    network = problem.network
    starts = np.tile(network.parameters, (copies, 1))
    noise = checks.generator(rng).normal(0.0, scale, (copies, network.n_trainable))
    starts[:, network.trainable] += noise
    return [replace(problem, network=network.with_parameters(start)) for start in starts]


def _batch_size(problems: Sequence[Problem], optimizer: str) -> int:
    network, samples = problems[0].network, len(problems[0].X)
    rows = sum(units + columns for units, columns in network.architecture.shapes)
    history = 2 * LBFGS.longest_memory * network.n_trainable
    floats_each = rows * samples + (floats_needed(problems[0]) if optimizer == "lm" else history)
    batches = ceil(8 * floats_each * len(problems) / BATCH_BYTES)
    return ceil(len(problems) / batches)


def _rank(fit: Fit) -> tuple[bool, float]:
    held_out = fit.validation_history
    return fit.diverged, fit.objective if held_out is None else float(held_out.min())
