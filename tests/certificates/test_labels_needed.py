"""labels_needed keeps its promise, and no smaller number does."""

import numpy as np
import pytest
from scipy import stats

from growlib import bounds
from growlib.certificates import labels_needed


@pytest.mark.parametrize(
    ("error", "risk", "delta", "power"),
    [(0.05, 0.1, 0.05, 0.8), (0, 0.1, 0.05, 0.8), (0.3, 0.5, 0.01, 0.95), (0.1, 0.99, 0.2, 0.5)],
)
def test_it_is_the_first_size_from_which_the_promise_always_holds(error, risk, delta, power):
    m, k = np.arange(600)[:, None], np.arange(600)
    certified = stats.binom.cdf(k, m, risk) <= delta
    chance = np.sum(stats.binom.pmf(k, m, error) * certified, axis=1)
    assert labels_needed(error, risk, delta, power=power) == np.flatnonzero(chance < power)[-1] + 1


def test_the_promise_by_simulation():
    def share_certified(m):
        k, counts = np.unique(np.random.default_rng(0).binomial(m, 0.05, 4000), return_counts=True)
        risks = bounds.clopper_pearson.risk_bound.sweep(k=k, m=m, delta=0.05)
        return np.average(risks <= 0.1, weights=counts)

    m = labels_needed(error=0.05, risk=0.10)
    assert share_certified(m // 2) < 0.8 < share_certified(m) < 0.9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"error": 0.1, "risk": 0.1}, "error must be below risk"),
        ({"error": 5, "risk": 10}, "risk below 1"),
        ({"error": -0.1, "risk": 0.1}, "error"),
        ({"error": np.nan, "risk": 0.1}, "error"),
        ({"error": 0.05, "risk": 0.1, "delta": 0}, "delta"),
        ({"error": 0.05, "risk": 0.1, "power": 1}, "power"),
        ({"error": 0.1, "risk": 0.1000001}, "too many"),
        ({"error": 0, "risk": 1e-300}, "too many"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        labels_needed(**arguments)
