"""Keep the classes that the sample lacks from being forgotten (chapter 16).

A sample with no example of a class is best fitted by never predicting it. The reference's own
data are gone, so we invent examples: inputs like the sample's that the reference puts in that
class. They say only what the reference believed, not where the class lies in the target task.
"""

import numpy as np
import scipy

from growlib.adaptation.model import ForeignModel, NetworkModel
from growlib.checks import Array, Indices
from growlib.scaling import Scaling

STRIDES = np.geomspace(0.8, 0.1, 60)  # of the walk, in standard deviations
SURE = 5.0  # a lead in log odds that counts as confident


def rehearsed(
    model: NetworkModel | ForeignModel,
    rows: Indices,
    y: Array,
    weights: Array,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array, Array] | None:
    """The features, outputs, targets and weights of invented rows; or None if y lacks no class.

    `rows` are the real ones, with targets y. Several binary outputs are not rehearsed.
    """
    if model.output == "softmax":
        codes, real = np.eye(y.shape[1]), y.argmax(axis=1)
    else:
        codes, real = (
            np.array([[-1.0 if model.output == "tanh" else 0.0], [1.0]]),
            1 * (y[:, 0] > 0),
        )
    missing, present = np.setdiff1d(np.arange(len(codes)), real), len(np.unique(real))
    if not missing.size or codes.shape[1] != y.shape[1]:
        return None
    X = model.movable[rows]
    if not X.size:
        return model.F[:0], model.z[:0], y[:0], weights[:0]

    classes = np.resize(missing, max(60, min(len(X), 300), len(missing)))
    starts = rng.integers(len(X), size=len(classes))
    points, leads = _walk(model, X, starts, rows[starts], classes, rng)

    # Where the reference is wrong about a real row, the rows invented nearby are wrong too.
    # Nearby is four times the volume in which nine real rows in ten have a neighbour.
    stretch = Scaling(X).stretch
    gaps, _ = scipy.spatial.KDTree(X * stretch).query(X[:: 1 + len(X) // 200] * stretch, [2])
    wrong = X[_lead(model.z[rows], real) < 0]
    nearest, _ = scipy.spatial.KDTree(wrong * stretch).query(points * stretch)
    kept = (leads > 0) & (nearest > np.quantile(gaps, 0.9) * 4 ** (1 / X.shape[1]))
    if not kept.any():
        return model.F[:0], model.z[:0], y[:0], weights[:0]

    # The more classes a sample has, the likelier it is that the others are merely rare.
    vote = min(0.8, len(np.unique(classes[kept])) / present**2) * weights.sum()
    each = np.full(kept.sum(), min(weights.mean(), vote / kept.sum()))
    invented = points[kept], rows[starts[kept]]
    return model.features(*invented), model.outputs(*invented), codes[classes[kept]], each


def _walk(
    model: NetworkModel | ForeignModel,
    X: Array,
    starts: Indices,
    rows: Indices,
    classes: Indices,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Inputs that the reference puts in `classes`, found by Metropolis's rule, and their leads.

    Left alone, a walk would settle into a Gaussian that is 1.5 to 10 times as wide as the sample.
    A step that loses some of its class's lead is likely to be refused.
    """
    scaling, floor = Scaling(X), X.min(axis=0) if model.positive else -np.inf
    points, reach = X[starts], rng.permutation(np.geomspace(1.5, 10, len(starts)))[:, None]
    leads = _lead(model.outputs(points, rows), classes).clip(max=SURE)
    for stride in STRIDES:
        noise = reach * scaling.spread * rng.normal(size=points.shape)
        moves = np.sqrt(1 - stride**2) * (points - scaling.centre) + stride * noise
        proposals = np.maximum(scaling.centre + moves, floor)
        proposed = _lead(model.outputs(proposals, rows), classes).clip(max=SURE)
        accepted = proposed + rng.exponential(size=len(points)) > leads
        points[accepted], leads[accepted] = proposals[accepted], proposed[accepted]
    return points, leads


def _lead(z: Array, classes: Indices) -> Array:
    """How far each row's class is ahead of its best rival."""
    scores = z if z.shape[1] > 1 else np.hstack([0 * z, z])
    own = np.arange(scores.shape[1]) == classes[:, None]
    return np.asarray(scores[own] - np.where(own, -np.inf, scores).max(axis=1))
