"""The Gauss-Newton approximation to the Hessian of the loss (chapters 13 and 15).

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
    architecture = _softened(network.architecture, live)
    matrices = architecture.split(network.parameters[None])
    size = max(1, BLOCK_FLOATS // network.n_parameters)
    for block in np.split(X, range(size, len(X), size)):
        # A batch of networks with one example each keeps the examples' gradients apart.
        propagation = Propagation(architecture, block[:, None])
        gradient = np.empty((len(block), network.n_parameters))
        for j in range(network.n_outputs):
            z = propagation.forward(matrices, range(len(matrices)))
            root = _root(z, j, architecture.layers[-1].activation, loss)
            propagation.backward(matrices, live, root, architecture.split(gradient))
            yield gradient[:, network.trainable]


def _root(z: Array, j: int, output: str, loss: str) -> Array:
    """The vector r_j for each example. This overwrites z with the output, h."""
    ACTIVATIONS[output].forward(z)
    h, axis = z, np.zeros_like(z)
    axis[:, j] = 1.0
    if loss == "mse":  # r_j is the gradient of √(2/K) h_j
        ACTIVATIONS[output].backward(h, axis)
        axis *= np.sqrt(2 / h.shape[1])
        return axis
    if output == "softmax":  # Λ = diag(h) − h hᵀ
        return np.sqrt(h[:, [j]]) * (axis - h)
    return axis * np.sqrt(1 - h**2 if output == "tanh" else h * (1 - h))


def _softened(architecture: Architecture, live: list[int]) -> Architecture:
    """A step has no slope to pass back, so tanh stands in for it."""
    layers = tuple(
        replace(layer, activation="tanh") if i in live and layer.activation == "step" else layer
        for i, layer in enumerate(architecture.layers)
    )
    return replace(architecture, layers=layers)
