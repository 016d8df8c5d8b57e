"""Keep the classes that the target sample lacks from being forgotten (chapter 16).

A sample with no example of a class is best fitted by never predicting it. The reference's own
data are gone, so we invent examples: inputs like the sample's that the reference puts in that
class. They say only what the reference believed, not where the class lies in the target task.
"""

import numpy as np
import scipy

from growlib.checks import Array, Indices
from growlib.network import Network
from growlib.network.network import class_scores
from growlib.scaling import Scaling

# A missing class lies outside the sample, so search more widely, and now and then much more.
REACH, FAR = 1.5, 5.0
STEPS = 300
FEWEST = 20  # examples sought for each missing class
SURE = 5.0  # a lead in log odds that counts as confident
VOTE = 0.8  # the most that the invented rows may weigh together, against the real ones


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


def with_invented_rows(
    reference: Network, X: Array, y: Array, weights: Array
) -> tuple[Array, Array, Array]:
    """Weigh a rehearsed sample, whose real rows have `weights`, so that no real label is outvoted.

    Where the reference is wrong about a real row, the rows invented nearby are wrong too, and go.
    Nearby is four times the volume in which nine real rows in ten have a neighbour.
    """
    real = len(weights)
    if len(X) == real:
        return X, y, weights
    classes = y.argmax(axis=1) if y.shape[1] > 1 else y[:, 0] > 0
    wrong = class_scores(reference, X[:real]).argmax(axis=1) != classes[:real]
    points = (X - X[:real].mean(axis=0)) * Scaling(X[:real]).stretch
    gaps, _ = scipy.spatial.KDTree(points[:real]).query(points[:real][:: 1 + real // 200], [2])
    nearest, _ = scipy.spatial.KDTree(points[:real][wrong]).query(points[real:])
    nearby = np.quantile(gaps, 0.9) * 4 ** (1 / X.shape[1])
    kept = np.append(np.full(real, True), nearest > nearby)
    # The more classes a sample has, the likelier it is that the others are merely rare.
    invented, present = classes[kept][real:], len(np.unique(classes[:real]))
    vote = min(VOTE, len(np.unique(invented)) / present**2) * weights.sum()
    each = min(weights.mean(), vote / max(len(invented), 1))
    return X[kept], y[kept], np.append(weights, np.full(len(invented), each))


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
    merits, reach = merit(points), np.where(np.arange(len(points)) % 4, REACH, FAR)[:, None]
    for stride in np.geomspace(0.8, 0.1, STEPS):
        noise = reach * scaling.spread * rng.normal(size=points.shape)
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
