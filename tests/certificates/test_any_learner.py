"""split, compression, interval and disagreement, on predictors and data as users hold them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, special, stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import growlib as gl
from growlib.certificates import compression, disagreement, held_out, interval, split

WORDS = np.array(["low", "mid", "top"])


def threshold(at, output="tanh"):
    return gl.from_weights([[[1.0]]], [[-at]], output=output)


def lowest_positive(X, y):
    return threshold(np.min(X[y > 0]))


def line(rng, m=100):
    x = rng.uniform(-1, 1, m)
    return x, np.sign(x)


def campi_garatti(k, m, delta=0.05):
    j = np.arange(k, m)
    ratios = special.comb(j, k) / special.comb(m, k)
    return optimize.brentq(lambda e: delta / m * ratios @ (1 - e) ** (j - m) - 1, 0, 0.99)


def test_split_tests_on_exactly_the_rows_that_it_did_not_train_on(rng):
    x, y = line(rng)
    order, seen = x.argsort(), []
    x, y = x[order], y[order]

    def learn(X, y):
        seen.extend(X)
        X[:], y[:] = 0, 0  # a learner may overwrite what it is given
        return threshold(0.3)

    found = split(learn, x, y, test_share=0.3, delta=0.1, rng=0)
    rest = ~np.isin(x, seen)
    k = np.sum((x[rest] > 0) & (x[rest] < 0.3))
    assert (len(seen), found.examples, found.network) == (70, 30, threshold(0.3))
    assert 8 < np.sum(y[rest] > 0) < 22
    assert found.risk == pytest.approx(stats.beta.ppf(0.9, k + 1, 30 - k))


def test_compression_picks_the_worst_and_trains_on_the_picks_alone(rng):
    (x, y), sets = line(rng), []

    def learn(X, y):
        sets.append(X.tolist())
        return threshold(X.min() - 0.1 * (X.min() > 0.1) * X.min())

    found = compression(learn, x, y, start=threshold(0.4))
    k = len(found.picked)
    assert found.picked[0] == np.where(x > 0, x, 9).argmin()
    assert sets == [x[sorted(found.picked[: i + 1])].tolist() for i in range(k)]
    assert found.risk == pytest.approx(campi_garatti(k, 100))
    perfect = compression(learn, x, y, start=threshold(0))
    assert (perfect.picked, perfect.network) == ((), threshold(0))


def test_a_run_that_is_cut_short_pays_for_its_mistakes_and_can_be_replayed_from_them(rng):
    x, y = line(rng)
    y[:12] *= -1
    options = {"start": threshold(0.4), "max_picks": 4}
    found = compression(lambda X, y: threshold(X.mean() / 4), x, y, **options)
    kept = sorted({*found.picked, *np.flatnonzero(np.sign(found.network(x)) != y)})
    assert len(found.picked) == 4 < len(kept)
    assert found.risk == pytest.approx(campi_garatti(len(kept), 100))
    replay = compression(lambda X, y: threshold(X.mean() / 4), x[kept], y[kept], **options)
    assert replay.network == found.network
    assert replay.risk == 1


@pytest.mark.parametrize("model", [LogisticRegression(C=1e4), KNeighborsClassifier(3)])
def test_learners_that_refuse_small_sets_on_a_sorted_file(rng, model):
    x = np.sort(rng.uniform(0.2, 0.8, 90) + np.repeat([0, 2, 4], 30))
    X, y = x[:, None], WORDS[(x // 2).astype(int)]
    found = compression(model.fit, X, y)
    model.fit(X, y[::-1])
    assert len(found.picked) < 12
    assert found.empirical_risk == np.mean(found.network.predict(X) != y) < 0.05


def test_a_learner_that_never_works_is_not_hidden(rng):
    def broken(X, y):
        raise ValueError("wrong shape")

    x, y = line(rng)
    with pytest.raises(ValueError, match="wrong shape"):
        compression(broken, x, -y, start=threshold(0), max_picks=20)
    one_miss = threshold(np.sort(x[x > 0])[1])
    assert "refused (wrong shape)" in compression(broken, x, y, start=one_miss).detail


def test_frames_of_words_and_sparse_matrices_reach_the_learner_as_they_are(rng):
    codes = rng.integers(3, size=60)
    frame = pd.DataFrame({"kind": WORDS[codes], "size": rng.normal(size=60)}, rng.permutation(60))
    y = pd.Series(WORDS[(codes + 1) % 3], dtype="category")
    steps = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["kind"]))
    tree = DecisionTreeClassifier(random_state=0)
    for learn, X in [
        (make_pipeline(steps, tree).fit, frame),
        (tree.fit, sparse.coo_array(np.eye(3)[codes])),
    ]:
        assert split(learn, X, y, rng=0).empirical_risk == 0
        assert len(compression(learn, X, y).picked) == 3


def test_every_way_to_say_a_class_counts_the_same_mistakes(rng):
    x, y = line(rng)
    tanh, logistic, k = threshold(0.3), threshold(0.3, "logistic"), np.sum((x > 0) & (x < 0.3))
    softmax = gl.from_weights([[[0.0], [1.0]]], [[0, -0.3]], output="softmax")
    high = (y > 0).astype(int)
    for predictor, labels in [
        (replace(tanh, labels=("low", "mid")), WORDS[high]),
        (replace(tanh, labels=("low", "mid")), y),
        (replace(logistic, labels=(1, 2)), high + 1),
        (replace(softmax, labels=("mid", "low")), WORDS[1 - high].tolist()),
        (softmax, high),
        (lambda X: tanh(X), 0.9 * y),
        (lambda X: np.sign(tanh(X)), 0.9 * y),
        (lambda X: logistic(X) >= 0.5, y > 0),
        (lambda X: softmax(X).argmax(axis=1), high),
        (lambda X: softmax(X).round(), np.eye(2)[high]),
        (lambda X: 3 + 4 * (X >= 0.3), 3 + 4 * high),
    ]:
        assert held_out(predictor, x, labels).empirical_risk == k / 100
    unknown = held_out(replace(tanh, labels=("low", "mid")), x, WORDS[2 * high])
    assert unknown.empirical_risk == high.mean()


def test_answers_that_could_be_read_in_two_ways_are_refused(rng):
    x, y = line(rng)
    high = (y > 0).astype(int)
    for predictor, labels, message in [
        (special.expit, high, "p >= 0.5"),
        (special.expit, np.ones(100), "p >= 0.5"),  # as scores, every one would be right
        (lambda X: np.column_stack([-X, X]), high, "argmax"),
        (replace(threshold(0, "logistic"), labels=(1, 2)), high, "give y as those labels"),
    ]:
        with pytest.raises(ValueError, match=message):
            held_out(predictor, x, labels)
    unknown = held_out(replace(threshold(0, "logistic"), labels=(1, 2)), x, 1 + 2 * high)
    assert unknown.empirical_risk == high.mean()


def test_the_radius_is_an_order_statistic():
    y = np.arange(99.0, 0, -1)
    found = interval(lambda X: 0 * X, y, y, coverage=0.55)
    assert found.radius == 55
    assert found.risk == pytest.approx(stats.beta.ppf(0.95, 45, 55))
    assert np.array_equal(found([1.0, 2.0]), [[-55, -55], [55, 55]])
    both = np.column_stack([y, -2 * y])
    assert interval(LinearRegression().fit(both, 0 * both), both, both).radius == 180
    assert interval(threshold(0, "linear"), y[:9], 2 * y[:9]).radius == 99
    few = interval(threshold(0, "linear"), y[:8], y[:8])
    assert few.radius == np.inf
    assert "needs 9 examples" in repr(few)


def test_disagreement_compares_classes_however_they_are_coded(rng):
    x, _ = line(rng)
    k = np.sum((x > 0) & (x < 0.3))
    for old, new in [
        (threshold(0), threshold(0.3, "logistic")),
        (threshold(0, "linear"), threshold(0.3, "linear")),
        (np.sign, threshold(0.3)),
        (lambda X: WORDS[1 * (X > 0)], replace(threshold(0.3), labels=("low", "mid"))),
    ]:
        found = disagreement(old, new, x)
        assert found.risk == pytest.approx(stats.beta.ppf(0.95, k + 1, 100 - k))
        assert found.network is new


def test_bad_calls(rng):
    x, y = line(rng)
    price = threshold(-5, "linear")
    for call, message in [
        (lambda: split(threshold(0), x, y), "learn must be a function"),
        (lambda: split(lambda X, y: None, x, y), "what learn returns must be"),
        (lambda: split(lowest_positive, x, y[1:]), "X has 100 rows but y has 99"),
        (lambda: split(lowest_positive, x, y, test_share=1), "test_share"),
        (lambda: split(lowest_positive, x[:1], y[:1]), "at least 2"),
        (lambda: split(lambda X, y: price, x, x + 5), "certificates.interval"),
        (lambda: split(LinearRegression().fit, x[:, None], x + 5), "certificates.interval"),
        (lambda: compression(lowest_positive, x, x + 5, start=price), "certificates.interval"),
        (lambda: compression(lowest_positive, x, y, delta=2), "0 < delta < 1"),
        (lambda: held_out(np.sign, x, WORDS[1 * (y > 0)]), "both words"),
        (lambda: held_out(lambda X: X * np.nan, x, y), "NaN"),
        (lambda: held_out(lambda X: 1, x, y), "each of the 100 rows"),
        (lambda: interval(price, x, y, coverage=90), "such as 0.9"),
        (lambda: disagreement(price, threshold(-9, "linear"), x), "look like regressions"),
        (lambda: disagreement(np.tanh, np.sign, x), "old must return classes"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
