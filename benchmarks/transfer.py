"""How well `adapt` transfers, and what it costs: `make benchmark ONLY=transfer`."""

import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.linear_model import LogisticRegressionCV
from sklearn.neural_network import MLPClassifier, MLPRegressor

import growlib as gl
from benchmarks.unseen_shifts import UNSEEN
from benchmarks.workload import best_times
from growlib import tasks
from growlib.checks import Array
from growlib.estimators import baselines, from_sklearn
from growlib.tasks.shifts import HELD_OUT, TUNING, Shift

SIZES, RESAMPLES, TEST_ROWS = (25, 100), range(5), 1000
adapt = partial(gl.adapt, progress=False)


# --- Real shifts, against the best simple method in hindsight.


def references(X: Array, y: Array, classes: int) -> dict[str, gl.Network | gl.Reference]:
    """scikit-learn's default MLP, a network of ten tanh units, and boosted trees."""
    with warnings.catch_warnings(action="ignore"):  # the default stops before it converges
        default = (MLPClassifier if classes else MLPRegressor)(random_state=0).fit(X, y)
    relu = from_sklearn(default)
    blank = gl.mlp([X.shape[1], 10, relu.n_outputs], output=relu.layers[-1].activation, rng=0)
    options = {"loss": "log" if classes else "mse", "weight_decay": 1e-3, "max_iter": 300}
    tanh = gl.train(blank, X, np.eye(classes)[y] if classes > 2 else y, **options).network
    booster = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    trees = booster(max_iter=60, max_depth=3, random_state=0).fit(X, y)
    answers = (trees.predict_proba, "probabilities") if classes else (trees.predict, "values")
    return {"ReLU": relu, "tanh": tanh, "trees": gl.Reference(*answers)}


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
            result = adapt(reference, X[sample], y[sample], rng=seed)
            found["adapt"] = baselines.scores(result, X[test])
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
    cells = [f"{kind}, {size} rows" for kind in ("ReLU", "tanh", "trees") for size in SIZES]
    return gl.Table(["shift", *cells, "worst run over the reference"], rows)


def held_out_shifts() -> gl.Table:
    """adapt's error over that of the best simple method, on shifts that played no part in tuning"""
    return against_simple_methods(HELD_OUT)


def unseen_shifts() -> gl.Table:
    """The same, on more shifts that played no part in tuning"""
    return against_simple_methods(UNSEEN)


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


def time_on_a_table() -> gl.Table:
    """adapt's time on 100 rows, in fits of gradient boosting with 60 trees of depth 2"""
    ratios = []
    for shift in HELD_OUT.values():
        old, (X, y) = shift.load()
        classes = old[1].max() + 1 if shift.kind == "class" else 0
        booster = GradientBoostingClassifier if classes else GradientBoostingRegressor
        ours = partial(adapt, references(*old, classes)["tanh"], X[:100], y[:100], rng=0)
        peer = partial(booster(n_estimators=60, max_depth=2).fit, X[:100], y[:100])
        times = best_times({"ours": ours, "peer": peer})
        ratios.append(times["ours"] / times["peer"])
    return gl.Table(["median", "largest"], [[f"{np.median(ratios):.1f}", f"{max(ratios):.1f}"]])


def many_classes() -> gl.Table:
    """Time against the number of classes, on 300 rows of 20 columns"""
    rng, jobs = np.random.default_rng(0), {}
    for k in (10, 40, 100):
        means, y = rng.normal(0, 0.7, (k, 20)), np.arange(300) % k
        reference = gl.from_weights([means], [-0.5 * np.sum(means**2, axis=1)], output="softmax")
        jobs[str(k)] = partial(adapt, reference, means[y] + rng.normal(0.2, 1, (300, 20)), y, rng=0)
    times = best_times(jobs, rounds=1)
    rows = [[k, f"{t:.1f}", f"{t / times['10']:.1f}"] for k, t in times.items()]
    return gl.Table(["classes", "seconds", "times as long"], rows)


def ten_classes() -> gl.Table:
    """% wrong with a head for ten digits and 100 labels, on ten samples"""
    X, y = load_digits(return_X_y=True)
    blank, images = gl.mlp([64, 32, 10], output="softmax", rng=1), X.reshape(-1, 8, 8) / 16
    old = images[:800].reshape(-1, 64), np.eye(10)[y[:800]]
    head, rows = gl.train(blank, *old, loss="log", weight_decay=1e-3, max_iter=60).network, []
    changes = {"none": images, "moved down": np.roll(images, 1, 1), "transposed": images.mT}
    for name, changed in changes.items():
        X, wrong = changed.reshape(-1, 64), []
        for seed in range(10):
            seen, test = np.split(800 + np.random.default_rng(seed).permutation(997), [100])
            with warnings.catch_warnings(action="ignore"):
                probe = LogisticRegressionCV(scoring="neg_log_loss", cv=3).fit(X[seen], y[seen])
            ours = adapt(head, X[seen], y[seen], rng=seed).predict(X[test])
            said = [head(X[test]).argmax(axis=1), ours, probe.predict(X[test])]
            wrong.append(100 * np.mean(said != y[test], axis=1))
        rows.append([name, *(f"{mean:.1f}" for mean in np.mean(wrong, axis=0))])
    return gl.Table(["change", "reference", "adapt", "tuned probe"], rows)


def an_unchanged_task() -> gl.Table:
    """The harm done to an optimal reference by 12 labels, on 300 samples"""
    reference = gl.from_weights([2 * np.eye(1, 5)], [[0.0]], output="logistic")

    def draw(n: int, seed: int) -> tuple[Array, Array]:
        rng = np.random.default_rng(seed)
        y = rng.integers(2, size=n)
        return rng.normal(size=(n, 5)) + np.outer(2 * y - 1, np.eye(1, 5)), y

    X, y = draw(4000, 300)
    wrong = [np.mean(adapt(reference, *draw(12, s), rng=s).predict(X) != y) for s in range(300)]
    harm = 100 * (np.array(wrong) - np.mean((X[:, 0] > 0) != y))
    row = [f"{harm.mean():.1f}", np.sum(harm > 5), f"{harm.max():.1f}"]
    return gl.Table(["mean points lost", "samples that lose over 5", "worst"], [row])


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
