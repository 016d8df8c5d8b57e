"""No file or pickle of a model holds anything for each row."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import growlib as gl
from growlib import certificates, tasks
from growlib.estimators import GrowingClassifier
from growlib.network.provenance import keys_of
from growlib.rows import row_hashes

X, y = tasks.sample(tasks.half_disc, 60, rng=3)  # the sample of the released files
BLANK, TESTS = gl.mlp([2, 2, 1], output="tanh", rng=0), Path(__file__).parents[1]


def traces(stored):
    """How many rows of X, or of their hashes, stand in these bytes."""
    forms = zip(keys_of(row_hashes(X)), X[:, 0], X[:, 0].astype("f4"), strict=True)
    return sum(any(form.tobytes() in stored for form in row) for row in forms)


def test_no_result_pickles_its_rows(tmp_path):
    fit = gl.train(BLANK, X, y, max_iter=3)
    foreign = certificates.trained_on(LogisticRegression().fit(X, y > 0), X)
    for result in [
        fit,
        gl.adapt(BLANK, X, y, rng=0),
        gl.synthesis.boost(X, y, rounds=1, rng=0),
        gl.greedy.approximate(X, y, 2, rng=0),
        certificates.split(lambda X, y: gl.train(BLANK, X, y, max_iter=3), X, y, rng=0),
        GrowingClassifier(foreign, growth_only=True, random_state=0).fit(X, y > 0),
    ]:
        assert traces(pickle.dumps(result)) == 0
    gl.save(fit.network, tmp_path / "model.npz")
    assert traces((tmp_path / "model.npz").read_bytes()) == 0
    assert len(copy.deepcopy(fit).network.seen[0].keys) == 60


def test_released_files_lose_their_keys_when_stored_again_but_know_their_sample(tmp_path):
    old_file = TESTS / "models/version-3-adapted.npz"
    old_pickle, _ = pickle.loads((TESTS / "released/c32e827.pickle").read_bytes())["network"]
    assert traces(old_file.read_bytes()) == traces(old_pickle) == 60
    for network in (gl.load(old_file), pickle.loads(old_pickle)):
        gl.save(network, new_file := tmp_path / "model.npz")
        assert traces(new_file.read_bytes()) == traces(pickle.dumps(network)) == 0
        for model, rows in [(network, slice(20)), (gl.load(new_file), np.arange(60).repeat(2))]:
            with pytest.warns(UserWarning, match="nothing is certified"):
                assert certificates.held_out(model, X[rows], y[rows]).risk == 1


def test_a_sample_of_a_few_rows_leaves_no_digest(tmp_path):
    network = BLANK.fitted_to(X[:1], X[:3].repeat(20, axis=0), X)
    gl.save(network, tmp_path / "model.npz")
    for stored in (gl.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(network))):
        assert [seen.rows for seen in stored.seen] == [60]
    assert network.seen[0].digest.encode() not in pickle.dumps(network)
