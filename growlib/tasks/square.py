"""The tasks of Li (2008, chapter 4), on the square [−1, 1]², and how they are scored."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array, Seed


def disc(X: ArrayLike) -> Array:
    """−0.9 within 0.5 of the origin and 0.9 outside (Li's Eq 4.1)."""
    return np.where(np.hypot(*_coordinates(X)) > 0.5, 0.9, -0.9)


def half_disc(X: ArrayLike) -> Array:
    """−0.9 on the upper half of the disc and 0.9 elsewhere (Eq 4.2)."""
    _, x1 = _coordinates(X)
    return np.where(x1 < 0, 0.9, disc(X))


def trough(X: ArrayLike) -> Array:
    """s², where s = x₀ + x₁ (Eq 4.3)."""
    s: Array = _coordinates(X).sum(axis=0)
    return s**2


def stepped_trough(X: ArrayLike) -> Array:
    """s² + sign(s), where s = x₀ + x₁ (Eq 4.4)."""
    s: Array = _coordinates(X).sum(axis=0)
    return s**2 + np.sign(s)


def sample(
    rule: Callable[[Array], Array], n: int, rng: Seed = None, *, noise: float = 0.0
) -> tuple[Array, Array]:
    """Draw n points uniformly from the square; label them by `rule`, plus uniform ±`noise`.

    y has shape (n,), or (n, k) if the rule gives several outputs.
    """
    generator = checks.generator(rng)
    X = generator.uniform(-1, 1, (checks.count("n", n), 2))
    y = np.asarray(rule(X))
    if y.shape == (n, 1):  # one output is flat, as a network's is
        y = y[:, 0]
    if y.ndim == 0:
        y = np.full(n, y)
    if len(y) != n:
        raise ValueError(f"rule must give a label or a row for each of {n} points, found {y.shape}")
    return X, y + checks.non_negative("noise", noise) * generator.uniform(-1, 1, y.shape)


def grid(points: int = 201, limit: float = 1.0) -> Array:
    """A (points², 2) lattice over [−limit, limit]², with x₀ changing fastest."""
    gaps = checks.count("points", points, least=2) - 1
    axis = checks.non_negative("limit", limit) * np.arange(-gaps, gaps + 1, 2) / gaps
    return np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)


def misses(predicted: ArrayLike, y: ArrayLike) -> int:
    """How many predictions are on the other side of zero from their target.

    It refuses labels of ±1 against what look like probabilities. Pass `np.sign(predicted)` if those
    are from a tanh output.
    """
    predicted, y = _paired(predicted, y)
    if not y.all():
        raise ValueError("y holds 0, which has no sign; for 0 or 1 labels, subtract 0.5 from both")
    checks.not_numbered_classes("y", y)
    if set(np.unique(y)) == {-1, 1} and _are_probabilities(predicted, y):
        raise ValueError(
            "y is ±1 but every prediction lies in [0, 1], as a logistic output's do, so each −1 "
            "would count as a miss; pass predicted - 0.5, or np.sign(predicted) if it is from tanh"
        )
    return int(np.count_nonzero((predicted >= 0) != (y > 0)))


def sum_squared_error(predicted: ArrayLike, y: ArrayLike) -> float:
    """Σ (prediction − target)²."""
    predicted, y = _paired(predicted, y)
    return float(np.sum((predicted - y) ** 2))


def _are_probabilities(predicted: Array, y: Array) -> bool:
    """Whether they lie in [0, 1] and part the classes at ½, as a failed tanh output seldom does."""
    parted = predicted[y < 0].mean() < 0.4 and predicted[y > 0].mean() > 0.6
    wrong_at_half = np.count_nonzero((predicted >= 0.5) != (y > 0))
    parted &= 2 * wrong_at_half < np.count_nonzero(y < 0)
    return bool(parted and predicted.min() >= 0 and predicted.max() <= 1)


def _coordinates(X: ArrayLike) -> Array:
    return checks.table("X", X, 2, "a row for each point in the plane").T


def _paired(predicted: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    predicted, y = checks.floats("predicted", predicted), checks.floats("y", y)
    if predicted.squeeze().shape != y.squeeze().shape:
        raise ValueError(f"predicted has shape {predicted.shape} but y has shape {y.shape}")
    return predicted.squeeze(), y.squeeze()
