import numpy as np
import pytest

import growlib as gl

onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")


def exported(network, X, path):
    gl.to_onnx(network, path)
    onnx.checker.check_model(path, full_check=True)
    [y] = runtime.InferenceSession(path).run(None, {"X": X.astype(np.float32)})
    return y


@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu", "linear", "step"])
@pytest.mark.parametrize(("output", "k"), [("linear", 1), ("softmax", 3), ("step", 2)])
def test_the_runtime_agrees_with_a_grown_network(rng, tmp_path, capfd, activation, output, k):
    network = gl.mlp([3, 4, k], activation, output, rng=0)
    network = gl.grow_depth(
        gl.grow_breadth(network, outgoing_scale=1, rng=1), outgoing_scale=1, rng=2
    )
    X = rng.normal(size=(20, 3))
    np.testing.assert_allclose(exported(network, X, tmp_path / "m"), network(X), atol=1e-5)
    assert not capfd.readouterr().err  # the runtime warns of any unused constant


def test_a_correction_is_exported_by_itself(data, tmp_path):
    X, y = data
    result = gl.adapt(gl.Reference(lambda X: X[:, 0], "values"), X, y, rng=0)
    found = exported(result.correction, result.inputs(X), tmp_path / "m")
    np.testing.assert_allclose(found, result(X), atol=1e-4)


def test_a_step_is_one_at_zero(tmp_path):
    network = gl.from_weights([[[1]]], [[0]], output="step")
    assert exported(network, np.array([[-0.1], [0], [0.1]]), tmp_path / "m").tolist() == [-1, 1, 1]


def test_other_units_are_refused(tmp_path):
    with pytest.raises(ValueError, match="radial-basis"):
        gl.to_onnx(gl.mlp([2, 2, 1], kind="radial-basis", rng=0), tmp_path / "m")
