"""The simple methods that any way of adapting has to beat (chapter 16).

Each is tuned on the sample alone. y holds numbers, or classes numbered from 0.
"""

import warnings

import numpy as np
from scipy import special
from sklearn import config_context
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.linear_model import RidgeCV

from growlib.adaptation import Adaptation, Reference
from growlib.checks import Array, Mask
from growlib.estimators.labels import class_scores
from growlib.network import Network, from_weights
from growlib.training import train_many

PENALTIES = np.geomspace(0.03, 3000, 6)
FOLDS = 4


def scores(network: Network | Reference | Adaptation, X: Array) -> Array:
    """A model's predictions for a regression, or else a column of logits for each class."""
    if isinstance(network, Adaptation):
        if network.reference is not None:
            return scores(network.correction, network.inputs(X))
        network = network.network
    if isinstance(network, Reference):
        z = network.preactivation(X)
        return z[:, 0] if network.gives == "values" else z if z.shape[1] > 1 else z * [-0.5, 0.5]
    return network(X) if network.layers[-1].activation == "linear" else class_scores(network, X)


def error(scores: Array, y: Array) -> float:
    """The mean squared error of predictions, or the log loss of logits."""
    if scores.ndim == 1:
        return float(np.mean((scores - y) ** 2))
    return float(-special.log_softmax(scores, axis=1)[np.arange(len(y)), y.astype(int)].mean())


def simple_methods(
    reference: Network | Reference, X: Array, y: Array, X_test: Array
) -> dict[str, Array]:
    """Each method's scores on X_test. The columns of X should be of similar size."""
    z, z_test = scores(reference, X), scores(reference, X_test)
    with config_context(skip_parameter_validation=True):  # it would be repeated for every tree
        trees = _trees(X, y, X_test, classes=0 if z.ndim == 1 else z.shape[1])
    return {
        "reference": z_test,
        "offset": z_test + _ridge(z, 0 * X[:, :1], y, 0 * X_test[:, :1]),
        "correction": z_test + _ridge(z, X, y, X_test),
        "linear": _ridge(0 * z, X, y, X_test),
        "trees": trees,
    }


def _ridge(z: Array, X: Array, y: Array, X_test: Array) -> Array:
    """The penalised linear function of X that is best added to z."""
    if z.ndim == 1:
        return np.asarray(RidgeCV(np.geomspace(0.01, 1e4, 13)).fit(X, y - z).predict(X_test))
    # z comes in through frozen weights. A column of threes is a bias that is barely penalised.
    (n, k), centre = z.shape, X.mean(axis=0)
    H, H_test = (np.column_stack([np.full(len(A), 3.0), A - centre]) for A in (X, X_test))
    start = from_weights([np.eye(k, k + H.shape[1])], [np.zeros(k)], output="softmax")
    start = start.with_trainable(np.tile(np.arange(1 + k + H.shape[1]) > k, k))
    inputs = np.hstack([z, H])
    seen = [np.arange(n) % FOLDS != fold for fold in range(FOLDS + 1)] * len(PENALTIES)
    with warnings.catch_warnings(action="ignore"):  # a loud z looks like a raw column
        fits = train_many(
            [start] * len(seen),
            [inputs] * len(seen),
            [np.eye(k)[y.astype(int)]] * len(seen),
            loss="log",
            weight_decay=np.repeat(PENALTIES / (2 * n), FOLDS + 1),
            sample_weight=np.array(seen, dtype=float),
            max_iter=60,
            tol=1e-4,
        )
    held_out = [
        0.0 if rows.all() else error(fit.network.preactivation(inputs[~rows]), y[~rows])
        for fit, rows in zip(fits, seen, strict=True)
    ]
    best = np.reshape(held_out, (len(PENALTIES), -1)).sum(axis=1).argmin()
    return np.asarray(H_test @ fits[best * (FOLDS + 1) + FOLDS].network.weights[0][:, k:].T)


def _trees(X: Array, y: Array, X_test: Array, classes: int) -> Array:
    """Gradient boosting, for the number of rounds that cross-validation prefers."""
    options = {"min_samples_leaf": 3, "subsample": 0.7, "random_state": 0}

    def stages(rows: Mask, X_new: Array) -> list[Array]:
        if not classes:
            model = GradientBoostingRegressor(**options).fit(X[rows], y[rows])
            return list(model.staged_predict(X_new))
        present, rounds = np.unique(y[rows]).astype(int), 120 // classes
        odds = np.full((rounds, len(X_new), classes), 0.5 / len(y))  # no class is impossible
        if len(present) == 1:
            odds[:, :, present] += 1.0
        else:
            model = GradientBoostingClassifier(n_estimators=rounds, max_depth=2, **options)
            odds[:, :, present] += list(model.fit(X[rows], y[rows]).staged_predict_proba(X_new))
        return list(np.log(odds))

    folds = [np.arange(len(y)) % FOLDS == fold for fold in range(FOLDS)]
    held_out = [[error(stage, y[rows]) for stage in stages(~rows, X[rows])] for rows in folds]
    return stages(np.full(len(y), True), X_test)[int(np.sum(held_out, axis=0).argmin())]
