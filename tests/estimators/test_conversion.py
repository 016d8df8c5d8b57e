import numpy as np
import pytest

pytest.importorskip("sklearn")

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
