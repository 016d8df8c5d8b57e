"""A few new units whose incoming weights are trained too, for a sharp edge (chapter 15)."""

from dataclasses import replace
from math import factorial

import numpy as np

from growlib.adaptation import posterior
from growlib.adaptation.change import Change
from growlib.adaptation.posterior import Scores
from growlib.adaptation.sample import Sample
from growlib.growth import attach
from growlib.network import Layer, from_weights
from growlib.training.fitting import Settings
from growlib.training.objective import Problem
from growlib.training.training import fit_all

VARIANCES = [2e2, 7e2, 3e3, 1e4]  # of the priors on each weight: an edge needs large ones


def fit(
    sample: Sample,
    variances: list[float],
    units: int,
    gain: float,
    local: bool,
    seed: int,
    folds: int = 0,
) -> list[tuple[Change, Scores]]:
    """For each variance, logistic units added to `gain` · z, and the scores of their tangent.

    A `local` growth leaves the gain and the bias alone. A logistic unit is nearly zero on one side
    of its line, so there the reference decides as it always did.

    The tangent's held-out score keeps the minimum that all the rows chose, and so can flatter a
    lucky one. With `folds`, that score comes from training again without each fold.
    """
    (n, d), total, rng = sample.H.shape, sample.weights.sum(), np.random.default_rng(seed)
    gain, offset = sample.first_guess(gain)
    offset = offset * (not local)
    # Scaling an input scales the prior on its weight. Many units should each be gentler than one.
    link = 0.0 if local else 0.1 if gain else 0.3
    on_z = link * (gain > 0) / sample.z_spread
    steepness = (2.0 if sample.loss == "log" else 1.0) / units**0.75
    guess, z = gain * sample.z + offset, on_z * (sample.z - sample.z_centre)
    inputs = np.hstack([guess, np.full((n, 1), link), z, steepness * sample.H])

    position = np.arange(4 + d)  # the bias, then those inputs
    base = from_weights([np.eye(1, 3 + d)], [[0.0]], output=sample.output)
    base = base.with_trainable(np.isin(position, (2, 3)))
    free = np.tile(~np.isin(position, (1, 2, 3)), (units, 1))
    problems = []
    for variance in variances:
        U = rng.normal(0, (1 + d) ** -0.5, free.shape) * free
        start = attach(base, Layer(units, (0,), "logistic"), U, np.zeros((1, units)), free)
        decay = 1 / (variance * total * (2 if sample.loss == "log" else 1))
        anchor = np.zeros(start.n_trainable)
        problems.append(Problem(start, inputs, sample.y, sample.weights / total, decay, anchor))

    found, reads = [], np.column_stack([np.ones(n), inputs[:, 3:]])
    fits = fit_all(problems, settings := Settings(sample.loss, "lm", max_iter=40, tol=1e-4))
    for network, variance in zip((fit.network for fit in fits), variances, strict=True):
        U, [V] = network.architecture.split(network.parameters)
        [h], v = network.hidden(inputs), V[-units:]
        inner = (v * h * (1 - h))[:, :, None] * reads[:, None]
        slopes = np.sqrt(variance) * np.hstack([inputs[:, 1:3], h, inner.reshape(n, -1)])
        length = np.sum(network.parameters[network.trainable] ** 2) / variance
        scores = posterior.scores(sample, network.preactivation(inputs)[:, None], slopes, length)
        # Reordering or flipping units gives copies of the minimum, unless they are idle or alike.
        distinct = np.linalg.matrix_rank(v * (h - h.mean(axis=0)) / np.sqrt(n), tol=0.01)
        copies = 1 if local else factorial(distinct) * 2**distinct
        scores = scores._replace(evidence=scores.evidence - np.log(copies))

        # logistic(u) = (1 + tanh(u/2))/2, so these can stand beside the wide layer's tanh units.
        bias = offset + link * V[2] - on_z * V[3] * sample.z_centre + v.sum() / 2
        incoming = np.vstack([U[:, 0], steepness * U[:, 4:].T]) / 2
        gains = np.array([[gain + on_z * V[3] - 1]])
        found.append((Change(bias, gains, np.zeros((d, 1)), incoming, v[:, None] / 2), scores))
    if not folds:
        return found
    scored = zip(found, _cross_validated(sample, problems, settings, folds), strict=True)
    return [(change, scores._replace(held_out=nats)) for (change, scores), nats in scored]


def _cross_validated(
    sample: Sample, problems: list[Problem], settings: Settings, folds: int
) -> list[float]:
    hidden = np.arange(len(sample.y)) % folds == np.arange(folds)[:, None]
    parts = [replace(p, sample_weight=p.sample_weight * ~rows) for p in problems for rows in hidden]
    answers = [fit.network.preactivation(problems[0].X) for fit in fit_all(parts, settings)]
    held_out = np.sum(np.reshape(answers, (len(problems), *hidden.shape)) * hidden, axis=1)
    return [sample.nats(sample.losses(f[:, None])[0].sum()) for f in held_out]
