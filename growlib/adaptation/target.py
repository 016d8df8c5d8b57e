"""The target sample, and the units in which a change to the reference is measured."""

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array
from growlib.network import Network
from growlib.scaling import Scaling
from growlib.training.objective import by_sample
from growlib.training.problems import make_problem, shares

CALM = 4.0  # log loss has almost no gradient at pre-activations much larger than this
NARROWEST = 0.7  # the least unit for a column of X, as a share of the usual one
WILD_INPUT, WILD_RESIDUAL = 30.0, 2.5  # times the range of the middle 80% of a column
WIDE = 128  # a unit that reads more values than this needs two rows for each
MAX_TARGETS = 100_000  # rows times outputs
MAX_VALUES = 50_000_000  # that, times the inputs and units of the reference
REACHES = {"tanh": (-1, 1), "logistic": (0, 1), "softmax": (0, 1), "relu": (0, np.inf)}


class Target:
    """X and y, with the reference's pre-activation z on them.

    Candidates are fitted to `goal`, which is (y − centre)/spread, and start from the first `guess`,
    gain · z + offset, in the same units. For a regression that guess is the reference moved to the
    mean of y. For classes it is the reference, made less sure of itself if it is saturated.

    The rows' `weights` sum to one. Unequal ones make the sample worth fewer rows: its `size`.
    """

    def __init__(
        self, reference: Network, X: Array, y: Array, loss: str, weights: Array | None = None
    ) -> None:
        self.reference, self.X, self.y, self.loss = reference, X, y, loss
        self.output = reference.layers[-1].activation
        self.z = reference.preactivation(X).reshape(y.shape)
        # A wild value, such as −9999 for a gap, would set the gain by itself.
        self.weights = _wildness(X, WILD_INPUT) ** -4 * (1.0 if weights is None else weights)
        if self.output == "linear":  # and every change would bend itself to one huge residual
            self.weights /= _wildness(y - self.z, WILD_RESIDUAL) ** 2
        self.weights /= self.weights.sum()
        self.size = float(1 / np.sum(self.weights**2))
        k = reference.n_outputs
        self.centre, self.spread, self.offset = np.zeros(k), np.ones(k), np.zeros(k)
        if self.output == "linear":
            self.centre, self.spread = self.weights @ y, self._spread()
            self.gain = 1 / self.spread
            self.offset = -self.gain * (self.weights @ self.z)
        else:
            loudness = np.sqrt(np.mean(self.weights @ self.contrast(self.z) ** 2))
            self.gain = np.full(k, CALM / max(CALM, loudness))
        self.goal, self.guess = (y - self.centre) / self.spread, self.gain * self.z + self.offset
        self.unchanged = (self.z - self.centre) / self.spread  # z itself, in the units of `goal`
        self._scalings: dict[tuple[int, ...], Scaling] = {}

    def narrow(self, sources: tuple[int, ...]) -> bool:
        """Whether the rows are enough for a new unit that reads these signals; 0 is X."""
        width = sum(self.reference.architecture.widths[source] for source in sources)
        return width <= max(WIDE, len(self.X) // 2)

    @property
    def far_apart(self) -> bool:
        """Whether a few labels are spread over very many columns, as with embeddings.

        Such rows are nearly orthogonal, so none says much about another, and both scores can barely
        tell a useful correction from none. The prior must then decide, and it favours correcting.
        """
        return self.loss == "log" and not self.narrow((0,))

    def losses(self, z: Array) -> Array:
        """Each row's loss, for pre-activations in the units of `goal`."""
        return by_sample(self.loss, z, self.goal, self.output)[0]

    def contrast(self, z: Array) -> Array:
        """The part of z that matters, since a softmax ignores what all of its scores share."""
        return z - z.mean(axis=-1, keepdims=True) if self.output == "softmax" else z

    def scaling_of(self, sources: tuple[int, ...]) -> Scaling:
        """These signals of the reference, side by side; 0 is X. Every change shares them."""
        if sources not in self._scalings:
            signals = [self.X, *self.reference.hidden(self.X)]
            no_columns = self.X[:, :0]  # what is left if there are no sources
            columns = np.hstack([no_columns, *(signals[source] for source in sources)])
            floors = [self._least_spread(source, signals[source]) for source in sources]
            self._scalings[sources] = Scaling(columns, np.concatenate([[], *floors]))
        return self._scalings[sources]

    def _least_spread(self, source: int, signal: Array) -> Array:
        """A small sample can hide how widely a column varies, so its own spread is no safe unit.

        Hidden units are alike, and share one. A column of X may be in units of its own, so it is
        raised only as far as both the other columns and the reference's weights on it suggest.
        """
        spread = Scaling(signal).spread
        if not spread.any():
            return spread
        if source:
            return np.full(len(spread), np.sqrt(np.mean(spread[spread > 0] ** 2)))
        architecture = self.reference.architecture
        matrices = architecture.split(self.reference.parameters)
        on_X = [matrices[i][:, architecture.columns[i][0]] for i in architecture.readers[0]]
        weight = np.linalg.norm(np.vstack(on_X), axis=0)
        influence = np.median((spread * weight)[spread > 0])
        expected = influence / np.where(weight > 0, weight, np.inf)
        floor: Array = NARROWEST * np.minimum(np.median(spread[spread > 0]), expected)
        return floor

    def in_units_of_y(self, output_matrix: Array) -> Array:
        """Turn an output layer that predicts `goal` into one that predicts y."""
        matrix: Array = output_matrix * self.spread[:, None]
        matrix[:, 0] += self.centre
        return matrix

    def _spread(self) -> Array:
        """The standard deviation of each column of y; of z where y is constant; or else 1."""
        spread = np.ones(self.y.shape[1])
        for scaling in map(Scaling, (self.z, self.y)):
            deviations = scaling.standardised - self.weights @ scaling.standardised
            weighted = scaling.spread * np.sqrt(self.weights @ deviations**2)
            spread = np.where(weighted > 0, weighted, spread)
        return spread


def _wildness(values: Array, usual: float) -> Array:
    """1 for a row within `usual` central ranges of every column's median; or by what factor not."""
    low, middle, high = np.quantile(values, [0.1, 0.5, 0.9], axis=0)
    reach = np.where(high > low, usual * (high - low), np.inf)
    return np.asarray((np.abs(values - middle) / reach).max(axis=1).clip(1, 1e6))


def checked_sample(
    reference: Network, X: ArrayLike, y: ArrayLike, loss: str | None
) -> tuple[Array, Array, str]:
    """X, y with a column for each output, and the loss that suits the reference's output."""
    output = checks.instance("reference", reference, Network).layers[-1].activation
    if output == "step":
        raise ValueError("reference has a step output, which has no slope to learn from; use tanh")
    if loss is None:
        loss = "mse" if output in ("linear", "relu") else "log"
        values = np.unique(checks.floats("y", y))
        if loss == "mse" and values.tolist() == [0, 1]:
            cure = "'logistic'" if reference.n_outputs == 1 else "'softmax' or 'logistic'"
            raise ValueError(
                f"y holds only 0 and 1, but the reference's output is {output}, which means a "
                f"regression. If it gives logits, make it with output={cure}, as in "
                "from_weights(weights, biases, activation, output). If not, pass loss='mse'"
            )
        if output == "tanh" and len(values) > len(np.unique(np.sign(values[values != 0]))):
            raise ValueError(
                f"y has {len(values)} values from {values[0]:g} to {values[-1]:g}, but the "
                "classes of a tanh output are one negative and one positive value; recode "
                "them, or pass loss='mse' for a regression within ±1"
            )
    problem = make_problem(reference.unfreeze(), X, y, loss)
    if len(problem.X) < 2:
        raise ValueError("X has 1 sample; choosing a change needs at least 2")
    per_target = sum(reference.architecture.widths)
    most = min(MAX_TARGETS, MAX_VALUES // per_target) // reference.n_outputs
    if len(problem.X) > most:
        raise ValueError(
            f"X has {len(problem.X):,} rows, but adapt's limit for this reference is {most:,}; "
            "pass a random subset, or fine-tune on them all with gl.train"
        )
    if loss == "mse" and output in REACHES:
        _check_reach(problem.y, output)
    return problem.X, problem.y, loss


def weighted_rows(X: Array, y: Array, sample_weight: ArrayLike | None) -> tuple[Array, ...]:
    """X, y and their weights, without the rows that have none, and with copies of a row made one.

    A copy would vouch for its twin in cross-validation, and make memorising look like learning.
    """
    kept = shares(sample_weight, len(X)) > 0
    weights = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, float).ravel()
    X, y, weights = X[kept], y[kept], weights[kept]
    if len(X) < 2:
        raise ValueError("sample_weight leaves 1 sample; choosing a change needs at least 2")
    _, first, group = np.unique(np.hstack([X, y]), axis=0, return_index=True, return_inverse=True)
    # With no continuous column, equal rows are no accident, and each is evidence of its own.
    if len(first) >= 5 and any(len(np.unique(column)) > 0.9 * len(first) for column in X.T):
        X, y, weights = X[first], y[first], np.bincount(group.ravel(), weights)
    return X, y, shares(weights, len(X))


def _check_reach(y: Array, output: str) -> None:
    """Noise may carry a target a little way past the end of the output's range, but not far."""
    low, high = REACHES[output]
    beyond = np.sqrt(np.mean((y - y.clip(low, high)) ** 2))
    if beyond > 0.25 * (np.sqrt(np.mean(y**2)) if output == "relu" else (high - low) / 2):
        raise ValueError(
            f"y runs from {y.min():g} to {y.max():g}, but the reference's {output} output can "
            f"reach only {low:g} to {high:g}; rescale y, or use a reference with a linear output"
        )
