"""`adapt` as a scikit-learn regressor."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from growlib.checks import Array
from growlib.estimators.base import GrowingEstimator, blank


class GrowingRegressor(RegressorMixin, GrowingEstimator):  # type: ignore[misc]
    """Adapt a trained regressor to a new sample, in the way that `growlib.adapt` chooses.

    `reference` is a growlib network, a fitted `MLPRegressor`, linear regression or
    `GrowingRegressor`, or None to grow from nothing. It may be the end of a fitted `Pipeline` or
    search, and then X is raw, as the pipeline takes it. It is never changed or refitted, and
    `clone` keeps it fitted. `growth_only` rules out fine-tuning and starting from scratch.

    After `fit`, `network_` is the growlib network that maps X to y, after the pipeline's steps in
    `preparation_` if there are any. `adaptation_` is the account of how it was made.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """`y` has a value for each row of X, or a column for each of the reference's outputs."""
        reference, inputs, values = self._begin(X, y, multi_output=True, y_numeric=True)
        targets = values.reshape(len(inputs), -1)
        reference = reference or blank(inputs.shape[1], targets.shape[1], "linear")
        if reference.layers[-1].activation == "softmax":
            raise ValueError("the reference ends in a softmax; use GrowingClassifier")
        self._adapt(reference, inputs, targets, "mse", sample_weight)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Shape (n,) for one output, or (n, k) for several."""
        inputs = self._inputs(X)
        return self.network_(inputs)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
