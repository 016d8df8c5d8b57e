import numpy as np
import pytest
from scipy import stats

import growlib as gl
from growlib.adaptation import assessment, changes, evidence
from growlib.adaptation.target import Target


@pytest.mark.parametrize("inputs", [3, 30])  # fewer parameters than examples, and more
def test_the_evidence_of_a_linear_model_is_its_exact_marginal_likelihood(rng, inputs):
    n, decay = 20, 0.05
    X, y = rng.normal(size=(n, inputs)), rng.normal(size=(n, 1))
    fit = gl.train(gl.mlp([inputs, 1], rng=0), X, y, weight_decay=decay, tol=1e-10)
    nats = evidence.misfit(fit.objective, y, "mse") + evidence.occam(fit.network, X, "mse", decay)

    # The likeliest noise variance is J, and the prior's variance is then J/(nλ).
    covariance = fit.objective * (np.eye(n) + (1 + X @ X.T) / (n * decay))
    exact = -stats.multivariate_normal(cov=covariance).logpdf(y[:, 0])
    assert nats + n / 2 * np.log(2 * np.pi * np.e) == pytest.approx(exact)


def test_an_example_has_no_say_in_its_own_held_out_prediction(rng, net):
    X, y = rng.uniform(-1, 1, (15, 2)), rng.normal(size=(15, 1))
    target = Target(net, X, y, "mse")
    tuned = assessment.tune(changes.scratch(target, 10, rng), target)._replace(decay=1e-6)
    losses = assessment.held_out_losses(tuned, target, assessment.deal(target, rng))
    assert losses.mean() > 0.5  # this network can fit pure noise exactly


def test_a_rare_class_is_dealt_to_every_fold(rng):
    y = np.where(np.arange(50) % 10 == 0, -1.0, 1.0)[:, None]
    target = Target(gl.mlp([2, 1], output="tanh", rng=0), rng.normal(size=(50, 2)), y, "log")
    assert sorted(assessment.deal(target, rng)[y[:, 0] < 0]) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("output", ["linear", "softmax"])
def test_a_finished_network_computes_what_its_stand_in_does(rng, output):
    X = rng.normal(size=(30, 3)) * [1, 50, 0] + [0, 200, 4]
    reference = gl.grow_depth(gl.mlp([3, 4, 2], output=output, scale=0.02, rng=0), rng=0)
    y = np.eye(2)[rng.integers(2, size=30)] * (1 if output == "softmax" else 70)
    target = Target(reference, X, y, "log" if output == "softmax" else "mse")
    for change in [
        changes.growth(target, "recalibrate", 0, rng),
        changes.growth(target, "depth", 0, rng),
        changes.growth(target, "breadth", 2, rng),
        changes.growth(target, "depth", 2, rng, local=True),
        changes.fine_tuning(target),
        changes.scratch(target, 3, rng),
    ]:
        start = change.starts[0]
        noise = rng.normal(size=start.n_parameters) * start.trainable
        moved = start.with_parameters(start.parameters + noise)
        expected = moved(change.inputs) * target.spread + target.centre
        np.testing.assert_allclose(change.finish(moved)(X), expected, atol=1e-9)


def test_the_occam_factor_of_a_huge_problem_sums_over_blocks_of_rows(rng, monkeypatch):
    X, net, decay = rng.normal(size=(20, 30)), gl.mlp([30, 1], rng=0), 0.05
    exact = evidence.occam(net, X, "mse", decay)
    monkeypatch.setattr(evidence, "LARGEST_MATRIX", 8)
    blocks = [np.eye(len(B)) + (1 + B @ B.T) / (20 * decay) for B in (X[:8], X[8:16], X[16:])]
    bound = evidence.occam(net, X, "mse", decay)
    assert bound == pytest.approx(sum(np.linalg.slogdet(B).logabsdet for B in blocks) / 2)
    assert exact < bound


@pytest.mark.parametrize("inputs", [2, 30])
def test_a_weight_counts_in_the_occam_factor_as_copies_would(rng, inputs):
    X, net, counts = rng.normal(size=(6, inputs)), gl.mlp([inputs, 1], rng=0), np.arange(1, 7)
    copies = evidence.occam(net, X.repeat(counts, axis=0), "mse", 0.05)
    assert evidence.occam(net, X, "mse", 0.05, counts) == pytest.approx(copies)
