"""Rewrite one of scikit-learn's perceptrons or linear models as a `Network`."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from growlib.estimators.labels import class_scores
from growlib.network import Network, from_weights
from growlib.network.provenance import memory_of
from growlib.network.units import ACTIVATIONS

PROBES = 20
USE_LOGISTIC = "use a LogisticRegression with solver='lbfgs'"


def from_sklearn(mlp: Any) -> Network:
    """The network that a fitted MLP or linear model computes, weight for weight.

    It gives a regressor's `predict`, or a classifier's `predict_proba`. For two classes it has
    one output, the probability of `mlp.classes_[1]`. It keeps the model's columns and labels. A
    model is refused if its answers differ from the network's.

    Parameters
    ----------
    mlp
        A fitted `MLPClassifier`, `MLPRegressor` or linear model.

    Returns
    -------
    Network
        With every parameter trainable.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> gl.estimators.from_sklearn(Ridge().fit([[0, 1], [1, 0], [1, 1]], [1, 2, 3]))
    Network(2 in, 1 linear; 3 of 3 parameters trainable)
    """
    if not is_convertible(mlp):
        raise TypeError(
            "mlp must be an MLPClassifier or MLPRegressor, or a linear model with probabilities or "
            f"real outputs; found {type(mlp).__name__}"
        )
    network = _perceptron(mlp) if isinstance(mlp, MLPClassifier | MLPRegressor) else _linear(mlp)
    labels = None if has_several_labels(network) else getattr(mlp, "classes_", None)
    if labels is not None and len(labels) != max(2, network.n_outputs):
        labels = None  # it was fitted on one class
    columns = getattr(mlp, "feature_names_in_", None)
    seen = memory_of(mlp, unwrapped(mlp)[1])  # it may be frozen
    return replace(network, columns=columns, labels=labels, seen=seen)


def is_convertible(model: Any) -> bool:
    """Whether it is of a kind that `from_sklearn` takes, fitted or not."""
    linear = hasattr(model, "coef_") or type(model).__module__.startswith("sklearn.linear_model")
    return isinstance(model, MLPClassifier | MLPRegressor) or (linear and hasattr(model, "predict"))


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
        return [step for step in steps if hasattr(step, "transform")] + more, model
    return list(getattr(model, "preparation_", [])), model


def _perceptron(mlp: Any) -> Network:
    check_is_fitted(mlp, "coefs_")
    names = mlp.activation, mlp.out_activation_
    hidden, output = (name.replace("identity", "linear") for name in names)
    if output not in ACTIVATIONS:
        raise ValueError(
            f"the MLP's output activation is {output!r}, which growlib lacks; "
            "fit it with loss='squared_error'"
        )
    return from_weights([matrix.T for matrix in mlp.coefs_], mlp.intercepts_, hidden, output)


def _linear(model: Any) -> Network:
    check_is_fitted(model, "coef_")
    name, classifier = type(model).__name__, is_classifier(model)
    if classifier and not hasattr(model, "predict_proba"):
        raise ValueError(f"this {name} gives no probabilities; {USE_LOGISTIC}")
    W = np.atleast_2d(model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_)
    b = np.broadcast_to(model.intercept_, len(W))
    output = "linear" if not classifier else "logistic" if len(W) == 1 else "softmax"
    network = from_weights([W], [b], output=output)

    # Compare the two where the scores are of size 1, since saturated probabilities all look alike.
    scores = np.random.default_rng(0).normal(0, 2, (PROBES, len(W)))
    X = np.vstack([0 * b, scores - b]) @ np.linalg.pinv(network.weights[0], rtol=1e-6).T
    with warnings.catch_warnings(action="ignore"):  # the probes have no column names
        theirs = model.predict_proba(X) if classifier else model.predict(X)
    ours = special.softmax(class_scores(network, X), axis=1) if classifier else network(X)
    if np.allclose(np.ravel(theirs), ours.ravel(), rtol=1e-4, atol=1e-4):
        return network
    if classifier:
        raise ValueError(
            f"this {name}'s probabilities are not a softmax of its scores, perhaps as it was "
            f"fitted one class against the rest; {USE_LOGISTIC}"
        )
    raise ValueError(f"this {name} does not predict X @ coef_ + intercept_; use one such as Ridge")
