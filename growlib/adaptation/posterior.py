"""Fit f = guess + A θ under the prior θ ~ N(0, I), and score the fit (chapter 15).

For a regression this is ridge regression, with the noise as its unit. For classes it is Laplace's
approximation. Either way there is one minimum, which Newton's method finds.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from growlib.adaptation.change import Change
from growlib.adaptation.sample import Sample
from growlib.checks import Array

CURVATURES = 8  # more outputs than this share them, which keeps the time linear in the outputs


class Scores(NamedTuple):
    """Minus the logs of the marginal and the leave-one-out likelihoods, in nats.

    A classifier's logits are multiplied by `confidence`, to allow for the doubt about θ.
    """

    evidence: float
    held_out: float
    confidence: float = 1.0


def correction(
    sample: Sample, gain: float, size: float, units: Array, shift: Array | float = 0.0
) -> tuple[Change, Array, Scores]:
    """The link to z, the weights on `units`, and the scores, for a prior centred on `gain` · z.

    The units come scaled by their prior. The bias and the gain may move too, and the further, the
    larger the `size` of the change. A `shift` moves the centre, and is left out of the link.
    """
    n, k = sample.z.shape
    gain, offset = sample.first_guess(gain)
    # A few labels are often lopsided by chance, so a classifier's bias is held more tightly.
    on_bias = np.sqrt((1 + size) / (20 if sample.loss == "log" else 1))
    free_gain = gain > 0 and sample.output != "softmax"  # k² more weights would overfit
    on_z = on_bias / (2 * np.sqrt(k)) * free_gain / sample.z_spread
    Phi = np.column_stack([np.full(n, on_bias), on_z * (sample.z - sample.z_centre), units])
    theta, found = fit(sample, gain * sample.z + offset + shift, Phi)

    [b], G, weights = np.split(theta, [1, 1 + k])
    bias = offset + on_bias * b - on_z * sample.z_centre @ G
    gains = (gain - 1) * np.eye(k) + on_z * G
    return Change.none(sample)._replace(bias=bias, on_z=gains), weights, found


def fit(sample: Sample, guess: Array, Phi: Array) -> tuple[Array, Scores]:
    """The most probable weights on the columns of Phi, and their scores."""
    if Phi.shape[1] <= len(Phi):
        theta = _minimum(sample, guess, Phi)
        return theta, scores(sample, guess + Phi @ theta, Phi, float(np.sum(theta**2)))
    # With more units than rows, any square root A of the kernel ΦΦᵀ is the same model, but smaller.
    K = Phi @ Phi.T
    A = np.linalg.cholesky(K + 1e-9 * K.diagonal().max() * np.eye(len(K)))
    theta = _minimum(sample, guess, A)
    found = scores(sample, guess + A @ theta, A, float(np.sum(theta**2)))
    return Phi.T @ linalg.solve_triangular(A.T, theta, check_finite=False), found


def scores(sample: Sample, f: Array, A: Array, length: float) -> Scores:
    """The scores of a minimum f, at which ‖θ‖² is `length` and the slopes of f in θ are A."""
    (losses, gradient), h, k = sample.losses(f), sample.curvature(f), f.shape[1]
    free = (k - 1) / k if sample.output == "softmax" else 1.0  # one logit is redundant
    occam, variance, h = 0.0, np.empty(f.shape), h / free
    for group in np.array_split(np.arange(k), min(k, CURVATURES)):
        h[:, group] = h[:, group].mean(axis=1, keepdims=True)
        L = _hessian_root(A, h[:, group[0]])
        occam += free * len(group) * np.log(L.diagonal()).sum()
        whitened = linalg.solve_triangular(L, A.T, lower=True, check_finite=False)
        variance[:, group] = np.sum(whitened**2, axis=0)[:, None]

    # Leaving a row out undoes its pull on f, which is its gradient times the others' doubt there.
    doubt = variance / (1 - h * variance).clip(1e-12)
    held_out = sample.nats(sample.losses(f + doubt * gradient)[0].sum())
    evidence = sample.nats(losses.sum() + length / 2) + occam
    # MacKay's moderation. The rows near the boundary, whose curvature is high, count most.
    confidence = np.average((1 + np.pi / 8 * doubt) ** -0.5, weights=h + 1e-12)
    return Scores(evidence, held_out, float(confidence) if sample.loss == "log" else 1.0)


def _minimum(sample: Sample, guess: Array, A: Array) -> Array:
    def objective(theta: Array) -> tuple[float, Array]:
        losses, gradient = sample.losses(guess + A @ theta)
        return losses.sum() + np.sum(theta**2) / 2, A.T @ gradient + theta

    theta = np.zeros((A.shape[1], guess.shape[1]))
    value, gradient = objective(theta)
    for _ in range(30):
        step = _newton_step(sample, guess + A @ theta, A, gradient)
        if sample.output == "linear":  # the objective is quadratic, so one step is exact
            return theta + step
        before = value
        while (trial := objective(theta + step))[0] > before + 1e-9:
            step /= 2
        theta, (value, gradient) = theta + step, trial
        if before - value < (0.01 if sample.loss == "log" else 1e-3 * value):
            break
    return theta


def _newton_step(sample: Sample, f: Array, A: Array, gradient: Array) -> Array:
    """Newton's step. For several outputs, conjugate gradients refine that of their mean."""
    h = sample.curvature(f)
    root = _hessian_root(A, h.mean(axis=1)), True
    direction = linalg.cho_solve(root, -gradient, check_finite=False)
    if f.shape[1] == 1 or sample.output == "linear":
        return np.asarray(direction)

    rivals = sample.output == "softmax" and sample.loss == "log"
    p, step, residual = special.softmax(f, axis=1), 0 * gradient, -gradient
    size = first = np.sum(residual * direction)
    for _ in range(20):
        if size <= 1e-2 * first:
            break
        u = A @ direction
        bent = (
            sample.weights[:, None] * p * (u - np.sum(p * u, 1, keepdims=True)) if rivals else h * u
        )
        product = A.T @ bent + direction
        length = size / np.sum(direction * product)
        step, residual = step + length * direction, residual - length * product
        smoothed = linalg.cho_solve(root, residual, check_finite=False)
        size, last = np.sum(residual * smoothed), size
        direction = smoothed + size / last * direction
    return step


def _hessian_root(A: Array, h: Array) -> Array:
    """The Cholesky factor of I + Aᵀ diag(h) A."""
    B = np.sqrt(h)[:, None] * A
    return np.asarray(np.linalg.cholesky(np.eye(A.shape[1]) + B.T @ B))
