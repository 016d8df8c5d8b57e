"""Start new units where the gradient points, instead of at random (chapter 15).

Both starts grow in breadth, adding tanh(X A) Ω to the output's pre-activation. X has a column of
ones, and G holds minus the gradient of each example's loss with respect to that pre-activation.
The units come from a singular value decomposition of XᵀG, so one call can add at most
min(inputs + 1, outputs) of them.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, optimize

from growlib import checks
from growlib.checks import Array
from growlib.growth import attach
from growlib.network import Layer, Network
from growlib.scaling import with_ones
from growlib.training.objective import by_sample
from growlib.training.problems import make_problem

__all__ = ["gradmax", "tiny"]


def gradmax(
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    units: int = 1,
    *,
    loss: str = "mse",
    scale: float = 1.0,
) -> Network:
    """The network with new units whose incoming weights have the largest gradient.

    This is GradMax (Evci et al. 2022). With XᵀG/n = U S Vᵀ, it sets A = 0 and Ω = scale · Vᵀ.

    Parameters
    ----------
    network
        The network to grow.
    X
        The inputs, (n, d).
    y
        The targets, (n, k).
    units
        How many tanh units to add.
    loss
        "mse" or "log", as in `train`.
    scale
        The length of each new unit's outgoing weights.

    Returns
    -------
    Network
        With the same function as before, and A and Ω trainable.

    Examples
    --------
    >>> X, y = gl.tasks.sample(gl.tasks.trough, 50, rng=0)
    >>> gl.starts.gradmax(gl.mlp([2, 3, 1], rng=0).freeze(), X, y)
    Network(2 in, 3 tanh, 1 tanh, 1 linear; 4 of 17 parameters trainable)
    """
    X, y = _checked(network, X, y, units, loss)
    _, G = _loss_and_descent(network, X, y, loss)
    Vt = linalg.svd(with_ones(X).T @ G / len(X), full_matrices=False)[2]
    A = np.zeros((1 + X.shape[1], units))
    return _grown(network, A, checks.non_negative("scale", scale) * Vt[:units]).fitted_to(X)


def tiny(
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    units: int = 1,
    *,
    loss: str = "mse",
    amplitude: float | None = None,
) -> Network:
    """The network with new units that fit the part of G that the output's present inputs cannot.

    This is TINY (Verbockhaven et al. 2024). With that part G⊥, C = XᵀX/n and C^(−1/2) XᵀG⊥/n = U S
    Vᵀ, it sets A = C^(−1/2) U √(γS) and Ω = √(γS) Vᵀ.

    Parameters
    ----------
    network
        The network to grow. Refit its output layer first: only then is the loss sure to fall, at
        the rate Σ s² in γ.
    X
        The inputs, (n, d).
    y
        The targets, (n, k).
    units
        How many tanh units to add.
    loss
        "mse" or "log", as in `train`.
    amplitude
        γ. By default, a line search finds it.

    Returns
    -------
    Network
        With A and Ω trainable.

    Examples
    --------
    >>> X, y = gl.tasks.sample(gl.tasks.trough, 50, rng=0)
    >>> gl.starts.tiny(gl.mlp([2, 1, 1], rng=0).freeze(), X, y)
    Network(2 in, 1 tanh, 1 tanh, 1 linear; 4 of 9 parameters trainable)
    """
    X, y = _checked(network, X, y, units, loss)
    _, G = _loss_and_descent(network, X, y, loss)
    signals = [X, *network.hidden(X)]
    H = with_ones(np.hstack([signals[source] for source in network.layers[-1].sources]))
    G = G - H @ np.linalg.lstsq(H, G, rcond=None)[0]

    # X/√n = Q D Rᵀ gives C^(−1/2) = R D⁻¹ Rᵀ, on the directions in which X varies.
    _, D, Rt = linalg.svd(with_ones(X) / np.sqrt(len(X)), full_matrices=False)
    varies = D[0] * 1e-12 < D
    whiten = Rt[varies].T / D[varies] @ Rt[varies]
    U, s, Vt = linalg.svd(whiten @ with_ones(X).T @ G / len(X), full_matrices=False)

    def grown(gamma: float) -> Network:
        size = np.sqrt(gamma * s[:units])
        return _grown(network, whiten @ U[:, :units] * size, size[:, None] * Vt[:units])

    if amplitude is not None:
        return grown(checks.non_negative("amplitude", amplitude)).fitted_to(X)
    search = optimize.minimize_scalar(
        lambda power: _loss_and_descent(grown(10**power), X, y, loss)[0],
        bounds=(-6, 3),
        method="bounded",
    )
    return grown(10**search.x).fitted_to(X)


def _checked(
    network: Network, X: ArrayLike, y: ArrayLike, units: int, loss: str
) -> tuple[Array, Array]:
    problem = make_problem(checks.instance("network", network, Network).unfreeze(), X, y, loss)
    most = min(network.n_inputs + 1, network.n_outputs)
    if checks.count("units", units) > most:
        raise ValueError(
            f"units is {units}, but one step gives at most min(inputs + 1, outputs) = {most}; "
            "train these, then grow again"
        )
    return problem.X, problem.y


def _loss_and_descent(network: Network, X: Array, y: Array, loss: str) -> tuple[float, Array]:
    """The mean loss, and G, which is minus each example's gradient."""
    losses, gradient = by_sample(loss, network.preactivation(X), y, network.layers[-1].activation)
    return float(losses.mean()), -gradient


def _grown(network: Network, A: Array, outgoing: Array) -> Network:
    return attach(network, Layer(len(outgoing), (0,), "tanh"), A.T, outgoing.T)
