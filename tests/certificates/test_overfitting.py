"""Each certificate fails no more often than its δ allows, though the learner only memorises.

The inputs are a few cells, so true risks are exact. As a control, the same bound is applied to the
training rows, where it must fail: that shows that the learner really overfits.
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import growlib as gl
from growlib.certificates import (
    compression,
    disagreement,
    held_out,
    interval,
    occam,
    pac_bayes,
    split,
)

pytestmark = pytest.mark.filterwarnings("error:nothing is certified")

DELTA, CELLS = 0.2, 40
CHANCES = 1 / np.arange(1, CELLS + 1) / np.sum(1 / np.arange(1, CELLS + 1))
EVERY_CELL, TRUTH = np.arange(CELLS), (-1) ** np.arange(CELLS)


def draw(rng, m, noise):
    x = rng.choice(CELLS, m, p=CHANCES)
    return x, TRUTH[x] * np.where(rng.random(m) < noise, -1, 1)


def memorise(x, y):
    votes = np.bincount(x, y, CELLS)
    return lambda x: np.where(votes[x] >= 0, 1, -1)


def true_risk(predictor, noise):
    return CHANCES @ np.where(predictor(EVERY_CELL) == TRUTH, noise, 1 - noise)


def holds(failures):
    return np.sum(failures) <= stats.binom.ppf(0.999, len(failures), DELTA)


@pytest.mark.parametrize(
    ("certify", "noise", "trials"),
    [
        (
            lambda x, y, rng: held_out(memorise(x[:30], y[:30]), x[30:], y[30:], delta=DELTA),
            0.2,
            300,
        ),
        (lambda x, y, rng: split(memorise, x, y, delta=DELTA, rng=rng), 0.2, 300),
        (lambda x, y, rng: compression(memorise, x, y, delta=DELTA), 0.0, 60),
        (lambda x, y, rng: compression(memorise, x, y, delta=DELTA, max_picks=8), 0.2, 60),
    ],
    ids=["held_out", "split", "compression", "compression cut short"],
)
def test_any_learner(rng, certify, noise, trials):
    failures, control, risks = [], [], []
    for _ in range(trials):
        x, y = draw(rng, 60, noise)
        found, naive = certify(x, y, rng), held_out(memorise(x, y), x, y, delta=DELTA)
        failures.append(true_risk(found.network, noise) > found.risk)
        control.append(true_risk(naive.network, noise) > naive.risk)
        risks.append(found.risk)
    assert holds(failures)
    assert not holds(control)
    assert np.median(risks) < 0.7


def test_training_sample_certificates_on_coin_tosses(rng):
    """A weight for each cell, and one bit for each weight: the class that Occam counts exactly."""
    start, trials = gl.mlp([8, 1], output="tanh", scale=0), 40
    Xs, ys = np.eye(8)[rng.integers(8, size=(trials, 24))], rng.choice([-1, 1], (trials, 24))
    fits = gl.train_many([start] * trials, Xs, ys, loss="log", weight_decay=1e-3)
    risks = np.array(
        [
            [
                occam(fit.network, X, y, delta=DELTA, bits=1, limits=1).risk,
                pac_bayes(fit.network, X, y, delta=DELTA, prior_scales=1, draws=300, rng=rng).risk,
                held_out(replace(fit.network, seen=()), X, y, delta=DELTA).risk,
            ]
            for fit, X, y in zip(fits, Xs, ys, strict=True)
        ]
    )
    assert [holds(column < 0.5) for column in risks.T] == [True, True, False]
    assert np.median(risks, axis=0).max() < 0.85


def test_intervals(rng):
    def misses(found):  # the noise is N(0, 1) about zero
        low, high = found(EVERY_CELL)
        return CHANCES @ (stats.norm.cdf(low) + stats.norm.sf(high))

    missed, risks, control = [], [], []
    for _ in range(300):
        x, y = rng.choice(CELLS, 49, p=CHANCES), rng.normal(size=49)
        last = np.zeros(CELLS)
        last[x[:20]] = y[:20]
        found = interval(last.take, x[20:], y[20:], coverage=0.7, delta=DELTA)
        missed.append(misses(found))
        risks.append(found.risk)
        control.append(misses(interval(last.take, x[:20], y[:20], coverage=0.7)))
    assert np.mean(missed) == pytest.approx(0.3, abs=3 * stats.sem(missed))
    assert holds(np.greater(missed, risks))
    assert np.mean(control) > 0.5


def test_disagreement(rng):
    failures, control = [], []
    for _ in range(300):
        x, y = draw(rng, 60, noise=0.0)
        new = memorise(x[:30], y[:30])
        failures.append(true_risk(new, 0) > disagreement(TRUTH.take, new, x[30:], delta=DELTA).risk)
        control.append(true_risk(new, 0) > disagreement(TRUTH.take, new, x[:30], delta=DELTA).risk)
    assert holds(failures)
    assert not holds(control)
