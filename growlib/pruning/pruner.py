"""Remove parameters round by round, until the network is small enough (chapter 13)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from growlib import checks
from growlib.checks import Array
from growlib.network import Network
from growlib.training import train
from growlib.training.curvature import gauss_newton, gauss_newton_diagonal
from growlib.training.objective import Problem, by_sample
from growlib.training.problems import make_problem

DAMPINGS = (1e-9, 1e-4, 1e-2, 1.0)  # what the surgeon tries, when it is given no damping
SHORTLIST = 4  # and how many of the least salient parameters it tries with each
LEAST_DAMPING = 1e-12  # below this, rounding decides the inverse of a singular Hessian


# --- Three rules for which parameters to remove.
#
# Each gives parameter q a *saliency*, an estimate of what its removal would cost, and removes the
# least salient. `theta` holds the trainable parameters, and H is the Hessian of the loss in them.


class Cut(NamedTuple):
    """Positions in `theta` to remove, in order, and the values that the others then take."""

    removed: list[int]
    theta: Array


def _cuts(
    network: Network, X: Array, method: str, count: int, loss: str, damping: float | None
) -> Iterator[Cut]:
    """The cuts to choose among. Only the surgeon has several, and moves what it keeps."""
    theta = network.parameters[network.trainable]
    if method == "magnitude":
        yield Cut(np.argsort(np.abs(theta), kind="stable")[:count].tolist(), theta)
    elif method == "obd":  # the saliency is H_qq θ_q² / 2, and ties go by magnitude
        saliency = gauss_newton_diagonal(network, X, loss) * theta**2
        yield Cut(np.lexsort([np.abs(theta), saliency])[:count].tolist(), theta)
    else:
        H = gauss_newton(network, X, loss)
        shortlist = SHORTLIST if damping is None and count == 1 else 1
        for each in DAMPINGS if damping is None else [damping]:
            yield from brain_surgeon(theta, H, count, each, shortlist)
        if damping is None:  # once more, measuring each parameter by its own curvature
            unit = np.sqrt(H.diagonal()).clip(1e-100)
            [cut] = brain_surgeon(theta * unit, H / np.outer(unit, unit), count, 1e-6, 1)
            yield Cut(cut.removed, cut.theta / unit)


def brain_surgeon(
    theta: Array, H: Array, count: int, damping: float, shortlist: int
) -> Iterator[Cut]:
    """With G = H⁻¹, the saliency is θ_q² / (2 G_qq), and θ moves by −θ_q G e_q / G_qq.

    There is one cut for each of the `shortlist` least salient parameters, which it removes first.
    """
    # Damping makes a singular H invertible, and keeps the move where the quadratic model holds.
    # The scale of H affects neither the order nor the move, so its mean diagonal is set to one.
    damped: Array = H / (H.diagonal().mean() or 1.0) + damping * np.eye(len(H))
    G = np.linalg.inv(damped).astype(np.float64, copy=False)
    for first in np.argsort(theta**2 / G.diagonal(), kind="stable")[:shortlist]:
        yield _remove_in_turn(theta, G, int(first), count)


def _remove_in_turn(theta: Array, G: Array, q: int, count: int) -> Cut:
    """Remove parameter q, and then the least salient in turn until `count` have gone.

    Once q is fixed, the inverse Hessian of the rest is G − u uᵀ, with u = G e_q / √G_qq.
    Only its diagonal and one column are ever needed, so we keep the vectors u instead.
    """
    removed: list[int] = []
    diagonal, U = G.diagonal().copy(), np.zeros((count, len(G)))
    for u in U:
        column = G[:, q] - U.T @ U[:, q]
        theta = theta - theta[q] * column / column[q]
        removed.append(q)
        u[:] = column / np.sqrt(column[q])
        diagonal -= u**2
        diagonal[removed] = 0.0
        saliency = np.divide(theta**2, diagonal, out=np.full(len(G), np.inf), where=diagonal > 0)
        q = int(np.argmin(saliency))
    return Cut(removed, theta)


# --- The rounds.


#: The most trainable parameters that Optimal Brain Surgeon accepts. Its cost grows as their cube.
MAX_OBS_PARAMETERS = 2000


@dataclass(frozen=True, eq=False)
class Pruning:
    """A pruned network, and how it got there.

    `removed` lists positions in `network.parameters`, in the order of their removal. `sizes` and
    `losses` hold the number of parameters left and the training loss, at the start and after
    each round.
    """

    network: Network
    removed: tuple[int, ...] = field(repr=False)
    sizes: tuple[int, ...] = field(repr=False)
    losses: Array = field(repr=False)


def prune(
    network: Network,
    X: ArrayLike,
    y: ArrayLike,
    keep: int,
    method: str = "obs",
    *,
    loss: str = "mse",
    damping: float | None = None,
    retrain: int = 0,
    weight_decay: float = 0.0,
) -> Pruning:
    """The network with its least salient parameters frozen at zero, and how it got there.

    A round removes one parameter, or a fiftieth of the trainable ones if that is more. Training and
    growth leave the zeros alone. `unfreeze` frees them again, and
    `with_trainable(network.parameters != 0)` frees everything else.

    Parameters
    ----------
    network
        A trained network. Its frozen parameters never change.
    X
        The inputs that it was trained on, (n, d).
    y
        The targets, (n, k).
    keep
        The most parameters that may be left other than zero, frozen ones included.
    method
        "magnitude" removes the smallest. "obd", Optimal Brain Damage, removes the least H_qq θ_q².
        "obs", Optimal Brain Surgeon, removes the least θ_q² / (H⁻¹)_qq, and moves the others to
        make up for it. It takes at most 2000 trainable parameters.
    loss
        As in `train`. H is the Gauss-Newton approximation to its Hessian. Where that needs the
        slope of a step unit, tanh stands in for it.
    damping
        For "obs". A number gives the published rule, with that multiple of H's mean diagonal entry
        added to its diagonal. By default a round tries four dampings, each with four candidates if
        it removes only one, and one that ignores the units of measurement. It keeps the cut that
        leaves the lowest training loss.
    retrain
        After each round, train for up to this many iterations.
    weight_decay
        The decay of that training.

    Returns
    -------
    Pruning
        The pruned `network`, what was `removed`, and the `losses` on the way.

    Examples
    --------
    >>> X = gl.tasks.grid(5)
    >>> network = gl.from_weights([[[2, 0.1]]], [[1]])
    >>> gl.pruning.prune(network, X, 1 + 2 * X[:, 0], keep=2).network.weights
    [array([[2., 0.]])]
    """
    if not checks.instance("network", network, Network).trainable.any():
        raise ValueError("nothing to prune: every parameter is frozen; pass network.unfreeze()")
    fixed = _frozen_count(network, keep)
    network = network.with_trainable(network.trainable & (network.parameters != 0))
    _check_method(method, damping, network)
    checks.count("retrain", retrain, least=0)
    problem = make_problem(network.unfreeze(), X, y, loss, weight_decay)
    network = network.named_after(X)
    # Magnitudes ignore X, but their order depends on every sample that set any of them.
    network = network.fitted_to() if method == "magnitude" else network.fitted_to(problem.X)
    measure = partial(_loss, problem=problem, loss=loss)

    removed: list[int] = []
    sizes, losses = [fixed + network.n_trainable], [measure(network)]
    if losses[0] == np.inf:
        raise ValueError("the network's loss on X and y overflows; rescale them, and train again")
    while sizes[-1] > keep:
        count = min(sizes[-1] - keep, max(1, network.n_trainable // 50))
        cuts = _cuts(network, problem.X, method, count, loss, damping)
        network, gone = min((_apply(cut, network) for cut in cuts), key=lambda c: measure(c[0]))
        if retrain and network.n_trainable:
            fit = train(network, X, y, loss=loss, weight_decay=weight_decay, max_iter=retrain)
            network = fit.network
        removed += gone
        sizes.append(fixed + network.n_trainable)
        losses.append(measure(network))
    return Pruning(network, tuple(removed), tuple(sizes), np.array(losses))


def _apply(cut: Cut, network: Network) -> tuple[Network, list[int]]:
    """The network after a cut, and the positions that the cut removed."""
    parameters, trainable = network.parameters.copy(), network.trainable.copy()
    gone = np.flatnonzero(trainable)[cut.removed]
    parameters[trainable] = cut.theta
    parameters[gone], trainable[gone] = 0.0, False
    return network.with_parameters(parameters).with_trainable(trainable), gone.tolist()


@np.errstate(all="ignore")  # a bold cut may overflow, and then it simply loses
def _loss(network: Network, problem: Problem, loss: str) -> float:
    output, y = network.layers[-1].activation, problem.y
    if loss == "mse":  # the trainer's version also wants a slope, which a step output lacks
        losses = (network(problem.X).reshape(y.shape) - y) ** 2
    else:
        losses, _ = by_sample(loss, network.preactivation(problem.X), y, output)
    return float(losses.mean()) if np.isfinite(losses).all() else np.inf


def _frozen_count(network: Network, keep: int) -> int:
    """How many frozen parameters are not zero. `keep` must leave room for them."""
    fixed = int(np.count_nonzero(network.parameters[~network.trainable]))
    if checks.count("keep", keep, least=0) > network.n_parameters:
        raise ValueError(f"keep is {keep}, but the network has only {network.n_parameters} to keep")
    if keep < fixed:
        raise ValueError(
            f"keep is {keep}, but {fixed} parameters are frozen and not zero; "
            f"keep at least {fixed}, or pass network.unfreeze()"
        )
    return fixed


def _check_method(method: str, damping: float | None, network: Network) -> None:
    checks.choice("method", method, dict.fromkeys(["magnitude", "obd", "obs"]))
    if method == "obs" and network.n_trainable > MAX_OBS_PARAMETERS:
        raise ValueError(
            f"network has {network.n_trainable} trainable parameters, and method='obs' takes at "
            f"most {MAX_OBS_PARAMETERS}; prune to that size with method='obd' first"
        )
    if damping is not None and method != "obs":
        raise ValueError(f"damping is for method='obs', but method is {method!r}; leave it out")
    if damping is not None and checks.non_negative("damping", damping) < LEAST_DAMPING:
        raise ValueError(f"damping must be at least {LEAST_DAMPING:g}, found {damping}")
