from itertools import product

import numpy as np
import pytest

from growlib import synthesis


def test_the_spirals_are_the_usual_194_points():
    X, y = synthesis.two_spirals()
    assert X.shape == (194, 2)
    landmarks = [[0, 6.5], [6, 0], [0, -5.5], [0, 0.5]]
    np.testing.assert_allclose(X[[0, 8, 16, 96]], landmarks, atol=1e-12)
    np.testing.assert_array_equal(X[y > 0], -X[y < 0])


def test_denser_spirals_pass_through_the_usual_points():
    (X, y), (dense, labels) = synthesis.two_spirals(), synthesis.two_spirals(4)
    np.testing.assert_allclose(dense[labels > 0][::4], X[y > 0], atol=1e-12)


@pytest.mark.parametrize("bits", [1, 2, 5])
def test_parity_lists_every_row_and_counts_its_minus_signs(bits):
    X, y = synthesis.parity(bits)
    rows = list(product([-1, 1], repeat=bits))
    np.testing.assert_array_equal(X, rows)
    assert y.tolist() == [-1 if row.count(-1) % 2 else 1 for row in rows]


def test_impossible_sizes_are_refused():
    with pytest.raises(ValueError, match="at most 20"):
        synthesis.parity(64)
    with pytest.raises(ValueError, match="bits must be at least 1"):
        synthesis.parity(0)
    with pytest.raises(TypeError, match="density must be a whole number"):
        synthesis.two_spirals(1.5)
