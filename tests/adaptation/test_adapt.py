import numpy as np
import pytest

import growlib as gl
from growlib import tasks
from growlib.adaptation.account import Step
from growlib.adaptation.blend import choose

GRID = tasks.grid(41)


def mse(network, rule):
    return np.mean((network(GRID) - rule(GRID)) ** 2)


@pytest.fixture(scope="module")
def trough():
    X, y = tasks.sample(tasks.trough, 200, rng=0)
    return gl.train(gl.mlp([2, 5, 1], rng=0), X, y, weight_decay=1e-6).network


@pytest.fixture(scope="module")
def disc():
    X, y = tasks.sample(tasks.disc, 1000, rng=0)
    blank = gl.mlp([2, 10, 1], output="tanh", scale=0.5, rng=0)
    return gl.train(blank, X, y, loss="log", weight_decay=1e-4, max_iter=300).network


@pytest.mark.parametrize(
    ("rule", "kinds"),
    [
        (tasks.trough, {"nothing"}),
        (lambda X: 3 * tasks.trough(X) - 7, {"recalibrate"}),
        (lambda X: tasks.trough(X) + np.tanh(4 * X[:, 0] - 2 * X[:, 1]), {"breadth"}),
    ],
)
@pytest.mark.slow
def test_it_usually_finds_the_change_that_made_the_target(trough, rule, kinds):
    results = [gl.adapt(trough, *tasks.sample(rule, 40, s, noise=0.2), rng=s) for s in range(3)]
    assert sum(result.chosen.kind in kinds for result in results) >= 2
    assert np.median([mse(result.network, rule) for result in results]) < 0.01


def test_it_learns_an_unrelated_target(trough):
    def wave(X):
        return np.sin(3 * X[:, 0]) * X[:, 1]

    assert mse(gl.adapt(trough, *tasks.sample(wave, 80, 0, noise=0.05), rng=0).network, wave) < 0.01


def test_growth_only_keeps_the_reference_frozen_in_every_step(disc):
    result = gl.adapt(disc, *tasks.sample(tasks.half_disc, 60, 0), growth_only=True, rng=0)
    assert {step.kind for step in result.steps} == {"nothing", "recalibrate", "breadth", "depth"}
    for step in result.steps:
        assert np.array_equal(step.network.parameters[:41], disc.parameters)
        assert not step.network.trainable[:41].any()
        assert step.network.n_trainable == step.n_trainable


def test_a_saturated_reference_is_still_grown(disc):
    saturated = disc.with_parameters(disc.parameters * np.where(np.arange(41) < 30, 1, 200))
    results = [
        gl.adapt(saturated, *tasks.sample(tasks.half_disc, 100, s), growth_only=True, rng=s)
        for s in range(3)
    ]
    misses = [tasks.misses(result.network(GRID), tasks.half_disc(GRID)) for result in results]
    assert np.median(misses) < 0.45 * tasks.misses(saturated(GRID), tasks.half_disc(GRID))


def test_three_classes(rng):
    X = rng.normal(size=(400, 3))
    reference = gl.train(
        gl.mlp([3, 4, 3], output="softmax", rng=0),
        X,
        np.eye(3)[X.argmax(axis=1)],
        loss="log",
        weight_decay=1e-3,
    ).network
    labels = np.roll(X, 1, axis=1).argmax(axis=1)
    network = gl.adapt(reference, X[:50], np.eye(3)[labels[:50]], rng=0).network
    assert np.mean(network(X[50:]).argmax(axis=1) == labels[50:]) > 0.85


def test_the_units_of_the_data_do_not_matter(trough):
    X, y = tasks.sample(tasks.stepped_trough, 30, 0, noise=0.25)
    hidden, output = trough.architecture.split(trough.parameters.copy())
    hidden[:, 1:] /= 1024
    output *= 4096
    rescaled = trough.with_parameters(np.concatenate([hidden, output], axis=None))
    plain, large = gl.adapt(trough, X, y, rng=0), gl.adapt(rescaled, 1024 * X, 4096 * y, rng=0)
    for ours, theirs in zip(plain.steps, large.steps, strict=True):
        np.testing.assert_allclose(
            theirs.network(1024 * GRID) / 4096, ours.network(GRID), atol=1e-6
        )


def test_the_result_can_be_saved_and_adapted_again(trough, tmp_path):
    X, y = tasks.sample(tasks.stepped_trough, 30, 0, noise=0.25)
    first = gl.adapt(trough, X, y, growth_only=True, rng=0).network
    gl.save(first, tmp_path / "first.npz")
    second = gl.adapt(gl.load(tmp_path / "first.npz"), X, y + 5, growth_only=True, rng=0).network
    assert np.mean(second(X) - first(X)) == pytest.approx(5, abs=0.1)


def test_step_units_are_grown_but_not_fine_tuned():
    reference = gl.mlp([2, 3, 1], activation="step", rng=0)
    result = gl.adapt(reference, *tasks.sample(tasks.trough, 20, 0), rng=0)
    assert "fine-tune" not in {step.kind for step in result.steps}
    assert "Fine-tuning was not tried" in result.reason
    assert f"{result.chosen.name} *" in repr(result)


def test_the_tangent_stands_in_for_fine_tuning_on_many_columns(rng):
    X = rng.normal(size=(12, 200))
    result = gl.adapt(gl.mlp([200, 1], output="tanh", rng=0), X, np.sign(X[:, 0]), rng=0)
    assert {step.kind for step in result.steps} & {"tangent", "fine-tune"} == {"tangent"}
    assert "X has too many columns" in result.reason


def test_two_rows_and_a_constant_target(trough):
    network = gl.adapt(trough, [[0, 1], [1, 1]], [3, 3], rng=0).network
    np.testing.assert_allclose(network([[0, 1], [1, 1]]), 3, atol=0.05)


@pytest.mark.parametrize(
    ("costs", "expected"),
    [((1.9, 5, 0), "nothing"), ((2.1, 1.9, 0), "breadth"), ((9, 2.1, 0), "fine-tune")],
)
def test_a_larger_change_must_win_by_the_margin(net, costs, expected):
    steps = [
        Step(kind, 0, False, 0, 0, cost - 1, cost + 1, net)
        for kind, cost in zip(["nothing", "breadth", "fine-tune"], costs, strict=True)
    ]
    chosen, reason = choose(steps)
    assert chosen.kind == expected
    assert ("must win by" in reason) == (expected != "fine-tune")


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0, 0]], [1], "at least 2"),
        ([[0, 0], [1, 1]], [0, 1], "one negative and one positive"),
        ([[0, 0], [1, 1]], [1, 2], "one negative and one positive"),
        ([[0, np.nan], [1, 1]], [-1, 1], "NaN"),
        ([[0, 0, 0], [1, 1, 1]], [-1, 1], "X"),
    ],
)
def test_bad_samples_are_refused(disc, X, y, message):
    with pytest.raises(ValueError, match=message):
        gl.adapt(disc, X, y)


def test_identical_rows_can_only_recalibrate(trough):
    result = gl.adapt(trough, np.ones((5, 2)), [1, 2, 3, 4, 5], rng=0)
    assert [step.kind for step in result.steps] == ["nothing", "recalibrate"]
    assert "every row of X is the same" in result.reason


def test_widening_goes_on_when_the_first_units_do_not_help():
    def ripple(X):
        return np.sin(5 * X[:, 0])

    flat = gl.mlp([2, 1], scale=0, rng=0)
    result = gl.adapt(flat, *tasks.sample(ripple, 80, 0, noise=0.05), growth_only=True, rng=0)
    assert mse(result.network, ripple) < 0.05


@pytest.mark.parametrize("outputs", [1, 2])
def test_classes_are_not_taken_for_a_regression(data, outputs):
    X, head = data[0], gl.mlp([2, outputs], rng=0)
    y = np.column_stack([X[:, 0] > 0, X[:, 0] <= 0])[:, :outputs]
    with pytest.raises(ValueError, match=r"output=.*'logistic'.*loss='mse'"):
        gl.adapt(head, X, y)
    assert gl.adapt(head, X, y, loss="mse", growth_only=True, rng=0).network.n_outputs == outputs
