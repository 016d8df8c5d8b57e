"""The first MONK's problem (Thrun et al. 1991), generated from its rule (chapter 13).

Six attributes a₁ to a₆ take 3, 3, 2, 3, 4 and 2 values, counted from one. The class is
positive when a₁ = a₂ or a₅ = 1, so three of the attributes are irrelevant.
"""

from itertools import product

import numpy as np

from growlib import checks
from growlib.checks import Array, Seed

__all__ = ["INPUTS", "everything", "sample"]

_VALUES = [range(1, size + 1) for size in (3, 3, 2, 3, 4, 2)]

#: What each of the 17 inputs indicates, from "a1=1" to "a6=2".
INPUTS = tuple(f"a{i}={value}" for i, values in enumerate(_VALUES, start=1) for value in values)


def everything() -> tuple[Array, Array]:
    """All 432 cases: a (432, 17) array of zeros and ones, and the classes, −1 or +1.

    Each attribute is one-hot. The rows are in dictionary order, with a₆ changing fastest.
    """
    attributes = np.array(list(product(*_VALUES))).T
    X = np.hstack([np.equal.outer(a, v) for a, v in zip(attributes, _VALUES, strict=True)])
    a1, a2, _, _, a5, _ = attributes
    return X.astype(float), np.where((a1 == a2) | (a5 == 1), 1.0, -1.0)


def sample(m: int = 124, rng: Seed = None) -> tuple[Array, Array]:
    """Draw m different cases at random. The original training set has 124."""
    X, y = everything()
    if checks.count("m", m) > len(X):
        raise ValueError(f"m must be at most {len(X)}, the number of different cases; found {m}")
    rows = checks.generator(rng).choice(len(X), m, replace=False)
    return X[rows], y[rows]
