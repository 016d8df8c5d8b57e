from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import growlib as gl
from growlib import bounds, capacity

CONTROL = gl.mlp([2, 10, 1], output="tanh", rng=0)
GROWN = gl.grow_depth(gl.grow_breadth(CONTROL.freeze(), 2, rng=0), 1, rng=0)


def test_the_half_disc_networks_in_one_call():
    table = capacity.compare({"control": CONTROL, "grown": GROWN}, beta=5, targets=(-0.9, 0.9))
    assert [row[:6] for row in table.rows] == [
        ["control", "41", "2", "50", "161", "2,549,103"],
        ["grown", "23", "3", "150", "249", "1,594,280"],
    ]
    assert table.rows[1][6] == "729,474"
    assert capacity.measure(GROWN, 5).lipschitz == (10, 15)


def test_a_network_outside_the_class_is_marked():
    heavy = CONTROL.with_parameters(np.full(41, 7.0))
    assert capacity.compare({"heavy": heavy}).rows[0][0] == "heavy (not covered: a weight is 7)"
    assert capacity.measure(gl.grow_breadth(heavy.freeze(), rng=0), 5).largest_weight < 5


def test_the_class_does_not_depend_on_the_trainable_values():
    heavy = CONTROL.with_parameters(np.full(41, 7.0))
    ours, theirs = capacity.measure(heavy, 5), capacity.measure(CONTROL, 5)
    for arguments in (capacity.Capacity.layered, capacity.Capacity.grid):
        with pytest.warns(UserWarning, match="size 7, which exceeds beta = 5") as caught:
            assert arguments(ours, (-1, 1)) == arguments(theirs, (-1, 1))
        assert len(caught) == 1


@given(*[st.integers(1, 4)] * 4, st.floats(0.1, 9))
def test_a_growth_has_the_size_of_the_formula(d, n, k, p, beta):
    frozen = gl.mlp([d, n, 1], output="tanh", rng=0).freeze()
    measured = capacity.measure(gl.grow_depth(gl.grow_breadth(frozen, k), p), beta)
    shape = {"d": d, "n": n, "k": k, "p": p}
    assert measured.trainable == bounds.growth.trainable(**shape)
    assert measured.sensitivity == pytest.approx(
        float(bounds.growth.sensitivity(beta=beta, **shape))
    )


def test_layers_side_by_side_share_a_level():
    twice = gl.grow_breadth(gl.grow_breadth(CONTROL.freeze()))
    assert capacity.measure(twice, 5).lipschitz == (10,)


def test_frozen_weights_count_when_they_read_live_units():
    net = gl.from_weights([[[1.0]], [[40.0]]], [[0.0], [0.0]], output="tanh")
    measured = capacity.measure(net.with_trainable([True, True, False, False]), 1)
    assert (measured.trainable, measured.lipschitz, measured.sensitivity) == (2, (40,), 80)


def test_a_pruned_weight_cuts_off_an_unbounded_feature():
    frozen = gl.mlp([1, 1, 1], activation="relu", output="tanh", rng=0).freeze()
    grown = gl.grow_depth(frozen, activation="tanh", rng=0)
    assert capacity.measure(grown, 5).sensitivity == inf
    pruned = grown.with_trainable(np.append(grown.trainable[:-1], False))  # the new unit's weight
    assert capacity.measure(pruned, 5).sensitivity == 1  # the output bias alone


def test_a_copy_has_a_gain_of_one_however_small_the_weights():
    assert capacity.measure(GROWN, 0.1).lipschitz == pytest.approx((2, 0.3))


@pytest.mark.parametrize("activation", ["tanh", "logistic"])
@pytest.mark.parametrize("beta", [0.2, 2])
def test_the_sensitivity_bounds_real_changes(rng, activation, beta):
    net = gl.mlp([2, 3, 2], activation=activation, output=activation, rng=0).freeze()
    net = gl.grow_depth(gl.grow_breadth(gl.grow_depth(net), 2))
    G, X = capacity.measure(net, beta).sensitivity, rng.uniform(-1, 1, (200, 2))
    for _ in range(50):
        first = np.where(net.trainable, rng.uniform(-beta, beta, net.n_parameters), net.parameters)
        second = first - 1e-3 * np.sign(first) * net.trainable
        change = net.with_parameters(first)(X) - net.with_parameters(second)(X)
        assert np.abs(change).mean(axis=1).max() <= 1e-3 * G


def test_a_clipped_linear_output_and_unbounded_frozen_features():
    net = gl.grow_depth(gl.mlp([2, 3, 1], activation="relu").freeze(), activation="tanh")
    measured = capacity.measure(net, 5, clip=4)
    assert measured.layered((-1, 5)) == {"W": 6, "D": 2, "B": 5, "R": 8, "lam": 18, "M": 81}
    assert measured.sensitivity == inf
    assert capacity.compare({"net": net}, clip=4).rows[0][-1] == "no bound"


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        (CONTROL.freeze(), {}, "nothing trainable"),
        (CONTROL, {"beta": 0}, "beta must be positive"),
        (CONTROL, {"targets": 0.9}, "targets must be a range"),
        (CONTROL, {"alpha": 1}, "0 < alpha < 1"),
        (gl.mlp([2, 3, 1]), {}, "pass clip"),
        (gl.mlp([2, 3, 1], activation="step", output="tanh"), {}, "layer 1 has quasi-linear step"),
        (gl.grow_breadth(CONTROL, kind="radial-basis"), {}, "layer 2 has radial-basis"),
    ],
)
def test_bad_input(network, options, message):
    with pytest.raises(ValueError, match=message):
        capacity.compare({"net": network}, **options)
