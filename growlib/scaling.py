"""Prepare the inputs for a search, and fold their scaling back into the weights that it finds."""

from copy import copy

import numpy as np

from growlib.checks import Array

ROUNDING = 1e-12  # a column that varies by less than this share of its size is constant


class Scaling:
    """`standardised` is (X − centre) × stretch. A constant column has no stretch, so it is zero.

    No column is divided by less than its `least_spread`.
    """

    def __init__(self, X: Array, least_spread: Array | float = 0.0) -> None:
        size = np.abs(X).max(axis=0).clip(np.finfo(float).tiny)
        bounded = X / size  # so that the variance cannot overflow
        self.varies = np.ptp(bounded, axis=0) > ROUNDING
        floor = least_spread / np.where(self.varies, size, 1)
        gain = self.varies / np.where(self.varies, np.maximum(bounded.std(axis=0), floor), 1)
        self.standardised = (bounded - bounded.mean(axis=0)) * gain
        self.centre, self.stretch = size * bounded.mean(axis=0), gain / size

    @property
    def spread(self) -> Array:
        """What each column is divided by, which is zero if it is constant."""
        spread: Array = self.varies / np.where(self.varies, self.stretch, 1)
        return spread

    def times(self, factor: float) -> "Scaling":
        """The same, but with a standard deviation of `factor`."""
        twin = copy(self)
        twin.standardised, twin.stretch = factor * self.standardised, factor * self.stretch
        return twin

    def fold(self, units: Array) -> Array:
        """Turn rows (b, w, ...) that read standardised inputs into rows that read X itself."""
        folded, on_inputs = units.copy(), slice(1, 1 + len(self.centre))
        folded[..., on_inputs] *= self.stretch
        folded[..., 0] -= folded[..., on_inputs] @ self.centre
        return folded


def with_ones(H: Array) -> Array:
    """Put a column of ones first, so that a bias is one more weight."""
    return np.column_stack([np.ones(len(H)), H])
