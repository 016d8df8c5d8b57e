"""Write a network in ONNX, the format that most runtimes for neural networks read."""

import json
import os

import numpy as np

from growlib import checks
from growlib.network import Network
from growlib.writing import replacing

__all__ = ["to_onnx"]

OPERATORS = {
    "tanh": "Tanh",
    "logistic": "Sigmoid",
    "relu": "Relu",
    "linear": "Identity",
    "softmax": "Softmax",
}


def to_onnx(network: Network, path: str | os.PathLike[str]) -> None:
    """Write a network of quasi-linear units as an ONNX model. It needs the `onnx` extra.

    The model has one float32 input "X", of shape (n, n_inputs), and one output "y", in the shape
    that the network gives. Its metadata name the columns, the labels and what the network reads.

    Parameters
    ----------
    network
        Any `Network` without radial-basis or product units.
    path
        The file to write. It is replaced in one step.

    Examples
    --------
    >>> gl.to_onnx(gl.mlp([2, 3, 1], rng=0), "model.onnx")
    """
    from onnx import helper, numpy_helper, parser  # here, since the rest of growlib needs none

    checks.instance("network", network, Network)
    if odd := {layer.kind for layer in network.layers} - {"quasi-linear"}:
        raise ValueError(f"only quasi-linear units can be exported, but network has {sorted(odd)}")
    steps = ["h0 = Identity(X)"]  # in ONNX's own text format
    for i, layer in enumerate(network.layers, start=1):
        sources = ", ".join(f"h{source}" for source in layer.sources)
        steps.append(f"x{i} = Concat<axis=1>({sources})")
        steps.append(f"z{i} = Gemm<transB=1>(x{i}, W{i}, b{i})")
        if layer.activation == "step":  # as the sign, but +1 at zero
            steps.append(f"s{i} = Sign(z{i}) half{i} = Constant<value_float=0.5>()")
            steps.append(f"t{i} = Add(s{i}, half{i}) h{i} = Sign(t{i})")
        else:
            steps.append(f"h{i} = {OPERATORS[layer.activation]}(z{i})")
    if network.n_outputs == 1:
        shape, output = "n", f"axis = Constant<value_ints=[1]>() y = Squeeze(h{i}, axis)"
    else:
        shape, output = f"n, {network.n_outputs}", f"y = Identity(h{i})"
    model = parser.parse_model(
        '<ir_version: 7, opset_import: ["": 13]> '
        f"growlib (float[n, {network.n_inputs}] X) => (float[{shape}] y) "
        f"{{ {' '.join(steps)} {output} }}"
    )
    for name, arrays in [("W", network.weights), ("b", network.biases)]:
        for i, array in enumerate(arrays, start=1):
            tensor = numpy_helper.from_array(array.astype(np.float32), f"{name}{i}")
            model.graph.initializer.append(tensor)
    names = {
        "columns": network.columns,
        "labels": network.labels,
        "reads": network.reads and network.reads.name,
    }
    helper.set_model_props(model, {key: json.dumps(value) for key, value in names.items() if value})
    with replacing(path) as file:
        file.write(model.SerializeToString())
