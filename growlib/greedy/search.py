"""Find the unit that a greedy step adds: exactly in a dictionary, or by a search (chapter 11)."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import NamedTuple, cast

import numpy as np
import scipy  # loads scipy.optimize only when it is first used

from growlib.checks import Array
from growlib.network.units import FOR_TRAINING
from growlib.scaling import Scaling

# --- The best weight for a given unit: a minimisation along a line.


TINY = 1e-150  # keeps 0/0 at 0, and can be squared
IN_THE_SPAN = 1e-6  # a unit this close to the span would add more rounding than accuracy
PRECISION = 1e-9
MAX_ROUNDS = 200


def norm(values: Array, q: float) -> Array:
    """(mean abs(values)^q)^(1/q) along the last axis, scaled so that no power overflows."""
    sizes = np.abs(values)
    largest = sizes.max(axis=-1, keepdims=True)
    sizes /= largest + (largest == 0)
    total = np.vecdot(sizes, sizes) if q == 2 else (sizes**q).sum(axis=-1)
    result: Array = largest[..., 0] * (total / sizes.shape[-1]) ** (1 / q)
    return result


def single(values: Array) -> Array:
    """The values in single precision, which is twice as fast, and enough to rank candidates."""
    return cast(Array, values.astype(np.float32))


@dataclass(frozen=True)
class Line:
    """Minimise ‖target − c·v‖_q over low ≤ c ≤ high, where low ≤ 0 ≤ high.

    A unit with values σ points in the direction v = gain·σ − origin, less its projection on the
    orthonormal rows of `basis`. In L₂, `damping`·c² is added to the squared error.
    Arrays of units have shape (units, samples).
    """

    target: Array
    q: float
    low: float
    high: float
    gain: float = 1.0
    origin: Array | None = None
    basis: Array | None = None
    damping: float = 0.0

    def directions(self, values: Array) -> Array:
        v = values if self.origin is None else self.gain * values - self.origin
        if self.basis is None:
            return v
        v = v - (v @ self.basis.T) @ self.basis
        v *= (np.vecdot(v, v) > IN_THE_SPAN**2 * np.vecdot(values, values))[..., None]
        return v

    def rough(self) -> "Line":
        """The same line, for screening units in single precision.

        The gain moves into c, where it cannot overflow.
        """
        line = self if self.basis is None else replace(self, basis=single(self.basis))
        if self.origin is None:
            return line
        low, high = sorted([self.low * self.gain, self.high * self.gain])
        return replace(line, low=low, high=high, gain=1.0, origin=single(self.origin / self.gain))

    def screen(self, values: Array) -> Array:
        """Roughly how much each unit would gain, for the price of two matrix products."""
        return self._newton(self.directions(values))[1]

    def fit(self, values: Array) -> tuple[Array, Array]:
        """Each unit's c, and the error that it leaves. The least of those errors is exact."""
        v = self.directions(values)
        c = self._newton(v)[0] if self.q == 2 else self._bracket(v)
        return c, norm(self.target - c[:, None] * v, self.q)

    def error_and_gradient(self, values: Array) -> tuple[float, Array]:
        """One unit's error at its best c, and the gradient with respect to its values.

        The best c moves with the unit, but to first order that does not change the error.
        """
        v = self.directions(values)
        if self.q == 2:
            m = len(v)
            c = float(v @ self.target / (v @ v + m * self.damping + TINY))
            c = min(max(c, self.low), self.high)
            residual = self.target - c * v
            error = float(np.sqrt(residual @ residual / m + self.damping * c * c))
            return error, residual * (-c * self.gain / (m * error + TINY))
        [c] = self._bracket(v[None])
        [error], pull, _ = self._derivatives(self.target - c * v)
        return error, -c * self.gain * pull

    def _derivatives(self, residual: Array) -> tuple[Array, Array, Array]:
        """The error; its gradient; and the curvatures by which Newton's method divides that."""
        q, sizes = self.q, np.abs(residual)
        largest = sizes.max(axis=-1, keepdims=True) + TINY
        sizes = np.maximum(sizes / largest, 1e-14)  # below q = 2, zero has infinite curvature
        weights = sizes ** (q - 2)
        total = np.vecdot(weights * sizes, sizes)[..., None]
        relative = (total / sizes.shape[-1]) ** (1 / q)
        weights *= relative / (total * largest)
        return largest * relative, weights * residual, (q - 1) * weights

    @cached_property
    def _at_zero(self) -> tuple[Array, float, Array]:
        """The gradient at c = 0, the largest curvature there, and the others as shares of it."""
        _, pull, bend = self._derivatives(self.target)
        return pull, bend.max(), bend / bend.max()

    def _newton(self, v: Array) -> tuple[Array, Array]:
        """One Newton step from c = 0, and the gain that it promises. In L₂ the step is exact."""
        pull, largest, bend = self._at_zero
        slope = v @ pull.astype(v.dtype)
        squares = np.vecdot(v, v) if self.q == 2 else (v * v) @ bend.astype(v.dtype)
        curvature = largest * (squares + self.damping * bend.sum()) + TINY
        c = np.clip(slope / curvature, self.low, self.high)
        return c, c * (slope - c * curvature / 2)

    def _bracket(self, v: Array) -> Array:
        """Newton's method for every row, kept inside a shrinking bracket [below, above]."""
        trial = np.clip(v @ self.target / (np.vecdot(v, v) + TINY), self.low, self.high)
        below, above = np.full(len(v), self.low), np.full(len(v), self.high)
        c, rows, best = np.zeros(len(v)), np.arange(len(v)), np.inf
        for turn in range(MAX_ROUNDS):
            c[rows] = trial
            errors, pull, bend = self._derivatives(self.target - trial[:, None] * v)
            error, slope = errors[:, 0], np.vecdot(pull, v)
            below, above = np.where(slope > 0, trial, below), np.where(slope > 0, above, trial)
            # The error is convex in c, so it cannot fall by more than its tangent does.
            possible_gain, best = np.abs(slope) * (above - below), min(best, error.min())
            alive = (possible_gain > PRECISION * error) & (error - possible_gain < best)
            if not alive.any():
                break
            newton = trial + slope / (np.vecdot(bend * v, v) + TINY)
            newton = np.clip(newton, self.low, self.high)
            # Far from q = 2, Newton can crawl; halving now and then guarantees progress.
            trusted = (below <= newton) & (newton <= above) & (turn < 4 or turn % 2 == 1)
            trial = np.where(trusted, newton, (below + above) / 2)
            rows, v, trial, below, above = (a[alive] for a in (rows, v, trial, below, above))
        return c


# --- A finite list of units, in which the best one can be found exactly.
#
# A unit is a row (b, w), with its bias first, as in a network's parameters.


BLOCK = 2**16  # this many values at a time stay in the processor's cache


class Choice(NamedTuple):
    """A unit, its values on the sample, how far to go along its line, and the error left."""

    unit: Array
    values: Array
    c: float
    error: float


def blocks(rows: int, columns: int) -> list[slice]:
    size = max(BLOCK // columns, 8)
    return [slice(start, start + size) for start in range(0, rows, size)]


class Dictionary:
    """A finite list of `units`, and their `values` on the sample."""

    signs = (1.0, -1.0)

    def __init__(self, units: Array, values: Array) -> None:
        self.units, self.values = units, np.ascontiguousarray(values)

    @cached_property
    def _squares(self) -> Array:
        squares: Array = np.vecdot(self.values, self.values)
        return squares

    def errors(self, target: Array, c: Array, q: float) -> Array:
        """‖target − c[j]·unit j‖_q for every j. In L₂ it is quicker to expand the square."""
        if q == 2:
            total = target @ target - c * (2 * (self.values @ target) - c * self._squares)
            errors: Array = np.sqrt(np.maximum(total, 0) / len(target))
            return errors
        parts = blocks(*self.values.shape)
        return np.hstack([norm(target - c[rows, None] * self.values[rows], q) for rows in parts])

    def best(self, line: Line, slack: float = 0.0) -> Choice:
        """The best unit; or the worst within `slack` of it, which shows what the slack can cost."""
        c, errors = np.hstack([line.fit(self.values[rows]) for rows in blocks(*self.values.shape)])
        j = np.argmax(np.where(errors <= errors.min() + slack, errors, -np.inf))
        return Choice(self.units[j], self.values[j], c[j], errors[j])


# --- Look for the best of all units σ(w·x + b): screen a pool, then descend from its best few.
#
# One unit's error has local minima, so unlike a step in a dictionary, this may miss the best.


LOG_LENGTHS = log(0.3), log(6.0)  # the range of ‖w‖ in a fresh pool
STEEPEST = 1000.0
TOLERANCE = 1e-3  # a descent ends when an iteration adds less than this share to the benefit
MAX_EVALUATIONS = 40


class Search:
    """A search among all units. It standardises the inputs, so their units do not matter.

    A unit's benefit is the fall in the error, times a discount (1 + ‖w‖²)^(−steepness_penalty).
    """

    def __init__(
        self,
        X: Array,
        activation: str,
        candidates: int,
        starts: int,
        steepness_penalty: float,
        rng: np.random.Generator,
    ) -> None:
        self.activation, self.rng = FOR_TRAINING[activation], rng
        self.candidates, self.starts, self.steepness_penalty = candidates, starts, steepness_penalty
        self.signs = (1.0,) if activation == "tanh" else (1.0, -1.0)  # −tanh is another tanh
        self.scaling = Scaling(X)
        self.inputs = np.vstack([np.ones(len(X)), self.scaling.standardised.T])
        self.rough_inputs = single(self.inputs)
        self.earlier: list[Array] = []

    def best(self, line: Line, slack: float = 0.0) -> Choice:
        """The best unit found. A descent stops once an iteration gains less than `slack`."""
        pool, before = self._pool(), float(norm(line.target, line.q))
        rough, parts = line.rough(), blocks(len(pool), len(line.target))
        promise = np.hstack([rough.screen(self._values(single(pool[rows]))) for rows in parts])
        units = pool[np.argsort(-promise * self._discount(pool))[: max(self.starts, 1)]]
        if self.starts:
            units = np.array([self._descend(unit, line, before, slack) for unit in units])
        values = self._values(units)
        c, errors = line.fit(values)
        j = np.argmax((before - errors) * self._discount(units))
        self.earlier.append(units[j, 1:])
        return Choice(self.scaling.fold(units[j]), values[j], c[j], errors[j])

    def _values(self, units: Array) -> Array:
        """The values of the units on the sample, in the precision of their weights."""
        z = units @ (self.rough_inputs if units.dtype == np.float32 else self.inputs)
        self.activation.forward(z)
        return z

    def _discount(self, units: Array) -> Array:
        discount: Array = (1 + np.vecdot(units[..., 1:], units[..., 1:])) ** -self.steepness_penalty
        return discount

    def _pool(self) -> Array:
        """Units whose hyperplanes pass through sample points, so that none misses the data."""
        rng, k, points = self.rng, self.candidates, self.inputs[1:].T
        w = rng.normal(size=(k, points.shape[1]))
        w *= np.exp(rng.uniform(*LOG_LENGTHS, (k, 1))) / np.linalg.norm(w, axis=1, keepdims=True)
        if self.earlier and (half := k // 2):
            # In many dimensions a good direction is rare, so half the pool reuses earlier ones.
            w[:half] = [self.earlier[i] for i in rng.integers(len(self.earlier), size=half)]
            w[:half] *= rng.choice([-1, 1], (half, 1)) * rng.lognormal(0, 0.5, (half, 1))
        w = np.clip(w, -STEEPEST, STEEPEST)
        b = -np.vecdot(w, points[rng.integers(len(points), size=k)])
        if k > 2:  # two flat units, since a scheme with no output bias must build its constants
            w[-2:], b[-2:] = 0.0, (3.0, -3.0)
        return np.column_stack([b, w])

    def _descend(self, start: Array, line: Line, before: float, slack: float) -> Array:
        """Raise a unit's benefit by L-BFGS.

        This is the one place that uses SciPy's L-BFGS and not the trainer's, which has no limits
        on the weights. The trainer's is made for large batches, and takes up to twice as long on
        these few short descents.
        """
        gain = before - line.error_and_gradient(self._values(start))[0]
        if not gain > 1e-13 * before:
            return start
        # Measure the unit against its own size, and the benefit against that of the start,
        # so that the optimiser's first step and its tolerances suit every stage.
        size = 0.3 * max(float(np.linalg.norm(start[1:])), 1.0)
        first = gain * self._discount(start)

        def objective(scaled: Array) -> tuple[Array, Array]:
            unit = size * scaled
            values, w, weight = self._values(unit), unit[1:], 1 / first
            error, by_value = line.error_and_gradient(values)
            self.activation.backward(values, by_value)
            gradient = self.inputs @ by_value
            if self.steepness_penalty:
                gradient[1:] += (before - error) * 2 * self.steepness_penalty / (1 + w @ w) * w
                weight *= self._discount(unit)
            return (error - before) * weight, gradient * (weight * size)

        scaled, _, _ = scipy.optimize.fmin_l_bfgs_b(
            objective,
            start / size,
            bounds=[(None, None)] + [(-STEEPEST / size, STEEPEST / size)] * (len(start) - 1),
            factr=max(TOLERANCE, min(slack / gain, 1)) / np.finfo(float).eps,
            maxfun=MAX_EVALUATIONS,
        )
        unit: Array = size * scaled
        return unit
