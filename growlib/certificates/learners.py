"""Two certificates that run the training themselves, and so hold for any learner (chapter 17)."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from growlib import bounds, checks
from growlib.certificates import predictors
from growlib.certificates.certificates import Certificate, tested
from growlib.certificates.classes import classes_of
from growlib.certificates.conditions import Conditions
from growlib.certificates.predictors import mistakes, predictor_of, refuse_regression, take
from growlib.checks import Indices, Mask, Seed
from growlib.network import Network

Learner = Callable[[Any, Any], Any]

TOO_FEW = (ValueError, IndexError, ArithmeticError)  # how a learner fails on one row or one class
PLENTY = 10  # rows; a learner that has refused every set up to this size is taken to be broken
ONLY_ITS_ROWS = "learn must use only the rows that it is given, and a reference made without any"


def split(
    learn: Learner,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Any = None,
    delta: float = 0.05,
    test_share: float = 0.5,
    rng: Seed = None,
) -> Certificate:
    """A classifier trained on a random part of the sample, and a bound from the other part.

    Choose `rng` and `test_share` before you see any result.

    Parameters
    ----------
    learn
        It returns a network, a result with a `.network`, a fitted estimator or a function of X.
        It must see nothing of the sample but the rows that it is given.
    X
        The whole sample.
    y
        The class of each row.
    groups
        A name for each row's group, such as its patient. A group goes whole to one side, as do a
        row and its copies. One random row of each test group is scored.
    delta
        The probability, over samples, that the bound is wrong.
    test_share
        The share of the examples that is held out.
    rng
        The source of the random split.

    Returns
    -------
    Certificate
        With `by_class`, `gain_over_constant` and `test_rows`. It is about its `network`, so use
        that one: training again on all the rows makes another.

    Examples
    --------
    >>> def learn(X, y):
    ...     return lambda new: new >= X[y].min()
    >>> X = np.random.default_rng(0).uniform(-1, 1, 200)
    >>> certificate = gl.certificates.split(learn, X, X > 0, rng=0)
    >>> certificate.risk < 0.1, len(certificate.test_rows)
    (True, 100)
    """
    _check(learn, delta)
    X, y = predictors.sample(X, y)
    checks.fraction("test_share", test_share, 0.5)
    conditions = Conditions(X, groups)
    if (m := len(conditions.rows)) < 2:
        raise ValueError(
            "X has 1 example, counting copies and groups once; a split needs at least 2"
        )
    n = int(np.clip(round(test_share * m), 1, m - 1))
    order = checks.generator(rng).permutation(m)  # a file may be sorted
    turn = order.argsort()[conditions.example_of]  # the place of each row's example in that order
    test, train = conditions.rows[order[:n]], turn.argsort(kind="stable")[np.sum(turn < n) :]
    predictor = predictor_of("what learn returns", learn(take(X, train), take(y, train)))
    refuse_regression(predictor, y)
    found = tested(predictor, X, y, test, delta)
    conditions.unseen("the model", predictor, ONLY_ITS_ROWS, given=train)
    detail = f"trained on {m - n} examples, then {found.detail}"
    return conditions.applied_to(replace(found, detail=detail))


def compression(
    learn: Learner,
    X: ArrayLike,
    y: ArrayLike,
    *,
    start: Any = None,
    groups: Any = None,
    delta: float = 0.05,
    max_picks: int = 100,
) -> Certificate:
    """A classifier trained on a few picked examples, and a bound that grows with their number.

    This is Pick-to-Learn (Paccagnan, Campi and Garatti 2023). It begins with `start` and an empty
    set T. While an example outside T is misclassified, the worst one joins T, and `learn` is run on
    T alone, in the sample's order. Every wrong label joins T, so with noisy labels use `split`.

    Parameters
    ----------
    learn
        It returns a network, a result with a `.network`, a fitted estimator or a function of X.
        It must see nothing of the sample but the rows that it is given. If it refuses a set, as
        many learners refuse one row or one class, the last predictor stays.
    X
        The whole sample.
    y
        The class of each row.
    start
        The first predictor, which must not have seen the sample.
    groups
        A name for each row's group, such as its patient. One random row of each group is used.
    delta
        The probability, over samples, that the bound is wrong.
    max_picks
        The most rounds to run, chosen in advance. Each mistake that then remains is paid for as a
        member of T is. Those examples and T are enough to replay the whole run, so the bound of
        Campi and Garatti still holds.

    Returns
    -------
    Certificate
        It is about its `network`, and its `picked` lists T.

    Examples
    --------
    >>> def learn(X, y):
    ...     return lambda new: new >= X[y].min()
    >>> X = np.random.default_rng(0).uniform(-1, 1, 200)
    >>> certificate = gl.certificates.compression(learn, X, X > 0, start=lambda X: X > 0.5)
    >>> certificate.risk < 0.1, len(certificate.picked) < 10
    (True, True)
    """
    _check(learn, delta)
    X, y = predictors.sample(X, y)
    conditions = Conditions(X, groups)
    rows = conditions.rows
    X, y, m = take(X, rows), take(y, rows), len(rows)
    max_picks = checks.count("max_picks", max_picks, least=0 if start is not None else 1)
    predictor, refusal, learned = None, None, False
    _, classes = classes_of(None, y)
    wrong: Mask = np.ones(m, dtype=bool)  # until there is a predictor
    if start is not None:
        predictor = predictor_of("start", start)
        refuse_regression(predictor, y)
        wrong, margins = mistakes(predictor, X, y)
        conditions.unseen("start", predictor, "start from one made without this sample")
        if conditions.faults:
            void = Certificate(1.0, float(wrong.mean()), m, delta, predictor, "")
            return conditions.applied_to(void)

    picked: list[int] = []
    outside = np.ones(m, dtype=bool)
    while (wrong & outside).any() and len(picked) < max_picks:
        if predictor is None:  # the worst is of the class that T has least of
            margins = np.bincount(classes[picked], minlength=m)[classes].astype(np.float64)
        candidates = np.flatnonzero(wrong & outside)
        picked.append(int(candidates[margins[candidates].argmin()]))
        outside[picked[-1]] = False
        result = _attempt(learn, X, y, np.flatnonzero(~outside))
        if isinstance(result, Exception):
            refusal = result
            continue
        predictor, learned = result, True
        refuse_regression(predictor, y)
        wrong, margins = mistakes(predictor, X, y)

    detail = f"compression to {len(picked)} examples"
    if refusal and not learned:
        if predictor is None or (len(picked) >= PLENTY and np.ptp(classes[picked])):
            raise refusal
        detail += f", which learn refused ({refusal}), so this is start"
    if left := int((wrong & outside).sum()):
        detail += f", stopped with {left} more wrong (if labels are noisy, use split)"
    risk = float(bounds.campi_garatti.risk_bound(k=len(picked) + left, m=m, delta=delta))
    if picked and outside.any():
        conditions.unseen("the model", predictor, ONLY_ITS_ROWS, given=rows[picked])
    if isinstance(predictor, Network):  # every row had a say in which were picked
        predictor = predictor.shaped_by(conditions.X, "compression")
    found = Certificate(risk, float(wrong.mean()), m, delta, predictor, detail)
    return conditions.applied_to(replace(found, picked=tuple(rows[picked].tolist())))


def _attempt(learn: Learner, X: Any, y: Any, T: Indices) -> Any:
    """The predictor learned from the rows T, or the learner's refusal, which depends on T alone."""
    try:
        predictor = predictor_of("what learn returns", learn(take(X, T), take(y, T)))
        predictors.answers(predictor, take(X, T))  # some, like nearest neighbours, object only now
    except TOO_FEW as refusal:
        return refusal
    return predictor


def _check(learn: Learner, delta: float) -> None:
    checks.fraction("delta", delta)
    if not callable(learn) or hasattr(learn, "architecture"):
        raise TypeError(
            "learn must be a function of X and y, such as estimator.fit or "
            f"lambda X, y: gl.adapt(reference, X, y, rng=0); found {type(learn).__name__}"
        )
