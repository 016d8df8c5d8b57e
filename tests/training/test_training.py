import os
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPRegressor

import growlib as gl
from growlib.training.training import _rank

every_optimizer = pytest.mark.parametrize("optimizer", ["lbfgs", "cg", "lm"])
RAT42 = Path(os.environ.get("RAT42", Path(__file__).parents[3] / "shared/data/Rat42.dat"))


def logistic_curve(b1, b2, b3):
    """b1 / (1 + exp(b2 − b3 x)): one logistic unit, with the output bias frozen at zero."""
    net = gl.from_weights([[[b3]], [[b1]]], [[-b2], [0]], "logistic")
    return net.with_trainable([True, True, False, True])


@every_optimizer
@pytest.mark.parametrize("start", [(100, 1, 0.1), (75, 2.5, 0.07)])
@pytest.mark.skipif(not RAT42.exists(), reason="set RAT42 to a copy of NIST's Rat42.dat")
def test_nist_certified_value(optimizer, start):
    y, x = np.loadtxt(RAT42, skiprows=60).T
    fit = gl.train(logistic_curve(*start), x, y, optimizer=optimizer)
    assert fit.converged
    assert fit.loss * len(y) == pytest.approx(8.0565229338, rel=1e-9)


@every_optimizer
def test_a_badly_scaled_curve_matches_scipy(optimizer, rng):
    def curve(x, b1, b2, b3):
        return b1 * special.expit(b3 * x - b2)

    x = np.linspace(5, 90, 15)
    y = curve(x, 60, 3, 0.08) + rng.normal(size=15)
    best, _ = optimize.curve_fit(curve, x, y, p0=(100, 1, 0.1))
    fit = gl.train(logistic_curve(100, 1, 0.1), x, y, optimizer=optimizer)
    assert fit.loss == pytest.approx(np.mean((curve(x, *best) - y) ** 2), rel=1e-7)


@every_optimizer
def test_decay_toward_an_anchor_is_ridge_regression(optimizer, data, rng):
    X, y = data
    design, anchor, weights = np.column_stack([np.ones(40), X]), rng.normal(size=3), rng.random(40)
    ridge = Ridge(alpha=0.3 * weights.sum(), fit_intercept=False)
    ridge.fit(design, y - design @ anchor, sample_weight=weights)
    options = {"weight_decay": 0.3, "anchor": anchor, "sample_weight": weights}
    fit = gl.train(gl.mlp([2, 1], rng=0), X, y, optimizer=optimizer, **options)
    np.testing.assert_allclose(fit.network.parameters, anchor + ridge.coef_, atol=1e-5)
    assert fit.loss == pytest.approx(np.average((fit.network(X) - y) ** 2, weights=weights))
    penalty = 0.3 * np.sum((fit.network.parameters - anchor) ** 2)
    assert fit.objective == pytest.approx(fit.loss + penalty)


@every_optimizer
@pytest.mark.parametrize("classes", [2, 3])
def test_log_loss_is_logistic_regression(optimizer, classes, rng):
    X = rng.normal(size=(80, 2))
    labels = np.argmax(X @ rng.normal(size=(2, classes)) + rng.normal(size=(80, classes)), axis=1)
    design = np.column_stack([np.ones(80), X])
    oracle = LogisticRegression(C=1 / (2 * 0.01 * 80), fit_intercept=False, tol=1e-10)
    expected = oracle.fit(design, labels).predict_proba(design)
    if classes == 2:
        net, y, expected = gl.mlp([2, 1], output="logistic", rng=0), labels, expected[:, 1]
    else:
        net, y = gl.mlp([2, 3], output="softmax", rng=0), np.eye(3)[labels]
    fit = gl.train(net, X, y, loss="log", optimizer=optimizer, weight_decay=0.01)
    np.testing.assert_allclose(fit.network(X), expected, atol=1e-4)


@every_optimizer
def test_scipy_cannot_improve_a_converged_network(optimizer, net, data):
    fit = gl.train(net, *data, optimizer=optimizer, weight_decay=1e-3, max_iter=5000)

    def objective(theta):
        return np.mean((net.with_parameters(theta)(data[0]) - data[1]) ** 2) + 1e-3 * theta @ theta

    assert fit.converged
    assert optimize.minimize(objective, fit.network.parameters).fun == pytest.approx(fit.objective)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu"])
def test_predictions_match_scikit_learn(activation, data):
    peer = MLPRegressor(hidden_layer_sizes=(5, 3), activation=activation, random_state=0).fit(*data)
    net = gl.from_weights([W.T for W in peer.coefs_], peer.intercepts_, activation)
    np.testing.assert_allclose(net(data[0]), peer.predict(data[0]), atol=1e-13)


@every_optimizer
@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_history_falls_from_the_start_to_the_result(optimizer, activation, data):
    X, y = data
    net = gl.mlp([2, 8, 1], activation, rng=0)
    fit = gl.train(net, X, y, optimizer=optimizer, max_iter=12)
    assert (fit.status, fit.n_iter, fit.converged) == ("max_iter", 12, False)
    assert fit.history[0] == pytest.approx(np.mean((net(X) - y) ** 2))
    assert fit.history[-1] == fit.loss == pytest.approx(np.mean((fit.network(X) - y) ** 2))
    assert (np.diff(fit.history) <= 0).all()
    assert fit.loss < fit.history[0] / 2


def test_a_start_that_is_already_right_is_returned(net, data):
    fit = gl.train(net, data[0], net(data[0]))
    assert (fit.network, fit.n_iter, fit.converged) == (net, 0, True)


def test_no_iterations_means_no_change(net, data):
    assert gl.train(net, *data, max_iter=0).network == net


def test_early_stopping_returns_the_best_network_on_held_out_data(data):
    X, y = data
    net = gl.mlp([2, 20, 1], rng=0)
    fit = gl.train(net, X[:20], y[:20], validation=(X[20:], y[20:]), patience=15)
    best = fit.validation_history.argmin()
    assert (fit.status, fit.n_iter) == ("stopped_early", best + 15)
    assert fit.network == gl.train(net, X[:20], y[:20], max_iter=best).network
    assert np.mean((fit.network(X[20:]) - y[20:]) ** 2) == pytest.approx(
        fit.validation_history[best]
    )
    assert fit.loss == fit.history[best]


def test_restarts_escape_a_dead_start(data):
    dead = gl.mlp([2, 3, 1], scale=0, rng=0)
    restarted = gl.train(dead, *data, restarts=2, max_iter=100, rng=0)
    assert restarted.loss < gl.train(dead, *data).loss / 3
    assert restarted.network == gl.train(dead, *data, restarts=2, max_iter=100, rng=0).network


def test_restarts_keep_the_given_start_when_it_is_best(net, data):
    assert gl.train(net, data[0], net(data[0]), restarts=3, max_iter=3, rng=0).network == net


def test_frozen_step_units_can_feed_trainable_ones(data):
    steps = gl.mlp([2, 6, 1], "step", rng=0).freeze()
    fit = gl.train(gl.grow_depth(steps, 2, activation="tanh", rng=1), *data, max_iter=50)
    assert fit.loss < fit.history[0] / 2


@every_optimizer
def test_overflow_is_reported_as_divergence(optimizer, net, data):
    with pytest.warns(RuntimeWarning, match="diverged"):
        fit = gl.train(net, data[0], 1e200 * data[1], optimizer=optimizer)
    assert (fit.diverged, fit.converged) == (True, False)


def test_a_trial_step_that_overflows_is_not_divergence(rng):
    x = rng.uniform(1e100, 1e101, 20)
    net = gl.random_network(1, [gl.Layer(1, (0,), "linear", "product")], scale=0, rng=0)
    fit = gl.train(net.with_parameters([0, 0.6]), x, 2 * x**0.61)
    assert not fit.diverged
    assert fit.loss < fit.history[0] / 100


@every_optimizer
@pytest.mark.filterwarnings("ignore:the scale of the data")
def test_a_stall_on_raw_data_is_not_called_convergence(optimizer, data):
    X, _ = data
    timestamps = X * [1e7, 1] + [1.7e9, 0]
    fit = gl.train(gl.mlp([2, 1], rng=0), timestamps, X.sum(axis=1), optimizer=optimizer)
    assert fit.loss < 1e-6 or not fit.converged


@pytest.mark.parametrize("size", [1e-6, 1e-4, 1e4])
def test_targets_of_any_size_are_fitted(size, net, data):
    y = size * data[0].sum(axis=1)
    assert gl.train(net, data[0], y).loss < 0.01 * y.var()


def test_status_describes_the_network_that_validation_picks(data):
    X, y = data[0], data[0].sum(axis=1)
    assert gl.train(gl.mlp([2, 1], rng=0), X, y, validation=(X, -y)).status == "stopped_early"
    with pytest.warns(RuntimeWarning, match="diverged"):
        gl.train(gl.mlp([2, 1], rng=0), X, y, validation=(X, 1e200 * y))


def test_a_frozen_layer_above_a_trainable_one_follows_it(rng):
    net, X = gl.mlp([2, 3, 3, 1], rng=0), rng.normal(size=(20, 2))
    fit = gl.train(net.with_trainable(np.arange(net.n_parameters) < 9), X, X[:, 0], max_iter=20)
    assert fit.loss == pytest.approx(np.mean((fit.network(X) - X[:, 0]) ** 2))
    assert fit.loss < 0.95 * fit.history[0]


def test_restarts_are_judged_by_their_best_validation_loss_and_not_their_last(net):
    def fit(*held_out):
        return gl.Fit(net, 0.0, 0.0, "stopped_early", np.zeros(3), np.array(held_out))

    assert _rank(fit(3, 1, 9)) < _rank(fit(3, 2, 2))
