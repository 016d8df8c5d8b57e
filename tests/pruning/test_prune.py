import numpy as np
import pytest
from scipy.linalg import hadamard

import growlib as gl
from growlib.pruning import MAX_OBS_PARAMETERS, prune
from growlib.tasks import monks

METHODS = ["magnitude", "obd", "obs"]


def least_squares(X, y, kept):
    """The best linear model that uses only some parameters, and its loss."""
    A, theta = np.column_stack([np.ones(len(X)), X]), np.zeros(X.shape[1] + 1)
    theta[kept] = np.linalg.lstsq(A[:, kept], y)[0]
    return theta, np.mean((A @ theta - y) ** 2)


@pytest.mark.parametrize(("d", "keep"), [(8, 3), (160, 150)])  # rounds of one, and of three
@pytest.mark.parametrize("damping", [None, 1e-12])
def test_the_surgeon_is_backward_elimination_on_a_linear_model(d, keep, damping, rng):
    X = rng.normal(size=(2 * d + 20, d)) + rng.normal(size=(2 * d + 20, 1))
    y = X @ rng.normal(size=d) + rng.normal(size=len(X))
    kept = list(range(d + 1))
    net = gl.mlp([d, 1], rng=0).with_parameters(least_squares(X, y, kept)[0])
    result = prune(net, X, y, keep, damping=damping)

    A = np.column_stack([np.ones(len(X)), X])
    gram, moment = A.T @ A, A.T @ y

    def explained(subset):
        return moment[subset] @ np.linalg.solve(gram[np.ix_(subset, subset)], moment[subset])

    while len(kept) > keep:
        kept = max(([i for i in kept if i != q] for q in kept), key=explained)
    theta, loss = least_squares(X, y, kept)
    assert result.network.parameters == pytest.approx(theta, abs=1e-5)
    assert result.losses[-1] == pytest.approx(loss)


def test_magnitude_and_damage_each_remove_a_wrong_weight():
    a, b, c, e = hadamard(8)[1:5]
    X = np.column_stack([10 * a, b, c, c + e / 10])
    net = gl.from_weights([[[0.2, 0.5, 1.0, 2.0]]], [[3.0]])
    results = [prune(net, X, net(X), 4, method) for method in METHODS]
    assert [result.removed for result in results] == [(1,), (2,), (3,)]
    assert [result.losses[-1] for result in results] == pytest.approx([4, 0.25, 0.01 / 1.01])


def test_magnitude_keeps_the_largest_unchanged(data):
    net = gl.mlp([2, 60, 1], rng=0)
    sizes = np.abs(net.parameters)
    expected = np.where(sizes >= np.sort(sizes)[-30], net.parameters, 0)
    assert np.array_equal(prune(net, *data, 30, "magnitude").network.parameters, expected)


@pytest.mark.parametrize(("output", "loss"), [("tanh", "mse"), ("logistic", "log")])
@pytest.mark.slow
def test_monk_1_survives_with_20_parameters(output, loss):
    everything, truth = monks.everything()

    def perfect(net):
        return gl.tasks.misses(net.preactivation(everything), truth) == 0

    survived = []
    for seed in range(10):
        X, y = monks.sample(124, seed)
        y = (y + 1) / 2 if output == "logistic" else y
        start = gl.mlp([17, 3, 1], output=output, rng=seed)
        net = gl.train(start, X, y, loss=loss, weight_decay=1e-4).network
        if perfect(net):
            survived.append(perfect(prune(net, X, y, keep=20, method="obs").network))
    assert len(survived) >= 5
    assert np.mean(survived) >= 0.8


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("retrain", [0, 5])
def test_pruned_weights_stay_zero_in_an_ordinary_network(method, retrain, net, data, tmp_path):
    result = prune(net, *data, 9, method, retrain=retrain)
    small = result.network
    assert np.count_nonzero(small.parameters) == small.n_trainable == 9
    assert sorted(result.removed) == np.flatnonzero(small.parameters == 0).tolist()
    assert result.sizes == tuple(range(17, 8, -1))
    assert result.losses[[0, -1]] == pytest.approx(
        [gl.loss_and_gradient(each, *data)[0] for each in (net, small)]
    )
    trained = gl.train(gl.grow_breadth(small, rng=0), *data, max_iter=30).network
    assert np.count_nonzero(trained.parameters) == 9 + 4
    gl.save(small, tmp_path / "small.json")
    assert gl.load(tmp_path / "small.json") == small


def test_retraining_follows_every_round(net, data):
    expected = net
    for keep in (16, 15, 14):
        expected = prune(expected, *data, keep, "magnitude").network
        expected = gl.train(expected, *data, weight_decay=1e-3, max_iter=7).network
    assert prune(net, *data, 14, "magnitude", retrain=7, weight_decay=1e-3).network == expected


@pytest.mark.parametrize("method", METHODS)
def test_frozen_parameters_count_and_never_change(method, net, data):
    grown = gl.grow_depth(gl.grow_breadth(net.freeze(), 2, rng=0), 2, rng=0)
    grown = gl.train(grown, *data, weight_decay=1e-4, max_iter=50).network
    small = prune(grown, *data, 22, method).network
    frozen = ~grown.trainable
    assert np.array_equal(small.parameters[frozen], grown.parameters[frozen])
    assert np.count_nonzero(small.parameters) == 22
    assert not small.trainable[frozen].any()


@pytest.mark.parametrize("output", ["linear", "tanh", "logistic", "relu", "softmax", "step"])
@pytest.mark.parametrize("hidden", ["tanh", "relu", "step"])
@pytest.mark.slow
def test_the_surgeon_does_least_harm_whatever_the_units(hidden, output, rng):
    losses = {"magnitude": 0.0, "obs": 0.0}
    for _ in range(3):
        layers = [gl.Layer(4, (0,), hidden), gl.Layer(3, (0, 1), output)]
        net = gl.random_network(3, layers, rng)
        X = rng.normal(size=(80, 1)) + 0.3 * rng.normal(size=(80, 3))
        for method in losses:
            losses[method] += prune(net, X, net(X), 22, method).losses[-1]
    assert losses["obs"] < losses["magnitude"]


def test_the_log_loss_is_recorded(rng):
    net = gl.mlp([2, 4, 3], output="softmax", rng=0)
    X, y = rng.normal(size=(30, 2)), np.eye(3)[rng.integers(3, size=30)]
    result = prune(net, X, y, 15, loss="log")
    assert result.losses[-1] == pytest.approx(-np.mean(np.log(result.network(X)[y == 1])))


@pytest.mark.parametrize("d", [3, 150])
def test_a_singular_hessian_gives_its_redundancy_away_free(d, rng):
    x = np.tile(rng.normal(size=10), 2)  # duplicate points, copied columns, constant columns
    X = np.column_stack([*[x] * d, np.ones(20), np.zeros(20)])
    net = gl.mlp([d + 2, 1], rng=0)
    assert prune(net, X, net(X), 2).network(X) == pytest.approx(net(X), abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_zero_target_a_zero_hessian_and_both_ends_of_keep(method, net, data):
    X, zeros = data[0], np.zeros(40)
    assert not prune(net, X, zeros, 0, method, retrain=2).network.parameters.any()
    assert prune(net, X, zeros, 17, method).network == net
    dead = gl.from_weights([[[0.1, 0.2]]], [[-5.0]], output="relu")
    assert prune(dead, X, zeros, 1, method).network.parameters.tolist() == [-5, 0, 0]


def test_zeros_are_already_pruned(net, data):
    result = prune(gl.grow_breadth(net, 2, rng=0), *data, 17)
    assert result.sizes[0] == 23
    assert result.network(data[0]) != pytest.approx(0)
    assert np.count_nonzero(result.network.parameters) == result.network.n_trainable == 17


def test_the_units_of_y_do_not_matter(rng):
    X, net = rng.normal(size=(30, 6)) + 1, gl.mlp([6, 1], rng=0)
    tiny = net.with_parameters(1e-9 * net.parameters)
    assert prune(tiny, X, tiny(X), 2).removed == prune(net, X, net(X), 2).removed


def test_other_containers_give_the_same_network(net, rng):
    X, y = rng.integers(-3, 4, (30, 2)), rng.integers(-2, 3, 30)
    expected = prune(net, X.astype(float), y.astype(float), 12).network
    assert prune(net, X.tolist(), y[:, None], np.int64(12)).network == expected
    assert prune(net, X.astype(np.float32), y.tolist(), 12).network == expected


def test_the_surgeon_has_a_limit_and_the_others_do_not(data):
    big = gl.mlp([2, MAX_OBS_PARAMETERS // 4, 1], rng=0)
    with pytest.raises(ValueError, match=r"2001 trainable.*at most 2000.*'obd'"):
        prune(big, *data, 100)
    assert prune(big, *data, 100, "obd").network.n_trainable == 100


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"keep": -1}, ValueError, "keep must be at least 0"),
        ({"keep": 0.5}, TypeError, "keep must be a whole number"),
        ({"keep": 18}, ValueError, "only 17"),
        ({"method": "OBS"}, ValueError, "choose from 'magnitude', 'obd', 'obs'"),
        ({"damping": 0}, ValueError, "damping must be at least"),
        ({"damping": 1, "method": "obd"}, ValueError, "damping is for"),
        ({"retrain": -1}, ValueError, "retrain must be at least 0"),
        ({"weight_decay": -1}, ValueError, "weight_decay"),
        ({"loss": "log"}, ValueError, "needs a 'tanh'"),
        ({"y": [1, 2]}, ValueError, "40 rows but y has 2"),
        ({"y": np.full(40, np.nan)}, ValueError, "y contains NaN"),
        ({"y": np.full(40, 1e200)}, ValueError, "overflows"),
        ({"network": "net"}, TypeError, "must be a Network"),
        ({"network": gl.mlp([2, 1], rng=0).freeze()}, ValueError, "unfreeze"),
        ({"network": gl.grow_breadth(gl.mlp([2, 4, 1], rng=0).freeze())}, ValueError, "least 17"),
    ],
)
def test_bad_input_is_explained(change, error, message, net, data):
    with pytest.raises(error, match=message):
        prune(**{"network": net, "X": data[0], "y": data[1], "keep": 5} | change)


def test_the_surgeon_copes_with_a_column_in_other_units(rng):
    X = rng.uniform(-1, 1, (100, 2))
    y = np.sin(3 * X[:, 0]) + X[:, 1] ** 2
    net = gl.train(gl.mlp([2, 5, 1], rng=0), X, y, weight_decay=1e-6).network
    same = gl.from_weights([net.weights[0] / [1, 1e6], net.weights[1]], net.biases)
    obs, obd = (prune(same, X * [1, 1e6], y, 15, method).losses[-1] for method in ["obs", "obd"])
    assert obs < obd / 10
