"""Forests, boosted trees and other models that cannot be written as a network."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import recall_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from test_estimators import CENTRES, NAMES, blobs, wave

from growlib import certificates
from growlib.estimators import GrowingClassifier, GrowingRegressor


def table(n, seed, shift=0.0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"mass": rng.normal(4000 + shift, 500, n), "isle": rng.choice(["A", "b"], n)})
    y = 1 * (X.mass + 400 * (X.isle == "A") > 4200 + shift)
    return X.assign(mass=X.mass.mask(np.arange(n) % 17 == 0), isle=X.isle.astype("category")), y


def boosted(name):
    if name == "xgboost":
        return pytest.importorskip(name).XGBClassifier(n_estimators=20, enable_categorical=True)
    if name == "lightgbm":
        return pytest.importorskip(name).LGBMClassifier(n_estimators=20, verbose=-1)
    if name == "histograms":
        return ensemble.HistGradientBoostingClassifier(max_iter=20)
    encode = make_column_transformer((OneHotEncoder(), ["isle"]), remainder="passthrough")
    return make_pipeline(encode, DecisionTreeClassifier(random_state=0))  # it answers 0 or 1


@pytest.mark.parametrize("name", ["xgboost", "lightgbm", "histograms", "pipeline"])
def test_trees_with_categories_and_gaps(name):
    old, (X, y) = boosted(name).fit(*table(300, 0)), table(300, 2, 700)
    model = GrowingClassifier(old, random_state=0).fit(*table(60, 1, 700))
    assert model.score(X, y) > 0.87 > 0.7 > old.score(X, y)
    assert "mass" in model.adaptation_.reason or name == "pipeline"
    old.fit(X, 1 - y)
    assert pickle.loads(pickle.dumps(model)).score(X, y) > 0.87
    with pytest.warns(UserWarning, match="made by adapt from these 60 rows"):
        certificates.held_out(model, *table(60, 1, 700))


@pytest.mark.parametrize(
    "old",
    [
        ensemble.RandomForestClassifier(20, random_state=0),
        SVC(),
        linear_model.SGDClassifier("log_loss", random_state=0),
    ],
)
def test_a_class_is_kept_and_one_is_added_and_the_result_can_be_adapted_again(old):
    X, which = blobs([0, 1, 2], 90)
    old.fit(X, NAMES[which])
    X, which = blobs([0, 1, 3], 45, seed=1)
    model = GrowingClassifier(old, random_state=0).fit(X, NAMES[which])
    X, which = blobs([0, 1, 2, 3], 12, seed=2)
    for adapted in (model, GrowingClassifier(model, random_state=0).fit(X, NAMES[which])):
        assert adapted.predict(CENTRES).tolist() == NAMES.tolist()


@pytest.mark.parametrize(
    "old",
    [
        ensemble.GradientBoostingRegressor(random_state=0),
        linear_model.PoissonRegressor(),
        TransformedTargetRegressor(func=np.log, inverse_func=np.exp),
    ],
)
def test_any_regressor(old):
    X, y = wave(200)
    (X_new, y_new), (X_test, y_test) = wave(50, 1, slope=1), wave(200, 2, slope=1)
    model = GrowingRegressor(old.fit(X, y + 2), random_state=0, progress=False).fit(X_new, y_new)
    assert model.score(X_test, y_test) > 0.95


def test_a_pipeline_of_texts(rng):
    def reviews(good, bad, n):
        y = np.arange(n) % 2
        return [f"{rng.choice([bad, good][c])} thing{rng.integers(50)}" for c in y], y

    old = make_pipeline(TfidfVectorizer(), MultinomialNB())
    old.fit(*reviews(["fine", "long"], ["poor", "cold"], 100))
    new = ["fine", "cold"], ["poor", "long"]
    model = GrowingClassifier(old, random_state=0).fit(*reviews(*new, 40))
    assert model.score(*reviews(*new, 100)) > 0.95


def test_class_weights_find_more_of_a_rare_class(rng):
    X = rng.normal(size=(2000, 2))
    y = np.where(X[:, 0] + rng.normal(size=2000) > 2, "ill", "well")
    old = ensemble.RandomForestClassifier(20, random_state=0).fit(X[:300], y[:300])
    plain, *weighted = (
        GrowingClassifier(old, random_state=0, class_weight=weights).fit(X[300:500], y[300:500])
        for weights in (None, "balanced", {"ill": 12})
    )
    recalls = [
        recall_score(y[500:], m.predict(X[500:]), pos_label="ill") for m in (plain, *weighted)
    ]
    assert min(recalls[1:]) > 0.55 > 0.3 > recalls[0]
    with pytest.raises(ValueError, match="names none of the labels"):
        GrowingClassifier(old, class_weight={1: 12}).fit(X[:50], y[:50])
