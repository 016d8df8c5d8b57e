"""The Gauss-Newton approximation to the Hessian of the loss (chapters 1 and 13).

The Hessian of one example's loss is Zᵀ Λ Z, plus a term that vanishes with the residual and is
dropped. Z is the Jacobian of the output's pre-activation z, and Λ is the curvature of the loss in
z. Writing Λ = Σ_j r_j r_jᵀ makes H a mean of outer products of the vectors Zᵀ r_j, and each of
those is one backward pass.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from growlib.checks import Array
from growlib.network import Architecture, Network
from growlib.network.propagation import Propagation
from growlib.network.units import ACTIVATIONS
from growlib.training.objective import live_layers

BLOCK_FLOATS = 2_000_000  # the Jacobian is built in blocks of examples, to bound its memory


def gauss_newton(network: Network, X: Array, loss: str) -> Array:
    """H, of shape (n_trainable, n_trainable). It is never indefinite, but is often singular."""
    H = np.zeros((network.n_trainable, network.n_trainable))
    for rows in factors(network, X, loss):
        H += rows.T @ rows
    return H / len(X)


def gauss_newton_diagonal(network: Network, X: Array, loss: str) -> Array:
    """The diagonal of H, without the cost of the rest."""
    diagonal = np.zeros(network.n_trainable)
    for rows in factors(network, X, loss):
        diagonal += np.einsum("ij,ij->j", rows, rows)
    return diagonal / len(X)


def factors(network: Network, X: Array, loss: str) -> Iterator[Array]:
    """Blocks of the vectors Zᵀ r_j, with a row for each example."""
    live = live_layers(network)
    architecture = _with_tanh_for_steps(network.architecture, live)
    matrices = architecture.split(network.parameters[None])
    size = max(1, BLOCK_FLOATS // (network.n_trainable + sum(architecture.widths)))
    for first in range(0, len(X), size):
        block = X[first : first + size]
        propagation = Propagation(architecture, block[None])
        propagation.forward(matrices, range(len(matrices)))
        for root in roots(propagation, matrices, live, loss):
            columns = np.empty((1, network.n_trainable, len(block)))
            propagation.jacobian(matrices, live, root, network.trainable, columns)
            yield columns[0].T


def roots(
    propagation: Propagation, matrices: list[Array], live: list[int], loss: str
) -> Iterator[Array]:
    """After a forward pass: each r_j in turn, with `propagation` ready to pass it backward."""
    output, h = propagation.architecture.layers[-1].activation, outputs(propagation)
    for j in range(h.shape[1]):
        if j:  # the last backward pass used up the live layers, but not the frozen ones
            propagation.forward(matrices, live)
        axis = np.zeros_like(h)
        axis[:, j] = 1.0
        if loss == "mse":  # r_j is the gradient of √(2/K) h_j
            ACTIVATIONS[output].backward(h.copy(), axis)
            yield axis * np.sqrt(2 / h.shape[1])
        else:  # Λ = diag(v), less h hᵀ for a softmax
            yield np.sqrt(_variance(h[:, [j]], output)) * (axis - h * (output == "softmax"))


def residuals(h: Array, y: Array, error: Array, output: str, loss: str) -> Array:
    """The ρ_j that make Σ_j ρ_j r_j equal to `error`, the gradient of the loss in z."""
    if loss == "mse":
        return (h - y) * float(np.sqrt(2 / h.shape[1]))
    return error / np.sqrt(_variance(h, output))


def outputs(propagation: Propagation) -> Array:
    """The output h, as of the last forward pass."""
    h = propagation.output.copy()
    propagation.activations[propagation.architecture.layers[-1].activation].forward(h)
    return h


def _variance(h: Array, output: str) -> Array:
    """The output's variance v, kept above zero so that a sure but wrong answer has a residual."""
    v = h if output == "softmax" else 1 - h**2 if output == "tanh" else h * (1 - h)
    return np.maximum(v, 1e-60)


def _with_tanh_for_steps(architecture: Architecture, live: list[int]) -> Architecture:
    """The architecture with tanh for its live step units, which have no slope to pass back."""
    layers = tuple(
        replace(layer, activation="tanh") if i in live and layer.activation == "step" else layer
        for i, layer in enumerate(architecture.layers)
    )
    return replace(architecture, layers=layers)
