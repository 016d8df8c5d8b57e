"""Inputs that were computed from raw data, by an encoder or by a pipeline's steps.

A network that learned from such features gives nonsense on any others, even of the same shape. So
it records their `Origin`, and refuses inputs that can be seen to have another.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from growlib import checks
from growlib.checks import Array

SIGNATURE_TEXT, SIGNATURE_SIZE = "A slow start, but the last hour is wonderful.", 16
SAME_ENCODER = 0.01  # the most that two signatures may differ by, as through rounding
MANY_ROWS = 10

Scales = tuple[tuple[float, float], ...]  # each column's mean, and its median distance from that


@dataclass(frozen=True)
class Origin:
    """What made a network's inputs. `name` says so in words.

    An encoder is known by its `signature`: the start of its embedding of one fixed text. Of a
    pipeline we keep the names of the `raw_columns`, and the columns' scales `before` and `after`.
    """

    name: str
    signature: tuple[float, ...] = ()
    raw_columns: tuple[str, ...] = ()
    before: Scales = ()
    after: Scales = ()

    def __post_init__(self) -> None:
        for field in ("signature", "raw_columns", "before", "after"):  # a file gives lists
            values = (tuple(v) if isinstance(v, list) else v for v in getattr(self, field))
            object.__setattr__(self, field, tuple(values))

    @classmethod
    def of_steps(cls, name: str, raw: Any, prepared: Any) -> "Origin":
        """The origin of `prepared`, which the steps called `name` made from `raw`."""
        columns = checks.column_names(raw) or ()
        if set(columns) == set(checks.column_names(prepared) or ()):
            columns = ()  # the steps keep the names, so these tell nothing
        before, after = _scales(raw), _scales(prepared)
        if len(before) != len(after):
            before = after = ()
        return cls(f"the output of {name}", (), columns, before, after)

    def check(self, X: Any) -> None:
        """Raise ValueError if X can be seen to come from elsewhere."""
        if other := origin_of(X):
            if not self.is_same(other):
                raise ValueError(
                    f"the network reads {self.name}, but X holds {other.name}, which differ; "
                    "make X in the way that the network's own sample was made"
                )
        elif self._looks_raw(X):
            raise ValueError(
                f"the network reads {self.name}, but X looks like the raw table. Give it the array "
                "that those steps return, or use the whole estimator, which applies them itself "
                "and can be pickled"
            )

    def is_same(self, other: "Origin") -> bool:
        """Whether two origins make the same features. An encoder may go by several names."""
        if not (self.signature and other.signature):
            return self.name == other.name
        return np.allclose(self.signature, other.signature, rtol=0, atol=SAME_ENCODER)

    def _looks_raw(self, X: Any) -> bool:
        if self.raw_columns and set(self.raw_columns) <= set(checks.column_names(X) or ()):
            return True
        if not self.before or np.shape(X)[1:] != (len(self.before),):
            return False
        table = checks.floats("X", X)
        return _misfit(table, self.after) > 2 * _misfit(table, self.before) + 0.5


class Features(np.ndarray[Any, np.dtype[np.float64]]):
    """An array that knows its `origin`. So does a selection of it, but arithmetic forgets."""

    origin: Origin | None

    def __array_finalize__(self, source: object) -> None:
        self.origin = origin_of(source)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return with_origin, (np.asarray(self), self.origin)


def with_origin(X: Array, origin: Origin | None) -> Array:
    """X, marked as coming from `origin`."""
    if origin is None:
        return X
    marked = X.view(Features)
    marked.origin = origin
    return marked


def origin_of(X: object) -> Origin | None:
    """Where X came from, if it knows."""
    return X.origin if isinstance(X, Features) else None


def _scales(X: Any) -> Scales:
    """Nothing for a table of words, or for so few rows that the scales would give them away."""
    try:
        table = np.ma.masked_invalid(np.asarray(X, dtype=float))
    except (TypeError, ValueError):
        return ()
    if table.ndim != 2 or len(table) < MANY_ROWS:
        return ()
    centres = table.mean(axis=0)
    spreads = np.ma.median(abs(table - centres), axis=0)
    return tuple(zip(centres.filled(0).tolist(), spreads.filled(0).tolist(), strict=True))


def _misfit(X: Array, scales: Scales) -> float:
    """The sum, over the columns, of the log of the factor by which X is off their scales."""
    centres, spreads = np.array(scales).T
    distances = np.median(np.abs(X - centres), axis=0)[spreads > 0] / spreads[spreads > 0]
    logs = np.log(distances.clip(1e-3))
    # A few rows may well lie near the centre, or some way out.
    excess = np.abs(logs) - np.log(2) if len(X) >= MANY_ROWS else logs - np.log(5)
    return float(excess.clip(0).sum())
