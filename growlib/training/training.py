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
    """Minimise mean loss + weight_decay · ‖θ − anchor‖² over the trainable parameters θ.

    A fit that diverges says so in its status, and with a warning. There is a warning too if raw
    values in X or y, such as years or prices, have held it far above the loss that it could reach.

    Parameters
    ----------
    X, y
        Shapes (n, d) and (n, k). A single column may be flat.
    loss
        "mse" is the squared error, averaged over samples and outputs. "log" takes 0 or 1 for a
        logistic output, one-hot rows for softmax, and the sign of `y` for tanh.
    optimizer
        "lbfgs"; "cg", for conjugate gradient; or "lm", for Levenberg–Marquardt. That one takes far
        fewer steps, and suits smooth units with up to a few hundred parameters or targets.
    anchor
        A network of the same structure, or a full parameter vector. The default is zero.
    sample_weight
        Turns the mean over samples into a weighted mean.
    max_iter, tol
        Stop after this many steps, or once the gradient is no longer than `tol`. If the
        targets span less than 1, `tol` shrinks in proportion.
    validation, patience
        With a pair (X, y), stop once its loss has not improved for `patience` steps, and
        return the network that did best on it.
    restarts, restart_scale, rng
        Also train from this many other starts, made by adding N(0, restart_scale²) noise to θ.
        The lowest objective wins, or the lowest validation loss if there is one.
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
    """Train each network on its own sample: what a loop over `train` gives, but much faster.

    The networks need one structure and one mask, and the samples one size. `weight_decay`,
    `anchor` and `sample_weight` each take one value for all, or a list with one for each network.
    So does `rng`, and a single one is split into an independent stream for each network.
    `validation` is a list of (X, y) pairs of one size. A network that diverges is flagged in its
    fit, and leaves the others alone.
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
    """What `train` minimises, decay included, and its (n_trainable,) gradient."""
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
