"""`adapt` beside a scikit-learn grid search that makes as many fits."""

import warnings
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neural_network import MLPClassifier

import growlib as gl
from benchmarks.workload import best_times
from growlib import tasks
from growlib.checks import Array

WIDTHS, FOLDS = [1, 2, 4, 10], 5


def against_a_grid_search() -> gl.Table:
    """adapt on 100 samples of the half disc, and a grid search over as many fits"""
    blank = gl.mlp([2, 10, 1], output="tanh", rng=0)
    old_task = tasks.sample(tasks.disc, 5000, rng=0)
    reference = gl.train(blank, *old_task, loss="log", weight_decay=1e-4).network
    rows = []
    for seed in range(3):
        X, y = tasks.sample(tasks.half_disc, 100, rng=seed)
        adapt = partial(gl.adapt, reference, X, y, rng=seed, progress=False)
        fits = adapt().n_fits
        decays = round(fits / (FOLDS * len(WIDTHS)))
        times = best_times({"adapt": adapt, "grid": partial(grid_search, X, y, decays)}, rounds=2)
        ours, theirs = times["adapt"], times["grid"]
        their_fits = decays * FOLDS * len(WIDTHS)
        rows.append(
            [seed, fits, their_fits, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"]
        )
    header = ["seed", "our fits", "their fits", "our seconds", "their seconds", "times as fast"]
    return gl.Table(header, rows)


def grid_search(X: Array, y: Array, decays: int) -> None:
    """The same optimiser, limit on iterations, tolerance and range of decays as a growth gets."""
    network = MLPClassifier(
        activation="tanh", solver="lbfgs", max_iter=150, tol=1e-5, random_state=0
    )
    grid = {"hidden_layer_sizes": WIDTHS, "alpha": np.geomspace(2e-4, 20, decays)}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        GridSearchCV(network, grid, cv=KFold(FOLDS), refit=False).fit(X, y > 0)
