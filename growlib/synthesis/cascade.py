"""Cascade-correlation (chapter 14; Fahlman and Lebiere 1990)."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array, Seed
from growlib.network import Layer
from growlib.scaling import with_ones
from growlib.synthesis.examples import Examples, Synthesis
from growlib.synthesis.single_units import fit_output, separates, train_pool, unit_values

DECAY, STEPS = 1e-3, 40  # for each candidate
SPANS = {"tanh": 2.0, "logistic": 1.0, "relu": 1.0}  # the range of values that each is allowed


def cascade_correlation(
    X: ArrayLike,
    y: ArrayLike,
    max_units: int = 30,
    *,
    pool: int = 32,
    activations: str | Sequence[str] = ("tanh", "relu"),
    rng: Seed = None,
) -> Synthesis:
    """A classifier whose hidden units each read the input and all earlier units.

    A round fits the output unit under the log loss, and finds its residual e. Then candidates,
    which the output does not read, are trained to maximise S = abs(cov(h, e)), where h is a
    candidate's value. The best is installed and frozen. So that none wins by sheer size, h is
    scaled to a range of 2 when it is scored.

    Parameters
    ----------
    X
        The inputs, (m, d).
    y
        The classes, ±1.
    max_units
        The most units to add. It stops sooner once no example is missed.
    pool
        How many candidates a round trains.
    activations
        Any of "tanh", "logistic" and "relu". The pool is shared out among them.
    rng
        A seed or a generator, for the candidates' starts.

    Returns
    -------
    Synthesis
        Its `scores` are S over the mean of abs(e − mean e), and lie between 0 and 1.

    Examples
    --------
    >>> built = gl.synthesis.cascade_correlation(*gl.tasks.parity(2), rng=0)
    >>> built.status, built.units
    ('solved', 1)
    """
    examples, generator = Examples(X, y), checks.generator(rng)
    max_units = checks.count("max_units", max_units, least=0)
    shares = _pool_sizes(checks.count("pool", pool), activations)

    F, t = with_ones(examples.standardised), examples.t
    layers: list[Layer] = []
    matrices, scores = [], []
    while not separates(F, v := fit_output(F, t), t) and len(layers) < max_units:
        residual = t - np.tanh(F @ v)
        score, activation, w = max(
            (_best_candidate(F, residual, name, size, generator) for name, size in shares),
            key=lambda finalist: finalist[0],
        )
        layers.append(Layer(1, tuple(range(len(layers) + 1)), activation))
        matrices.append(w)
        scores.append(score)
        F = np.column_stack([F, unit_values(w, F, activation)])
    output = Layer(1, tuple(range(len(layers) + 1)), "tanh")
    return examples.finish([*layers, output], [*matrices, v], scores)


def covariance_cost(h: Array, residual: Array, span: float) -> tuple[Array, Array]:
    """1 − score for each row of h, and its gradient. A perfect h is a step with the sign of e."""
    e = residual - residual.mean()
    e /= np.abs(e).sum()
    units, highest = np.arange(len(h)), h.argmax(axis=1)
    peak = h[units, highest]
    size = np.maximum(peak, span)  # only a ReLU can outgrow its span
    score = 2 * (h @ e) / size
    slope = np.outer(-2 * np.sign(score) / size, e)
    slope[units, highest] += np.abs(score) / size * (peak > span)
    return 1 - np.abs(score), slope


def _best_candidate(
    F: Array, residual: Array, activation: str, size: int, rng: np.random.Generator
) -> tuple[float, str, Array]:
    cost = partial(covariance_cost, residual=residual, span=SPANS[activation])
    W = train_pool(rng.normal(size=(size, F.shape[1])), F, activation, cost, DECAY, STEPS)
    costs, _ = cost(unit_values(W, F, activation))
    return float(1 - costs.min()), activation, W[costs.argmin()]


def _pool_sizes(pool: int, activations: str | Sequence[str]) -> list[tuple[str, int]]:
    """Each activation, with the number of candidates that have it."""
    names = np.ravel(activations).tolist()
    for name in names:
        checks.choice("activation", name, SPANS)
    if not 1 <= len(names) <= pool:
        raise ValueError(
            f"activations has {len(names)} names for a pool of {pool}; give at least one name, "
            "and a pool with a candidate for each"
        )
    return [(name, len(range(i, pool, len(names)))) for i, name in enumerate(names)]
