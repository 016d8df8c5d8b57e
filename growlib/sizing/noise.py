"""Noise injection: train on blurred copies of the inputs (chapter 13)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array, Seed
from growlib.network import Network
from growlib.training import Fit, train
from growlib.training.problems import make_problem


def jitter(
    X: ArrayLike, y: ArrayLike, noise: float, *, pairs: int = 10, rng: Seed = None
) -> tuple[Array, Array]:
    """Noisy copies of a sample, stacked.

    The copies come in pairs, x + ξ and x − ξ. That cancels the part of the loss that is linear in
    ξ, which would average to zero, but only slowly.

    Parameters
    ----------
    X
        The inputs, (n, d).
    y
        The targets, which are repeated unchanged.
    noise
        The standard deviation of the Gaussian noise ξ on every input.
    pairs
        How many pairs of copies to make.
    rng
        A seed or a generator, for the noise.

    Returns
    -------
    array, array
        The inputs and the targets, with 2 × pairs × n rows.

    Examples
    --------
    >>> X, y = gl.sizing.jitter([[0, 0], [1, 1]], [5, 7], noise=0.1, pairs=1, rng=0)
    >>> X.shape, y
    ((4, 2), array([5., 7., 5., 7.]))
    """
    X, y = np.atleast_1d(checks.floats("X", X), checks.floats("y", y))
    checks.same_length(X, y)
    shape = (checks.count("pairs", pairs), *X.shape)
    xi = checks.generator(rng).normal(0.0, checks.non_negative("noise", noise), shape)
    return np.concatenate([*(X + xi), *(X - xi)]), np.concatenate([y] * (2 * pairs))


def train_with_noise(
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    noise: float,
    *,
    pairs: int = 10,
    rng: Seed = None,
    **options: Any,
) -> Fit:
    """The fit to noisy copies of the sample, which `jitter` makes.

    For small noise and small residuals, this adds noise² times the mean of ‖∇f(x)‖² to the squared
    loss. The noise is drawn once, since a line search needs a fixed objective.

    Parameters
    ----------
    network
        Where training starts.
    X
        The inputs, (n, d).
    y
        The targets, (n, k).
    noise
        The standard deviation of the Gaussian noise on every input.
    pairs
        How many pairs of copies to train on.
    rng
        A seed or a generator, for the noise and any restarts.
    **options
        The other options of `train`.

    Returns
    -------
    Fit
        Its losses are those on the noisy copies.

    Examples
    --------
    >>> start = gl.mlp([1, 1], rng=0)
    >>> fit = gl.sizing.train_with_noise(start, [-1, 1], [-1, 1], 1.0, pairs=5000, rng=0)
    >>> fit.network.weights[0].round(1)  # the noise has halved the slope
    array([[0.5]])
    """
    loss, weights = options.get("loss", "mse"), options.pop("sample_weight", None)
    problem = make_problem(network, X, y, loss, sample_weight=weights)
    generator = checks.generator(rng)
    X, y = jitter(problem.X, problem.y, noise, pairs=pairs, rng=generator)
    weights = np.tile(problem.sample_weight, 2 * pairs)
    start = problem.network.fitted_to(problem.weighed_rows)  # training sees only blurred rows
    return train(start, X, y, sample_weight=weights, rng=generator, **options)
