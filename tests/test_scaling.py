import numpy as np
import pytest

from growlib import greedy, synthesis
from growlib.scaling import Scaling


@pytest.fixture
def with_rounding(rng):
    """The first and the last column are constant, the first only up to rounding."""
    X = rng.uniform(-1, 1, (100, 2))
    return np.column_stack([(X[:, 0] + 0.3) - X[:, 0], X, np.zeros(100)])


def test_folded_weights_read_the_raw_inputs(with_rounding, rng):
    X, units = with_rounding * [1, 1e-9, 1e200, 1] + [0, 1e-8, 0, 0], rng.normal(size=(3, 5))
    scaling = Scaling(X)
    assert scaling.standardised.std(axis=0) == pytest.approx([0, 1, 1, 0])
    folded = scaling.fold(units)
    expected = units[:, 0] + scaling.standardised @ units[:, 1:].T
    assert folded[:, 0] + X @ folded[:, 1:].T == pytest.approx(expected)


def test_rounding_is_no_input_to_a_greedy_search(with_rounding):
    X, y = with_rounding, np.sin(3 * with_rounding[:, 1])
    result = greedy.approximate(X, y, 16, rng=0)
    assert np.sqrt(np.mean((result.network(X) - y) ** 2)) == pytest.approx(result.errors[-1])


@pytest.mark.parametrize(
    "build", [synthesis.cascade_correlation, synthesis.entropic_synthesis, synthesis.boost]
)
@pytest.mark.slow
def test_rounding_is_no_input_to_a_synthesis(build, with_rounding):
    X = with_rounding
    assert build(X, np.sign(X[:, 1] * X[:, 2]), rng=0).solved
