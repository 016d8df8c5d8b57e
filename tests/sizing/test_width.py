from dataclasses import replace

import numpy as np
import pytest

import growlib as gl
from growlib.sizing import choose_width
from growlib.sizing.width import barron, description_length

CRITERIA = ["cross-validation", "description-length", "barron"]


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_bump_needs_two_units(criterion, rng):
    x = rng.uniform(-1, 1, 200)
    y = np.tanh(4 * x + 1.5) - np.tanh(4 * x - 1.5) + 0.1 * rng.normal(size=200)
    options = {"max_iter": 200, "restarts": 2, "rng": 0}
    choice = choose_width(x, y, [8, 2, 1], criterion, **options)
    assert choice.widths == (1, 2, 8)
    assert choice.scores[0] > choice.scores[1]
    if criterion != "cross-validation":  # which hardly charges for idle units
        assert (choice.width, choice.ran_out) == (2, False)
    assert choice.network.layers[0].units == choice.width
    assert np.mean((choice.network(x) - y) ** 2) < 0.013
    assert choose_width(x, y, [1, 2], criterion, **options).ran_out


def test_leaving_one_out_matches_the_closed_form_for_linear_units(data):
    X, y = data
    A = np.column_stack([np.ones(len(X)), X])
    hat = A @ np.linalg.pinv(A)
    expected = np.mean(((y - hat @ y) / (1 - hat.diagonal())) ** 2)
    choice = choose_width(X, y, [2], folds=len(X), activation="linear", weight_decay=0, rng=0)
    assert choice.scores[0] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_pure_noise_gets_the_narrowest_though_the_widest_interpolates(criterion, rng):
    choice = choose_width(
        rng.normal(size=(30, 3)), rng.normal(size=30), [1, 12], criterion, weight_decay=0, rng=0
    )
    assert choice.fits[1].loss < 1e-6
    assert choice.width == 1


def test_the_formulas_on_a_worked_case(net, data):
    fit = replace(gl.train(net, *data, max_iter=0), loss=0.04)  # 17 parameters, 4 units, 2 inputs
    y = np.tile([[2.0], [-2.0]], (50, 1))  # so τ = 0.1, and each parameter costs ln 100
    assert description_length(fit, y, "mse", 2) == pytest.approx(-32 * np.log(10))
    assert description_length(fit, y, "log", 1) == pytest.approx(4 + 17 * np.log(10))
    assert barron(fit, y, "mse", 2) == pytest.approx(0.01 + 0.16 * np.log(100))
    assert barron(fit, y, "log", 1) == pytest.approx(0.04 + 0.08 * np.log(100))


def test_every_criterion_judges_the_same_candidates(data):
    first, *others = (choose_width(*data, [1, 3], c, max_iter=20, rng=0) for c in CRITERIA)
    for other in others:
        for ours, theirs in zip(first.fits, other.fits, strict=True):
            assert ours.network.parameters == pytest.approx(theirs.network.parameters)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_several_classes(criterion, rng):
    labels = np.arange(90) % 3
    X = np.array([[0, 2], [2, -1], [-2, -1]])[labels] + 0.3 * rng.normal(size=(90, 2))
    options = {"output": "softmax", "loss": "log", "weight_decay": 1e-4, "max_iter": 100}
    choice = choose_width(X, np.eye(3)[labels], [2, 3], criterion, rng=0, **options)
    assert np.array_equal(choice.network(X).argmax(axis=1), labels)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_zero_target_with_duplicate_points_and_a_constant_column(criterion, rng):
    X = np.tile(np.column_stack([rng.normal(size=15), np.ones(15)]), (2, 1))
    choice = choose_width(X, np.zeros(30), [1, 2], criterion, rng=0)
    assert np.isfinite(choice.scores).all()
    assert choice.network(X) == pytest.approx(0, abs=1e-2)


def test_other_containers_give_the_same_network(rng):
    X, y = rng.integers(-3, 4, (23, 2)), rng.integers(-2, 3, 23)
    expected = choose_width(X.astype(float), y.astype(float), [1, 2], max_iter=20, rng=0)
    found = choose_width(X.tolist(), y[:, None], np.array([2, 1, 2]), max_iter=20, rng=0)
    assert found.network == expected.network
    assert np.array_equal(found.scores, expected.scores)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"widths": 5}, TypeError, "widths must list"),
        ({"widths": []}, ValueError, "widths is empty"),
        ({"widths": [0, 1]}, ValueError, "each of widths must be at least 1"),
        ({"criterion": "aic"}, ValueError, "choose from 'cross-validation'"),
        ({"optimizer": "adam"}, ValueError, "choose from 'lbfgs'"),
        ({"folds": 1}, ValueError, "folds must be at least 2"),
        ({"folds": 41}, ValueError, "X has 40 rows"),
        ({"penalty": -1}, ValueError, "penalty"),
        ({"y": [1, 2]}, ValueError, "40 rows but y has 2"),
        ({"y": np.linspace(0, 1e200, 40)}, ValueError, "diverged at every width"),
    ],
)
def test_bad_input_is_explained(change, error, message, data):
    with pytest.raises(error, match=message):
        choose_width(**{"X": data[0], "y": data[1], "rng": 0} | change)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_units_of_measurement_do_not_matter(criterion, data):
    X, y = data
    options = {"widths": [1, 3], "criterion": criterion, "max_iter": 20, "rng": 0}
    plain = choose_width(X, y, **options)
    raw = X * [1, 1e-4] + [2000, 0]
    found = choose_width(raw, 1e5 * y + 3e5, **options)
    assert found.width == plain.width
    assert found.network(raw) == pytest.approx(1e5 * plain.network(X) + 3e5, rel=1e-4)
    best = found.fits[found.widths.index(found.width)]
    assert best.loss == pytest.approx(np.mean((found.network(raw) - 1e5 * y - 3e5) ** 2))


def test_by_default_a_classifier_is_not_punished_for_being_sure(rng):
    X = rng.uniform(-1, 1, (100, 2))
    choice = choose_width(X, np.sign(X.prod(axis=1)), [1, 4], loss="log", output="tanh", rng=0)
    assert choice.width == 4


def test_numbered_classes_are_explained(data):
    with pytest.raises(ValueError, match="one-hot"):
        choose_width(data[0], np.arange(40) % 3, loss="log", output="softmax")


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_optimizer_is_the_one_asked_for(criterion, rng):
    x = rng.uniform(-1, 1, 60)
    options = {"widths": [3], "criterion": criterion, "max_iter": 30, "rng": 0}
    default, lm = (
        choose_width(x, np.sin(3 * x), **options, **o) for o in [{}, {"optimizer": "lm"}]
    )
    assert lm.fits[0].history[0] == pytest.approx(default.fits[0].history[0])
    assert lm.fits[0].loss < default.fits[0].loss / 3


@pytest.mark.parametrize("criterion", CRITERIA)
def test_by_default_noise_cannot_make_the_network_swing_far_out(criterion):
    x, options = np.linspace(-1, 1, 200), {"optimizer": "lm", "max_iter": 60, "rng": 0}
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = rng.uniform(-1, 1, 15)
        choice = choose_width(
            X, np.sin(3 * X) + rng.normal(0, 0.4, 15), [3, 8], criterion, **options
        )
        assert max(np.abs(fit.network(x)).max() for fit in choice.fits) < 2.5


def test_without_noise_the_default_decay_costs_almost_nothing():
    x = np.linspace(-1, 1, 40)
    choice = choose_width(x, np.sin(3 * x), [4, 8], optimizer="lm", max_iter=60, rng=0)
    assert np.abs(choice.network(x) - np.sin(3 * x)).max() < 0.02
