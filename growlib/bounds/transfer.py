"""Bounds that get better when the reference does (chapter 17)."""

from typing import Any

from sympy import Min, ceiling, exp, log, sqrt

from growlib.bounds.bound import Bound
from growlib.bounds.conditions import whole
from growlib.bounds.formula import Formula, list_formula
from growlib.bounds.special import BinomialInverse, CompressionRisk, FarBinomialInverse, LnChoose
from growlib.bounds.symbols import C, D, Lambda, U, V, alpha, delta, j, k, m, p, r

ridge_transfer = Bound(
    "ridge_transfer",
    "The price of a correction",
    r"""Correct a reference by $\theta \cdot \phi(x)$, where $\lVert\phi(x)\rVert \le 1$. Choose
    $\hat\theta$ to minimise the sum of $m$ squared errors plus $\Lambda \lVert\theta\rVert^2$. If
    some correction of norm $D$ has true squared error $r$, this holds on average over samples.""",
    "chapter 17",
    ["Lambda > 0", "D >= 0", "r >= 0"],
    expected_risk=Formula(
        r"\mathbb{E}\, r(\hat\theta) \le", (1 + 1 / Lambda) ** 2 * (r + Lambda * D**2 / (m + 1))
    ),
)

transfer_floor = Bound(
    "transfer_floor",
    "The least price of a correction",
    r"""Let $2m$ equally likely inputs have orthonormal features. For every learner, some target
    that is exactly a correction of norm $D$ leaves this squared error after $m$ examples, on
    average over samples.""",
    "chapter 17",
    ["D >= 0", *whole("m")],
    expected_risk=Formula(r"\mathbb{E}\, r \ge", D**2 / (4 * m)),
)

small_weights = Bound(
    "small_weights",
    "The complexity of a growth with small weights",
    r"""Add $\sum_j v_j \tanh(u_j \cdot x)$ to a reference, with any number of units. Let
    $\sum_j |v_j| \le V$, $\lVert u_j\rVert \le U$ and $\lVert x\rVert \le 1$. The first line is the
    Rademacher complexity. The second is for a loss whose slope in the output is at most 1.""",
    "chapter 17",
    ["V >= 0", "U >= 0"],
    complexity=Formula(r"\mathcal{R} \le", V * U / sqrt(m)),
    expected_gap=Formula(r"\mathbb{E} \sup\, (r - \hat r) \le", 2 * V * U / sqrt(m)),
)

evidence = Bound(
    "evidence",
    "The evidence as a certificate",
    r"""Before seeing the sample, fix a prior over classifiers that give probabilities. Let $e^{-C}$
    be the evidence: the prior's mean probability of the $m$ labels. With probability at least
    $1 - \delta$, this holds for the *randomised* classifier that draws each answer from the
    posterior's mean probabilities.""",
    "chapter 17",
    ["C >= 0"],
    risk_bound=Formula(r"r \le", 1 - exp(-(C + log(1 / delta)) / m), trivial=1),
)


def _mixture_cost(C: Any, p: Any) -> Any:
    return Min(*(cost + log(1 / share) for cost, share in zip(C, p, strict=True)), evaluate=False)


evidence_mixture = Bound(
    "evidence_mixture",
    "The evidence of a mixture",
    r"""Prior $j$ has evidence $e^{-C_j}$, and a share $p_j$ of a mixture whose evidence is
    $e^{-C}$. Three are shown.""",
    "chapter 17",
    ["0 < p <= 1"],
    cost=list_formula(r"C \le", _mixture_cost, {"C": 1, "p": 1}, share=p),
)

compression_union = Bound(
    "compression_union",
    "The compression bound",
    r"""A fixed learner is given $k$ of the $m$ examples, in the sample's order, and nothing else.
    Its classifier makes $j$ mistakes (by default, none) on the others. With probability at least
    $1 - \delta$, this holds however the $k$ were chosen.""",
    "chapter 17",
    ["0 <= k <= m", "0 <= j <= m - k", *whole("j", "k", "m")],
    risk_bound=Formula(
        r"r \le",
        FarBinomialInverse(j, m - k, LnChoose(m, k) + log((k + 1) * (k + 2) / delta)),
        trivial=1,
        defaults={"j": 0},
    ),
)

campi_garatti = Bound(
    "campi_garatti",
    "The bound for Pick-to-Learn",
    r"""Pick-to-Learn stops with $k$ of the $m$ examples picked, and no mistake on the others. This
    holds with probability at least $1 - \delta$. The right side is 1 if $k = m$, and otherwise the
    $\varepsilon > 0$ at which $\varepsilon m \Pr(B = k) = \delta \Pr(B > k)$, where $B$ counts the
    successes in $m$ trials of probability $\varepsilon$.""",
    "Campi and Garatti (2023), and Paccagnan, Campi and Garatti (2023), quoted in chapter 17",
    ["0 <= k <= m", *whole("k", "m")],
    risk_bound=Formula(r"r \le", CompressionRisk(k, m, delta), trivial=1),
)

conformal = Bound(
    "conformal",
    "An interval for a regression",
    r"""Take the $j$-th smallest absolute error on $m$ random examples that played no part in
    training, or $\infty$ if $j = m + 1$. Let $r$ be the probability of a larger error. With the $j$
    of the first line, $r$ is at most $\alpha$ on average over samples. The second line holds for
    this sample, with probability at least $1 - \delta$.""",
    "chapter 17",
    ["1 <= j <= m", *whole("j", "m")],
    rank=Formula("j =", ceiling((m + 1) * (1 - alpha)), kind="count"),
    risk_bound=Formula(r"r \le", BinomialInverse(m - j, m, delta), trivial=1),
)

forgetting = Bound(
    "forgetting",
    "What was forgotten",
    r"""Two classifiers disagree on $k$ of $m$ random inputs that played no part in making either.
    No labels are needed. With probability at least $1 - \delta$, their risks differ by no more than
    this.""",
    "chapter 17",
    ["0 <= k <= m", *whole("k", "m")],
    change=Formula(
        r"|r_{\text{new}} - r_{\text{old}}| \le", BinomialInverse(k, m, delta), trivial=1
    ),
)
