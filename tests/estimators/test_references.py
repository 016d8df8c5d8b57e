"""What users really have: pipelines, searches, linear models, and wrappers that recode labels."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from test_estimators import CENTRES, NAMES, OPTIONS, blobs, classifier

import growlib as gl
from growlib.estimators import GrowingClassifier, GrowingRegressor, baselines, from_sklearn

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def table(n, seed, shift=0.0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"mass": rng.normal(4000 + shift, 500, n), "isle": rng.choice(["A", "b"], n)})
    y = np.where(X.mass + 400 * (X.isle == "A") > 4200 + shift, "male", "female")
    return X.assign(mass=X.mass.mask(np.arange(n) % 17 == 0)), y


@pytest.mark.slow
@pytest.mark.parametrize("last", [MLPClassifier(**OPTIONS), LogisticRegression()])
def test_a_search_over_a_pipeline_takes_raw_frames_and_is_never_refitted(last):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    prepare = make_column_transformer(
        (numbers, ["mass"]), (OneHotEncoder(), ["isle"]), sparse_threshold=1
    )
    search = GridSearchCV(make_pipeline(prepare, "passthrough", last), {}, cv=2).fit(*table(200, 0))
    before, (X, y) = pickle.dumps(search), table(300, 2, 700)
    model = GrowingClassifier(search, random_state=0).fit(*table(40, 1, 700), np.full(40, 2))
    assert model.score(X, y) > 0.87 > 0.7 > search.score(X, y)
    assert pickle.dumps(search) == before
    assert np.array_equal(model.predict(X[["isle", "mass"]]), model.predict(X))
    assert GrowingClassifier(model, True, 0).fit(X[:10], y[:10]).score(X, y) > 0.8


@pytest.mark.parametrize("model", [LinearRegression(fit_intercept=False), Ridge(), Lasso(0.01)])
@pytest.mark.parametrize("shape", [(20,), (20, 2)])
def test_a_linear_regression_is_converted_exactly(rng, model, shape):
    X = rng.normal(size=(20, 3))
    np.testing.assert_allclose(
        from_sklearn(model.fit(X, rng.normal(size=shape)))(X), model.predict(X)
    )


@pytest.mark.parametrize("k", [2, 3])
def test_a_logistic_regression_is_converted_exactly(k):
    X, which = blobs(range(k), 30)
    network = from_sklearn(model := LogisticRegression().fit(X, NAMES[which]))
    np.testing.assert_allclose(network(X), model.predict_proba(X)[:, 1 if k == 2 else slice(None)])
    assert network.labels == tuple(model.classes_)


def test_a_weight_of_zero_drops_a_row(rng):
    X = rng.normal(size=(12, 1))
    model = GrowingRegressor(LinearRegression().fit(X, X[:, 0]), True, 0)
    model.fit(X, X[:, 0] + np.arange(12) % 2 * 50 + 1, sample_weight=1 - np.arange(12) % 2)
    np.testing.assert_allclose(model.predict(X), X[:, 0] + 1, atol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("names", [NAMES, np.array([1, 2, 3]), np.array([30, 10, 20])])
def test_codes_are_refused_with_a_cure_that_works(names):
    reference, (X, which) = classifier([0, 1, 2], names), blobs([0, 1, 2], 12)
    model, y = GrowingClassifier(reference, True, 0), names[which]
    for wrapped in (
        lambda: cross_val_predict(model, X, y, cv=2, method="predict_proba"),
        lambda: VotingClassifier([("a", model)]).fit(X, y),
        lambda: StackingClassifier([("a", model)], cv=2).fit(X, y),
    ):
        with pytest.raises(ValueError, match=r"recode.*reference_classes=\[0, 1, 2\]"):
            wrapped()
    voter = VotingClassifier([("a", model.set_params(reference_classes=[0, 1, 2]))], voting="soft")
    assert voter.fit(X, y).predict(CENTRES[:3]).tolist() == names[:3].tolist()


@pytest.mark.parametrize(
    ("keep", "scorers"), [(True, ["accuracy", "f1_macro"]), (False, ["neg_log_loss", "roc_auc"])]
)
def test_scorers_when_y_lacks_a_class(keep, scorers):
    X, which = blobs([0, 2], 12)
    model = GrowingClassifier(classifier([0, 1, 2]), True, 0, keep_classes=keep).fit(
        X, NAMES[which]
    )
    assert len(model.classes_) == 2 + keep
    for name in scorers:
        best = 0 if name == "neg_log_loss" else 1
        assert get_scorer(name)(model, X, NAMES[which]) == pytest.approx(best, abs=0.1)


def test_a_reference_fitted_on_one_hot_rows_is_named():
    X, which = blobs([0, 1, 2], 30)
    with pytest.raises(ValueError, match="one-hot"):
        GrowingClassifier(MLPClassifier(**OPTIONS).fit(X, np.eye(3)[which])).fit(X, which)


@pytest.mark.slow
def test_a_new_class_is_learned_from_its_own_examples_and_survives_saving(tmp_path):
    X, which = blobs([3], 8)
    model = GrowingClassifier(classifier([0, 1, 2]), random_state=0).fit(X, NAMES[which])
    X, which = blobs([0, 1, 2, 3], 400, seed=2)
    right = model.predict(X) == NAMES[which]
    assert min(right[which == c].mean() for c in range(4)) > 0.85
    gl.save(model.network_, tmp_path / "model.npz")
    again = GrowingClassifier(gl.load(tmp_path / "model.npz"), True, 0).fit(X[:8], NAMES[which[:8]])
    assert again.predict(CENTRES).tolist() == NAMES.tolist()


@pytest.mark.parametrize("output", ["linear", "logistic"])
def test_the_baselines_win_where_they_should(rng, output):
    X, reference = rng.normal(size=(600, 3)), gl.mlp([3, 4, 1], output=output, scale=2, rng=0)
    for winner, z in [
        ("correction", reference.preactivation(X) + 2 * X[:, 0]),
        ("trees", 6.0 * (np.abs(X[:, 1]) > 0.7) - 3),
    ]:
        y = z if output == "linear" else (z + rng.logistic(size=600) > 0).astype(int)
        found = baselines.simple_methods(reference, X[:100], y[:100], X[100:])
        assert min(found, key=lambda name: baselines.error(found[name], y[100:])) == winner


def test_codes_that_shift_because_a_class_is_absent_are_refused():
    reference, (X, y) = LogisticRegression().fit(*blobs([0, 1, 2], 30)), blobs([0, 2], 12)
    with pytest.raises(ValueError, match=r"takes those rows for \[0, 2\]"):
        VotingClassifier([("a", GrowingClassifier(reference))]).fit(X, y)
    cured = GrowingClassifier(reference, True, 0, reference_classes=[0, 2, 1], keep_classes=False)
    assert VotingClassifier([("a", cured)], voting="soft").fit(X, y).score(X, y) == 1
    assert GrowingClassifier(reference, True, 0).fit(*blobs([0, 1], 12)).classes_.size == 3
