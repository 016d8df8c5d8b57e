"""Functions, samples and cells in the input plane. Blue is positive and orange is negative."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from growlib import checks, tasks
from growlib.checks import Array
from growlib.network import Network
from growlib.plot.style import BLUE, GREY, INK, ORANGE, PALE_BLUE, PALE_ORANGE, SIGNED, axes_or_new
from growlib.regions import Cell

POINTS = 301
Function = Callable[[Array], Array]


def square(ax: Axes | None = None, limit: float | None = None) -> Axes:
    """Label the axes as the input plane, from −limit to limit.

    By default that is ±1, and axes that already show the plane keep their limits.
    """
    ax = axes_or_new(ax, 3.8, 3.6)
    if limit is None and ax.get_xlabel() == "$x_0$":
        return ax
    limit = limit or 1.0
    ticks = [-limit, 0, limit]
    ax.set(xlim=(-limit, limit), ylim=(-limit, limit), xticks=ticks, yticks=ticks, aspect="equal")
    ax.set_xlabel("$x_0$", labelpad=0)
    ax.set_ylabel("$x_1$", labelpad=-4)
    ax.spines[:].set_visible(True)
    return ax


def field(
    function: Function,
    ax: Axes | None = None,
    *,
    limit: float | None = None,
    span: float | None = None,
    label: str | None = None,
) -> Axes:
    """Colour the plane by a function's value, from −span to span. `label` adds a colour bar."""
    ax = square(ax, limit)
    axis, values = _on_grid(function, ax)
    span = span or float(np.abs(values).max()) or 1.0
    extent = (axis[0], axis[-1], axis[0], axis[-1])
    image = ax.imshow(values, SIGNED, vmin=-span, vmax=span, origin="lower", extent=extent)
    if label is not None:
        ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.05, 1)), label=label)
    return ax


def boundary(
    function: Function, ax: Axes | None = None, *, limit: float | None = None, **style: Any
) -> Axes:
    """Draw the curve on which a function changes sign. `style` goes to `contour`."""
    ax = square(ax, limit)
    _zero_contour(ax, *_on_grid(_signed(function), ax), **style)
    return ax


def decisions(
    function: Function,
    ax: Axes | None = None,
    *,
    truth: Function | None = None,
    limit: float | None = None,
) -> Axes:
    """Shade the plane by a classifier's sign, with the boundary of `truth` dashed on top."""
    ax = square(ax, limit)
    axis, values = _on_grid(_signed(function), ax)
    ax.contourf(axis, axis, values, [-np.inf, 0, np.inf], colors=[PALE_ORANGE, PALE_BLUE])
    _zero_contour(ax, axis, values, colors=ORANGE)
    if truth is not None:
        boundary(truth, ax, limit=limit, linestyles=[(0, (3, 3))])
    return ax


def samples(
    X: ArrayLike,
    y: ArrayLike,
    ax: Axes | None = None,
    *,
    size: float = 14,
    limit: float | None = None,
) -> Axes:
    """Mark points with y > 0 by blue dots, and the rest by orange triangles."""
    points = checks.table("X", X, 2, "a row for each point in the plane")
    positive = checks.table("y", y, 1, "a label for each point")[:, 0] > 0
    checks.same_length(points, positive)
    ax = square(ax, limit)
    x0, x1 = points.T
    ax.scatter(x0[positive], x1[positive], size, color=BLUE, linewidths=0, zorder=3)
    ax.scatter(x0[~positive], x1[~positive], 1.8 * size, ORANGE, marker="^", lw=0, zorder=3)
    return ax


def lines(
    weights: ArrayLike,
    biases: ArrayLike,
    ax: Axes | None = None,
    *,
    limit: float | None = None,
    **style: Any,
) -> Axes:
    """Draw the lines w·x + b = 0. `style` goes to `axline`."""
    ax = square(ax, limit)
    style = {"color": GREY, "linewidth": 1, **style}
    for w, b in zip(*checks.lines(weights, biases), strict=True):
        if w.any():
            foot = -b * w / (w @ w)
            along = np.array([-w[1], w[0]]) / np.hypot(*w)
            ax.axline(tuple(foot), tuple(foot + along), **style)
    return ax


def cells(
    found: Sequence[Cell],
    ax: Axes | None = None,
    *,
    label: Callable[[Cell], str] | None = None,
    colour: Callable[[Cell], Any] | None = None,
) -> Axes:
    """Draw cells, by default blue where the network's class is positive and orange elsewhere."""
    corners = np.vstack([cell.vertices for cell in found])
    ax = square(ax)
    x0, x1 = np.linspace(corners.min(axis=0), corners.max(axis=0), 3).T
    ax.set(xticks=x0, yticks=x1, xlim=x0[::2], ylim=x1[::2])
    for cell in found:
        shade = (colour or _by_output)(cell)
        ax.add_patch(Polygon(cell.vertices, facecolor=shade, edgecolor=INK, linewidth=0.8))
        if label is not None:
            x, y = cell.centre
            ax.text(x, y, label(cell), ha="center", va="center", color=INK, fontsize=11)
    return ax


def _by_output(cell: Cell) -> str:
    if cell.output is None:
        return "#F2F2F2"
    positive = np.ravel(cell.output)[0] >= 0 if cell.positive is None else cell.positive
    return PALE_BLUE if positive else PALE_ORANGE


def _zero_contour(ax: Axes, axis: Array, values: Array, **style: Any) -> None:
    if values.min() < 0 < values.max():
        style = {"colors": INK, "linewidths": 1.2, **style}
        ax.contour(axis, axis, values, [0], **style)


def _signed(classifier: Function) -> Function:
    """A function whose sign is the class: for a logistic network, its pre-activation."""
    if isinstance(classifier, Network) and classifier.layers[-1].activation == "logistic":
        return classifier.preactivation
    return classifier


def _on_grid(function: Function, ax: Axes) -> tuple[Array, Array]:
    X = tasks.grid(POINTS, float(np.abs(ax.axis()).max()))
    values = checks.floats("the function's output", function(X))
    if values.size != len(X):
        raise ValueError(
            f"function must give one value a point, but gave shape {values.shape}; "
            "pick an output, as in lambda X: network(X)[:, 0]"
        )
    return X[:POINTS, 0], values.reshape(POINTS, POINTS)
