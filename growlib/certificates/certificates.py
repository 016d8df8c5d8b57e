"""Three certificates for a classifier: held-out, Occam and PAC-Bayes (chapter 10)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from growlib import bounds, checks
from growlib.certificates import predictors
from growlib.certificates.classes import ClassRisk, class_risks, classes_of, described, rounded_up
from growlib.certificates.conditions import NEW_ROWS, RUN_THE_LEARNER, Conditions, listed
from growlib.certificates.gain import against_best_constant, verdict
from growlib.certificates.mistakes import Mistakes
from growlib.checks import Array, Indices, Seed
from growlib.network import Network

SHARE_FOR_DRAWS = 0.2  # the part of delta that pays for estimating a risk from random draws
ALL_BUT_ONE = 0.9999  # a risk above this is displayed as 1
MAX_BITS = 32
MOVES = np.array([-1, 1, -2, 2])
FEW_ROWS = 150  # a smaller part of the sample is hardly quicker to score
TRIAL_DRAWS = 40
NOISES = np.geomspace(1e-3, 1, 16)  # as fractions of the widest prior's scale


@dataclass(frozen=True, repr=False)
class Certificate:
    """With probability at least 1 − `delta`, the true error rate is at most `risk`.

    It is about `network` and no other, so that is the one to use and to save. For `occam` it is the
    *rounded* network, and for a learner that returns an estimator or a function, it is that. If
    `noise` is not zero, it is about the classifier that draws a fresh network, as `draw` does, for
    each prediction. `empirical_risk` is that classifier's error rate on the `examples`. `detail`
    says how the bound was reached, and `picked` lists the rows that `compression` trained on. Some
    of the conditions were `checked` and the rest are `trusted`; printing it shows both. If
    one is seen to fail, there is a warning, and `risk` is 1.
    """

    risk: float
    empirical_risk: float
    examples: int
    delta: float
    network: Any
    detail: str
    noise: float = 0.0
    picked: tuple[int, ...] = ()
    checked: tuple[str, ...] = ()
    trusted: tuple[str, ...] = ()
    gain_over_constant: float | None = None
    classes: tuple[ClassRisk, ...] = ()
    scored: tuple[int, ...] = ()

    @property
    def by_class(self) -> dict[Any, float]:
        """A bound on the error rate within each class, by its label.

        They all hold together with probability at least 1 − `delta`. A class with no test row has
        the bound 1. Only `split` and `held_out` fill it, and not if the certificate is void.
        """
        return {c.label: c.risk for c in self.classes}

    @property
    def test_rows(self) -> Indices:
        """The positions in X of the rows that `split` or `held_out` scored, in order.

        There is one for each test group, so the other rows were not all used for training.
        """
        return np.array(self.scored, dtype=np.intp)

    @property
    def vacuous(self) -> bool:
        """Whether it says nothing at all. To be of use, it must also beat a constant classifier."""
        return self.risk > ALL_BUT_ONE

    def draw(self, rng: Seed = None) -> Any:
        """The network with N(0, noise²) added to each trainable parameter."""
        if not isinstance(self.network, Network):
            return self.network
        theta = _trainable(self.network)
        return _with_trainable(self.network, checks.generator(rng).normal(theta, self.noise))

    def __repr__(self) -> str:
        risk = rounded_up(self.risk) + " (vacuous)" * self.vacuous
        probability = f"with probability {1 - self.delta:.12g}"
        text = (
            f"risk <= {risk}, {probability}\n"
            f"{self.detail}: {self.empirical_risk:.2%} wrong on {self.examples} examples"
        )
        if self.gain_over_constant is not None:
            text += "\n" + verdict(self.gain_over_constant, "the best constant answer")
        if self.classes:
            text += f"\nby class, {probability} for all at once:{described(self.classes)}"
        return text + listed(self.checked, self.trusted)


def held_out(
    network: Any, X: ArrayLike, y: ArrayLike, *, groups: Any = None, delta: float = 0.05
) -> Certificate:
    """Certify a classifier on examples that played no part in training or choosing it.

    `network` may also be a fitted estimator, or a function that returns the classes of X.
    """
    network = predictors.predictor_of("network", network)
    X, y, _ = predictors.sample(X, y)
    conditions = Conditions(X, groups)
    found = tested(network, X, y, conditions.examples.rows, delta)
    conditions.unseen("the model", network, f"{NEW_ROWS}, or {RUN_THE_LEARNER}")
    return conditions.applied_to(found)


def tested(predictor: Any, X: Any, y: Any, rows: Indices, delta: float) -> Certificate:
    """The held-out bound from these rows, for a caller that checks its conditions."""
    X, y, _ = predictors.sample(X, y)
    wrong, _ = predictors.mistakes(predictor, predictors.take(X, rows), predictors.take(y, rows))
    k, m = int(wrong.sum()), len(wrong)
    risk = bounds.clopper_pearson.risk_bound(k=k, m=m, delta=checked_delta(delta))
    labels, classes = classes_of(predictor, y)
    return Certificate(
        risk=float(risk),
        empirical_risk=k / m,
        examples=m,
        delta=delta,
        network=predictor,
        detail="held out",
        gain_over_constant=against_best_constant(wrong, classes[rows], delta)[0],
        classes=class_risks(labels, classes[rows], wrong, delta),
        scored=tuple(np.sort(rows).tolist()),
    )


@dataclass(frozen=True)
class Grid:
    """2^bits values, `step` apart, from −limit up to one step below limit. Zero is one of them."""

    bits: int
    limit: float

    def __post_init__(self) -> None:
        checks.positive("limit", self.limit)
        if checks.count("bits", self.bits) > MAX_BITS:
            raise ValueError(f"bits must be at most {MAX_BITS}, found {self.bits}")

    @property
    def step(self) -> float:
        return self.limit / 2.0 ** (self.bits - 1)

    def round(self, theta: ArrayLike) -> Array:
        """The nearest value on the grid to each entry."""
        inside = np.clip(checks.floats("theta", theta), -self.limit, self.limit - self.step)
        return np.asarray(np.round(inside / self.step) * self.step)

    def __str__(self) -> str:
        return f"{self.bits} bits within ±{self.limit:g}"


def repair(
    thetas: Array,
    grids: Sequence[Grid],
    mistakes: Callable[[Array], Array],
    turns: int,
    at_least: Callable[[Array], Array] | None = None,
) -> tuple[Array, Array]:
    """Improve each row of `thetas` on its own grid, one parameter at a time; count its mistakes.

    `at_least` is a cheap lower bound on `mistakes`. It saves time, and changes no result.
    """
    thetas, wrong = thetas.copy(), mistakes(thetas)
    (n, W), idle = thetas.shape, np.zeros(len(thetas))
    step, limit = np.array([[grid.step, grid.limit] for grid in grids]).T[:, :, None]
    for turn in range(turns):
        candidates = np.repeat(thetas[:, None], len(MOVES), axis=1)
        moved = candidates[:, :, turn % W]
        moved[...] = (np.round(moved / step) + MOVES) * step
        unsettled = (idle < W) & (wrong > 0)
        if not unsettled.any():
            break
        hopeful = unsettled[:, None] & (-limit <= moved) & (moved < limit)
        counts = np.repeat(wrong[:, None], len(MOVES), axis=1)
        if at_least and hopeful.any():
            hopeful[hopeful] = at_least(candidates[hopeful]) < counts[hopeful]
        if hopeful.any():
            counts[hopeful] = mistakes(candidates[hopeful])
        better = counts.min(axis=1) < wrong
        thetas[better] = candidates[np.arange(n), counts.argmin(axis=1)][better]
        wrong, idle = np.minimum(wrong, counts.min(axis=1)), np.where(better, 0, idle + 1)
    return thetas, wrong


def occam(
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Any = None,
    delta: float = 0.05,
    bits: ArrayLike = (2, 3, 4, 5, 6, 7, 8),
    limits: ArrayLike = (4, 8, 16, 32),
    prior: Network | None = None,
    repairs: int = 100,
) -> Certificate:
    """Round the trainable parameters, and certify the rounded network on its own training sample.

    There is a grid for each pair of `bits` and `limits`, and the bound pays for trying them all.
    The grids are centred on zero, or on the parameters of `prior`. Rounding adds mistakes, so up
    to `repairs` times a parameter is moved along its grid to remove some. That is free, because
    the bound covers every network on the grid. Use and save the certificate's `network`: the one
    that you passed may be much worse than the bound.
    """
    mistakes, conditions = _checked_sample(network, X, y, groups, prior)
    if conditions.fault:
        return conditions.applied_to(tested(network, X, y, conditions.examples.rows, delta))
    centre = _centre(network, prior)
    grids = [Grid(*pair) for pair in product(_options("bits", bits), _options("limits", limits))]
    risk_bound = partial(
        bounds.occam_kl.risk_bound.sweep,
        W=network.n_trainable,
        bits=[grid.bits for grid in grids],
        J=len(grids),
        m=mistakes.m,
        delta=checked_delta(delta),
    )
    offsets = np.array([grid.round(_trainable(network) - centre) for grid in grids])
    wrong = mistakes(centre + offsets)

    # A grid that would lose even with no mistakes is not worth repairing.
    repairs = checks.count("repairs", repairs, least=0)
    hopeful = risk_bound(r_hat=0) < min(risk_bound(r_hat=wrong / mistakes.m).min(), ALL_BUT_ONE)
    if hopeful.any():
        # Most moves are seen to be no better on the rows nearest to the boundary alone.
        hardest = mistakes.on(mistakes.margins.argsort()[: mistakes.m // 5])

        def count(rows: Mistakes, offsets: Array) -> Array:
            return rows(centre + offsets, rough=True)

        offsets[hopeful], _ = repair(
            offsets[hopeful],
            list(compress(grids, hopeful)),
            partial(count, mistakes),
            repairs,
            at_least=partial(count, hardest) if hardest.m > FEW_ROWS else None,
        )
        wrong = mistakes(centre + offsets)
    risks = risk_bound(r_hat=wrong / mistakes.m)
    best = risks.argmin()
    risk, r_hat = float(risks[best]), float(wrong[best] / mistakes.m)
    rounded = _with_trainable(network, centre + offsets[best]).fitted_to(X, sources=[prior])
    found = Certificate(risk, r_hat, mistakes.m, delta, rounded, f"Occam, {grids[best]}")
    return conditions.applied_to(found)


def pac_bayes(
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Any = None,
    delta: float = 0.05,
    prior: Network | None = None,
    prior_scales: ArrayLike = (0.25, 0.5, 1, 2, 4, 8, 16, 32),
    draws: int = 5000,
    rng: Seed = None,
) -> Certificate:
    """Add Gaussian noise to the trainable parameters, and certify that on the training sample.

    The priors are Gaussians centred on zero, or on the parameters of `prior`, and the bound pays
    for trying each of their `prior_scales`. The noise is chosen by 640 trial draws, which is
    free. Its error rate is then estimated from fresh `draws`, and `delta` covers that too.
    """
    mistakes, conditions = _checked_sample(network, X, y, groups, prior)
    if conditions.fault:
        return conditions.applied_to(tested(network, X, y, conditions.examples.rows, delta))
    centre = _centre(network, prior)
    theta, generator = _trainable(network), checks.generator(rng)
    scales = np.array(
        [checks.positive("a prior scale", s) for s in _options("prior_scales", prior_scales)]
    )
    draws, delta_draws = checks.count("draws", draws), SHARE_FOR_DRAWS * checked_delta(delta)
    sample = {"m": mistakes.m, "delta": (delta - delta_draws) / len(scales)}

    # Each draw is scored on one part of the sample, picked at random. That is still a number in
    # [0, 1] with the right mean, which is all that the correction for the draws needs.
    n_parts = max(1, mistakes.m // FEW_ROWS)
    parts = [mistakes.on(np.arange(i, mistakes.m, n_parts)) for i in range(n_parts)]

    def error_rate(noise: float, draws: int, parts: list[Mistakes]) -> float:
        total, shares = 0.0, [part.m / mistakes.m for part in parts]
        for part, count in zip(parts, generator.multinomial(draws, shares), strict=True):
            for n in np.diff([*range(0, count, 1000), count]):  # so that memory stays small
                total += part(generator.normal(theta, noise, (n, theta.size))).sum() / part.m
        return float(total / draws)

    noises = NOISES * scales.max()
    KL = bounds.gaussian_kl.divergence.sweep(
        W=theta.size, dist2=np.sum((theta - centre) ** 2), sigma=noises[:, None], sigma0=scales
    ).clip(min=0)
    trials = [error_rate(noise, TRIAL_DRAWS, [mistakes]) for noise in noises]
    best = bounds.pac_bayes_kl.risk_bound.sweep(KL=KL.min(axis=1), r_hat=trials, **sample).argmin()

    r_hat, noise = error_rate(noises[best], draws, parts), float(noises[best])
    risk = bounds.pac_bayes_kl.sampled_risk_bound(
        KL=KL[best].min(), r_hat=r_hat, T=draws, delta_draws=delta_draws, **sample
    )
    detail = f"PAC-Bayes, noise {noise:.2g}, prior scale {scales[KL[best].argmin()]:g}"
    found = Certificate(float(risk), r_hat, mistakes.m, delta, network, detail, noise)
    return conditions.applied_to(found)


def _checked_sample(
    network: Network, X: ArrayLike, y: ArrayLike, groups: Any, prior: Network | None
) -> tuple[Mistakes, Conditions]:
    """The mistakes on one row of each example, and whether the network may be scored on them."""
    mistakes = Mistakes(network, X, y)
    conditions = Conditions(mistakes.X, groups)
    conditions.settled(network, prior)
    return mistakes.on(conditions.examples.rows), conditions


def _trainable(network: Network) -> Array:
    return network.parameters[network.trainable]


def _with_trainable(network: Network, theta: Array) -> Network:
    parameters = network.parameters.copy()
    parameters[network.trainable] = theta
    return network.with_parameters(parameters)


def _centre(network: Network, prior: Network | None) -> Array:
    return np.zeros(network.n_trainable) if prior is None else prior.parameters[network.trainable]


def _options(name: str, values: ArrayLike) -> list[int]:
    checks.floats(name, values)
    return list(np.unique(np.asarray(values)).tolist())


def checked_delta(delta: float) -> float:
    if not 0 < checks.non_negative("delta", delta) < 1:
        raise ValueError(f"a certificate requires that 0 < delta < 1, but delta = {delta}")
    return delta
