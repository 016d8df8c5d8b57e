"""One look for every figure."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.getipython import get_ipython
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib_inline.backend_inline import set_matplotlib_formats

from growlib import checks
from growlib.plot import phone

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9"
GREY, INK = "#8C8C8C", "#222222"
PALE_BLUE, PALE_ORANGE = "#D6E8F4", "#F6CBA8"
SIGNED = LinearSegmentedColormap.from_list("signed", [ORANGE, "white", BLUE])

WIDTH = 7.0  # inches: the width of the book's column


def use_style() -> None:
    """Set Matplotlib's defaults to the book's. Figures keep a white ground in dark themes too."""
    plt.rc("figure", figsize=(WIDTH, 3.4), dpi=90, facecolor="white")
    plt.rc("figure.constrained_layout", use=True)
    plt.rc("font", size=12)
    plt.rc("axes", titlesize=12, prop_cycle=cycler(color=[BLUE, ORANGE, GREEN, PURPLE, SKY, INK]))
    plt.rc("axes.spines", top=False, right=False)
    plt.rc("legend", frameon=False, fontsize=11)
    plt.rc("lines", linewidth=1.8)
    if "inline" in plt.get_backend():
        set_matplotlib_formats("retina")  # type: ignore[no-untyped-call]
        if os.environ.get(phone.SWITCH):
            shell: Any = get_ipython()
            formats = shell.display_formatter
            wide = formats.formatters["image/png"].pop(Figure)
            formats.mimebundle_formatter.for_type(Figure, partial(_both_pictures, wide))


def _both_pictures(wide: Callable[[Figure], Any], figure: Figure) -> tuple[dict[str, Any], ...]:
    picture, size = wide(figure)  # first, since the phone's version changes the figure
    return {"image/png": picture, "text/html": phone.picture_source(figure)}, {"image/png": size}


def panels(
    columns: int = 1, rows: int = 1, height: float = 3.4, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, `height` inches a row, with its axes in a flat array."""
    figure, axes = plt.subplots(rows, columns, figsize=(WIDTH, height * rows), **options)
    return figure, axes.ravel() if rows * columns > 1 else axes


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is None:
        return plt.subplots(figsize=(width, height), layout="constrained")[1]
    return checks.instance("ax", ax, Axes)


def escape_dollars(name: str) -> str:
    """The name, escaped so that Matplotlib does not read it as mathematics."""
    return str(name).replace("$", r"\$")
