import numpy as np
import pytest

import growlib as gl
from growlib.training import curvature


def differences(function, network, step=1e-5):
    """The derivative of function(network) in each trainable parameter, as rows."""
    steps = step * np.eye(network.n_parameters)[network.trainable]
    ahead, behind = (
        np.array([function(network.with_parameters(network.parameters + s * e)) for e in steps])
        for s in (1, -1)
    )
    return (ahead - behind) / (2 * step)


@pytest.mark.parametrize("kind", ["quasi-linear", "radial-basis", "product"])
@pytest.mark.parametrize("output", ["linear", "tanh", "logistic", "relu", "softmax"])
def test_it_is_the_true_hessian_where_the_residuals_vanish(kind, output, rng):
    layers = [
        gl.Layer(3, (0,), "logistic", kind),
        gl.Layer(2, (0, 1)),
        gl.Layer(3, (0, 1, 2), output),
    ]
    net = gl.random_network(2, layers, rng)
    net = net.with_trainable(rng.random(net.n_parameters) < 0.7)
    X = rng.uniform(0.5, 1.5, (15, 2))
    y = net(X)
    expected = differences(lambda moved: gl.loss_and_gradient(moved, X, y)[1], net)
    assert np.abs(expected).max() > 1e-3
    assert curvature.gauss_newton(net, X, "mse") == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("output", ["tanh", "logistic", "softmax"])
def test_it_is_the_true_hessian_of_the_log_loss_in_the_last_layer(output, rng):
    net = gl.mlp([2, 4, 3], output=output, rng=rng)
    net = net.with_trainable(np.arange(net.n_parameters) >= 12)
    X, y = rng.normal(size=(20, 2)), np.eye(3)[rng.integers(3, size=20)]
    y = 2 * y - 1 if output == "tanh" else y
    expected = differences(lambda moved: gl.loss_and_gradient(moved, X, y, loss="log")[1], net)
    assert curvature.gauss_newton(net, X, "log") == pytest.approx(expected, abs=1e-7)


def test_blocks_and_the_diagonal_agree_with_the_whole(net, data, monkeypatch):
    whole = curvature.gauss_newton(net, data[0], "mse")
    monkeypatch.setattr(curvature, "BLOCK_FLOATS", 7 * net.n_parameters)
    assert curvature.gauss_newton(net, data[0], "mse") == pytest.approx(whole)
    assert curvature.gauss_newton_diagonal(net, data[0], "mse") == pytest.approx(whole.diagonal())
