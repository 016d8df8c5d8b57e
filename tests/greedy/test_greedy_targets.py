import numpy as np
import pytest

from growlib import greedy


def test_a_hull_target_spends_exactly_its_bound():
    f = greedy.hull_target(3, 20, weight_bound=2.5, gain=7, rng=0)
    assert np.abs(f.weights[1]).sum() == pytest.approx(2.5)
    assert f.biases[1] == 0
    np.testing.assert_allclose(np.linalg.norm(f.weights[0], axis=1), 7)


@pytest.mark.parametrize("d", [1, 2, 5, 40])
def test_the_waves_are_distinct_whole_frequencies_with_mean_square_one(d, rng):
    f = greedy.sobolev_target(d / 2, d, rng=0)
    k = f.frequencies / np.pi
    np.testing.assert_allclose(k, k.round())
    assert len(np.unique(np.vstack([k, -k]).round() + 0.0, axis=0)) == 2 * len(k)
    assert np.mean(f(rng.uniform(-1, 1, (10_000, d))) ** 2) == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize(("r", "d"), [(0.25, 1), (0.75, 1), (0.5, 2), (0.5, 3)])
def test_increments_scale_with_the_power_r(r, d, rng):
    """For r < 1, smoothness r means that the norm of f(x + t) − f(x) shrinks like |t|^r."""
    f, X = greedy.sobolev_target(r, d, rng=0), rng.uniform(-1, 1, (2000, d))
    shifts, directions = np.geomspace(0.003, 0.1, 4), rng.normal(size=X.shape)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    y = f(X)
    sizes = [np.std(f(X + t * directions) - y) for t in shifts]
    assert np.polyfit(np.log(shifts), np.log(sizes), 1)[0] == pytest.approx(r, abs=0.07)


def test_the_spectrum_has_the_promised_tail():
    values = greedy.sobolev_target(1.5, 1, rng=0)(np.arange(4096) / 2048)
    energy = 2 * np.abs(np.fft.rfft(values) / 4096) ** 2
    tails = np.sqrt(np.cumsum(energy[::-1])[::-1])
    np.testing.assert_allclose(tails[1:60], np.arange(1, 60) ** -1.5, rtol=0.02)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: greedy.sobolev_target(0, 2), "r must be positive"),
        (lambda: greedy.sobolev_target(1, 0), "d must be at least 1"),
        (lambda: greedy.sobolev_target(1, 2, rng=0)(np.ones((3, 5))), r"needs shape \(n, 2\)"),
        (lambda: greedy.hull_target(2, weight_bound=-1), "weight_bound must be"),
    ],
)
def test_bad_targets_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
