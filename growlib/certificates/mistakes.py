"""The 0-1 loss of a classifier, at many values of its trainable parameters."""

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array
from growlib.network import Network
from growlib.network.propagation import Propagation
from growlib.network.units import ACTIVATIONS, FOR_RANKING
from growlib.training.objective import check_classes, live_layers

BATCH_FLOATS = 100_000


class Mistakes:
    """A network and a labelled sample of `m` examples, checked once and then scored many times."""

    def __init__(self, network: Network, X: ArrayLike, y: ArrayLike) -> None:
        self.network = checks.instance("network", network, Network)
        output = network.layers[-1].activation
        if output == "relu":
            raise ValueError("a relu output is never negative, so its sign is not a class")
        self.X = network.read(X)
        self.y = checks.table("y", y, network.n_outputs, "a row for each example")
        checks.same_length(self.X, self.y)
        self.m = len(self.X)
        signed = output in ("linear", "step")
        check_classes("y", self.y, "tanh" if signed else output, purpose="a certificate")
        checks.floats("the network's output", network(self.X))

    def __call__(self, thetas: Array, rough: bool = False) -> Array:
        """The number of examples that each row of `thetas`, (n, n_trainable), gets wrong.

        A `rough` count may guide a search, but must not go into a certificate.
        """
        architecture, live = self.network.architecture, live_layers(self.network)
        size = min(len(thetas), max(1, BATCH_FLOATS // (self.m * sum(architecture.widths))))
        parameters = np.tile(self.network.parameters, (size, 1))
        matrices = architecture.split(parameters)  # views, which follow the parameters
        X = np.broadcast_to(self.X, (size, *self.X.shape))
        propagation = Propagation(architecture, X, FOR_RANKING if rough else ACTIVATIONS)
        propagation.forward(matrices, [i for i in range(len(matrices)) if i not in live])  # once

        counts = []
        for start in range(0, len(thetas), size):
            batch = thetas[start : start + size]
            parameters[: len(batch), self.network.trainable] = batch
            counts.append(self._wrong(propagation.forward(matrices, live))[: len(batch)])
        return np.concatenate(counts)

    def _wrong(self, z: Array) -> Array:
        if self.network.layers[-1].activation == "softmax":
            wrong = z.argmax(axis=1) != self.y.argmax(axis=1)
        else:  # every other output changes class where its pre-activation changes sign
            wrong = ((z >= 0) != (self.y.T > 0)).any(axis=1)
        return np.asarray(wrong.sum(axis=1))
