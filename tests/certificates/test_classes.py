"""What a held-out certificate says about each class, a constant answer, and its test rows."""

import pickle

import numpy as np
import pytest

import growlib as gl
from growlib.certificates import held_out, split, trained_on
from growlib.certificates.classes import class_risks


def test_the_bounds_hold_for_all_classes_at_once():
    rng, risks = np.random.default_rng(0), np.linspace(0.1, 0.6, 10)
    together, undivided = [], []
    for _ in range(300):
        classes = rng.choice(10, 400, p=np.arange(10, 0, -1) / 55)
        wrong = rng.random(400) < risks[classes]
        for delta, failures in (0.05, together), (0.5, undivided):  # the control: 0.05 for each
            found = class_risks(list(range(10)), classes, wrong, delta)
            failures.append(any(c.risk < risks[c.label] for c in found))
    assert np.mean(together) <= 0.05 < 0.15 < np.mean(undivided)


def test_a_missed_rare_class_shows_behind_a_low_risk():
    X = np.linspace(0, 1, 400)
    y = np.where(X > 0.95, "rare", "common")
    certificate = held_out(lambda X: np.where(X > 0.99, "rare", "common"), X, y)
    assert certificate.by_class["common"] < certificate.risk < 0.07
    assert certificate.by_class["rare"] == pytest.approx(
        float(gl.bounds.clopper_pearson.risk_bound(k=16, m=20, delta=0.025))
    )
    lines = str(certificate).splitlines()
    assert lines[2].startswith("not proved better than the best constant answer")
    assert lines[4] == "  class 'rare': risk <= 0.9427 (16 of 20 wrong)"
    assert "\nproved better" in str(held_out(lambda X: X > 0.95, X, X > 0.95))


def test_a_hundred_classes_print_briefly_with_the_worst_first():
    X = np.linspace(0, 99.99, 2000)
    y = X.astype(int)
    certificate = held_out(lambda X: np.where(X // 1 == 57, 0, X // 1), X, y)
    assert list(certificate.by_class) == list(range(100))
    lines = str(certificate).splitlines()
    assert len(lines) < 15
    assert lines[4].startswith("  class 57: risk <= 1 ")


def test_a_class_with_no_test_row_is_listed_with_no_promise():
    X, y = np.linspace(0, 1, 40), np.zeros(40, dtype=int)

    def certify(y):
        return split(lambda X, y: np.zeros_like, X, y, rng=0)

    y[np.setdiff1d(np.arange(40), certify(y).test_rows)[0]] = 1
    assert certify(y).by_class == {0: pytest.approx(certify(y).risk), 1: 1.0}


def test_one_hot_rows_and_signs_are_classes_but_several_labels_are_not():
    X = np.random.default_rng(0).uniform(-1, 1, (100, 2))

    def labels(output, y, weights):
        network = gl.from_weights([weights], [np.zeros(len(weights))], output=output)
        return list(held_out(network, X, y).by_class)

    assert labels("softmax", np.eye(2)[X.argmax(axis=1)], np.eye(2)) == [0, 1]
    assert labels("logistic", X > 0, np.eye(2)) == []
    assert labels("tanh", np.sign(X[:, 0]) * np.tile([0.5, 0.9], 50), [[1.0, 0.0]]) == [-1, 1]


def test_test_rows_are_the_rows_scored_and_no_group_of_theirs_was_trained_on():
    X, groups, seen = np.random.default_rng(0).uniform(-1, 1, 300), np.arange(300) // 3, []

    def learn(X, y):
        seen.extend(X)
        return lambda X: X > 0.4

    certificate = split(learn, X, X > 0, groups=groups, rng=0)
    rows = certificate.test_rows
    assert len(set(groups[rows])) == len(rows) == certificate.examples == 50
    assert not set(groups[rows]) & set(groups[np.isin(X, seen)])
    assert np.mean((X[rows] > 0.4) != (X[rows] > 0)) == certificate.empirical_risk


def test_a_pickle_grows_only_by_the_positions():
    network, sizes = gl.from_weights([[[1.0]]], [[-0.2]], output="tanh"), []
    for m in 1000, 5000:
        X = np.random.default_rng(0).uniform(-1, 1, m)
        certificate = held_out(network, X, np.sign(X))
        stored = pickle.dumps(certificate)
        assert str(pickle.loads(stored)) == str(certificate)
        sizes.append(len(stored) - len(pickle.dumps(certificate.test_rows.tolist())))
    assert abs(sizes[1] - sizes[0]) < 50


def test_a_void_certificate_claims_nothing_else_either():
    X = np.random.default_rng(0).uniform(-1, 1, 100)
    with pytest.warns(UserWarning, match="nothing is certified"):
        certificate = held_out(trained_on(lambda X: X > 0, X), X, X > 0)
    assert (certificate.by_class, certificate.gain_over_constant) == ({}, None)
    assert "proved" not in str(certificate)
