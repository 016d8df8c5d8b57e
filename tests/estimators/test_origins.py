"""A network knows if it reads a pipeline's output or an encoder's, and refuses other inputs."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import growlib as gl
from growlib import tasks
from growlib.estimators import GrowingClassifier, GrowingRegressor
from growlib.features import Origin, with_origin
from growlib.tasks import sentiment

pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize("scaler", [StandardScaler, MinMaxScaler])
@pytest.mark.parametrize("load", [load_breast_cancer, load_diabetes])
@pytest.mark.parametrize("form", ["default", "pandas"])
def test_a_network_from_a_pipeline_refuses_the_raw_table(scaler, load, form, tmp_path):
    X, y = load(as_frame=True, return_X_y=True)
    old = make_pipeline(scaler().set_output(transform=form), Ridge()).fit(X[:300], y[:300])
    model = GrowingRegressor(old, growth_only=True, random_state=0).fit(X[300:330], y[300:330])
    gl.save(model.network_, tmp_path / "model.npz")
    network = gl.load(tmp_path / "model.npz")
    assert f"reads the output of {scaler.__name__}" in repr(network)
    for raw in (X, X.to_numpy()):
        with pytest.raises(ValueError, match="looks like the raw table"):
            network(raw)
        with pytest.raises(ValueError, match="looks like the raw table"):
            GrowingRegressor(network).fit(raw, y)
    prepared = np.asarray(old[0].transform(X))
    np.testing.assert_allclose(network(prepared), model.predict(X))
    np.testing.assert_allclose([network(row[None])[0] for row in prepared], model.predict(X))


def test_a_head_refuses_the_embeddings_of_another_encoder(tmp_path):
    X, y = (values[:30] for values in (sentiment.load("films").X, sentiment.load("films").y))
    other = with_origin(np.array(X), Origin("embeddings by another", (0.5,) * 16))
    renamed = with_origin(np.array(X), replace(X.origin, name="embeddings by a folder"))
    blank = gl.mlp([384, 1], output="logistic", rng=0)
    classifier = GrowingClassifier(blank, True, 0).fit(X, y)
    for head in [
        gl.train(blank, X, y, loss="log", max_iter=2).network,
        gl.adapt(blank, X[np.arange(30)], y, growth_only=True, rng=0).network,
        classifier.network_,
    ]:
        gl.save(gl.grow_breadth(head, rng=0), tmp_path / "head.npz")
        loaded = gl.load(tmp_path / "head.npz")
        assert "reads embeddings by Xenova/all-MiniLM-L6-v2" in repr(loaded)
        assert np.array_equal(loaded(renamed), loaded(np.array(X)))
        for read in (loaded, classifier.predict, lambda X, h=loaded: gl.adapt(h, X, y)):
            with pytest.raises(ValueError, match="but X holds embeddings by another"):
                read(pickle.loads(pickle.dumps(other)))
    assert type(X * 2) is np.ndarray


def test_every_step_of_adapt_keeps_the_columns_and_labels(rng):
    X = pd.DataFrame(rng.uniform(-1, 1, (60, 2)), columns=["age", "mass"])
    reference = replace(gl.mlp([2, 3, 1], output="tanh", rng=0), labels=("no", "yes"))
    result = gl.adapt(reference, X, np.sign(X.age * X.mass), blend=False, rng=0)
    assert "scratch" in [step.kind for step in result.steps]
    for network in [result.network, *(step.network for step in result.steps)]:
        assert (network.columns, network.labels) == (("age", "mass"), ("no", "yes"))
    assert repr(result.network).endswith("; reads age, mass)")


def test_a_released_recipe_predicts_the_same_and_its_network_refuses_the_raw_table():
    model, expected = pickle.loads((RELEASED / "c32e827-recipe.pickle").read_bytes())
    a, b = tasks.grid(3).T
    raw = pd.DataFrame(
        {"isle": np.where(a > 0, "Dream ", "biscoe"), "month": np.where(b > 0, "01", "02")}
    )
    np.testing.assert_allclose(model.predict_proba(raw), expected)
    with pytest.raises(ValueError, match="output of FunctionTransformer, then OneHotEncoder"):
        model.network_(raw)
