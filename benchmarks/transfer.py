"""How well `adapt` transfers, and what it costs: `make benchmark ONLY=transfer`."""

import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.neural_network import MLPClassifier, MLPRegressor

import growlib as gl
from benchmarks.workload import best_times
from growlib import tasks
from growlib.checks import Array
from growlib.estimators import baselines, from_sklearn
from growlib.tasks.shifts import HELD_OUT, TUNING, Shift

SIZES, RESAMPLES, TEST_ROWS = (25, 100), range(5), 1000
adapt = partial(gl.adapt, progress=False)


# --- Real shifts, against the best simple method in hindsight.


def references(X: Array, y: Array, classes: int) -> dict[str, gl.Network]:
    """scikit-learn's default MLP, and a network of ten tanh units."""
    with warnings.catch_warnings(action="ignore"):  # the default stops before it converges
        default = (MLPClassifier if classes else MLPRegressor)(random_state=0).fit(X, y)
    relu = from_sklearn(default)
    blank = gl.mlp([X.shape[1], 10, relu.n_outputs], output=relu.layers[-1].activation, rng=0)
    options = {"loss": "log" if classes else "mse", "weight_decay": 1e-3, "max_iter": 300}
    return {"ReLU": relu, "tanh": gl.train(blank, X, encoded(y, classes), **options).network}


def encoded(y: Array, classes: int) -> Array:
    return np.eye(classes)[y] if classes > 2 else y


def errors_on(shift: Shift) -> tuple[list[str], Array]:
    """The methods, with `adapt` last, and their errors by cell, resample and method."""
    old, (X, y) = shift.load()
    classes = old[1].max() + 1 if shift.kind == "class" else 0
    errors = []
    for reference in references(*old, classes).values():
        for size, seed in [(size, seed) for size in SIZES for seed in RESAMPLES]:
            rows = np.random.default_rng(seed).permutation(len(X))
            sample, test = rows[:size], rows[size : size + TEST_ROWS]
            found = baselines.simple_methods(reference, X[sample], y[sample], X[test])
            result = adapt(reference, X[sample], encoded(y[sample], classes), rng=seed)
            found["adapt"] = baselines.scores(result.network, X[test])
            errors.append([baselines.error(scores, y[test]) for scores in found.values()])
    return list(found), np.reshape(errors, (-1, len(RESAMPLES), len(found)))


def against_simple_methods(shifts: dict[str, Shift]) -> gl.Table:
    rows, ratios, worst = [], [], []
    for name, shift in shifts.items():
        methods, errors = errors_on(shift)
        cells = errors.mean(axis=1)
        ratios.append(cells[:, -1] / cells[:, :-1].min(axis=1))
        worst.append(np.max(errors[..., -1] / errors[..., methods.index("reference")]))
        best = [methods[i] for i in cells[:, :-1].argmin(axis=1)]
        texts = [f"{ratio:.2f} {method}" for ratio, method in zip(ratios[-1], best, strict=True)]
        rows.append([name, *texts, f"{worst[-1]:.2f}"])
    means = np.exp(np.log(ratios).mean(axis=0))
    name = f"all: {np.exp(np.log(ratios).mean()):.3f}"
    rows.append([name, *(f"{mean:.2f}" for mean in means), f"{max(worst):.2f}"])
    cells = [f"{kind}, {size} rows" for kind in ("ReLU", "tanh") for size in SIZES]
    return gl.Table(["shift", *cells, "worst run over the reference"], rows)


def held_out_shifts() -> gl.Table:
    """adapt's error over that of the best simple method, on shifts that played no part in tuning"""
    return against_simple_methods(HELD_OUT)


def tuning_shifts() -> gl.Table:
    """The same, on the shifts that it was tuned on"""
    return against_simple_methods(TUNING)


# --- Made-up targets, against tuned training from scratch.


Rule = Callable[[Array], Array]


def band(X: Array) -> Array:
    return np.where(np.abs(X[:, 0] + X[:, 1] / 2) < 0.4, -0.9, 0.9)


def quadrants(X: Array) -> Array:
    return np.where((X[:, 0] + 0.4 * X[:, 1]) * (X[:, 1] - 0.4 * X[:, 0]) > 0, -0.9, 0.9)


def moved_disc(X: Array) -> Array:
    return tasks.disc(X - [0.2, 0.1])


def wave(X: Array) -> Array:
    return np.sin(3 * X[:, 0] + X[:, 1]) * np.cos(2 * X[:, 1])


def over_scratch(reference: gl.Network, rule: Rule, rows: int, noise: float, seeds: range) -> float:
    """The ratio of median errors. Scratch has the best of ten settings on 20 other seeds."""
    output = reference.layers[-1].activation
    loss, score = ("mse", tasks.sum_squared_error) if output == "linear" else ("log", tasks.misses)

    def task(rng: np.random.Generator) -> tuple[Array, ...]:
        return *tasks.sample(rule, rows, rng, noise=noise), *tasks.sample(rule, 4000, rng)

    def scratch(width: int, decay: float) -> gl.Method:
        def start(rng: np.random.Generator) -> gl.Network:
            return gl.mlp([2, width, 1], output=output, scale=0.5, rng=rng)

        return gl.Method(start, loss=loss, weight_decay=decay, max_iter=500)

    settings = {f"{n}, {e}": scratch(n, 10.0**-e) for n in (5, 10) for e in range(2, 7)}
    tuning = gl.run_study(settings, task, score, range(1000, 1020), progress=False)
    methods = {
        "scratch": settings[min(settings, key=tuning.median)],
        "adapt": lambda X, y, rng: adapt(reference, X, y, rng=rng).network,
    }
    study = gl.run_study(methods, task, score, seeds, progress=False)
    return study.median("adapt") / study.median("scratch")


def made_up_targets(seeds: range = range(60)) -> gl.Table:
    """adapt's median error over that of tuned training from scratch"""
    blank = gl.mlp([2, 10, 1], output="tanh", scale=0.5, rng=0)
    old = tasks.sample(tasks.disc, 5000, rng=0)
    disc = gl.train(blank, *old, loss="log", weight_decay=1e-4).network
    old = tasks.sample(tasks.trough, 50, rng=0)
    trough = gl.train(gl.mlp([2, 5, 1], scale=0.5, rng=0), *old).network
    contests = {
        "half disc": (disc, tasks.half_disc, 100, 0.0),
        "stepped trough": (trough, tasks.stepped_trough, 20, 0.25),
        "moved disc": (disc, moved_disc, 100, 0.0),
        "unrelated: band": (disc, band, 100, 0.0),
        "unrelated: quadrants": (disc, quadrants, 100, 0.0),
        "unrelated: wave": (trough, wave, 60, 0.1),
    }
    rows = [[name, f"{over_scratch(*contest, seeds):.2f}"] for name, contest in contests.items()]
    return gl.Table(["target", "ratio"], rows)


# --- Time and memory.


def head_task(seed: int) -> tuple[gl.Network, Array, Array]:
    """A 768-768-2 head that knows nothing, and made-up embeddings with nearly linear labels."""
    rng = np.random.default_rng(seed)
    topics = rng.normal(size=(2100, 60)) / np.sqrt(np.arange(1, 61))
    X = 0.3 * topics @ rng.normal(size=(60, 768)) + rng.normal(0, 0.1, (2100, 768))
    y = topics @ rng.normal(size=60) + rng.normal(0, 0.3, 2100) > 0
    return gl.mlp([768, 768, 2], "relu", "softmax", rng=seed), X, np.eye(2)[y.astype(int)]


def wide_head() -> gl.Table:
    """A 768-768-2 head and 100 rows"""
    wrong = []
    with warnings.catch_warnings(action="ignore"):
        for head, X, y in map(head_task, range(10)):
            labels = y.argmax(axis=1)
            ours = adapt(head, X[:100], y[:100], rng=0).network(X[100:]).argmax(axis=1)
            probe = LogisticRegressionCV(scoring="neg_log_loss").fit(X[:100], labels[:100])
            wrong.append(np.mean([ours, probe.predict(X[100:])] != labels[100:], axis=1))
        peer = MLPClassifier((768,), max_iter=100, n_iter_no_change=100)
        jobs = {"ours": partial(adapt, head, X[:100], y[:100])}
        times = best_times(jobs | {"peer": partial(peer.fit, X[:100], labels[:100])})
    program = (
        "from benchmarks.transfer import *; head, X, y = head_task(0);"
        "adapt(head, X[:100], y[:100]);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    linux = sys.platform == "linux"
    peak = int(subprocess.check_output([sys.executable, "-c", program])) // 1000 if linux else "?"
    ours, probe = 100 * np.mean(wrong, axis=0)
    row = [f"{times['ours'] / times['peer']:.2f}", peak, f"{ours:.1f}", f"{probe:.1f}"]
    return gl.Table(["time, in MLP fits", "peak MB", "% wrong", "tuned probe, % wrong"], [row])


def many_rows() -> gl.Table:
    """Time against the number of rows, for a 5-10-1 reference"""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10_600, 5))
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 2
    reference = gl.train(gl.mlp([5, 10, 1], rng=0), X[-600:], y[-600:], weight_decay=1e-4).network
    y += 0.7 * np.abs(X[:, 1]) + rng.normal(0, 0.1, len(y))
    jobs = {n: partial(adapt, reference, X[:n], y[:n], rng=0) for n in (300, 1000, 3000, 10_000)}
    times = best_times({str(n): job for n, job in jobs.items()}, rounds=1)
    rows = [[n, f"{t:.1f}", f"{t / times['300']:.1f}"] for n, t in times.items()]
    return gl.Table(["rows", "seconds", "times as long"], rows)
