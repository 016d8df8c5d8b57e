import numpy as np
import pytest
from scipy import optimize

import growlib as gl
from growlib.network import units
from growlib.training import curvature, levenberg_marquardt


@pytest.mark.parametrize("rows", [60, 8])  # more residuals than parameters, and fewer
def test_it_finds_the_minimum_that_scipys_least_squares_finds(rows, rng):
    teacher = gl.mlp([2, 3, 2], scale=1, rng=rng)
    X, weights = rng.uniform(-2, 2, (rows, 2)), rng.uniform(0.5, 2, rows)
    y = teacher(X) + 0.05 * rng.normal(size=(rows, 2))
    start = teacher.with_parameters(teacher.parameters + 0.1 * rng.normal(size=17))
    if rows == 60:
        start = start.with_trainable(np.arange(17) % 4 != 1)
    free, decay = start.trainable, 1e-3

    def residuals(theta):
        parameters = start.parameters.copy()
        parameters[free] = theta
        misfit = (start.with_parameters(parameters)(X) - y).T * np.sqrt(weights / weights.sum() / 2)
        return np.append(misfit, np.sqrt(decay) * (theta - teacher.parameters[free]))

    best = optimize.least_squares(residuals, start.parameters[free], method="lm", ftol=1e-14)
    options = {"weight_decay": decay, "anchor": teacher, "sample_weight": weights, "tol": 1e-9}
    fit = gl.train(start, X, y, optimizer="lm", **options)
    assert fit.converged
    assert fit.n_iter < 60
    assert fit.objective == pytest.approx(2 * best.cost, rel=1e-9)
    np.testing.assert_allclose(fit.network.parameters[free], best.x, atol=1e-5)


@pytest.mark.parametrize("rows", [3, 80])
@pytest.mark.parametrize("kind", ["quasi-linear", "radial-basis", "product"])
@pytest.mark.parametrize(
    ("output", "loss"),
    [("linear", "mse"), ("tanh", "mse"), ("tanh", "log"), ("logistic", "log"), ("softmax", "log")],
)
def test_a_step_is_the_damped_gauss_newton_step(rows, kind, output, loss, rng):
    layers = [gl.Layer(3, (0,), "logistic", kind), gl.Layer(3, (0, 1), output)]
    net = gl.random_network(2, layers, rng, scale=0.3)
    net = net.with_trainable(np.arange(net.n_parameters) % 5 != 2)
    X, y = rng.uniform(0.5, 1.5, (rows, 2)), np.eye(3)[rng.integers(3, size=rows)]
    y = 2 * y - 1 if output == "tanh" else y
    options = {"loss": loss, "weight_decay": 0.2}

    value, gradient = gl.loss_and_gradient(net, X, y, **options)
    ridge = 2 * 0.2 + levenberg_marquardt.FIRST_DAMPING * value
    H = curvature.gauss_newton(net, X, loss) + ridge * np.eye(net.n_trainable)
    moved = gl.train(net, X, y, optimizer="lm", max_iter=1, **options).network
    step = (moved.parameters - net.parameters)[net.trainable]
    np.testing.assert_allclose(step, -np.linalg.solve(H, gradient), atol=1e-10)


def test_it_needs_far_fewer_steps_than_lbfgs(rng):
    Xs = rng.uniform(-1, 1, (9, 100, 2))
    ys = np.sin(3 * Xs[..., 0]) * np.cos(2 * Xs[..., 1]) + rng.normal(0, 0.1, (9, 100))
    nets = [gl.mlp([2, 10, 1], rng=rng) for _ in Xs]
    lm = gl.train_many(nets, Xs, ys, optimizer="lm", max_iter=30)
    lbfgs = gl.train_many(nets, Xs, ys, max_iter=200)
    assert np.median([fit.loss for fit in lm]) < np.median([fit.loss for fit in lbfgs])


def test_a_sure_and_wrong_classifier_recovers():
    x = np.linspace(-1, 1, 20)
    backward = gl.from_weights([[[-900.0]]], [[0.0]], output="logistic")
    fit = gl.train(backward, x, x > 0, loss="log", optimizer="lm", weight_decay=1e-4)
    assert fit.converged
    assert ((fit.network(x) > 0.5) == (x > 0)).all()


def test_many_parameters_are_cheap_when_the_targets_are_few(rng):
    wide = gl.mlp([200, 200, 1], rng=0)  # its RᵀR would take 13 GB
    X, y = rng.normal(size=(10, 200)), rng.normal(size=10)
    assert gl.train(wide, X, y, optimizer="lm", max_iter=20).loss < 1e-8


def test_a_problem_too_large_for_memory_is_refused(rng):
    X = rng.normal(size=(20_000, 100))
    with pytest.raises(ValueError, match=r"GB of memory for 20,401 trainable .* use optimizer="):
        gl.train(gl.mlp([100, 200, 1], rng=0), X, X[:, 0], optimizer="lm")


@pytest.mark.parametrize(
    "work",
    [
        lambda net, X, y: gl.train(net, X, y, optimizer="lm", max_iter=5),
        lambda net, X, y: gl.train(net, X, y, max_iter=5),
        lambda net, X, y: curvature.gauss_newton(net, X, "mse"),
    ],
)
def test_a_frozen_layer_is_computed_once(work, data, monkeypatch):
    frozen = gl.mlp([2, 7, 3], rng=0).freeze()
    grown, X = gl.grow_depth(frozen, 2, rng=0), data[0]
    y, plain, widths = frozen(X) + 1, units.KINDS["quasi-linear"], []

    def counted(W, x, out):
        widths.append(W.shape[-2])
        plain.forward(W, x, out)

    monkeypatch.setitem(units.KINDS, "quasi-linear", plain._replace(forward=counted))
    work(grown, X, y)
    assert widths.count(7) == 1 < widths.count(2)
