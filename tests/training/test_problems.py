"""Training data as people really pass it, good and bad."""

import numpy as np
import pandas as pd
import pytest

import growlib as gl

X = np.array([[0.0, 1], [2, -1], [3, 0], [-2, 2], [1, 1]])
y = np.array([1.0, 0, 1, 0, 0])
FORMS = {
    "lists": lambda a: a.tolist(),
    "integers": lambda a: a.astype(int),
    "float32": lambda a: a.astype(np.float32),
    "objects": lambda a: a.astype(object),
    "Fortran order": np.asfortranarray,
    "columns": lambda a: a.reshape(5, -1),
    "DataFrame": pd.DataFrame,
    "nullable DataFrame": lambda a: pd.DataFrame(a, index=[9, 7, 5, 3, 1]).astype("Int64"),
    "Series": lambda a: pd.Series(a) if a.ndim == 1 else a,
    "booleans": lambda a: a.astype(bool) if a.ndim == 1 else a,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_clean_result(net, form):
    clean = gl.train(net, X, y, max_iter=10).network
    assert gl.train(net, form(X), form(y), max_iter=10).network == clean
    assert gl.train_many([net], [form(X)], [form(y)], max_iter=10)[0].network == clean
    assert net(form(X)).tolist() == net(X).tolist()


def test_training_leaves_the_callers_arrays_alone(net):
    ours = [X.copy(), y.copy(), np.arange(5.0)]
    gl.train(net, ours[0], ours[1], sample_weight=ours[2], max_iter=3)
    assert [a.tolist() for a in ours] == [X.tolist(), y.tolist(), [0, 1, 2, 3, 4]]


def with_value(array, index, value):
    array = array.astype(object)
    array[index] = value
    return array


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X": with_value(X, (3, 1), np.nan)}, r"X contains NaN at index \[3, 1\]"),
        ({"X": with_value(X, (3, 1), None)}, "X contains NaN"),
        ({"X": with_value(X, (3, 1), pd.NA)}, "X must hold real numbers, none missing"),
        ({"X": with_value(X, (3, 1), "red")}, "X must hold real numbers.*red"),
        ({"y": with_value(y, 2, np.inf)}, r"y contains infinity at index \[2\]"),
        ({"y": np.ma.masked_equal(y, 1)}, "masked"),
        ({"y": y.astype(int).astype("datetime64[D]")}, "datetime"),
        ({"X": X * 1j}, "complex"),
        ({"X": [[1, 2], [3]]}, "rows of equal length"),
        ({"X": X[:0], "y": y[:0]}, "X is empty"),
        ({"X": X.T}, r"X has shape \(2, 5\), but needs shape \(n, 2\)"),
        ({"y": y[:4]}, "X has 5 rows but y has 4"),
        ({"y": X}, r"y has shape \(5, 2\)"),
        ({"loss": "mae"}, "unknown loss 'mae'; choose from 'mse', 'log'"),
        ({"optimizer": "adam"}, "unknown optimizer 'adam'"),
        ({"network": gl.mlp([2, 3, 1]).freeze()}, "nothing to train"),
        ({"network": gl.mlp([2, 3, 1], "step")}, "through a step unit"),
        ({"network": gl.mlp([2, 3, 1], output="step")}, "through a step unit"),
        ({"network": gl.mlp([2, 3, 1], kind="product")}, "positive inputs"),
        ({"loss": "log"}, "needs a 'tanh', 'logistic' or 'softmax' output"),
        ({"network": gl.mlp([2, 1], output="tanh"), "loss": "log"}, r"sign.*row 1 is \[0.0\]"),
        ({"network": gl.mlp([2, 1], output="logistic"), "loss": "log", "y": -y}, "0 or 1"),
        ({"network": gl.mlp([2, 2], output="softmax"), "loss": "log"}, "one-hot"),
        ({"network": gl.mlp([2, 2], output="softmax"), "loss": "log", "y": X}, "one-hot"),
        ({"weight_decay": -1}, "weight_decay must be finite and not negative"),
        ({"weight_decay": np.nan}, "weight_decay must be finite"),
        ({"max_iter": -1}, "max_iter must be at least 0"),
        ({"restarts": 1.5}, "restarts must be a whole number"),
        ({"anchor": [0, 0]}, r"anchor has shape \(2,\)"),
        ({"anchor": gl.mlp([2, 1])}, "needs the structure"),
        ({"sample_weight": [1, 1]}, "2 values for 5 samples"),
        ({"sample_weight": 0 * y}, "all zero"),
        ({"validation": X}, "validation must be a pair"),
        ({"validation": (X, y[:2])}, "in validation: X has 5 rows"),
    ],
)
def test_bad_input_names_its_cause(net, changes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gl.train(**({"network": net, "X": X, "y": y} | changes))


CLASSIFIER = gl.mlp([2, 1], output="tanh", rng=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda y: gl.train(CLASSIFIER, X, y, loss="log"),
        lambda y: gl.train(CLASSIFIER, X, 2 * y - 3, loss="log", validation=(X, y)),
        lambda y: gl.train_many([CLASSIFIER], [X], [y], loss="log"),
        lambda y: gl.loss_and_gradient(CLASSIFIER, X, y, loss="log"),
        lambda y: gl.adapt(CLASSIFIER, X, y, loss="log"),
        lambda y: gl.starts.tiny(CLASSIFIER, X, y, loss="log"),
        lambda y: gl.pruning.prune(CLASSIFIER, X, y, 2, loss="log"),
        lambda y: gl.sizing.choose_width(X, y, output="tanh", loss="log"),
    ],
)
def test_the_labels_1_and_2_are_not_read_as_one_class(call):
    with pytest.raises(ValueError, match="all one class"):
        call(np.array([1, 2, 1, 2, 2]))


def test_part_of_a_signed_sample_may_have_one_sign():
    def results(y):
        options = {"loss": "log", "max_iter": 5}
        one = gl.train(CLASSIFIER, X, y, validation=(X[1:], y[1:]), **options)
        [many] = gl.train_many([CLASSIFIER], [X], [y], validation=[(X[1:], y[1:])], **options)
        choice = gl.sizing.choose_width(X, y, [1], folds=2, output="tanh", rng=0, **options)
        return [*one.validation_history, *many.validation_history, *choice.scores]

    signed = np.array([-0.5, 1, 2, 3, 4])
    assert results(signed) == results(np.sign(signed))
