"""Any function of X can be the reference."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special

import growlib as gl
from growlib import certificates


@pytest.mark.parametrize(
    ("gives", "f", "shape"),
    [
        ("logits", lambda z: z, ()),
        ("probabilities", special.expit, ()),
        ("probabilities", lambda z: special.expit(np.column_stack([-z, z])), (2,)),
        ("probabilities", lambda z: np.eye(2)[1 * (z > 0)], (2,)),
    ],
)
def test_every_form_of_a_classifier_of_images(rng, gives, f, shape):
    X = rng.normal(size=(500, 2, 2))
    y, old = X[:, 0, 0] + 2 * X[:, 1, 1] > 0, gl.Reference(lambda X: f(X[:, 0, 0]), gives)
    result = gl.adapt(old, X[:80], y[:80], rng=0)
    assert result(X).shape == (500, *shape)
    assert 0 <= result(X).min() < result(X).max() <= 1
    assert certificates.held_out(result, X[80:], y[80:]).risk < 0.13
    assert certificates.improvement(old, result, X[80:], y[80:]).gain > 0.15
    with pytest.warns(UserWarning, match="made by adapt from"):
        certificates.held_out(result, X[40:], y[40:])


def lengths(texts):
    return [len(text) for text in texts]


def test_texts_with_and_without_features(rng):
    texts = [
        f"text {i} " + "a" * a + "b" * b for i, (a, b) in enumerate(rng.integers(20, size=(60, 2)))
    ]
    y = np.array([3 * len(text) + 5 * text.count("b") for text in texts])
    plain = gl.adapt(gl.Reference(lengths, "values"), texts, y, rng=0)
    assert "No units were added" in plain.reason
    assert b"text 1" not in pickle.dumps(plain)
    counted = gl.Reference(lengths, "values", lambda texts: [t.count("b") for t in texts])
    errors = [np.std(f(texts) - y) for f in (gl.adapt(counted, texts, y, rng=0), plain)]
    assert errors[0] < errors[1] / 10 < y.std() / 15


def test_categories_and_gaps_are_read_and_named(rng):
    X = pd.DataFrame({"isle": rng.choice(["A", "b", "c"], 200), "mass": rng.normal(size=200)})
    X["code"] = pd.Categorical(rng.choice([1, 2, 3], 200))
    X.loc[::5, "mass"] = np.nan
    y = 2 * (X.isle == "b") + 3 * X.mass.isna() + (X.code == 2)
    result = gl.adapt(gl.Reference(lambda X: np.zeros(len(X)), "values"), X[:80], y[:80], rng=0)
    np.testing.assert_allclose(result(X), y, atol=0.1)
    assert "'mass' being a gap" in result.reason
    assert np.isfinite(result(X.assign(isle="new"))).all()
    with pytest.raises(ValueError, match="another order"):
        result(X[["mass", "isle", "code"]])


def test_a_sparse_table_and_a_correction_that_is_saved_by_itself(rng, tmp_path):
    X = sparse.csr_array(1.0 * (rng.random((80, 12)) < 0.3))
    old = gl.Reference(lambda X: X @ np.ones(12), "values")
    result = gl.adapt(old, X, y := X @ np.arange(12.0), rng=0)
    gl.save(result.correction, tmp_path / "correction.npz")
    np.testing.assert_allclose(gl.load(tmp_path / "correction.npz")(result.inputs(X)), y, atol=0.3)
    with pytest.raises(AttributeError, match=r"take its \.correction"):
        _ = result.network


def test_bad_references_and_labels(rng):
    X, y = rng.normal(size=(10, 3)), np.arange(10) % 3
    for call, message in [
        (lambda: gl.adapt(np.sin, X, y), "wrap a function in gl.Reference"),
        (lambda: gl.Reference(X), "must be functions"),
        (lambda: gl.Reference(np.sin, "scores"), "unknown gives"),
        (lambda: gl.adapt(gl.Reference(np.sin), X, y), "gives='logits'"),
        (lambda: gl.adapt(gl.Reference(lambda X: X[0], "values"), X, y), "3 answers for 10 rows"),
        (lambda: gl.adapt(gl.Reference(np.sin, "logits"), X, y + 1), "from 0 to 2"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()


def test_the_lines_of_chapter_15_adapt_a_pytorch_module(rng):
    torch = pytest.importorskip("torch")
    chapter = json.loads(
        (Path(__file__).parents[2] / "book/15-when-growth-wins.ipynb").read_bytes()
    )
    [text] = [
        text for cell in chapter["cells"] if "torch.no_grad" in (text := "".join(cell["source"]))
    ]
    X = rng.normal(size=(300, 3))
    names = {"gl": gl, "torch": torch, "module": torch.nn.Linear(3, 3), "X_new": X[100:]}
    exec(
        text.split("```")[1].removeprefix("python"),
        names := names | {"X": X[:100], "y": X[:100].argmax(1)},
    )
    assert np.mean(names["probabilities"].argmax(axis=1) == X[100:].argmax(axis=1)) > 0.85
