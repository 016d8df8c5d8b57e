"""Growing a network in breadth and in depth (chapter 3; Li 2008, section 3.1).

Both growths insert a layer just before the output, and let the output read it as well as
everything it read before. They differ in what the new layer reads.
"""

from dataclasses import replace

import numpy as np

from growlib import checks
from growlib.checks import Seed
from growlib.network import Architecture, Layer, Network
from growlib.network.builders import random_matrix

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
    """Add units that read the input x: the output's pre-activation gains V σ(U x + c).

    U and c are drawn from N(0, scale²), as in `random_network`, and V from
    N(0, outgoing_scale²). By default V is zero, so the function does not change. The new
    parameters are trainable, and the old ones keep their mask, except that `free_bias` makes the
    output bias trainable. `activation` defaults to that of the first hidden layer; `kind`
    is never inherited.
    """
    checks.instance("network", network, Network)
    layer = Layer(units, (0,), _or_first_hidden(activation, network), kind)
    return _insert(network, layer, free_bias, scale, outgoing_scale, rng)


def grow_depth(
    network: Network,
    units: int = 1,
    *,
    activation: str | None = None,
    kind: str = "quasi-linear",
    scale: float | None = None,
    outgoing_scale: float = 0.0,
    rng: Seed = None,
) -> Network:
    """Add units that read h, all that the output reads: its pre-activation gains V σ(U h + c).

    This is Li's Eqs 3.3 and 3.4. The unit-gain link is the output's old connection to h, which
    now skips the new layer. Li's new output bias only ever adds to the old one, so the old one
    becomes trainable instead. The options are those of `grow_breadth`.
    """
    checks.instance("network", network, Network)
    layer = Layer(units, network.layers[-1].sources, _or_first_hidden(activation, network), kind)
    return _insert(network, layer, True, scale, outgoing_scale, rng)


def grow_naive_depth(network: Network) -> Network:
    """Stack a trainable output layer on the old output y, giving σ(V y + b).

    It sees nothing but y, so it can only relabel the old answers. It starts with the old
    decisions: a linear, ReLU or step output is unchanged, and the others keep their class.
    """
    checks.instance("network", network, Network)
    k, activation = network.n_outputs, network.layers[-1].activation
    # A logistic output changes class at 1/2, where its slope is 1/4.
    gain, bias = (4.0, -2.0) if activation == "logistic" else (1.0, 0.0)
    matrix = np.column_stack([np.full(k, bias), gain * np.eye(k)])
    output = Layer(k, (len(network.layers),), activation)
    return Network(
        Architecture(network.n_inputs, (*network.layers, output)),
        np.append(network.parameters, matrix),
        np.append(network.trainable, np.ones(matrix.size, dtype=bool)),
    )


def _or_first_hidden(activation: str | None, network: Network) -> str:
    if activation is not None:
        return activation
    return network.layers[0].activation if len(network.layers) > 1 else "tanh"


def _insert(
    network: Network,
    layer: Layer,
    free_bias: bool,
    scale: float | None,
    outgoing_scale: float,
    rng: Seed,
) -> Network:
    *hidden, output = network.layers
    if output.kind != "quasi-linear":
        raise ValueError(
            f"growth adds to the output's weighted sum, but this output is {output.kind}; "
            "put a quasi-linear layer on top first, with grow_naive_depth"
        )
    output = replace(output, sources=(*output.sources, len(hidden) + 1))
    architecture = Architecture(network.n_inputs, (*hidden, layer, output))

    # Mixing in the size keeps a reused seed from growing twins, which training cannot separate.
    entropy = int(checks.generator(rng).integers(2**63))
    generator = np.random.default_rng([entropy, network.n_parameters])
    incoming = random_matrix(architecture.shapes[-2], scale, generator)
    outgoing_scale = checks.non_negative("outgoing_scale", outgoing_scale)
    outgoing = generator.normal(0.0, outgoing_scale, (output.units, layer.units))

    *matrices, output_matrix = network.architecture.split(network.parameters)
    matrices += [incoming, np.hstack([output_matrix, outgoing])]
    *masks, output_mask = network.architecture.split(network.trainable)
    output_mask = np.hstack([output_mask, np.ones(outgoing.shape, dtype=bool)])
    output_mask[:, 0] |= bool(free_bias)
    masks += [np.ones(incoming.shape, dtype=bool), output_mask]
    return Network(
        architecture, np.concatenate(matrices, axis=None), np.concatenate(masks, axis=None)
    )
