"""Check the arguments of a training call, and pack them as `Problem`s."""

from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array
from growlib.network import Network
from growlib.training.objective import LOSSES, Problem, check_classes


def make_problem(
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    loss: str,
    weight_decay: float = 0.0,
    anchor: Network | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Problem:
    checks.instance("network", network, Network)
    checks.choice("loss", loss, LOSSES)
    if not network.trainable.any():
        raise ValueError(
            "nothing to train: every parameter is frozen; grow or unfreeze the network"
        )
    X, network = network.read(X), network.named_after(X)
    one_hot = " (one-hot rows)" if network.layers[-1].activation == "softmax" else ""
    y = checks.table(
        "y", y, network.n_outputs, f"a row for each sample, a column for each output{one_hot}"
    )
    checks.same_length(X, y)
    if loss == "log":
        check_classes("y", y, network.layers[-1].activation)
    if any(layer.kind == "product" for layer in network.layers):
        network.preactivation(X)  # refuses inputs that have no logarithm
    decay = checks.non_negative("weight_decay", weight_decay)
    return Problem(network, X, y, shares(sample_weight, len(X)), decay, _anchor(anchor, network))


def held_out_problem(
    network: Network, validation: Any, loss: str, training_y: ArrayLike = ()
) -> Problem:
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise TypeError(f"validation must be a pair (X, y), found {type(validation).__name__}")
    try:
        X, y = validation[0], checks.floats("y", validation[1])
        if loss == "log" and np.isin(y, training_y).all():
            y = np.sign(y)  # these values are known to be classes, even if they share a sign here
        return make_problem(network, X, y, loss)
    except ValueError as error:
        raise ValueError(f"in validation: {error}") from error


def one_each(name: str, values: Any, n: int) -> list[Any]:
    """Return `values` as a list with an entry for each of n networks."""
    entries = _entries(name, values)
    if entries is None:
        raise TypeError(f"{name} must be a list, one for each network; found {values!r}")
    if len(entries) != n:
        raise ValueError(
            f"{name} has {len(entries)} entries for {n} networks; give one for each network "
            f"(to share one, repeat it: [value] * {n})"
        )
    return entries


def shared_or_each(name: str, value: Any, n: int, vector: bool) -> list[Any]:
    """Repeat one number, or one `vector`, for n networks; or take one for each."""
    entries = _entries(name, value)
    if entries is None:
        return [value.item() if isinstance(value, np.ndarray) else value] * n
    if vector and all(isinstance(e, Real | np.bool_) or np.shape(e) == (1,) for e in entries):
        return [entries] * n
    return one_each(name, entries, n)


def _entries(name: str, value: Any) -> list[Any] | None:
    """The items of a list-like value, or None for a single thing."""
    if isinstance(value, Mapping | Set):
        raise TypeError(f"{name} must be in the networks' order; a {type(value).__name__} is not")
    if hasattr(value, "__array__"):  # a DataFrame would iterate over its column names
        value = np.asanyarray(value)[()]
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else None


def check_alike(problems: Sequence[Problem], samples: str) -> None:
    """Refuse problems that cannot share a batch."""
    first = problems[0]
    for i, problem in enumerate(problems):
        if problem.network.architecture != first.network.architecture:
            raise ValueError(
                f"the networks need one structure, but network {i} is {problem.network} "
                f"and network 0 is {first.network}"
            )
        if not np.array_equal(problem.network.trainable, first.network.trainable):
            raise ValueError(
                f"the networks need one trainable mask, but network {i} differs from network 0"
            )
        if len(problem.X) != len(first.X):
            raise ValueError(
                f"{samples} need one shape, but network {i} has {len(problem.X)} rows and "
                f"network 0 has {len(first.X)}"
            )


def shares(sample_weight: ArrayLike | None, n: int) -> Array:
    """The weights, checked, and scaled to sum to one."""
    if sample_weight is None:
        return np.full(n, 1 / n)
    weights = checks.table("sample_weight", sample_weight, 1, "a weight for each sample")[:, 0]
    if len(weights) != n:
        raise ValueError(f"sample_weight has {len(weights)} values for {n} samples")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError(
            "sample_weight must not be negative or all zero; it runs from "
            f"{weights.min():g} to {weights.max():g}"
        )
    scaled: Array = weights / weights.max()  # so that the sum cannot overflow
    return scaled / float(scaled.sum())


def _anchor(anchor: Network | ArrayLike | None, network: Network) -> Array:
    if anchor is None:
        return np.zeros(network.n_trainable)
    if isinstance(anchor, Network):
        if anchor.architecture != network.architecture:
            raise ValueError(f"anchor is {anchor}, but needs the structure of {network}")
        anchor = anchor.parameters
    values = checks.floats("anchor", anchor)
    if values.shape != network.parameters.shape:
        raise ValueError(
            f"anchor has shape {values.shape}, but needs shape {network.parameters.shape}: "
            "a value for every parameter, frozen ones included"
        )
    return values[network.trainable]
