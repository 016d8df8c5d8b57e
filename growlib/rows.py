"""Tell whether equal rows are copies, or independent draws that happen to be equal.

Two patients may well give the same three answers, but hardly the same twenty measurements. So
`match_chances` estimates how easily each row is drawn again, and `too_many` compares the equal
rows that were found with the number that chance would give.
"""

from numbers import Real
from typing import Any
from zlib import crc32

import numpy as np
import scipy
from numpy.typing import NDArray

from growlib.checks import Array, Indices, Mask

Cells = NDArray[Any]  # a table of float32, or of objects that are floats or strings

TOO_UNLIKELY = 1e-6
FEW_LEVELS = 8  # a column with no more values than this is discrete, whatever they are
FINEST_GRID = 100  # steps between the two closest values of a column
LONGEST_NAME = 12  # bytes; each further byte of a string halves the chance of meeting it again


def as_table(name: str, values: Any) -> Any:
    """The values as an array; or as the frame or sparse matrix that a pipeline may need."""
    if scipy.sparse.issparse(values):
        return values.tocsr()
    if not hasattr(values, "iloc"):
        array = np.asanyarray(values)
        mixed = array.dtype.kind == "U" and array.ndim == 2  # keep its numbers from becoming words
        values = np.asarray(values, dtype=object) if mixed else array
    if values.ndim == 0 or len(values) == 0:
        raise ValueError(f"{name} has shape {values.shape}, but needs a row for each example")
    return values


def cells(X: Any) -> Cells:
    """A row of numbers or strings for each example of an array, a frame or a sparse matrix.

    Numbers are in single precision, so that a row is still itself after a trip through float32.
    """
    table = _packed(X) if scipy.sparse.issparse(X) else np.asarray(X)
    table = table.reshape(len(table), -1)
    with np.errstate(over="ignore", under="ignore"):
        if table.dtype.kind in "biuf":
            return table.astype(np.float32) + np.float32(0)  # −0 becomes 0
        return np.asarray(np.vectorize(_cell, otypes=[object])(table))


def row_hashes(X: Any) -> NDArray[np.uint64]:
    """A number for each row. Saved digests are made from these, so they must never change."""
    table = cells(X)
    bits = np.vectorize(_bits, otypes=[np.uint32])(table) if table.dtype == object else table
    steps: Any = np.arange(1, table.shape[1] + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15
    return _mixed(np.einsum("nd,d->n", bits.view(np.uint32), _mixed(steps) | np.uint64(1)))


def originals(X: Any) -> Indices:
    """For each row, the first row that it is a copy of; or itself, if it is no copy."""
    table = cells(X)
    _, first, which, counts = np.unique(row_hashes(table), True, True, True)
    own = np.arange(len(table))
    if len(first) == len(table):
        return own
    twins = len(table) * match_chances(table[first], generous=True)  # expected, for each row
    if not (too_many(counts > 1, twins) or too_many(counts > 3, twins**2)):
        return own
    return np.where(twins[which] < 1, first[which], own)


def too_many(found: Mask, chances: Array) -> bool:
    """Whether more events were found than their chances explain, among the k rarest for some k."""
    order = np.argsort(chances)
    counts, expected = np.cumsum(found[order]), np.cumsum(chances[order].clip(max=1))
    tails = scipy.special.pdtrc(np.maximum(counts - 1, 0), expected)  # Poisson's P(N ≥ count)
    return bool(tails[counts > 0].min(initial=1) < TOO_UNLIKELY)


def match_chances(table: Cells, generous: bool) -> Array:
    """For each of these distinct rows, about the chance that a new example equals it.

    It is a kernel density estimate. The new example is a mixture of one of the other rows and the
    columns' own distributions, so columns that move together are not counted twice over. Where
    rows are known to repeat, be `generous`: then a column in which two rows agree costs nothing.
    """
    n = len(table)
    if n == 1:
        return np.ones(1)
    others = np.random.default_rng(0).permutation(n)[: np.clip(2_000_000 // n, 8, 200)]
    chances = (np.arange(n)[:, None] != others).astype(float)
    chances /= chances.sum(axis=1, keepdims=True)
    for column in table.T:
        words = column.dtype == object and any(isinstance(cell, str) for cell in column)
        column = column.astype(str) if words else np.nan_to_num(column.astype(float))
        values, which, counts = np.unique(column, return_inverse=True, return_counts=True)
        shares = (counts - 1) / (n - 1)
        least = (_word_chances(values) if words else _grid_chances(values)) / n
        # Zeros, gaps and a column's usual value say nothing new, as in a one-hot code.
        least[(shares > 0.5) | (values == ("" if words else 0))] = 1
        agree = which[:, None] == which[others]
        share = shares[which, None]
        mixture = np.maximum(agree, share) if generous else (agree + share) / 2
        chances *= np.maximum(mixture, least[which, None])
        if chances.max() < TOO_UNLIKELY**4:
            break
    return np.asarray(chances.sum(axis=1))


def _grid_chances(values: Array) -> Array:
    """For sorted values: the step of the coarsest grid that holds them, over each nearest gap."""
    gaps = np.diff(values)
    # Neighbouring gaps between random numbers differ by a factor of 3, in the median. Smoother
    # ones belong to a discrete scale, such as the logarithms of counts.
    if len(values) <= FEW_LEVELS or np.median(np.abs(np.diff(np.log(gaps)))) < np.log(1.6):
        return np.ones(len(values))
    steps = gaps.min() / np.arange(1, FINEST_GRID + 1)
    in_steps = np.sort(gaps)[:30] / steps[:, None]  # rounding would blur the wider gaps
    fits = np.abs(in_steps - in_steps.round()).max(axis=1) < 0.02
    step = steps[fits.argmax() if fits.any() else -1]
    nearest: Array = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
    return float(step) / nearest


def _word_chances(values: NDArray[np.str_]) -> Array:
    return np.array([0.5 ** max(0, len(word.encode()) - LONGEST_NAME) for word in values])


def _packed(X: Any) -> Array:
    """Each row's non-zero entries as pairs of a column and a value, padded with zeros."""
    X = scipy.sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    sizes = np.diff(X.indptr)
    pairs = np.zeros((X.shape[0], sizes.max(initial=1), 2))
    pairs[np.arange(pairs.shape[1]) < sizes[:, None]] = np.column_stack([X.indices + 1, X.data])
    return pairs


def _cell(value: object) -> float | str:
    if isinstance(value, Real | np.bool_):
        return float(np.float32(float(value))) + 0.0
    return np.nan if value is None else str(value)


def _bits(cell: float | str) -> int:
    return crc32(cell.encode()) if isinstance(cell, str) else int(np.float32(cell).view(np.uint32))


def _mixed(z: Any) -> NDArray[np.uint64]:
    """The last step of the generator SplitMix64, in which every bit affects every other."""
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return np.asarray(z ^ z >> 31)
