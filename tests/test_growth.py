import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import growlib as gl

X = np.random.default_rng(0).uniform(-2, 2, (30, 2))
networks = st.builds(
    lambda hidden, outputs, activation, output, seed: gl.mlp(
        [2, *hidden, outputs + (output == "softmax")], activation, output, seed
    ),
    st.lists(st.integers(1, 4), max_size=2),
    st.integers(1, 2),
    st.sampled_from(["tanh", "logistic", "relu"]),
    st.sampled_from(["linear", "tanh", "logistic", "softmax"]),
    st.integers(0, 99),
)
growths = st.lists(
    st.tuples(st.sampled_from([gl.grow_breadth, gl.grow_depth]), st.integers(1, 3)),
    min_size=1,
    max_size=4,
)


def grown(net, steps):
    for seed, (grow, units) in enumerate(steps):
        net = grow(net, units, rng=seed)
    return net


@given(networks, growths)
def test_growth_preserves_the_function(net, steps):
    np.testing.assert_allclose(grown(net, steps)(X), net(X), rtol=0, atol=1e-13)


@pytest.mark.filterwarnings("ignore:the scale of the data")
@given(networks, growths, st.sampled_from(["cg", "lbfgs", "lm"]))
def test_frozen_stays_frozen(net, steps, optimizer):
    start = grown(net.freeze(), steps)
    options = {"optimizer": optimizer, "weight_decay": 0.1, "restarts": 1, "rng": 0, "max_iter": 5}
    after = gl.train(start, X, np.cos(net(X)), **options).network
    frozen = ~start.trainable
    assert after.parameters[frozen].tobytes() == start.parameters[frozen].tobytes()
    assert after.trainable.tolist() == start.trainable.tolist()
    assert after != start


@pytest.mark.parametrize(
    ("width", "breadth", "depth", "trainable"),
    [(10, 1, 0, 4), (10, 2, 0, 8), (10, 1, 1, 18), (10, 2, 1, 23), (5, 0, 1, 8), (5, 0, 2, 15)],
)
def test_the_published_growths(width, breadth, depth, trainable):
    steps = [(gl.grow_breadth, breadth), (gl.grow_depth, depth)]
    net = grown(gl.mlp([2, width, 1], rng=0).freeze(), [step for step in steps if step[1]])
    assert net.n_trainable == trainable


def test_free_bias_adds_one_parameter_once():
    wider = gl.grow_breadth(gl.mlp([2, 10, 1], rng=0).freeze(), free_bias=True, rng=0)
    assert (wider.n_trainable, gl.grow_depth(wider, rng=0).n_trainable) == (5, 18)


def test_growth_freezes_nothing(net):
    assert grown(net, [(gl.grow_breadth, 1), (gl.grow_depth, 1)]).trainable.all()


def test_depth_is_equation_3_4():
    old = gl.mlp([2, 4, 3], rng=0)
    wider = gl.grow_breadth(old, 2, outgoing_scale=1, rng=1)
    net = gl.grow_depth(wider, 2, outgoing_scale=1, rng=2)
    (W1, U_wide, U_deep, W_out), (b1, c_wide, c_deep, _) = net.weights, net.biases
    h = np.tanh(np.hstack([X @ W1.T + b1, X @ U_wide.T + c_wide]))
    g = np.tanh(h @ U_deep.T + c_deep)
    block = np.vstack([np.eye(3), W_out[:, -2:].T])
    np.testing.assert_allclose(net(X), np.hstack([wider(X), g]) @ block)


def test_new_units_take_the_first_hidden_activation():
    net = grown(gl.mlp([2, 3, 1], "relu", rng=0), [(gl.grow_breadth, 1), (gl.grow_depth, 1)])
    assert [layer.activation for layer in net.layers] == ["relu", "relu", "relu", "linear"]
    assert gl.grow_breadth(gl.mlp([2, 1], rng=0), rng=0).layers[0].activation == "tanh"


@pytest.mark.parametrize(
    ("output", "decision"),
    [
        ("linear", lambda y: y),
        ("relu", lambda y: y),
        ("step", lambda y: y),
        ("tanh", np.sign),
        ("logistic", lambda y: y > 0.5),
        ("softmax", lambda y: y.argmax(axis=1)),
    ],
)
def test_naive_depth_keeps_the_decisions(output, decision):
    net = gl.mlp([2, 5, 3], output=output, scale=1, rng=0).freeze()
    naive = gl.grow_naive_depth(net)
    assert naive.n_trainable == 12
    np.testing.assert_array_equal(decision(naive(X)), decision(net(X)))


def test_bad_growths_name_their_cause(net, data):
    with pytest.raises(ValueError, match="units must be at least 1"):
        gl.grow_breadth(net, 0)
    with pytest.raises(TypeError, match=r"found Fit \(pass its .network\)"):
        gl.grow_depth(gl.train(net, *data, max_iter=1))
    with pytest.raises(ValueError, match="output is radial-basis"):
        gl.grow_depth(gl.random_network(2, [gl.Layer(1, (0,), kind="radial-basis")], rng=0))


def test_a_reused_seed_grows_different_units(net):
    twice = gl.grow_breadth(gl.grow_breadth(net, rng=0), rng=0)
    assert len(np.unique(np.vstack(twice.weights[:3]), axis=0)) == 6
    assert gl.grow_breadth(net, rng=0) == gl.grow_breadth(net, rng=np.random.default_rng(0))


@pytest.mark.parametrize("grow", [gl.grow_breadth, gl.grow_depth])
def test_a_growth_can_bend_an_adapted_linear_reference(grow, rng):
    line = gl.from_weights([[[1.0, -1.0]]], [[0.0]])
    adapted = gl.adapt(line, X, 2 * line(X) + 1, growth_only=True, blend=False, rng=0).network
    assert {layer.activation for layer in adapted.layers} == {"linear"}
    y = np.tanh(2 * line(X))
    assert gl.train(grow(adapted, 2, rng=0), X, y, optimizer="lm").loss < 1e-3 * y.var()


def test_depth_leaves_a_pruned_bias_pruned(net):
    pruned = net.with_parameters(np.where(np.arange(17) == 12, 0, net.parameters)).freeze()
    assert gl.train(gl.grow_depth(pruned, rng=0), X, X[:, 0] + 3).network.biases[-1] == 0
    asked = gl.grow_depth(pruned, free_bias=True, rng=0)
    assert gl.train(asked, X, X[:, 0] + 3, max_iter=5).network.biases[-1] != 0
    assert gl.grow_depth(net.freeze(), free_bias=False, rng=0).n_trainable == 6


def test_a_step_network_built_by_hand_gets_its_zero_bias_freed():
    by_hand = gl.from_weights([np.eye(2), np.eye(2)], np.zeros((2, 2)), "step", "step").freeze()
    assert gl.grow_depth(by_hand, rng=0).n_trainable == 3 + 2 + 2
