"""The one network type: an architecture, its parameters, and which of them may change."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from textwrap import shorten
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array, Mask
from growlib.features import Origin, origin_of
from growlib.network.architecture import Architecture, Layer
from growlib.network.propagation import Propagation
from growlib.network.provenance import Memory, after_fitting, after_shaping, merged
from growlib.network.units import ACTIVATIONS
from growlib.tables import Table


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A feed-forward network. It never changes: every edit returns a new one.

    `parameters` is flat and read-only. It runs layer by layer and unit by unit, with each
    unit's bias before its weights. `trainable` is the matching mask. `n_inputs`, `n_outputs`,
    `n_parameters` and `n_trainable` are counts, and `layers` lists the layers.

    A network that was trained on a data frame keeps the names of its `columns`, and refuses a
    frame with others. A classifier may have `labels`: one for each output of a softmax, or the low
    and the high class of a single output. `seen` holds a fingerprint of each sample that it was
    trained on or shaped by, which the certificates check. If its inputs are an encoder's
    embeddings or a pipeline's output, `reads` says so. None of these four plays a part in `==`.
    """

    architecture: Architecture
    parameters: Array
    trainable: Mask
    columns: tuple[str, ...] | None = None
    labels: tuple[str | float, ...] | None = None
    seen: Memory = ()
    reads: Origin | None = None

    def __post_init__(self) -> None:
        size = checks.instance("architecture", self.architecture, Architecture).n_parameters
        parameters = checks.floats("parameters", self.parameters).copy()
        trainable = np.array(self.trainable)
        if trainable.dtype != bool:
            raise TypeError(f"trainable must hold True or False, found {trainable.dtype} values")
        for name, array in [("parameters", parameters), ("trainable", trainable)]:
            if array.shape != (size,):
                raise ValueError(f"{name} has shape {array.shape}, but needs shape ({size},)")
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        object.__setattr__(self, "columns", _names("columns", self.columns, self.n_inputs))
        object.__setattr__(self, "labels", _names("labels", self.labels, max(2, self.n_outputs)))
        object.__setattr__(self, "seen", merged(self.seen, size))

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.architecture.layers

    @property
    def n_inputs(self) -> int:
        return self.architecture.n_inputs

    @property
    def n_outputs(self) -> int:
        return self.layers[-1].units

    @property
    def n_parameters(self) -> int:
        return self.parameters.size

    @property
    def n_trainable(self) -> int:
        return int(self.trainable.sum())

    @property
    def weights(self) -> list[Array]:
        """For each layer, a (units, fan_in) array whose columns follow the layer's sources."""
        return [matrix[:, 1:] for matrix in self.architecture.split(self.parameters)]

    @property
    def biases(self) -> list[Array]:
        """For each layer, a (units,) array."""
        return [matrix[:, 0] for matrix in self.architecture.split(self.parameters)]

    def __call__(self, X: ArrayLike) -> Array:
        """Map (n, d) inputs to (n,) for one output, or to (n, k) for several."""
        output = self._propagate(X).output
        ACTIVATIONS[self.layers[-1].activation].forward(output)
        return _by_sample(output)

    def preactivation(self, X: ArrayLike) -> Array:
        """The output before its activation, in the same shape as the output."""
        return _by_sample(self._propagate(X).output)

    def hidden(self, X: ArrayLike) -> list[Array]:
        """The values of each hidden layer, as (n, units) arrays."""
        propagation = self._propagate(X)
        return [propagation.signal(number)[0].T for number in range(1, len(self.layers))]

    def with_parameters(self, parameters: ArrayLike) -> "Network":
        """The same wiring and mask with other numbers."""
        return replace(self, parameters=checks.floats("parameters", parameters))

    def with_trainable(self, trainable: ArrayLike) -> "Network":
        """The same function with another mask: one True or False for each parameter."""
        return replace(self, trainable=np.asarray(trainable))

    def named_after(self, X: object) -> "Network":
        """The same network, which remembers a frame's columns, or what made the features X."""
        columns, reads = self.columns or checks.column_names(X), self.reads or origin_of(X)
        return replace(self, columns=columns, reads=reads) if columns or reads else self

    def fitted_to(self, *samples: ArrayLike, sources: Iterable[object] = ()) -> "Network":
        """The same network, which remembers that its trainable values depend on these inputs.

        They then depend on all that it saw before, too, and on all that any network among the
        `sources` saw. Call it if you set parameters from a sample with code of your own.
        """
        return replace(self, seen=after_fitting(self, samples, sources))

    def shaped_by(self, X: ArrayLike, method: str, *sources: "Network") -> "Network":
        """The same network, which remembers that `method` chose more than its trainable values.

        The choice depended on the inputs X, and on all that it and the `sources` saw before.
        """
        return replace(self, seen=after_shaping(self, X, method, sources))

    def read(self, X: ArrayLike) -> Array:
        """X as an (n, n_inputs) array. It refuses other columns, or another encoder's features."""
        if self.reads:
            self.reads.check(X)
        if self.columns and (names := checks.column_names(X)):
            checks.same_columns(names, self.columns, "the network")
        return checks.table("X", X, self.n_inputs, "a row for each sample, a column for each input")

    def freeze(self) -> "Network":
        """The same function with nothing trainable."""
        return self.with_trainable(np.zeros(self.n_parameters, dtype=bool))

    def unfreeze(self) -> "Network":
        """The same function with everything trainable."""
        return self.with_trainable(np.ones(self.n_parameters, dtype=bool))

    def summary(self) -> Table:
        """A row for each layer: what it is, what it reads, and how much of it is trainable."""
        rows = []
        masks = self.architecture.split(self.trainable)
        for number, (layer, mask) in enumerate(zip(self.layers, masks, strict=True), start=1):
            kind = "" if layer.kind == "quasi-linear" else f" {layer.kind}"
            units = f"{layer.units} {layer.activation}{kind}"
            reads = ", ".join(str(source or "input") for source in layer.sources)
            rows.append([number, units, reads, mask.sum(), (~mask).sum()])
        rows.append(["all", "", "", self.n_trainable, self.n_parameters - self.n_trainable])
        return Table(["layer", "units", "reads", "trainable", "frozen"], rows)

    def __repr__(self) -> str:
        layers = ", ".join(f"{layer.units} {layer.activation}" for layer in self.layers)
        reads = self.reads.name if self.reads else shorten(", ".join(self.columns or ()), 80)
        return (
            f"Network({self.n_inputs} in, {layers}; {self.n_trainable} of {self.n_parameters} "
            f"parameters trainable{reads and f'; reads {reads}'})"
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        # Copies go through the constructor, so that their arrays are read-only too.
        return Network, tuple(getattr(self, field.name) for field in fields(self))

    def _identity(self) -> tuple[Architecture, bytes, bytes]:
        return self.architecture, self.parameters.tobytes(), self.trainable.tobytes()

    def _propagate(self, X: ArrayLike) -> Propagation:
        propagation = Propagation(self.architecture, self.read(X)[None])
        matrices = self.architecture.split(self.parameters[None])
        for i, layer in enumerate(self.layers):
            if layer.kind == "product" and (least := propagation.inputs[i].min()) <= 0:
                raise ValueError(
                    f"layer {i + 1} has product units, which need positive inputs, but it was "
                    f"given {least:g}; shift X, or feed the layer from logistic units"
                )
            propagation.forward(matrices, [i])
        return propagation


def _names(field: str, names: Any, count: int) -> tuple[Any, ...] | None:
    """The names as plain Python values, which a saved model can hold."""
    if names is None:
        return None
    plain = tuple(name.item() if isinstance(name, np.generic) else name for name in names)
    if len(plain) != count or not all(isinstance(name, str | int | float) for name in plain):
        raise ValueError(f"{field} must be {count} strings or numbers, found {names!r}")
    return plain


def _by_sample(output: Array) -> Array:
    values: Array = output[0, 0] if output.shape[1] == 1 else output[0].T
    return values
