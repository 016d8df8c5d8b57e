"""Bounds for networks (chapter 9). `growlib.capacity` reads their arguments off a network."""

from typing import Any

from sympy import Add, E, Min, Mul, log

from growlib.bounds.bound import Bound
from growlib.bounds.conditions import whole
from growlib.bounds.formula import Formula, list_formula
from growlib.bounds.infinite import RADIUS, from_cover
from growlib.bounds.symbols import B, D, Lambda, R, W, beta, d, eps, k, lam, n, p
from growlib.bounds.tails import tail_bound


def _radius(eps: Any, b: Any) -> Any:
    return Add(*(radius * Mul(*b[j:]) for j, radius in enumerate(eps)))


_NETWORK = ["W >= 1", "D >= 1", "B >= 1", "R > 0"]

layer_composition = Bound(
    "layer_composition",
    "Covering a network layer by layer",
    r"""Covers of the layers, of radii $\varepsilon_j$, combine into a cover of the network if
    layer $j$ is $b_j$-Lipschitz. The first line shows three layers. In the second, each unit is a
    monotone function of a weighted sum, with a range of width $R$. There are $D$ layers and $W$
    parameters, and $B$ is the product of $\max(1, b_j)$ for $j \ge 2$.""",
    "Li (2008), Eqs 2.42 to 2.45, corrected in chapter 9",
    [*_NETWORK, "b >= 0", "eps <= R*D*B"],
    radius=list_formula(r"\text{radius} =", _radius, {"eps": 1, "b": 2}),
    ln_cover=Formula(r"\ln \mathcal{N}(\varepsilon) \le", 2 * W * log(2 * E * R * D * B / eps)),
)

ann_layered = tail_bound(
    "ann_layered",
    "The network bound",
    r"""There are $W$ trainable parameters in $D$ layers, and each unit is monotone, with a
    range of width $R$. Every layer after the first has activations of slope at most $s$, and reads
    $n$ units through weights within $\pm\beta$; $B$ is the product of their $\max(1, s \beta n)$.
    The loss lies in $[0, M]$, and is $\lambda$-Lipschitz in the output. Failure means that some
    network has $d_\nu(r, \hat r) > \alpha$.""",
    "Li (2008), Eqs 2.46 and 2.47, corrected in chapter 9",
    [*_NETWORK, "lam > 0", "alpha*nu <= 8*lam*R*D*B"],
    solvable_if=["nu <= 8*lam*R*D*B"],
    **from_cover(layer_composition.ln_cover.expression.subs(eps, RADIUS / lam)),
)

ann_parameter_grid = tail_bound(
    "ann_parameter_grid",
    "The grid bound",
    r"""There are $W$ trainable parameters, each within $\pm\beta$. The loss lies in $[0, M]$, and
    moves by at most $\Lambda t$ if no parameter moves by more than $t$. Failure means that some
    network has $d_\nu(r, \hat r) > \alpha$.""",
    "chapter 9",
    ["W >= 1", "beta > 0", "Lambda > 0"],
    **from_cover(W * log(1 + beta * Lambda / RADIUS)),
)

growth = Bound(
    "growth",
    "The size of a growth",
    r"""A frozen layer of $n$ tanh units reads $d$ inputs in $[-1, 1]$. It gains $k$ breadth units
    and then $p$ depth units, with weights within $\pm\beta$. There is one output, and $G$ bounds
    the sum of the sizes of its partial derivatives.""",
    "chapter 9",
    ["d >= 1", "n >= 0", "k >= 0", "p >= 0", "beta > 0", *whole("d", "n", "k", "p")],
    trainable=Formula("W =", k * (d + 2) + p * (n + k + 2) + Min(p, 1), kind="count"),
    sensitivity=Formula(
        "G =", k + p + 1 + p * beta * (n + k + 1) + k * (d + 1) * beta * (1 + p * beta)
    ),
)
