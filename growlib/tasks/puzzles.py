"""Two classic tests of a method that builds its own network (chapter 14)."""

import numpy as np

from growlib import checks
from growlib.checks import Array

MAX_BITS = 20


def two_spirals(density: int = 1) -> tuple[Array, Array]:
    """Two spirals that wind three times around the origin and each other, with classes ±1.

    Point i of the positive spiral, for i from 0 to 96, is at the angle iπ/16 and the radius
    6.5(104 − i)/104. The negative spiral is its reflection in the origin. That makes the usual
    194 points. A higher `density` divides each step of i into that many, which gives test points.
    """
    i = np.linspace(0, 96, 96 * checks.count("density", density) + 1)
    angle, radius = i * np.pi / 16, 6.5 * (104 - i) / 104
    arm = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    return np.vstack([arm, -arm]), np.repeat([1.0, -1.0], len(arm))


def parity(bits: int) -> tuple[Array, Array]:
    """Every row of `bits` values ±1, with their product as its class. Two bits make XOR."""
    if checks.count("bits", bits) > MAX_BITS:
        raise ValueError(f"bits must be at most {MAX_BITS}, as there are 2^bits rows; found {bits}")
    digits = np.arange(2**bits)[:, None] >> np.arange(bits)[::-1] & 1
    X = 2.0 * digits - 1
    return X, X.prod(axis=1)
