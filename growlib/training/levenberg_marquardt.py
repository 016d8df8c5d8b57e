"""Levenberg–Marquardt: step to the bottom of a damped quadratic model (chapter 1).

Near θ the objective is about J + g·s + ½ sᵀ(RᵀR + 2λI)s. RᵀR is the Gauss-Newton matrix of
`curvature`, so R has a row for each residual and a column for each trainable parameter. The step is

    s = −(RᵀR + cI)⁻¹ g,    c = 2λ + μ.

The damping μ falls while the model predicts well, and rises when a step fails. There is no line
search and no memory of past steps, so it shares only its stopping rules with `descent`.
"""

from collections.abc import Sequence

import numpy as np
import scipy  # loads scipy.linalg only when it is first used

from growlib.checks import Array, Mask
from growlib.training import curvature
from growlib.training.descent import ROUNDING, Minimiser, matvec, vecmat
from growlib.training.objective import Objective, Problem

MAX_BYTES = 2_000_000_000  # for one network
# μ is the objective times a `damping`, which therefore does not depend on the units of y.
FIRST_DAMPING, CONVEX_DAMPING, LEAST_DAMPING = 0.05, 1e-6, 1e-30


class Linearised(Objective):
    """An objective whose every evaluation also leaves Rᵀ in `Rt`."""

    def __init__(self, problems: Sequence[Problem], loss: str) -> None:
        super().__init__(problems, loss)
        self.loss_name = loss
        self.root_weight = np.sqrt(self.sample_weight)[:, None]
        self._allocate()

    def __call__(self, theta: Array) -> tuple[Array, Array, Array]:
        propagation, network = self.propagation, self.template
        loss, error, matrices = self.forward(theta)
        h, output = curvature.outputs(propagation), network.layers[-1].activation
        rho = self.root_weight * curvature.residuals(h, self.y, error, output, self.loss_name)
        roots = curvature.roots(propagation, matrices, self.live, self.loss_name)
        for root, part in zip(roots, np.split(self.Rt, network.n_outputs, axis=2), strict=True):
            root *= self.root_weight
            propagation.jacobian(matrices, self.live, root, network.trainable, part)
        gradient = matvec(self.Rt, rho.reshape(len(theta), -1))
        return *self.with_decay(theta, loss, gradient), loss

    @property
    def convex(self) -> bool:
        """Whether it is a linear or logistic regression, for which the model is Newton's own."""
        output = self.template.layers[-1]
        matched = self.loss_name == "log" or output.activation == "linear"
        return len(self.live) == 1 and output.kind == "quasi-linear" and matched

    def keep(self, networks: Mask) -> None:
        del self.Rt  # it is about to be overwritten, so it is not worth copying
        super().keep(networks)
        self._allocate()

    def _allocate(self) -> None:
        networks, outputs, samples = self.y.shape
        self.Rt = np.empty((self.template.n_trainable, networks, outputs * samples)).swapaxes(0, 1)


class LevenbergMarquardt(Minimiser):
    """A minimiser that keeps the Gram matrix at each network's point, for reuse if a step fails."""

    objective: Linearised

    def __init__(self, objective: Linearised, start: Array, max_iter: int, tol: Array) -> None:
        super().__init__(objective, start, max_iter, tol)
        networks, parameters, residuals = objective.Rt.shape
        size = min(parameters, residuals)
        self.gram = np.zeros((networks, size, size))  # RᵀR or RRᵀ, whichever is smaller
        self.Rt = np.zeros(objective.Rt.shape) if residuals < parameters else None
        self.damping = np.full(networks, CONVEX_DAMPING if objective.convex else FIRST_DAMPING)
        self.rise = np.full(networks, 2.0)
        self._update_gram(self.running)

    def advance(self) -> Mask:
        mu = self.damping * self.value
        step = self._step(2 * self.objective.weight_decay + mu)
        predicted = np.vecdot(step, mu[:, None] * step - self.gradient) / 2
        theta = self.theta + step
        value, gradient, loss = self.objective(theta)
        actual = self.value - value
        moved = self.running & (actual > 0) & np.isfinite(gradient).all(axis=1)
        self._move(moved, theta, value, gradient, loss)
        self._update_gram(moved & self.running)
        self._adjust_damping(moved, actual / predicted)
        futile = (np.abs(predicted) <= ROUNDING * self.value) | np.isinf(self.damping)
        self._give_up(futile & ~moved)
        return moved

    def _step(self, c: Array) -> Array:
        """The step s. With few residuals, it uses (RᵀR + cI)⁻¹ = (I − Rᵀ(RRᵀ + cI)⁻¹R)/c."""
        g, Rt = self.gradient, self.Rt
        if Rt is None:
            return -self._solve(c, g)
        step: Array = (matvec(Rt, self._solve(c, vecmat(g, Rt))) - g) / c[:, None]
        return step

    def _solve(self, c: Array, b: Array) -> Array:
        """(gram + cI)⁻¹b by Cholesky's method. If rounding defeats that, NaN fails the step."""
        A, x = self.gram.copy(), np.full_like(b, np.nan)
        np.einsum("nii->ni", A)[...] += c[:, None]
        solve = scipy.linalg.lapack.dposv  # NumPy's is slower, and one failure spoils its batch
        for i in np.flatnonzero(self.running).tolist():
            _, solution, failed = solve(A[i].T, b[i], lower=True, overwrite_a=True)
            if not failed:
                x[i] = solution
        return x

    def _update_gram(self, networks: Mask) -> None:
        for i in np.flatnonzero(networks).tolist():
            factor = self.objective.Rt[i]
            if self.Rt is not None:
                self.Rt[i] = factor
                factor = self.Rt[i].T
            np.matmul(factor, factor.T, out=self.gram[i])

    def _adjust_damping(self, moved: Mask, gain: Array) -> None:
        """Update μ from `gain`, the actual fall in the objective over the predicted one."""
        after_success = np.fmax(1 - (2 * gain.clip(0) - 1) ** 3, 1 / 2)  # from 2 down to 1/2
        after_success[np.abs(gain - 1) < 0.003] = 1 / 10  # the model is all but exact
        self.damping *= np.where(moved, after_success, self.rise)
        np.maximum(self.damping, LEAST_DAMPING, out=self.damping)
        self.rise = np.where(moved, 2.0, 2 * self.rise)  # failures in a row count for more


def floats_needed(problem: Problem) -> int:
    """The memory for R and the Gram matrix, and their copies. It refuses more than `MAX_BYTES`."""
    parameters, residuals = problem.network.n_trainable, problem.y.size
    copies = 2 if residuals < parameters else 1
    floats = copies * parameters * residuals + 2 * min(parameters, residuals) ** 2
    if 8 * floats > MAX_BYTES:
        raise ValueError(
            f"optimizer='lm' would need {8e-9 * floats:,.1f} GB of memory for {parameters:,} "
            f"trainable parameters and {residuals:,} targets, and its limit is "
            f"{MAX_BYTES / 1e9:g} GB; use optimizer='lbfgs', or freeze more of the network"
        )
    return floats
