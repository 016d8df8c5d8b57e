"""What both estimators do: find the reference, check its columns, and call `adapt`."""

import warnings
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.validation import check_is_fitted, validate_data

from growlib.adaptation import adapt
from growlib.checks import Array
from growlib.estimators.conversion import from_sklearn
from growlib.network import Network, from_weights


class GrowingEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self, reference: Any = None, growth_only: bool = False, random_state: Any = None
    ) -> None:
        self.reference = reference
        self.growth_only = growth_only
        self.random_state = random_state

    def __sklearn_clone__(self) -> Self:
        # The usual clone would replace a fitted reference by an unfitted one.
        twin: Self = super().__sklearn_clone__()
        twin.reference = deepcopy(self.reference)
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def _start_afresh(self) -> None:
        """If a second fit fails, the first one's network must not be left with new columns."""
        for name in ("network_", "adaptation_", "classes_"):
            self.__dict__.pop(name, None)

    def _reference_network(self) -> Network | None:
        """The reference as a network, once its columns are known to be those of X."""
        reference = self.reference
        if isinstance(reference, FrozenEstimator):
            reference = reference.estimator
        if reference is None:
            return None
        network = reference if isinstance(reference, Network) else self._network_of(reference)
        if network.n_inputs != self.n_features_in_:
            raise ValueError(
                f"X has {self.n_features_in_} features, but the reference reads "
                f"{network.n_inputs}; give it the columns that it was fitted on"
            )
        if not isinstance(reference, Network):
            _check_names(_names(self), _names(reference))
        return network

    def _network_of(self, estimator: Any) -> Network:
        name = type(estimator).__name__
        if not isinstance(estimator, GrowingEstimator | MLPClassifier | MLPRegressor):
            raise TypeError(
                "reference must be a growlib Network, a fitted MLP or growing estimator, or None; "
                f"found {name}. From a Pipeline or a search, pass the fitted network inside it"
            )
        if is_classifier(estimator) != is_classifier(self):
            needed = "classifier" if is_classifier(self) else "regressor"
            raise TypeError(f"{type(self).__name__} needs a {needed} as reference, found {name}")
        if not hasattr(estimator, "network_") and not hasattr(estimator, "coefs_"):
            raise NotFittedError(
                f"the reference, {name}, is not fitted. A parameter grid unfits the estimators "
                "that it lists, unless each is wrapped in sklearn.frozen.FrozenEstimator"
            )
        if isinstance(estimator, GrowingEstimator):
            return estimator.network_
        return from_sklearn(estimator)

    def _adapt(self, reference: Network, X: Array, y: Array, loss: str) -> None:
        if not isinstance(self.growth_only, bool | np.bool_):
            raise TypeError(f"growth_only must be True or False, found {self.growth_only!r}")
        rng = np.random.default_rng(self.random_state)
        growth_only = bool(self.growth_only)
        self.adaptation_ = adapt(reference, X, y, loss=loss, growth_only=growth_only, rng=rng)
        self.network_: Network = self.adaptation_.network

    def _inputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        inputs: Array = validate_data(self, X, dtype=np.float64, reset=False)
        return inputs


def blank(n_inputs: int, n_outputs: int, output: str) -> Network:
    """A reference that knows nothing: every weight is zero."""
    return from_weights([np.zeros((n_outputs, n_inputs))], [np.zeros(n_outputs)], output=output)


def _names(estimator: Any) -> list[str]:
    return list(getattr(estimator, "feature_names_in_", []))


def _check_names(found: list[str], expected: list[str]) -> None:
    if found == expected:
        return
    if not found or not expected:
        named, unnamed = ("X", "the reference") if found else ("the reference", "X")
        warnings.warn(
            f"{named} has feature names but {unnamed} has none, so the columns are matched by "
            "position alone",
            stacklevel=4,
        )
    elif set(found) == set(expected):
        raise ValueError(
            f"X has the reference's columns in another order: {found}, not {expected}; "
            "pass X[reference.feature_names_in_]"
        )
    else:
        raise ValueError(
            f"X has the columns {[name for name in found if name not in expected]} where the "
            f"reference has {[name for name in expected if name not in found]}; rename them"
        )
