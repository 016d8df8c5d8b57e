"""A change to the reference's output, and how to write it as a network."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from growlib.adaptation.sample import Sample
from growlib.checks import Array
from growlib.growth import attach, stack
from growlib.network import Architecture, Layer, Network, from_weights


class Change(NamedTuple):
    """f − z = bias + z on_z + H on_H + tanh([1, H] incoming) outgoing, in the sample's units."""

    bias: Array
    on_z: Array
    on_H: Array
    incoming: Array
    outgoing: Array

    @classmethod
    def none(cls, sample: Sample) -> "Change":
        """The change that leaves z as it is."""
        d, k = sample.H.shape[1], sample.z.shape[1]
        return cls(*map(np.zeros, [k, (k, k), (d, k), (1 + d, 0), (0, k)]))

    def __call__(self, z: Array, H: Array) -> Array:
        units = np.tanh(self.incoming[0] + H @ self.incoming[1:])
        return np.asarray(self.bias + z @ self.on_z + H @ self.on_H + units @ self.outgoing)

    def scaling_f_by(self, c: float) -> "Change":
        """The change that gives c · f, where this one gives f."""
        on_z = c * self.on_z + (c - 1) * np.eye(len(self.on_z))
        return Change(c * self.bias, on_z, c * self.on_H, self.incoming, c * self.outgoing)


def weighted_sum(changes: Sequence[Change], weights: Sequence[float] | Array) -> Change:
    """Σ weight · change. A layer that several share is kept once, and an idle unit not at all."""
    pairs = [(w, change) for w, change in zip(weights, changes, strict=True) if w]
    bias, on_z, on_H = (np.sum([w * change[i] for w, change in pairs], axis=0) for i in range(3))
    layers: dict[int, tuple[Array, Array]] = {}
    for w, change in pairs:
        _, so_far = layers.get(id(change.incoming), (None, 0.0))
        layers[id(change.incoming)] = change.incoming, so_far + w * change.outgoing
    incoming, outgoing = zip(*layers.values(), strict=True)
    shared = incoming[0] if len(incoming) == 1 else np.hstack(incoming)
    return Change(bias, on_z, on_H, shared, np.vstack(outgoing))


def grown(reference: Network, change: Change, sample: Sample) -> Network:
    """The frozen reference, then the new units, then an output that reads both."""
    *hidden, output = reference.layers
    layers = (*hidden, replace(output, activation="linear"))
    frozen = replace(reference.freeze(), architecture=Architecture(reference.n_inputs, layers))
    link, incoming, outgoing = _unscaled(change, sample)
    sources = (len(layers), 0) if change.on_H.any() else (len(layers),)
    link = link if change.on_H.any() else link[:, : 1 + output.units]
    network = stack(frozen, Layer(output.units, sources, output.activation), link)
    return _with_units(network, incoming, outgoing)


def alone(change: Change, sample: Sample, output: str) -> Network:
    """The change by itself: a network that reads the reference's outputs, then the features."""
    link, incoming, outgoing = _unscaled(change, sample)
    network = from_weights([link[:, 1:]], [link[:, 0]], output=output)
    return _with_units(network, np.insert(incoming, [1] * len(link), 0.0, axis=1), outgoing)


def _with_units(network: Network, incoming: Array, outgoing: Array) -> Network:
    if not len(incoming):
        return network
    return attach(network, Layer(len(incoming), (0,)), incoming, outgoing, free=False)


def _unscaled(change: Change, sample: Sample) -> tuple[Array, Array, Array]:
    """The output's bias and links, the new units, and their outgoing weights, for raw data."""
    used = change.outgoing.any(axis=1)
    W, U = (sample.stretch[:, None] * M for M in (change.on_H, change.incoming[1:, used]))
    link = np.vstack([change.bias - sample.centre @ W, sample.inward @ change.on_z, W])
    link = link @ sample.outward
    link[1 : 1 + len(sample.inward)] += np.eye(len(sample.inward))
    incoming = np.vstack([change.incoming[0, used] - sample.centre @ U, U])
    return link.T, incoming.T, (change.outgoing[used] @ sample.outward).T
