"""The forward and backward passes, for a batch of networks with one architecture (chapter 1).

Every array has shape (networks, rows, samples). Layer `i`, counting from zero, produces
signal `i + 1`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from growlib.checks import Array, Mask
from growlib.network.architecture import Architecture
from growlib.network.units import ACTIVATIONS, KINDS, Activation


class Propagation:
    """Holds what each layer reads, so that repeated passes reuse memory and skip frozen work."""

    def __init__(
        self,
        architecture: Architecture,
        X: Array,
        activations: Mapping[str, Activation] = ACTIVATIONS,
    ) -> None:
        """`X` has shape (networks, samples, inputs)."""
        self.architecture, self.activations = architecture, activations
        self._allocate(*X.shape[:2])
        for inputs in self.inputs:
            inputs[:, 0] = 1.0  # the bias is the weight on this row
        for copy in self._copies(0):
            copy[...] = X.mT

    def signal(self, number: int) -> Array:
        """The values of the input or of a hidden layer, as of the last forward pass."""
        return self._copies(number)[0]

    def forward(self, matrices: Sequence[Array], layers: Iterable[int]) -> Array:
        """Recompute `layers`, in order, and return the output layer's pre-activation."""
        for i in layers:
            layer = self.architecture.layers[i]
            h, *copies = self._copies(i + 1) or [self.output]
            KINDS[layer.kind].forward(matrices[i], self.inputs[i], h)
            if h is not self.output:  # the log loss needs the output before it is squashed
                self.activations[layer.activation].forward(h)
            for copy in copies:
                copy[...] = h
        return self.output

    def backward(
        self,
        matrices: Sequence[Array],
        layers: Sequence[int],
        error: Array,
        gradients: Sequence[Array],
    ) -> None:
        """Fill in `gradients` for `layers`, given the error at the output's pre-activation.

        This uses up the values that the forward pass left in those layers.
        """
        for i, delta in self.sweep_back(matrices, layers, error):
            kind = KINDS[self.architecture.layers[i].kind]
            kind.weight_gradient(matrices[i], self.inputs[i], delta, gradients[i])

    def jacobian(
        self, matrices: Sequence[Array], layers: Sequence[int], error: Array, mask: Mask, out: Array
    ) -> None:
        """As `backward`, but with no sum over the samples.

        `out` gets a row for each parameter that is in `mask`.
        """
        masks, end = self.architecture.split(mask), out.shape[1]
        for i, delta in self.sweep_back(matrices, layers, error):
            kind, counts = KINDS[self.architecture.layers[i].kind], masks[i].sum(1).tolist()
            for unit in np.flatnonzero(counts)[::-1]:
                rows = kind.slopes(matrices[i][:, unit], self.inputs[i])
                if counts[unit] < rows.shape[1]:
                    rows = rows[:, masks[i][unit]]
                np.multiply(rows, delta[:, unit, None], out=out[:, end - counts[unit] : end])
                end -= counts[unit]

    def sweep_back(
        self, matrices: Sequence[Array], layers: Sequence[int], error: Array
    ) -> Iterator[tuple[int, Array]]:
        """Each layer, last first, with the error at its pre-activation."""
        errors = {len(self.inputs) - 1: error}
        for i in reversed(layers):
            layer, W, x = self.architecture.layers[i], matrices[i], self.inputs[i]
            if errors[i] is not error:
                self.activations[layer.activation].backward(self.signal(i + 1), errors[i])
            yield i, errors[i]
            kind = KINDS[layer.kind]
            for source, rows in self.architecture.columns[i].items():
                below = source - 1
                if below in errors:  # a layer with several readers sums their errors
                    share = np.empty_like(errors[below])
                    kind.input_gradient(W, x, errors[i], rows, share)
                    errors[below] += share
                elif below in layers:
                    errors[below] = self.errors[below]
                    kind.input_gradient(W, x, errors[i], rows, errors[below])

    def keep(self, networks: Mask) -> None:
        """Drop the other networks from the batch."""
        kept = [inputs[networks] for inputs in self.inputs]
        self._allocate(len(kept[0]), self.output.shape[-1])
        for inputs, values in zip(self.inputs, kept, strict=True):
            inputs[...] = values

    def _copies(self, signal: int) -> list[Array]:
        """Where a signal sits among the inputs of each layer that reads it."""
        columns, readers = self.architecture.columns, self.architecture.readers
        return [self.inputs[i][:, columns[i][signal]] for i in readers[signal]]

    def _allocate(self, networks: int, samples: int) -> None:
        def buffer(rows: int) -> Array:
            # With rows outermost in memory, any run of rows is one block for NumPy to sweep.
            return np.empty((rows, networks, samples)).swapaxes(0, 1)

        self.inputs = [buffer(columns) for _, columns in self.architecture.shapes]
        self.errors = [buffer(layer.units) for layer in self.architecture.layers[:-1]]
        self.output = np.empty((networks, self.architecture.widths[-1], samples))
