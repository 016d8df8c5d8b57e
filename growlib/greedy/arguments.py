"""Check the arguments of `approximate`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array
from growlib.greedy.search import Dictionary
from growlib.network import Network

MAX_VALUES = 50_000_000  # a dictionary's values on the sample are kept: 400 MB

OPTIONS = {
    "random": {"q", "weight_bound", "dictionary", "mixture"},
    "average": {"q", "weight_bound", "dictionary", "mixture"},
    "convex": {"q", "weight_bound", "dictionary", "slack"},
    "relaxed": {"q", "weight_bound", "dictionary"},
    "orthogonal": {"dictionary"},
}


def options(scheme: str, **given: bool) -> None:
    """Refuse an option that would be ignored."""
    allowed = checks.choice("scheme", scheme, OPTIONS)
    for name in given:
        if given[name] and name not in allowed:
            takers = " or ".join(repr(other) for other in OPTIONS if name in OPTIONS[other])
            raise ValueError(f"scheme {scheme!r} has no use for {name}; omit it, or use {takers}")
    if given["mixture"] and (given["dictionary"] or given["weight_bound"]):
        raise ValueError("mixture fixes the units and weights; omit dictionary and weight_bound")


def sample(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Return (m, d) inputs and (m,) targets. A single input may be given flat."""
    inputs = checks.rows("X", X)
    targets = checks.table("y", y, 1, "one target for each sample")[:, 0]
    checks.same_length(inputs, targets)
    return inputs, np.ascontiguousarray(targets)


def slacks(slack: ArrayLike | Callable[[int], float] | None, units: int) -> Array:
    """Return the slack of each step."""
    if callable(slack):
        slack = [slack(n) for n in range(1, units + 1)]
    values = checks.floats("slack", 0.0 if slack is None else slack)
    if values.ndim > 1 or (values.ndim == 1 and len(values) < units):
        raise ValueError(
            f"slack has shape {values.shape}; give one number, one for each of the {units} units, "
            "or a function of n"
        )
    if values.min() < 0:
        raise ValueError(f"slack must not be negative, found {values.min():g}")
    return values[:units] if values.ndim else np.full(units, values)


def hidden_units(name: str, network: Network, X: Array) -> Dictionary:
    """Return the hidden layer of `network`, evaluated on X."""
    hidden, *rest = checks.instance(name, network, Network).layers
    plain = hidden.kind == "quasi-linear" and hidden.activation != "softmax"
    if not plain or [layer.sources for layer in rest] != [(1,)]:
        raise ValueError(
            f"{name} must have one hidden layer of separate quasi-linear units, as from "
            f"mlp([d, k, 1]) or from_weights; found {network}"
        )
    output = (rest[0].units, rest[0].activation, rest[0].kind)
    if name == "mixture" and output != (1, "linear", "quasi-linear"):
        raise ValueError(f"mixture must have one linear output, found {network}")
    if network.n_inputs != X.shape[1]:
        raise ValueError(f"{name} takes {network.n_inputs} inputs, but X has {X.shape[1]} columns")
    if hidden.units * len(X) > MAX_VALUES:
        raise ValueError(
            f"{name} has {hidden.units} units and X has {len(X)} rows, but their product may be at "
            f"most {MAX_VALUES:,}; use fewer of either"
        )
    return Dictionary(network.architecture.split(network.parameters)[0], network.hidden(X)[0].T)
