import copy
import pickle

import numpy as np
import pytest
from scipy.special import expit, softmax

import growlib as gl

FORMULAS = {
    "tanh": np.tanh,
    "logistic": expit,
    "relu": lambda z: np.maximum(z, 0),
    "linear": lambda z: z,
    "softmax": lambda z: softmax(z, axis=1),
    "step": lambda z: np.where(z >= 0, 1.0, -1.0),
}


@pytest.mark.parametrize("hidden", FORMULAS)
@pytest.mark.parametrize("output", FORMULAS)
def test_a_deep_network_follows_its_formula(hidden, output, rng):
    net = gl.mlp([3, 5, 4, 2], hidden, output, rng=1)
    h = X = rng.normal(size=(7, 3))
    for W, b, name in zip(net.weights, net.biases, [hidden, hidden, output], strict=True):
        z = h @ W.T + b
        h = FORMULAS[name](z)
    np.testing.assert_allclose(net(X), h, atol=1e-14)
    np.testing.assert_allclose(net.preactivation(X), z, atol=1e-14)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("quasi-linear", 0.5 + 6 - 4),
        ("radial-basis", 0.5 + 1 + 25),
        ("product", np.exp(0.5) * 9 / 4),
    ],
)
def test_each_kind_of_unit(kind, expected):
    net = gl.from_weights([[[2, -1]], [[1]]], [[0.5], [0]], "linear", kind=kind)
    assert net([[3, 4]]) == pytest.approx([expected])


def test_step_of_zero_is_one():
    assert gl.from_weights([[[1]]], [[0]], output="step")([-1, 0, 1]).tolist() == [-1, 1, 1]


def test_a_skip_connection_reads_its_sources_in_order(data):
    X, _ = data
    net = gl.random_network(2, [gl.Layer(3, (0,)), gl.Layer(1, (1, 0), "linear")], rng=0)
    expected = np.hstack([net.hidden(X)[0], X]) @ net.weights[1][0] + net.biases[1]
    np.testing.assert_allclose(net(X), expected)


def test_extreme_inputs_do_not_overflow():
    for output in ["softmax", "logistic", "tanh"]:
        net = gl.from_weights([[[1], [-1]]], [[0, 0]], output=output)
        assert net([1e6])[0, 0] == 1


@pytest.mark.parametrize(
    "clone", [lambda n: n, copy.deepcopy, lambda n: pickle.loads(pickle.dumps(n))]
)
def test_networks_cannot_be_changed(net, clone):
    twin = clone(net)
    assert twin == net
    for array in [twin.parameters, twin.trainable, twin.weights[0], twin.biases[0]]:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_a_network_does_not_share_the_callers_array(net):
    values = np.ones(net.n_parameters)
    edited = net.with_parameters(values)
    values[0] = 5
    assert edited.parameters[0] == 1
    assert edited != net


def test_freezing_changes_only_the_mask(net):
    assert (net.freeze().n_trainable, net.n_trainable) == (0, 17)
    assert net.freeze().unfreeze() == net


def test_a_seed_fixes_the_network():
    assert gl.mlp([2, 3, 1], rng=5) == gl.mlp([2, 3, 1], rng=np.random.default_rng(5))
    assert gl.mlp([2, 3, 1], rng=5) != gl.mlp([2, 3, 1], rng=6)


def test_summary_counts_each_layer(net):
    assert gl.grow_depth(net.freeze(), 2, rng=0).summary().rows == [
        ["1", "4 tanh", "input", "0", "12"],
        ["2", "2 tanh", "1", "10", "0"],
        ["3", "1 linear", "1, 2", "3", "4"],
        ["all", "", "", "13", "16"],
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gl.mlp([2]), "sizes must list"),
        (lambda: gl.mlp(2), "sizes must list"),
        (lambda: gl.mlp([2, 0, 1]), "at least 1"),
        (lambda: gl.mlp([2, 2.5, 1]), "whole number"),
        (lambda: gl.mlp([2, 3, 1], "sigmoid"), "unknown activation 'sigmoid'.*'logistic'"),
        (lambda: gl.mlp([2, 1], "sigmoid"), "unknown activation"),
        (lambda: gl.mlp([2, 3, 1], kind="rbf"), "unknown kind.*'radial-basis'"),
        (lambda: gl.mlp([2, 3, 1], output="softmax"), "softmax over 1 unit"),
        (lambda: gl.mlp([2, 1], rng="seed"), "rng must be"),
        (lambda: gl.mlp([2, 1], scale=-1), "scale must be"),
        (lambda: gl.random_network(2, []), "layers is empty"),
        (lambda: gl.random_network(2, [gl.Layer(1, (1,))]), "earlier layers"),
        (lambda: gl.random_network(2, [gl.Layer(1, (0,))] * 2), "no layer reads layer 1"),
        (lambda: gl.Layer(1, (0, 0)), "once each"),
        (lambda: gl.from_weights([[[1, 2]], [[1, 2]]], [[0], [0]]), r"weights\[1\].*\(1, 1\)"),
        (lambda: gl.mlp([2, 1]).with_parameters([1, 2]), r"needs shape \(3,\)"),
        (lambda: gl.mlp([2, 1]).with_parameters([1, 2, np.nan]), "NaN"),
        (lambda: gl.mlp([2, 1]).with_trainable([0, 1, 2]), "True or False"),
        (lambda: gl.mlp([2, 1])([1, 2]), r"needs shape \(n, 2\)"),
        (lambda: gl.mlp([2, 2, 1], kind="product")([[1, 0]]), "positive inputs"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize("sizes", [(5, 1), (5, 3, 2), (3, 3, 1)])
def test_transposed_weights_are_named(sizes):
    network = gl.mlp(sizes, rng=0)
    with pytest.raises(ValueError, match=r"Keras.*W\.T for W in weights"):
        gl.from_weights([W.T for W in network.weights], network.biases)
