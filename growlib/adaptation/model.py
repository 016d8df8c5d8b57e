"""The reference on one sample, whether it is a `Network` or any other model."""

from dataclasses import replace
from typing import Any

import numpy as np

from growlib import checks
from growlib.adaptation.change import Change, alone, grown
from growlib.adaptation.columns import Columns
from growlib.adaptation.reference import Reference
from growlib.adaptation.sample import Sample
from growlib.checks import Array, Indices
from growlib.features import Origin
from growlib.network import Network
from growlib.network.provenance import Seen, fingerprint


class NetworkModel:
    """The outputs `z` and the features `F` of each row, and the way back to a network.

    `movable` holds the columns of X that may be varied to invent a row. `sensitivity` is the
    size of the reference's weights on each column, which hints at that column's usual scale.
    """

    def __init__(self, reference: Network, X: Any, used: Indices) -> None:
        self.named, self.F = reference.named_after(X), reference.read(X)
        self.reference = replace(self.named, reads=None)  # X has passed; invented rows need not
        self.movable, self.used = self.F, used
        self.z, self.output = self.outputs(self.F, used), reference.layers[-1].activation
        self.names = [repr(name) for name in self.named.columns or ()]
        self.names = self.names or [f"column {j}" for j in range(reference.n_inputs)]
        wiring, matrices = (
            reference.architecture,
            reference.architecture.split(reference.parameters),
        )
        on_X = [matrices[i][:, wiring.columns[i][0]] for i in wiring.readers[0]]
        self.sensitivity = np.linalg.norm(np.vstack(on_X), axis=0)
        self.positive = any(layer.kind == "product" for layer in reference.layers)

    def outputs(self, points: Array, rows: Indices) -> Array:
        """z for copies of these rows, whose movable columns are set to `points`."""
        return self.reference.preactivation(points).reshape(len(points), -1)

    def features(self, points: Array, rows: Indices) -> Array:
        """F for the same."""
        return points

    def network(self, change: Change, sample: Sample) -> Network:
        """The changed network. It remembers the sample, which chose even whether to do nothing."""
        unchanged = not any(part.any() for part in change._replace(incoming=change.outgoing))
        network = self.reference.freeze() if unchanged else grown(self.reference, change, sample)
        return replace(network.shaped_by(self.F[self.used], "adapt"), reads=self.named.reads)

    def parts(self) -> tuple[Any, ...]:
        """What an `Adaptation` needs beside its network."""
        return ()


class ForeignModel:
    """The same, for a `Reference`. Its networks are corrections, which read z and then F."""

    positive = False

    def __init__(self, reference: Reference, X: Any, used: Indices) -> None:
        self.reference, self.X, self.used = reference, X, used
        self.z = reference.preactivation(X)
        self.columns = Columns(features := reference._features(X))
        self.F, self.names = self.columns(features), self.columns.names
        checks.same_length(self.F, self.z)
        self.output, self.sensitivity = reference.output(self.z.shape[1]), np.zeros(len(self.names))

        # A made-up category or count might be refused, so only real-valued columns are varied.
        table = (
            np.asarray(X) if isinstance(X, np.ndarray) or hasattr(X, "columns") else self.z[:, :0]
        )
        columns: Any = table.T if table.ndim == 2 else []
        self.real = [j for j, column in enumerate(columns) if _is_real_valued(column)]
        self.movable = table[:, self.real].astype(float) if self.real else self.z[:, :0]

    def outputs(self, points: Array, rows: Indices) -> Array:
        return self.reference.preactivation(self._varied(points, rows))

    def features(self, points: Array, rows: Indices) -> Array:
        return self.columns(self.reference._features(self._varied(points, rows)))

    def network(self, change: Change, sample: Sample) -> Network:
        kind = "values" if self.output == "linear" else "logits"
        reads = Origin(f"the reference's {kind}, then the features, as from Adaptation.inputs")
        return replace(alone(change, sample, self.output), reads=reads)

    def parts(self) -> tuple[Reference, Columns, tuple[Seen]]:
        return (
            self.reference,
            self.columns,
            (fingerprint(_rows(self.X, self.used), np.empty(0, bool), "adapt"),),
        )

    def _varied(self, points: Array, rows: Indices) -> Any:
        X = _rows(self.X, rows)
        for j, column in zip(self.real, points.T, strict=True):
            if hasattr(X, "columns"):
                X.isetitem(j, column)
            else:
                X[:, j] = column
        return X


def _rows(X: Any, rows: Indices) -> Any:
    if hasattr(X, "iloc"):
        return X.iloc[rows].copy()
    return (
        X.tocsr()[rows]
        if hasattr(X, "tocsr")
        else np.asarray(X, None if hasattr(X, "shape") else object)[rows]
    )


def _is_real_valued(column: Any) -> bool:
    floats = all(isinstance(cell, float | np.floating) and np.isfinite(cell) for cell in column)
    return floats and any(cell % 1 for cell in column)
