import pickle

import numpy as np
import pytest

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import growlib as gl
from growlib.estimators import GrowingClassifier, GrowingRegressor, from_sklearn, labels
from growlib.estimators.labels import class_scores

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CENTRES = np.array([[2.0, 0.0], [0.0, 2.0], [-2.0, 0.0], [0.0, -2.0]])
NAMES = np.array(["east", "north", "west", "south"])
OPTIONS = {"hidden_layer_sizes": (8,), "solver": "lbfgs", "alpha": 0.1, "random_state": 0}


def blobs(classes, n, seed=0, shift=0.0):
    which = np.resize(classes, n)
    return CENTRES[which] + shift + np.random.default_rng(seed).normal(0, 0.4, (n, 2)), which


def wave(n, seed=0, slope=0.0):
    X = np.random.default_rng(seed).uniform(-1, 1, (n, 2))
    return X, np.sin(3 * X[:, 0]) + slope * X[:, 1]


def classifier(classes, names=NAMES):
    X, which = blobs(classes, 120, seed=1)
    return MLPClassifier(**OPTIONS).fit(X, names[which])


@pytest.fixture(scope="module")
def regressor():
    return MLPRegressor(activation="tanh", **OPTIONS).fit(*wave(200, seed=1))


@parametrize_with_checks([GrowingClassifier(), GrowingRegressor()])
@pytest.mark.slow
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_growth_keeps_the_reference_and_survives_saving(regressor, tmp_path):
    before = from_sklearn(regressor)
    model = GrowingRegressor(regressor, growth_only=True, random_state=0).fit(*wave(20, slope=1))
    X, y = wave(200, seed=2, slope=1)
    assert model.score(X, y) > 0.95 > 0.7 > regressor.score(X, y)
    assert from_sklearn(regressor) == before
    assert np.array_equal(model.network_.parameters[: before.n_parameters], before.parameters)
    assert not {"scratch"} & {step.kind for step in model.adaptation_.steps}
    gl.save(model.network_, tmp_path / "model.npz")
    assert np.array_equal(gl.load(tmp_path / "model.npz")(X), model.predict(X))
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_every_route_to_the_same_reference_gives_the_same_fit(regressor):
    model = GrowingRegressor(regressor, random_state=0)
    routes = [
        pickle.loads(pickle.dumps(clone(model))),
        GrowingRegressor(FrozenEstimator(regressor), random_state=0),
        GrowingRegressor(from_sklearn(regressor), random_state=0),
    ]
    X, y = wave(12, slope=1)
    assert {route.fit(X, y).network_ for route in routes} == {model.fit(X, y).network_}
    assert not hasattr(clone(model), "network_")


def test_a_search_over_a_pipeline_keeps_the_reference():
    X, which = blobs([0, 1, 2], 120)
    source = make_pipeline(StandardScaler(), MLPClassifier(**OPTIONS)).fit(X, NAMES[which])
    pipeline = make_pipeline(FrozenEstimator(source[0]), GrowingClassifier(source[1], False, 0))
    grid = {"growingclassifier__growth_only": [False, True]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise")
    X, which = blobs([0, 1], 12, seed=3)
    assert search.fit(X, NAMES[which]).predict(CENTRES[:3]).tolist() == NAMES[:3].tolist()


@pytest.mark.parametrize("names", [NAMES, NAMES.astype(object), np.array([7, -3, 100, 0])])
@pytest.mark.slow
def test_a_missing_class_is_kept_while_a_new_one_is_learnt(names):
    X, which = blobs([0, 1, 3], 45, shift=0.3)
    model = GrowingClassifier(classifier([0, 1, 2], names), random_state=0).fit(X, names[which])
    assert model.classes_.tolist() == sorted(names)
    assert model.predict(CENTRES + 0.3).tolist() == names.tolist()


def test_two_classes_grow_to_three_and_then_to_four():
    model = classifier([0, 2])
    for classes in ([0, 2, 1], [0, 2, 1, 3]):
        X, which = blobs(classes, 40)
        model = clone(GrowingClassifier(model, growth_only=True, random_state=0))
        X_test, expected = blobs(classes, 200, seed=2)
        assert model.fit(X, NAMES[which]).score(X_test, NAMES[expected]) > 0.95
        np.testing.assert_allclose(model.predict_proba(X), model.network_(X), atol=1e-12)


@pytest.mark.parametrize(("output", "units"), [("tanh", 1), ("logistic", 1), ("softmax", 3)])
@pytest.mark.parametrize("new", [[], ["b"], ["a", "z"]])
def test_rewriting_the_output_keeps_the_odds_of_the_old_classes(rng, output, units, new):
    network, X = gl.mlp([2, 4, units], output=output, rng=0), rng.normal(size=(50, 2))
    p = network(X) if output != "tanh" else (1 + network(X)) / 2
    p = p if units > 1 else np.column_stack([1 - p, p])
    known = np.array(["y", "c", "m"][: p.shape[1]])
    classes = np.array(sorted([*known, *new]))
    scores = class_scores(labels.with_classes(network, known, classes), X)
    odds = np.exp(scores[:, np.searchsorted(classes, known)])
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), p)
    assert np.array_equal(classes[scores.argmax(axis=1)], known[p.argmax(axis=1)])


@pytest.mark.parametrize(
    ("output", "given", "low", "high"),
    [
        ("tanh", None, -1, 1),
        ("logistic", None, False, True),
        ("tanh", [False, True], False, True),
        ("tanh", ["west", "east"], "west", "east"),
    ],
)
def test_the_labels_of_a_bare_network(output, given, low, high):
    network = gl.from_weights([[[2.0, 0.0]]], [[0.0]], output=output)
    X, _ = blobs([0], 5)
    model = GrowingClassifier(network, random_state=0, reference_classes=given).fit(X, [high] * 5)
    predicted = model.predict(CENTRES[[2, 0]]).tolist()
    assert predicted == [low, high]
    assert type(predicted[0]) is type(low)


def test_five_rows_with_one_example_of_a_class():
    X, which = blobs([0, 0, 1, 1, 2], 5)
    model = GrowingClassifier(classifier([0, 1, 2]), random_state=0).fit(X, NAMES[which])
    assert model.predict(CENTRES[:3]).tolist() == NAMES[:3].tolist()


@pytest.mark.parametrize("with_reference", [True, False])
def test_five_rows_with_a_constant_y(regressor, with_reference):
    model = GrowingRegressor(regressor if with_reference else None, random_state=0)
    model.fit(wave(5)[0], [7] * 5)
    np.testing.assert_allclose(model.predict(wave(50, seed=2)[0]), 7, atol=0.05)


def test_unscaled_constant_and_duplicated_features():
    def awkward(X):
        return np.column_stack([2000 + 1e6 * X[:, 0], 1e-6 * X[:, [1, 1]], np.full(len(X), 0.1)])

    (X, y), (X_test, y_test) = wave(60, slope=1), wave(200, seed=2, slope=1)
    model = GrowingRegressor(random_state=0).fit(awkward(X), 1e5 * y)
    assert model.score(awkward(X_test), 1e5 * y_test) > 0.95
    (X, y), (X_test, y_test) = blobs([0, 1, 2], 30), blobs([0, 1, 2], 200, seed=2)
    model = GrowingClassifier(random_state=0).fit(awkward(X), y)
    assert model.score(awkward(X_test), y_test) > 0.95


def test_more_features_than_rows(rng):
    weights, X = rng.normal(size=(2, 40)), rng.normal(size=(210, 40))
    y = 2 * X @ weights.T + 5
    model = GrowingRegressor(gl.from_weights([weights], [[0, 0]]), random_state=0)
    assert model.fit(X[:10], y[:10]).score(X[10:], y[10:]) > 0.95


def test_columns_are_never_silently_misread():
    pandas = pytest.importorskip("pandas")
    X, y = wave(8)
    frame = pandas.DataFrame(X, columns=["a", "b"])
    named, unnamed = (MLPRegressor(**OPTIONS).fit(columns, y) for columns in (frame, X))
    model = GrowingRegressor(named, random_state=0).fit(frame, y)
    for wrong, message in [
        (frame[["b", "a"]], "another order"),
        (frame.rename(columns={"b": "c"}), r"\['c'\] where the reference has \['b'\]"),
        (frame.assign(c=0), "3 features, but the reference reads 2"),
    ]:
        with pytest.raises(ValueError, match="feature names"):
            model.predict(wrong)
        for reference in (named, model, FrozenEstimator(named)):
            with pytest.raises(ValueError, match=message):
                GrowingRegressor(reference).fit(wrong, y)
    for reference, columns in [(named, X), (unnamed, frame)]:
        with pytest.warns(UserWarning, match="by position"):
            GrowingRegressor(reference, random_state=0).fit(columns, y)

    with pytest.raises(ValueError, match="another order"):
        model.fit(frame[["b", "a"]], y)
    with pytest.raises(NotFittedError):
        model.predict(frame[["b", "a"]])


def test_unsuitable_references_and_labels_are_refused(regressor):
    X, which = blobs([0, 1, 2], 6)
    softmax, named = gl.mlp([2, 3], output="softmax", rng=0), classifier([0, 1])
    for model, y, message in [
        (GrowingRegressor(np.sin), which, "gl.Reference"),
        (GrowingRegressor(MLPRegressor()), which, "not fitted"),
        (GrowingRegressor(GrowingRegressor()), which, "not fitted"),
        (GrowingRegressor(named), which, "needs a regressor"),
        (GrowingRegressor(softmax), which, "GrowingClassifier"),
        (GrowingRegressor(regressor), X, "a column for each output"),
        (GrowingRegressor(growth_only="no"), which, "True or False"),
        (GrowingClassifier(regressor), which, "needs a classifier"),
        (GrowingClassifier(gl.mlp([2, 1], rng=0)), which, "must end in a softmax"),
        (GrowingClassifier(softmax), which + 1, "pass reference_classes"),
        (GrowingClassifier(softmax, reference_classes=[0, 1]), which, "3 different labels"),
        (GrowingClassifier(softmax, reference_classes=[0, 1, 1]), which, "3 different labels"),
        (GrowingClassifier(named, reference_classes=[0, 1]), which, "leave it out"),
        (GrowingClassifier(named), which, "both strings"),
        (GrowingClassifier(), 0 * which, "only one class"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            model.fit(X, y)
