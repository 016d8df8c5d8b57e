"""Train single units on frozen features F: the output unit, or a pool of candidates."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from growlib.checks import Array
from growlib.network.units import ACTIVATIONS
from growlib.scaling import with_ones as with_ones
from growlib.training.descent import Descent
from growlib.training.objective import Objective, log_loss

DECAY = 1e-8  # keeps the weights finite when the classes can be separated
MAX_STEPS = 100


def fit_output(F: Array, t: Array) -> Array:
    """The v that minimises the log loss of tanh(Fv), plus a trace of decay.

    The problem is small and convex, but a cascade's features are nearly collinear. Newton's method
    does not mind that, and reaches the minimum in a few steps.
    """

    def objective(v: Array) -> tuple[float, Array]:
        losses, error = log_loss((F @ v)[None], t[None], "tanh")
        return float(losses.mean() + DECAY * v @ v), error[0] @ F / len(t) + 2 * DECAY * v

    v = np.zeros(F.shape[1])
    value, gradient = objective(v)
    for _ in range(MAX_STEPS):
        curvature = (1 - np.tanh(F @ v) ** 2) / len(t)
        step = -np.linalg.solve((F.T * curvature) @ F + 2 * DECAY * np.eye(len(v)), gradient)
        if -gradient @ step < 1e-10:  # twice the decrease that is left
            break
        while (trial := objective(v + step))[0] > value:
            step /= 2
        v, (value, gradient) = v + step, trial
    return v


def separates(F: Array, v: Array, t: Array) -> bool:
    """Whether every example is on its own side, by more than rounding could undo."""
    return bool(np.all(t * (F @ v) > 1e-6))


# --- A pool of units side by side, each lowering a cost of its own values.


# From the (pool, m) values of the units to their (pool,) costs, and the gradient of those costs.
Cost: TypeAlias = Callable[[Array], tuple[Array, Array]]


def respond(W: Array, F: Array, activation: str) -> Array:
    """The (pool, m) values of the units whose weights are the rows of W, on the rows of F."""
    h = W @ F.T
    ACTIVATIONS[activation].forward(h)
    return h


class Candidates(Objective):
    """cost(σ(Fw)) + decay · ‖w‖² for each row w, in the form that the trainer's descent expects."""

    def __init__(self, F: Array, activation: str, cost: Cost, decay: float, pool: int) -> None:
        self.F, self.activation, self.cost, self.decay = F, activation, cost, decay
        self.y = np.zeros((pool, 1, 1))  # there are no targets for the tolerance to follow

    def __call__(self, theta: Array) -> tuple[Array, Array, Array]:
        h = respond(theta, self.F, self.activation)
        cost, error = self.cost(h)
        ACTIVATIONS[self.activation].backward(h, error)
        pull = self.decay * theta
        return cost + np.vecdot(pull, theta), error @ self.F + 2 * pull, cost


@np.errstate(all="ignore")  # a trial step may overflow, and the line search then backs off
def improve(W: Array, F: Array, activation: str, cost: Cost, decay: float, steps: int) -> Array:
    """Give each row of W that many steps of L-BFGS."""
    descent = Descent(Candidates(F, activation, cost, decay, len(W)), W, "lbfgs", steps, 1e-6)
    for _ in range(steps):
        if descent.running.any():
            descent.advance()
    return descent.theta
