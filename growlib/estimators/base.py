"""What both estimators do: find the reference, check its columns, and call `adapt`."""

import warnings
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from growlib import checks
from growlib.adaptation import Reference, adapt
from growlib.checks import Array
from growlib.estimators.conversion import from_sklearn, is_convertible, unwrapped
from growlib.estimators.foreign import Prepared
from growlib.features import Origin, origin_of, with_origin
from growlib.network import Network, from_weights


class GrowingEstimator(BaseEstimator):  # type: ignore[misc]
    progress = True  # for pickles from before it was an option

    def __init__(
        self,
        reference: Any = None,
        growth_only: bool = False,
        random_state: Any = None,
        *,
        progress: bool = True,
    ) -> None:
        self.reference = reference
        self.growth_only = growth_only
        self.random_state = random_state
        self.progress = progress

    def __sklearn_clone__(self) -> Self:
        # The usual clone would replace a fitted reference by an unfitted one.
        twin: Self = super().__sklearn_clone__()
        twin.reference = deepcopy(self.reference)
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        # In a pickle from an earlier release, the network may not know what it reads.
        super().__setstate__({"preparation_": []} | state if "network_" in state else state)
        if "network_" in state:
            self.network_: Network = self._named(self.network_)
            if self.preparation_ and not self.network_.reads:
                columns = tuple(state.get("feature_names_in_", ()))
                origin = Origin(f"the output of {_names_of(self.preparation_)}", (), columns)
                self.network_ = replace(self.network_, reads=origin)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "adaptation_")

    def _begin(self, X: Any, y: Any, **options: Any) -> tuple[Any, Any, Any]:
        """The reference, the inputs that it reads, and y.

        The reference is a network if it can be written as one, or else a copy of the whole model.
        """
        # If a second fit fails, the first one's network must not be left with new columns.
        for name in ("network_", "adaptation_", "classes_"):
            self.__dict__.pop(name, None)
        steps, model = unwrapped(self.reference)
        network = model if model is None or isinstance(model, Network) else self._network_of(model)
        self.preparation_ = deepcopy(steps)
        if network is None and model is not None:
            validate_data(self, X, y, skip_check_array=True)
            return deepcopy(self.reference), X, check_X_y(np.zeros((len(y), 1)), y, **options)[1]
        options |= {"dtype": np.float64, "ensure_min_samples": 2}
        if steps:
            validate_data(self, X, y, skip_check_array=True)
            prepared = self._prepared(X)
            inputs, y = check_X_y(prepared, y, **options)
            origin = origin_of(prepared) or Origin.of_steps(_names_of(steps), X, prepared)
            if network is not None and not origin.signature:
                network = replace(network, reads=None)  # it now sits behind these steps
            return network, with_origin(inputs, origin), y
        inputs, y = validate_data(self, X, y, **options)
        if network is not None:
            self._check_columns(network, named=not isinstance(model, Network))
            network.read(X)
        return network, with_origin(inputs, origin_of(X)), y

    def _network_of(self, estimator: Any) -> Network | None:
        name = type(estimator).__name__
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise TypeError(
                "reference must be a fitted classifier, regressor or pipeline, a growlib Network, "
                f"or None; found {name}. For any other model, call gl.adapt with a gl.Reference"
            )
        if is_classifier(estimator) != is_classifier(self):
            needed = "classifier" if is_classifier(self) else "regressor"
            raise TypeError(f"{type(self).__name__} needs a {needed} as reference, found {name}")
        try:
            check_is_fitted(estimator)
        except NotFittedError as error:
            raise NotFittedError(
                f"the reference, {name}, is not fitted. A parameter grid unfits the estimators "
                "that it lists, unless each is wrapped in sklearn.frozen.FrozenEstimator"
            ) from error
        if is_convertible(estimator):
            with suppress(ValueError):  # it only looks linear, so it is taken as it is
                return from_sklearn(estimator)
        return getattr(estimator, "network_", None)

    def _check_columns(self, network: Network, named: bool) -> None:
        """A reference that is `named` would have column names if it had been given them."""
        if network.n_inputs != self.n_features_in_:
            raise ValueError(
                f"X has {self.n_features_in_} features, but the reference reads "
                f"{network.n_inputs}; give it the columns that it was fitted on"
            )
        found = list(getattr(self, "feature_names_in_", []))
        if found and network.columns:
            checks.same_columns(found, network.columns, "the reference")
        elif named and (found or network.columns):
            has, lacks = ("X", "the reference") if found else ("the reference", "X")
            warnings.warn(
                f"{has} has feature names but {lacks} has none, so the columns are matched by "
                "position alone",
                stacklevel=4,
            )

    def _named(self, network: Network) -> Network:
        """After a preparation, the network's columns are not those of X."""
        names = None if self.preparation_ else vars(self).get("feature_names_in_")
        return network if names is None else replace(network, columns=tuple(names))

    def _adapt(
        self, reference: Network | Reference, X: Any, y: Array, loss: str, weights: Any
    ) -> None:
        if not isinstance(self.growth_only, bool | np.bool_):
            raise TypeError(f"growth_only must be True or False, found {self.growth_only!r}")
        self.adaptation_ = adapt(
            self._named(reference) if isinstance(reference, Network) else reference,
            X,
            y,
            loss=loss,
            growth_only=bool(self.growth_only),
            sample_weight=weights,
            progress=self.progress,
            rng=np.random.default_rng(self.random_state),
        )
        if isinstance(reference, Network):
            self.network_ = self.adaptation_.network

    def _prepared(self, X: Any) -> Any:
        X = Prepared(self.preparation_)(X)
        return X.toarray() if sparse.issparse(X) else X

    def _last_network(self, X: Any) -> tuple[Network, Array]:
        """The network that gives the answers, and X as that reads it."""
        check_is_fitted(self)
        if not hasattr(self, "network_"):
            return self.adaptation_.correction, self.adaptation_.inputs(X)
        if not self.preparation_:
            inputs = validate_data(self, X, dtype=np.float64, reset=False)
            return self.network_, with_origin(inputs, origin_of(X))
        prepared = self._prepared(X)  # its steps check the columns
        origin = origin_of(prepared) or self.network_.reads
        return self.network_, with_origin(check_array(prepared, dtype=np.float64), origin)


def _names_of(steps: list[Any]) -> str:
    return ", then ".join(type(step).__name__ for step in steps)


def blank(n_inputs: int, n_outputs: int, output: str) -> Network:
    """A reference that knows nothing: every weight is zero."""
    return from_weights([np.zeros((n_outputs, n_inputs))], [np.zeros(n_outputs)], output=output)
