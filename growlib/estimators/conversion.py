"""Rewrite one of scikit-learn's multilayer perceptrons as a `Network`."""

from typing import Any

from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.validation import check_is_fitted

from growlib.network import Network, from_weights

ACTIVATION_NAMES = {
    "identity": "linear",
    "logistic": "logistic",
    "relu": "relu",
    "softmax": "softmax",
    "tanh": "tanh",
}


def from_sklearn(mlp: Any) -> Network:
    """The network that a fitted `MLPClassifier` or `MLPRegressor` computes, weight for weight.

    It gives a regressor's `predict`, or a classifier's `predict_proba`. For two classes it has
    one output, the probability of `mlp.classes_[1]`.
    """
    if not isinstance(mlp, MLPClassifier | MLPRegressor):
        raise TypeError(f"mlp must be an MLPClassifier or MLPRegressor, found {type(mlp).__name__}")
    check_is_fitted(mlp, "coefs_")
    if mlp.out_activation_ not in ACTIVATION_NAMES:
        raise ValueError(
            f"the MLP's output activation is {mlp.out_activation_!r}, which growlib lacks; "
            "fit it with loss='squared_error'"
        )
    return from_weights(
        [matrix.T for matrix in mlp.coefs_],
        mlp.intercepts_,
        ACTIVATION_NAMES[mlp.activation],
        ACTIVATION_NAMES[mlp.out_activation_],
    )
