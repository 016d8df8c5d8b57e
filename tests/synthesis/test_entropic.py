import numpy as np
import pytest
from scipy import optimize, stats

import growlib as gl
from growlib import synthesis
from growlib.synthesis import conditional_entropy, entropic_synthesis
from growlib.synthesis.entropic import Cells, row_numbers


def entropy(values):
    return stats.entropy(np.unique(values, axis=0, return_counts=True)[1])


def test_conditional_entropy_obeys_the_chain_rule(rng):
    codes, y = rng.integers(2, size=(60, 3)), rng.integers(3, size=60)
    expected = entropy(np.column_stack([codes, y])) - entropy(codes)
    assert conditional_entropy(y, codes) == pytest.approx(expected)


def test_merging_inputs_lowers_entropy_only_with_the_minus_sign():
    p = np.array([0.25, 0.25])
    assert np.sum(p * np.log(p)) < p.sum() * np.log(p.sum())
    assert entropy([0, 1, 2, 3]) > entropy([0, 0, 1, 1])


def test_a_difference_of_entropies_misses_what_a_copied_input_loses():
    X, y = synthesis.parity(2)
    assert entropy(y) - entropy(X[:, 0]) == 0
    assert conditional_entropy(y, X[:, 0]) == pytest.approx(np.log(2))
    assert conditional_entropy(y, X) == 0


def test_conditional_entropy_needs_a_label_for_each_code():
    with pytest.raises(ValueError, match="y has 2 labels for 3 rows"):
        conditional_entropy([1, -1], [0, 1, 1])


@pytest.mark.parametrize("seed", range(5))
def test_the_sweep_finds_the_cut_that_brute_force_finds(seed):
    rng = np.random.default_rng(seed)
    cell, t = row_numbers(rng.integers(4, size=(40, 1))), rng.choice([-1.0, 1.0], 40)
    z = rng.normal(size=40).round(1)  # with ties, which no threshold can part

    def left_by(threshold):
        return conditional_entropy(t, np.column_stack([cell, z >= threshold]))

    least, _, threshold = Cells(cell, t).best_cut(z)
    assert least == pytest.approx(min(map(left_by, z)))
    assert least == pytest.approx(left_by(threshold))


def test_soft_entropy_is_exact_for_steps_and_has_the_right_gradient(rng):
    cell, t = row_numbers(rng.integers(3, size=(20, 1))), rng.choice([-1.0, 1.0], 20)
    soft, h = Cells(cell, t).soft_entropy, rng.uniform(0.1, 0.9, 20)
    exact = conditional_entropy(t, np.column_stack([cell, h.round()]))
    assert soft(h.round()[None])[0] == pytest.approx(exact)
    numerical = optimize.approx_fprime(h, lambda h: soft(h[None])[0][0])
    np.testing.assert_allclose(soft(h[None])[1][0], numerical, atol=1e-6)


def test_on_the_spirals_every_unit_lowers_the_entropy_and_every_layer_ends_at_zero():
    X, y = synthesis.two_spirals()
    result = entropic_synthesis(X, y, rng=0)
    np.testing.assert_array_equal(np.sign(result.network(X)), y)
    layers, measured = result.network.hidden(X), []
    for H in layers:
        left = [conditional_entropy(y, H[:, : n + 1]) for n in range(H.shape[1])]
        assert np.all(np.diff([entropy(y), *left]) < 0)
        assert left[-1] == 0
        measured += left
    np.testing.assert_allclose(result.scores, measured)
    assert np.all(np.diff([entropy(H) for H in [X, *layers]]) <= 1e-12)
    assert {layer.activation for layer in result.network.layers[:-1]} == {"step"}


@pytest.mark.parametrize("bits", range(2, 9))
def test_parity_is_solved(bits):
    X, y = synthesis.parity(bits)
    np.testing.assert_array_equal(np.sign(entropic_synthesis(X, y, rng=0).network(X)), y)


def test_on_a_line_the_first_layer_has_a_unit_for_each_change_of_class():
    y = np.repeat([1, -1, 1, -1, 1], [3, 5, 2, 4, 6])
    assert entropic_synthesis(np.arange(20), y, rng=0).network.layers[0].units == 4


@pytest.mark.parametrize("seed", range(8))
def test_random_labels_on_a_lattice_are_fitted_even_with_a_pool_of_one(seed):
    y = np.random.default_rng(seed).choice([-1, 1], 16)
    assert entropic_synthesis(gl.tasks.grid(4), y, pool=1, rng=seed).solved


def test_the_first_layer_can_be_drawn_as_cells():
    X, y = synthesis.parity(2)
    cells = gl.network_cells(entropic_synthesis(X, y, rng=0).network, box=(-1.01, 1.01))
    assert {np.sign(cell.output) for cell in cells} == {-1, 1}


def test_running_out_in_a_later_layer_keeps_what_the_first_one_found():
    X, y = synthesis.two_spirals()
    width = entropic_synthesis(X, y, rng=0).network.layers[0].units
    result = entropic_synthesis(X, y, width + 1, rng=0)
    assert result.units == width + 1
    assert result.network.layers[-1].sources == (0, 1, 2)
