"""The class of each row, and a bound on the error rate within each class."""

from typing import Any, NamedTuple

import numpy as np

from growlib import bounds
from growlib.certificates import predictors
from growlib.checks import Indices, Mask
from growlib.network import Network

SHOWN = 5  # the most classes that a certificate prints


class ClassRisk(NamedTuple):
    """The model got `wrong` of the `examples` with this `label`, and their `risk` is bounded."""

    label: Any
    risk: float
    wrong: int
    examples: int


def classes_of(predictor: Any, y: Any) -> tuple[list[Any], Indices]:
    """The distinct labels in y, and each row's position among them.

    A one-hot row is labelled by its column, and a row of several binary outputs by a tuple.
    """
    values, given = predictors.columns("y", y), np.asarray(y)
    if given.dtype.kind in "biu":
        values = given.reshape(values.shape)
    if values.dtype.kind != "U":
        if values.shape[1] > 1 and np.isin(values, (0, 1)).all() and (values.sum(1) == 1).all():
            values = values.argmax(axis=1, keepdims=True)
        elif _reads_signs(predictor) and len(np.unique(values)) > len(np.unique(values > 0)):
            values = np.where(values > 0, 1, -1)
    distinct, classes = np.unique(values, axis=0, return_inverse=True)
    return [row[0] if len(row) == 1 else tuple(row) for row in distinct.tolist()], classes.ravel()


def class_risks(
    labels: list[Any], classes: Indices, wrong: Mask, delta: float
) -> tuple[ClassRisk, ...]:
    """A held-out bound for each class. All hold together with probability at least 1 − delta.

    Given the labels, the rows of one class are independent draws from it. So the classes that
    have rows share delta equally, and any other has the bound 1.
    """
    m = np.bincount(classes, minlength=len(labels))
    k = np.bincount(classes[wrong], minlength=len(labels))
    risks, present = np.ones(len(labels)), m > 0
    risks[present] = bounds.clopper_pearson.risk_bound.sweep(
        k=k[present], m=m[present], delta=delta / present.sum()
    )
    return tuple(map(ClassRisk, labels, risks.tolist(), k.tolist(), m.tolist()))


def described(classes: tuple[ClassRisk, ...]) -> str:
    """A line for each of the classes that were missed most often, and one for all the rest."""
    worst = sorted(classes, key=lambda c: (c.wrong / max(c.examples, 1), c.risk), reverse=True)
    lines = [
        f"class {c.label!r}: risk <= {rounded_up(c.risk)} ({c.wrong} of {c.examples} wrong)"
        for c in worst[:SHOWN]
    ]
    if rest := worst[SHOWN:]:
        highest = rounded_up(max(c.risk for c in rest))
        lines.append(f"the other {len(rest)}: risk <= {highest} (see by_class)")
    return "".join(f"\n  {line}" for line in lines)


def rounded_up(risk: float) -> str:
    """A risk to four decimal places, so that the printed bound still holds."""
    return f"{np.ceil(1e4 * risk) / 1e4:g}"


def _reads_signs(predictor: Any) -> bool:
    if not isinstance(predictor, Network):
        return False
    return not predictor.labels and predictor.layers[-1].activation != "softmax"
