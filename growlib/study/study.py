"""Run named methods on the same random trials, so that they can be compared fairly (chapter 4)."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from growlib import checks
from growlib.checks import Array
from growlib.network import Network
from growlib.progress import progress_bar
from growlib.study.jobs import started
from growlib.study.results import Outcome, Score, Study, Trial, score_outcome
from growlib.training import train_many

SEEDS_PER_JOB = 50
DATA, START, RESTARTS = range(3)  # each seed gives three independent random streams

Learner: TypeAlias = Callable[[Array, Array, np.random.Generator], Outcome]
Job: TypeAlias = Callable[[], Sequence[Outcome]]


class Method:
    """A method that trains the network `start(rng)` on each trial, with options of `train_many`.

    The options hold for every seed, and `start` may be one network too. `anchor="start"` decays
    each network toward its own starting point.
    """

    def __init__(
        self, start: Network | Callable[[np.random.Generator], Network], **options: Any
    ) -> None:
        if not callable(start):
            raise TypeError(f"start must be a network or a function of rng, found {start!r}")
        known = dict(inspect.signature(train_many).parameters)
        for supplied_by_the_study in ("networks", "Xs", "ys", "rng", "validation"):
            del known[supplied_by_the_study]
        for name in options:
            checks.choice("option", name, known)
        checks.non_negative("weight_decay", options.get("weight_decay", 0))
        self.start, self.options = start, options

    def _job(self, seeds: Sequence[int], trials: Sequence[Trial]) -> Job:
        start, options = self.start, dict(self.options)
        networks = [start if isinstance(start, Network) else start(_rng(s, START)) for s in seeds]
        if isinstance(options.get("anchor"), str):
            options["anchor"] = checks.choice("anchor", options["anchor"], {"start": networks})
        Xs, ys = [trial.X for trial in trials], [trial.y for trial in trials]
        rngs = [_rng(seed, RESTARTS) for seed in seeds]
        return partial(train_many, networks, Xs, ys, rng=rngs, **options)


def run_study(
    methods: Mapping[str, Method | Learner],
    task: Callable[[np.random.Generator], tuple[Array, Array, Array, Array]],
    score: Score,
    seeds: Iterable[int] | int = 100,
    *,
    executor: Executor | None = None,
    progress: bool = True,
) -> Study:
    """A study in which every method is run on every seed's trial, and scored on its test data.

    Parameters
    ----------
    methods
        A dict from names to methods. A `Method` is trained in batches. Anything else is a function
        `(X, y, rng)` that returns a network or a fit, and is called once for each seed.
    task
        `task(rng)` returns `(X, y, X_test, y_test)`. For one seed, every method gets the same data
        and a generator in the same state. A frame's columns are taken by position.
    score
        `score(predicted, y_test)`, where lower is better. A run that diverges scores infinity.
    seeds
        Distinct whole numbers; or n, for `range(n)`.
    executor
        Shares out the training, 50 seeds of one method at a time, without changing the result. For
        a process pool, a method that is a function must be picklable; `task`, `score` and the start
        of a `Method` need not be. Ctrl+C stops a process at once, but not a thread.
    progress
        Whether to show a progress bar.

    Returns
    -------
    Study
        Every trial, network and score. It displays as a table.

    Examples
    --------
    >>> def task(rng):
    ...     X, y = gl.tasks.sample(gl.tasks.trough, 100, rng)
    ...     return X[:50], y[:50], X[50:], y[50:]
    >>> methods = {
    ...     "linear": gl.Method(lambda rng: gl.mlp([2, 1], rng=rng)),
    ...     "tanh": gl.Method(lambda rng: gl.mlp([2, 3, 1], rng=rng), max_iter=100),
    ... }
    >>> study = gl.run_study(methods, task, gl.tasks.sum_squared_error, seeds=10)
    >>> study.median("tanh") < study.median("linear")
    True
    """
    seeds = _checked_seeds(seeds)
    if not isinstance(methods, Mapping) or not methods:
        raise ValueError(f"methods must be a dict from names to methods, found {methods!r}")
    if not callable(score):
        raise TypeError(f"score must be a function of (predicted, y_test), found {score!r}")
    trials = [_checked_trial(task(_rng(seed, DATA))) for seed in seeds]
    chunks = [slice(i, i + SEEDS_PER_JOB) for i in range(0, len(seeds), SEEDS_PER_JOB)]
    names = [name for name in methods for _ in chunks]
    jobs = [_job(name, methods[name], seeds[c], trials[c]) for name in methods for c in chunks]

    outcomes: dict[str, list[Outcome]] = {name: [] for name in methods}
    scores: dict[str, list[float]] = {name: [] for name in methods}
    with (
        progress_bar(len(methods) * len(seeds), "fit", progress) as bar,
        started(jobs, executor) as results,
    ):
        for name, result in zip(names, results, strict=True):
            try:
                batch = result()
            except Exception as error:
                error.add_note(f"in method {name!r}")
                raise
            for outcome in batch:
                scores[name].append(score_outcome(outcome, trials[len(outcomes[name])], score))
                outcomes[name].append(outcome)
            bar.update(len(batch))
    return Study(seeds, trials, outcomes, {name: np.array(scores[name]) for name in methods}, score)


def _rng(seed: int, stream: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[stream]))


def _job(name: str, method: Method | Learner, seeds: Sequence[int], trials: Sequence[Trial]) -> Job:
    if isinstance(method, Method):
        return method._job(seeds, trials)
    if isinstance(method, Network) or not callable(method):
        raise TypeError(
            f"method {name!r} must be a Method or a function (X, y, rng), found {method!r}"
        )
    samples = [(trial.X, trial.y) for trial in trials]
    return partial(_one_by_one, method, seeds, samples)


def _one_by_one(
    learner: Learner, seeds: Sequence[int], samples: Sequence[tuple[Array, Array]]
) -> list[Outcome]:
    # Copies, so that a method which edits its data cannot disturb the others.
    return [
        learner(X.copy(), y.copy(), _rng(seed, START))
        for seed, (X, y) in zip(seeds, samples, strict=True)
    ]


def _checked_seeds(seeds: Iterable[int] | int) -> list[int]:
    given = seeds if isinstance(seeds, Iterable) else range(checks.count("seeds", seeds))
    checked = [checks.count("each seed", seed, least=0) for seed in given]
    if not checked or len(set(checked)) < len(checked):
        raise ValueError("seeds must hold at least one seed, and none twice")
    return checked


def _checked_trial(parts: Sequence[Array]) -> Trial:
    if not isinstance(parts, Sequence) or len(parts) != len(Trial._fields):
        raise ValueError("task must return four arrays: (X, y, X_test, y_test)")
    names, test_names = checks.column_names(parts[0]), checks.column_names(parts[2])
    if names and test_names:
        checks.same_columns(test_names, names, "the training sample")
    X, y, X_test, y_test = map(checks.floats, Trial._fields, parts)
    if y_test.ndim == 2 and y_test.shape[1] == 1:  # a column would broadcast inside `score`
        y_test = y_test[:, 0]
    if X_test.shape[:1] != y_test.shape[:1]:
        raise ValueError(f"task gave X_test of shape {X_test.shape} but y_test of {y_test.shape}")
    return Trial(X, y, X_test, y_test)
