"""Keep the classes that the target sample lacks from being forgotten (chapter 16).

A sample with no example of a class is best fitted by never predicting it. The reference's own
data are gone, so we invent examples: inputs like the sample's that the reference puts in that
class. They say only what the reference believed, not where the class lies in the target task.
"""

import numpy as np

from growlib.checks import Array, Indices
from growlib.network import Network
from growlib.network.network import class_scores
from growlib.scaling import Scaling

REACH = 1.5  # a missing class lies outside the sample, so search this many times as widely
STEPS = 300
FEWEST = 5  # examples sought for each missing class
SURE = 2.0  # a lead in log odds that counts as confident


def rehearsed(
    reference: Network, X: Array, y: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """X and y, followed by invented examples of each class that y lacks.

    y has a column for each output. A missing class gets as many examples as the average class
    has, or fewer if the reference seldom predicts it. Several binary outputs are not rehearsed.
    """
    output = reference.layers[-1].activation
    if output == "softmax":
        codes, present = np.eye(y.shape[1]), np.unique(y.argmax(axis=1))
    elif y.shape[1] == 1:
        codes = np.array([[-1.0 if output == "tanh" else 0.0], [1.0]])
        present = np.unique(y > 0).astype(int)
    else:
        return X, y
    missing = np.setdiff1d(np.arange(len(codes)), present)
    if not missing.size:
        return X, y

    classes = np.repeat(missing, max(FEWEST, len(X) // len(present)))
    invented = _wander(reference, X, classes, rng)
    found = _lead(class_scores(reference, invented), classes) > 0
    return np.vstack([X, invented[found]]), np.vstack([y, codes[classes[found]]])


def _wander(reference: Network, X: Array, classes: Indices, rng: np.random.Generator) -> Array:
    """Walk from rows of X, by Metropolis's rule, to inputs that the reference puts in `classes`.

    Left alone, a walk would settle into a Gaussian around the sample. A step that loses some of
    its class's lead is likely to be refused, until that lead is as large as is usual in X.
    """
    scaling, scores = Scaling(X), class_scores(reference, X)
    enough = max(SURE, np.median(_lead(scores, scores.argmax(axis=1))))
    has_products = any(layer.kind == "product" for layer in reference.layers)
    floor = X.min(axis=0) if has_products else -np.inf  # product units need positive inputs

    def merit(points: Array) -> Array:
        return np.minimum(_lead(class_scores(reference, points), classes), enough)

    points = X[rng.integers(len(X), size=len(classes))]
    merits = merit(points)
    for stride in np.geomspace(0.8, 0.1, STEPS):
        noise = REACH * scaling.spread * rng.normal(size=points.shape)
        moves = np.sqrt(1 - stride**2) * (points - scaling.centre) + stride * noise
        proposals = np.maximum(scaling.centre + moves, floor)
        proposed = merit(proposals)
        accepted = proposed + rng.exponential(size=len(points)) > merits
        points[accepted], merits[accepted] = proposals[accepted], proposed[accepted]
    return points


def _lead(scores: Array, classes: Indices) -> Array:
    """How far each row's class is ahead of its best rival."""
    own = np.arange(scores.shape[1]) == classes[:, None]
    lead: Array = scores[own] - np.where(own, -np.inf, scores).max(axis=1)
    return lead
