"""Walk downhill by conjugate gradient or L-BFGS: a direction, a line search, a loop (chapter 1).

SciPy has no batched minimiser. Here no arithmetic ever mixes two rows, so a network's path
does not depend on the others in its batch, even if one overflows.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from growlib.checks import Array, Mask
from growlib.training.objective import Batch


def matvec(A: Array, x: Array) -> Array:
    """Ax for each network of a batch. NumPy has this and `vecmat` only from version 2.2."""
    return (A @ x[..., None])[..., 0]


def vecmat(x: Array, A: Array) -> Array:
    return (x[..., None, :] @ A)[..., 0, :]


# --- Which way to step.
#
# After a move, `turn` gets the step s, the new gradient g and the change y in the gradient, each
# with a row for every network, and returns the step to try next. Only the rows in `moved` count.


class ConjugateGradient(Batch):
    """Polak–Ribière: d ← −g + βd, with β = max(0, g·y / ‖previous g‖²).

    Only so many directions can be conjugate to each other, so β is zeroed now and then.
    """

    flatness = 0.1  # conjugacy is lost unless each line search ends near the bottom

    def __init__(self, networks: int, size: int) -> None:
        self.d = np.zeros((networks, size))
        self.steps = np.zeros(networks, dtype=int)
        self.cycle = 3 * size

    def turn(self, moved: Mask, s: Array, g: Array, y: Array) -> Array:
        previous = g - y
        beta = np.maximum(0, np.vecdot(g, y) / np.vecdot(previous, previous))
        self.steps += moved
        beta[self.steps % self.cycle == 0] = 0.0
        np.copyto(self.d, -g + beta[:, None] * self.d, where=moved[:, None])
        # The first trial is the step that promises the same decrease as the last one did.
        trial: Array = self.d * np.abs(np.vecdot(previous, s) / np.vecdot(g, self.d))[:, None]
        return trial

    def restart(self, networks: Mask, g: Array) -> None:
        self.d[networks] = -g[networks]
        self.steps[networks] = 0


class LBFGS(Batch):
    """d = −Hg, where H imitates the inverse Hessian on the latest steps.

    The rows of S are those steps, and the rows of Y the changes in gradient. With R the upper
    triangle of SYᵀ, oldest first, and D its diagonal, the usual two loops over the steps are

        α = R⁻¹Sg,    r = γ(g − Yᵀα),    Hg = r + SᵀR⁻ᵀ(Dα − Yr).

    Keeping R⁻¹ up to date leaves only matrix products, which NumPy does for a whole batch.
    """

    flatness = 0.9
    longest_memory = 30  # more would save iterations, but make each one slower

    def __init__(self, networks: int, size: int) -> None:
        self.memory = min(size + 5, self.longest_memory)  # more steps than parameters add little
        self.S = np.zeros((networks, self.memory, size))
        self.Y = np.zeros((networks, self.memory, size))
        self.R_inverse = np.zeros((networks, self.memory, self.memory))
        self.D = np.zeros((networks, self.memory))
        self.gamma = np.ones(networks)
        self.steps = np.zeros(networks, dtype=int)

    def turn(self, moved: Mask, s: Array, g: Array, y: Array) -> Array:
        self._remember(moved, s, y)
        alpha = matvec(self.R_inverse, matvec(self.S, g))
        r = self.gamma[:, None] * (g - vecmat(alpha, self.Y))
        beta = vecmat(self.D * alpha - matvec(self.Y, r), self.R_inverse)
        direction: Array = -r - vecmat(beta, self.S)
        return direction

    def restart(self, networks: Mask, g: Array) -> None:
        self.R_inverse[networks] = 0.0

    def _remember(self, moved: Mask, s: Array, y: Array) -> None:
        curvature = np.vecdot(s, y)
        rows = np.flatnonzero(moved & (curvature > 0))  # else H would not be positive definite
        curvature, slot = curvature[rows], self.steps[rows] % self.memory
        self.steps[rows] += 1
        self.S[rows, slot], self.Y[rows, slot], self.D[rows, slot] = s[rows], y[rows], curvature
        self.gamma[rows] = curvature / np.vecdot(y, y)[rows]
        # Dropping the oldest step deletes a row of R⁻¹, and the newest adds a column.
        self.R_inverse[rows, slot] = 0.0
        column = matvec(self.R_inverse, matvec(self.S, y))[rows]
        self.R_inverse[rows, :, slot] = -column / curvature[:, None]
        self.R_inverse[rows, slot, slot] = 1 / curvature


OPTIMIZERS: dict[str, type[LBFGS | ConjugateGradient]] = {"lbfgs": LBFGS, "cg": ConjugateGradient}


# --- How far to step: a search for the strong Wolfe conditions.
#
# Along a direction the objective is φ(t). A step t is accepted when it goes down far enough and
# lands somewhere flat enough:
#
#     φ(t) ≤ φ(0) + DECREASE · t · φ′(0)    and    |φ′(t)| ≤ flatness · |φ′(0)|.
#
# Each network tries one step a round and keeps its own bracket, so none waits for another.


DECREASE = 1e-4
STRICT_TRIALS = 12  # after these, any decrease will do: at a ReLU's kink nowhere is flat
MAX_TRIALS = 40


class LineSearch(Batch):
    def __init__(self, networks: int, flatness: float) -> None:
        self.flatness = flatness
        self.step = np.ones(networks)
        self.trials = np.zeros(networks, dtype=int)
        # Each row is a point (t, φ(t), φ′(t)). A good step lies between `short` and `long`.
        self.origin, self.short, self.long = np.zeros((3, networks, 3))

    def begin(self, networks: Mask, value: Array, slope: Array) -> None:
        """Start a new search for these networks, from φ(0) = value and φ′(0) = slope."""
        np.copyto(self.origin[:, 1], value, where=networks)
        np.copyto(self.origin[:, 2], slope, where=networks)
        np.copyto(self.short, self.origin, where=networks[:, None])
        self.long[networks, 0] = np.inf
        self.step[networks] = 1.0
        self.trials[networks] = 0

    def judge(self, value: Array, slope: Array) -> tuple[Mask, Mask]:
        """Given φ and φ′ at `step`, the networks that accept it, and those that give up."""
        self.trials += 1
        _, value_0, slope_0 = self.origin.T
        lower = (value <= value_0 + DECREASE * self.step * slope_0) & np.isfinite(slope)
        flat = np.abs(slope) <= -self.flatness * slope_0
        accepted = lower & (flat | (self.trials > STRICT_TRIALS))
        if not accepted.all():
            overshot = ~lower | (slope > 0) | (value > self.short[:, 1])
            point = np.array([self.step, value, slope]).T
            np.copyto(self.long, point, where=overshot[:, None])
            np.copyto(self.short, point, where=~overshot[:, None])
            self.step = np.where(np.isinf(self.long[:, 0]), self._further(), self._between())
        return accepted, ~accepted & (self.trials >= MAX_TRIALS)

    def _further(self) -> Array:
        """Where the slope would vanish if it kept changing at the same rate."""
        t, _, slope = self.short.T
        growth = 1 / np.maximum(1 - slope / self.origin[:, 2], 0.1)
        further: Array = t * np.maximum(growth, 1.5)
        return further

    def _between(self) -> Array:
        """The minimum of the cubic that matches both ends of the bracket, kept off the ends."""
        (a, value_a, slope_a), (b, value_b, slope_b) = self.short.T, self.long.T
        bend = slope_a + slope_b - 3 * (value_b - value_a) / (b - a)
        root = np.sqrt(bend**2 - slope_a * slope_b)
        fraction = 1 - (slope_b + root - bend) / (slope_b - slope_a + 2 * root)
        # fmax also replaces the NaN that an overflowing trial leaves.
        between: Array = a + (b - a) * np.minimum(np.fmax(fraction, 0.05), 0.9)
        return between


# --- The walk, one evaluation of the objective at a time.


# From a row of values for each network to their objectives, gradients and bare losses.
Function: TypeAlias = Callable[[Array], tuple[Array, Array, Array]]

ROUNDING = 4 * np.finfo(float).eps


class Status(IntEnum):
    RUNNING = 0
    CONVERGED = 1
    MAX_ITER = 2
    STOPPED_EARLY = 3
    STALLED = 4
    DIVERGED = 5


class Minimiser(Batch):
    """Where each network stands, and why it stopped. `advance` tries one step for all of them."""

    def __init__(self, objective: Function, start: Array, max_iter: int, tol: ArrayLike) -> None:
        self.objective, self.max_iter = objective, max_iter
        self.tol = np.full(len(start), tol)
        self.theta = start.copy()
        self.value, self.gradient, self.loss = objective(start)
        self.iterations = np.zeros(len(start), dtype=int)
        self.status = np.zeros(len(start), dtype=int)
        self._check_progress()

    @property
    def running(self) -> Mask:
        running: Mask = self.status == Status.RUNNING.value
        return running

    def stop(self, networks: Mask, status: Status) -> None:
        if networks.any():
            self.status[networks & self.running] = status

    def advance(self) -> Mask:
        """Try one step for every network, and return which of them took it."""
        raise NotImplementedError

    def _move(self, moved: Mask, theta: Array, value: Array, gradient: Array, loss: Array) -> None:
        np.copyto(self.theta, theta, where=moved[:, None])
        np.copyto(self.gradient, gradient, where=moved[:, None])
        np.copyto(self.value, value, where=moved)
        np.copyto(self.loss, loss, where=moved)
        self.iterations += moved
        self._check_progress()

    def _give_up(self, stuck: Mask) -> None:
        """Stop the networks that can find no way down: as converged, if the gradient is small."""
        if stuck.any():
            level = self._gradient_norm() <= np.sqrt(self.tol) * self.value
            self.stop(stuck & level, Status.CONVERGED)
            self.stop(stuck, Status.STALLED)

    def _gradient_norm(self) -> Array:
        norm: Array = np.sqrt(np.vecdot(self.gradient, self.gradient))
        return norm

    def _check_progress(self) -> None:
        norm = self._gradient_norm()
        self.stop(~np.isfinite(self.value + norm), Status.DIVERGED)
        self.stop(norm <= self.tol, Status.CONVERGED)
        self.stop(self.iterations >= self.max_iter, Status.MAX_ITER)


class Descent(Minimiser):
    """Search along the direction that the `optimizer`'s rule gives, and then turn."""

    def __init__(
        self, objective: Function, start: Array, optimizer: str, max_iter: int, tol: ArrayLike
    ) -> None:
        super().__init__(objective, start, max_iter, tol)
        self.rule = OPTIMIZERS[optimizer](*start.shape)
        self.search = LineSearch(len(start), self.rule.flatness)
        self.direction = np.zeros_like(start)
        self.restarted = np.ones(len(start), dtype=bool)
        self._restart(self.restarted)

    def advance(self) -> Mask:
        step = self.search.step[:, None] * self.direction
        theta = self.theta + step
        value, gradient, loss = self.objective(theta)
        accepted, gave_up = self.search.judge(value, np.vecdot(gradient, self.direction))
        moved = accepted & self.running
        futile = gave_up | (moved & (self.value - value <= ROUNDING * value))

        if moved.any():
            turned = self.rule.turn(moved, step, gradient, gradient - self.gradient)
            np.copyto(self.direction, turned, where=moved[:, None])
            self._move(moved, theta, value, gradient, loss)

        slope = np.vecdot(self.gradient, self.direction)
        self.search.begin(moved, self.value, slope)
        # A bad direction may be the rule's fault, so give up only after steepest descent fails.
        self._give_up(futile & self.restarted)
        self.restarted &= ~moved
        lost = (futile | ~(slope < 0)) & self.running
        if lost.any():
            self._restart(lost)
        return moved

    def _restart(self, networks: Mask) -> None:
        """Forget the past, and try a step of length 1 straight downhill."""
        norm = self._gradient_norm()
        np.copyto(self.direction, -self.gradient / norm[:, None], where=networks[:, None])
        self.rule.restart(networks, self.gradient)
        self.search.begin(networks, self.value, -norm)
        self.restarted |= networks
