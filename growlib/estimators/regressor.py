"""`adapt` as a scikit-learn regressor."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from growlib.checks import Array
from growlib.estimators.base import GrowingEstimator, blank
from growlib.estimators.foreign import as_reference
from growlib.network import Network


class GrowingRegressor(RegressorMixin, GrowingEstimator):  # type: ignore[misc]
    """A trained regressor, frozen, plus the correction that `growlib.adapt` finds for a new sample.

    After `fit`, `adaptation_` is the account. If the reference is a network, an MLP or a linear
    model, `network_` is one growlib network, which reads X after the steps in `preparation_`.

    Parameters
    ----------
    reference
        Any fitted regressor or pipeline, a growlib network, or None to grow from nothing. X is
        what it takes. It is never changed or refitted, and `clone` keeps it fitted. In a parameter
        grid, wrap it in `FrozenEstimator`.
    growth_only
        Leave out the priors that ignore the reference.
    random_state
        A seed or a generator, for the new units and the priors.
    progress
        Show a progress bar once `fit` has taken a few seconds.

    Examples
    --------
    >>> from sklearn.ensemble import RandomForestRegressor
    >>> X = np.random.default_rng(0).normal(size=(330, 2))
    >>> old = RandomForestRegressor(20, random_state=0).fit(X[:300], X[:300, 0])
    >>> model = gl.estimators.GrowingRegressor(old, random_state=0).fit(X[300:], X[300:].sum(1))
    >>> model.predict([[1.0, 1.0]]).round()
    array([2.])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """`y` has a value for each row of X, or a column for each of the reference's outputs."""
        reference, inputs, values = self._begin(X, y, multi_output=True, y_numeric=True)
        targets = values.reshape(len(values), -1)
        if reference is None:
            reference = blank(inputs.shape[1], targets.shape[1], "linear")
        elif not isinstance(reference, Network):
            reference = as_reference(reference, self.preparation_)
        elif reference.layers[-1].activation == "softmax":
            raise ValueError("the reference ends in a softmax; use GrowingClassifier")
        self._adapt(reference, inputs, targets, "mse", sample_weight)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Shape (n,) for one output, or (n, k) for several."""
        network, inputs = self._last_network(X)
        return network(inputs)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
