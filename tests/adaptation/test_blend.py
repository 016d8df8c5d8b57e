"""The blend is one ordinary network, and no column can blow it up."""

import numpy as np
import pytest

import growlib as gl
from growlib.adaptation import blend, changes, search
from growlib.adaptation.target import Target


def mse(network, X, y):
    return np.mean((network(X) - y) ** 2)


@pytest.fixture(scope="module")
def shift():
    X = np.random.default_rng(0).normal(size=(4000, 5))
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 2
    blank = gl.mlp([5, 32, 32, 1], "relu", rng=0)
    reference = gl.train(blank, X[:600], y[:600], weight_decay=1e-4, max_iter=150).network
    return reference, X[600:], y[600:] + 0.7 * np.abs(X[600:, 1])


@pytest.fixture(scope="module")
def result(shift):
    reference, X, y = shift
    return gl.adapt(reference, X[:25], y[:25], rng=0)


def test_units_that_are_almost_always_off_blow_up_no_step(shift, result):
    reference, X, y = shift
    assert mse(result.network, X, y) < 0.3 * mse(reference, X, y)
    assert max(mse(step.network, X, y) for step in result.steps) < 2 * mse(reference, X, y)


def test_the_result_is_the_weighted_mean_and_holds_the_reference_once(shift, result):
    reference, X, _ = shift
    network, weights = result.network, [step.weight for step in result.steps]
    assert sum(weights) == pytest.approx(1)
    assert min(weight for weight in weights if weight) >= blend.NEGLIGIBLE
    mean = sum(step.weight * step.network(X[:200]) for step in result.steps)
    np.testing.assert_allclose(network(X[:200]), mean, atol=1e-8)
    assert np.array_equal(network.parameters[: reference.n_parameters], reference.parameters)
    assert not network.trainable[: reference.n_parameters].any()
    assert sum(np.array_equal(W, reference.weights[1]) for W in network.weights) == 1
    assert f"{max(weights):.2f}" in repr(result)


@pytest.mark.slow
def test_the_result_can_be_saved_grown_and_adapted_again(shift, result, tmp_path):
    _, X, y = shift
    gl.save(result.network, tmp_path / "blend.npz")
    loaded = gl.load(tmp_path / "blend.npz")
    grown = gl.train(gl.grow_depth(loaded.freeze(), rng=0), X[:50], y[:50], weight_decay=0.01)
    again = gl.adapt(loaded, X[25:75], y[25:75], rng=0)
    for network in (grown.network, again.network):
        assert mse(network, X, y) < 1.2 * mse(loaded, X, y)


@pytest.mark.parametrize("output", ["linear", "softmax"])
def test_a_weighted_sum_of_unlike_networks(rng, output):
    reference = gl.grow_depth(gl.mlp([3, 4, 2], output=output, rng=0), outgoing_scale=1, rng=0)
    wider = gl.grow_breadth(reference, 2, outgoing_scale=1, rng=1)
    networks = [reference.freeze(), wider, gl.mlp([3, 2], output=output, rng=2)]
    X, weights = rng.normal(size=(9, 3)), [0.5, 2.0, -1.0]
    expected = sum(w * net.preactivation(X) for w, net in zip(weights, networks, strict=True))
    found = blend.weighted_sum(reference, networks, weights).preactivation(X)
    np.testing.assert_allclose(found, expected)


def test_the_fence_lets_a_network_follow_the_reference_and_no_further():
    reference = gl.from_weights([[[1.0, 0.0]]], [[0.0]])
    target = Target(reference, np.array([[-1.0, 0], [1, 0]]), np.array([[-1.0], [1]]), "mse")
    both = blend.weighted_sum(reference, [gl.from_weights([[[1.0, 1.0]]], [[0.0]])], [1.0])
    X = [[0.5, 2], [100, 1], [-100, -1], [0, 100], [0, -100], [100, 100], [100, -100]]
    np.testing.assert_allclose(blend.fenced(both, target)(X), [2.5, 101, -101, 4, -4, 103, 0])


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize(
    "fault", ["nearly constant", "rare", "outlier in the sample", "outlier later"]
)
def test_no_column_blows_up_on_new_rows(rng, activation, fault):
    X = rng.normal(size=(1000, 4))
    y = np.tanh(X @ [1.0, -1, 0.5, 0.3])
    reference = gl.train(gl.mlp([4, 8, 1], activation, rng=0), X, y, weight_decay=1e-3).network
    y += 0.4 * X[:, 3] + 0.3 + rng.normal(0, 0.3, 1000)
    if fault == "nearly constant":
        X[:25, 2] *= 1e-6
    elif fault == "rare":
        X[:25, 2] = 0.01 * (np.arange(25) == 0)
    else:
        X[0 if fault == "outlier in the sample" else 500, 3] = 1000
    network = gl.adapt(reference, X[:25], y[:25], rng=0).network
    assert mse(network, X[25:], y[25:]) < 1.5 * mse(reference, X[25:], y[25:])


def test_without_blending_the_result_is_the_chosen_step(net, rng):
    result = gl.adapt(net, rng.normal(size=(8, 2)), rng.normal(size=8), blend=False, rng=0)
    assert result.network is result.chosen.network
    assert [step for step in result.steps if step.weight] == [result.chosen]


@pytest.mark.slow
def test_weights_are_relative_and_copies_are_weights(net, rng):
    X, counts = rng.normal(size=(20, 2)), np.arange(20) % 3
    y = np.where(counts == 0, 100, net(X) + X[:, 0])
    weighted = gl.adapt(net, X, y, sample_weight=counts, rng=0).network
    assert gl.adapt(net, X, y, sample_weight=counts / 1024, rng=0).network == weighted
    assert gl.adapt(net, X.repeat(counts, 0), y.repeat(counts), rng=0).network == weighted
    faint = gl.adapt(net, X, y, sample_weight=counts + 1e-9, rng=0).network
    for network in (weighted, faint):
        assert mse(network, X, net(X) + X[:, 0]) < 0.05


def test_equal_rows_of_discrete_data_each_count():
    X = np.repeat([[0.0], [1], [2]], 40, axis=0)
    y = np.concatenate([np.arange(40) < ones for ones in (4, 36, 4)])
    blank = gl.mlp([1, 1], output="logistic", scale=0)
    found = gl.adapt(blank, X, y, rng=0).network([0, 1, 2])
    np.testing.assert_allclose(found, [0.1, 0.9, 0.1], atol=0.1)


@pytest.mark.parametrize("progress", [True, False])
def test_a_long_call_shows_progress(net, capsys, monkeypatch, progress):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.setattr(search, "PATIENCE", 0)
    gl.adapt(net, np.ones((2, 2)), [0, 2], progress=progress)
    assert ("change" in capsys.readouterr().err) == progress


@pytest.mark.parametrize(("output", "value"), [("tanh", 100), ("logistic", -1), ("relu", -5)])
def test_targets_out_of_reach_are_refused(output, value):
    with pytest.raises(ValueError, match=f"{output} output can reach only"):
        gl.adapt(gl.mlp([1, 1], output=output, rng=0), [0, 1], [value, 0.5], loss="mse")


def test_too_many_rows_are_refused(net):
    with pytest.raises(ValueError, match="limit for this reference is 100,000"):
        gl.adapt(net, np.zeros((100_001, 2)), np.zeros(100_001))


@pytest.mark.parametrize(
    ("output", "k", "loss"),
    [("linear", 2, "mse"), ("relu", 1, "mse"), ("softmax", 3, "mse"), ("logistic", 2, "log")],
)
def test_every_kind_of_output_is_improved(rng, output, k, loss):
    reference, teacher = (gl.mlp([2, 3, k], output=output, scale=1, rng=seed) for seed in (1, 4))
    X = rng.normal(size=(300, 2))
    y = teacher(X).round() if loss == "log" else teacher(X)
    network = gl.adapt(reference, X[:40], y[:40], loss=loss, rng=0).network
    assert mse(network, X, y) < 0.5 * mse(reference, X, y)


def test_one_huge_residual_does_not_bend_the_result(net, rng):
    X = rng.normal(size=(500, 2))
    y = net(X) + rng.normal(0, 0.2, 500)
    sample = y[:25] + 10 * (np.arange(25) == X[:25, 0].argmax())
    assert mse(gl.adapt(net, X[:25], sample, rng=0).network, X, y) < 1.5 * mse(net, X, y)


def test_two_networks_from_scratch_average_into_one(rng):
    one, other = gl.mlp([3, 4, 2], rng=1), gl.mlp([3, 5, 2], rng=2)
    X = rng.normal(size=(20, 3))
    np.testing.assert_allclose(changes.mean_of(one, other)(X), (one(X) + other(X)) / 2, atol=1e-14)
