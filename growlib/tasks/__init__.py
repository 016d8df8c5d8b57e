"""Problems to learn, and how they are scored (chapters 4, 5, 13, 14, 16 and 18)."""

from growlib.tasks import monks, sentiment, shifts
from growlib.tasks.puzzles import parity, two_spirals
from growlib.tasks.square import (
    disc,
    grid,
    half_disc,
    misses,
    sample,
    stepped_trough,
    sum_squared_error,
    trough,
)

__all__ = [
    "disc",
    "grid",
    "half_disc",
    "misses",
    "monks",
    "parity",
    "sample",
    "sentiment",
    "shifts",
    "stepped_trough",
    "sum_squared_error",
    "trough",
    "two_spirals",
]
