"""A wide layer of fixed new units, and Gaussian priors on their outgoing weights (chapter 15).

The units come in blocks. A prior says how large the change should be, and how the blocks share
that. Together they are a Gaussian process, so every fit is convex.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from growlib.adaptation import posterior
from growlib.adaptation.change import Change, weighted_sum
from growlib.adaptation.posterior import Scores
from growlib.adaptation.sample import Sample
from growlib.checks import Array, Indices

WIDTH, STEEPNESS = 64, 2.0  # of a block of random units
STEPS = 10  # for each column
MANY_COLUMNS = 100  # beyond this, a unit for each column would be too large a layer
REACH = 10.0  # standard deviations, over which a linear unit stays nearly straight
STEPPED_COLUMNS = 32
LINEAR = ["linear", "in own units"]
BLOCKS = [*LINEAR, "random", "steps"]
SELECTED = {name: f"relevant {name}" for name in ["linear", "random", "steps"]}


class Prior(NamedTuple):
    """f is about `gain` · z, with a variance of `size` that is shared out among blocks.

    If it is `straightened`, z first gives way to its own linear trend.
    """

    gain: float
    straightened: bool
    size: float
    shares: dict[str, float]


def priors(
    count: int, blocks: list[str], gain: float, sizes: Array, select: bool, rng: np.random.Generator
) -> list[Prior]:
    """Priors whose sizes span the range evenly on a log scale, and whose shares are random.

    Half are straightened. If they may `select`, half also have blocks for the relevant columns.
    """
    found = []
    for i, size in enumerate(np.geomspace(sizes[0], sizes[1], 2 * count + 1)[1::2]):
        selected = [SELECTED[name] for name in blocks if name in SELECTED and select and i % 2 == 0]
        shares = rng.dirichlet([0.5] * len(blocks) + [2.0] * len(selected))
        named = dict(zip(blocks + selected, shares, strict=True))
        found.append(Prior(gain, i % 4 in (0, 3), size, named))
    return found


class WideLayer:
    """The `incoming` weights of every block, and the variance that each gives to each unit."""

    def __init__(self, sample: Sample, rng: np.random.Generator) -> None:
        d, varying = sample.H.shape[1], np.flatnonzero(sample.spread)
        self.direct = d > MANY_COLUMNS  # then the output reads H itself, in place of linear units
        steps, stepped, relevances = _steps(sample, varying)
        straight = np.zeros((1 + d, 0)) if self.direct else np.eye(1 + d)[:, 1:] / REACH
        random = {"random": _random(np.full(d, 1 / len(varying)), rng)}
        if not self.direct:  # steps only add up, so these let the relevant columns interact
            shares = np.mean(relevances / relevances.sum(axis=1, keepdims=True), axis=0)
            random["relevant random"] = _random(shares, rng)
        self.incoming = np.hstack([straight, *random.values(), steps])
        values = self._values(sample.H)
        self.means, energies = values.mean(axis=0), values.var(axis=0)

        kind = np.repeat(["linear", *random, "steps"], [d, *[WIDTH] * len(random), len(stepped)])
        column = np.r_[:d, np.zeros(WIDTH * len(random), int), stepped]
        linear = kind == "linear"
        step = (kind == "steps") / np.bincount(stepped, minlength=d).clip(1)[column]

        def scaled(pattern: Array, total: float = 1.0) -> Array:
            return np.asarray(total * pattern / max(float(pattern @ energies), 1e-12))

        blocks = {name: scaled(1.0 * (kind == name)) for name in ["linear", "random"]}
        blocks["in own units"] = scaled(linear * (sample.spread / sample.spread.max())[column] ** 2)
        blocks["steps"] = scaled(step * (len(varying) <= STEPPED_COLUMNS))
        self.blocks, self.charges = {}, {}  # each by whether the prior uses the reference
        for uses_z, relevance in enumerate(relevances):
            total = 5 * min(1.0, relevance.sum())  # a column that matters may matter a lot
            # The sample chose these columns, so it must pay the nats that it takes to name them.
            chosen = relevance[varying] / relevance.sum()
            naming = special.rel_entr(chosen, 1 / len(varying)).sum()
            self.charges[bool(uses_z)] = naming * max(1.0, relevance.sum())
            self.blocks[bool(uses_z)] = blocks | {
                "relevant linear": scaled(linear * relevance[column], total),
                "relevant random": scaled(1.0 * (kind == "relevant random"), total),
                "relevant steps": scaled(step * relevance[column], total),
            }
        self.straightening = self._straightening(sample, values - self.means, blocks["linear"])

    def fit(self, sample: Sample, priors: list[Prior]) -> list[tuple[Change, Scores]]:
        """The most probable change under each prior, and its scores."""
        values = self._values(sample.H) - self.means
        shift = self.straightening(sample.z, sample.H)
        return [self._fit(sample, values, shift, prior) for prior in priors]

    def _fit(
        self, sample: Sample, values: Array, shift: Array, prior: Prior
    ) -> tuple[Change, Scores]:
        blocks = self.blocks[prior.gain > 0]
        variances = prior.size * np.sum(
            [w * blocks[name] for name, w in prior.shares.items()], axis=0
        )
        used = np.flatnonzero(variances)
        Phi = values[:, used] * np.sqrt(variances[used])
        pull = prior.straightened * sample.first_guess(prior.gain)[0]
        link, weights, scores = posterior.correction(
            sample, prior.gain, prior.size, Phi, pull * shift
        )
        charge = self.charges[prior.gain > 0] * ("relevant linear" in prior.shares)
        scores = Scores(scores.evidence + charge, scores.held_out + charge, scores.confidence)
        outgoing = np.zeros((len(self.means), sample.z.shape[1]))
        outgoing[used] = np.sqrt(variances[used])[:, None] * weights
        return weighted_sum([self._change(link, outgoing), self.straightening], [1, pull]), scores

    def _straightening(self, sample: Sample, values: Array, variances: Array) -> Change:
        """The change that takes z toward its ridge fit on the linear units.

        A reference's bends suit its own population, and its trend is likelier to carry over. But a
        fit that can follow any values says little of the trend, so then z moves less far.
        """
        (n, k), used, level = sample.z.shape, np.flatnonzero(variances), sample.z.mean(axis=0)
        scales = np.sqrt(variances[used])
        U, s, Vt = np.linalg.svd(values[:, used] * scales, full_matrices=False)
        inverse = s / (s**2 + 0.02 * n)
        share = 1 - s @ inverse / (n - 1)  # of z's degrees of freedom, those that the fit lacks
        if n > sample.H.shape[1] + 1 and _is_linear(sample):
            share = 0.0  # it has no bends to lose, and may know of columns that do not vary here
        trend = np.zeros((len(variances), k))
        trend[used] = scales[:, None] * (Vt.T * inverse @ (U.T @ (sample.z - level)))
        link = Change.none(sample)._replace(bias=share * level, on_z=-share * np.eye(k))
        return self._change(link, share * trend)

    def _change(self, link: Change, outgoing: Array) -> Change:
        """The link, plus the centred units with these outgoing weights."""
        bias, d = link.bias - self.means @ outgoing, len(link.on_H)
        on_H, outgoing = np.split(outgoing, [d]) if self.direct else (link.on_H, outgoing)
        return Change(bias, link.on_z, on_H, self.incoming, outgoing)

    def _values(self, H: Array) -> Array:
        units = np.tanh(self.incoming[0] + H @ self.incoming[1:])
        return np.hstack([H, units]) if self.direct else units


def _is_linear(sample: Sample) -> bool:
    """Whether z is a linear function of the features, on these rows."""
    A = np.column_stack([np.ones(len(sample.H)), sample.H])
    return bool(np.std(A @ np.linalg.lstsq(A, sample.z)[0] - sample.z) < 1e-4 * sample.z_spread)


def _random(shares: Array, rng: np.random.Generator) -> Array:
    """Random biases and weights. Each column gets its share of the weights' variance."""
    scales: Array = np.sqrt(np.r_[1, shares])[:, None]
    return rng.normal(0, STEEPNESS, (1 + len(shares), WIDTH)) * scales


def _steps(sample: Sample, columns: Indices) -> tuple[Array, Indices, Array]:
    """Soft steps between each column's quantiles, the column of each, and the columns' relevance.

    A column is relevant as far as its own steps raise the evidence for what a prior's centre gets
    wrong. The first row of relevances ignores the reference. Only the best columns keep steps.
    """
    H, d, root = sample.H[:, columns], sample.H.shape[1], np.sqrt(sample.weights)[:, None]
    edges = np.quantile(H, np.linspace(0.02, 0.98, STEPS + 1), axis=0).T
    cuts, gaps = (edges[:, 1:] + edges[:, :-1]) / 2, np.diff(edges, axis=1)
    real = gaps > 1e-6  # a column with few values has fewer steps
    slopes = real * 2 / gaps.clip(0.05)
    units = np.tanh(slopes[:, None] * (H.T[:, :, None] - cuts[:, None]))
    units = (units - units.mean(axis=1, keepdims=True)) * root
    units /= np.sqrt(2 * real.sum(axis=1).clip(1))[:, None, None]
    values, vectors = np.linalg.eigh(units.mT @ units)

    lifts = []
    for trust in (0.0, 1.0):
        gain, offset = sample.first_guess(trust)
        r = sample.losses(gain * sample.z + offset)[1] / root
        r, k = r - r.mean(axis=0), r.shape[1]
        explained = np.sum((vectors.mT @ (units.mT @ r)) ** 2, axis=2) / max(np.mean(r**2), 1e-12)
        lifts.append(np.sum(explained / (1 + values) - k * np.log1p(values), axis=1) / 2)
    relevances = np.zeros((2, d))
    relevances[:, columns] = special.expit(np.array(lifts) - np.log(3 * len(columns))).clip(1e-12)

    kept = real & (np.argsort(np.argsort(-np.max(lifts, axis=0))) < STEPPED_COLUMNS)[:, None]
    stepped = columns[np.nonzero(kept)[0]]
    incoming = np.zeros((1 + d, len(stepped)))
    incoming[0] = -(slopes * cuts)[kept]
    incoming[1 + stepped, np.arange(len(stepped))] = slopes[kept]
    return incoming, stepped, relevances
