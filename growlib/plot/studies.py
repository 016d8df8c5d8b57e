"""Pictures of many runs at once."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array
from growlib.plot.style import BLUE, GREY, INK, ORANGE, WIDTH, axes_or_new, escape_dollars
from growlib.study import Study

QUARTILES = [0.25, 0.5, 0.75]
DASHES = ["-", "--", "-.", ":"]  # so that curves differ in more than colour


def scores(
    study: Study,
    ax: Axes | None = None,
    *,
    label: str = "score",
    log: bool = False,
    marks: Mapping[str, float] | None = None,
) -> Axes:
    """A row for each method: a dot for each seed, a box on the quartiles, a bar at the median.

    `marks` puts a diamond on some methods' rows, for instance at a published figure.
    """
    names = list(checks.instance("study", study, Study).scores)
    ax = axes_or_new(ax, WIDTH, 0.8 + 0.5 * len(names))
    labels = []
    for row, name in enumerate(names):
        values = study.scores[name]
        shown = values[np.isfinite(values)]
        # Multiples of the golden ratio spread the dots evenly, with no need for a seed.
        spread = 0.5 * (np.arange(len(shown)) * 0.618034 % 1 - 0.5)
        ax.scatter(shown, row + spread, s=10, color=BLUE, alpha=0.5, linewidths=0)
        median, (lower, upper), _ = study.summary(name)
        if np.isfinite(upper):
            ax.barh(row, upper - lower, 0.62, lower, fill=False, edgecolor=INK, linewidth=0.8)
        ax.plot([median, median], [row - 0.31, row + 0.31], color=INK, linewidth=2.5)
        diverged = len(values) - len(shown)
        labels.append(escape_dollars(name) + (f"\n({diverged} diverged)" if diverged else ""))
    for name, value in (marks or {}).items():
        row = checks.choice("method", name, {name: row for row, name in enumerate(names)})
        ax.scatter(value, row, s=80, marker="D", color=ORANGE, edgecolor="white", zorder=4)
    ax.use_sticky_edges = False
    if log:
        _logarithmic(ax, "x", list(study.scores.values()))
    ax.set_yticks(range(len(names)), labels)
    ax.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    return ax


def paired(
    study: Study, name: str, baseline: str, ax: Axes | None = None, *, log: bool = False
) -> Axes:
    """One dot for each seed, at (baseline's score, method's score). Wins are below the diagonal.

    A run that diverged is a cross, just beyond the worst finite score.
    """
    pairs = np.array([checks.choice("method", method, study.scores) for method in (baseline, name)])
    finite = np.isfinite(pairs)
    low, high = (pairs[finite].min(), pairs[finite].max()) if finite.any() else (0, 1)
    pairs[~finite] = high + (high - low or 1) / 10
    x, y = pairs
    both = finite.all(axis=0)
    ax = axes_or_new(ax, 3.8, 3.6)
    ax.scatter(x[both], y[both], s=14, color=BLUE, linewidths=0)
    ax.scatter(x[~both], y[~both], s=24, color=ORANGE, marker="x")
    ends = [pairs.min(), pairs.max()]
    ax.plot(ends, ends, color=GREY, linewidth=1)  # this also gives both axes the same range
    if log:
        _logarithmic(ax, "x", pairs)
        _logarithmic(ax, "y", pairs)
    ax.set(xlabel=escape_dollars(baseline), ylabel=escape_dollars(name), box_aspect=1)
    return ax


def histories(runs: Mapping[str, Sequence[ArrayLike]], ax: Axes | None = None) -> Axes:
    """For each name, the median and quartiles of some training histories.

    A run that stops early keeps its last loss.
    """
    ax = axes_or_new(ax, WIDTH, 3.2)
    length = max(np.size(run) for group in runs.values() for run in group)
    for (name, group), style in zip(runs.items(), cycle(DASHES)):
        if any(np.ndim(run) != 1 for run in group):
            raise ValueError(f"runs[{name!r}] must be a list of histories, as in [fit.history]")
        padded = np.array([np.pad(run, (0, length - np.size(run)), mode="edge") for run in group])
        padded = np.where(np.isnan(padded), np.inf, padded)  # a run that diverged ranks last
        levels = np.quantile(padded, QUARTILES, axis=0, method="higher")
        _band(ax, np.arange(length), levels, name, style)
    ax.set(xlabel="iteration", ylabel="training loss", yscale="log")
    ax.legend()
    return ax


def sweep(studies: Mapping[float, Study], ax: Axes | None = None, *, label: str = "score") -> Axes:
    """Each method's median and quartiles, against the setting that differs between studies."""
    if not studies:
        raise ValueError("studies is empty; give a dict from settings to studies")
    ax, settings = axes_or_new(ax, WIDTH, 3.2), sorted(studies)
    for name, style in zip(studies[settings[0]].scores, cycle(DASHES)):
        summaries = [studies[setting].summary(name) for setting in settings]
        levels = np.array([(lower, median, upper) for median, (lower, upper), _ in summaries])
        _band(ax, settings, levels.T, name, "." + style)
    ax.set_ylabel(label)
    _logarithmic(ax, "y", ax.dataLim.intervaly)
    ax.legend()
    return ax


def _band(ax: Axes, x: ArrayLike, levels: Array, name: str, style: str) -> None:
    lower, median, upper = levels
    [line] = ax.plot(x, median, style, label=escape_dollars(name))
    ax.fill_between(x, lower, upper, color=line.get_color(), alpha=0.15, linewidth=0)


def _logarithmic(ax: Axes, which: str, shown: ArrayLike) -> None:
    """Make an axis logarithmic, with plain numbers. To show a zero, it turns linear near zero."""
    values = np.extract(np.isfinite(shown), shown)  # a run that diverged has no place on it
    axis, set_scale = (ax.xaxis, ax.set_xscale) if which == "x" else (ax.yaxis, ax.set_yscale)
    if values.min(initial=1) > 0:
        set_scale("log")
        narrow = values.max(initial=0) < 100 * values.min(initial=np.inf)
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if narrow else (1,)))
    else:
        set_scale("symlog", linthresh=np.abs(values[values != 0]).min(initial=1))
    if values.max(initial=0) < 1e5:  # longer numbers crowd each other
        axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())
