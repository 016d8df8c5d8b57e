"""Entropic synthesis of a network of step units (chapter 14; Li 2008, section 2.4.2)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from growlib import checks
from growlib.checks import Array, Indices, Seed
from growlib.network import Layer
from growlib.scaling import with_ones
from growlib.synthesis.examples import Examples, Synthesis, labels
from growlib.synthesis.single_units import fit_output, separates, train_pool, unit_values

# --- The entropy of the class given a layer's code, and what one more unit would leave of it.
#
# With φ(n) = n ln n, a cell that holds p positive and q negative examples contributes
# φ(p + q) − φ(p) − φ(q) to m H. Entropies are in nats.


def conditional_entropy(y: ArrayLike, codes: ArrayLike) -> float:
    """H(y given code) = −Σ P(code, y) ln P(y given code), with shares of the sample as P.

    Parameters
    ----------
    y
        A class for each example, of any number of classes.
    codes
        A row for each example, such as a step layer's values.

    Returns
    -------
    float
        In nats. It is zero exactly when equal codes always have equal classes.

    Examples
    --------
    >>> round(gl.synthesis.conditional_entropy([1, -1, 1, 1], [0, 0, 1, 1]), 3)
    0.347
    """
    codes = checks.rows("codes", codes)
    y = labels(y, len(codes))
    cell, pair = row_numbers(codes), row_numbers(np.column_stack([codes, y]))
    return float(np.mean(np.log(np.bincount(cell)[cell] / np.bincount(pair)[pair])))


def row_numbers(codes: Array | Indices) -> Indices:
    """A number for each row, which equal rows share."""
    return np.unique(codes, axis=0, return_inverse=True)[1]


class Cells:
    """Examples sorted into cells by their codes, which a new unit is about to cut."""

    def __init__(self, cell: Indices, t: Array) -> None:
        self.cell, self.pair = cell, 2 * cell + (t > 0)
        self.counts = np.bincount(self.pair, minlength=2 * cell.max() + 2)
        self.members = sparse.csr_array(
            (np.ones(len(t)), (self.pair, np.arange(len(t)))), (len(self.counts), len(t))
        )

    def soft_entropy(self, h: Array) -> tuple[Array, Array]:
        """The entropy left by each row of h, and its gradient.

        A logistic unit sends the fraction h of an example to one side, and the rest to the other.
        """
        m = len(self.cell)
        above = (self.members @ h.T).T
        # The axes are side, unit, cell and class.
        n = np.array([above, self.counts - above]).reshape(2, len(h), -1, 2).clip(1e-12)
        surprise = np.log((n[..., :1] + n[..., 1:]) / n)
        slope = (surprise[0] - surprise[1]).reshape(len(h), -1)
        return np.einsum("suck,suck->u", n, surprise) / m, slope[:, self.pair] / m

    def best_cut(self, z: Array) -> tuple[float, float, float]:
        """Of all thresholds on z: the least entropy left, the gap that it falls in, and itself."""
        order = np.argsort(z)
        z = z[order]
        left = _phi_after_cuts(self.cell[order]) - _phi_after_cuts(self.pair[order])
        gaps = np.diff(z)
        left = np.where(gaps > 1e-9 * np.abs(z).max(), left[:-1] / len(z), np.inf)
        tied = left <= left.min() + 1e-12
        i = np.argmax(gaps * tied)
        return float(left[i]), float(gaps[i]), float(z[i] + gaps[i] / 2)


def _phi_after_cuts(group: Indices) -> Array:
    """Σ φ(size) over the pieces of the groups, when the list is cut after each of its entries."""
    sizes = np.bincount(group)
    before = np.empty_like(group)  # how many of an entry's own group precede it
    order = np.argsort(group, kind="stable")
    before[order] = np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group[order]]
    after = sizes[group] - before - 1
    n = np.arange(sizes.max() + 1)
    phi = special.xlogy(n, n)
    change = phi[before + 1] - phi[before] + phi[after] - phi[after + 1]
    total: Array = phi[sizes].sum() + np.cumsum(change)
    return total


# --- The building, layer by layer and unit by unit.


DECAY, STEPS, SCALE = 1e-5, 30, 2.0  # for each candidate


def entropic_synthesis(
    X: ArrayLike, y: ArrayLike, max_units: int = 100, *, pool: int = 32, rng: Seed = None
) -> Synthesis:
    """A classifier made of layers of step units, whose codes each determine the class.

    A layer gains the unit that most lowers H(class given the layer's code), until that entropy is
    zero. The next layer reads only this one. Building ends once the output unit can separate the
    classes.

    Parameters
    ----------
    X
        The inputs, (m, d).
    y
        The classes, ±1.
    max_units
        The most step units. If they run out, the output reads every layer, and does what it can.
    pool
        How many candidates are trained for each unit.
    rng
        A seed or a generator, for the candidates' starts.

    Returns
    -------
    Synthesis
        No gradient passes through a step, so grow its `network` with activation="tanh" to train it.

    Examples
    --------
    >>> gl.synthesis.entropic_synthesis(*gl.tasks.parity(2), rng=0).status
    'solved'
    """
    examples, generator = Examples(X, y), checks.generator(rng)
    max_units, pool = checks.count("max_units", max_units, least=0), checks.count("pool", pool)

    signals, t = [examples.standardised], examples.t
    layers: list[Layer] = []
    matrices: list[Array] = []
    scores: list[float] = []
    while True:
        F, sources = with_ones(signals[-1]), (len(layers),)
        if separates(F, v := fit_output(F, t), t):
            return examples.finish([*layers, Layer(1, sources)], [*matrices, v], scores)
        if len(scores) == max_units:
            v = fit_output(with_ones(np.hstack(signals)), t)
            output = Layer(1, tuple(range(len(signals))))
            return examples.finish([*layers, output], [*matrices, v], scores)
        W, entropies = _build_layer(F, t, max_units - len(scores), pool, generator)
        layers.append(Layer(len(W), sources, "step"))
        matrices.append(W)
        scores += entropies
        signals.append(unit_values(W, F, "step").T)


def _build_layer(
    F: Array, t: Array, max_units: int, pool: int, rng: np.random.Generator
) -> tuple[Array, list[float]]:
    """A row of weights for each unit, and the entropy that was left after each."""
    units: list[Array] = []
    entropies: list[float] = []
    codes = np.zeros((len(t), 1))
    while len(units) < max_units and (not entropies or entropies[-1] > 0):
        units.append(_best_unit(F, t, codes, pool, rng))
        codes = unit_values(np.array(units), F, "step").T
        entropies.append(conditional_entropy(t, codes))
    return np.array(units), entropies


def _best_unit(F: Array, t: Array, codes: Array, pool: int, rng: np.random.Generator) -> Array:
    """The (b, w) of the next unit: smooth units find directions, and each gets its best cut."""
    cell = row_numbers(codes)
    mixed = (np.abs(np.bincount(cell, t)) < np.bincount(cell))[cell]  # a pure cell stays pure
    F, cells = F[mixed], Cells(row_numbers(cell[mixed]), t[mixed])

    starts = rng.normal(0.0, SCALE, (pool, F.shape[1]))
    through = F[rng.integers(len(F), size=pool)]
    starts[:, 0] -= np.vecdot(starts, through)  # each passes through an example
    trained = train_pool(starts, F, "logistic", cells.soft_entropy, DECAY, STEPS)
    # A random direction separates all distinct examples, so some cut along it always helps.
    directions = np.vstack([trained, starts[:1]])[:, 1:]
    directions /= np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-300)

    entropy, gap, threshold = np.transpose([cells.best_cut(F[:, 1:] @ w) for w in directions])
    best = np.argmax(np.where(entropy <= entropy.min() + 1e-12, gap, -1))  # ties: the widest gap
    return np.append(-threshold[best], directions[best])
