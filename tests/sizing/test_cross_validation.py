import numpy as np
import pytest
from sklearn.linear_model import Ridge

import growlib as gl
from growlib.sizing.width import cross_validate, deal_folds
from growlib.training.fitting import Settings
from growlib.training.problems import make_problem


def test_held_out_losses_are_those_of_ridge_regression_without_the_fold(data, rng):
    X, y = data
    weights, design = rng.uniform(0.5, 2, 40), np.column_stack([np.ones(40), X])
    problem = make_problem(gl.mlp([2, 1], rng=0), X, y, "mse", 0.1, None, weights)
    fold_of = deal_folds(problem.y, "mse", 3, rng)
    fits, losses = cross_validate([problem] * 4, fold_of, Settings("mse", "lm", 20, tol=1e-10))
    for fold, fit in enumerate(fits):  # the fourth leaves nothing out
        seen = fold_of != fold
        ridge = Ridge(0.1 * weights[seen].sum(), fit_intercept=False)
        ridge.fit(design[seen], y[seen], weights[seen])
        np.testing.assert_allclose(fit.network.parameters, ridge.coef_, atol=1e-8)
        np.testing.assert_allclose(losses[~seen], (ridge.predict(design) - y)[~seen] ** 2, 1e-5)


def test_folds_are_even_in_size_and_in_classes(rng):
    labels = rng.permutation(np.repeat([0, 1, 2], [4, 8, 31]))
    fold_of = deal_folds(np.eye(3)[labels], "log", 4, rng)
    for rows in [labels >= 0, labels == 0, labels == 1, labels == 2]:
        assert np.ptp(np.bincount(fold_of[rows], minlength=4)) <= 1


def test_a_fold_needs_a_row(rng):
    with pytest.raises(ValueError, match="folds is 5 but X has 3 rows"):
        deal_folds(np.ones((3, 1)), "mse", 5, rng)
