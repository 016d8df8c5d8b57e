"""A network that learned from a data frame keeps its columns, and checks them."""

import pickle

import numpy as np
import pandas as pd
import pytest

import growlib as gl

X = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2)), columns=["âge", "mass"])
Y = np.sign(X.mass.to_numpy())
BLANK = gl.mlp([2, 2, 1], output="tanh", rng=0)
LEARNERS = {
    "train": lambda: gl.train(BLANK, X, Y, max_iter=2),
    "train_many": lambda: gl.train_many([BLANK], [X], [Y], max_iter=2)[0],
    "adapt": lambda: gl.adapt(BLANK, X, Y, growth_only=True, rng=0),
    "greedy": lambda: gl.greedy.approximate(X, Y, 1, rng=0),
    "width": lambda: gl.sizing.choose_width(X, Y, [1], max_iter=2, rng=0),
    "noise": lambda: gl.sizing.train_with_noise(BLANK, X, Y, 0.1, max_iter=2, rng=0),
    "prune": lambda: gl.pruning.prune(BLANK, X, Y, 7),
    "cascade": lambda: gl.synthesis.cascade_correlation(X, Y, rng=0),
}


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_names_survive_growing_saving_and_pickling(learner, tmp_path):
    network = gl.grow_naive_depth(gl.grow_breadth(LEARNERS[learner]().network.freeze(), rng=0))
    gl.save(network, tmp_path / "model.npz")
    network = pickle.loads(pickle.dumps(gl.load(tmp_path / "model.npz")))
    assert np.array_equal(network(X), network(X.to_numpy()))
    with pytest.raises(ValueError, match="another order"):
        network(X[["mass", "âge"]])


def test_whatever_reads_a_frame_checks_it():
    named, swapped = BLANK.named_after(X), X[["mass", "âge"]]
    for call in [
        lambda: gl.train(named, swapped, Y),
        lambda: gl.train(BLANK, X, Y, validation=(swapped, Y)),
        lambda: gl.adapt(named, swapped, Y),
        lambda: gl.certificates.held_out(named, swapped, Y),
    ]:
        with pytest.raises(ValueError, match="another order"):
            call()
    with pytest.raises(ValueError, match=r"\['kg'\] where the network has \['mass'\]"):
        named(X.rename(columns={"mass": "kg"}))


def test_numbered_columns_are_positions():
    assert BLANK.named_after(pd.DataFrame(X.to_numpy())).columns is None
