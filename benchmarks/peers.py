"""growlib beside scikit-learn and JAX, from the same starts to the same loss."""

import warnings
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

import growlib as gl
from benchmarks.workload import ITERATIONS, Workload, best_times, workload
from growlib.checks import Array
from growlib.network.units import ACTIVATIONS

PEER = "scikit-learn, in a loop"


class Entrant(NamedTuple):
    iterations: int
    run: Callable[[], Sequence[float] | Array]  # trains, and returns the final losses


def many_networks() -> gl.Table:
    """128 networks of shape 2-10-1, on 100 samples each"""
    work = workload(128, 100)
    entrants = {PEER: scikit_learn(work)}
    goal = float(np.median(entrants[PEER].run()))
    entrants["train_many"] = growlib_batch(work, iterations_to(goal, growlib_histories(work)))
    entrants["train_many, equal iterations"] = growlib_batch(work, ITERATIONS)
    if find_spec("optax"):
        from benchmarks.jax_peer import compiled

        needed = iterations_to(goal, compiled(work, 2 * ITERATIONS)())
        run = compiled(work, needed)
        entrants["JAX, jit(vmap), compiled already"] = Entrant(needed, lambda: run()[:, -1])
    return race(entrants, {"train_many's tanh calls alone": tanh_alone(entrants["train_many"])})


def one_network() -> gl.Table:
    """One network at a time on 5000 samples, for 9 samples"""
    work = workload(9, 5000)
    peer = scikit_learn(work)
    needed = iterations_to(float(np.median(peer.run())), growlib_histories(work))

    def loop() -> list[float]:
        return [gl.train(*one, max_iter=needed, tol=0).loss for one in zip(*work, strict=True)]

    return race({PEER: peer, "train, in a loop": Entrant(needed, loop)}, {})


def race(entrants: dict[str, Entrant], limits: dict[str, Callable[[], object]]) -> gl.Table:
    losses = {name: np.median(entrant.run()) for name, entrant in entrants.items()}
    times = best_times({name: entrant.run for name, entrant in entrants.items()} | limits)
    rows = []
    for name, time in times.items():
        outcome = [entrants[name].iterations, f"{losses[name]:.5f}"] if name in losses else ["", ""]
        rows.append([name, *outcome, f"{time:.2f}", f"{times[PEER] / time:.1f}"])
    return gl.Table(["", "iterations", "median loss", "seconds", "times as fast"], rows)


def iterations_to(goal: float, histories: Array) -> int:
    """The first iteration at which the median loss is no more than `goal`."""
    reached = np.flatnonzero(np.median(histories, axis=0) <= goal)
    if not reached.size:
        raise RuntimeError(f"the median loss never reached scikit-learn's {goal}")
    return int(reached[0])


def growlib_histories(work: Workload) -> Array:
    longest = 2 * ITERATIONS
    fits = gl.train_many(*work, max_iter=longest, tol=0)
    return np.array([np.pad(fit.history, (0, longest - fit.n_iter), "edge") for fit in fits])


def growlib_batch(work: Workload, iterations: int) -> Entrant:
    return Entrant(
        iterations, lambda: [fit.loss for fit in gl.train_many(*work, max_iter=iterations, tol=0)]
    )


def scikit_learn(work: Workload) -> Entrant:
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    options = {"activation": "tanh", "solver": "lbfgs", "alpha": 0, "tol": 0, "warm_start": True}
    # One untimed step builds the model, so that each timed fit can begin from our start.
    model = MLPRegressor(hidden_layer_sizes=(10,), max_iter=1, random_state=0, **options)
    model.fit(work.Xs[0], work.ys[0]).set_params(max_iter=ITERATIONS)

    def fit(network: gl.Network, X: Array, y: Array) -> float:
        model.coefs_ = [W.T.copy() for W in network.weights]
        model.intercepts_ = [b.copy() for b in network.biases]
        return float(2 * model.fit(X, y).loss_)  # its squared loss has a factor of 1/2

    return Entrant(ITERATIONS, lambda: [fit(*one) for one in zip(*work, strict=True)])


def tanh_alone(entrant: Entrant) -> Callable[[], None]:
    """A job that makes as many tanh calls as the entrant does, of the same sizes."""
    sizes, tanh = [], ACTIVATIONS["tanh"]

    def counted(z: Array) -> None:
        sizes.append(z.size)
        tanh.forward(z)

    with patch.dict(ACTIVATIONS, tanh=tanh._replace(forward=counted)):
        entrant.run()
    z, h = np.random.default_rng(0).normal(size=(2, max(sizes)))

    def job() -> None:
        for size in sizes:
            np.tanh(z[:size], out=h[:size])

    return job
