"""Score each example by a network that was trained without its fold (chapters 13 and 15)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from growlib import checks
from growlib.checks import Array, Indices, Seed
from growlib.training.fitting import Fit, Settings
from growlib.training.objective import Problem, by_sample
from growlib.training.training import fit_all


def deal_folds(y: Array, loss: str, folds: int, rng: np.random.Generator) -> Indices:
    """A fold for each row of y. Under the log loss, each class is dealt out evenly."""
    if checks.count("folds", folds, least=2) > len(y):
        raise ValueError(f"folds is {folds} but X has {len(y)} rows; each fold needs at least one")
    order = rng.permutation(len(y))
    if loss == "log":
        order = order[np.lexsort(y[order].T > 0)]
    return np.argsort(order) % folds


def cross_validate(
    problems: Sequence[Problem],
    fold_of: Indices,
    settings: Settings,
    restarts: int = 0,
    rngs: Sequence[Seed] = (),
) -> tuple[list[Fit], Array]:
    """Train problem j without fold j. Return the fits, and each example's held-out loss.

    The problems share one sample. Any beyond the last fold see all of it.
    """
    hidden = fold_of == np.arange(len(problems))[:, None]
    # A weight of zero hides a fold, so that folds of unequal sizes can share a batch.
    weights = problems[0].sample_weight * ~hidden
    weights /= weights.sum(axis=1, keepdims=True)
    problems = [replace(p, sample_weight=w) for p, w in zip(problems, weights, strict=True)]
    fits = fit_all(problems, settings, restarts=restarts, rngs=rngs)

    X, y, losses = problems[0].X, problems[0].y, np.full(len(fold_of), np.inf)
    for fit, rows in zip(fits, hidden, strict=True):
        if rows.any() and not fit.diverged:
            z, output = fit.network.preactivation(X[rows]), fit.network.layers[-1].activation
            losses[rows], _ = by_sample(settings.loss, z, y[rows], output)
    return fits, losses
