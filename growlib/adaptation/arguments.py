"""Check what `adapt` is given."""

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.adaptation.sample import Sample
from growlib.checks import Array, Indices
from growlib.rows import originals
from growlib.training.objective import LOSSES, check_classes
from growlib.training.problems import shares

MAX_TARGETS = 100_000  # rows times outputs
REACHES = {"tanh": (-1, 1), "logistic": (0, 1), "softmax": (0, 1), "relu": (0, np.inf)}


def targets(y: ArrayLike, z: Array, output: str, loss: str | None) -> tuple[Array, str]:
    """y with a column for each of the reference's outputs z, and the loss that suits them."""
    if output == "step":
        raise ValueError("reference has a step output, which has no slope to learn from; use tanh")
    y, (n, k) = checks.rows("y", y), z.shape
    checks.same_length(z, y)
    if n < 2 or n * k > MAX_TARGETS:
        raise ValueError(
            f"X has {n:,} samples, but adapt needs at least 2, and its limit for this reference is "
            f"{MAX_TARGETS // k:,}; for more, pass a random subset, or fine-tune with gl.train"
        )
    if output == "softmax" and y.shape[1] == 1:
        if not np.isin(y, np.arange(k)).all():
            raise ValueError(
                f"y runs from {y.min():g} to {y.max():g}, but the reference's classes are the "
                f"whole numbers from 0 to {k - 1}; recode y, or use a GrowingClassifier"
            )
        y = np.eye(k)[y[:, 0].astype(int)]
    y = checks.table("y", y, k, "a row for each sample, a column for each output")
    values = np.unique(y)
    if loss is None:
        loss = "mse" if output in ("linear", "relu") else "log"
        if loss == "mse" and values.tolist() == [0, 1]:
            raise ValueError(
                f"y holds only 0 and 1, but the reference's output is {output}, which means a "
                "regression. If it gives logits, make it with output='logistic' or 'softmax', or "
                "a Reference with gives='logits'. If not, pass loss='mse'"
            )
        if output == "tanh" and len(values) > len(np.unique(np.sign(values[values != 0]))):
            raise ValueError(
                f"y has {len(values)} values from {values[0]:g} to {values[-1]:g}, but the "
                "classes of a tanh output are one negative and one positive value; recode "
                "them, or pass loss='mse' for a regression within ±1"
            )
    checks.choice("loss", loss, LOSSES)
    if loss == "log":
        check_classes("y", y, output)
    elif output in REACHES:
        # Noise may carry a target a little way past the end of the output's range, but not far.
        low, high = REACHES[output]
        beyond = np.sqrt(np.mean((y - y.clip(low, high)) ** 2))
        if beyond > 0.25 * (np.sqrt(np.mean(y**2)) if output == "relu" else (high - low) / 2):
            raise ValueError(
                f"y runs from {y.min():g} to {y.max():g}, but the reference's {output} output can "
                f"reach only {low:g} to {high:g}; rescale y, or use a linear output"
            )
    return y, loss


def examples(table: Array, sample_weight: ArrayLike | None) -> tuple[Indices, Array]:
    """One row for each example that has any weight, in sorted order, and their weights.

    A copy would vouch for its twin when that is left out, and make memorising look like learning.
    """
    rows = np.flatnonzero(shares(sample_weight, len(table)))
    weights = (
        np.ones(len(table)) if sample_weight is None else np.asarray(sample_weight, float).ravel()
    )
    totals = np.bincount(rows[originals(table[rows])], weights[rows], len(table))
    if len(rows := np.flatnonzero(totals)) < 2:
        raise ValueError("X has 1 sample, apart from copies and zero weights; it needs at least 2")
    rows = rows[np.lexsort(table[rows].T[:50])]
    return rows, totals[rows] / totals.max()


def refuse_coded_gaps(sample: Sample, X: Array, y: Array, names: list[str]) -> None:
    """Raise ValueError for a code such as −9999 in y, or in X if the reference is misled by it."""
    losses = sample.losses(sample.z)[0] / sample.weights
    for name, column in zip([*names, *["y"] * y.shape[1]], np.hstack([X, y]).T, strict=True):
        values, counts = np.unique(column, return_counts=True)
        for end, rest in [(0, values[1:]), (-1, values[:-1])]:
            if counts[end] < 2 or len(rest) < 3:
                continue
            coded, gap = column == values[end], np.abs(rest - values[end]).min()
            misled = np.median(losses[coded]) + losses[coded].mean() > 10 * losses[~coded].mean()
            if gap > 20 * np.ptp(rest) and (misled or name == "y"):
                raise ValueError(
                    f"{name} is {values[end]:g} in {counts[end]} rows, and otherwise runs from "
                    f"{rest[0]:g} to {rest[-1]:g}. That looks like a code for a gap; drop those "
                    "rows, or fill them in"
                )
