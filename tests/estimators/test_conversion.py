import numpy as np
import pytest

pytest.importorskip("sklearn")

from sklearn import linear_model
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import NotFittedError
from sklearn.neural_network import MLPClassifier, MLPRegressor

from growlib.estimators import from_sklearn

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("activation", ["identity", "logistic", "relu", "tanh"])
@pytest.mark.parametrize("hidden", [(), (4,), (5, 3, 4)])
def test_the_network_computes_what_the_mlp_does(rng, activation, hidden):
    X, fresh, Y = rng.normal(size=(30, 3)), rng.normal(0, 3, (50, 3)), rng.normal(size=(30, 3))
    options = {"hidden_layer_sizes": hidden, "activation": activation, "max_iter": 3}
    for y in (Y[:, 0], Y):
        mlp = MLPRegressor(**options, random_state=0).fit(X, y)
        np.testing.assert_allclose(from_sklearn(mlp)(fresh), mlp.predict(fresh), atol=1e-13)
    for y, columns in [(Y[:, 0] > 0, 1), (Y.argmax(axis=1), slice(None)), (Y > 0, slice(None))]:
        mlp = MLPClassifier(**options, random_state=0).fit(X, y)
        expected = mlp.predict_proba(fresh)[:, columns]
        np.testing.assert_allclose(from_sklearn(mlp)(fresh), expected, atol=1e-13)


def test_what_cannot_be_converted_is_refused(data):
    with pytest.raises(TypeError, match="found DummyRegressor"):
        from_sklearn(DummyRegressor().fit(*data))
    with pytest.raises(NotFittedError):
        from_sklearn(MLPRegressor())


@pytest.mark.skipif("loss" not in MLPRegressor().get_params(), reason="needs scikit-learn 1.7")
def test_an_exponential_output_is_refused(data):
    mlp = MLPRegressor(loss="poisson", max_iter=1).fit(data[0], np.abs(data[1]))
    with pytest.raises(ValueError, match="'exp'"):
        from_sklearn(mlp)


@pytest.mark.parametrize(
    "model",
    [
        linear_model.LassoLars(0.01),
        linear_model.Lars(),
        linear_model.ARDRegression(),
        linear_model.OrthogonalMatchingPursuit(),
        linear_model.QuantileRegressor(alpha=0),
        linear_model.TheilSenRegressor(max_subpopulation=50, random_state=0),
        linear_model.TweedieRegressor(power=0),
    ],
)
def test_any_linear_regression_is_converted(model, data):
    X, y = 1000 * data[0] + 5000, 1e6 * data[1]
    np.testing.assert_allclose(from_sklearn(model.fit(X, y))(X), model.predict(X))


def test_any_classifier_whose_probabilities_are_a_softmax_is_converted(rng):
    X = rng.normal(size=(60, 3))
    two = linear_model.SGDClassifier(loss="log_loss", random_state=0).fit(X, X[:, 0] > 0).sparsify()
    np.testing.assert_allclose(from_sklearn(two)(X), two.predict_proba(X)[:, 1], atol=1e-12)
    three = LinearDiscriminantAnalysis().fit(X, X.argmax(axis=1))
    np.testing.assert_allclose(from_sklearn(three)(X), three.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize(
    ("model", "classes", "message"),
    [
        (linear_model.SGDClassifier("log_loss", fit_intercept=False), 3, "against the rest"),
        (linear_model.SGDClassifier("modified_huber", fit_intercept=False), 2, "not a softmax"),
        (linear_model.RidgeClassifier(), 2, "no probabilities"),
        (linear_model.PoissonRegressor(fit_intercept=False), 3, "does not predict X @"),
    ],
)
def test_a_model_that_only_looks_linear_is_refused(rng, model, classes, message, scale):
    X = rng.normal(size=(60, 3))
    with np.errstate(all="ignore"):
        model.fit(scale * X, X[:, :classes].argmax(axis=1))
    with pytest.raises(ValueError, match=message):
        from_sklearn(model)
