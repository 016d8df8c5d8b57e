"""The sample, in units for which one set of priors suits every task."""

from copy import copy

import numpy as np
from scipy import special

from growlib.checks import Array, Indices
from growlib.network.units import ACTIVATIONS
from growlib.scaling import ROUNDING
from growlib.training.objective import by_sample

CALM = 4.0  # the log loss has almost no slope at logits much larger than this
OUTLIER = 1.0  # central ranges from the median, beyond which a residual counts no further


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
            weights = weights / _outlier_factor(y - z / spread) ** 2
        self.z, self.y = z @ self.inward, y
        self.weights = weights * weights.sum() / np.sum(weights**2)

        self.centre, self.spread = np.array([_centre_and_spread(x) for x in X.T]).reshape(-1, 2).T
        if (known := self.spread * sensitivity > 0).any():
            # A small sample can hide how widely a column varies. So its unit is raised, as far as
            # both the other columns and the reference's weights on it suggest.
            expected = np.median((self.spread * sensitivity)[known]) / sensitivity[known]
            least = np.minimum(np.median(self.spread[known]), expected) / 2
            self.spread[known] = np.maximum(self.spread[known], least)
        self.stretch = np.divide(1, self.spread, np.zeros(X.shape[1]), where=self.spread > 0)
        self.H = (X - self.centre) * self.stretch
        self.z_centre = np.average(self.z, axis=0, weights=self.weights)
        self.z_spread = self._rms(self.z - self.z_centre) or 1.0

    def part(self, rows: Indices) -> "Sample":
        """Some of the rows, in the same units."""
        part = copy(self)
        part.H, part.z, part.y, part.weights = (
            a[rows] for a in (self.H, self.z, self.y, self.weights)
        )
        return part

    def first_guess(self, gain: float) -> tuple[float, Array]:
        """γ and b for the centre of a prior, γz + b, which trusts the reference as far as `gain`.

        A regression is moved to the mean of y. A saturated classifier is made less sure of itself.
        """
        if self.output == "linear":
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


def _centre_and_spread(column: Array) -> tuple[float, float]:
    """Taken from the distinct values, so that neither a rare dummy nor a −9999 sets the scale."""
    values = np.unique(column)
    if values[-1] - values[0] <= ROUNDING * np.abs(values).max():
        return float(values[0]), 0.0
    low, high = values[len(values) // 10], values[-1 - len(values) // 10]
    values, column = (a.clip(2 * low - high, 2 * high - low) for a in (values, column))
    return float(column.mean()), float(values.std())


def _outlier_factor(residuals: Array) -> Array:
    """1 for a row that is no outlier in any output; or else by what factor it is too far out."""
    low, middle, high = np.quantile(residuals, [0.1, 0.5, 0.9], axis=0)
    reach = np.where(high > low, OUTLIER * (high - low), np.inf)
    return np.asarray((np.abs(residuals - middle) / reach).max(axis=1).clip(1))
