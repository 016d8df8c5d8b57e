import os
from pathlib import Path

import numpy as np
import pytest

import growlib as gl
from growlib import pruning, tasks
from growlib.tasks import monks

MONKS = Path(os.environ.get("MONKS", Path(__file__).parents[3] / "shared/data/monks"))
needs_the_files = pytest.mark.skipif(not MONKS.exists(), reason="set MONKS to the original files")


def attributes(row):
    """Read a row back into the values of a1 to a6, by the inputs' names."""
    names = [name for name, on in zip(monks.INPUTS, row, strict=True) if on]
    assert [name[:2] for name in names] == ["a1", "a2", "a3", "a4", "a5", "a6"]
    return tuple(int(name[-1]) for name in names)


def test_every_case_appears_once_in_order_with_the_class_of_the_rule():
    X, y = monks.everything()
    cases = [attributes(row) for row in X]
    assert cases == sorted(set(cases))
    assert (len(cases), cases[0], cases[-1]) == (432, (1,) * 6, (3, 3, 2, 3, 4, 2))
    assert y.tolist() == [1 if a[0] == a[1] or a[4] == 1 else -1 for a in cases]
    assert y.sum() == 0  # 1/3 + 1/4 − 1/12 of the cases are positive


def test_a_sample_holds_different_cases_with_their_own_classes():
    truth = {tuple(row): label for row, label in zip(*monks.everything(), strict=True)}
    X, y = monks.sample(rng=0)
    assert len(np.unique(X, axis=0)) == 124
    assert y.tolist() == [truth[tuple(row)] for row in X]
    assert np.array_equal(X, monks.sample(rng=0)[0])
    assert not np.array_equal(X, monks.sample(rng=1)[0])


@pytest.mark.parametrize(("m", "message"), [(433, "at most 432"), (0, "at least 1")])
def test_an_impossible_sample_is_refused(m, message):
    with pytest.raises(ValueError, match=message):
        monks.sample(m)


def original(name):
    """The rows of `everything` that a file lists, and their classes, which it gives first."""
    table = np.loadtxt(MONKS / name, delimiter=",", dtype=int)
    X, _ = monks.everything()
    row_of = {attributes(row): i for i, row in enumerate(X)}
    return np.array([row_of[tuple(case)] for case in table[:, 1:]]), 2 * table[:, 0] - 1


@needs_the_files
@pytest.mark.parametrize(("name", "size"), [("monks-1.train", 124), ("monks-1.test", 432)])
def test_the_rule_agrees_with_the_original_files(name, size):
    rows, classes = original(name)
    assert len(set(rows)) == size
    assert np.array_equal(monks.everything()[1][rows], classes)


@needs_the_files
@pytest.mark.slow
def test_the_surgeon_keeps_20_parameters_perfect_on_the_original_split():
    (cases, classes), (rows, y) = monks.everything(), original("monks-1.train")
    starts = [gl.mlp([17, 3, 1], output="tanh", rng=seed) for seed in range(20)]
    fits = gl.train_many(starts, [cases[rows]] * 20, [y] * 20, weight_decay=1e-4)
    before = [fit.network for fit in fits if tasks.misses(fit.network(cases), classes) == 0]
    after = [pruning.prune(network, cases[rows], y, keep=20).network for network in before]
    still = sum(tasks.misses(network(cases), classes) == 0 for network in after)
    assert len(before) >= 10
    assert still > 0.75 * len(before)
