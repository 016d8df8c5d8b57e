"""Greedy schemes beside joint training and random features: `make benchmark ONLY=greedy`."""

from collections.abc import Callable, Iterable
from functools import partial
from time import process_time

import numpy as np

import growlib as gl
from growlib import greedy
from growlib.checks import Array

SAMPLES, FRESH = 2000, 10_000
SEEDS, TUNING_SEEDS = range(5), range(1000, 1002)
WIDTHS = [8, 16, 32, 64]
DIRECTIONS = np.linalg.qr(np.random.default_rng(0).normal(size=(8, 3)))[0]

Learner = Callable[[Array, Array, int, int], gl.Network]


def bump(X: Array) -> Array:
    return np.exp(-4 * np.sum(X**2, axis=1))


def ridges(X: Array) -> Array:
    a, b, c = (X @ DIRECTIONS).T
    return np.sin(3 * a) + np.exp(-4 * b**2) + c**2


TASKS = {"bump, d = 2": (bump, 2), "ridges, d = 8": (ridges, 8)}


def one_at_a_time(X: Array, y: Array, n: int, seed: int, scheme: str) -> gl.Network:
    return greedy.approximate(X, y, n, scheme, rng=seed).network


def joint(X: Array, y: Array, n: int, seed: int, scale: float, steps: int) -> gl.Network:
    """Every weight at once, from random hidden units and small output weights."""
    hidden = gl.mlp([X.shape[1], n, 1], scale=scale, rng=seed)
    start = gl.from_weights([hidden.weights[0], hidden.weights[1] / n], [hidden.biases[0], [0]])
    return gl.train(start, X, y, max_iter=steps, tol=0).network


def random_features(X: Array, y: Array, n: int, seed: int, scale: float) -> gl.Network:
    """Random hidden units, and output weights by least squares."""
    hidden = gl.mlp([X.shape[1], n, 1], scale=scale, rng=seed)
    c = np.linalg.lstsq(np.column_stack([np.ones(len(X)), hidden.hidden(X)[0]]), y)[0]
    return gl.from_weights([hidden.weights[0], c[None, 1:]], [hidden.biases[0], c[:1]])


def greedy_then_joint(X: Array, y: Array, n: int, seed: int) -> gl.Network:
    start = one_at_a_time(X, y, n, seed, "orthogonal")
    return gl.train(start, X, y, max_iter=500, tol=0).network


def measure(learner: Learner, task: str, n: int, seeds: Iterable[int]) -> Array:
    """For each seed, the RMS error on fresh points and the seconds of processor time."""
    target, d = TASKS[task]
    results = []
    for seed in seeds:
        X = np.random.default_rng([seed, d]).uniform(-1, 1, (SAMPLES + FRESH, d))
        y, start = target(X), process_time()
        network = learner(X[:SAMPLES], y[:SAMPLES], n, seed)
        seconds = process_time() - start
        results.append([np.sqrt(np.mean((network(X[SAMPLES:]) - y[SAMPLES:]) ** 2)), seconds])
    return np.array(results)


def tuned(baseline: Callable[..., gl.Network], task: str, n: int) -> Learner:
    """A baseline with the scale of hidden weights that suits it best, on other seeds."""
    options = [partial(baseline, scale=scale) for scale in (0.25, 0.5, 1, 2)]
    return min(options, key=lambda option: measure(option, task, n, TUNING_SEEDS)[:, 0].mean())


def row(learner: Learner, task: str, n: int) -> str:
    error, seconds = np.median(measure(learner, task, n, SEEDS), axis=0)
    return f"{error:.2g} in {seconds:.2g} s"


def error_and_time() -> gl.Table:
    """Median RMS error on fresh points, and processor time, against the number of units"""
    ours = {s: partial(one_at_a_time, scheme=s) for s in ("convex", "relaxed", "orthogonal")}
    ours["orthogonal, then 500 joint"] = greedy_then_joint
    baselines = {f"joint, {s} iterations": partial(joint, steps=s) for s in (500, 2000)}
    baselines["random features"] = random_features
    rows = []
    for task in TASKS:
        for name, learner in ours.items():
            rows.append([task, name, *(row(learner, task, n) for n in WIDTHS)])
        for name, baseline in baselines.items():
            rows.append([task, name, *(row(tuned(baseline, task, n), task, n) for n in WIDTHS)])
    return gl.Table(["target", "method", *(f"{n} units" for n in WIDTHS)], rows)


def wide_random_features() -> gl.Table:
    """Random features, with far more units in no more time than 64 greedy ones"""
    widths = [256, 1024]
    rows = [[t, *(row(tuned(random_features, t, n), t, n) for n in widths)] for t in TASKS]
    return gl.Table(["target", *(f"{n} units" for n in widths)], rows)


def cost_of_a_step() -> gl.Table:
    """Milliseconds of processor time for each unit of a convex run on the bump"""
    X, lengths = np.random.default_rng(0).uniform(-1, 1, (SAMPLES, 2)), [32, 256, 2048]
    rows = []
    for q in (2, 4):
        rows.append([q])
        for n in lengths:
            start = process_time()
            greedy.approximate(X, bump(X), n, "convex", q=q, rng=0)
            rows[-1].append(f"{1000 * (process_time() - start) / n:.1f}")
    return gl.Table(["q", *(f"{n} units" for n in lengths)], rows)
