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
from growlib.certificates.conditions import RUN_THE_LEARNER, Conditions, listed
from growlib.certificates.gain import against_best_constant, verdict
from growlib.certificates.mistakes import Mistakes
from growlib.checks import Array, Indices, Seed
from growlib.network import Network
from growlib.network.provenance import NEW_ROWS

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

    `risk`, `by_class` and `gain_over_constant` are three claims, each with its own `delta`.

    Attributes
    ----------
    risk
        The bound. If a condition is seen to fail, there is a warning, and it is 1.
    empirical_risk
        The error rate on the examples that were scored.
    examples
        How many were scored. Copies count once, and so does a group.
    delta
        The probability that the bound is wrong.
    network
        The one classifier that the bound is about, and so the one to use and to save. For `occam`
        it is the *rounded* network.
    detail
        How the bound was reached, or why it is void.
    noise
        If not zero, the bound is about the classifier that draws a fresh network, as `draw` does,
        for each prediction.
    picked
        The positions in X of the rows that `compression` trained on.
    checked, trusted
        The conditions that were checked, and those that could not be.
    gain_over_constant
        From `split` and `held_out`: a lower bound on how far the error rate is below that of the
        best constant answer. If it is positive, the model is proved better. See `improvement`.
    classes
        The `label`, `risk`, `wrong` and `examples` of each class, from which `by_class` is read.
    scored
        `test_rows`, as a tuple.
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
        the bound 1. Only `split` and `held_out` fill it. It is empty if the certificate is void, or
        if each row has several labels.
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
        """A copy of the network with N(0, noise²) added to each trainable parameter.

        Parameters
        ----------
        rng
            The source of the noise.

        Returns
        -------
        Network
            The copy. An estimator or a function has no noise, and is returned as it is.
        """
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
    """A bound on a classifier's error rate, from examples that played no part in making it.

    Parameters
    ----------
    network
        The classifier: a network, a fitted estimator, or a function that returns labels.
    X
        Rows that were used neither to train it nor to choose it.
    y
        The class of each row.
    groups
        A name for each row's group, such as its patient. One random row of each group is scored.
    delta
        The probability, over samples, that the bound is wrong.

    Returns
    -------
    Certificate
        The Clopper–Pearson bound as `risk`, with `by_class` and `gain_over_constant`.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, 200)
    >>> certificate = gl.certificates.held_out(lambda X: X > 0, X, X > 0)
    >>> round(certificate.risk, 3), list(certificate.by_class)
    (0.015, [False, True])
    """
    network = predictors.predictor_of("network", network)
    X, y = predictors.sample(X, y)
    conditions = Conditions(X, groups)
    found = tested(network, X, y, conditions.rows, delta)
    conditions.unseen("the model", network, f"{NEW_ROWS}, or {RUN_THE_LEARNER}")
    return conditions.applied_to(found)


def tested(predictor: Any, X: Any, y: Any, rows: Indices, delta: float) -> Certificate:
    """The held-out bound from these rows, for a caller that checks its conditions."""
    X, y = predictors.sample(X, y)
    wrong, _ = predictors.mistakes(predictor, predictors.take(X, rows), predictors.take(y, rows))
    k, m = int(wrong.sum()), len(wrong)
    risk = bounds.clopper_pearson.risk_bound(k=k, m=m, delta=checks.fraction("delta", delta))
    labels, classes = classes_of(predictor, y)
    one_label = not isinstance(labels[0], tuple)  # a list of tuples could give away rows of y
    return Certificate(
        risk=float(risk),
        empirical_risk=k / m,
        examples=m,
        delta=delta,
        network=predictor,
        detail="held out",
        gain_over_constant=against_best_constant(wrong, classes[rows], delta)[0],
        classes=class_risks(labels, classes[rows], wrong, delta) if one_label else (),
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
    """A bound on the error rate of a rounded copy of the network, from its own training sample.

    There is a grid for each pair of `bits` and `limits`, and the bound pays for trying them all.
    Everything but the trainable values must have been settled without sight of the sample.

    Parameters
    ----------
    network
        The trained classifier, with the mask that it was trained with.
    X
        The rows that it was trained on.
    y
        The class of each row.
    groups
        A name for each row's group, such as its patient. One random row of each group is scored.
    delta
        The probability, over samples, that the bound is wrong.
    bits
        The numbers of bits to try for each trainable parameter.
    limits
        The half-widths of the grids to try.
    prior
        The network before it saw the sample. The grids are centred on it, or else on zero.
    repairs
        How many times to try moving a parameter along its grid, to undo mistakes that rounding
        made. This does not weaken the bound, which covers every network on the grid.

    Returns
    -------
    Certificate
        Use and save its `network`. The one that you passed may be much worse than the bound.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, 200)
    >>> start = gl.mlp([1, 1], output="tanh", rng=0)
    >>> network = gl.train(start, X, np.sign(X), max_iter=20).network
    >>> gl.certificates.occam(network, X, np.sign(X)).risk < 0.1
    True
    """
    mistakes, conditions = _checked_sample(network, X, y, groups, prior)
    if conditions.faults:
        return conditions.applied_to(tested(network, X, y, conditions.rows, delta))
    centre = _centre(network, prior)
    grids = [Grid(*pair) for pair in product(_options("bits", bits), _options("limits", limits))]
    risk_bound = partial(
        bounds.occam_kl.risk_bound.sweep,
        W=network.n_trainable,
        bits=[grid.bits for grid in grids],
        J=len(grids),
        m=mistakes.m,
        delta=checks.fraction("delta", delta),
    )
    offsets = np.array([grid.round(_trainable(network) - centre) for grid in grids])
    wrong = mistakes(centre + offsets)

    # A grid that would lose even with no mistakes is not worth repairing.
    repairs = checks.count("repairs", repairs, least=0)
    hopeful = risk_bound(r_hat=0) < min(risk_bound(r_hat=wrong / mistakes.m).min(), ALL_BUT_ONE)
    if hopeful.any():
        # Most moves are seen to be no better on the rows nearest to the boundary alone.
        hardest = mistakes.on(mistakes.margins.argsort()[: mistakes.m // 5])
        offsets[hopeful], wrong[hopeful] = repair(
            offsets[hopeful],
            list(compress(grids, hopeful)),
            lambda offsets: mistakes(centre + offsets),
            repairs,
            (lambda offsets: hardest(centre + offsets)) if hardest.m > FEW_ROWS else None,
        )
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
    """A bound on the error rate of the network with noisy weights, from its own training sample.

    Gaussian noise is added to the trainable parameters. Its size is chosen by 640 trial draws,
    which does not weaken the bound. Everything but the trainable values must have been settled
    without sight of the sample.

    Parameters
    ----------
    network
        The trained classifier, with the mask that it was trained with.
    X
        The rows that it was trained on.
    y
        The class of each row.
    groups
        A name for each row's group, such as its patient. One random row of each group is scored.
    delta
        The probability, over samples and draws, that the bound is wrong.
    prior
        The network before it saw the sample. The priors are centred on it, or else on zero.
    prior_scales
        The standard deviations of the priors to try. The bound pays for trying them all.
    draws
        How many noisy networks are drawn to estimate the error rate on the sample.
    rng
        The source of the noise.

    Returns
    -------
    Certificate
        It is about the classifier that calls its `draw` afresh for each prediction.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, 200)
    >>> start = gl.mlp([1, 1], output="tanh", rng=0)
    >>> network = gl.train(start, X, np.sign(X), max_iter=20).network
    >>> gl.certificates.pac_bayes(network, X, np.sign(X), draws=500, rng=0).risk < 0.3
    True
    """
    mistakes, conditions = _checked_sample(network, X, y, groups, prior)
    if conditions.faults:
        return conditions.applied_to(tested(network, X, y, conditions.rows, delta))
    centre = _centre(network, prior)
    theta, generator = _trainable(network), checks.generator(rng)
    scales = np.array(
        [checks.positive("a prior scale", s) for s in _options("prior_scales", prior_scales)]
    )
    draws = checks.count("draws", draws)
    delta_draws = SHARE_FOR_DRAWS * checks.fraction("delta", delta)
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
    return mistakes.on(conditions.rows), conditions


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
