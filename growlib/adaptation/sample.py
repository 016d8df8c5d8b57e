"""The sample, in units for which one set of priors suits every task."""

from copy import copy

import numpy as np
from scipy import special

from growlib.checks import Array, Indices
from growlib.network.units import ACTIVATIONS
from growlib.scaling import ROUNDING
from growlib.training.objective import by_sample

CALM = 4.0  # the log loss has almost no slope at logits much larger than this
REACH = 7.0  # standard deviations. A linear unit is tanh(h/REACH), so it levels off out there


class Sample:
    """The standardised features `H`, the reference's outputs `z`, and the targets `y`.

    For a regression, z and y are in standard deviations of y. For classes, z holds logits, and
    just one if there are two classes. The `weights` sum to the number of rows that they are worth.
    """

    def __init__(
        self,
        X: Array,
        z: Array,
        y: Array,
        weights: Array,
        output: str,
        loss: str,
        sensitivity: Array,
    ) -> None:
        self.loss, self.output, k = loss, output, y.shape[1]
        # The reference's own outputs times `inward` are z, and `outward` takes a change back.
        self.inward = self.outward = np.eye(k)
        if loss == "log" and output == "softmax" and k == 2:
            self.inward, self.outward = np.array([[-1.0], [1.0]]), np.array([[-0.5, 0.5]])
            self.output, y = "logistic", y[:, 1:]
        elif loss == "log" and output == "tanh":
            self.inward, self.outward = 2 * np.eye(k), np.eye(k) / 2
            self.output, y = "logistic", (y > 0).astype(float)
        elif output == "softmax":
            self.inward = np.eye(k) - 1 / k  # a softmax ignores what its logits share
        elif output == "linear":
            spread = next((s for s in (y.std(axis=0), z.std(axis=0)) if s.all()), np.ones(k))
            self.inward, self.outward, y = np.diag(1 / spread), np.diag(spread), y / spread
        self.z, self.y = z @ self.inward, y

        self.centre, self.spread = _centres_and_spreads(X)
        if (known := self.spread * sensitivity > 0).any():
            # A small sample can hide how widely a column varies. So its unit is raised, as far as
            # both the other columns and the reference's weights on it suggest.
            expected = np.median((self.spread * sensitivity)[known]) / sensitivity[known]
            least = np.minimum(np.median(self.spread[known]), expected) / 2
            self.spread[known] = np.maximum(self.spread[known], least)
        self.stretch = np.divide(1, self.spread, np.zeros(X.shape[1]), where=self.spread > 0)
        self.H = (X - self.centre) * self.stretch
        if output == "linear":
            weights = weights / self._outlier_factors() ** 2
        self.weights = weights * weights.sum() / np.sum(weights**2)
        self.z_centre = np.average(self.z, axis=0, weights=self.weights)
        self.z_spread = self._z_spread()

    def part(self, rows: Indices) -> "Sample":
        """Some of the rows, in the same units."""
        part = copy(self)
        part.H, part.z, part.y, part.weights = (
            a[rows] for a in (self.H, self.z, self.y, self.weights)
        )
        return part

    def first_guess(self, gain: float) -> tuple[float, Array]:
        """γ and b for the centre of a prior, γz + b, which trusts the reference as far as `gain`.

        A regression is moved to the mean of y, and may not vary more than y does. A saturated
        classifier is made less sure of itself.
        """
        if self.output == "linear":
            gain /= max(1.0, self.z_spread)
            return gain, np.average(self.y - gain * self.z, axis=0, weights=self.weights)
        loudness = self._rms(self.z) * (2**0.5 if self.output == "softmax" else 1)
        return gain * CALM / max(CALM, loudness), np.zeros(self.y.shape[1])

    def losses(self, f: Array) -> tuple[Array, Array]:
        """Each row's weighted loss at the pre-activations f, and its gradient there."""
        losses, gradient = by_sample(self.loss, f, self.y, self.output)
        w = self.weights * (self.y.shape[1] / 2 if self.loss == "mse" else 1)  # ½ Σ (f − y)²
        return w * losses, w[:, None] * gradient

    def curvature(self, f: Array) -> Array:
        """The second derivative of each weighted loss in each output, as Gauss–Newton has it."""
        if self.output in ("logistic", "softmax"):
            p = special.expit(f) if self.output == "logistic" else special.softmax(f, axis=1)
            slope = p * (1 - p)
        else:
            h, slope = f.T.copy(), np.ones(f.T.shape)
            ACTIVATIONS[self.output].forward(h)
            ACTIVATIONS[self.output].backward(h, slope)
            slope = slope.T
        return np.asarray(self.weights[:, None] * (slope if self.loss == "log" else slope**2))

    def nats(self, total: float) -> float:
        """Minus the log likelihood of a total loss. A regression's noise is fitted to it."""
        if self.loss == "log":
            return total
        values = self.weights.sum() * self.y.shape[1]
        return float(values / 2 * np.log(total / values + ROUNDING))

    def _rms(self, values: Array) -> float:
        return float(np.average(np.mean(values**2, axis=1), weights=self.weights) ** 0.5)

    def _z_spread(self) -> float:
        """The spread of z, raised to 1 unless y is in larger units than the reference's.

        A reference may be flat here and not on the next row, so its ripples are not magnified.
        But if they explain y, and its level is as small as they are, then y is in other units.
        """
        spread = self._rms(self.z - self.z_centre)
        level = self._rms(self.z) / (self._rms(self.y) or 1.0)
        if self.output != "linear" or max(spread, level) >= 1:
            return max(spread, 1.0)
        return max(spread, level, self._chance_of_no_link())

    def _chance_of_no_link(self) -> float:
        """The probability that z tells nothing of y that a linear fit does not, from long odds."""
        A = self.H - self.H.mean(axis=0)
        solve, leverages = ridge(A)
        z, y = (v - v.mean(axis=0) - A @ (solve @ v) for v in (self.z, self.y))
        explained = np.sum(z * y) ** 2 / (np.sum(z**2) * np.sum(y**2) or 1.0)
        spare = max(len(A) - 2 - leverages.sum(), 0)  # degrees of freedom: two rows always agree
        odds = 1000 * abs(1 - explained) ** (spare / 2)
        return float(odds / (1 + odds))

    def _outlier_factors(self) -> Array:
        """1 for a row that is no outlier in any output; or else by what factor it is too far out.

        Each row is compared with a ridge fit to the others, since y − z alone would condemn the
        very rows that show a change. An outlier spoils that fit, so it is pulled in, and we repeat.
        """
        centre, spread = _centres_and_spreads(self.z)
        A = np.tanh(np.hstack([self.H, (self.z - centre) / np.where(spread, spread, 1)]) / REACH)
        A -= A.mean(axis=0)
        solve, leverages = ridge(A)
        own = leverages[:, None] + 1 / len(A)
        limit = len(A) ** (1 / 3) / 3  # the more rows, the surer that a long tail is real
        e = tamed = self.y - self.z
        for _ in range(3):
            others = (tamed.mean(axis=0) + A @ (solve @ tamed) - own * tamed) / (1 - own)
            low, middle, high = np.quantile(e - others, [0.1, 0.5, 0.9], axis=0)
            reach = np.where(high - low > ROUNDING, limit * (high - low), np.inf)
            factors: Array = (np.abs(e - others - middle) / reach).max(axis=1).clip(1)
            tamed = others + (e - others) / factors[:, None]
        return factors


def ridge(A: Array) -> tuple[Array, Array]:
    """The matrix that takes targets to ridge weights on the centred A, and each row's leverage.

    The penalty halves the fit along a direction that holds 1% of A's variance.
    """
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    inverse = s / (s**2 + 0.01 * np.sum(s**2) + ROUNDING)
    return Vt.T * inverse @ U.T, U**2 @ (s * inverse)


def _centres_and_spreads(X: Array) -> Array:
    """Each column's, from its distinct values, so that no rare dummy or −9999 sets the scale."""
    found = np.zeros((2, X.shape[1]))
    for j, values in enumerate(map(np.unique, X.T)):
        low, high = values[len(values) // 10], values[-1 - len(values) // 10]
        tamed, column = (a.clip(2 * low - high, 2 * high - low) for a in (values, X[:, j]))
        varies = np.ptp(values) > ROUNDING * np.abs(values).max()
        found[:, j] = column.mean(), tamed.std() * varies
    return found
