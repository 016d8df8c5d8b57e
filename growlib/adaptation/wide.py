"""A wide layer of fixed new units, and Gaussian priors on their outgoing weights (chapter 15).

The units come in three blocks: linear units, random ones, and steps. A prior says how large the
change should be, and how the columns share that. So it is a Gaussian process, and its fit convex.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from growlib.adaptation import posterior
from growlib.adaptation.change import Change, weighted_sum
from growlib.adaptation.posterior import Scores
from growlib.adaptation.sample import REACH, Sample, ridge
from growlib.checks import Array, Indices

WIDTH, STEEPNESS = 64, 2.0  # of the block of random units
STEPS, STEPPED_COLUMNS = 10, 32  # so many steps in each of at most so many columns
MANY_COLUMNS = 100  # beyond this, a unit for each column would be too large a layer


class Prior(NamedTuple):
    """A change whose variance is about `size`, and mostly in the relevant columns if `selective`.

    If it is `straightened`, z first gives way to its own linear trend.
    """

    size: float
    straightened: bool
    selective: bool


def priors(sizes: Array) -> list[Prior]:
    """Eight priors that span the range of sizes on a log scale, two of each kind."""
    middles = np.geomspace(sizes[0], sizes[1], 17)[1::2]
    return [Prior(size, i % 4 in (0, 3), i % 2 == 0) for i, size in enumerate(middles)]


class WideLayer:
    """The `incoming` weights of every unit, and the variance that each prior gives to each."""

    def __init__(self, sample: Sample, rng: np.random.Generator) -> None:
        d, even = sample.H.shape[1], (sample.spread > 0) / np.count_nonzero(sample.spread)
        self.direct = d > MANY_COLUMNS  # then the output reads H itself, and there are no steps
        straight = steps = np.zeros((1 + d, 0))
        stepped, focused = np.zeros(0, int), even
        if not self.direct:
            steps, stepped, relevance = _steps(sample)
            straight, focused = np.eye(1 + d)[:, 1:] / REACH, even / 5 + 2 * relevance
        # Steps only add up, so it is the random units that let the relevant columns interact.
        scales = STEEPNESS * np.sqrt(np.r_[1, focused / focused.sum()])
        random = scales[:, None] * rng.normal(size=(1 + d, WIDTH))
        self.incoming = np.hstack([straight, random, steps])
        values = self._values(sample.H)
        self.means = values.mean(axis=0)
        self.straightening = self._straightening(sample, (values - self.means)[:, :d])

        self.blocks = []  # linear, random and steps, first with even shares and then if selective
        for shares in (even, focused):
            blocks = np.zeros((3, len(self.means)))
            blocks[0, :d], blocks[1, d : d + WIDTH] = shares, 1.0
            blocks[2, d + WIDTH :] = shares[stepped] / np.bincount(stepped)[stepped]
            totals = (blocks @ values.var(axis=0)).clip(1e-12)
            self.blocks.append(shares.sum() * blocks / totals[:, None])

    def fit(
        self, sample: Sample, priors: list[Prior], gain: float, nonlinear: bool
    ) -> list[tuple[Change, Scores]]:
        """The most probable change from `gain` · z under each prior, and its scores."""
        values = self._values(sample.H) - self.means
        shift, found = self.straightening(sample.z, sample.H), []
        for size, straightened, selective in priors:
            blocks = self.blocks[selective]
            scales = np.sqrt(size * (blocks.mean(axis=0) if nonlinear else blocks[0]))
            used, pull = scales > 0, straightened * sample.first_guess(gain)[0]
            Phi = values[:, used] * scales[used]
            link, weights, scores = posterior.correction(sample, gain, size, Phi, pull * shift)
            outgoing = np.zeros((len(scales), sample.z.shape[1]))
            outgoing[used] = scales[used, None] * weights
            change = weighted_sum([self._change(link, outgoing), self.straightening], [1, pull])
            found.append((change, scores))
        return found

    def _straightening(self, sample: Sample, linear: Array) -> Change:
        """The change that takes z toward its ridge fit on the `linear` units.

        A reference's bends suit its own population, and its trend is likelier to carry over. But a
        fit that can follow any values says little of the trend, so then z moves less far.
        """
        (n, d), k, level = linear.shape, sample.z.shape[1], sample.z.mean(axis=0)
        solve, leverages = ridge(linear)
        share = 1 - leverages.sum() / (n - 1)  # of z's degrees of freedom, those that the fit lacks
        if n > d + 1 and _is_linear(sample):
            share = 0.0  # it has no bends to lose, and may know of columns that do not vary here
        trend = np.zeros((len(self.means), k))
        trend[:d] = solve @ (sample.z - level)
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
    return bool(np.std(A @ np.linalg.lstsq(A, sample.z)[0] - sample.z) <= 1e-4 * sample.z.std())


def _steps(sample: Sample) -> tuple[Array, Indices, Array]:
    """Soft steps between each column's quantiles, the column of each, and the columns' relevance.

    That is the probability that a column's own steps explain something, in the mean over two
    things to explain: y, and what the reference gets wrong. Only the best columns keep steps.
    """
    H, d, root = sample.H, sample.H.shape[1], np.sqrt(sample.weights)[:, None]
    edges = np.quantile(H, np.linspace(0.02, 0.98, STEPS + 1), axis=0).T
    cuts, gaps = (edges[:, 1:] + edges[:, :-1]) / 2, np.diff(edges, axis=1)
    real = gaps > 1e-6  # a column with few values has fewer steps
    slopes = real * 2 / gaps.clip(0.05)
    units = np.tanh(slopes[:, None] * (H.T[:, :, None] - cuts[:, None]))
    units = (units - units.mean(axis=1, keepdims=True)) * root
    units /= np.sqrt(2 * real.sum(axis=1).clip(1))[:, None, None]
    values, vectors = np.linalg.eigh(units.mT @ units)

    relevance, varies = np.zeros(d), sample.spread > 0
    for gain, offset in map(sample.first_guess, (0.0, 1.0)):
        r = sample.losses(gain * sample.z + offset)[1] / root
        r -= r.mean(axis=0)
        explained = np.mean((vectors.mT @ (units.mT @ r)) ** 2, axis=2) / max(r.var(), 1e-12)
        evidence = np.sum(explained / (1 + values) - np.log1p(values), axis=1) / 2
        # The sample that picks a column also scores it, so the odds against each are long.
        relevance += varies * special.expit(evidence - np.log(50 * varies.sum())) / 2

    kept = real & (np.argsort(np.argsort(-relevance)) < STEPPED_COLUMNS)[:, None]
    stepped = np.nonzero(kept)[0]
    incoming = np.zeros((1 + d, len(stepped)))
    incoming[0] = -(slopes * cuts)[kept]
    incoming[1 + stepped, np.arange(len(stepped))] = slopes[kept]
    return incoming, stepped, relevance
