"""Check the conditions of a certificate, as far as a model's memory allows."""

import dis
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from growlib import checks
from growlib.adaptation import Adaptation
from growlib.certificates.examples import Examples
from growlib.certificates.predictors import table
from growlib.checks import Array
from growlib.network import Network
from growlib.network.provenance import DECLARED, Seen, fingerprint, shared_rows

Model = TypeVar("Model")
Result = TypeVar("Result", bound=Any)

RUN_THE_LEARNER = "let certificates.split or certificates.compression run the training"
NEW_ROWS = "use rows that played no part in making it"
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
    >>> from growlib.certificates import held_out
    >>> X_old, X_new = np.random.default_rng(0).uniform(-1, 1, (2, 100))
    >>> model = gl.certificates.trained_on(lambda X: X > 0, X_old)
    >>> gl.certificates.held_out(model, X_new, X_new > 0).checked[-1]
    'these rows are in no sample that the model remembers'
    """
    if isinstance(model, Network):
        seen = fingerprint(model.read(X), np.ones(model.n_parameters, dtype=bool))
        return replace(model, seen=(*model.seen, seen))
    owner = model.__self__ if isinstance(model, MethodType) else model
    if not hasattr(owner, "__dict__") or not (callable(owner) or hasattr(owner, "get_params")):
        raise TypeError(
            f"model must be a Network, an estimator or a function; found {type(model).__name__}"
        )
    seen = fingerprint(_own_columns(owner, table("X", X)), np.empty(0, dtype=bool))
    vars(owner)[DECLARED] = (*vars(owner).get(DECLARED, ()), seen)
    return model


class Conditions:
    """What has been `checked`, what must be `trusted`, and the first `fault` that was found."""

    def __init__(self, X: Any, groups: Any = None) -> None:
        self.X, self.examples, self.fault = X, Examples(X, groups), ""
        self.checked, self.trusted = self.examples.checked, self.examples.trusted

    def unseen(self, name: str, predictor: Any, cure: str = NEW_ROWS, given: Any = ()) -> None:
        """The predictor must owe nothing to the rows of X, except to those that it was `given`."""
        rows = "the test rows" if len(given) else "these rows"
        known = set()
        for record in _records(predictor, (), set()):
            if record.seen is None:
                kind = type(record.owner).__name__
                self.trusted.append(f"the reference, a {kind}, never saw {rows} (see trained_on)")
            elif (inputs := _reaching(record, self.X)) is not None:
                seen = record.seen
                known.add((seen.digest, bool(seen.keys.size)))
                if shared := shared_rows(seen, inputs, given):
                    how = f"made by {seen.shaper} from" if seen.shaper else "trained or tuned on"
                    self._fail(f"{name} was {how} {self._these(shared)}; {cure}")
        if not known:
            self.trusted.append(f"{name} never saw {rows} (it has no record; see trained_on)")
            return
        self._report(f"{rows} are in no sample that {name} remembers", known)
        self.trusted.append(f"no other training, and no choice of yours, saw {rows}")

    def settled(self, network: Network, prior: Network | None) -> None:
        """Nothing but the network's trainable values may depend on the rows of X."""
        for seen in network.seen:
            if seen.shaper and (shared := shared_rows(seen, self.X)):
                return self._fail(
                    f"{seen.shaper} chose the network's shape or scalings from "
                    f"{self._these(shared)}, and the bound does not pay for that; {RUN_THE_LEARNER}"
                )
        _check_arguments(network, prior)
        frozen, known = ~network.trainable, set()
        for seen in network.seen:
            if leaked := np.count_nonzero(seen.fitted & frozen):
                known.add((seen.digest, bool(seen.keys.size)))
                if shared := shared_rows(seen, self.X):
                    self._fail(
                        f"{leaked} frozen parameters were trained or pruned on "
                        f"{self._these(shared)}, and the bound pays only for trainable ones; "
                        f"unfreeze them, or {RUN_THE_LEARNER}"
                    )
        if prior is not None:
            known |= self._check_prior(network, prior)
        if known:
            self._report("these rows are in no sample behind the frozen values or prior", known)
        self.trusted.append("nothing else but the trainable values was chosen from these rows")

    def applied_to(self, result: Result, **if_void: float) -> Result:
        """The result with its conditions listed; or, with a warning, one that says nothing."""
        if not self.fault:
            return replace(result, checked=tuple(self.checked), trusted=tuple(self.trusted))
        warnings.warn(f"nothing is certified: {self.fault}", stacklevel=3)
        detail = f"void, as {self.fault.split('; ')[0]}"
        return replace(result, detail=detail, **if_void or VOID)

    def _check_prior(self, network: Network, prior: Network) -> set[tuple[str, bool]]:
        cure = "pass the network as it was before it saw the sample, with the mask it trained with"
        frozen = ~network.trainable
        # Zeros hold nothing, whatever they were copied from.
        samples = prior.seen if prior.parameters[~frozen].any() else ()
        for seen in samples:
            if shared := shared_rows(seen, self.X):
                self._fail(f"prior was trained or tuned on {self._these(shared)}; {cure}")
        if moved := np.count_nonzero((prior.parameters != network.parameters) & frozen):
            self._fail(f"{moved} frozen parameters differ from the prior's; {cure}")
        # A choice of whole layers is too coarse to hold anything of the sample.
        by_layers = all(m.all() or not m.any() for m in network.architecture.split(frozen))
        if not by_layers and not np.array_equal(prior.trainable, network.trainable):
            self._fail(f"the network's mask differs from the prior's, so was chosen later; {cure}")
        self.checked.append("the frozen values and the mask agree with the prior's")
        return {(seen.digest, bool(seen.keys.size)) for seen in samples}

    def _report(self, finding: str, known: set[tuple[str, bool]]) -> None:
        """`known` has each sample's digest, and whether its rows could be checked one by one."""
        if any(by_row for _, by_row in known):
            self.checked.append(finding)
        if any((digest, True) not in known for digest, _ in known):
            self.checked.append("X is not the whole of a sample from before the model was saved")
            self.trusted.append("X shares no part of such a sample")

    def _fail(self, fault: str) -> None:
        self.fault = self.fault or fault

    def _these(self, shared: int) -> str:
        n = len(self.examples.of)
        return f"these {n} rows" if shared == n else f"about {shared} of these {n} rows"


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


# --- Find every memory inside a predictor.


class Record(NamedTuple):
    """A sample that `owner` has `seen`, and the steps that X passes through to reach it."""

    owner: Any
    seen: Seen | None  # None for a reference whose rows nobody has declared
    steps: tuple[Any, ...]


def _records(thing: Any, steps: tuple[Any, ...], visited: set[int]) -> Iterator[Record]:
    """Look through pipelines, searches, wrappers, and the variables that a function uses."""
    if id(thing) in visited or isinstance(thing, type | ModuleType):
        return
    visited.add(id(thing))
    attributes = getattr(thing, "__dict__", {})
    remembers = isinstance(thing, Network | Adaptation)
    samples = thing.seen if remembers else attributes.get(DECLARED, ())
    yield from (Record(thing, seen, steps) for seen in samples)
    if hasattr(type(thing), "named_steps"):
        for _, step in thing.steps:
            yield from _records(step, steps, visited)
            steps += (step,) * hasattr(step, "transform")
    elif "adaptation_" in attributes:
        if "network_" in attributes:
            yield from _records(thing.network_, (*steps, *thing.preparation_), visited)
        yield from (Record(thing.adaptation_, seen, steps) for seen in thing.adaptation_.seen)
        found = list(_records(reference := attributes.get("reference"), steps, set()))
        foreign = reference is not None and not isinstance(reference, Network)
        yield from found or [Record(reference, None, steps)] * foreign
    elif not isinstance(thing, Network):
        for part in _parts(thing):
            yield from _records(part, steps, visited)


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, MethodType):
        return [thing.__self__]
    if isinstance(thing, partial):
        return [thing.func, *thing.args, *thing.keywords.values()]
    if isinstance(thing, FunctionType):
        names = [i.argval for i in dis.get_instructions(thing) if i.opname == "LOAD_GLOBAL"]
        enclosed = [cell.cell_contents for cell in thing.__closure__ or () if _is_filled(cell)]
        return [*map(thing.__globals__.get, names), *enclosed, *(thing.__defaults__ or ())]
    values = getattr(thing, "__dict__", {}).values()
    return [part for value in values for part in (value if type(value) is list else [value])]


def _is_filled(cell: Any) -> bool:
    return bool(cell != type(cell)())


def _reaching(record: Record, X: Any) -> Array | None:
    """X as the record's owner would get it; or None if it cannot, as a function may change X."""
    try:
        for step in record.steps:
            X = step.transform(table("X", X).copy())
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
    if isinstance(record.owner, Network) and hasattr(X, "toarray"):
        X = X.toarray()
    return _own_columns(record.owner, X)  # type: ignore[no-any-return]


def _own_columns(model: Any, X: Any) -> Any:
    """A pipeline may pick its columns by name, from a frame with more or in another order."""
    names = list(getattr(model, "feature_names_in_", ()))
    return X[names] if names and set(names) <= set(checks.column_names(X) or ()) else X
