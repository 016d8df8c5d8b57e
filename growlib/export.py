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
    from onnx import (
        NodeProto,
        TensorProto,
        helper,
        numpy_helper,
    )  # here, since the rest of growlib needs none

    checks.instance("network", network, Network)
    if odd := {layer.kind for layer in network.layers} - {"quasi-linear"}:
        raise ValueError(f"only quasi-linear units can be exported, but network has {sorted(odd)}")
    constants = {"half": np.float32(0.5), "axis": np.array([1], np.int64)}
    nodes: list[NodeProto] = []

    def node(operator: str, *inputs: str, name: str = "", **attributes: int) -> str:
        name = name or f"value{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [name], **attributes))  # type: ignore[arg-type]
        return name

    signals = ["X"]
    for i, (layer, W, b) in enumerate(
        zip(network.layers, network.weights, network.biases, strict=True)
    ):
        constants |= {f"weights{i}": W.astype(np.float32), f"biases{i}": b.astype(np.float32)}
        inputs = node("Concat", *(signals[source] for source in layer.sources), axis=1)
        z = node("Gemm", inputs, f"weights{i}", f"biases{i}", transB=1)
        if layer.activation == "step":  # as the sign, but +1 at zero
            signals.append(node("Sign", node("Add", node("Sign", z), "half")))
        else:
            signals.append(node(OPERATORS[layer.activation], z))
    shape: list[str | int] = ["n"] if network.n_outputs == 1 else ["n", network.n_outputs]
    last = ["Squeeze", signals[-1], "axis"] if network.n_outputs == 1 else ["Identity", signals[-1]]
    node(*last, name="y")

    X = helper.make_tensor_value_info("X", TensorProto.FLOAT, ["n", network.n_inputs])
    y = helper.make_tensor_value_info("y", TensorProto.FLOAT, shape)
    used = {name for step in nodes for name in step.input}
    values = [numpy_helper.from_array(np.asarray(v), n) for n, v in constants.items() if n in used]
    graph = helper.make_graph(nodes, "growlib", [X], [y], values)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    names = {
        "columns": network.columns,
        "labels": network.labels,
        "reads": network.reads and network.reads.name,
    }
    helper.set_model_props(model, {key: json.dumps(value) for key, value in names.items() if value})
    with replacing(path) as file:
        file.write(model.SerializeToString())
