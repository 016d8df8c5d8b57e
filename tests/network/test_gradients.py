"""One finite-difference check, applied to every unit, loss and growth."""

import numpy as np
import pytest
from sklearn import metrics

import growlib as gl
from growlib.network.units import quick_tanh

SMOOTH = ["tanh", "logistic", "relu", "linear", "softmax"]
KINDS = ["quasi-linear", "radial-basis", "product"]
LOSSES = [("mse", output) for output in SMOOTH] + [
    ("log", output) for output in ["tanh", "logistic", "softmax"]
]


def problem(net, loss):
    rng = np.random.default_rng(1)
    X = rng.uniform(0.5, 1.5, (9, net.n_inputs))
    if loss == "mse":
        return X, rng.normal(size=(9, net.n_outputs))
    one_hot = np.eye(max(2, net.n_outputs))[rng.integers(max(2, net.n_outputs), size=9)]
    y = one_hot[:, : net.n_outputs]
    return X, 1.8 * y - 0.9 if net.layers[-1].activation == "tanh" else y


def check_gradient(net, loss="mse", **options):
    X, y = problem(net, loss)

    def objective(shift):
        moved = net.with_parameters(net.parameters + shift)
        return gl.loss_and_gradient(moved, X, y, loss=loss, **options)

    nudges = 1e-6 * np.eye(net.n_parameters)[net.trainable]
    differences = [(objective(e)[0] - objective(-e)[0]) / 2e-6 for e in nudges]
    assert np.abs(differences).max() > 1e-4, "a flat objective would test nothing"
    np.testing.assert_allclose(objective(0)[1], differences, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("activation", SMOOTH)
def test_every_unit_as_a_hidden_layer(kind, activation):
    # Logistic units below keep a product's inputs positive, and receive its input gradient.
    layers = [gl.Layer(3, (0,), "logistic"), gl.Layer(4, (0, 1), activation, kind)]
    check_gradient(gl.random_network(2, [*layers, gl.Layer(2, (1, 2), "linear")], rng=0))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("loss", "output"), LOSSES)
def test_every_loss_through_every_output(kind, loss, output):
    layers = [gl.Layer(3, (0,), "logistic"), gl.Layer(3, (1,), output, kind)]
    check_gradient(gl.random_network(2, layers, rng=0), loss)


@pytest.mark.parametrize("growths", ["b", "d", "n", "bd", "db", "dd", "bn", "nd", "nb", "bdbdn"])
@pytest.mark.parametrize(("loss", "outputs"), [("mse", 1), ("log", 1), ("mse", 2)])
@pytest.mark.parametrize("frozen", [True, False])
def test_every_growth(growths, loss, outputs, frozen):
    net = gl.mlp([2, 3, outputs], output="tanh", rng=0)
    net = net.freeze() if frozen else net
    for i, name in enumerate(growths):
        grow = {"b": gl.grow_breadth, "d": gl.grow_depth}.get(name)
        net = grow(net, 2, outgoing_scale=0.5, rng=i) if grow else gl.grow_naive_depth(net)
    check_gradient(net, loss)


@pytest.mark.parametrize("seed", range(5))
def test_scattered_masks_with_decay_anchor_and_sample_weights(seed):
    rng = np.random.default_rng(seed)
    net = gl.mlp([2, 3, 3, 2], rng=rng)
    net = net.with_trainable(rng.random(net.n_parameters) < 0.3)
    anchor = rng.normal(size=net.n_parameters)
    check_gradient(net, weight_decay=0.3, anchor=anchor, sample_weight=rng.random(9))


def test_the_gradient_passes_through_frozen_layers():
    net = gl.mlp([2, 3, 3, 1], rng=0)
    check_gradient(net.with_trainable(np.arange(net.n_parameters) < 9))


@pytest.mark.parametrize(
    ("loss", "output", "outputs", "oracle"),
    [
        ("mse", "linear", 3, metrics.mean_squared_error),
        ("log", "softmax", 3, metrics.log_loss),
        ("log", "logistic", 1, metrics.log_loss),
        ("log", "tanh", 1, lambda y, f, **w: metrics.log_loss(y > 0, (1 + f) / 2, **w)),
    ],
)
def test_loss_values_match_scikit_learn(loss, output, outputs, oracle, rng):
    net = gl.mlp([2, 3, outputs], output=output, rng=0)
    X, y = problem(net, loss)
    weights = rng.random(len(X))
    value, _ = gl.loss_and_gradient(net, X, y, loss=loss, sample_weight=weights)
    assert value == pytest.approx(oracle(y, net(X), sample_weight=weights))


def test_log_loss_keeps_its_slope_when_saturated():
    net = gl.from_weights([[[0]]], [[-600]], output="tanh")
    value, gradient = gl.loss_and_gradient(net, [0], [0.9], loss="log")
    assert (value, gradient[0]) == (1200, -2)


def test_the_trainers_tanh_is_tanh():
    z = np.concatenate([np.linspace(-30, 30, 1001), [-np.inf, -1e300, 1e-300, 1e300, np.inf]])
    expected = np.tanh(z)
    quick_tanh(z)
    np.testing.assert_allclose(z, expected, rtol=0, atol=5e-16)
