"""Approximate a function by adding one unit at a time (chapter 11)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array, Seed
from growlib.greedy import arguments
from growlib.greedy.search import IN_THE_SPAN, Dictionary, Line, Search, norm
from growlib.network import Network, from_weights

# --- The five ways to add a unit. Each yields one `Step` after another.
#
# Here y holds the target's values on the sample, and h those of the network so far.


WEIGHT_PENALTY = 10.0


class Step(NamedTuple):
    """Append `unit`, multiply the output weights by `keep`, add `change`, and set the bias.

    `change` lines up with their end, so a single number is the new unit's weight.
    """

    unit: Array
    keep: float
    change: Array
    error: float
    bias: float = 0.0

    def times(self, scale: float) -> "Step":
        """The same step for a target that is `scale` times as large."""
        return Step(
            self.unit, self.keep, scale * self.change, scale * self.error, scale * self.bias
        )


def sampled(
    y: Array,
    q: float,
    mixture: Dictionary,
    output: Array,
    above_average: bool,
    rng: np.random.Generator,
) -> Iterator[Step]:
    """h ← (1 − 1/n)h + g/n, for a draw g from the mixture with this output bias and weights.

    With Q = Σ abs(weights), the draw is ±Q times unit j with probability abs(weights[j])/Q.
    If `above_average`, it is conditioned on doing at least as well as the average draw.
    """
    bias, weights = output[0], output[1:]
    Q = np.abs(weights).sum()
    chances = np.abs(weights) / Q if Q > 0 else np.full(len(weights), 1 / len(weights))
    signed, values = Q * np.sign(weights), mixture.values
    y, h = y - bias, np.zeros_like(y)
    for n in count(1):
        keep, odds = 1 - 1 / n, chances
        if above_average:
            errors = mixture.errors(y - keep * h, signed / n, q)
            # The least error is never above the average, unless by rounding.
            average = max(np.sqrt(chances @ errors**2), errors[chances > 0].min())
            odds = chances * (errors <= average)
        totals = odds.cumsum()
        j = totals.searchsorted(rng.random() * totals[-1], side="right")
        h = keep * h + signed[j] / n * values[j]
        yield Step(mixture.units[j], keep, np.array([signed[j] / n]), float(norm(y - h, q)), bias)


def convex(
    y: Array, q: float, units: Dictionary | Search, bound: float, slacks: Array
) -> Iterator[Step]:
    """h ← (1 − 1/n)h + g/n, for the best g = cσ with abs(c) ≤ bound."""
    h = np.zeros_like(y)
    for n, slack in enumerate(slacks, start=1):
        keep = 1 - 1 / n
        best = units.best(Line(y - keep * h, q, -bound / n, bound / n), slack)
        h = keep * h + best.c * best.values
        yield Step(best.unit, keep, np.array([best.c]), best.error)


def relaxed(y: Array, q: float, units: Dictionary | Search, bound: float) -> Iterator[Step]:
    """h ← (1 − α)h + αg, for the best g = ±bound·σ and the best α in [0, 1]."""
    h = np.zeros_like(y)
    while True:
        gains = [sign * bound for sign in units.signs]
        tries = [(units.best(Line(y - h, q, 0.0, 1.0, gain, origin=h)), gain) for gain in gains]
        best, gain = min(tries, key=lambda pair: pair[0].error)
        h = (1 - best.c) * h + best.c * gain * best.values
        yield Step(best.unit, 1 - best.c, np.array([best.c * gain]), best.error)


def orthogonal(y: Array, units: Dictionary | Search) -> Iterator[Step]:
    """h is the least-squares fit by a constant and the units so far, kept by Gram–Schmidt.

    Row i of `basis` is Σ_j coefficients[i, j]·σ_j, where σ_0 = 1. A candidate is scored by its part
    outside their span, which is all that it can add once every weight is refitted.
    """
    basis, coefficients = np.full((1, len(y)), len(y) ** -0.5), np.full((1, 1), len(y) ** -0.5)
    residual, bias = y - y.mean(), float(y.mean())
    for n in count(1):
        damping = 0.0
        if isinstance(units, Search):
            # A free search can find a unit that fits a few points by a huge weight, and is wild
            # between them. So a weight c costs a multiple of c² times an average point's error.
            damping = WEIGHT_PENALTY * float(np.mean(residual**2)) / len(y)
        best = units.best(Line(residual, 2, -np.inf, np.inf, basis=basis, damping=damping))
        coefficients = np.pad(coefficients, [(0, 0), (0, 1)])
        v, coefficient, change = best.values, np.append(np.zeros(n), 1.0), np.zeros(n + 1)
        for _ in range(2):  # the second pass removes the rounding of the first
            projection = basis @ v
            v, coefficient = v - projection @ basis, coefficient - projection @ coefficients
        if (length := np.linalg.norm(v)) > IN_THE_SPAN * np.linalg.norm(best.values):
            basis, coefficients = (
                np.vstack([basis, v / length]),
                np.vstack([coefficients, coefficient / length]),
            )
            share = basis[-1] @ residual
            residual, change = residual - share * basis[-1], share * coefficients[-1]
        bias += change[0]
        yield Step(best.unit, 1.0, change[1:], float(norm(residual, 2)), bias)


# --- What a greedy run found, and the smaller networks that it passed through.


@dataclass(frozen=True, eq=False)
class Approximation:
    """`network` has one hidden layer, with its units in the order they were chosen.

    `errors[i]` is (mean abs(residual)^q)^(1/q) on the given points, with i + 1 units. `status` is
    "converged" if the error reached `tol`, and otherwise "out of units".
    """

    network: Network
    errors: Array = field(repr=False)
    q: float
    status: str
    _steps: tuple[Step, ...] = field(repr=False)

    @property
    def units(self) -> int:
        """How many units were added."""
        return len(self.errors)

    @property
    def converged(self) -> bool:
        """Whether the error reached `tol` before the units ran out."""
        return self.status == "converged"

    def after(self, units: int) -> Network:
        """The network as it stood with this many units, and with the weights it had then."""
        if checks.count("units", units) > self.units:
            raise ValueError(f"units must be at most the {self.units} added, found {units}")
        network = assemble(self._steps[:units], self.network.layers[0].activation)
        whole = self.network
        return replace(network, columns=whole.columns, seen=whole.seen, reads=whole.reads)

    def errors_on(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Like `errors`, but on other points."""
        _, targets = arguments.sample(X, y)
        values = self.network.hidden(X)[0].T
        h, errors = np.zeros_like(targets), []
        for end, step in enumerate(self._steps, start=1):
            h = step.keep * h + step.change @ values[end - len(step.change) : end]
            errors.append(norm(targets - step.bias - h, self.q))
        return np.array(errors)


def assemble(steps: Sequence[Step], activation: str) -> Network:
    """The network after these steps. Each change is shrunk by all the steps after it."""
    output, shrunk = np.zeros(len(steps)), 1.0
    for end, step in zip(range(len(steps), 0, -1), reversed(steps), strict=True):
        output[end - len(step.change) : end] += shrunk * step.change
        shrunk *= step.keep
    units = np.array([step.unit for step in steps])
    return from_weights([units[:, 1:], output[None]], [units[:, 0], [steps[-1].bias]], activation)


# --- The call.


DEFAULT_BOUND = 4.0  # times the largest abs(y)
MIXTURE_UNITS = 256
# A steep unit gains more now, but leaves a rough residual that later refits cannot remove.
STEEPNESS_PENALTY = 0.25


def approximate(
    X: ArrayLike,
    y: ArrayLike,
    units: int,
    scheme: str = "orthogonal",
    *,
    q: float = 2,
    weight_bound: float | None = None,
    slack: ArrayLike | Callable[[int], float] | None = None,
    dictionary: Network | None = None,
    mixture: Network | None = None,
    activation: str = "tanh",
    candidates: int = 128,
    starts: int = 3,
    tol: float | None = None,
    rng: Seed = None,
) -> Approximation:
    """A fit to y by a sum of units σ(w·x + b), chosen one at a time and never moved again.

    Four schemes set h ← (1 − α)h + αg at step n, where g is a unit times a weight. "random" takes α
    = 1/n and draws g from a mixture (Meir and Maiorov's Eq 4). "average" accepts only a draw at
    least as good as the average one (their section 3). "convex" takes α = 1/n and the best g (their
    Eq 2). "relaxed" also chooses α, by a line search. The fifth, "orthogonal", refits the output
    bias and every output weight by least squares, and is usually the most accurate.

    Parameters
    ----------
    X
        The inputs, (m, d). The search standardises them, so their units do not matter.
    y
        The targets, (m,).
    units
        How many units to add. One that cannot help gets the weight zero.
    scheme
        One of the five above.
    q
        The error is (mean abs(residual)^q)^(1/q), with 1 < q < ∞. "orthogonal" needs q = 2.
    weight_bound
        The most that g's weight may be, and hence the most that the sizes of the output weights may
        add up to. The default is 4 times the largest abs(y). "orthogonal" has no bound.
    slack
        How far a "convex" step's error may exceed the best: a number, one for each step, or a
        function of n. In a dictionary, the step takes the worst unit that this allows. Otherwise it
        stops improving a unit once an iteration gains less than this.
    dictionary
        A network with one hidden layer. Only its hidden units are used, with their activation, and
        all of them are tried, so each step is exact. With none, a step is a local search, which for
        "orthogonal" prefers small weights.
    mixture
        For "random" and "average": a network with one hidden layer and a linear output. Its units
        are drawn in proportion to the sizes of their output weights, and its output bias is copied.
        By default, 256 "relaxed" steps fit one to the data first.
    activation
        That of the units in a search: "tanh" or "logistic".
    candidates
        How many random units a search screens at each step.
    starts
        From how many of the best candidates it optimises w and b. With 0 it only screens.
    tol
        Stop as soon as the error is at most this.
    rng
        A seed or a generator, for the candidates and the draws.

    Returns
    -------
    Approximation
        The `network`, and its `errors` on these points after each step. For fresh points, use
        `errors_on`.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 100)
    >>> gl.greedy.approximate(x, np.sin(3 * x), 20, tol=0.05, rng=0).status
    'converged'
    """
    inputs, targets = arguments.sample(X, y)
    units = checks.count("units", units)
    if (q := checks.positive("q", q)) <= 1:
        raise ValueError(f"q must be greater than 1, found {q}")
    bound = None if weight_bound is None else checks.positive("weight_bound", weight_bound)
    enough = -np.inf if tol is None else checks.non_negative("tol", tol)
    checks.choice("activation", activation, dict.fromkeys(["tanh", "logistic"]))
    candidates, starts = checks.count("candidates", candidates), checks.count("starts", starts, 0)
    generator = checks.generator(rng)
    arguments.options(
        scheme,
        q=q != 2,
        weight_bound=bound is not None,
        slack=slack is not None,
        dictionary=dictionary is not None,
        mixture=mixture is not None,
    )

    scale = float(np.abs(targets).max()) or 1.0  # the schemes see targets of size 1
    targets, bound = targets / scale, DEFAULT_BOUND if bound is None else bound / scale
    source: Dictionary | Search
    if dictionary is None:
        penalty = STEEPNESS_PENALTY if scheme == "orthogonal" else 0.0
        source = Search(inputs, activation, candidates, starts, penalty, generator)
    else:
        source = arguments.hidden_units("dictionary", dictionary, inputs)
        activation = dictionary.layers[0].activation

    if scheme == "orthogonal":
        run = orthogonal(targets, source)
    elif scheme == "convex":
        run = convex(targets, q, source, bound, arguments.slacks(slack, units) / scale)
    elif scheme == "relaxed":
        run = relaxed(targets, q, source, bound)
    else:
        if mixture is None:
            fitting = islice(relaxed(targets, q, source, bound), MIXTURE_UNITS)
            mixture = assemble([step.times(scale) for step in fitting], activation)
        atoms = arguments.hidden_units("mixture", mixture, inputs)
        activation = mixture.layers[0].activation
        output = np.append(mixture.biases[1], mixture.weights[1]) / scale
        run = sampled(targets, q, atoms, output, scheme == "average", generator)

    steps, status = [], "out of units"
    for step in islice(run, units):
        steps.append(step.times(scale))
        if steps[-1].error <= enough:
            status = "converged"
            break
    errors = np.array([step.error for step in steps])
    errors.flags.writeable = False
    network = assemble(steps, activation).named_after(X)
    network = network.fitted_to(inputs, sources=[dictionary, mixture])
    if tol is not None:  # the sample decided how many units there are
        network = network.shaped_by(inputs, "greedy.approximate")
    return Approximation(network, errors, q, status, tuple(steps))
