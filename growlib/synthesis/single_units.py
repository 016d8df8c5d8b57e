"""Train single units on frozen features F: the output unit, or a pool of candidates."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from growlib.checks import Array
from growlib.network import from_weights
from growlib.network.units import FOR_TRAINING
from growlib.training.descent import Descent
from growlib.training.fitting import Settings
from growlib.training.problems import make_problem
from growlib.training.training import fit_all

DECAY = 1e-8  # keeps the weights finite when the classes can be separated
MAX_STEPS = 100
CACHED_VALUES = 2**16  # a pool with more values than this is worked through a few units at a time


def fit_output(F: Array, t: Array) -> Array:
    """The v that minimises the log loss of tanh(Fv), plus a trace of decay.

    A cascade's features are nearly collinear, which Levenberg–Marquardt does not mind.
    """
    # F has its own column of ones, so the unit's bias stays at zero.
    unit = from_weights([np.zeros((1, F.shape[1]))], [[0.0]], output="tanh")
    unit = unit.with_trainable(np.arange(unit.n_parameters) > 0)
    problem = make_problem(unit, F, t, "log", DECAY)
    [fit] = fit_all([problem], Settings("log", "lm", MAX_STEPS, tol=1e-8))
    v: Array = fit.network.weights[0][0]
    return v


def separates(F: Array, v: Array, t: Array) -> bool:
    """Whether every example is on its own side, by more than rounding could undo."""
    return bool(np.all(t * (F @ v) > 1e-6))


# --- A pool of units side by side, each lowering a cost of its own values.


# From the (pool, m) values of the units to their (pool,) costs, and the gradient of those costs.
Cost: TypeAlias = Callable[[Array], tuple[Array, Array]]


def unit_values(W: Array, F: Array, activation: str) -> Array:
    """The (pool, m) values of the units whose weights are the rows of W, on the rows of F."""
    h = W @ F.T
    FOR_TRAINING[activation].forward(h)
    return h


def pool_objective(
    W: Array, F: Array, activation: str, cost: Cost, decay: float
) -> tuple[Array, Array, Array]:
    """cost(σ(Fw)) + decay · ‖w‖² for each row w of W, its gradient, and the bare cost."""
    costs, gradient, at_once = np.empty(len(W)), np.empty_like(W), max(1, CACHED_VALUES // len(F))
    for start in range(0, len(W), at_once):
        units = slice(start, start + at_once)
        h = unit_values(W[units], F, activation)
        costs[units], error = cost(h)
        FOR_TRAINING[activation].backward(h, error)
        gradient[units] = error @ F
    pull = decay * W
    return costs + np.vecdot(pull, W), gradient + 2 * pull, costs


@np.errstate(all="ignore")  # a trial step may overflow, and the line search then backs off
def train_pool(W: Array, F: Array, activation: str, cost: Cost, decay: float, steps: int) -> Array:
    """W after that many steps of L-BFGS on each of its rows."""
    F = np.asfortranarray(F)  # each feature is then one run of memory
    objective = partial(pool_objective, F=F, activation=activation, cost=cost, decay=decay)
    descent = Descent(objective, W, "lbfgs", steps, 1e-6)
    for _ in range(steps):
        if descent.running.any():
            descent.advance()
    return descent.theta
