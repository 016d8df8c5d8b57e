"""Match the labels of a sample to the outputs of a network.

A softmax has an output for each class. A single tanh or logistic output has two classes, the
low one first.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from growlib import checks
from growlib.checks import Array
from growlib.network import Architecture, Network

Labels = NDArray[Any]

# Scores for the low and the high class, as multiples of z, whose softmax is the output's own.
TWO_SCORES = {"logistic": np.array([-0.5, 0.5]), "tanh": np.array([-1.0, 1.0])}


def class_scores(network: Network, X: Array) -> Array:
    """A column for each class, whose softmax is the network's probabilities."""
    z = network.preactivation(X)
    return z if z.ndim == 2 else z[:, None] * TWO_SCORES[network.layers[-1].activation]


def own_labels(network: Network) -> Labels:
    """What a network calls its classes when nobody has named them."""
    output = network.layers[-1]
    if output.activation == "softmax":
        return np.arange(output.units)
    if output.activation in TWO_SCORES and output.units == 1:
        return np.array([-1, 1] if output.activation == "tanh" else [0, 1])
    raise ValueError(
        "a classifier's reference must end in a softmax, or in one tanh or logistic unit; "
        f"found {output.units} {output.activation}"
    )


def known_labels(own: Labels, names: ArrayLike | None, y: Labels) -> Labels:
    """The label of each of a model's classes: its `names`, or else its `own` if y uses them."""
    if names is None:
        # To guess would be to risk reading the labels 1, 2, 3 as two old classes and a new one.
        if not set(y.tolist()) <= set(own.tolist()):
            raise ValueError(
                f"y has the labels {np.unique(y).tolist()}, but the reference's outputs stand for "
                f"{own.tolist()}; pass reference_classes, a label for each of those in order"
            )
        return own.astype(bool) if y.dtype == bool and own.tolist() == [0, 1] else own
    known = np.asarray(names)
    if known.shape != own.shape or len(np.unique(known)) < len(own):
        raise ValueError(
            f"the reference's output has {len(own)} classes, so it needs {len(own)} different "
            f"labels; found {known.tolist()}"
        )
    both = f"y has the labels {np.unique(y).tolist()} and the reference has {known.tolist()}"
    words = isinstance(known[0], str)
    if _may_be_codes(y, known):
        cure = "make both strings" if words else "if they are new classes, pass y as floats"
        raise ValueError(
            f"{both}. cross_val_predict, VotingClassifier and StackingClassifier recode the sorted "
            "labels as 0, 1, ... before they fit. Under those, give the code of each of the "
            f"reference's classes, as in reference_classes={list(range(len(known)))}. "
            f"Otherwise, {cure}"
        )
    if words != isinstance(y[0], str):
        raise ValueError(f"{both}; make both strings, or both numbers")
    return known


def _may_be_codes(y: Labels, known: Labels) -> bool:
    """Whether y could be 0, 1, ... in place of other labels, and so pass for new classes."""
    found, old = set(y.tolist()), set(known.tolist())
    codes = set(range(max(len(found), len(old))))
    counted = y.dtype.kind in "iu" and len(found) > 1 and found <= codes
    return counted and not found <= old and old != set(range(len(old)))


def refuse_shifted_codes(known: Labels, y: Labels, scores: Callable[[], Array]) -> None:
    """If y lacks a class, a wrapper's codes 0, 1, ... look like labels, but are other classes.

    Only the reference's own answers can show that: they then name those classes, in order.
    """
    found = np.unique(y).tolist()
    numbered = known.tolist() == list(range(len(known))) and y.dtype.kind in "iu"
    if not (numbered and 1 < len(found) < len(known) and found == list(range(len(found)))):
        return
    said = scores().argmax(axis=1)
    meant = np.array([np.bincount(said[y == code]).argmax() for code in found])
    if np.all(np.diff(meant) > 0) and meant.tolist() != found and np.mean(meant[y] == said) > 0.5:
        raise ValueError(
            f"y has the labels {found}, but the reference takes those rows for {meant.tolist()}. "
            "cross_val_predict, VotingClassifier and StackingClassifier recode the labels so. "
            "Under those, give the code of each of the reference's classes in reference_classes, "
            "with further numbers for those that y lacks. If y is as you meant it, pass "
            f"reference_classes={known.tolist()}"
        )


def reordering(known: Labels, classes: Labels) -> Array:
    """The matrix that turns scores for the `known` classes into scores for `classes`.

    A new class gets the mean of the old scores, which leaves every decision as it was.
    """
    same = known[:, None] == classes
    return np.asarray(np.where(same.any(axis=0), same, 1 / len(known)))


def weights(class_weight: Any, y: Labels, sample_weight: Array) -> Array:
    """Each row's weight, times that of its class."""
    found, which = np.unique(y, return_inverse=True)
    if isinstance(class_weight, dict):
        if not set(class_weight) & set(found.tolist()):
            raise ValueError(f"class_weight names none of the labels of y, {found.tolist()}")
        return np.asarray([class_weight.get(label, 1.0) for label in y.tolist()] * sample_weight)
    checks.choice("class_weight", class_weight, {"balanced": None})
    return np.asarray(sample_weight / np.bincount(which, sample_weight).clip(1e-300)[which])


def with_classes(network: Network, known: Labels, classes: Labels) -> Network:
    """Rewrite the output layer, whose classes are `known`, so that they are `classes` in order."""
    if known.tolist() == classes.tolist():
        return replace(network, labels=tuple(classes))
    *hidden, output = network.layers
    if output.kind != "quasi-linear":
        raise ValueError(f"cannot add or reorder the classes of a {output.kind} output")
    *matrices, scores = network.architecture.split(network.parameters)
    if output.units == 1 and known.tolist() == classes.tolist()[::-1]:
        reversed_scores = np.concatenate([*matrices, -scores], axis=None)
        return replace(network, parameters=reversed_scores, labels=tuple(classes))
    if output.units == 1:
        scores = TWO_SCORES[output.activation][:, None] * scores
    rows = reordering(known, classes).T @ scores
    layers = (*hidden, replace(output, units=len(classes), activation="softmax"))
    *masks, _ = network.architecture.split(network.trainable)
    return replace(
        network,
        architecture=Architecture(network.n_inputs, layers),
        parameters=np.concatenate([*matrices, rows], axis=None),
        trainable=np.concatenate([*masks, np.ones(rows.shape, dtype=bool)], axis=None),
        labels=tuple(classes),
    )


def encoded(network: Network, classes: Labels, y: Labels) -> Array:
    """The labels y as targets for a network whose classes are the sorted `classes`."""
    positions = np.searchsorted(classes, y)
    codes = np.eye(len(classes)) if network.n_outputs > 1 else own_labels(network).astype(float)
    targets: Array = codes[positions]
    return targets
