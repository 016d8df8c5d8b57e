"""Read the answers of any predictor: a network, an estimator, or a plain function.

A network's class follows from its output's activation. An estimator or a function answers with
labels, which are right if they equal y. It may give a score instead only if y is a sign, such as
±1, and then the score's sign is the class. Anything else is refused, probabilities included.
"""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from growlib import checks
from growlib.checks import Array, Indices, Mask
from growlib.network import Network
from growlib.rows import as_table
from growlib.training.objective import check_classes

LABELS = "make it return the labels of y, as by p >= 0.5 or p.argmax(axis=1) for probabilities"
REGRESSION = "for a regression, use certificates.interval"


def predictor_of(name: str, value: Any) -> Any:
    """The network of a fit or other result; or a copy of an estimator, safe from a later `fit`."""
    predictor = getattr(value, "network", value)
    if hasattr(getattr(predictor, "__self__", predictor), "predict"):
        return deepcopy(predictor)
    if not callable(predictor):
        raise TypeError(
            f"{name} must be a Network, a result with a .network, a fitted estimator or a "
            f"function of X; found {type(value).__name__}"
        )
    return predictor


def sample(X: Any, y: Any) -> tuple[Any, Any]:
    """X and y in a form whose rows `take` can pick."""
    X, y = as_table("X", X), as_table("y", y)
    checks.same_length(range(X.shape[0]), y)
    return X, y


def take(values: Any, rows: Indices) -> Any:
    """A copy of these rows, which a learner is free to overwrite."""
    return values.iloc[rows].copy() if hasattr(values, "iloc") else values[rows]


def answers(predictor: Any, X: Any) -> NDArray[Any]:
    """What the predictor says, with a row for each row of X."""
    X = as_table("X", X)
    said = np.asarray(getattr(predictor, "predict", predictor)(X.copy()))
    if said.ndim not in (1, 2) or len(said) != X.shape[0]:
        raise ValueError(
            f"the predictor must answer each of the {X.shape[0]} rows, but gave shape {said.shape}"
        )
    return columns("the predictor's output", said)


def mistakes(predictor: Any, X: Any, y: Any) -> tuple[Mask, Array]:
    """Which examples it gets wrong, and a margin for each that is lowest for the worst."""
    X, y = sample(X, y)
    y = columns("y", y)
    if isinstance(predictor, Network):
        return _mistakes_of_scores(_scores(predictor, X), *targets(predictor, y))
    said = answers(predictor, X)
    if _words(said) != _words(y):
        raise ValueError(
            f"the predictor answers {said[0].tolist()} where y has {y[0].tolist()}; "
            "make both words, or both numbers"
        )
    if said.shape != y.shape:
        raise ValueError(f"the predictor gave shape {said.shape}, but y has {y.shape}; {LABELS}")
    if not _words(y) and not (_whole(said) and _whole(y)):
        # Where y is all 1, it may be coded as 0 or 1, and the answers may be probabilities.
        ambiguous = (y == 1).all() and said.min() >= 0 and said.max() <= 1
        if ambiguous or not _signs(y):
            raise ValueError(
                f"the predictor answers {said[0].tolist()} where y has {y[0].tolist()}, which are "
                f"not both classes; {LABELS}, or, {REGRESSION}"
            )
        return _mistakes_of_scores(said, y, False)
    differ = (said != y).any(axis=1)
    if y.shape[1] == 1 and hasattr(predictor, "predict_proba") and hasattr(predictor, "classes_"):
        return differ, (predictor.predict_proba(X.copy()) * _one_hot(y, predictor.classes_)).sum(1)
    return differ, np.zeros(len(y))


def targets(network: Network, y: NDArray[Any]) -> tuple[Array, bool]:
    """y with a column for each output, and whether they are the rival classes of a softmax.

    If the network has `labels` of the same kind as y, words or numbers, then y holds labels. One
    that it lacks becomes a row of NaN, which is always a mistake. Otherwise y is coded as the
    output is.
    """
    output, k = network.layers[-1].activation, network.n_outputs
    rivals, labels = output == "softmax", network.labels or ()
    if (
        labels
        and isinstance(labels[0], str) == _words(y)
        and y.shape[1] == 1
        and (rivals or k == 1)
    ):
        hot = _one_hot(y, labels)
        known = hot.any(axis=1, keepdims=True)
        if not (known.all() or rivals or _words(y)) and _is_coded_for(output, y):
            raise ValueError(
                f"y is coded as a {output} output is, but the network's labels are {labels}; "
                "give y as those labels"
            )
        return np.where(known, hot[:, -k:], np.nan), rivals
    if _words(y):
        raise ValueError(
            f"y must hold real numbers, but has {y[0].tolist()}, and the network has no labels; "
            "code the classes as its output does, or use a GrowingClassifier"
        )
    if rivals and y.shape[1] == 1 and np.isin(y, np.arange(k)).all():
        y = _one_hot(y, np.arange(k))
    y = checks.table("y", y, k, "a row for each example")
    check_classes("y", y, "tanh" if output in ("linear", "step") else output, "a certificate")
    return y, rivals


def refuse_regression(predictor: Any, y: Any) -> None:
    """Raise ValueError if a linear output is given a quantity, whose sign is no class."""
    linear = isinstance(predictor, Network) and predictor.layers[-1].activation == "linear"
    if linear and not _words(y := columns("y", y)) and not _signs(y):
        raise ValueError(
            f"y has {len(np.unique(y))} values from {y.min():g} to {y.max():g}, but the classes of "
            f"a linear output are one negative and one positive value; {REGRESSION}"
        )


def differences(old: Any, new: Any, X: Any) -> Mask:
    """The rows on which two classifiers give different classes."""
    networks = isinstance(old, Network) and isinstance(new, Network)
    if not networks or (old.labels and new.labels):
        a, b = _labels("old", old, X), _labels("new", new, X)
    else:
        a, b = _positions(old, X), _positions(new, X)
        linear = "linear" in (old.layers[-1].activation, new.layers[-1].activation)
        if linear and not np.ptp(np.vstack([a, b]), axis=0).any():
            raise ValueError(
                "old and new never change sign on X, so they look like regressions, and the class "
                "of a linear output is its sign; try certificates.interval(new, X, old(X))"
            )
    if a.shape != b.shape or _words(a) != _words(b):
        raise ValueError(
            f"old answers {a[0].tolist()} where new answers {b[0].tolist()}; they need the same "
            "kind of classes"
        )
    return np.asarray((a != b).any(axis=1))


def wrong(z: Array, y: Array, rivals: bool) -> Mask:
    """The mistakes of scores z, (..., examples, outputs): by argmax if `rivals`, or by sign."""
    if rivals:
        return np.asarray(y[np.arange(len(y)), z.argmax(axis=-1)] != 1)
    return np.asarray((((z >= 0) != (y > 0)) | np.isnan(y)).any(axis=-1))


def _mistakes_of_scores(z: Array, y: Array, rivals: bool) -> tuple[Mask, Array]:
    if rivals:
        return wrong(z, y, rivals), np.where(y == 1, z, -np.inf).max(axis=1) - z.max(axis=1)
    return wrong(z, y, rivals), np.where(y > 0, z, -z).min(axis=1)


def _scores(network: Network, X: Any) -> Array:
    if network.layers[-1].activation == "relu":
        raise ValueError("a relu output is never negative, so its sign is not a class")
    z = checks.floats("the network's output", network.preactivation(X))
    return z.reshape(len(z), -1)


def _positions(network: Network, X: Any) -> Indices:
    z, rivals = _scores(network, X), network.layers[-1].activation == "softmax"
    return np.asarray(z.argmax(axis=1, keepdims=True) if rivals else z >= 0, dtype=np.intp)


def _labels(name: str, predictor: Any, X: Any) -> NDArray[Any]:
    if isinstance(predictor, Network):
        positions = _positions(predictor, X)
        if predictor.labels and positions.shape[1] == 1:
            return np.array(predictor.labels)[positions]
        numbered = predictor.layers[-1].activation in ("softmax", "logistic")
        return positions if numbered else 2 * positions - 1
    said = answers(predictor, X)
    if not (_words(said) or _whole(said) or _signs(said)):
        raise ValueError(f"{name} must return classes, but gave {said[0].tolist()} and the like")
    return np.sign(said) if not _words(said) and not _whole(said) else said


def columns(name: str, values: Any) -> NDArray[Any]:
    """Words, or else checked numbers, as an (n, k) array."""
    array = np.asarray(values)
    is_word = [isinstance(v, str) for v in array.flat] if array.dtype == object else []
    if any(is_word) and not all(is_word):
        odd = array.flat[is_word.index(False)]
        raise ValueError(f"{name} holds {odd!r} among its words; every label must be a word")
    if array.dtype.kind == "U" or any(is_word):
        return array.astype(str).reshape(len(array), -1)
    return checks.rows(name, values)


def _one_hot(y: NDArray[Any], classes: Any) -> Array:
    return np.asarray(y.astype(object) == np.array(classes, dtype=object), dtype=float)


def _is_coded_for(output: str, y: Array) -> bool:
    return bool(np.isin(y, (0, 1)).all()) if output == "logistic" else _signs(y)


def _words(values: NDArray[Any]) -> bool:
    return values.dtype.kind == "U"


def _whole(values: Array) -> bool:
    return np.array_equal(values, values.round())


def _signs(y: Array) -> bool:
    """Whether y has at most one negative and one positive value, and nothing else."""
    return bool(y.all()) and len(np.unique(y)) == len(np.unique(np.sign(y)))
