"""What unseen rows say about a regression's errors, and about what was forgotten (chapter 17)."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from growlib import bounds, checks
from growlib.certificates.certificates import Certificate
from growlib.certificates.conditions import Conditions, listed
from growlib.certificates.predictors import answers, differences, predictor_of
from growlib.checks import Array


@dataclass(frozen=True, repr=False)
class Interval:
    """A new y lies within `radius` of what `network` predicts, with probability `coverage` or more.

    That probability is an average over samples. For this one sample of `examples`, the share of
    misses is at most `risk`, with probability at least 1 − `delta`. With several outputs, a miss is
    a row in which any of them is further off. Call it on X for the low and the high ends.
    """

    radius: float
    coverage: float
    risk: float
    examples: int
    delta: float
    network: Any
    detail: str
    checked: tuple[str, ...] = ()
    trusted: tuple[str, ...] = ()

    def __call__(self, X: ArrayLike) -> tuple[Array, Array]:
        centre = answers(self.network, X)
        centre = centre[:, 0] if centre.shape[1] == 1 else centre
        return centre - self.radius, centre + self.radius

    def __repr__(self) -> str:
        return (
            f"prediction ± {self.radius:.4g} covers at least {100 * self.coverage:.12g}% on "
            f"average, and misses at most {ceil(1e4 * self.risk) / 1e4:.2%} with probability "
            f"{1 - self.delta:.12g}\n{self.detail}"
        ) + listed(self.checked, self.trusted)


def interval(
    network: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Any = None,
    coverage: float = 0.9,
    delta: float = 0.05,
) -> Interval:
    """An interval around a regression's predictions, which usually holds the true value.

    This is split conformal prediction. From n examples, the radius is the ⌈(n + 1) · coverage⌉-th
    smallest absolute error. If there are too few, it is infinite.

    Parameters
    ----------
    network
        The regression: a network, a fitted estimator, or a function of X.
    X
        Rows that were used neither to train it nor to choose it.
    y
        The true value, or values, for each row.
    groups
        A name for each row's group, such as its patient. One random row of each group is scored.
    coverage
        The share of new values that the interval should hold, on average over samples.
    delta
        The probability, over samples, that the share of misses is above the result's `risk`.

    Returns
    -------
    Interval
        Call it on new rows for the low and the high ends.

    Examples
    --------
    >>> X = np.arange(1.0, 20.0)
    >>> gl.certificates.interval(lambda X: 2 * X, X, 3 * X, coverage=0.9).radius
    18.0
    """
    predictor, delta = predictor_of("network", network), checks.fraction("delta", delta)
    checks.fraction("coverage", coverage, 0.9)
    predicted = checks.rows("the network's output", answers(predictor, X))
    y = checks.table("y", y, predicted.shape[1], "a row for each example")
    checks.same_length(predicted, y)
    conditions = Conditions(X, groups)
    conditions.unseen("the model", predictor)
    errors = np.sort(np.abs(y - predicted).max(axis=1)[conditions.rows])

    n, share = len(errors), Fraction(str(coverage))  # in floats, 100 × 0.55 is above 55
    rank = ceil((n + 1) * share)
    if rank > n:
        radius, risk = np.inf, 0.0
        detail = f"this coverage needs {ceil(share / (1 - share))} examples, and there are {n}"
    else:
        radius = float(errors[rank - 1])
        risk = float(bounds.clopper_pearson.risk_bound(k=n - rank, m=n, delta=delta))
        detail = f"error number {rank} of {n}, from the smallest"
    found = Interval(radius, coverage, risk, n, delta, predictor, detail)
    return conditions.applied_to(found, radius=np.inf, risk=0.0)


def disagreement(
    old: Any, new: Any, X: ArrayLike, *, groups: Any = None, delta: float = 0.05
) -> Certificate:
    """A bound on the share of inputs on which two classifiers differ. It needs no labels.

    Whatever the labels are, the two error rates differ by at most this share, on the distribution
    that X came from. So inputs of the old task bound what `new` has forgotten.

    Parameters
    ----------
    old
        The classifier before the change.
    new
        The classifier after it.
    X
        Rows that played no part in training or choosing either.
    groups
        A name for each row's group, such as its patient. One random row of each group is scored.
    delta
        The probability, over samples, that the bound is wrong.

    Returns
    -------
    Certificate
        Its `risk` is the bound, and its `network` is `new`.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, 200)
    >>> gl.certificates.disagreement(lambda X: X > 0, lambda X: X > 0.1, X).risk < 0.15
    True
    """
    checks.fraction("delta", delta)
    old, new = predictor_of("old", old), predictor_of("new", new)
    differ, conditions = differences(old, new, X), Conditions(X, groups)
    conditions.unseen("old", old)
    conditions.unseen("new", new)
    k, m = int(differ[conditions.rows].sum()), len(conditions.rows)
    risk = float(bounds.clopper_pearson.risk_bound(k=k, m=m, delta=delta))
    found = Certificate(risk, k / m, m, delta, new, "disagreement, taking old to be right")
    return conditions.applied_to(found)
