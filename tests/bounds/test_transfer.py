"""The bounds of chapter 17, against exact arithmetic and against simulation."""

from itertools import product
from math import comb, log

import mpmath
import numpy as np
import pytest

from growlib import bounds

union, sharper = bounds.compression_union.risk_bound, bounds.campi_garatti.risk_bound
DELTA, TRIALS = 0.2, 2000


@pytest.mark.parametrize(
    ("m", "k", "by_union", "by_campi_garatti"),
    [(100, 5, 0.23033, 0.13424), (300, 7, 0.12344, 0.05654)],
)
def test_compression_reference_values(m, k, by_union, by_campi_garatti):
    assert float(union(k=k, m=m, delta=0.05)) == pytest.approx(by_union, abs=5e-6)
    assert float(sharper(k=k, m=m, delta=0.05)) == pytest.approx(by_campi_garatti, abs=5e-6)


def crosses_at(function, level, value):
    nearby = (function(mpmath.mpf(float(value)) * (1 + side * 1e-9)) for side in (-1, 1))
    below, above = (found - level for found in nearby)
    return below * above < 0


@pytest.mark.parametrize(
    ("m", "k", "j"),
    [(1, 0, 0), (100, 0, 3), (100, 5, 2), (1000, 50, 9), (1000, 55, 9), (10**5, 900, 400)],
)
def test_the_union_bound_inverts_the_binomial_tail(m, k, j):
    def tail(p):
        return sum(comb(m - k, i) * p**i * (1 - p) ** (m - k - i) for i in range(j + 1))

    level = mpmath.mpf("0.05") / ((k + 1) * (k + 2) * comb(m, k))
    assert crosses_at(tail, level, union(k=k, m=m, j=j, delta=0.05))


@pytest.mark.parametrize("delta", [1e-4, 0.05, 0.99])
@pytest.mark.parametrize(("m", "k"), [(1, 0), (100, 0), (100, 1), (100, 99), (1500, 700)])
def test_campi_and_garatti_solve_their_sum(m, k, delta):
    def total(eps):
        return sum(comb(i, k) * (1 - eps) ** (i - m) for i in range(k, m)) / (m * comb(m, k))

    assert crosses_at(total, 1 / delta, sharper(k=k, m=m, delta=delta))


@pytest.mark.parametrize("m", [40, 3000])
def test_compression_rises_until_it_is_vacuous(m):
    k = np.linspace(0, m, 21).astype(int)
    loose, tight = union(k=k, m=m, delta=0.05), sharper(k=k, m=m, delta=0.05)
    assert (np.diff(loose) >= 0).all()
    assert (np.diff(tight) > 0).all()
    assert (k / m <= tight).all()
    assert (tight <= loose)[1:].all()
    assert loose[9] == pytest.approx(float(union(k=k[9], m=m, delta=0.05)))
    assert union(k=m, m=m, delta=0.05).vacuous
    assert union(k=m - 5, j=5, m=m, delta=0.05).vacuous
    assert sharper(k=m, m=m, delta=0.05).vacuous


def test_compression_covers_a_learner_that_memorises(rng):
    # Each of 12 equally likely inputs is misclassified until it has been picked.
    seen = np.array([len(set(row)) for row in rng.integers(12, size=(TRIALS, 30))])
    for formula in [union, sharper]:
        certified = formula(k=np.arange(13), m=30, delta=DELTA)[seen]
        assert certified.max() < 1
        assert np.mean(1 - seen / 12 > certified) <= DELTA


def test_campi_and_garatti_have_little_to_spare(rng):
    # The smallest interval that holds the sample is rebuilt from its two ends.
    risk = 1 - np.ptp(rng.uniform(size=(TRIALS, 50)), axis=1)
    assert 0 < np.mean(risk > float(sharper(k=2, m=50, delta=DELTA))) <= DELTA


@pytest.mark.parametrize("decay", [0.1, 1, 10])
def test_ridge_lies_between_the_floor_and_the_ceiling(rng, decay):
    # With orthonormal features, an input seen n times keeps Λ/(n + Λ) of its error.
    m, D = 20, 3
    seen = rng.multinomial(m, np.full(2 * m, 1 / (2 * m)), TRIALS)
    risk = np.mean((decay / (seen + decay)) ** 2) * D**2 / (2 * m)
    assert bounds.transfer_floor.expected_risk(D=D, m=m) < risk
    assert risk < bounds.ridge_transfer.expected_risk(r=0, D=D, Lambda=decay, m=m)


def test_closed_forms():
    assert float(bounds.ridge_transfer.expected_risk(r=0.5, D=3, Lambda=2, m=8)) == 5.625
    assert float(bounds.transfer_floor.expected_risk(D=3, m=9)) == 0.25
    assert float(bounds.small_weights.complexity(V=2, U=3, m=16)) == 1.5
    assert float(bounds.small_weights.expected_gap(V=2, U=3, m=16)) == 3
    assert float(bounds.forgetting.change(k=0, m=2, delta=0.25)) == pytest.approx(0.5)
    certified = bounds.evidence.risk_bound(C=log(8), m=4, delta=0.5)
    assert float(certified) == pytest.approx(0.5)


def test_small_weights_on_every_pattern_of_signs(rng):
    angles = rng.uniform(0, 2 * np.pi, 8), np.linspace(0, 2 * np.pi, 360)
    units = np.tanh(0.5 * np.cos(np.subtract.outer(*angles)))
    complexity = 2 * (np.array(list(product([-1, 1], repeat=8))) @ units).max(axis=1).mean() / 8
    assert 0.7 < complexity / bounds.small_weights.complexity(V=2, U=0.5, m=8) < 1


def test_the_evidence_covers_thresholds_with_little_to_spare(rng):
    # The truth is a threshold at 0. Every threshold in the prior is wrong on a share t of inputs.
    m, t = 40, np.array([0.05, 0.052, 0.9])
    right = t < rng.uniform(size=(TRIALS, m)).min(axis=1, keepdims=True)
    right = right[right.any(axis=1)]
    certified = bounds.evidence.risk_bound(C=-np.log(right.mean(axis=1)), m=m, delta=DELTA)
    assert 0 < np.sum(right @ t / right.sum(axis=1) > certified) / TRIALS <= DELTA


def test_a_mixture_costs_little_more_than_its_best_part():
    costs, shares = np.array([9.0, -2.0, 3.0]), np.array([0.5, 0.2, 0.3])
    exact, bound = -log(shares @ np.exp(-costs)), bounds.evidence_mixture.cost(C=costs, p=shares)
    assert exact < bound < exact + 0.02


def test_the_conformal_rank_is_exact():
    assert bounds.conformal.rank(m=[8, 9, 19, 99, 100], alpha=0.1).tolist() == [9, 9, 18, 90, 91]
    assert bounds.conformal.rank(m=99, alpha=0.45) == 55  # floats would give 56


def test_an_interval_misses_as_often_as_it_says(rng):
    rank = int(bounds.conformal.rank(m=49, alpha=0.1))
    misses = 1 - np.sort(rng.uniform(size=(TRIALS, 49)))[:, rank - 1]
    assert misses.mean() == pytest.approx(0.1, abs=0.004)
    certified = float(bounds.conformal.risk_bound(j=rank, m=49, delta=DELTA))
    assert np.mean(misses > certified) == pytest.approx(DELTA, abs=0.03)


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        (union, {"k": 5, "j": 6, "m": 10, "delta": 0.1}, "0 <= j <= m - k"),
        (union, {"k": 1.5, "m": 10, "delta": 0.1}, "k is a whole number"),
        (union, {"k": 1, "m": 10**10, "delta": 0.1}, "m <= 1e9"),
        (sharper, {"k": 11, "m": 10, "delta": 0.1}, "0 <= k <= m"),
        (bounds.conformal.risk_bound, {"j": 9, "m": 8, "delta": 0.1}, "1 <= j <= m"),
        (bounds.evidence.risk_bound, {"C": -1, "m": 8, "delta": 0.1}, "C >= 0"),
        (bounds.evidence_mixture.cost, {"C": [1, 2], "p": [0.6, 0.6]}, "p sums to at most 1.*1.2"),
        (bounds.ridge_transfer.expected_risk, {"r": 0, "D": 1, "Lambda": 0, "m": 8}, "Lambda > 0"),
    ],
)
def test_a_broken_condition_is_named(formula, arguments, message):
    with pytest.raises(ValueError, match=message):
        formula(**arguments)
