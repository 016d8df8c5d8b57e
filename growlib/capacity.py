"""Read off a network what the bounds of chapter 9 need to know about it.

Only the *live* units count: those that have a trainable parameter in their layer, or read a layer
that is live. The rest are fixed functions of the input, so they serve as extra inputs. That is
valid only if they were frozen without sight of the sample.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil, inf, prod

import numpy as np

from growlib import bounds, checks
from growlib.checks import Array
from growlib.network import Architecture, Network
from growlib.tables import Table
from growlib.training.objective import live_layers

__all__ = ["Capacity", "compare", "measure"]

# The ends of each activation's range, and its steepest slope.
SQUASHING = {"tanh": (-1.0, 1.0, 1.0), "logistic": (0.0, 1.0, 0.25)}
UNBOUNDED = ("linear", "relu")


@dataclass(frozen=True)
class Capacity:
    """The class of all networks that differ from one network by trainable weights within ±beta.

    `trainable` is W and `depth` is D. `lipschitz` lists b₂, …, b_D, and `amplification` is B.
    `unit_range` is R, and `output_range` gives the output's two ends. `sensitivity` is G, which is
    infinite if the output depends on a trainable weight from an unbounded unit. The network itself
    is in the class only if `largest_weight`, among the trainable ones, is at most `beta`.
    """

    trainable: int
    depth: int
    lipschitz: tuple[float, ...]
    unit_range: float
    output_range: tuple[float, float]
    sensitivity: float
    beta: float
    largest_weight: float

    @property
    def amplification(self) -> float:
        return prod((max(1.0, b) for b in self.lipschitz), start=1.0)

    def layered(self, targets: tuple[float, float]) -> dict[str, float]:
        """The arguments of `bounds.ann_layered`, for squared loss with targets in this range.

        They describe the class, whatever values the trainable weights have now. The bound covers
        a trained network only if its `largest_weight` is at most `beta`, and there is a warning
        if it is not.
        """
        gap = self._largest_error(targets)
        self._warn_if_outside()
        network = {"W": self.trainable, "D": self.depth, "B": self.amplification}
        return network | {"R": self.unit_range, "lam": 2 * gap, "M": gap**2}

    def grid(self, targets: tuple[float, float]) -> dict[str, float]:
        """The arguments of `bounds.ann_parameter_grid`, for the same loss and the same class."""
        gap = self._largest_error(targets)
        self._warn_if_outside()
        Lambda = 2 * gap * self.sensitivity
        return {"W": self.trainable, "beta": self.beta, "Lambda": Lambda, "M": gap**2}

    def _warn_if_outside(self) -> None:
        if self.largest_weight > self.beta:
            warnings.warn(
                f"the bound does not cover this network: a trainable weight has size "
                f"{self.largest_weight:.3g}, which exceeds beta = {self.beta:g}; choose a larger "
                "beta before seeing the sample, or train with more weight decay",
                stacklevel=3,
            )

    def _largest_error(self, targets: tuple[float, float]) -> float:
        ends = checks.floats("targets", targets)
        if ends.shape != (2,) or ends[0] > ends[1]:
            raise ValueError(f"targets must be a range (low, high), found {targets!r}")
        return float(np.abs(np.subtract.outer(self.output_range, ends)).max())


def measure(
    network: Network, beta: float, *, clip: float | None = None, input_limit: float = 1.0
) -> Capacity:
    """The capacity of a network whose trainable parameters are confined to ±beta.

    Parameters
    ----------
    network
        Its live units must be quasi-linear, with tanh or logistic activations.
    beta
        The largest size that a trainable parameter may have. Choose it before seeing the sample.
    clip
        A linear output is allowed if its predictions will be clipped to ±clip.
    input_limit
        The largest size that an input may have.

    Returns
    -------
    Capacity
        The numbers that the bounds of chapter 9 take.

    Examples
    --------
    >>> capacity = gl.capacity.measure(gl.mlp([2, 3, 1], output="tanh", rng=0), beta=5)
    >>> capacity.trainable, capacity.depth, capacity.amplification
    (13, 2, 15.0)
    """
    checks.instance("network", network, Network)
    beta = checks.positive("beta", beta)
    if not (live := live_layers(network)):
        raise ValueError("network has nothing trainable; grow it or unfreeze it first")
    shapes = {i: _range_and_slope(network, i, clip) for i in live}
    input_limit = checks.positive("input_limit", input_limit)
    slopes = {i: slope for i, (_, _, slope) in shapes.items()}
    # For each layer's matrix: how large each entry can be.
    limits = network.architecture.split(
        np.where(network.trainable, beta, np.abs(network.parameters))
    )
    lipschitz = _lipschitz(network.architecture, slopes, limits)
    return Capacity(
        trainable=network.n_trainable,
        depth=1 + len(lipschitz),
        lipschitz=lipschitz,
        unit_range=max(high - low for low, high, _ in shapes.values()),
        output_range=shapes[live[-1]][:2],
        sensitivity=_sensitivity(network, slopes, limits, input_limit),
        beta=beta,
        largest_weight=float(np.abs(network.parameters[network.trainable]).max()),
    )


def compare(
    networks: Mapping[str, Network],
    *,
    beta: float = 5.0,
    targets: tuple[float, float] = (-1.0, 1.0),
    alpha: float = 0.5,
    nu: float = 0.1,
    delta: float = 0.05,
    clip: float | None = None,
    input_limit: float = 1.0,
) -> Table:
    """A table of each network's capacity, and of how many examples suffice by each bound.

    Parameters
    ----------
    networks
        A dict from names to networks.
    beta
        The largest size that a trainable parameter may have. A network that exceeds it is marked.
    targets
        The range (low, high) of the targets. The loss is squared.
    alpha
        The largest distance d_ν between true and empirical risk that counts as success.
    nu
        The ν of that distance. Differences are relative for risks above it, and absolute below.
    delta
        The probability of failure.
    clip
        A linear output is allowed if its predictions will be clipped to ±clip.
    input_limit
        The largest size that an input may have.

    Returns
    -------
    Table
        With a row for each network.

    Examples
    --------
    >>> table = gl.capacity.compare({"small": gl.mlp([2, 3, 1], output="tanh", rng=0)})
    >>> table.header[:4], table.rows[0][:4]
    (['network', 'W', 'D', 'B'], ['small', '13', '2', '15'])
    """
    if not isinstance(networks, Mapping) or not networks:
        raise ValueError(f"networks must be a dict from names to networks, found {networks!r}")
    goal, rows = {"alpha": alpha, "nu": nu, "delta": delta}, []

    def examples(bound: bounds.Bound, arguments: dict[str, float]) -> str:
        return f"{ceil(float(bound.sample_size(**arguments, **goal))):,}"

    for name, network in networks.items():
        c = measure(network, beta, clip=clip, input_limit=input_limit)
        outside = f" (not covered: a weight is {c.largest_weight:.3g})" * (c.largest_weight > beta)
        c = replace(c, largest_weight=0.0)  # the table says so, in place of a warning
        layered, grid = examples(bounds.ann_layered, c.layered(targets)), "no bound"
        if c.sensitivity < inf:
            grid = examples(bounds.ann_parameter_grid, c.grid(targets))
        sizes = [c.trainable, c.depth, f"{c.amplification:g}", f"{c.sensitivity:g}"]
        rows.append([f"{name}{outside}", *sizes, layered, grid])
    return Table(["network", "W", "D", "B", "G", "m, network bound", "m, grid bound"], rows)


def _lipschitz(
    architecture: Architecture, slopes: dict[int, float], limits: list[Array]
) -> tuple[float, ...]:
    """b₂, …, b_D, with the live layers arranged in levels that each read only the one before."""
    level: dict[int, int] = {}  # of each live signal
    gain: dict[int, float] = {}  # for each level, the largest slope times weight from a live unit
    for i, slope in slopes.items():
        columns = architecture.columns[i]
        level[i + 1] = j = 1 + max(level.get(source, 0) for source in columns)
        for source in columns.keys() & level.keys():
            gain[j] = max(gain.get(j, 0), slope * float(limits[i][:, columns[source]].max()))
    last_read = {s: max((level[i + 1] for i in architecture.readers[s]), default=0) for s in level}

    def passing(j: int) -> list[int]:
        """The live signals that level j makes, or must copy for a later level to read."""
        return [signal for signal in level if level[signal] <= j < last_read[signal]]

    constants = []
    for j in range(2, max(level.values()) + 1):
        copies = any(level[signal] < j for signal in passing(j))  # a copy has a gain of 1
        fan_in = sum(architecture.widths[signal] for signal in passing(j - 1))
        constants.append(max(gain[j], float(copies)) * fan_in)
    return tuple(constants)


def _sensitivity(
    network: Network, slopes: dict[int, float], limits: list[Array], input_limit: float
) -> float:
    """G, a bound on the sum of the sizes of an output's partial derivatives, unit by unit."""
    masks = network.architecture.split(network.trainable)
    largest = [input_limit]  # how large each signal can be
    largest += [inf if layer.activation in UNBOUNDED else 1.0 for layer in network.layers]
    G: dict[int, Array] = {}  # for each live signal
    for i, slope in slopes.items():
        total = masks[i][:, 0].astype(float)
        for source, part in network.architecture.columns[i].items():
            total += np.where(masks[i][:, part], largest[source], 0).sum(axis=1)
            if source in G:
                weights = limits[i][:, part]  # one frozen at zero stops even an infinite G
                total += (weights * np.where(weights > 0, G[source], 0)).sum(axis=1)
        G[i + 1] = slope * total
    return float(G[len(network.layers)].mean())


def _range_and_slope(network: Network, i: int, clip: float | None) -> tuple[float, float, float]:
    """The ends of a live layer's range, and its steepest slope."""
    layer = network.layers[i]
    if layer.kind == "quasi-linear" and layer.activation in SQUASHING:
        return SQUASHING[layer.activation]
    if (layer.kind, layer.activation, i + 1) == ("quasi-linear", "linear", len(network.layers)):
        if clip is None:
            raise ValueError(
                "a linear output is unbounded; pass clip, and clip predictions to ±clip"
            )
        return -checks.positive("clip", clip), clip, 1.0
    raise ValueError(
        f"layer {i + 1} has {layer.kind} {layer.activation} units that change in training, but the "
        "bounds need quasi-linear tanh or logistic ones; growlib.certificates has no such limit"
    )
