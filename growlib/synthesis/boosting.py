"""AdaBoost with small networks as its members (chapter 14; Freund and Schapire 1997)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from growlib import checks
from growlib.checks import Array, Seed
from growlib.network import Layer, Network, from_weights, mlp
from growlib.synthesis.examples import Examples, Synthesis
from growlib.synthesis.single_units import fit_output
from growlib.training import train_many

DECAY, MAX_ITER, STARTS = 1e-4, 30, 4  # for each member


def boost(
    X: ArrayLike, y: ArrayLike, rounds: int = 100, *, width: int = 2, rng: Seed = None
) -> Synthesis:
    """A vote of small networks, each trained on the examples that the earlier ones find hard.

    With z the weighted sum of the votes so far, the next member is trained with example weights
    proportional to exp(−yz). If its vote h has the weighted error ε, then z gains αh, where α = ½
    ln((1 − ε)/ε).

    Parameters
    ----------
    X
        The inputs, (m, d).
    y
        The classes, ±1.
    rounds
        How many members to train. Boosting goes on after the vote fits the sample, and stops early
        only for a member that misses nothing by itself.
    width
        How many tanh units a member has, besides the step unit that casts its vote.
    rng
        A seed or a generator, for the members' starts.

    Returns
    -------
    Synthesis
        Its `network` has each member's tanh units and vote in turn, and its output weights are the
        α. No gradient passes through the votes, but it can be grown and its output trained.

    Examples
    --------
    >>> gl.synthesis.boost(*gl.tasks.parity(3), rounds=20, rng=0).status
    'solved'
    """
    examples, generator = Examples(X, y), checks.generator(rng)
    rounds, width = checks.count("rounds", rounds), checks.count("width", width)
    X, t = examples.standardised, examples.t
    if abs(t.sum()) == len(t):  # with one class there is nothing to vote on
        v = np.append(fit_output(np.ones((len(t), 1)), t), np.zeros(X.shape[1]))
        return examples.finish([Layer(1, (0,))], [v], [])

    layers: list[Layer] = []
    matrices: list[Array] = []
    alphas: list[float] = []
    errors, z = [], np.zeros(len(t))
    for _ in range(rounds):
        log_weights = special.log_softmax(-t * z)
        member = _best_member(X, t, np.exp(log_weights), width, generator)
        h = member(X)
        layers += [Layer(width, (0,)), Layer(1, (len(layers) + 1,), "step")]
        matrices += member.architecture.split(member.parameters)
        errors.append(float(np.exp(log_weights)[h != t].sum()))
        if abs(h @ t) == len(t):  # α would be infinite; any that outvotes the rest does as well
            alphas.append(h[0] * t[0] * (1 + np.abs(alphas).sum()))
            break
        # In logarithms, because the weights of easy examples can underflow.
        right, wrong = (special.logsumexp(log_weights[h == side * t]) for side in (1, -1))
        alphas.append((right - wrong) / 2)
        z += alphas[-1] * h
    output = Layer(1, tuple(range(2, len(layers) + 1, 2)))
    return examples.finish([*layers, output], [*matrices, np.append(0.0, alphas)], errors)


def _best_member(
    X: Array, t: Array, weights: Array, width: int, rng: np.random.Generator
) -> Network:
    """Of a few trained networks, the one with the least weighted error."""
    starts = [mlp([X.shape[1], width, 1], output="tanh", scale=1.0, rng=rng) for _ in range(STARTS)]
    fits = train_many(
        starts,
        [X] * STARTS,
        [t] * STARTS,
        loss="log",
        weight_decay=DECAY,
        sample_weight=[weights] * STARTS,
        max_iter=MAX_ITER,
    )
    members = [_with_best_threshold(fit.network, X, t, weights) for fit in fits]
    return min(members, key=lambda member: weights @ (member(X) != t))


def _with_best_threshold(network: Network, X: Array, t: Array, weights: Array) -> Network:
    """The network with a step output, at the threshold that has the least weighted error."""
    z = network.preactivation(X)
    order = np.argsort(z)
    ends = np.concatenate([[z.min() - 2], z[order], [z.max() + 2]])
    # Each example that falls below the threshold adds its weight if positive, or takes it away.
    change = np.append(0.0, np.cumsum((weights * t)[order]))
    i = np.argmin(np.where(np.diff(ends) > 1e-9, change, np.inf))
    hidden_biases, bias = network.biases
    biases = [hidden_biases, bias - (ends[i] + ends[i + 1]) / 2]
    return from_weights(network.weights, biases, output="step")
