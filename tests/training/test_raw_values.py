import numpy as np
import pytest

import growlib as gl

pytestmark = pytest.mark.filterwarnings("error")

YEARS = np.arange(1950.0, 2025.0)
TREND = 0.02 * (YEARS - 1987) + np.sin((YEARS - 1987) / 12)


@pytest.mark.parametrize("optimizer", ["lbfgs", "cg", "lm"])
@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu"])
def test_a_plateau_on_years_is_named_and_not_called_convergence(optimizer, activation):
    X = np.column_stack([np.cos(YEARS), YEARS])
    with pytest.warns(UserWarning, match="column 1 of X runs from 1950 to 2024") as caught:
        fit = gl.train(gl.mlp([2, 8, 1], activation, rng=0), X, TREND, optimizer=optimizer)
    assert not fit.converged
    assert caught[0].filename == __file__


def test_the_cure_works():
    x = (YEARS - YEARS.mean()) / YEARS.std()
    assert gl.train(gl.mlp([1, 8, 1], rng=0), x, TREND).loss < 1e-3 * TREND.var()


def test_a_line_through_years_is_fitted():
    best = np.mean((np.polyval(np.polyfit(YEARS, TREND, 1), YEARS) - TREND) ** 2)
    fit = gl.train(gl.mlp([1, 1], rng=0), YEARS, TREND, optimizer="lm")
    assert fit.loss == pytest.approx(best)


def test_tiny_inputs_and_huge_targets_are_named():
    net, x = gl.mlp([1, 8, 1], rng=0), (YEARS - 1987) / 20
    with pytest.warns(UserWarning, match="column 0 of X runs from -1.85e-07"):
        gl.train(net, 1e-7 * x, TREND)
    with pytest.warns(UserWarning, match="column 0 of y"):
        gl.train(net, x, 3e5 + 5e4 * TREND, max_iter=100)


def test_classes_are_covered_too():
    net = gl.mlp([1, 4, 1], output="logistic", rng=0)
    with pytest.warns(UserWarning, match="1950 to 2024"):
        gl.train(net, YEARS, abs(YEARS - 1987) < 15, loss="log")


def test_a_growth_on_a_reference_that_reads_years_is_covered():
    line = gl.from_weights([[[0.02]]], [[-0.02 * 1987]]).freeze()
    with pytest.warns(UserWarning, match="1950 to 2024"):
        gl.train(gl.grow_breadth(line, 4, rng=0), YEARS, TREND)


def test_a_batch_warns_once_and_names_a_network():
    nets, x = [gl.mlp([1, 8, 1], rng=seed) for seed in range(3)], (YEARS - 1987) / 20
    with pytest.warns(UserWarning, match="2 of 3 networks, such as network 1") as caught:
        gl.train_many(nets, [x, YEARS, YEARS], [TREND] * 3, max_iter=100)
    assert len(caught) == 1


def test_raw_values_that_do_no_harm_pass_in_silence(rng):
    assert gl.train(gl.mlp([1, 1], rng=0), YEARS, rng.normal(size=75)).converged
    suited = gl.from_weights([[[0.08]], [[1.0]]], [[-0.08 * 1987], [0.0]])
    assert gl.train(suited, YEARS, np.tanh((YEARS - 1990) / 10), optimizer="lm").loss < 1e-10


def test_a_plateau_on_ages_is_named_too():
    ages = YEARS - 1930
    with pytest.warns(UserWarning, match="20 to 94"):
        fit = gl.train(gl.mlp([1, 8, 1], "relu", rng=0), ages, np.sin(ages / 10))
    assert fit.status == "stalled"


def test_noisy_fits_that_the_scale_did_not_harm_pass_in_silence(rng):
    x, noise = (YEARS - 1987) / 20, rng.normal(size=75)
    fit = gl.train(gl.mlp([1, 4, 1], rng=0), x, 50 + 10 * (TREND + noise), weight_decay=0.01)
    assert fit.converged
    prices = 3e5 + 5e4 * (TREND + noise)
    suited = gl.sizing.choose_width(YEARS, prices, [2], rng=0).network
    assert gl.train(suited, YEARS, prices, max_iter=50).loss > 0.1 * prices.var()


def test_an_embedding_is_raw_only_if_all_of_it_is_tiny(rng):
    X = rng.normal(size=(30, 384)) / np.sqrt(384)
    X[:, 7] *= 1e-8  # real encoders have such dead columns
    y, probe = X[:, 0] > 0, gl.mlp([384, 1], output="logistic", scale=0.01, rng=0)
    gl.train(probe, X, y, loss="log", weight_decay=0.01)
    with pytest.warns(UserWarning, match="scale of the data"):
        gl.train(probe, 1e-4 * X, y, loss="log", weight_decay=0.01)
