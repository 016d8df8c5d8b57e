"""The two scores of a change, in nats: its evidence, and its loss on held-out rows (chapter 15).

The decay λ‖θ − anchor‖² is a Gaussian prior. Integrating θ out around the minimum J of the
objective, where the loss has curvature H, leaves Laplace's approximation

    −log p(y | X) ≈ misfit(J) + ½ log det(I + H/2λ).

The second term is the *Occam factor*: how much of the prior the data have ruled out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from growlib.adaptation.account import Step
from growlib.adaptation.target import Target
from growlib.checks import Array
from growlib.network import Network
from growlib.training.curvature import factors, gauss_newton

EXACT = 1e-12  # of the variance of y: fits closer than this are equally good
LARGEST_MATRIX = 1500
TEMPERATURE = 2.0  # both scores are noisy, so a lead of this many nats counts for one


def misfit(objective: float, y: Array, loss: str) -> float:
    """n J for classes. For a regression the noise level is fitted too, which gives ½ n k log J."""
    if loss == "log":
        return len(y) * objective
    return float(y.size / 2 * np.log(objective + EXACT))


def nats(objective: float, target: Target) -> float:
    """The misfit of a sample whose rows may have unequal weights."""
    return misfit(objective, target.y, target.loss) * target.size / len(target.y)


def held_out_nats(z: Array, target: Target) -> float:
    """The misfit of pre-activations that were each predicted without sight of their own row."""
    return nats(float(target.weights @ target.losses(z)), target)


def occam(
    network: Network, X: Array, loss: str, decay: float, weights: Array | None = None
) -> float:
    """½ log det(I + H/2λ), or an upper bound if parameters and targets both number thousands."""
    weights = np.ones(len(X)) if weights is None else weights / weights.mean()
    if network.n_trainable <= min(len(X) * network.n_outputs, LARGEST_MATRIX):
        return _half_log_det(gauss_newton(network, X, loss, weights) / (2 * decay))
    # H = RᵀR/n, and det(I + RᵀR) = det(I + RRᵀ). Splitting the rows of R can only increase it.
    size, total = max(1, LARGEST_MATRIX // network.n_outputs), 0.0
    for first in range(0, len(X), size):
        rows = slice(first, first + size)
        R = np.vstack(list(factors(network, X[rows], loss, weights[rows])))
        total += _half_log_det(R @ R.T / (2 * decay * len(X)))
    return total


def _half_log_det(matrix: Array) -> float:
    return float(np.linalg.slogdet(np.eye(len(matrix)) + matrix).logabsdet / 2)


class Fitted(NamedTuple):
    """One setting of a change that is linear in its `coefficients`."""

    coefficients: Array
    evidence: float
    held_out: Array  # each row's pre-activation, from a fit without that row
    decay: float

    def cost(self, target: Target) -> float:
        return (self.evidence + held_out_nats(self.held_out, target)) / 2


def averaged(fits: Sequence[Fitted], target: Target) -> Fitted:
    """Average the settings by their costs, since to pick one would be to trust a noisy lead."""
    shares = special.softmax([-fit.cost(target) / TEMPERATURE for fit in fits])
    shares[shares < 0.02] = 0.0
    shares /= shares.sum()
    coefficients, evidences, held_out, decays = map(np.array, zip(*fits, strict=True))
    return Fitted(
        np.tensordot(shares, coefficients, 1),
        float(shares @ evidences),
        np.tensordot(shares, held_out, 1),
        float(decays[shares.argmax()]),
    )


class Candidate(NamedTuple):
    """A step, its held-out pre-activations, and the number of fits that went into it."""

    step: Step
    held_out: Array
    n_fits: int


def candidate(
    kind: str, network: Network, fit: Fitted, target: Target, n_fits: int, units: int = 0
) -> Candidate:
    scores = fit.evidence, held_out_nats(fit.held_out, target)
    step = Step(kind, units, False, fit.decay, network.n_trainable, *scores, network)
    return Candidate(step, fit.held_out, n_fits)
