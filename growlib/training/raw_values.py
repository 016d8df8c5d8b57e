"""Tell whether unscaled values, such as years or prices, may have kept a network from fitting.

A random start suits values of about size 1. Larger ones saturate tanh units or miss a ReLU's kink,
and a narrow column gives its weights almost no gradient. Training then ends on a plateau, which the
gradient cannot tell from a minimum. So a poor fit on such values is not to be trusted.
"""

import numpy as np

from growlib.checks import Array
from growlib.network import Network
from growlib.training.fitting import Fit
from growlib.training.objective import Problem, live_layers

# The largest mean size, and the smallest range, that a column may have. The strict limits apply
# if hidden units stopped learning with no weight decay, which would have pulled them off a plateau.
STRICT_LIMITS, LOOSE_LIMITS = (5.0, 0.05), (100.0, 0.001)
POOR_FIT = 0.1  # the share of the variance of y that is left unexplained
FEWEST_ROWS = 10  # fewer may lie in a narrow range by chance
MANY_COLUMNS = 100  # so many, as in an embedding, are narrow only if they are so together


@np.errstate(all="ignore")
def unscaled_column(problem: Problem, fit: Fit) -> str | None:
    """A description of the column of X or y that may be to blame for a poor fit, or None."""
    start, X, y = problem.network, problem.X, problem.y
    if fit.status in ("diverged", "stopped_early") or len(X) < FEWEST_ROWS:
        return None
    hidden = live_layers(start)[:-1]
    stopped = hidden and fit.status != "max_iter" and not problem.weight_decay
    largest, narrowest = STRICT_LIMITS if stopped else LOOSE_LIMITS

    found = _narrow("X", X, narrowest)
    if (large := _large("X", X, largest)) and _saturated(start, hidden, X):
        found = large
    # A start whose squared error is near the variance of y is already in the units of y.
    if hidden and start.layers[-1].activation == "linear" and fit.history[0] > 4 * y.var():
        found = found or _large("y", y, largest) or _narrow("y", y, narrowest)
    if not found:
        return None
    error = problem.sample_weight @ (fit.network(X).reshape(y.shape) - y) ** 2
    return found if error.sum() > POOR_FIT * y.var(axis=0).sum() > 0 else None


def _saturated(network: Network, layers: list[int], X: Array) -> bool:
    """Whether X puts the units of one of these layers far from the place where they bend."""
    matrices = network.architecture.split(network.parameters)
    for i in layers:
        if columns := network.architecture.columns[i].get(0):
            z = matrices[i][:, 0] + X @ matrices[i][:, columns].T
            if np.median(np.abs(z)) > 2:
                return True
    return False


def _large(name: str, table: Array, limit: float) -> str | None:
    sizes = np.abs(table).mean(axis=0)
    return _described(name, table, int(sizes.argmax())) if sizes.max() > limit else None


def _narrow(name: str, table: Array, limit: float) -> str | None:
    ranges = np.ptp(table, axis=0)
    j = int(np.where(ranges > 0, ranges, np.inf).argmin())  # a constant column does no harm
    extent = ranges[j] if len(ranges) < MANY_COLUMNS else np.linalg.norm(ranges)
    return _described(name, table, j) if 0 < extent < limit else None


def _described(name: str, table: Array, j: int) -> str:
    return f"column {j} of {name} runs from {table[:, j].min():.6g} to {table[:, j].max():.6g}"
