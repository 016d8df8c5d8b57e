"""The fits and their scores, against closed forms and against leaving each row out for real."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from growlib.adaptation import posterior
from growlib.adaptation.sample import Sample


def sample_of(y, output):
    nothing = np.zeros(y.shape)
    return Sample(
        nothing,
        nothing,
        y,
        np.ones(len(y)),
        output,
        "mse" if output == "linear" else "log",
        nothing[0],
    )


@pytest.mark.parametrize("units", [5, 60])
def test_a_regression_is_a_gaussian_process(rng, units):
    Phi, sample = rng.normal(size=(20, units)), sample_of(rng.uniform(size=(20, 1)), "linear")
    theta, scores = posterior.fit(sample, 0 * sample.y, Phi)
    y, C = sample.y[:, 0], Phi @ Phi.T + np.eye(20)
    np.testing.assert_allclose(theta[:, 0], Phi.T @ np.linalg.solve(C, y), atol=1e-6)

    constant = 10 * np.log(4 * np.pi * np.e)  # which no comparison of fits needs
    noise = y @ np.linalg.solve(C, y) / 20
    density = stats.multivariate_normal(cov=noise * C).logpdf(y)
    assert scores.evidence + constant == pytest.approx(-density, rel=1e-5)
    rests = [np.arange(20) != i for i in range(20)]
    guesses = [C[i, r] @ np.linalg.solve(C[r][:, r], y[r]) for i, r in enumerate(rests)]
    density = stats.norm(guesses, np.sqrt(np.mean((y - guesses) ** 2))).logpdf(y).sum()
    assert scores.held_out + constant == pytest.approx(-density, rel=1e-5)


@pytest.mark.parametrize("k", [3, 12])
def test_a_softmax_reaches_the_minimum_and_nearly_matches_leaving_rows_out(rng, k):
    Phi = rng.normal(0, 0.6, (60, 4))
    y = np.eye(k)[np.argmax(Phi @ rng.normal(size=(4, k)) + rng.gumbel(size=(60, k)), axis=1)]

    def objective(theta, rows):
        logs = special.log_softmax(Phi[rows] @ theta.reshape(4, k), axis=1)
        gradient = Phi[rows].T @ (np.exp(logs) - y[rows])
        return theta @ theta / 2 - np.sum(y[rows] * logs), theta + gradient.ravel()

    def best(rows):
        return optimize.minimize(objective, np.zeros(4 * k), (rows,), jac=True).x.reshape(4, k)

    theta, scores = posterior.fit(sample_of(y, "softmax"), 0 * y, Phi)
    np.testing.assert_allclose(theta, best(np.arange(60)), atol=0.01)
    left_out = [Phi[i] @ best(np.arange(60) != i) for i in range(60)]
    truth = -np.sum(y * special.log_softmax(left_out, axis=1))
    in_sample = -np.sum(y * special.log_softmax(Phi @ theta, axis=1))
    assert abs(scores.held_out - truth) < 0.25 * (truth - in_sample)


def test_the_evidence_of_two_classes_is_near_the_integral(rng):
    x = rng.normal(size=(40, 1))
    y, theta = 1.0 * (x + rng.logistic(size=(40, 1)) > 0), np.linspace(-6, 6, 2001)
    likelihood = special.expit((2 * y - 1) * x * theta).prod(axis=0)
    integral = np.trapezoid(likelihood * stats.norm.pdf(theta), theta)
    _, scores = posterior.fit(sample_of(y, "logistic"), 0 * y, x)
    assert scores.evidence == pytest.approx(-np.log(integral), abs=0.05)


def test_moderation_nearly_gives_the_mean_probability_over_the_posterior(rng):
    x = rng.choice([-2.0, 2.0], size=(10, 1))
    y, thetas = 1.0 * ((x > 0) ^ (np.arange(10)[:, None] < 2)), np.linspace(-6, 6, 2001)
    density = special.expit((2 * y - 1) * x * thetas).prod(axis=0) * stats.norm.pdf(thetas)
    mean = np.average(special.expit(2 * thetas), weights=density)
    [[theta]], scores = posterior.fit(sample_of(y, "logistic"), 0 * y, x)
    assert 0.8 < scores.confidence < 0.95
    assert special.expit(scores.confidence * 2 * theta) == pytest.approx(mean, abs=0.03)
