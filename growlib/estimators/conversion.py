"""Rewrite one of scikit-learn's perceptrons or linear models as a `Network`."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special
from sklearn import linear_model
from sklearn.frozen import FrozenEstimator
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from growlib.network import Network, from_weights
from growlib.network.network import class_scores

# The models whose prediction is X·coef_ + intercept_, with their subclasses, such as Lasso.
LINEAR = (
    linear_model.BayesianRidge,
    linear_model.ElasticNet,
    linear_model.ElasticNetCV,
    linear_model.HuberRegressor,
    linear_model.LassoCV,
    linear_model.LinearRegression,
    linear_model.Ridge,
    linear_model.RidgeCV,
    linear_model.SGDRegressor,
)
CONVERTIBLE = (MLPClassifier, MLPRegressor, linear_model.LogisticRegression, *LINEAR)
ACTIVATION_NAMES = {
    "identity": "linear",
    "logistic": "logistic",
    "relu": "relu",
    "softmax": "softmax",
    "tanh": "tanh",
}


def from_sklearn(mlp: Any) -> Network:
    """The network that a fitted MLP, or linear or logistic regression, computes, weight for weight.

    It gives a regressor's `predict`, or a classifier's `predict_proba`. For two classes it has
    one output, the probability of `mlp.classes_[1]`. It keeps the model's columns and labels.
    """
    if not isinstance(mlp, CONVERTIBLE):
        raise TypeError(
            "mlp must be an MLPClassifier or MLPRegressor, or a linear or logistic regression; "
            f"found {type(mlp).__name__}"
        )
    network = _perceptron(mlp) if isinstance(mlp, MLPClassifier | MLPRegressor) else _linear(mlp)
    labels = None if has_several_labels(network) else getattr(mlp, "classes_", None)
    if labels is not None and len(labels) != max(2, network.n_outputs):
        labels = None  # it was fitted on one class
    return replace(network, columns=getattr(mlp, "feature_names_in_", None), labels=labels)


def has_several_labels(network: Network) -> bool:
    """Whether each output is a question of its own, as when an MLP is fitted on one-hot rows."""
    return network.layers[-1].activation == "logistic" and network.n_outputs > 1


def unwrapped(model: Any) -> tuple[list[Any], Any]:
    """The fitted steps that prepare a model's inputs, and the model inside that reads them."""
    if isinstance(model, FrozenEstimator):
        return unwrapped(model.estimator)
    if hasattr(model, "best_estimator_"):
        return unwrapped(model.best_estimator_)
    if isinstance(model, Pipeline):
        *steps, last = (step for _, step in model.steps)
        more, model = unwrapped(last)
        return [step for step in steps if step not in (None, "passthrough")] + more, model
    return list(getattr(model, "preparation_", [])), model


def _perceptron(mlp: Any) -> Network:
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


def _linear(model: Any) -> Network:
    check_is_fitted(model, "coef_")
    weights = np.atleast_2d(model.coef_)
    biases = np.broadcast_to(model.intercept_, len(weights))
    if isinstance(model, LINEAR):
        return from_weights([weights], [biases])
    output = "logistic" if len(weights) == 1 else "softmax"
    network, probe = from_weights([weights], [biases], output=output), np.zeros_like(weights[:1])
    with warnings.catch_warnings(action="ignore"):  # the probe has no column names
        theirs = model.predict_proba(probe)
    if not np.allclose(theirs, special.softmax(class_scores(network, probe), axis=1), atol=1e-5):
        raise ValueError(
            "this logistic regression's probabilities are not a softmax of its scores, perhaps as "
            "it was fitted one class against the rest; fit it with solver='lbfgs'"
        )
    return network
