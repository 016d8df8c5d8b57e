"""Growing a network in breadth and in depth (chapter 3; Li 2008, section 3.1).

Both growths insert a layer just before the output, and let the output read it as well as
everything it read before. They differ in what the new layer reads.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from growlib import checks
from growlib.checks import Array, Mask, Seed
from growlib.network import Architecture, Layer, Network
from growlib.network.builders import random_matrix
from growlib.network.provenance import after_growth

__all__ = ["grow_breadth", "grow_depth", "grow_naive_depth"]


def grow_breadth(
    network: Network,
    units: int = 1,
    *,
    free_bias: bool = False,
    activation: str | None = None,
    kind: str = "quasi-linear",
    scale: float | None = None,
    outgoing_scale: float = 0.0,
    rng: Seed = None,
) -> Network:
    """The network with new units that read the input x.

    The output's pre-activation gains V σ(U x + c).

    Parameters
    ----------
    network
        The network to grow. Its parameters keep their mask, so freeze it first to keep them fixed.
    units
        How many units to add.
    free_bias
        Whether to make the output's bias trainable.
    activation
        σ. By default, that of the first hidden layer that is neither linear nor softmax, or tanh.
    kind
        That of the new units: "quasi-linear", "radial-basis" or "product". It is never inherited.
    scale
        The standard deviation of U and c. By default, 1/√fan_in.
    outgoing_scale
        The standard deviation of V. By default V is zero, so the function does not change.
    rng
        A seed or a generator, for U, c and V.

    Returns
    -------
    Network
        In which U, c and V are trainable.

    Examples
    --------
    >>> gl.grow_breadth(gl.mlp([2, 10, 1], rng=0).freeze(), 2, rng=1)
    Network(2 in, 10 tanh, 2 tanh, 1 linear; 8 of 49 parameters trainable)
    """
    checks.instance("network", network, Network)
    layer = Layer(units, (0,), _new_activation(activation, kind, network), kind)
    return _attach_at_random(network, layer, bool(free_bias), scale, outgoing_scale, rng)


def grow_depth(
    network: Network,
    units: int = 1,
    *,
    free_bias: bool | None = None,
    activation: str | None = None,
    kind: str = "quasi-linear",
    scale: float | None = None,
    outgoing_scale: float = 0.0,
    rng: Seed = None,
) -> Network:
    """The network with new units that read h, which is all that the output reads.

    The output's pre-activation gains V σ(U h + c). This is Li's Eqs 3.3 and 3.4. The unit-gain link
    is the output's old connection to h, which now skips the new layer. Li's new output bias only
    ever adds to the old one, so the old one becomes trainable instead.

    Parameters
    ----------
    network
        The network to grow. Its parameters keep their mask, so freeze it first to keep them fixed.
    units
        How many units to add.
    free_bias
        Whether to make the output's bias trainable. By default it is, unless it was pruned: that
        is, frozen at zero, in any output but a step. Decay pulls a freed bias toward zero, unless
        you give `train` an `anchor`.
    activation
        σ, with the default of `grow_breadth`.
    kind
        That of the new units: "quasi-linear", "radial-basis" or "product".
    scale
        The standard deviation of U and c. By default, 1/√fan_in.
    outgoing_scale
        The standard deviation of V. By default V is zero, so the function does not change.
    rng
        A seed or a generator, for U, c and V.

    Returns
    -------
    Network
        In which U, c and V are trainable.

    Examples
    --------
    >>> gl.grow_depth(gl.mlp([2, 10, 1], rng=0).freeze(), rng=1)
    Network(2 in, 10 tanh, 1 tanh, 1 linear; 13 of 53 parameters trainable)
    """
    checks.instance("network", network, Network)
    layer = Layer(
        units, network.layers[-1].sources, _new_activation(activation, kind, network), kind
    )
    # No training can move the bias of a step output, whose weights are set by hand.
    not_pruned = (network.biases[-1] != 0) | (network.layers[-1].activation == "step")
    freed = not_pruned if free_bias is None else bool(free_bias)
    return _attach_at_random(network, layer, freed, scale, outgoing_scale, rng)


def grow_naive_depth(network: Network) -> Network:
    """The network with a new output layer on top of the old output y, giving σ(V y + b).

    That layer sees nothing but y, so it can only relabel the old answers. It starts with the old
    decisions: a linear, ReLU or step output is unchanged, and the others keep their class.

    Parameters
    ----------
    network
        The network to grow. Its parameters keep their mask.

    Returns
    -------
    Network
        In which V and b are trainable.

    Examples
    --------
    >>> gl.grow_naive_depth(gl.mlp([2, 10, 1], rng=0).freeze())
    Network(2 in, 10 tanh, 1 linear, 1 linear; 2 of 43 parameters trainable)
    """
    checks.instance("network", network, Network)
    k, activation = network.n_outputs, network.layers[-1].activation
    # A logistic output changes class at 1/2, where its slope is 1/4.
    gain, bias = (4.0, -2.0) if activation == "logistic" else (1.0, 0.0)
    matrix = np.column_stack([np.full(k, bias), gain * np.eye(k)])
    return stack(network, Layer(k, (len(network.layers),), activation), matrix)


# --- The two edits from which every growth in the library is made.


def attach(
    network: Network, layer: Layer, incoming: Array, outgoing: Array, free: Mask | bool = True
) -> Network:
    """Insert `layer` before the output, which reads it through the trainable weights `outgoing`.

    `incoming` is the new layer's matrix, and `free` says which of it is trainable.
    """
    *hidden, output = network.layers
    if output.kind != "quasi-linear":
        raise ValueError(
            f"growth adds to the output's weighted sum, but this output is {output.kind}; "
            "put a quasi-linear layer on top first, with grow_naive_depth"
        )

    def spliced(old: NDArray[Any], for_layer: ArrayLike, for_output: ArrayLike) -> NDArray[Any]:
        *kept, last = network.architecture.split(old)
        new, links = np.full(incoming.shape, for_layer), np.full(outgoing.shape, for_output)
        return np.concatenate([*kept, new, np.hstack([last, links])], axis=None)

    output = replace(output, sources=(*output.sources, len(hidden) + 1))
    return replace(
        network,
        architecture=Architecture(network.n_inputs, (*hidden, layer, output)),
        parameters=spliced(network.parameters, incoming, outgoing),
        trainable=spliced(network.trainable, free, True),
        seen=after_growth(network, lambda mask: spliced(mask, False, False)),
    )


def stack(network: Network, output: Layer, matrix: Array, free: Mask | bool = True) -> Network:
    """Put a new `output` on top, so that the old one becomes a hidden layer."""
    return replace(
        network,
        architecture=Architecture(network.n_inputs, (*network.layers, output)),
        parameters=np.append(network.parameters, matrix),
        trainable=np.append(network.trainable, np.full(matrix.shape, free)),
        seen=after_growth(network, lambda mask: np.pad(mask, (0, matrix.size))),
    )


def _attach_at_random(
    network: Network,
    layer: Layer,
    free_bias: Mask | bool,
    scale: float | None,
    outgoing_scale: float,
    rng: Seed,
) -> Network:
    # Mixing in the size keeps a reused seed from growing equal units, which train as one.
    entropy = int(checks.generator(rng).integers(2**63))
    generator = np.random.default_rng([entropy, network.n_parameters])
    fan_in = sum(network.architecture.widths[source] for source in layer.sources)
    incoming = random_matrix((layer.units, 1 + fan_in), scale, generator)
    outgoing_scale = checks.non_negative("outgoing_scale", outgoing_scale)
    outgoing = generator.normal(0.0, outgoing_scale, (network.n_outputs, layer.units))

    trainable = network.trainable.copy()
    network.architecture.split(trainable)[-1][:, 0] |= free_bias
    return attach(network.with_trainable(trainable), layer, incoming, outgoing)


def _new_activation(activation: str | None, kind: str, network: Network) -> str:
    """The given activation, or the first hidden layer's that is nonlinear and acts unit by unit."""
    if activation is not None:
        return activation
    useless = ("softmax", "linear") if kind == "quasi-linear" else ("softmax",)
    hidden = (layer.activation for layer in network.layers[:-1])
    return next((name for name in hidden if name not in useless), "tanh")
