"""What the three methods share: a two-class sample going in, and a `Synthesis` coming out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array
from growlib.network import Architecture, Layer, Network
from growlib.scaling import Scaling


@dataclass(frozen=True, eq=False)
class Synthesis:
    """A network that was built step by step, and how the building went.

    `network` has a tanh output whose sign is the class. Its hidden units are frozen, and its output
    unit is trainable. `units` counts the hidden units, and `misses` the examples that it gets
    wrong. `status` is "solved" if there are none, and otherwise "out of units".

    `scores` holds what each step optimised: the new unit's covariance in cascade-correlation,
    the entropy that remains in entropic synthesis, and the member's weighted error in boosting.
    """

    network: Network
    units: int
    misses: int
    status: str
    scores: Array = field(repr=False)

    @property
    def solved(self) -> bool:
        return self.status == "solved"


class Examples:
    """The inputs `X` as given, the same `standardised`, and the classes `t`, which are ±1."""

    def __init__(self, X: ArrayLike, y: ArrayLike) -> None:
        self.X, self.given = checks.rows("X", X), X
        self.t = _classes(y, len(self.X))
        _refuse_contradictions(self.X, self.t)
        # A constant column teaches nothing, so it is left out and gets zero weights.
        self.scaling = Scaling(self.X)
        self.standardised = self.scaling.standardised[:, self.scaling.varies]

    def finish(
        self, layers: Sequence[Layer], matrices: Sequence[Array], scores: Sequence[float]
    ) -> Synthesis:
        """Assemble layers, output last. One that reads the input lists it as its first source."""
        raw = [
            self._for_raw_inputs(matrix) if layer.sources[0] == 0 else matrix
            for layer, matrix in zip(layers, matrices, strict=True)
        ]
        parameters = np.concatenate(raw, axis=None)
        in_output = np.arange(parameters.size) >= parameters.size - raw[-1].size
        architecture = Architecture(self.X.shape[1], tuple(layers))
        network = Network(architecture, parameters, in_output).named_after(self.given)
        network = network.shaped_by(self.X, "synthesis")
        misses = int(np.count_nonzero((network(self.X) >= 0) != (self.t > 0)))
        units = sum(layer.units for layer in layers[:-1])
        status = "out of units" if misses else "solved"
        return Synthesis(network, units, misses, status, np.array(scores, dtype=float))

    def _for_raw_inputs(self, matrix: Array) -> Array:
        matrix, varies = np.atleast_2d(matrix), self.scaling.varies
        left_out = 1 + np.cumsum(varies)[~varies]
        return self.scaling.fold(np.insert(matrix, left_out, 0.0, axis=1))


def labels(y: ArrayLike, m: int) -> Array:
    """Return `y` as a flat array with a label for each of m examples."""
    flat = checks.table("y", y, 1, "one class for each example")[:, 0]
    if len(flat) != m:
        raise ValueError(f"y has {len(flat)} labels for {m} rows; each example needs one of each")
    return flat


def _classes(y: ArrayLike, m: int) -> Array:
    y = labels(y, m)
    values = np.unique(y)
    if not values.all() or len(np.unique(np.sign(values))) < len(values):
        found = ", ".join(f"{value:g}" for value in values[:4]) + ", ..." * (len(values) > 4)
        raise ValueError(
            f"y must hold two classes, as −1 and +1, but holds {found}; "
            "pick a positive class with np.where(y == label, 1, -1)"
        )
    return np.sign(y)


def _refuse_contradictions(X: Array, t: Array) -> None:
    _, first, group = np.unique(X, axis=0, return_index=True, return_inverse=True)
    twin = first[group]
    if (clashes := np.flatnonzero(t != t[twin])).size:
        raise ValueError(
            f"y has contradictory labels: rows {twin[clashes[0]]} and {clashes[0]} of X are equal "
            "but their classes differ, so no network can fit both; keep one class for each input"
        )
