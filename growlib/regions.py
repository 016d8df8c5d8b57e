"""The cells into which lines cut the plane, and the step networks that make them (chapter 2)."""

from dataclasses import dataclass, replace
from math import comb

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array
from growlib.network import Network

__all__ = ["Cell", "cells", "max_cells", "network_cells"]


# A corner this close to a line, relative to the box's coordinates, is on it. Otherwise
# rounding would turn three lines through one point into a triangle of area 1e-33.
ON_LINE = 1e-12


@dataclass(frozen=True, eq=False)
class Cell:
    """A convex polygon on which every line's step(w·x + b) is constant.

    `vertices` is (corners, 2), anticlockwise. `signs` has +1 or −1 for each line. `output` is
    what a network answers there, and `positive` is whether that is the positive class (for
    several outputs, the first), in cells that come from `network_cells`.
    """

    vertices: Array
    signs: tuple[int, ...]
    output: float | Array | None = None
    positive: bool | None = None

    @property
    def area(self) -> float:
        x, y = (self.vertices - self.vertices[0]).T
        return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2  # the shoelace formula

    @property
    def centre(self) -> Array:
        """The mean of the corners, which lies inside."""
        centre: Array = self.vertices.mean(axis=0)
        return centre


def cells(weights: ArrayLike, biases: ArrayLike, box: ArrayLike = (-1, 1)) -> list[Cell]:
    """Cut the box by the lines w·x + b = 0, one line at a time.

    `weights` is (lines, 2) and `biases` is (lines,). `box` is (low, high) for a square, or one
    such pair for each axis. Lines may be parallel, coincident or concurrent. With w = 0 there is
    no line, and the sign is step(b) everywhere.
    """
    outline = _outline(box)
    found = [Cell(outline, ())]
    if np.size(weights) == np.size(biases) == 0:
        return found
    reach = np.abs(outline).max(axis=0)
    for w, bias in zip(*checks.lines(weights, biases), strict=True):
        tolerance = ON_LINE * (np.abs(w) @ reach)
        found = [part for cell in found for part in _cut(cell, w, bias, tolerance)]
    return found


def max_cells(n: int, d: int = 2) -> int:
    """The most cells that n hyperplanes can make in d dimensions: Σ C(n, i) over i ≤ d."""
    n, d = checks.count("n", n, least=0), checks.count("d", d)
    return sum(comb(n, i) for i in range(min(n, d) + 1))


def _cut(cell: Cell, w: Array, b: float, tolerance: float) -> list[Cell]:
    height = cell.vertices @ w + b
    height[np.abs(height) <= tolerance] = 0.0
    if height.min() >= 0:
        return [Cell(cell.vertices, (*cell.signs, 1))]
    if height.max() <= 0:
        return [Cell(cell.vertices, (*cell.signs, -1))]
    return [Cell(_clip(cell.vertices, sign * height), (*cell.signs, sign)) for sign in (1, -1)]


def _clip(vertices: Array, height: Array) -> Array:
    """The part of a convex polygon where a linear function, given at its corners, is ≥ 0."""
    kept = []
    for i in range(len(vertices)):
        p, q, height_p, height_q = vertices[i - 1], vertices[i], height[i - 1], height[i]
        if min(height_p, height_q) < 0 < max(height_p, height_q):
            kept.append(p + (q - p) * (height_p / (height_p - height_q)))
        if height_q >= 0:
            kept.append(q)
    return np.array(kept)


def _outline(box: ArrayLike) -> Array:
    limits = checks.floats("box", box)
    if limits.shape not in [(2,), (2, 2)] or (limits[..., 0] >= limits[..., 1]).any():
        raise ValueError(
            f"box must be (low, high), or one such pair for each axis; found {limits.tolist()}"
        )
    (left, right), (bottom, top) = np.broadcast_to(limits, (2, 2))
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]])


# --- A network whose first units are steps is a table with a row for each cell.


def network_cells(network: Network, box: ArrayLike = (-1, 1)) -> list[Cell]:
    """The cells on which a step network with two inputs is constant.

    Parameters
    ----------
    network
        Every layer that reads its input must be quasi-linear steps that read nothing else.
    box
        (low, high) for a square, or one such pair for each axis.

    Returns
    -------
    list of Cell
        Each with the network's `output`. The `signs` follow the step units in order, so
        breadth-grown units come after the original ones.

    Examples
    --------
    >>> network = gl.from_weights([[[1, 0], [0, 1]], [[1, 1]]], [[0, 0], [0]], "step")
    >>> [cell.signs for cell in gl.network_cells(network)]
    [(1, 1), (1, -1), (-1, 1), (-1, -1)]
    """
    if checks.instance("network", network, Network).n_inputs != 2:
        raise ValueError(f"cells are drawn in the plane, but network has {network.n_inputs} inputs")
    first = network.architecture.readers[0]
    for i in first:
        layer = network.layers[i]
        if (layer.activation, layer.kind, layer.sources) != ("step", "quasi-linear", (0,)):
            raise ValueError(
                "network is constant on cells only if the layers that read its input are "
                f"quasi-linear step units that read nothing else; layer {i + 1} is {layer}"
            )
    weights = np.vstack([network.weights[i] for i in first])
    found = cells(weights, np.hstack([network.biases[i] for i in first]), box)
    centres, activation = [cell.centre for cell in found], network.layers[-1].activation
    z = network.preactivation(centres).reshape(len(found), -1)
    # Logistic, softmax and ReLU outputs are never negative, so their own signs would not do.
    positive = {"softmax": z.argmax(axis=1) == 0, "relu": z[:, 0] > 0}.get(activation, z[:, 0] >= 0)
    answers = zip(found, network(centres), positive.tolist(), strict=True)
    return [replace(cell, output=output, positive=side) for cell, output, side in answers]
