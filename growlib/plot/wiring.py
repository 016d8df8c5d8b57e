"""A diagram of a network that tells frozen from trainable."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from growlib import checks
from growlib.checks import Array
from growlib.network import Architecture, Network
from growlib.plot.style import GREY, INK, ORANGE, axes_or_new

MAX_PARAMETERS = 20_000


def diagram(network: Network, ax: Axes | None = None, *, legend: bool = True) -> Axes:
    """Draw a line for each weight and a disc for each unit, from the inputs on the left.

    What is trainable is bold and orange, and what is frozen is thin and grey. A disc is filled
    if its unit's bias is trainable. A weight that is frozen at zero, as by pruning, has no line.
    """
    if checks.instance("network", network, Network).n_parameters > MAX_PARAMETERS:
        raise ValueError(
            f"network has {network.n_parameters} parameters, and a diagram shows at most "
            f"{MAX_PARAMETERS}; use network.summary()"
        )
    ax = axes_or_new(ax, 5.0, 3.4)
    places = _places(network.architecture)
    size = min(110.0, 14_000 / max(network.architecture.widths) ** 2)
    x, y = places[0].T
    ax.scatter(x, y, size, marker="s", facecolor="white", edgecolor=INK, zorder=3)

    masks = network.architecture.split(network.trainable)
    for layer, mask, weights, here in zip(
        network.layers, masks, network.weights, places[1:], strict=True
    ):
        there = np.vstack([places[source] for source in layer.sources])
        for trainable, colour, width in [(False, GREY, 0.6), (True, ORANGE, 1.5)]:
            drawn = mask[:, 1:] if trainable else ~mask[:, 1:] & (weights != 0)
            links = [(there[j], here[i]) for i, j in np.argwhere(drawn)]
            ax.add_collection(
                LineCollection(links, colors=colour, linewidths=width, zorder=1 + trainable)
            )
        fills = [ORANGE if free else "white" for free in mask[:, 0]]
        x, y = here.T
        ax.scatter(x, y, size, facecolor=fills, edgecolor=INK, zorder=3)

    if legend:
        keys = [
            Line2D([], [], color=GREY, lw=0.6, marker="o", mfc="white", mec=INK, label="frozen"),
            Line2D([], [], color=ORANGE, lw=1.5, marker="o", mec=INK, label="trainable"),
        ]
        ax.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0.02), ncols=2)
    ax.margins(0.08)
    ax.set_axis_off()
    return ax


def _places(architecture: Architecture) -> list[Array]:
    """For each signal, the (x, y) of its units: x is its depth, and newer units sit lower."""
    depths = [0]
    for layer in architecture.layers:
        depths.append(1 + max(depths[source] for source in layer.sources))
    skipped = {
        passed
        for layer, depth in zip(architecture.layers, depths[1:], strict=True)
        for source in layer.sources
        for passed in range(depths[source] + 1, depth)
    }
    unit_depths = np.repeat(depths, architecture.widths)
    heights = np.zeros(len(unit_depths))
    for depth, units in enumerate(np.bincount(unit_depths)):
        # A column that links pass over moves down, out of their way. Each moves further than
        # the last, or the links of a cascade would all lie along one line.
        drop = 0.7 * max(1, sum(passed < depth for passed in skipped))
        top = heights.min() - drop if depth in skipped else (units - 1) / 2
        heights[unit_depths == depth] = top - np.arange(units)
    return np.split(np.column_stack([unit_depths, heights]), np.cumsum(architecture.widths)[:-1])
