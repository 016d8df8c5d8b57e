import numpy as np
import pandas as pd
import pytest

import growlib as gl
from growlib.training import training


@pytest.fixture
def batch(rng):
    Xs = rng.uniform(-1, 1, (6, 25, 2))
    return [gl.mlp([2, 3, 1], rng=rng) for _ in Xs], Xs, np.sin(2 * Xs[..., 0]) * Xs[..., 1]


def assert_same(fits, others):
    assert [fit.network for fit in fits] == [fit.network for fit in others]
    assert [fit.history.tolist() for fit in fits] == [fit.history.tolist() for fit in others]
    assert [fit.status for fit in fits] == [fit.status for fit in others]


@pytest.mark.parametrize("optimizer", ["lbfgs", "cg", "lm"])
def test_a_batch_gives_exactly_what_a_loop_gives(batch, optimizer, rng):
    nets, Xs, ys = batch
    each = {
        "weight_decay": [1, 0.1, 0.01, 1e-3, 1e-4, 0],
        "anchor": nets[::-1],
        "sample_weight": rng.random((6, 25)),
        "rng": range(6),
    }
    shared = {"optimizer": optimizer, "max_iter": 80, "restarts": 1}
    fits = gl.train_many(nets, Xs, ys, **each, **shared)
    assert len({fit.n_iter for fit in fits}) > 2, (
        "networks should leave the batch at different times"
    )
    loop = [
        gl.train(nets[i], Xs[i], ys[i], **{name: each[name][i] for name in each}, **shared)
        for i in range(6)
    ]
    assert_same(fits, loop)


def test_each_network_stops_early_on_its_own_data(batch, rng):
    nets, Xs, ys = batch
    pairs = [(X[::2], y[::2] + 0.3 * rng.normal(size=13)) for X, y in zip(Xs, ys, strict=True)]
    loop = [gl.train(nets[i], Xs[i], ys[i], validation=pairs[i], patience=5) for i in range(6)]
    assert_same(gl.train_many(*batch, validation=pairs, patience=5), loop)


def test_frozen_values_may_differ_between_networks(batch):
    nets, Xs, ys = batch
    grown = [gl.grow_depth(net.freeze(), rng=0) for net in nets]
    loop = [gl.train(grown[i], Xs[i], ys[i], max_iter=30) for i in range(6)]
    assert_same(gl.train_many(grown, Xs, ys, max_iter=30), loop)


def test_one_anchor_and_one_set_of_weights_can_be_shared(batch, rng):
    anchor, weights = rng.normal(size=13), rng.random(25)
    options = {"weight_decay": 0.1, "max_iter": 10}
    assert_same(
        gl.train_many(*batch, anchor=anchor, sample_weight=weights, **options),
        gl.train_many(*batch, anchor=[anchor] * 6, sample_weight=[weights] * 6, **options),
    )


def test_the_size_of_a_batch_does_not_matter(batch, monkeypatch):
    together = gl.train_many(*batch, max_iter=30)
    monkeypatch.setattr(training, "BATCH_BYTES", 25_000)
    assert_same(gl.train_many(*batch, max_iter=30), together)


@pytest.mark.parametrize("optimizer", ["lbfgs", "cg", "lm"])
def test_a_diverging_network_leaves_the_others_alone(batch, optimizer):
    nets, Xs, ys = batch
    nets, Xs, ys = nets * 2, np.tile(Xs, (2, 1, 1)), np.tile(ys, (2, 1))
    clean = gl.train_many(nets, Xs, ys, optimizer=optimizer, max_iter=30)
    ys[0] *= 1e200
    fits = gl.train_many(nets, Xs, ys, optimizer=optimizer, max_iter=30)
    assert [fit.diverged for fit in fits] == [True] + [False] * 11
    assert_same(fits[1:], clean[1:])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda n, X, y: ([], [], []), "networks is empty"),
        (lambda n, X, y: (n[0], X, y), "list of networks"),
        (lambda n, X, y: (n, X[0], y[0]), "Xs has 25 entries for 6 networks"),
        (lambda n, X, y: ([*n[:5], gl.mlp([2, 4, 1])], X, y), "one structure.*network 5"),
        (lambda n, X, y: ([*n[:5], n[5].with_trainable(np.arange(13) > 0)], X, y), "mask.*5"),
        (lambda n, X, y: (n, [*X[:5], X[5, :9]], [*y[:5], y[5, :9]]), "network 5 has 9 rows"),
        (lambda n, X, y: (n, X, [*y[:5], y[5] * np.nan]), "network 5: y contains NaN"),
    ],
)
def test_bad_batches_name_their_cause(batch, change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gl.train_many(*change(*batch))


W = np.linspace(1, 2, 25)


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("weight_decay", np.array(0.1), 0.1),
        ("weight_decay", (0.1 * i for i in range(6)), [0.1 * i for i in range(6)]),
        ("sample_weight", W[:, None], W),
        ("sample_weight", pd.DataFrame(W), W),
        ("sample_weight", pd.DataFrame([W] * 6), W),
        ("sample_weight", W > 1.5, 1.0 * (W > 1.5)),
        ("sample_weight", [None] + [W] * 5, [np.ones(25)] + [W] * 5),
    ],
)
def test_options_are_read_as_meant(batch, name, given, meant):
    assert_same(*(gl.train_many(*batch, max_iter=5, **{name: value}) for value in (given, meant)))


def test_the_keys_of_a_dict_are_not_taken_for_values(batch):
    with pytest.raises(TypeError, match="a dict is not"):
        gl.train_many(*batch, weight_decay=dict.fromkeys(range(6), 0.1))
