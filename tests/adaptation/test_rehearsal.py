"""A class that the sample lacks is kept."""

import numpy as np
import pandas as pd
import pytest

import growlib as gl
from growlib import tasks

CENTRES = np.array([[2.0, 0.0], [-1.0, 1.7], [-1.0, -1.7]])
NEAREST = gl.from_weights([2 * CENTRES], [-np.sum(CENTRES**2, axis=1)], output="softmax")


def sample(rng, classes, n, shift=0.0):
    labels = np.resize(classes, n)
    return CENTRES[labels] + shift + rng.normal(0, 0.7, (n, 2)), labels


def test_a_complete_sample_gets_no_invented_rows(rng):
    assert "invented" not in gl.adapt(NEAREST, *sample(rng, [0, 1, 2], 9), rng=0).reason


@pytest.mark.parametrize("present", [[0], [0, 1]])
@pytest.mark.parametrize("form", ["network", "function", "frame with words"])
def test_an_absent_class_is_still_found(rng, present, form):
    def table(X):
        return pd.DataFrame(X, columns=["a", "b"]).assign(kind="x") if "frame" in form else X

    wrapped = gl.Reference(lambda X: NEAREST(X[["a", "b"]] if "frame" in form else X))
    X, y = sample(rng, present, 60, shift=0.3)
    result = gl.adapt(NEAREST if form == "network" else wrapped, table(X), y, rng=0)
    assert "invented rows" in result.reason
    assert np.mean(result.predict(table(sample(rng, [2], 300, shift=0.3)[0])) == 2) > 0.75


def test_product_units_are_given_positive_inputs(rng):
    reference = gl.from_weights([[[1, 1]], [[5]]], [[0], [-5]], "linear", "tanh", kind="product")
    result = gl.adapt(reference, rng.uniform(0.01, 1, (20, 2)), -np.ones(20), rng=0)
    assert np.sign(result([[0.5, 0.5], [3, 3]])).tolist() == [-1, 1]


@pytest.mark.parametrize("side", [0.3, 0.6])
def test_invented_rows_do_not_outvote_a_sample_of_one_class(rng, side):
    old = tasks.sample(tasks.disc, 500, rng)
    disc = gl.train(gl.mlp([2, 6, 1], output="tanh", rng=0), *old, loss="log", weight_decay=1e-4)
    X = rng.uniform(-side, side, (300, 2))
    assert np.mean(gl.adapt(disc.network, X, np.ones(300), rng=0)(X) < 0) < 0.03
