"""Turn what a user passes in into clean values, or say what is wrong with it."""

from collections.abc import Hashable, Mapping, Sequence, Sized
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Seed: TypeAlias = int | np.random.Generator | None

T = TypeVar("T")


def floats(name: str, value: ArrayLike) -> Array:
    """Return `value` as a finite, non-empty float64 array."""
    try:
        array = np.asarray(value)
        if array.dtype.kind in "cmM":  # NumPy would turn these into floats without a word
            raise TypeError(f"found {array.dtype} values")
        if np.ma.is_masked(value):
            raise ValueError("found masked values")
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"{name} must hold real numbers, none missing, in rows of equal length: {error}"
        ) from error
    if array.size == 0:
        raise ValueError(f"{name} is empty (shape {array.shape}); it needs at least one value")
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        found = "NaN" if np.isnan(array[tuple(index)]) else "infinity"
        where = f" at index {index}" if index else ""
        raise ValueError(f"{name} contains {found}{where}; every value must be finite")
    return array


def table(name: str, value: ArrayLike, columns: int, meaning: str) -> Array:
    """Return `value` with shape (n, columns). A single column may be given flat."""
    array = floats(name, value)
    if array.ndim == 1 and columns == 1:
        return array[:, None]
    if array.ndim != 2 or array.shape[1] != columns:
        raise ValueError(
            f"{name} has shape {array.shape}, but needs shape (n, {columns}): {meaning}"
        )
    return array


def rows(name: str, value: ArrayLike) -> Array:
    """Return `value` as a table with any number of columns. A single column may be given flat."""
    array = floats(name, value)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} has shape {array.shape}, but needs shape (n, d) or (n,)")
    # One layout in memory gives one order of summation, and so the same bits.
    return np.ascontiguousarray(array.reshape(len(array), -1))


def column_names(X: object) -> tuple[str, ...] | None:
    """The names of a data frame's columns. Numbers in their place are only positions."""
    names = tuple(getattr(X, "columns", ()))
    return tuple(map(str, names)) if names and all(isinstance(n, str) for n in names) else None


def same_columns(found: Sequence[str], expected: Sequence[str], reader: str) -> None:
    """Refuse columns of X that `reader` would take for others."""
    if list(found) == list(expected):
        return
    if sorted(found) == sorted(expected):
        raise ValueError(
            f"X has {reader}'s columns in another order: {list(found)}, not {list(expected)}; "
            "select them in that order"
        )
    raise ValueError(
        f"X has the columns {[name for name in found if name not in expected]} where {reader} "
        f"has {[name for name in expected if name not in found]}; rename or select them"
    )


def same_length(X: Sized, y: Sized) -> None:
    """Refuse inputs and targets that do not pair up."""
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows but y has {len(y)}; each sample needs one of each")


def not_numbered_classes(name: str, y: Array) -> None:
    """Where the sign is the class, refuse labels such as 1 and 2, which would merge."""
    values = np.unique(y)
    fewer, twins = sorted([values[values < 0], values[values > 0]], key=len)
    # Several values on both sides of zero are a scale, such as ratings from −3 to 3.
    if len(fewer) <= 1 < len(twins) and np.array_equal(values, values.round()):
        raise ValueError(
            f"{name} has the labels {twins[0]:g} and {twins[-1]:g}, but a class is a sign, so "
            f"these are all one class; pick the positive one with np.where({name} == label, 1, "
            f"-1), or pass np.sign({name}) if one class is meant"
        )


def lines(weights: ArrayLike, biases: ArrayLike) -> tuple[Array, Array]:
    """Return the (n, 2) weights and (n,) biases of n lines in the plane."""
    W = table("weights", weights, 2, "a row for each line in the plane")
    b = table("biases", biases, 1, "a value for each line")[:, 0]
    if len(W) != len(b):
        raise ValueError(f"weights has {len(W)} rows but biases has {len(b)}; each line needs both")
    return W, b


def count(name: str, value: object, least: int = 1) -> int:
    """Return `value` as a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, found {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, found {value}")
    return int(value)


def non_negative(name: str, value: object) -> float:
    """Return `value` as a finite number that is zero or more."""
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be one number, found {value!r}")
    if not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be finite and not negative, found {value}")
    return float(value)


def positive(name: str, value: object) -> float:
    """Return `value` as a finite number above zero."""
    if isinstance(value, Real) and float(value) <= 0:
        raise ValueError(f"{name} must be positive, found {value}")
    return non_negative(name, value)


def fraction(name: str, value: object, example: float = 0.05) -> float:
    """Return `value` as a number strictly between 0 and 1."""
    if not 0 < (number := non_negative(name, value)) < 1:
        raise ValueError(f"{name} must satisfy 0 < {name} < 1, such as {example}; found {value}")
    return number


def choice(name: str, value: object, options: Mapping[Any, T]) -> T:
    """Look `value` up in a table of named options."""
    if not isinstance(value, Hashable) or value not in options:
        raise ValueError(f"unknown {name} {value!r}; choose from {', '.join(map(repr, options))}")
    return options[value]


def instance(name: str, value: object, kind: type[T], cure: str = "") -> T:
    """Return `value` if it is a `kind`. If not, `cure` may end the message."""
    if not isinstance(value, kind):
        hint = " (pass its .network)" if hasattr(value, "network") else cure
        raise TypeError(f"{name} must be a {kind.__name__}, found {type(value).__name__}{hint}")
    return value


def generator(rng: Seed) -> np.random.Generator:
    """Return `rng` as a generator. None draws fresh entropy."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"rng must be a non-negative int or a numpy.random.Generator, found {rng!r}"
        ) from error
