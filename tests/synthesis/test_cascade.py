from functools import partial

import numpy as np
import pytest
from scipy import optimize

import growlib as gl
from growlib import synthesis
from growlib.scaling import with_ones
from growlib.synthesis import cascade_correlation
from growlib.synthesis.cascade import SPANS, covariance_cost
from growlib.synthesis.single_units import DECAY, fit_output, pool_objective

SPIRALS = synthesis.two_spirals()


@pytest.mark.slow
def test_the_spirals_are_solved_in_20_of_20_seeds_with_12_units_or_fewer_on_average():
    X, y = SPIRALS
    results = [cascade_correlation(X, y, max_units=30, rng=seed) for seed in range(20)]
    assert all(np.array_equal(np.sign(result.network(X)), y) for result in results)
    assert np.mean([result.units for result in results]) <= 12


@pytest.mark.parametrize("bits", range(2, 9))
@pytest.mark.slow
def test_parity_is_solved_with_fewer_units_than_bits(bits):
    X, y = synthesis.parity(bits)
    for seed in range(3):
        result = cascade_correlation(X, y, rng=seed)
        np.testing.assert_array_equal(np.sign(result.network(X)), y)
        assert 1 <= result.units < bits


def test_each_unit_reads_all_before_it_and_never_changes():
    short, long = (cascade_correlation(*SPIRALS, max_units=n, rng=0).network for n in (2, 4))
    assert [layer.sources for layer in long.layers] == [tuple(range(n)) for n in range(1, 6)]
    assert long.n_parameters == 3 + 4 + 5 + 6 + 7
    np.testing.assert_array_equal(short.parameters[:7], long.parameters[:7])


def test_a_score_is_the_covariance_with_the_residual_of_the_network_before():
    X, y = SPIRALS
    before, after = (cascade_correlation(X, y, n, activations="tanh", rng=0) for n in (2, 3))
    e, h = y - before.network(X), after.network.hidden(X)[-1][:, 0]
    expected = abs(np.cov(h, e, bias=True)[0, 1]) / np.mean(np.abs(e - e.mean()))
    assert after.scores[-1] == pytest.approx(expected)


def test_a_larger_pool_finds_a_better_first_unit():
    def first_scores(pool):
        return [cascade_correlation(*SPIRALS, 1, pool=pool, rng=s).scores[0] for s in range(8)]

    assert np.mean(first_scores(32)) > np.mean(first_scores(2))


@pytest.mark.parametrize("activation", SPANS)
def test_each_activation_can_solve_parity_alone(activation):
    result = cascade_correlation(*synthesis.parity(4), activations=activation, rng=0)
    assert result.solved
    assert {layer.activation for layer in result.network.layers[:-1]} == {activation}


def test_in_a_mixed_pool_each_activation_sometimes_wins():
    networks = [cascade_correlation(*synthesis.parity(8), rng=s).network for s in range(10)]
    assert {layer.activation for net in networks for layer in net.layers[:-1]} == {"tanh", "relu"}


def test_a_relu_gains_nothing_by_growing(rng):
    h, residual = np.maximum(3 * rng.normal(size=(1, 30)), 0), rng.normal(size=30)
    assert covariance_cost(100 * h, residual, 1.0)[0] == pytest.approx(
        covariance_cost(h, residual, 1.0)[0]
    )


@pytest.mark.parametrize("activation", SPANS)
def test_the_candidates_gradient_matches_finite_differences(activation, rng):
    cost = partial(covariance_cost, residual=rng.normal(size=30), span=SPANS[activation])
    F = with_ones(rng.normal(size=(30, 3)))
    objective = partial(pool_objective, F=F, activation=activation, cost=cost, decay=0.01)
    W = rng.normal(size=(2, 4)) * [[0.1], [2.0]]  # one ReLU within its span, and one beyond
    numerical = optimize.approx_fprime(W.ravel(), lambda w: objective(w.reshape(2, 4))[0].sum())
    np.testing.assert_allclose(objective(W)[1].ravel(), numerical, atol=1e-6)


def test_newton_reaches_the_same_output_as_the_trainer(rng):
    X = rng.normal(size=(80, 3))
    t = np.sign(X[:, 0] + rng.normal(size=80))
    fit = gl.train(gl.mlp([3, 1], output="tanh", rng=0), X, t, loss="log", weight_decay=DECAY)
    np.testing.assert_allclose(fit_output(with_ones(X), t), fit.network.parameters, atol=1e-4)


def test_the_cascade_is_not_the_smallest_network():
    X, y = synthesis.parity(7)
    layers = [gl.Layer(1, tuple(range(n)), "step") for n in (1, 2, 3)]
    ones = [1] * 7
    by_hand = gl.random_network(7, layers, rng=0).with_parameters(
        [0, *ones, 0, *ones, -4, 0, *ones, -4, -2]
    )
    np.testing.assert_array_equal(by_hand(X), y)
    assert np.median([cascade_correlation(X, y, rng=seed).units for seed in range(5)]) > 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"activations": "step"}, "unknown activation 'step'; choose from 'tanh'"),
        ({"activations": []}, "activations has 0 names"),
        ({"pool": 1}, "2 names for a pool of 1"),
        ({"pool": 0}, "pool must be at least 1"),
        ({"max_units": -1}, "max_units must be at least 0"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        cascade_correlation(*SPIRALS, **options)
