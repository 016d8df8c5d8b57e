"""Is a new classifier better than an old one, or than a constant answer? (chapter 17)"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.certificates import predictors
from growlib.certificates.classes import SHOWN, classes_of
from growlib.certificates.conditions import Conditions, listed
from growlib.certificates.gain import against_best_constant, gain_bound, verdict
from growlib.checks import Mask


@dataclass(frozen=True, repr=False)
class Improvement:
    """With probability at least 1 − `delta`, the error rate has fallen by at least `gain`.

    Attributes
    ----------
    gain
        A lower bound on the old error rate minus the new. If negative, it limits the harm done.
    wins, losses
        The examples that only the new model got right, and that only the old one did.
    examples
        The number of rows scored. Copies count once, and so does a group.
    delta
        The probability that the bound is wrong.
    rival
        What the new model was compared with.
    detail
        What the bound rests on, or why it is void.
    checked, trusted
        The conditions that were checked, and those that could not be. If one is seen to fail,
        there is a warning, and `gain` is −1.
    """

    gain: float
    wins: int
    losses: int
    examples: int
    delta: float
    rival: str
    detail: str
    checked: tuple[str, ...] = ()
    trusted: tuple[str, ...] = ()

    @property
    def proved(self) -> bool:
        """Whether `gain` is positive. If not, the new model may still be the better one."""
        return self.gain > 0

    def __repr__(self) -> str:
        return (
            f"{verdict(self.gain, self.rival)}, with probability {1 - self.delta:.12g}\n"
            f"{self.detail}: of {self.examples} examples, only new is right on {self.wins}, "
            f"and only old on {self.losses}"
        ) + listed(self.checked, self.trusted)


def improvement(
    old: Any, new: Any, X: ArrayLike, y: ArrayLike, *, groups: Any = None, delta: float = 0.05
) -> Improvement:
    """A lower bound on how far the error rate falls from classifier `old` to classifier `new`.

    Mistakes that the two share cancel, so this needs fewer labels than a bound for each would.

    Parameters
    ----------
    old
        The classifier to beat. A label of y stands for always giving that answer; choose it
        without looking at y. None stands for the best constant answer, whichever that is.
    new
        The classifier that should be better.
    X
        Rows that played no part in training or choosing either model, such as the `test_rows`
        of a `split`.
    y
        The class of each row.
    groups
        A name for each row's group, such as its patient. One random row of each group is scored.
    delta
        The probability, over samples, that the bound is wrong.

    Returns
    -------
    Improvement
        Its `gain` is the bound, and `proved` says whether that is positive.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, 200)
    >>> found = gl.certificates.improvement(lambda X: X > 0.3, lambda X: X > 0.05, X, X > 0)
    >>> found.proved, found.losses
    (True, 0)
    >>> gl.certificates.improvement(None, lambda X: X > 0.9, X, X > 0).proved
    False
    """
    new, delta = predictors.predictor_of("new", new), checks.fraction("delta", delta)
    X, y = predictors.sample(X, y)
    conditions = Conditions(X, groups)
    rows = conditions.rows
    new_wrong = _mistakes("new", new, X, y)[rows]
    labels, classes = classes_of(new, y)
    if old is None:
        rival = "the best constant answer"
        gain, wins, losses = against_best_constant(new_wrong, classes[rows], delta)
    else:
        if np.isscalar(old) or isinstance(old, tuple):
            position = _position(old, labels)
            rival, old_wrong = f"always answering {labels[position]!r}", classes[rows] != position
        else:
            old = predictors.predictor_of("old", old)
            rival, old_wrong = "the old model", _mistakes("old", old, X, y)[rows]
            conditions.unseen("old", old)
        wins, losses = int(np.sum(old_wrong & ~new_wrong)), int(np.sum(new_wrong & ~old_wrong))
        gain = gain_bound(wins, losses, len(rows), delta)
    conditions.unseen("new", new)
    found = Improvement(gain, wins, losses, len(rows), delta, rival, "held out")
    return conditions.applied_to(found, gain=-1.0)


def _mistakes(name: str, predictor: Any, X: Any, y: Any) -> Mask:
    """The rows that a classifier gets wrong. A regression is refused, even of whole numbers."""
    tags = getattr(predictor, "__sklearn_tags__", None)
    if tags and tags().estimator_type == "regressor" and len(np.unique(y)) > 2:
        raise ValueError(
            f"{name} is a regressor, but improvement compares the error rates of classifiers; "
            "for a regression, use certificates.interval"
        )
    predictors.refuse_regression(predictor, y)
    return predictors.mistakes(predictor, X, y)[0]


def _position(label: Any, labels: list[Any]) -> int:
    label = label.item() if isinstance(label, np.generic) else label
    if label not in labels:
        raise ValueError(
            f"old is the constant {label!r}, which is not in y; give one of its labels, such as "
            f"{labels[:SHOWN]}, or None for the best constant"
        )
    return labels.index(label)
