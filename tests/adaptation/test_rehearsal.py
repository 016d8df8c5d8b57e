import numpy as np
import pytest

import growlib as gl
from growlib import tasks
from growlib.adaptation import search
from growlib.adaptation.rehearsal import rehearsed

CENTRES = np.array([[2.0, 0.0], [-1.0, 1.7], [-1.0, -1.7]])
NEAREST = gl.from_weights([2 * CENTRES], [-np.sum(CENTRES**2, axis=1)], output="softmax")


def sample(rng, classes, n, shift=0.0):
    labels = np.resize(classes, n)
    return CENTRES[labels] + shift + rng.normal(0, 0.7, (n, 2)), np.eye(3)[labels]


def test_a_complete_sample_is_left_alone_and_draws_no_random_numbers(rng):
    X, y = sample(rng, [0, 1, 2], 9)
    state = rng.bit_generator.state
    more_X, more_y = rehearsed(NEAREST, X, y, rng)
    assert more_X is X
    assert more_y is y
    assert rng.bit_generator.state == state


@pytest.mark.parametrize(("present", "counts"), [([0, 1], [20, 20, 20]), ([1], [40, 40, 40])])
def test_invented_rows_follow_the_real_ones_and_agree_with_the_reference(rng, present, counts):
    X, y = sample(rng, present, 40)
    more_X, more_y = rehearsed(NEAREST, X.copy(), y, rng)
    assert np.array_equal(more_X[:40], X)
    assert np.array_equal(more_y[:40], y)
    assert np.array_equal(NEAREST(more_X[40:]).argmax(axis=1), more_y[40:].argmax(axis=1))
    assert more_y.sum(axis=0) == pytest.approx(counts, abs=5)
    assert len(np.unique(more_X, axis=0)) == len(more_X)


@pytest.mark.parametrize(
    ("output", "seen", "other"),
    [("tanh", 0.9, -1), ("tanh", -1, 1), ("logistic", 0, 1), ("logistic", 1, 0)],
)
def test_a_single_output_rehearses_its_other_class(rng, output, seen, other):
    reference = gl.from_weights([[[3.0, 0.0]]], [[0.0]], output=output)
    side = 1 if seen > 0 else -1
    X = rng.normal([2 * side, 0], 1, (20, 2))
    more_X, more_y = rehearsed(reference, X, np.full((20, 1), float(seen)), rng)
    assert set(more_y[20:, 0]) == {other}
    assert np.all(side * more_X[20:, 0] < 0)


def test_the_units_of_the_columns_do_not_matter(rng):
    X, y = sample(rng, [0, 1], 20)
    units = np.array([1e4, 1e-3])
    rescaled = gl.from_weights([NEAREST.weights[0] / units], NEAREST.biases, output="softmax")
    plain, _ = rehearsed(NEAREST, X, y, np.random.default_rng(0))
    scaled, _ = rehearsed(rescaled, X * units, y, np.random.default_rng(0))
    np.testing.assert_allclose(scaled / units, plain)


def test_nothing_is_invented_for_a_class_that_the_reference_never_predicts(rng):
    X, y = sample(rng, [0, 1], 20)
    reference = gl.from_weights([np.zeros((3, 2))], [[1.0, 1.0, 0.0]], output="softmax")
    assert np.array_equal(rehearsed(reference, X, y, rng)[0], X)


def test_product_units_are_given_positive_inputs(rng):
    reference = gl.from_weights([[[1, 1]], [[5]]], [[0], [-5]], "linear", "tanh", kind="product")
    X = rng.uniform(0.01, 1, (20, 2))
    more_X, _ = rehearsed(reference, X, -np.ones((20, 1)), rng)
    assert more_X.min() > 0


def test_rehearsal_keeps_a_class_that_training_would_forget(rng):
    X, y = sample(rng, [0, 1], 60, shift=0.3)
    absent, _ = sample(rng, [2], 300, shift=0.3)

    def recall(X, y):
        network = gl.train(NEAREST, X, y, loss="log", weight_decay=1e-3).network
        return np.mean(network(absent).argmax(axis=1) == 2)

    assert recall(X, y) < 0.5
    assert recall(*rehearsed(NEAREST, X, y, rng)) > 0.75


def test_adapt_learns_from_the_invented_rows(rng, monkeypatch):
    X, y = sample(rng, [0], 40, shift=[-1.5, 0.0])

    def belief_in_the_others():
        return np.diag(gl.adapt(NEAREST, X, y, rng=0).network(CENTRES))[1:].mean()

    kept = belief_in_the_others()
    monkeypatch.setattr(search, "rehearsed", lambda reference, X, y, rng: (X, y))
    assert kept > 0.5 > belief_in_the_others()


@pytest.mark.slow
@pytest.mark.parametrize("side", [0.3, 0.6])
def test_invented_rows_do_not_outvote_a_sample_of_one_class(rng, side):
    old = tasks.sample(tasks.disc, 500, rng)
    disc = gl.train(gl.mlp([2, 6, 1], output="tanh", rng=0), *old, loss="log", weight_decay=1e-4)
    X = rng.uniform(-side, side, (300, 2))
    assert np.mean(gl.adapt(disc.network, X, np.ones(300), rng=0).network(X) < 0) < 0.03
