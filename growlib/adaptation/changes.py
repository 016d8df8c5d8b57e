"""The ways to change a reference.

Each is trained as a *stand-in*: a network that reads standardised values and predicts the
target's `goal`, so that one prior suits every task. `finish` then writes the trained stand-in as
a network that reads X and predicts y.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array
from growlib.growth import attach, stack
from growlib.network import Architecture, Layer, Network, mlp
from growlib.scaling import Scaling
from growlib.training.problems import make_problem

# --- The target sample, and the units in which a change to the reference is measured.


NARROWEST = 0.7  # the least unit for a column, as a share of the usual one
CALM = 4.0  # log loss has almost no gradient at pre-activations much larger than this


class Target:
    """X and y, with the reference's pre-activation z on them.

    Candidates are fitted to `goal`, which is (y − centre)/spread, and start from the first guess
    gain · z + offset in the same units. For a regression that guess is the reference moved to the
    mean of y. For classes it is the reference, made less sure of itself if it is saturated.
    """

    def __init__(self, reference: Network, X: Array, y: Array, loss: str) -> None:
        self.reference, self.X, self.y, self.loss = reference, X, y, loss
        self.output = reference.layers[-1].activation
        self.z = reference.preactivation(X).reshape(y.shape)
        k = reference.n_outputs
        self.centre, self.spread, self.offset = np.zeros(k), np.ones(k), np.zeros(k)
        if self.output == "linear":
            self.centre, self.spread = y.mean(axis=0), _spread(y, self.z)
            self.gain = 1 / self.spread
            self.offset = -self.gain * self.z.mean(axis=0)
        else:
            z = self.z - self.z.mean(axis=1, keepdims=True) if self.output == "softmax" else self.z
            self.gain = np.full(k, CALM / max(CALM, np.sqrt(np.mean(z**2))))
        self.goal = (y - self.centre) / self.spread
        self._scalings: dict[tuple[int, ...], Scaling] = {}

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
        if output == "tanh" and len(values) > len(np.unique(np.sign(values[values != 0]))):
            raise ValueError(
                f"y has {len(values)} values from {values[0]:g} to {values[-1]:g}, but the "
                "classes of a tanh output are one negative and one positive value; recode "
                "them, or pass loss='mse' for a regression"
            )
    problem = make_problem(reference.unfreeze(), X, y, loss)
    if len(problem.X) < 2:
        raise ValueError("X has 1 sample; choosing a change needs at least 2")
    return problem.X, problem.y, loss


def _spread(y: Array, z: Array) -> Array:
    """The standard deviation of each column of y; of z where y is constant; or else 1."""
    spread = np.ones(y.shape[1])
    for values in (z, y):
        scaling = Scaling(values)
        spread[scaling.varies] = scaling.spread[scaling.varies]
    return spread


# --- A growth on the frozen reference, written two ways: as a stand-in, and as a whole network.


class Parts(NamedTuple):
    """The numbers in γ·z + b + V σ(U h + c). With no units, V reads h itself."""

    incoming: Array  # a row (c, U) for each new unit
    bias: Array  # b, as a column
    gain: Array  # γ, as a diagonal matrix
    outgoing: Array  # V


class Graft:
    """New `units` that read h, the reference's signals `sources`, and a new output.

    The stand-in's `inputs` are the target's first guess at z, and then h, standardised. So the
    reference is run once, and not at every step of training.
    """

    def __init__(self, target: Target, sources: tuple[int, ...], units: int, local: bool) -> None:
        self.target, self.sources, self.units = target, sources, units
        self.activation = "logistic" if local else "tanh"
        self.scaling = target.scaling_of(sources)
        # A local growth cannot move its bias, so it keeps the reference's own.
        self.offset = -target.centre / target.spread if local else target.offset
        self.inputs = np.hstack([target.gain * target.z + self.offset, self.scaling.standardised])

        k, width = target.reference.n_outputs, len(self.scaling.centre)
        incoming, bias = np.zeros((units, 1 + width)), np.zeros((k, 1))
        outgoing = np.zeros((k, units or width))
        self.no_change = Parts(incoming, bias, np.eye(k), outgoing)
        self.free_link = np.hstack([np.ones((k, 1)), np.eye(k)]).astype(bool) & (not local)  # b, γ

    def stand_in(self, parts: Parts) -> Network:
        """A layer reads all the inputs, so zeros keep z from the units, and h from the output."""
        incoming, bias, gain, outgoing = parts
        k, width = len(bias), len(self.scaling.centre)
        on_h = np.zeros((k, width)) if self.units else outgoing
        network = Network(
            Architecture(k + width, (Layer(k, (0,), self.target.output),)),
            np.hstack([bias, gain, on_h]).ravel(),
            np.hstack([self.free_link, np.full(on_h.shape, not self.units)]).ravel(),
        )
        if not self.units:
            return network
        free = np.insert(np.full(incoming.shape, True), [1] * k, False, axis=1)
        incoming = np.insert(incoming, [1] * k, 0.0, axis=1)
        return attach(network, Layer(self.units, (0,), self.activation), incoming, outgoing, free)

    def finish(self, trained: Network) -> Network:
        """Write a trained stand-in as a network that reads X and predicts y."""
        incoming, bias, gain, outgoing = self._parts(trained)
        bias = bias + gain @ self.offset[:, None]
        if not self.units:
            bias, outgoing = np.hsplit(self.scaling.fold(np.hstack([bias, outgoing])), [1])
        matrix = self.target.in_units_of_y(np.hstack([bias, gain * self.target.gain, outgoing]))

        reference = _without_last_activation(self.target.reference.freeze())
        k, z, output = len(bias), len(reference.layers), self.target.output
        if not self.units:
            free = np.hstack([self.free_link, np.full(outgoing.shape, True)])
            return stack(reference, Layer(k, (z, *self.sources), output), matrix, free)
        link, outgoing = np.hsplit(matrix, [1 + k])
        network = stack(reference, Layer(k, (z,), output), link, self.free_link)
        units = Layer(self.units, self.sources, self.activation)
        return attach(network, units, self.scaling.fold(incoming), outgoing)

    def _parts(self, stand_in: Network) -> Parts:
        """The inverse of `stand_in`."""
        matrices, k = stand_in.architecture.split(stand_in.parameters), stand_in.n_outputs
        bias, gain, rest = np.hsplit(matrices[-1], [1, 1 + k])
        if not self.units:
            return Parts(self.no_change.incoming, bias, gain, rest)
        c, _, U = np.hsplit(matrices[0], [1, 1 + k])
        return Parts(np.hstack([c, U]), bias, gain, rest[:, -self.units :])


def _without_last_activation(network: Network) -> Network:
    *hidden, output = network.layers
    layers = (*hidden, replace(output, activation="linear"))
    return replace(network, architecture=Architecture(network.n_inputs, layers))


# --- The changes themselves.


STARTS = 3


@dataclass(frozen=True)
class Change:
    kind: str
    units: int
    inputs: Array  # what the stand-in reads, a row for each sample
    starts: list[Network]
    anchor: Array  # the centre of the prior, with a value for every parameter
    finish: Callable[[Network], Network]
    local: bool = False


def growth(
    target: Target, kind: str, units: int, rng: np.random.Generator, *, local: bool = False
) -> Change:
    """A new output γ·z + b + V σ(U h + c), where z is the frozen reference's pre-activation.

    h is the input for "breadth", and what the old output reads for "depth". With no units the
    last term is V h, and "recalibrate" has no last term. σ is tanh, unless the growth is `local`.
    Then σ is logistic and γ and b stay fixed, so where the units are off, no decision changes.
    """
    sources = {"recalibrate": (), "breadth": (0,), "depth": features(target.reference)}[kind]
    graft = Graft(target, sources, units, local)
    shape = graft.no_change.incoming.shape
    draws = rng.normal(0.0, shape[1] ** -0.5, (STARTS if units else 1, *shape))
    starts = [graft.stand_in(graft.no_change._replace(incoming=draw)) for draw in draws]
    anchor = graft.stand_in(graft.no_change).parameters.copy()
    return Change(kind, units, graft.inputs, starts, anchor, graft.finish, local)


def can_fine_tune(network: Network) -> bool:
    """Step units have no gradient, and only a weighted sum can absorb a change of units."""
    return all(
        layer.activation != "step" and layer.kind == "quasi-linear" for layer in network.layers
    )


def fine_tuning(target: Target) -> Change:
    """Every weight of the reference, with a prior centred on its present value."""
    reference, scaling = target.reference.unfreeze(), target.scaling_of((0,))
    architecture = reference.architecture
    on_inputs = [(i, architecture.columns[i][0]) for i in architecture.readers[0]]

    guess = reference.parameters.copy()
    output = architecture.split(guess)[-1]
    output *= target.gain[:, None]
    output[:, 0] += target.offset
    start = guess.copy()
    for i, columns in on_inputs:
        matrix = architecture.split(start)[i]
        matrix[:, 0] += matrix[:, columns] @ scaling.centre
        matrix[:, columns] *= scaling.spread

    def finish(trained: Network) -> Network:
        # Folding only the movement keeps the weights on columns that are constant in this sample.
        movement = trained.parameters - start
        for i, columns in on_inputs:
            matrix, with_bias = architecture.split(movement)[i], np.r_[0, columns]
            matrix[:, with_bias] = scaling.fold(matrix[:, with_bias])
        *hidden, output = architecture.split(guess + movement)
        matrices = [*hidden, target.in_units_of_y(output)]
        return reference.with_parameters(np.concatenate(matrices, axis=None))

    starts = [reference.with_parameters(start)]
    return Change("fine-tune", 0, scaling.standardised, starts, start, finish)


def scratch(target: Target, units: int, rng: np.random.Generator) -> Change:
    """A new network with one hidden layer, which owes nothing to the reference."""
    scaling = target.scaling_of((0,))
    sizes = [target.X.shape[1], units, target.reference.n_outputs]
    start = mlp(sizes, output=target.output, rng=rng)

    def finish(trained: Network) -> Network:
        hidden, output = trained.architecture.split(trained.parameters)
        matrices = [scaling.fold(hidden), target.in_units_of_y(output)]
        return trained.with_parameters(np.concatenate(matrices, axis=None))

    anchor = np.zeros(start.n_parameters)
    return Change("scratch", units, scaling.standardised, [start], anchor, finish)


def features(network: Network) -> tuple[int, ...]:
    """The signals that the output reads, looking through linear layers such as an old output."""
    signals = set(network.layers[-1].sources)
    for number, layer in reversed(list(enumerate(network.layers, start=1))):
        if number in signals and (layer.activation, layer.kind) == ("linear", "quasi-linear"):
            signals = (signals - {number}) | set(layer.sources)
    return tuple(sorted(signals))
