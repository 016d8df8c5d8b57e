import sys

import numpy as np
import pandas as pd
import pytest

import growlib as gl
from growlib import tasks
from growlib.adaptation import wide
from growlib.adaptation.sample import Sample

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


def test_two_columns_among_twenty_may_interact():
    X = np.random.default_rng(0).uniform(0, 2, (1100, 20))
    y = X[:, 3] * X[:, 7]
    blank = gl.from_weights([np.zeros((1, 20))], [[0.0]])
    result = gl.adapt(blank, X[:100], y[:100], rng=0)
    [wide] = [step for step in result.steps if step.stumps and step.kind == "scratch"]
    best_sum_of_columns = 1 / 9  # the variance of (x₃ − 1)(x₇ − 1)
    assert np.mean((wide.network(X[100:]) - y[100:]) ** 2) < best_sum_of_columns / 2


@pytest.mark.parametrize("columns", [4, 120])
def test_straightening_moves_z_toward_its_ridge_fit(rng, columns):
    X = rng.normal(size=(150, columns))
    z = 3 + X[:, :1] + np.cos(2 * X[:, 1:2])
    sample = Sample(X, z, rng.normal(size=z.shape), np.ones(150), "linear", "mse", 0 * X[0])
    A = np.tanh(sample.H / 7) if columns == 4 else sample.H
    A = (A - A.mean(axis=0)) / np.sqrt(A.var(axis=0).sum())
    smoother = A @ np.linalg.solve(A.T @ A + 1.5 * np.eye(columns), A.T)
    centred = sample.z - sample.z.mean()
    expected = (1 - np.trace(smoother) / 149) * (smoother @ centred - centred)
    found = wide.WideLayer(sample, rng).straightening(sample.z, sample.H)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(("bend", "most"), [(1, 0.1), (0, 0.55)])
def test_a_reference_keeps_its_bends_only_if_they_are_right(bend, most):
    errors = []
    for rng in map(np.random.default_rng, range(8)):
        X, slopes = rng.normal(size=(1030, 8)), rng.normal(size=8)

        def f(X, bend=1, slopes=slopes):
            return X @ slopes + 1.5 * bend * np.sin(5 * X[:, 0] * X[:, 1])

        y = f(X[:30], bend) + rng.normal(size=30)
        result = gl.adapt(gl.Reference(f, "values"), X[:30], y, rng=rng)
        errors.append(np.mean((result(X[30:]) - f(X[30:], bend)) ** 2))
    assert np.mean(errors) < most  # the bends have a variance of 1, and least squares errs by 0.45


def test_growth_keeps_a_linear_effect_of_a_column_that_the_sample_never_varies(rng):
    reference = gl.from_weights([[[1.0, -1.0, 0.0, 3.0]]], [[0.0]])
    X = rng.normal(size=(60, 4)) * [1, 1, 1, 0]
    y = reference(X) + X[:, 2] + rng.normal(0, 0.3, 60)
    result = gl.adapt(reference, X, y, growth_only=True, rng=0)
    assert result(X + np.eye(4)[3]) - result(X) == pytest.approx(3, abs=0.4)


def test_it_learns_an_unrelated_target(trough):
    def wave(X):
        return np.sin(3 * X[:, 0]) * X[:, 1]

    assert mse(gl.adapt(trough, *tasks.sample(wave, 80, 0, noise=0.05), rng=0).network, wave) < 0.01


def test_growth_only_keeps_the_reference_frozen_in_every_step(disc):
    result = gl.adapt(disc, *tasks.sample(tasks.half_disc, 60, 0), growth_only=True, rng=0)
    assert {step.kind for step in result.steps} == {"nothing", "recalibrate", "breadth"}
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
    network = gl.adapt(reference, X[:50], labels[:50], rng=0).network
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


def test_the_result_is_one_network_whose_weights_follow_from_the_printed_scores(trough):
    X, y = tasks.sample(tasks.stepped_trough, 60, 0, noise=0.25)
    result = gl.adapt(trough, X, y, rng=0)
    network, weights = result.network, np.array([step.weight for step in result.steps])
    *_, cost, prior, printed = np.array([row[1:] for row in result.table().rows], float).T
    odds = prior * np.exp(-cost / 3)
    np.testing.assert_allclose([odds / odds.sum(), weights], [printed] * 2, atol=0.02)
    np.testing.assert_allclose(result(GRID), weights @ [s.network(GRID) for s in result.steps])
    assert np.array_equal(network.parameters[: trough.n_parameters], trough.parameters)
    assert len(network.layers) == len(trough.layers) + 2
    assert not np.isin(X, network.parameters).any()

    alone = gl.adapt(trough, X, y, blend=False, rng=0)
    assert [step for step in alone.steps if step.weight] == [alone.chosen]
    assert alone.network is alone.chosen.network


def test_the_account_names_the_columns_that_changed(rng):
    X = pd.DataFrame(rng.normal(size=(120, 4)), columns=["age", "mass", "<b>", "noise"])
    reference = gl.from_weights([[[1.0, 0, 0, 0]]], [[0.0]])
    result = gl.adapt(reference, X, X.age - X.mass + 2 * abs(X["<b>"]), rng=0)
    assert "falls with 'mass'" in result.reason
    assert "bends with '<b>'" in result.reason
    assert "noise" not in result.reason
    assert "<b>" not in result._repr_html_()


def test_adapting_again_grows_the_network_in_proportion(trough):
    network, sizes = trough, []
    for seed in range(5):
        X, y = tasks.sample(tasks.stepped_trough, 40, seed, noise=0.1)
        network = gl.adapt(network, X, y + seed * np.sin(3 * X[:, 0]), rng=seed).network
        sizes.append(network.n_parameters)
    assert sizes[-1] < 5 * 450  # a round adds at most 100 units, of 4 parameters each
    assert len(network.layers) <= len(trough.layers) + 10


def test_half_precision_barely_changes_the_error(trough):
    result = gl.adapt(trough, *tasks.sample(tasks.stepped_trough, 80, 0, noise=0.1), rng=0)
    rounded = result.network.with_parameters(result.network.parameters.astype(np.float16))
    assert mse(rounded, tasks.stepped_trough) < 1.1 * mse(result.network, tasks.stepped_trough)


@pytest.mark.parametrize("gaps", [2, 7, 25])
def test_a_code_for_a_gap_is_refused_by_column_unless_the_reference_ignores_it(rng, gaps):
    reference, X = gl.from_weights([[[1.0, 1, 0]]], [[0.0]]), rng.normal(size=(60, 3))
    y, coded = X @ [1, 2, 0] + 1, np.arange(60) < gaps
    with pytest.raises(ValueError, match=f"column 1 is -9999 in {gaps} rows"):
        gl.adapt(reference, np.where(np.outer(coded, [0, 1, 0]), -9999, X), y)
    with pytest.raises(ValueError, match="y is 999 in"):
        gl.adapt(reference, X, np.where(coded, 999, y))
    result = gl.adapt(reference, np.where(np.outer(coded, [0, 0, 1]), -9999, X), y, rng=0)
    assert np.mean((result(X) - y) ** 2) < 0.02


@pytest.mark.parametrize("fault", ["nearly constant", "rare", "outlier", "outlier later", "in y"])
def test_no_column_and_no_row_blows_up_on_new_rows(rng, fault):
    X = rng.normal(size=(1000, 4))
    y = np.tanh(X @ [1.0, -1, 0.5, 0.3])
    # On a later outlier, a ReLU's own error would be huge, and hide that of the correction.
    blank = gl.mlp([4, 8, 1], "tanh" if fault == "outlier later" else "relu", rng=0)
    reference = gl.train(blank, X, y, weight_decay=1e-3).network
    y += 0.4 * X[:, 3] + 0.3 + rng.normal(0, 0.3, 1000)
    if fault == "nearly constant":
        X[:25, 2] *= 1e-6
    elif fault == "rare":
        X[:25, 2] = 0.01 * (np.arange(25) == 0)
    elif fault == "in y":
        y[0] += 30
    else:
        X[0 if fault == "outlier" else 500, 3] = 1000
    new, old = (f(X[25:]) - y[25:] for f in (gl.adapt(reference, X[:25], y[:25], rng=0), reference))
    assert np.mean(new**2) < 1.5 * np.mean(old**2)


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize("ripple", [lambda x: x, np.exp, lambda x: np.sin(9 * x)])
def test_a_reference_that_is_flat_on_the_sample_is_not_magnified_elsewhere(rng, level, ripple):
    def saturated(X):
        return level + 1e-4 * ripple(X[:, 0]) + 3 * (X[:, 0] - 2).clip(0)

    X = rng.normal(size=(1030, 3))
    X[:30, 0] = X[:30, 0].clip(max=2)
    y = X[:, 0] + X[:, 1]
    noisy = y[:30] + rng.normal(0, 0.2, 30)
    result = gl.adapt(gl.Reference(saturated, "values"), X[:30], noisy, rng=0)
    assert np.mean((result(X[30:]) - y[30:]) ** 2) < 0.1


def test_two_rows_are_no_reason_to_magnify_a_reference():
    reference = gl.Reference(lambda X: 1e-4 * X[:, 0] + (X[:, 0] > 5), "values")
    for rng in map(np.random.default_rng, range(10)):
        result = gl.adapt(reference, rng.normal(size=(2, 3)), [-1.0, 1.0], rng=rng)
        assert abs(result(np.array([[6.0, 0, 0]]))) < 10


@pytest.mark.parametrize("factor", [1e-3, 1e3])
def test_a_target_in_other_units_keeps_the_references_bends(rng, factor):
    def f(X):
        return X[:, 0] + np.sin(3 * X[:, 0] * X[:, 1])

    X = rng.normal(size=(1030, 3))
    y = factor * (f(X[:30]) + rng.normal(0, 0.1, 30))
    result = gl.adapt(gl.Reference(f, "values"), X[:30], y, rng=0)
    assert np.mean((result(X[30:]) / factor - f(X[30:])) ** 2) < 0.01


def test_a_change_in_a_rare_group_is_not_taken_for_outliers():
    reference, found = gl.Reference(lambda X: X[:, 0], "values"), []
    for rng in map(np.random.default_rng, range(5)):
        X = np.column_stack([rng.normal(size=(100, 3)), np.arange(100) < 4])
        y = X[:, 0] + 4 * X[:, 3] + rng.normal(0, 0.2, 100)
        found.append(gl.adapt(reference, X, y, rng=rng)(X[:4]) - X[:4, 0])
    assert np.median(found) == pytest.approx(4, abs=0.3)


def test_weights_are_relative_and_copies_are_weights(net, rng):
    X, counts = rng.normal(size=(20, 2)), np.arange(20) % 3
    y = np.where(counts == 0, 100, net(X) + X[:, 0])
    weighted = gl.adapt(net, X, y, sample_weight=counts, rng=0).network
    assert gl.adapt(net, X, y, sample_weight=counts / 1024, rng=0).network == weighted
    np.testing.assert_allclose(
        gl.adapt(net, X.repeat(counts, 0), y.repeat(counts), rng=0)(X), weighted(X), atol=1e-6
    )
    assert np.mean((weighted(X) - net(X) - X[:, 0]) ** 2) < 0.05


def test_equal_rows_of_discrete_data_each_count():
    X = np.repeat([[0.0], [1], [2]], 40, axis=0)
    y = np.concatenate([np.arange(40) < ones for ones in (4, 36, 4)])
    result = gl.adapt(gl.mlp([1, 1], output="logistic", scale=0), X, y, rng=0)
    np.testing.assert_allclose(result([0, 1, 2]), [0.1, 0.9, 0.1], atol=0.1)


@pytest.mark.parametrize(
    ("output", "k", "loss"),
    [("linear", 2, "mse"), ("relu", 1, "mse"), ("softmax", 3, "mse"), ("logistic", 2, "log")],
)
@pytest.mark.parametrize("rows", [40, 400])
def test_every_kind_of_output_is_improved(rng, output, k, loss, rows):
    reference, teacher = (gl.mlp([2, 3, k], output=output, scale=1, rng=seed) for seed in (1, 4))
    X = rng.normal(size=(500, 2))
    y = teacher(X).round() if loss == "log" else teacher(X)
    result = gl.adapt(reference, X[:rows], y[:rows], loss=loss, rng=0)
    assert np.mean((result(X) - y) ** 2) < 0.5 * np.mean((reference(X) - y) ** 2)


@pytest.mark.parametrize("progress", [True, False])
def test_a_long_call_shows_progress(net, capsys, monkeypatch, progress):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.setattr(sys.modules[gl.adapt.__module__], "PATIENCE", 0)
    gl.adapt(net, np.eye(2), [0, 2], progress=progress)
    assert ("change" in capsys.readouterr().err) == progress


@pytest.mark.parametrize(("output", "value"), [("tanh", 100), ("logistic", -1), ("relu", -5)])
def test_targets_out_of_reach_are_refused(output, value):
    with pytest.raises(ValueError, match=f"{output} output can reach only"):
        gl.adapt(gl.mlp([1, 1], output=output, rng=0), [0, 1], [value, 0.5], loss="mse")


def test_too_many_rows_are_refused(net):
    with pytest.raises(ValueError, match="limit for this reference is 100,000"):
        gl.adapt(net, np.zeros((100_001, 2)), np.zeros(100_001))


def test_two_rows_and_a_constant_target(trough):
    network = gl.adapt(trough, [[0, 1], [1, 1]], [3, 3], rng=0).network
    np.testing.assert_allclose(network([[0, 1], [1, 1]]), 3, atol=0.05)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0, 0]], [1], "at least 2"),
        ([[0, 0], [1, 1]], [0, 1], "one negative and one positive"),
        ([[0, 0], [1, 1]], [1, 2], "one negative and one positive"),
        ([[0, np.nan], [1, 1]], [-1, 1], "NaN"),
        ([[0, 0, 0], [1, 1, 1]], [-1, 1], r"X has shape \(2, 3\), but needs shape \(n, 2\)"),
    ],
)
def test_bad_samples_are_refused(disc, X, y, message):
    with pytest.raises(ValueError, match=message):
        gl.adapt(disc, X, y)


def test_identical_rows_can_only_recalibrate(trough):
    result = gl.adapt(trough, np.ones((5, 2)), [1, 2, 3, 4, 5], rng=0)
    assert [step.kind for step in result.steps] == ["nothing", "recalibrate"]
    assert "no feature varies" in result.reason


def test_a_ripple_that_no_single_unit_helps_is_found():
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
