"""What `approximate` returns, what it accepts and what it refuses."""

import pickle

import numpy as np
import pandas as pd
import pytest

import growlib as gl
from growlib import greedy
from growlib.greedy import approximation

SCHEMES = ["random", "average", "convex", "relaxed", "orthogonal"]
every_scheme = pytest.mark.parametrize("scheme", SCHEMES)


@pytest.fixture(autouse=True)
def small_default_mixture(monkeypatch):
    monkeypatch.setattr(approximation, "MIXTURE_UNITS", 6)


@pytest.mark.parametrize(
    ("scheme", "q"), [*((s, 2) for s in SCHEMES), *((s, q) for s in SCHEMES[:4] for q in (1.5, 4))]
)
def test_errors_are_those_of_the_networks_passed_through(data, scheme, q):
    X, y = data
    result = greedy.approximate(X, y, 6, scheme, q=q, starts=1, rng=0)
    for points, targets, errors in [(X, y, result.errors), (-X, y, result.errors_on(-X, y))]:
        residuals = np.array([targets - result.after(n)(points) for n in range(1, 7)])
        np.testing.assert_allclose(errors, np.mean(np.abs(residuals) ** q, axis=1) ** (1 / q))
    assert result.after(6) == result.network
    assert result.after(3) == greedy.approximate(X, y, 3, scheme, q=q, starts=1, rng=0).network


@pytest.mark.parametrize("scheme", SCHEMES[:2])
def test_errors_allow_for_the_bias_of_a_mixture(data, scheme):
    X, y = data
    result = greedy.approximate(X, y, 6, scheme, mixture=gl.mlp([2, 9, 1], rng=0), rng=0)
    np.testing.assert_allclose(result.errors_on(X, y), result.errors)
    assert np.mean((result.network(X) - y) ** 2) == pytest.approx(result.errors[-1] ** 2)


@pytest.mark.parametrize("scheme", SCHEMES[:4])
def test_the_output_weights_respect_their_bound(data, scheme):
    X, y = data
    result = greedy.approximate(X, 10 * y, 15, scheme, weight_bound=0.5, starts=1, rng=0)
    totals = [np.abs(result.after(n).weights[1]).sum() for n in range(1, 16)]
    assert 0.45 < max(totals) <= 0.5 * (1 + 1e-12)
    assert result.network.biases[1] == 0


@pytest.mark.parametrize("scheme", ["relaxed", "orthogonal"])
def test_the_error_never_rises(data, scheme):
    assert np.all(np.diff(greedy.approximate(*data, 50, scheme, starts=1, rng=0).errors) <= 1e-12)


def test_tol_stops_the_run_and_the_result_says_whether_it_did(data):
    result = greedy.approximate(*data, 30, tol=0.1, rng=0)
    assert (result.status, result.converged) == ("converged", True)
    assert result.errors[-1] <= 0.1 < result.errors[-2]
    assert result.units == result.network.layers[0].units
    short = greedy.approximate(*data, result.units - 1, tol=0.1, rng=0)
    assert (short.status, short.converged) == ("out of units", False)


def test_the_network_is_an_ordinary_one(data, tmp_path):
    result = greedy.approximate(*data, 4, rng=0)
    gl.save(result.network, tmp_path / "greedy.npz")
    assert gl.load(tmp_path / "greedy.npz") == pickle.loads(pickle.dumps(result)).after(4)
    grown = gl.grow_depth(result.network, rng=0)
    assert gl.train(grown, *data, max_iter=20).loss < result.errors[-1] ** 2


def test_a_dictionary_brings_its_activation(data):
    X, y = data
    result = greedy.approximate(X, y, 5, dictionary=gl.mlp([2, 30, 1], "step", rng=0))
    assert result.network.layers[0].activation == "step"
    assert np.mean((result.network(X) - y) ** 2) == pytest.approx(result.errors[-1] ** 2)


def test_any_container_gives_the_same_network(rng):
    X, y = rng.integers(-5, 5, (30, 2)), rng.integers(-5, 5, 30)
    clean = greedy.approximate(X.astype(float), y.astype(float), 3, rng=0).network
    for inputs, targets in [
        (X.tolist(), y.tolist()),
        (X.astype(np.float32), y[:, None]),
        (pd.DataFrame(X), pd.Series(y)),
    ]:
        assert greedy.approximate(inputs, targets, 3, rng=0).network == clean
    flat, column = (greedy.approximate(x, y, 3, rng=0).network for x in (X[:, 0], X[:, :1]))
    assert flat == column


@pytest.mark.parametrize("scale", [2.0**-600, 2.0**600])
@pytest.mark.parametrize(("scheme", "q"), [("orthogonal", 2), ("convex", 4)])
def test_units_of_measurement_do_not_matter(data, scheme, q, scale):
    X, y = data
    plain = greedy.approximate(X, y, 3, scheme, q=q, rng=0)
    moved = X * [1e6, 1e-3] + [0, 2]
    scaled = greedy.approximate(moved, scale * y, 3, scheme, q=q, rng=0)
    np.testing.assert_allclose(scaled.errors_on(moved, scale * y) / scale, plain.errors, rtol=1e-3)


@pytest.mark.parametrize(
    ("scheme", "q"), [*((s, 2) for s in SCHEMES), ("convex", 1.5), ("relaxed", 4)]
)
def test_a_zero_target_gives_the_zero_network(data, scheme, q):
    X, y = data
    result = greedy.approximate(X, 0 * y, 3, scheme, q=q, rng=0)
    assert result.errors.tolist() == [0, 0, 0]
    assert not result.network(X + 1).any()


@every_scheme
def test_constant_columns_get_no_weight(data, scheme):
    X, y = data
    result = greedy.approximate(np.column_stack([X, np.full(len(X), 0.1)]), y, 5, scheme, rng=0)
    assert not result.network.weights[0][:, 2].any()


@pytest.mark.parametrize("scheme", SCHEMES[2:])
def test_duplicate_points_are_fitted_by_their_mean(scheme):
    result = greedy.approximate(np.ones((4, 2)), [1, 1, 3, 3], 10, scheme, rng=0)
    assert result.network([[1, 1]]) == pytest.approx(2, rel=1e-3)
    assert greedy.approximate([[5.0]], [2.0], 2, scheme, rng=0).errors[-1] < 1e-6


def test_more_units_than_points_interpolate(data):
    X, y = (part[:8] for part in data)
    np.testing.assert_allclose(greedy.approximate(X, y, 20, rng=0).network(X), y, atol=1e-9)


ONE_LAYER = gl.mlp([2, 3, 1], rng=0)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        *(({"q": q}, ValueError, "q must be greater than 1") for q in (1, 0.5)),
        *(({"q": q}, ValueError, "q must be finite") for q in (np.nan, np.inf)),
        ({"q": "2"}, TypeError, "q must be one number"),
        *(({"weight_bound": b}, ValueError, "weight_bound must be positive") for b in (0, -1)),
        ({"units": 0}, ValueError, "units must be at least 1"),
        ({"units": 2.5}, TypeError, "units must be a whole number"),
        ({"scheme": "best"}, ValueError, "unknown scheme 'best'; choose from 'random'"),
        ({"scheme": "orthogonal", "q": 4}, ValueError, "no use for q; omit it, or use 'random'"),
        ({"scheme": "orthogonal", "weight_bound": 1}, ValueError, "no use for weight_bound"),
        ({"scheme": "relaxed", "slack": 0.1}, ValueError, "no use for slack"),
        ({"mixture": ONE_LAYER}, ValueError, "no use for mixture"),
        ({"scheme": "random", "mixture": ONE_LAYER, "weight_bound": 1}, ValueError, "omit"),
        ({"scheme": "random", "mixture": gl.mlp([2, 3, 2])}, ValueError, "one linear output"),
        ({"slack": -1}, ValueError, "slack must not be negative"),
        ({"slack": [0.1]}, ValueError, "one for each of the 3 units"),
        ({"dictionary": np.ones((3, 3))}, TypeError, "dictionary must be a Network"),
        ({"dictionary": gl.mlp([2, 3, 3, 1])}, ValueError, "one hidden layer"),
        ({"dictionary": gl.mlp([2, 1])}, ValueError, "one hidden layer"),
        ({"dictionary": gl.mlp([5, 3, 1])}, ValueError, "takes 5 inputs, but X has 2"),
        ({"activation": "step"}, ValueError, "unknown activation"),
        ({"candidates": 0}, ValueError, "candidates must be at least 1"),
        ({"tol": -1}, ValueError, "tol must be"),
        ({"y": [1, 2]}, ValueError, "X has 40 rows but y has 2"),
        ({"y": np.ones((40, 2))}, ValueError, "one target for each sample"),
        ({"y": np.full(40, np.nan)}, ValueError, "y contains NaN"),
        ({"X": np.ones((40, 2, 2))}, ValueError, "X has shape"),
    ],
)
def test_bad_input_is_named(data, options, error, message):
    X, y = data
    with pytest.raises(error, match=message):
        greedy.approximate(**{"X": X, "y": y, "units": 3, "scheme": "convex", **options})


def test_a_dictionary_too_large_to_hold_is_refused():
    X = np.zeros((10_000, 1))
    with pytest.raises(ValueError, match="at most 50,000,000"):
        greedy.approximate(X, X, 1, dictionary=gl.mlp([1, 5001, 1], rng=0))


def test_after_refuses_units_that_were_not_added(data):
    with pytest.raises(ValueError, match="at most the 2 added"):
        greedy.approximate(*data, 2, rng=0).after(3)
