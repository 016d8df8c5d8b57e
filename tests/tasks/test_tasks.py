import numpy as np
import pytest

from growlib import tasks


def test_the_labelling_rules():
    X = [[0, 0.25], [0, -0.25], [0.5, 0], [0.5, 0.5], [0.5, -0.5]]
    assert tasks.disc(X).tolist() == [-0.9, -0.9, -0.9, 0.9, 0.9]
    assert tasks.half_disc(X).tolist() == [-0.9, 0.9, -0.9, 0.9, 0.9]
    assert tasks.trough(X).tolist() == [0.0625, 0.0625, 0.25, 1, 0]
    assert tasks.stepped_trough(X).tolist() == [1.0625, -0.9375, 1.25, 2, 0]


def test_the_grid_labels_points_on_the_border_as_exact_arithmetic_does():
    grid = tasks.grid()
    i, j = np.rint(100 * grid).T
    assert len(grid) == 40_401
    assert ((tasks.half_disc(grid) < 0) == ((i**2 + j**2 <= 2500) & (j >= 0))).all()


def test_noise_is_uniform_with_the_given_half_width():
    X, y = tasks.sample(tasks.trough, 20_000, rng=0, noise=0.25)
    noise = y - tasks.trough(X)
    assert np.abs(noise).max() <= 0.25
    assert noise.var() == pytest.approx(1 / 48, rel=0.03)


def test_scores_do_not_broadcast():
    assert tasks.misses([0.2, -0.1, 0.0], [[0.9], [0.9], [-0.9]]) == 2
    assert tasks.sum_squared_error([1, 2], [[0], [4]]) == 5
    with pytest.raises(ValueError, match="shape"):
        tasks.misses([1, 2], [1])


def test_misses_refuses_labels_without_a_sign():
    with pytest.raises(ValueError, match="0 or 1 labels"):
        tasks.misses([0.1, 0.9], [0, 1])


@pytest.mark.parametrize("labels", [[1, 2], [4, 2], [-1, -2]])
def test_misses_refuses_labels_that_share_a_sign(labels):
    with pytest.raises(ValueError, match="all one class"):
        tasks.misses([1, 1], labels)


@pytest.mark.parametrize("y", [[2, 2, 2], [0.9, 0.9, 0.9], [0.5, 1, 2], [1, 2.5, -3]])
def test_misses_takes_one_class_and_signed_values(y):
    assert tasks.misses([-1, 1, np.sign(y[2])], y) == 1


@pytest.mark.parametrize(
    ("rule", "shape"),
    [(lambda X: X[:, :1], (2,)), (lambda X: X, (2, 2)), (lambda X: list(X[:, 0]), (2,))],
)
def test_a_sample_has_a_label_or_a_row_for_each_point(rule, shape):
    X, y = tasks.sample(rule, 2, rng=0, noise=0.01)
    assert y.shape == shape
    np.testing.assert_allclose(y, np.reshape(rule(X), shape), atol=0.01)


def test_a_rule_that_labels_other_points_is_refused():
    with pytest.raises(ValueError, match=r"each of 5 points, found \(2, 5\)"):
        tasks.sample(lambda X: X.T, 5, rng=0)


def test_probabilities_are_not_compared_with_signs():
    with pytest.raises(ValueError, match="logistic"):
        tasks.misses([0.1, 0.9], [-1, 1])
    assert tasks.misses([-0.4, 0.4], [-1, 1]) == 0
    for failed_tanh in ([1, 1], [0.01, 0.02], [0.9, 0.1]):
        assert tasks.misses(failed_tanh, [-1, 1]) == 1


def test_three_numbered_classes_are_not_read_as_two_but_a_scale_is():
    with pytest.raises(ValueError, match="labels 1 and 2"):
        tasks.misses([1, 1, 1], [-1, 1, 2])
    assert tasks.misses([1, 1, 1, 1], [-2, -1, 1, 2]) == 2
