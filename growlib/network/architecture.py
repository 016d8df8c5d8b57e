"""The wiring of a network, apart from its numbers."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from growlib import checks
from growlib.network.units import ACTIVATIONS, KINDS

Entry = TypeVar("Entry", bound=np.generic)


@dataclass(frozen=True)
class Layer:
    """A group of like units that all read the same earlier signals.

    Signal 0 is the network's input, and signal i is the output of its i-th layer. So
    `Layer(1, sources=(0, 1))` reads the first layer and, by a skip connection, the input.
    `kind` is "quasi-linear", "radial-basis" or "product".
    """

    units: int
    sources: tuple[int, ...]
    activation: str = "tanh"
    kind: str = "quasi-linear"

    def __post_init__(self) -> None:
        checks.choice("activation", self.activation, ACTIVATIONS)
        checks.choice("kind of unit", self.kind, KINDS)
        sources = tuple(checks.count("a source", s, least=0) for s in np.ravel(self.sources))
        if not sources or len(set(sources)) < len(sources):
            raise ValueError(f"sources must name one or more signals once each, found {sources}")
        object.__setattr__(self, "sources", sources)
        object.__setattr__(self, "units", checks.count("units", self.units))
        if self.activation == "softmax" and self.units == 1:
            raise ValueError("a softmax over 1 unit is constant; use 'logistic', or more units")


@dataclass(frozen=True)
class Architecture:
    """The number of inputs, and the layers in the order they compute. The last is the output."""

    n_inputs: int
    layers: tuple[Layer, ...]

    def __post_init__(self) -> None:
        layers = tuple(checks.instance("each layer", layer, Layer) for layer in self.layers)
        object.__setattr__(self, "layers", layers)
        object.__setattr__(self, "n_inputs", checks.count("the number of inputs", self.n_inputs))
        if not layers:
            raise ValueError("layers is empty; a network needs at least its output layer")
        for number, layer in enumerate(layers, start=1):
            if max(layer.sources) >= number:
                raise ValueError(
                    f"layer {number} has sources {layer.sources}, but can read only the input (0) "
                    "and earlier layers"
                )
            if number < len(layers) and not self.readers[number]:
                raise ValueError(f"no layer reads layer {number}; add it to a later one's sources")

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """How many values each signal has."""
        return (self.n_inputs, *(layer.units for layer in self.layers))

    @cached_property
    def columns(self) -> tuple[dict[int, slice], ...]:
        """For each layer, the columns of its matrix that belong to each of its sources."""
        return tuple(
            dict(
                zip(layer.sources, _slices(1, [self.widths[s] for s in layer.sources]), strict=True)
            )
            for layer in self.layers
        )

    @cached_property
    def readers(self) -> tuple[list[int], ...]:
        """For each signal, the positions in `layers` of the layers that read it."""
        return tuple(
            [i for i, layer in enumerate(self.layers) if signal in layer.sources]
            for signal in range(len(self.widths))
        )

    @cached_property
    def shapes(self) -> tuple[tuple[int, int], ...]:
        """The shape of each layer's matrix: a row for each unit, its bias and then its weights."""
        return tuple(
            (layer.units, 1 + sum(self.widths[s] for s in layer.sources)) for layer in self.layers
        )

    @cached_property
    def n_parameters(self) -> int:
        return sum(units * columns for units, columns in self.shapes)

    def split(self, flat: NDArray[Entry]) -> list[NDArray[Entry]]:
        """View (..., n_parameters) as one (..., units, 1 + fan_in) matrix for each layer."""
        parts = _slices(0, [units * columns for units, columns in self.shapes])
        return [
            flat[..., part].reshape(flat.shape[:-1] + shape)
            for part, shape in zip(parts, self.shapes, strict=True)
        ]


def _slices(start: int, lengths: list[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=start))]
