"""The 0-1 loss of a classifier, at many values of its trainable parameters."""

from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.certificates import predictors
from growlib.checks import Array, Indices
from growlib.network import Network
from growlib.network.propagation import Propagation
from growlib.training.objective import live_layers

BATCH_FLOATS = 100_000


class Mistakes:
    """A network and a labelled sample of `m` examples, checked once and then scored many times."""

    def __init__(self, network: Network, X: ArrayLike, y: ArrayLike) -> None:
        cure = "; certificates.split and held_out certify an estimator or any other predictor"
        self.network = checks.instance("network", network, Network, cure)
        _, self.margins = predictors.mistakes(network, X, y)  # refuses what cannot be scored
        self.X = network.read(X)
        self.y, self.rivals = predictors.targets(network, predictors.columns("y", y))
        self.m = len(self.X)

    def on(self, rows: Indices) -> "Mistakes":
        """The same, for a part of the sample."""
        part = copy(self)
        part.X, part.y, part.margins = self.X[rows], self.y[rows], self.margins[rows]
        part.m = len(rows)
        return part

    def __call__(self, thetas: Array) -> Array:
        """The number of examples that each row of `thetas`, (n, n_trainable), gets wrong."""
        architecture, live = self.network.architecture, live_layers(self.network)
        size = min(len(thetas), max(1, BATCH_FLOATS // (self.m * sum(architecture.widths))))
        parameters = np.tile(self.network.parameters, (size, 1))
        matrices = architecture.split(parameters)  # views, which follow the parameters
        X = np.broadcast_to(self.X, (size, *self.X.shape))
        propagation = Propagation(architecture, X)
        if frozen := [i for i in range(len(matrices)) if i not in live]:  # the same for every theta
            once = Propagation(architecture, X[:1])
            once.forward([matrix[:1] for matrix in matrices], frozen)
            for inputs, values in zip(propagation.inputs, once.inputs, strict=True):
                inputs[...] = values

        counts = []
        for start in range(0, len(thetas), size):
            batch = thetas[start : start + size]
            parameters[: len(batch), self.network.trainable] = batch
            z = propagation.forward(matrices, live)[: len(batch)]
            counts.append(predictors.wrong(z.mT, self.y, self.rivals).sum(axis=1))
        return np.concatenate(counts)
