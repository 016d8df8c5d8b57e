"""Copies of a row are one example, and so is a group. Rows that are equal by chance are not."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_iris
from sklearn.neighbors import KNeighborsClassifier

import growlib as gl
from growlib import certificates, tasks
from growlib.certificates.conditions import Conditions

X, y = tasks.sample(tasks.half_disc, 60, rng=3)
NETWORK, OTHER = (gl.mlp([2, 1], output="tanh", rng=seed) for seed in (0, 1))
NEAREST = KNeighborsClassifier(1).fit
CERTIFICATES = {
    "held_out": partial(certificates.held_out, NETWORK),
    "occam": partial(certificates.occam, NETWORK, bits=3, repairs=0),
    "pac_bayes": partial(certificates.pac_bayes, NETWORK, draws=50, rng=0),
    "split": lambda X, y, **more: certificates.split(NEAREST, X, y > 0, rng=0, **more),
    "compression": lambda X, y, **more: certificates.compression(NEAREST, X, y > 0, **more),
    "interval": partial(certificates.interval, NETWORK),
    "disagreement": lambda X, y, **more: certificates.disagreement(NETWORK, OTHER, X, **more),
}


@pytest.mark.parametrize("name", CERTIFICATES)
def test_copies_and_groups_change_no_certificate(name, rng):
    certify = CERTIFICATES[name]
    rows = np.r_[:60, rng.permutation(np.flatnonzero(y < 0).repeat(5)), :60]
    plain, copied = certify(X, y), certify(X[rows], y[rows])
    jittered = X[rows] + rng.normal(0, 1e-6, (len(rows), 2))
    grouped = certify(jittered, y[rows], groups=pd.Series(10**18 + rows))
    for found in (copied, grouped):
        assert (found.examples, found.risk) == (plain.examples, pytest.approx(plain.risk, 1e-4))
    assert f"{len(rows) - 60} copies of rows do not count" in repr(copied)
    assert "each of 60 groups" in repr(grouped)


def test_a_split_trains_on_whole_groups_and_a_copy_joins_two():
    given, groups = [], np.arange(60) // 3

    def learn(X, y):
        given.extend(X[:, 0])
        return NETWORK

    assert certificates.split(learn, X, y, groups=groups, rng=0).examples == 10
    assert set(np.bincount(groups, np.isin(X[:, 0], given))) == {0, 3}
    assert len(Conditions(np.vstack([X, X[:9]]), [*groups, *[99] * 9]).rows) == 18


def test_the_row_of_a_group_is_not_always_its_first():
    assert 20 < np.sum(Conditions(np.arange(200.0), np.arange(200) // 2).rows % 2) < 80


@pytest.mark.parametrize("groups", [[1, 2], [None, *range(59)], [*range(59), np.nan]])
def test_every_row_needs_a_group(groups):
    with pytest.raises(ValueError, match="groups has"):
        certificates.held_out(NETWORK, X, y, groups=groups)


CONTINUOUS = {
    "one column": lambda rng: rng.normal(size=80),
    "measured to a decimal": lambda rng: rng.permutation(np.unique(load_iris().data, axis=0))[:80],
    "images": lambda rng: load_digits().images[:80],
    "texts": lambda rng: np.array([f"the soup was cold at {t} o'clock" for t in range(80)]),
    "sparse": lambda rng: sparse.random_array((80, 500), density=0.02, format="csr", rng=rng),
    "words, numbers and gaps": lambda rng: np.array(
        [[rng.choice(["a", "b"]), rng.normal(), rng.choice([1.0, np.nan])] for _ in range(80)], "O"
    ),
}
DISCRETE = {
    "bits": lambda rng: rng.integers(2, size=(300, 10)),
    "standardised one-hot": lambda rng: (np.eye(30)[rng.integers(30, size=300)] - 0.03) / 0.18,
    "counts": lambda rng: rng.zipf(1.5, 300),
    "their logarithms": lambda rng: np.log1p(rng.poisson(4, 300)),
    "odd levels": lambda rng: rng.choice(rng.normal(size=5), (300, 2)),
    "votes by party": lambda rng: (rng.random((300, 1)) < 0.6) ^ (rng.random((300, 16)) < 0.1),
    "often blank": lambda rng: rng.normal(size=(300, 5)) * (rng.random((300, 1)) < 0.8),
    "words": lambda rng: rng.choice(["Peru", "Chad", "Bosnia and Herzegovina"], 300),
}


@pytest.mark.parametrize("kind", CONTINUOUS)
def test_copies_are_found_in_any_kind_of_table(kind, rng):
    table = CONTINUOUS[kind](rng)
    for rows in (np.arange(80).repeat(3), np.r_[:80, np.arange(10).repeat(8)]):
        assert Conditions(table[rows]).example_of.tolist() == rows.tolist()


@pytest.mark.parametrize("kind", DISCRETE)
def test_equal_rows_of_discrete_data_stay_independent(kind, rng):
    for _ in range(5):
        assert len(Conditions(DISCRETE[kind](rng)).rows) == 300
