"""Ways to make a new network: at random, or from weights written out by hand."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array, Seed
from growlib.network.architecture import Architecture, Layer
from growlib.network.network import Network


def mlp(
    sizes: Sequence[int],
    activation: str = "tanh",
    output: str = "linear",
    rng: Seed = None,
    *,
    kind: str = "quasi-linear",
    scale: float | None = None,
) -> Network:
    """A random multilayer perceptron, in which each layer reads only the one before it.

    Parameters
    ----------
    sizes
        The number of inputs, of units in each hidden layer, and of outputs.
    activation
        That of the hidden layers.
    output
        The activation of the output layer, which is quasi-linear.
    rng
        A seed or a generator, for the weights and biases.
    kind
        That of the hidden units: "quasi-linear", "radial-basis" or "product".
    scale
        The standard deviation of the weights and biases. By default, 1/√fan_in.

    Returns
    -------
    Network
        With every parameter trainable.

    Examples
    --------
    >>> gl.mlp([2, 10, 1], rng=0)
    Network(2 in, 10 tanh, 1 linear; 41 of 41 parameters trainable)
    """
    if np.ndim(sizes) != 1 or len(sizes) < 2:
        raise ValueError(f"sizes must list inputs and outputs, as in [2, 10, 1]; found {sizes!r}")
    sizes = [checks.count("each of sizes", size) for size in sizes]
    return random_network(sizes[0], _chain(sizes[1:], activation, output, kind), rng, scale=scale)


def random_network(
    n_inputs: int, layers: Sequence[Layer], rng: Seed = None, *, scale: float | None = None
) -> Network:
    """A random network with any wiring, skip connections included.

    Parameters
    ----------
    n_inputs
        The number of inputs.
    layers
        Each `Layer`, in the order they compute. The last is the output.
    rng
        A seed or a generator, for the weights and biases.
    scale
        Their standard deviation. By default it is 1/√fan_in, which keeps a layer's pre-activations
        near 1 however many values it reads.

    Returns
    -------
    Network
        With every parameter trainable.

    Examples
    --------
    >>> gl.random_network(2, [gl.Layer(3, (0,)), gl.Layer(1, (0, 1), "linear")], rng=0)
    Network(2 in, 3 tanh, 1 linear; 15 of 15 parameters trainable)
    """
    architecture = Architecture(n_inputs, tuple(layers))
    generator = checks.generator(rng)
    matrices = [random_matrix(shape, scale, generator) for shape in architecture.shapes]
    return _all_trainable(architecture, matrices)


def from_weights(
    weights: Sequence[ArrayLike],
    biases: Sequence[ArrayLike],
    activation: str = "tanh",
    output: str = "linear",
    *,
    kind: str = "quasi-linear",
) -> Network:
    """A multilayer perceptron with the given numbers.

    Parameters
    ----------
    weights
        A (units, fan_in) array for each layer. That is PyTorch's layout; transpose Keras's.
    biases
        A (units,) array for each layer.
    activation
        That of the hidden layers.
    output
        That of the output layer. For a classifier, "logistic" or "softmax".
    kind
        That of the hidden units: "quasi-linear", "radial-basis" or "product".

    Returns
    -------
    Network
        With every parameter trainable.

    Examples
    --------
    >>> gl.from_weights([[[2, -1]]], [[0.5]])([[1, 1], [3, 0]])
    array([1.5, 6.5])
    """
    if len(weights) != len(biases) or len(weights) == 0:
        raise ValueError(
            f"weights and biases need one entry for each layer; found {len(weights)} "
            f"and {len(biases)}"
        )
    Ws = [checks.floats(f"weights[{i}]", W) for i, W in enumerate(weights)]
    bs = [checks.floats(f"biases[{i}]", b) for i, b in enumerate(biases)]
    units = [(b.size,) for b in bs]
    if [W.shape[1:] for W in Ws] == units != [W.shape[:1] for W in Ws]:
        raise ValueError(
            f"weights have the shapes {[W.shape for W in Ws]}, with a column for each unit, as in "
            "Keras, Flax and scikit-learn. Each needs a row for each unit: [W.T for W in weights]"
        )
    matrices: list[Array] = []
    for i, (W, b) in enumerate(zip(Ws, bs, strict=True)):
        needed = (b.size, len(matrices[-1]) if matrices else np.atleast_2d(W).shape[1])
        if W.shape != needed:
            raise ValueError(
                f"weights[{i}] has shape {W.shape}, but needs shape {needed}: a row for each "
                "bias, a column for each value that the layer reads"
            )
        matrices.append(np.column_stack([b.ravel(), W]))
    layers = _chain([len(matrix) for matrix in matrices], activation, output, kind)
    return _all_trainable(Architecture(matrices[0].shape[1] - 1, layers), matrices)


def random_matrix(shape: tuple[int, int], scale: float | None, rng: np.random.Generator) -> Array:
    """Draw the (units, 1 + fan_in) matrix of one layer."""
    fan_in = shape[1] - 1
    spread = fan_in**-0.5 if scale is None else checks.non_negative("scale", scale)
    return rng.normal(0.0, spread, shape)


def _chain(widths: Sequence[int], activation: str, output: str, kind: str) -> tuple[Layer, ...]:
    Layer(2, (0,), activation, kind)  # a misspelt name is an error even with no hidden layer
    hidden = [Layer(units, (i,), activation, kind) for i, units in enumerate(widths[:-1])]
    return (*hidden, Layer(widths[-1], (len(hidden),), output))


def _all_trainable(architecture: Architecture, matrices: Sequence[Array]) -> Network:
    parameters = np.concatenate(matrices, axis=None)
    return Network(architecture, parameters, np.ones(parameters.size, dtype=bool))
