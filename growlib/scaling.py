"""Prepare the inputs for a search, and fold their scaling back into the weights that it finds."""

import numpy as np

from growlib.checks import Array

ROUNDING = 1e-12  # a column that varies by less than this share of its size is constant


class Scaling:
    """`standardised` is (X − centre) × stretch. A constant column has no stretch, so it is zero."""

    def __init__(self, X: Array) -> None:
        size = np.abs(X).max(axis=0).clip(np.finfo(float).tiny)
        bounded = X / size  # so that the variance cannot overflow
        self.varies = np.ptp(bounded, axis=0) > ROUNDING
        gain = self.varies / np.where(self.varies, bounded.std(axis=0), 1)
        self.standardised = (bounded - bounded.mean(axis=0)) * gain
        self.centre, self.stretch = size * bounded.mean(axis=0), gain / size

    @property
    def spread(self) -> Array:
        """What each column is divided by, which is zero if it is constant."""
        spread: Array = self.varies / np.where(self.varies, self.stretch, 1)
        return spread

    def fold(self, units: Array) -> Array:
        """Turn rows (b, w, ...) that read standardised inputs into rows that read X itself."""
        folded, on_inputs = units.copy(), slice(1, 1 + len(self.centre))
        folded[..., on_inputs] *= self.stretch
        folded[..., 0] -= folded[..., on_inputs] @ self.centre
        return folded


def with_ones(H: Array) -> Array:
    """Put a column of ones first, so that a bias is one more weight."""
    return np.column_stack([np.ones(len(H)), H])
