"""What a model remembers of the samples that it has seen, so that a certificate can object.

In this process it keeps a short hash of each row, and so knows any part of a sample. Those hashes
are never stored, since whoever could guess a row could then confirm it. A file or a pickle holds
one digest of each whole sample.

Rows are known in any order, and as a list, a frame or float32. To be safe, the memory ignores y,
and outlives `with_parameters`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from growlib.checks import Array, Mask
from growlib.rows import cells, match_chances, originals, row_hashes, too_many

MAX_SAMPLES = 16  # beyond this, the oldest are merged
FEWEST_STORED = 10  # distinct rows; the digest of fewer could be guessed, so it is not stored
FEWEST_SHARED = 3  # rows; most real tables hold a stray duplicate or two
NO_KEYS = np.empty(0, np.uint32)
DECLARED = "_growlib_seen"  # the attribute that holds the samples of a model that is no Network


@dataclass(frozen=True, eq=False)
class Seen:
    """One sample of `rows` rows, and what depends on it.

    `digest` is a hash of all the rows, in any order. `keys` has a hash for each row, or is empty
    once stored. `fitted` marks the parameters whose values depend on the sample. If the
    architecture, the mask or a scaling does too, then `shaper` names the method that chose it.
    """

    rows: int
    digest: str
    keys: NDArray[np.uint32]
    fitted: Mask
    shaper: str = ""

    def stored(self) -> "Seen":
        """What may be written to a file or a pickle."""
        guessable = 0 < len(np.unique(self.keys)) < FEWEST_STORED
        return replace(self, keys=NO_KEYS, digest="" if guessable else self.digest)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self.stored())

    def __setstate__(self, state: dict[str, Any]) -> None:
        if isinstance(total := state["digest"], int):  # pickled beside format 3
            state["digest"] = digest(total)
        vars(self).update(state)

    def __deepcopy__(self, memo: object) -> "Seen":
        return self  # a copy stays in this process, so it keeps its keys

    def __repr__(self) -> str:
        role = f"shaped by {self.shaper}" if self.shaper else f"{self.fitted.sum()} values fitted"
        return f"Seen({self.rows} rows, {role})"


def fingerprint(X: Any, fitted: Mask, shaper: str = "") -> Seen:
    """The record of a sample."""
    hashes = row_hashes(X)
    return Seen(len(hashes), digest(int(hashes.sum())), keys_of(hashes), fitted, shaper)


def after_fitting(
    own: Iterable[Seen], inherited: Iterable[Seen], samples: Iterable[Array], trainable: Mask
) -> tuple[Seen, ...]:
    """A network's records, once its trainable values depend on all of these."""
    return (
        *(replace(seen, fitted=seen.fitted | trainable) for seen in own),
        *(replace(seen, fitted=trainable, shaper="") for seen in inherited),
        *(fingerprint(X, trainable) for X in samples),
    )


def after_shaping(
    earlier: Iterable[Seen], X: Array, method: str, n_parameters: int
) -> tuple[Seen, ...]:
    """A network's records, once `method` has chosen its shape from X and the earlier samples."""
    everything = np.ones(n_parameters, dtype=bool)
    return (
        *(replace(seen, fitted=everything, shaper=seen.shaper or method) for seen in earlier),
        fingerprint(X, everything, method),
    )


def after_growth(records: Iterable[Seen], extend: Callable[[Mask], Mask]) -> tuple[Seen, ...]:
    """A grown network's records. `extend` gives a mask a False for each new parameter."""
    return tuple(replace(seen, fitted=extend(seen.fitted)) for seen in records)


def digest(total: object) -> str:
    """A one-way hash of the sum of a sample's hashes. Two bare sums would differ by a row's."""
    return blake2b(str(total).encode(), digest_size=8).hexdigest()


def merged(samples: Iterable[Seen], n_parameters: int) -> tuple[Seen, ...]:
    """Each sample once, and no more than MAX_SAMPLES."""
    by_digest: dict[str, Seen] = {}
    for seen in samples:
        if seen.fitted.shape != (n_parameters,):  # rewired, so any parameter may depend on it
            seen = replace(seen, fitted=np.ones(n_parameters, dtype=bool))
        if twin := by_digest.get(seen.digest):
            seen = _with_roles(twin if twin.keys.size else seen, twin, seen)
        if seen.digest:
            by_digest[seen.digest] = seen
    kept = list(by_digest.values())
    while len(kept) > MAX_SAMPLES:
        i = next((i for i in range(MAX_SAMPLES) if _same_roles(kept[i], kept[i + 1])), 0)
        a, b = kept[i : i + 2]
        keys = np.union1d(a.keys, b.keys)
        both = replace(a, rows=a.rows + b.rows, digest=digest(a.digest + b.digest), keys=keys)
        kept[i : i + 2] = [_with_roles(both, a, b)]
    return tuple(kept)


def shared_rows(seen: Seen, X: Any, allowed: Any = ()) -> int:
    """How many rows of X are in the sample; or 0, if chance could explain them.

    Rows that equal `X[allowed]` do not count, unless X is the whole sample.
    """
    table = cells(X)
    hashes = row_hashes(table)
    distinct, first, counts = np.unique(hashes, return_index=True, return_counts=True)
    if seen.digest in (digest(int(h.sum())) for h in (hashes, hashes[np.unique(originals(table))])):
        # No distribution gives these very rows more than their own frequencies do.
        orders = special.gammaln(len(hashes) + 1) - special.gammaln(counts + 1).sum()
        if np.exp(orders + counts @ np.log(counts / len(hashes))) < 1e-3:
            return len(hashes)
    judged = ~np.isin(distinct, hashes[list(allowed)])
    shared = judged & np.isin(keys_of(distinct), seen.keys)
    if shared.sum() < FEWEST_SHARED:
        return 0
    chances = match_chances(table[first], generous=False)
    repeats = len(hashes) - len(distinct) + seen.rows - len(np.unique(seen.keys))
    if repeats > chances.mean() * (len(hashes) ** 2 + seen.rows**2) / 2:
        chances = match_chances(table[first], generous=True)
    chances = seen.rows * (chances + 2.0**-32)  # the keys of different rows may be equal too
    return int(counts[shared].sum()) if too_many(shared[judged], chances[judged]) else 0


def keys_of(hashes: NDArray[np.uint64]) -> NDArray[np.uint32]:
    """The half of each hash that is kept."""
    return (hashes >> 32).astype(np.uint32)


def _with_roles(seen: Seen, a: Seen, b: Seen) -> Seen:
    return replace(seen, fitted=a.fitted | b.fitted, shaper=a.shaper or b.shaper)


def _same_roles(a: Seen, b: Seen) -> bool:
    return a.shaper == b.shaper and np.array_equal(a.fitted, b.fitted)
