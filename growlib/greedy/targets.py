"""Functions on the cube [−1, 1]^d for which the theory predicts a rate (chapters 11 and 12)."""

from dataclasses import dataclass
from math import exp, lgamma, log, pi

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array, Seed
from growlib.greedy.search import blocks
from growlib.network import Network, from_weights

# The ranks j of the waves: each of the first 256, and then ever fewer, which carry the rest's norm.
RANKS = np.append(np.arange(1, 257), np.geomspace(257, 2**32, 256).round())


def hull_target(
    d: int, units: int = 100, *, weight_bound: float = 1.0, gain: float = 4.0, rng: Seed = None
) -> Network:
    """A random function in the convex hull of the units c·tanh(w·x + b), abs(c) ≤ `weight_bound`.

    Every hyperplane passes through a random point of the cube. The signs are those that make every
    term positive at one more random point.

    Parameters
    ----------
    d
        The number of inputs.
    units
        How many units the function mixes.
    weight_bound
        What the sizes of the output weights add up to.
    gain
        The length of every w.
    rng
        A seed or a generator.

    Returns
    -------
    Network
        With an output bias of zero. It can serve as its own `mixture` and its own `dictionary`.

    Examples
    --------
    >>> target = gl.greedy.hull_target(2, weight_bound=3, rng=0)
    >>> print(np.abs(target.weights[1]).sum().round(6))
    3.0
    """
    d, units, generator = checks.count("d", d), checks.count("units", units), checks.generator(rng)
    bound, gain = checks.positive("weight_bound", weight_bound), checks.positive("gain", gain)
    W = generator.normal(size=(units, d))
    W *= gain / np.linalg.norm(W, axis=1, keepdims=True)
    b = -np.vecdot(W, generator.uniform(-1, 1, (units, d)))
    # Random signs would cancel, and leave a target that the zero network fits well.
    peak = generator.uniform(-1, 1, d)
    c = np.sign(W @ peak + b) * generator.exponential(size=(1, units))
    return from_weights([W, bound * c / np.abs(c).sum()], [b, [0.0]])


@dataclass(frozen=True, eq=False, repr=False)
class Waves:
    """The sum Σ_j √2·amplitudes[j]·cos(frequencies[j]·x + phases[j]). Call it on (m, d) inputs.

    In those from `sobolev_target` the waves are orthogonal on the cube, so the mean square of the
    function is the sum of the squared amplitudes.
    """

    amplitudes: Array
    frequencies: Array
    phases: Array

    def __call__(self, X: ArrayLike) -> Array:
        d = self.frequencies.shape[1]
        X = checks.table("X", X, d, "a row for each sample, a column for each input")
        parts = []
        for rows in blocks(len(X), len(self.phases)):
            z = X[rows] @ self.frequencies.T + self.phases
            z -= 2 * pi * np.rint(z / (2 * pi))  # the cosine of a huge angle is slow
            parts.append(np.cos(z) @ (2**0.5 * self.amplitudes))
        return np.hstack(parts)

    def __repr__(self) -> str:
        return f"Waves({self.frequencies.shape[1]} in, {len(self.amplitudes)} waves)"


def sobolev_target(r: float, d: int, rng: Seed = None) -> Waves:
    """A random function with smoothness r, and with a mean square of 1 on the cube.

    Its j-th wave has a frequency of about j^(1/d), and the waves from the j-th on have the norm
    j^(−r/d). An endless series of that kind lies in the Sobolev space of order s just when s < r.
    This one thins out after 256 waves and ends at j = 2³², so it shows the smoothness r to networks
    of up to a few hundred units.

    Parameters
    ----------
    r
        The smoothness, above zero.
    d
        The number of inputs.
    rng
        A seed or a generator. One seed gives the same waves for every r.

    Returns
    -------
    Waves
        Call it on (m, d) inputs.

    Examples
    --------
    >>> gl.greedy.sobolev_target(r=1, d=2, rng=0)
    Waves(2 in, 512 waves)
    """
    r, d, generator = checks.positive("r", r), checks.count("d", d), checks.generator(rng)
    log_volume = d / 2 * log(pi) - lgamma(d / 2 + 1)  # of the unit ball
    taken: dict[tuple[float, ...], None] = {}
    for rank in RANKS:
        # A ball of this radius holds about `rank` pairs ±k of whole vectors.
        radius = exp((log(2 * rank - 1) - log_volume) / d)
        while True:
            direction = generator.normal(size=d)
            k = np.round(radius * direction / np.linalg.norm(direction))
            if k.any() and tuple(k) not in taken and tuple(-k) not in taken:
                taken[tuple(k)] = None
                break
            radius *= 1.002
    energies = -np.diff(RANKS ** (-2 * r / d), append=0.0)
    phases = generator.uniform(0, 2 * pi, len(RANKS))
    return Waves(np.sqrt(np.abs(energies)), pi * np.array(list(taken)), phases)
