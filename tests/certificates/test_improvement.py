"""improvement: its bound holds, it saves labels, and it takes models as users hold them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeRegressor

import growlib as gl
from growlib.certificates import improvement, split, trained_on
from growlib.certificates.gain import against_best_constant, fisher_level, gain_bound


def above(at):
    return lambda X: at < X


def line(m=200):
    X = np.random.default_rng(0).uniform(-1, 1, m)
    return X, X > 0


def worst_failure_rate(bound, m):
    """The exact chance that the bound is above the gain, at the worst of many true rates."""
    outcomes = np.array([(w, k, m - w - k) for w in range(m + 1) for k in range(m + 1 - w)])
    found = np.array([bound(w, k) for w, k, _ in outcomes])
    rates = np.random.default_rng(0).dirichlet([0.5, 0.5, 1], 200)
    return max(stats.multinomial.pmf(outcomes, m, p) @ (found > p[0] - p[1]) for p in rates)


@pytest.mark.parametrize(("m", "delta"), [(1, 0.3), (8, 0.05), (40, 0.05), (40, 0.3)])
def test_the_bound_fails_no_more_often_than_delta(m, delta):
    assert worst_failure_rate(lambda w, k: gain_bound(w, k, m, delta), m) <= delta


def test_a_normal_approximation_does_fail_more_often():
    def wald(w, k):
        return (w - k - 1.645 * np.sqrt(w + k - (w - k) ** 2 / 40)) / 40

    assert worst_failure_rate(wald, 40) > 0.08


def test_the_bound_is_just_below_the_theorems_minimum():
    c = fisher_level(0.05)
    assert c * (1 - np.log(c)) == pytest.approx(0.05)
    u = np.geomspace(c, 1, 5000)
    q, s = stats.beta.isf(u, 4 + 1, 196), stats.beta.ppf(np.minimum(c / u, 1), 20, 176 + 1)
    assert 0 < np.min(s * (1 - q) - q) - gain_bound(20, 4, 200, 0.05) < 0.01 * (0.08 - 0.031)


def test_coverage_by_simulation():
    """With 10% of the labels flipped, moving the threshold by 0.2 gains 0.1 × 0.8."""
    rng, found = np.random.default_rng(0), []
    for _ in range(200):
        X = rng.uniform(-1, 1, 150)
        found.append(improvement(above(0.2), above(0), X, (X > 0) ^ (rng.random(150) < 0.1)))
    assert np.mean([f.gain > 0.08 for f in found]) <= 0.05
    assert np.mean([(f.wins - f.losses) / f.examples > 0.08 for f in found]) > 0.3  # the control
    assert np.mean([f.proved for f in found]) > 0.5


def test_it_needs_far_fewer_labels_than_two_bounds():
    """The errors are 20% and 15%. It proves more often from 300 labels than they do from 900."""
    rng, rates = np.random.default_rng(0), [0.06, 0.01, 0.14, 0.79]
    paired = [gain_bound(w, k, 300, 0.05) > 0 for w, k, *_ in rng.multinomial(300, rates, 200)]
    wins, losses, both, _ = rng.multinomial(900, rates, 200).T
    old = stats.beta.ppf(0.025, wins + both, 901 - wins - both)
    new = stats.beta.isf(0.025, losses + both + 1, 900 - losses - both)
    assert np.mean(paired) > 0.8 > np.mean(old > new) > 0.3


def test_the_best_constant_is_not_taken_to_be_the_samples_commonest_class():
    """The model is right on a fifth of class 0, half of class 1, and all of class 2."""
    rng, shares, right = np.random.default_rng(0), [0.35, 0.35, 0.3], np.array([0.2, 0.5, 1])
    gain, bounds, guesses = shares @ right - 0.35, [], []
    bound = cache(lambda w, k: gain_bound(w, k, 100, 0.05))
    for _ in range(200):
        classes = rng.choice(3, 100, p=shares)
        wrong = rng.random(100) > right[classes]
        bounds.append(against_best_constant(wrong, classes, 0.05)[0])
        each = [bound(sum(~wrong & (classes != c)), sum(wrong & (classes == c))) for c in range(3)]
        assert bounds[-1] == min(each)
        guesses.append(np.mean(~wrong) - np.bincount(classes).max() / 100)
    assert np.mean(np.array(bounds) > gain) <= 0.05 < np.mean(np.array(guesses) > gain)


def test_a_constant_is_given_by_its_label():
    X, _ = line()
    y = np.where(X > 0.6, "ill", "well")

    def new(X):
        return np.where(X > 0.62, "ill", "well")

    well, ill, best = (improvement(old, new, X, y) for old in ("well", y[X.argmax()], None))
    assert well.gain == improvement(lambda X: np.full(len(X), "well"), new, X, y).gain
    assert 0 < best.gain == well.gain < ill.gain
    assert str(ill).startswith("proved better than always answering 'ill': error lower by")
    with pytest.raises(ValueError, match=r"'Well', which is not in y.*\['ill', 'well'\]"):
        improvement("Well", new, X, y)


def test_no_change_and_a_change_for_the_worse_prove_nothing():
    X, y = line()
    same, worse = improvement(above(0), above(0), X, y), improvement(above(0), above(0.5), X, y)
    assert worse.gain < -0.25 < same.gain < 0
    assert not same.proved
    assert str(same).startswith("not proved better than the old model")
    assert improvement(above(0), lambda X: X <= 0, X, y).gain == -1


def test_networks_after_a_split():
    X, y = line()
    y, old = np.where(y, 0.9, -0.9), gl.from_weights([[[1.0]]], [[-0.5]], output="tanh")
    certificate = split(lambda X, y: gl.train(old, X, y, max_iter=20), X, y, rng=0)
    X_test, y_test = X[certificate.test_rows], y[certificate.test_rows]
    found = improvement(old, certificate.network, X_test, y_test)
    assert found.proved
    assert "these rows are in no sample that new remembers" in found.checked
    best = improvement(None, certificate.network, X_test, y_test)
    assert best.gain == certificate.gain_over_constant
    with pytest.warns(UserWarning, match="new was trained or tuned on about 100 of these 200"):
        assert improvement(old, certificate.network, X, y).gain == -1


def test_estimators_with_frames_and_words_after_a_split():
    rng = np.random.default_rng(0)
    X, X_old = (pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"]) for _ in range(2))
    X.index = X.index[::-1]
    y, y_old = (pd.Series(np.where(x > 0, "yes", "no"), X.index) for x in (X.a, X_old.a - 1))
    old = trained_on(LogisticRegression().fit(X_old, y_old), X_old)
    certificate = split(LogisticRegression().fit, X, y, rng=0)
    rows = certificate.test_rows
    found = improvement(old, certificate.network, X.iloc[rows], y.iloc[rows])
    assert 0.1 < found.gain < old.score(X_old, y_old) - old.score(X, y)
    with pytest.warns(UserWarning, match="old was trained or tuned on these 300 rows"):
        assert not improvement(old, certificate.network, X_old, y_old).proved


def test_copies_and_groups_count_once():
    X, y = line(40)
    once = improvement(above(0.5), above(0), X, y)
    assert improvement(above(0.5), above(0), np.tile(X, 5), np.tile(y, 5)).gain == once.gain
    assert improvement(above(0.5), above(0), X, y, groups=np.arange(40) // 4).examples == 10


def test_a_regression_is_refused():
    X = line()[0][:, None]
    y, counts = 3 * X[:, 0], np.round(3 * X[:, 0])
    for model, target in [
        (gl.from_weights([[[3.0]]], [[0.0]], output="linear"), y),
        (LinearRegression().fit(X, y), y),
        (DecisionTreeRegressor().fit(X, counts), counts),
        (lambda X: 3 * X, y),
    ]:
        for old in model, None:
            with pytest.raises(ValueError, match="for a regression, use certificates"):
                improvement(old, model, X, target)
