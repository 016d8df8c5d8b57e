"""A lower bound on the fall in error rate, from the rows that only one model gets right."""

import numpy as np
from scipy import special

from growlib.checks import Indices, Mask

STEPS = 200  # levels of u; more would hardly raise the bound


def gain_bound(wins: int, losses: int, m: int, delta: float) -> float:
    """A lower bound on the old error rate minus the new, with probability at least 1 − delta.

    Of m rows, only the new model is right on `wins`, and only the old on `losses`. Let q be the
    chance of a loss, and s the chance of a win on a row that is no loss. The gain is s(1 − q) − q.
    Chapter 17 bounds q from above at a level u, and s from below at the level c / u, and takes
    the worst u between c and 1. Here each step of u gets the worse of its two ends for each bound,
    so the result is never above that minimum.
    """
    if losses == m:
        return -1.0
    levels = np.geomspace(fisher_level(delta), 1, STEPS + 1)[:-1]
    q = special.betainccinv(losses + 1, m - losses, levels)
    s = special.betaincinv(wins, m - losses - wins + 1, levels[::-1]) if wins else 0.0
    return float(np.min(s * (1 - q) - q))


def fisher_level(delta: float) -> float:
    """The c with c(1 − ln c) = delta: two p-values have a product of at most c that seldom."""
    return float(np.exp(-special.gammainccinv(2, delta)))


def against_best_constant(wrong: Mask, classes: Indices, delta: float) -> tuple[float, int, int]:
    """The lowest gain bound against any constant answer, with its wins and losses.

    The best constant is one fixed class, though we do not know which. Its own bound fails with
    probability at most delta, and the lowest is no higher, so delta need not be divided.
    """
    size = classes.max() + 2  # the last stands for any class that the sample lacks
    wins = np.count_nonzero(~wrong) - np.bincount(classes[~wrong], minlength=size)
    losses = np.bincount(classes[wrong], minlength=size)
    pairs = set(zip(wins.tolist(), losses.tolist(), strict=True))
    return min((gain_bound(*pair, len(wrong), delta), *pair) for pair in pairs)


def verdict(gain: float, rival: str) -> str:
    """Whether a model is proved better than `rival`, in words. The gain is rounded down."""
    if gain > 0:
        points = np.floor(1e4 * gain) / 100 or np.floor(1e8 * gain) / 1e6
        return f"proved better than {rival}: error lower by at least {points:g} points"
    points = np.ceil(1e4 * abs(gain)) / 100
    return f"not proved better than {rival}: error higher by at most {points:g} points"
