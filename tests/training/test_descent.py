"""The rules and the line search, against their textbook forms."""

from itertools import pairwise

import numpy as np
import pytest

from growlib.training.descent import DECREASE, LBFGS, ConjugateGradient, Descent, LineSearch

MOVED = np.array([True])


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(
    ("g", "beta"),
    [([1.0, 3.0], 2.0), ([1.0, 0.5], 0.0)],  # Fletcher–Reeves would give 2.5 and 0.3125
)
def test_conjugate_gradient_is_polak_ribiere_and_never_negative(g, beta):
    previous, g = np.array([[2.0, 0.0]]), np.array([g])
    rule = ConjugateGradient(1, 2)
    rule.restart(MOVED, previous)
    step = rule.turn(MOVED, -0.1 * previous, g, g - previous)
    np.testing.assert_allclose(unit(step), unit(-g - beta * previous))


def test_conjugate_gradient_forgets_its_direction_now_and_then():
    rule, gradients = ConjugateGradient(1, 2), np.array([[[2.0**i, (-2.0) ** i]] for i in range(7)])
    rule.restart(MOVED, gradients[0])
    downhill = [
        np.allclose(unit(rule.turn(MOVED, -previous, g, g - previous)), unit(-g))
        for previous, g in pairwise(gradients)
    ]
    assert downhill == [False] * 5 + [True]


def test_lbfgs_is_the_bfgs_update_over_its_latest_steps(rng):
    rule, hessian, kept = LBFGS(1, 4), np.diag([1.0, 2, 5, 9]), []
    for i in range(rule.memory + 4):
        s, g = rng.normal(size=(2, 4))
        y = -s if i == 2 else hessian @ s + 0.1 * rng.normal(size=4)
        direction = rule.turn(MOVED, s[None], g[None], y[None])[0]
        kept = [*kept, (s, y)][-rule.memory :] if s @ y > 0 else kept

        s, y = kept[-1]
        H = np.eye(4) * (s @ y) / (y @ y)
        for s, y in kept:
            V = np.eye(4) - np.outer(y, s) / (s @ y)
            H = V.T @ H @ V + np.outer(s, s) / (s @ y)
        np.testing.assert_allclose(direction, -H @ g, rtol=1e-8)


@pytest.mark.parametrize("flatness", [0.1, 0.9])
@pytest.mark.parametrize("bottom", [1e-3, 0.3, 0.50001, 4, 500])
def test_an_accepted_step_meets_the_strong_wolfe_conditions(bottom, flatness):
    def along(t):
        return (t / bottom - 1) ** 4, 4 * (t / bottom - 1) ** 3 / bottom

    search, (value_0, slope_0) = LineSearch(1, flatness), along(np.zeros(1))
    search.begin(MOVED, value_0, slope_0)
    with np.errstate(all="ignore"):
        for _ in range(10):
            step = search.step.copy()
            if search.judge(*along(step))[0]:
                break
    value, slope = along(step)
    assert value <= value_0 + DECREASE * step * slope_0
    assert abs(slope) <= flatness * abs(slope_0)


def test_a_flat_step_that_gains_too_little_is_refused():
    search = LineSearch(1, 0.9)
    search.begin(MOVED, np.ones(1), -np.ones(1))
    with np.errstate(all="ignore"):
        accepted, _ = search.judge(np.array([1 - 1e-6]), np.zeros(1))
    assert not accepted[0]
    assert 0 < search.step[0] < 1


@pytest.mark.parametrize("optimizer", ["cg", "lbfgs"])
def test_a_narrow_valley_takes_few_evaluations(optimizer):
    curvatures, calls = np.geomspace(1, 1000, 8), []

    def bowl(theta):
        calls.append(theta)
        value = theta**2 @ curvatures
        return value, 2 * curvatures * theta, value

    descent = Descent(bowl, np.ones((1, 8)), optimizer, max_iter=1000, tol=1e-6)
    with np.errstate(all="ignore"):
        while descent.running[0]:
            descent.advance()
    assert descent.value[0] < 1e-12
    assert len(calls) < 150  # steepest descent needs thousands
