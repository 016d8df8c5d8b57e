"""The conditions of a certificate: independent examples, which the model has not seen."""

import warnings
from dataclasses import replace
from types import MethodType
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from growlib import checks
from growlib.checks import Indices
from growlib.network import Network
from growlib.network.provenance import Audit, declare, fingerprint
from growlib.rows import originals

Model = TypeVar("Model")
Result = TypeVar("Result", bound=Any)

RUN_THE_LEARNER = "let certificates.split or certificates.compression run the training"
EARLIER_PRIOR = "pass the network as it was before it saw the sample, with the mask it trained with"
VOID: dict[str, Any] = {"risk": 1.0, "gain_over_constant": None, "classes": ()}  # a Certificate's


def trained_on(model: Model, X: Any) -> Model:
    """The model, with a record that it was fitted to X, so that a certificate can check its rows.

    Use it for a model that was fitted outside growlib. The record follows the model into a growing
    estimator, `from_sklearn` and a pickle.

    Parameters
    ----------
    model
        A network, a fitted estimator, or a function of X.
    X
        The rows that went into it, in the form that it takes: for a pipeline, the raw table.

    Returns
    -------
    Network, estimator or function
        An estimator or function is marked in place. A network never changes, so use this new one.

    Examples
    --------
    >>> X_old, X_new = np.random.default_rng(0).uniform(-1, 1, (2, 100))
    >>> model = gl.certificates.trained_on(lambda X: X > 0, X_old)
    >>> gl.certificates.held_out(model, X_new, X_new > 0).checked[-1]
    'these rows are in no sample that the model remembers'
    """
    if isinstance(model, Network):
        return replace(model, seen=(*model.seen, fingerprint(model.read(X))))
    owner = model.__self__ if isinstance(model, MethodType) else model
    # A certificate takes a result's network, and would miss a record on the result.
    is_result = isinstance(getattr(owner, "network", None), Network)
    predicts = callable(owner) or hasattr(owner, "get_params")
    if is_result or not (predicts and hasattr(owner, "__dict__")):
        raise TypeError(
            "model must be a Network, an estimator or a function; found "
            f"{type(model).__name__}{' (pass its .network)' * is_result}"
        )
    declare(owner, X)
    return model


class Conditions(Audit):
    """An audit of X, in which a row and its copies are one example, and so is a group.

    `example_of` numbers each row's example. `rows` has one row for each example, picked at random.
    Those rows are independent, so a bound from them is about a random row of a new group.
    """

    def __init__(self, X: Any, groups: Any = None) -> None:
        super().__init__(X)
        first = originals(self.X)
        n = len(first)
        leaders = first if groups is None else _leaders(groups, n)
        links = np.tile(np.arange(n), 2), np.append(first, leaders)
        graph = sparse.coo_array((np.ones(2 * n), links), shape=(n, n))
        self.example_of: Indices = sparse.csgraph.connected_components(graph, directed=False)[1]
        order = np.random.default_rng(0).permutation(n)  # a file may be sorted by label
        self.rows: Indices = order[np.unique(self.example_of[order], return_index=True)[1]]

        copies = np.count_nonzero(first != np.arange(n))
        self.checked = [f"{copies} copies of rows do not count" if copies else "no row is a copy"]
        self.trusted = ["the rows are independent, and like those to come"]
        if groups is not None:
            self.checked.append(f"one random row counts for each of {len(self.rows)} groups")
            self.trusted = ["the groups are independent, and like those to come"]

    def settled(self, network: Network, prior: Network | None) -> None:
        """Nothing but the network's trainable values may depend on the rows of X."""
        self.unshaped(network, RUN_THE_LEARNER)
        if self.faults:
            return
        _check_arguments(network, prior)
        if prior is not None:
            self.checked.append("the frozen values and the mask agree with the prior's")
        self.unfitted(network, f"unfreeze them, or {RUN_THE_LEARNER}", prior, EARLIER_PRIOR)
        if prior is not None and (difference := _difference(network, prior)):
            self.faults.append(f"{difference}; {EARLIER_PRIOR}")
        self.trusted.append("nothing else but the trainable values was chosen from these rows")

    def applied_to(self, result: Result, **if_void: float) -> Result:
        """The result with its conditions listed; or, with a warning, one that says nothing."""
        if not self.faults:
            return replace(result, checked=tuple(self.checked), trusted=tuple(self.trusted))
        warnings.warn(f"nothing is certified: {self.faults[0]}", stacklevel=3)
        detail = f"void, as {self.faults[0].split('; ')[0]}"
        return replace(result, detail=detail, **if_void or VOID)


def listed(checked: tuple[str, ...], trusted: tuple[str, ...]) -> str:
    """The lines that a certificate prints below its bound."""
    lines = [f"checked: {line}" for line in checked] + [f"on trust: {line}" for line in trusted]
    return "".join(f"\n{line}" for line in dict.fromkeys(lines))


def _check_arguments(network: Network, prior: Network | None) -> None:
    if network.n_trainable == 0:
        raise ValueError(
            "network has nothing trainable. Pass it with the mask that it was trained with, or, "
            "if it never saw this sample, use held_out"
        )
    if prior is None:
        return
    if checks.instance("prior", prior, Network).architecture != network.architecture:
        raise ValueError(f"prior must have the network's architecture, found {prior}")
    if np.array_equal(prior.parameters, network.parameters):
        raise ValueError(
            "prior equals the network, but must be fixed before training: pass the starting "
            "network, or, if this one never saw the sample, use held_out"
        )


def _difference(network: Network, prior: Network) -> str:
    """How the network differs from the prior, apart from its trainable values."""
    frozen = ~network.trainable
    if moved := np.count_nonzero((prior.parameters != network.parameters) & frozen):
        return f"{moved} frozen parameters differ from the prior's"
    # A choice of whole layers is too coarse to hold anything of the sample.
    by_layers = all(m.all() or not m.any() for m in network.architecture.split(frozen))
    if by_layers or np.array_equal(prior.trainable, network.trainable):
        return ""
    return "the network's mask differs from the prior's, so was chosen later"


def _leaders(groups: Any, n: int) -> Indices:
    """For each row, the first row of its group."""
    names = np.asarray(groups, dtype=object)  # as floats, long ids would merge
    if names.shape not in ((n,), (n, 1)):
        raise ValueError(f"groups has shape {names.shape}, but needs a name for each of {n} rows")
    first: dict[Any, int] = {}
    for row, name in enumerate(names.flat):
        if str(name).strip() in ("", "None", "nan", "<NA>", "NaT"):
            raise ValueError(f"groups has no name for row {row}; give that row a group, or drop it")
        first.setdefault(name, row)
    return np.array([first[name] for name in names.flat])
