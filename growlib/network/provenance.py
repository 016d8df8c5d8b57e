"""What a model remembers of its samples, so that a certificate can object (chapter 10).

A memory is a tuple with one `Seen` for each sample. Other files hold it and pass it on, but only
this one looks inside: it records, merges, stores, finds and compares.

In this process there is a short hash of each row, and so any part of a sample is known. Those
hashes are never stored, since whoever could guess a row could then confirm it. A file or a pickle
holds one digest of each whole sample.

Rows are known in any order, and as a list, a frame or float32. To be safe, the memory ignores y,
and outlives `with_parameters`.
"""

import dis
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from types import CellType, FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from growlib import checks
from growlib.checks import Mask
from growlib.rows import as_table, cells, match_chances, originals, row_hashes, too_many

if TYPE_CHECKING:
    from growlib.network.network import Network

MAX_SAMPLES = 16  # beyond this, the oldest are merged
FEWEST_STORED = 10  # distinct rows; the digest of fewer could be guessed, so it is not stored
FEWEST_SHARED = 3  # rows; most real tables hold a stray duplicate or two
KEYS_IN_FORMAT_3 = 4096  # at most, for each sample
DECLARED = "_growlib_seen"  # the attribute that holds the memory of an estimator or a function
NEW_ROWS = "use rows that played no part in making it"
NO_KEYS, NO_PARAMETERS = np.empty(0, np.uint32), np.empty(0, bool)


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

    def __getstate__(self) -> dict[str, Any]:
        return vars(_stored(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if isinstance(total := state["digest"], int):  # pickled beside format 3
            state["digest"] = _digest(total)
        vars(self).update(state)

    def __deepcopy__(self, memo: object) -> "Seen":
        return self  # a copy stays in this process, so it keeps its keys

    def __repr__(self) -> str:
        role = f"shaped by {self.shaper}" if self.shaper else f"{self.fitted.sum()} values fitted"
        return f"Seen({self.rows} rows, {role})"


Memory = tuple[Seen, ...]


# --- Record.


def fingerprint(X: Any, fitted: Mask = NO_PARAMETERS, shaper: str = "") -> Seen:
    """The record of a sample. Without `fitted`, every parameter counts as depending on it."""
    hashes = row_hashes(X)
    return Seen(len(hashes), _digest(int(hashes.sum())), keys_of(hashes), fitted, shaper)


def after_fitting(network: "Network", samples: Iterable[Any], sources: Iterable[Any]) -> Memory:
    """A network's memory, once its trainable values depend on the samples and the sources."""
    live = network.trainable
    return (
        *(replace(seen, fitted=seen.fitted | live) for seen in network.seen),
        *(replace(seen, fitted=live, shaper="") for seen in memory_of(*sources)),
        *(fingerprint(network.read(X), live) for X in samples),
    )


def after_shaping(network: "Network", X: Any, method: str, sources: Iterable[Any]) -> Memory:
    """A network's memory, once `method` has chosen its shape from X and the earlier samples."""
    every = np.ones(network.n_parameters, dtype=bool)
    samples = *memory_of(network, *sources), fingerprint(network.read(X))
    return tuple(replace(seen, fitted=every, shaper=seen.shaper or method) for seen in samples)


def after_growth(network: "Network", extend: Callable[[Mask], Mask]) -> Memory:
    """A grown network's memory. `extend` gives a mask a False for each new parameter."""
    return tuple(replace(seen, fitted=extend(seen.fitted)) for seen in network.seen)


def declare(model: Any, X: Any, afresh: bool = False) -> None:
    """Add X to the memory of an estimator or a function, in place; or replace it, if `afresh`."""
    earlier = () if afresh else vars(model).get(DECLARED, ())
    vars(model)[DECLARED] = merged([*earlier, fingerprint(_own_columns(model, X))], 0)


def keys_of(hashes: NDArray[np.uint64]) -> NDArray[np.uint32]:
    """The half of each hash that is kept."""
    return (hashes >> 32).astype(np.uint32)


def _digest(total: object) -> str:
    """A one-way hash of the sum of a sample's hashes. Two bare sums would differ by a row's."""
    return blake2b(str(total).encode(), digest_size=8).hexdigest()


# --- Merge.


def merged(samples: Iterable[Seen], n_parameters: int) -> Memory:
    """Each sample once, and no more than MAX_SAMPLES."""
    by_digest: dict[str, Seen] = {}
    for seen in samples:
        if seen.fitted.shape != (n_parameters,):  # not made for this wiring, so assume the worst
            seen = replace(seen, fitted=np.ones(n_parameters, dtype=bool))
        if twin := by_digest.get(seen.digest):
            seen = replace(_joined(twin, seen), keys=twin.keys if twin.keys.size else seen.keys)
        if seen.digest:
            by_digest[seen.digest] = seen
    kept = list(by_digest.values())
    while len(kept) > MAX_SAMPLES:
        roles = [(seen.shaper, seen.fitted.tobytes()) for seen in kept]
        i = next((i for i in range(MAX_SAMPLES) if roles[i] == roles[i + 1]), 0)
        a, b = kept[i : i + 2]
        digest, keys = _digest(a.digest + b.digest), np.union1d(a.keys, b.keys)
        kept[i : i + 2] = [replace(_joined(a, b), rows=a.rows + b.rows, digest=digest, keys=keys)]
    return tuple(kept)


def _joined(a: Seen, b: Seen) -> Seen:
    """a, on which all that depends on b now depends too."""
    return replace(a, fitted=a.fitted | b.fitted, shaper=a.shaper or b.shaper)


# --- Store. docs/model-format.md describes the entries.


def to_entries(memory: Memory) -> dict[str, Any]:
    """The entries of a model file that hold this memory."""
    samples = [seen for seen in map(_stored, memory) if seen.digest]
    return {
        "seen": json.dumps([[seen.rows, seen.digest, seen.shaper] for seen in samples]),
        "fitted": np.array([seen.fitted for seen in samples], dtype=bool),
    }


def from_entries(entries: dict[str, Any], version: int) -> Iterator[Seen]:
    """The samples that a model file of this version remembers."""
    if version < 3:
        return
    keys = entries["keys"].astype(np.uint32) if version == 3 else NO_KEYS
    samples, fitted = json.loads(entries["seen"].item()), entries["fitted"].astype(bool)
    for (rows, total, shaper), mask in zip(samples, fitted, strict=True):
        own, keys = np.split(keys, [min(checks.count("rows", rows), KEYS_IN_FORMAT_3)])
        yield Seen(rows, _digest(total) if version == 3 else str(total), own, mask, str(shaper))


def _stored(seen: Seen) -> Seen:
    """What may be written to a file or a pickle."""
    guessable = 0 < len(np.unique(seen.keys)) < FEWEST_STORED
    return replace(seen, keys=NO_KEYS, digest="" if guessable else seen.digest)


# --- Find every memory inside a predictor.

Steps = tuple[Any, ...]  # the transformers that X passes through, on its way to a model


def memory_of(*models: Any) -> Memory:
    """The samples that these objects hold themselves, whatever they are."""
    held = [getattr(model, "__dict__", {}).get(n) for model in models for n in ("seen", DECLARED)]
    return tuple(s for part in held if type(part) is tuple for s in part if isinstance(s, Seen))


def _owners(thing: Any, steps: Steps, visited: set[int]) -> Iterator[tuple[Any, Steps]]:
    """Each model within that has a memory, and each foreign reference that lacks one.

    It looks through pipelines, searches, wrappers, and the variables that a function uses.
    """
    if id(thing) in visited or isinstance(thing, type | ModuleType):
        return
    visited.add(id(thing))
    if memory_of(thing):
        yield thing, steps
    attributes = getattr(thing, "__dict__", {})
    if hasattr(type(thing), "named_steps"):  # a pipeline
        for _, step in thing.steps:
            yield from _owners(step, steps, visited)
            steps += (step,) * hasattr(step, "transform")
    elif "adaptation_" in attributes:  # a growing estimator
        if "network_" in attributes:
            yield from _owners(thing.network_, (*steps, *thing.preparation_), visited)
        else:
            yield thing.adaptation_, steps
        found = list(_owners(reference := attributes.get("reference"), steps, set()))
        foreign = reference is not None and not hasattr(reference, "architecture")
        yield from found or [(reference, steps)] * foreign
    else:
        for part in _parts(thing):
            yield from _owners(part, steps, visited)


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, MethodType):
        return [thing.__self__]
    if isinstance(thing, partial):
        return [thing.func, *thing.args, *thing.keywords.values()]
    if isinstance(thing, FunctionType):
        names = [i.argval for i in dis.get_instructions(thing) if i.opname == "LOAD_GLOBAL"]
        enclosed = [cell.cell_contents for cell in thing.__closure__ or () if cell != CellType()]
        return [*map(thing.__globals__.get, names), *enclosed, *(thing.__defaults__ or ())]
    values = getattr(thing, "__dict__", {}).values()
    return [part for value in values for part in (value if type(value) is list else [value])]


def _reaching(model: Any, steps: Steps, X: Any) -> Any:
    """X as the model would get it; or None if it cannot, as a function may change X first."""
    try:
        for step in steps:
            X = step.transform(as_table("X", X).copy())
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
    dense = hasattr(model, "architecture") and hasattr(X, "toarray")  # as a network needs it
    return _own_columns(model, X.toarray() if dense else X)


def _own_columns(model: Any, X: Any) -> Any:
    """A pipeline may pick its columns by name, from a frame with more or in another order."""
    names = list(getattr(model, "feature_names_in_", ()))
    by_name = names and set(names) <= set(checks.column_names(X) or ())
    return X[names] if by_name else as_table("X", X)


# --- Compare.


class Audit:
    """What memories say of the rows X: what is `checked`, what is `trusted`, and any `faults`.

    A fault is a finding, a semicolon, and its `cure`.
    """

    def __init__(self, X: Any) -> None:
        self.X = as_table("X", X)
        self.checked: list[str] = []
        self.trusted: list[str] = []
        self.faults: list[str] = []

    def unseen(self, name: str, predictor: Any, cure: str = NEW_ROWS, given: Any = ()) -> None:
        """The predictor must owe nothing to the rows of X, except to those that it was `given`."""
        rows = "the test rows" if len(given) else "these rows"
        compared: list[Seen] = []
        for model, steps in _owners(predictor, (), set()):
            if not (memory := memory_of(model)):
                kind = type(model).__name__
                self.trusted.append(f"the reference, a {kind}, never saw {rows} (see trained_on)")
            elif (inputs := _reaching(model, steps, self.X)) is not None:
                compared += memory
                for seen, these in _overlaps(memory, inputs, given):
                    how = f"made by {seen.shaper} from" if seen.shaper else "trained or tuned on"
                    self.faults.append(f"{name} was {how} {these}; {cure}")
        if compared:
            self._report(f"{rows} are in no sample that {name} remembers", compared)
            self.trusted.append(f"no other training, and no choice of yours, saw {rows}")
        else:
            self.trusted.append(f"{name} never saw {rows} (it has no record; see trained_on)")

    def unshaped(self, network: "Network", cure: str) -> None:
        """The rows of X must not have chosen the network's shape."""
        for seen, these in _overlaps([seen for seen in network.seen if seen.shaper], self.X):
            self.faults.append(
                f"{seen.shaper} chose the network's shape or scalings from {these}, and the bound "
                f"does not pay for that; {cure}"
            )

    def unfitted(
        self, network: "Network", cure: str, prior: "Network | None", prior_cure: str
    ) -> None:
        """The rows of X must have set neither the network's frozen values, nor the prior."""
        frozen = ~network.trainable
        of_frozen = [seen for seen in network.seen if seen.fitted[frozen].any()]
        for seen, these in _overlaps(of_frozen, self.X):
            self.faults.append(
                f"{seen.fitted[frozen].sum()} frozen parameters were trained or pruned on {these}, "
                f"and the bound pays only for trainable ones; {cure}"
            )
        # Zeros hold nothing, whatever they were copied from.
        of_prior = prior.seen if prior and prior.parameters[~frozen].any() else ()
        for _, these in _overlaps(of_prior, self.X):
            self.faults.append(f"prior was trained or tuned on {these}; {prior_cure}")
        finding = "these rows are in no sample behind the frozen values or prior"
        self._report(finding, [*of_frozen, *of_prior])

    def _report(self, finding: str, compared: Sequence[Seen]) -> None:
        """The finding is only for samples that could be compared row by row."""
        if by_row := {seen.digest for seen in compared if seen.keys.size}:
            self.checked.append(finding)
        if any(seen.digest not in by_row for seen in compared):
            self.checked.append("X is not the whole of a sample from before the model was saved")
            self.trusted.append("X shares no part of such a sample")


def _overlaps(samples: Iterable[Seen], X: Any, given: Any = ()) -> Iterator[tuple[Seen, str]]:
    """Each sample that shares rows with X, and how many in words."""
    n = X.shape[0]
    for seen in samples:
        if shared := _shared_rows(seen, X, given):
            yield seen, f"these {n} rows" if shared == n else f"about {shared} of these {n} rows"


def _shared_rows(seen: Seen, X: Any, given: Any) -> int:
    """How many rows of X are in the sample; or 0, if chance could explain them.

    Rows that equal `X[given]` do not count, unless X is the whole sample.
    """
    table = cells(X)
    hashes = row_hashes(table)
    distinct, first, counts = np.unique(hashes, return_index=True, return_counts=True)
    without_copies = hashes[np.unique(originals(table))]
    if seen.digest in (_digest(int(hashes.sum())), _digest(int(without_copies.sum()))):
        # No distribution gives these very rows more than their own frequencies do.
        orders = special.gammaln(len(hashes) + 1) - special.gammaln(counts + 1).sum()
        if np.exp(orders + counts @ np.log(counts / len(hashes))) < 1e-3:
            return len(hashes)
    judged = ~np.isin(distinct, hashes[list(given)])
    shared = judged & np.isin(keys_of(distinct), seen.keys)
    if shared.sum() < FEWEST_SHARED:
        return 0
    chances = match_chances(table[first], generous=False)
    repeats = len(hashes) - len(distinct) + seen.rows - len(np.unique(seen.keys))
    if repeats > chances.mean() * (len(hashes) ** 2 + seen.rows**2) / 2:
        chances = match_chances(table[first], generous=True)
    chances = seen.rows * (chances + 2.0**-32)  # the keys of different rows may be equal too
    return int(counts[shared].sum()) if too_many(shared[judged], chances[judged]) else 0
