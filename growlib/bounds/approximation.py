"""How well a few units can approximate, and how many to use."""

from typing import Any

from sympy import Max, Min, Piecewise, S, exp, log, sqrt

from growlib.bounds.bound import Bound
from growlib.bounds.formula import Formula, list_formula
from growlib.bounds.symbols import C, K, L, b, d, f_norm, m, n, q, r, rho

barron_approximation = Bound(
    "barron_approximation",
    "Barron's approximation bound",
    r"""Let $C = \int \|\omega\|\,|\tilde f(\omega)|\,d\omega$, where $\tilde f$ is the Fourier
    transform of $f$. For any distribution on the ball of radius $\rho$, some network $f_n$ with $n$
    sigmoidal units and an output bias is this close to $f$.""",
    "Barron (1993), quoted from Li (2008), section 2.4.1, and corrected",
    ["C >= 0", "rho > 0", "n >= 1"],
    squared_error=Formula(r"\lVert f - f_n\rVert^2 \le", (2 * rho * C) ** 2 / n),
)

_error = C**2 / n + n * d * log(m) / m
_width = C * sqrt(m / (d * log(m)))
barron_estimation = Bound(
    "barron_estimation",
    "Barron's trade-off",
    r"""This is the order of the mean squared error of a network with $n$ units, fitted to $m$
    examples in $d$ dimensions. **It is a rate, not a guarantee**: the unknown constants are set to
    1, so it shows a shape and certifies nothing.""",
    "Barron (1994), quoted from Li (2008), section 2.4.1",
    ["C > 0", "n >= 1", "d >= 1", "m >= 2"],
    rate=Formula(r"\text{error is of order}\;", _error, kind="rate"),
    optimal_width=Formula(r"n^* \text{ is of order}\;", _width, kind="rate"),
    optimal_rate=Formula(
        r"\text{error at } n^* \text{ is of order}\;", 2 * C * sqrt(d * log(m) / m), kind="rate"
    ),
)

maurey_jones_barron = Bound(
    "maurey_jones_barron",
    "The greedy rate in a Hilbert space",
    r"""Let $f$ lie in the closed convex hull of a set whose members have norm at most $b$, which
    chapter 11 calls $g_{\max}$. Put $h_n = (1 - 1/n) h_{n-1} + g_n/n$, where $g_n$ is the member
    that makes the error least.""",
    "Meir and Maiorov (1998), Eq 2 at q = 2, after Maurey, Jones and Barron",
    ["0 <= f_norm <= b", "n >= 1"],
    squared_error=Formula(r"\lVert f - h_n\rVert^2 \le", (b**2 - f_norm**2) / n),
)

lq_greedy = Bound(
    "lq_greedy",
    "Greedy rates in other norms",
    r"""Let $f$ lie in the closed convex hull of a set whose members are within $K$ of $f$ in $L_q$.
    Put $h_n = (1 - 1/n) h_{n-1} + g_n/n$, where $g_n$ is the member that makes the error least.""",
    "the scheme is Eq 2 of Meir and Maiorov (1998); the constants are this book's",
    ["K >= 0", "q > 1", "n >= 1"],
    error=Formula(
        r"\lVert f - h_n\rVert_q \le",
        Piecewise((K * sqrt((q - 1) / n), q >= 2), (2 ** (2 / q - 1) * K * n ** (1 / q - 1), True)),
    ),
)

_embedding = Max(0, d / 2 - d / q)
_SMOOTHNESS = "Max(0, d/2 - d/q) < r < d/2 + Max(0, d/2 - d/q)"
meir_maiorov = Bound(
    "meir_maiorov",
    "The exponents of Meir and Maiorov",
    r"""For $f$ in the unit ball of the Sobolev space $W_2^r$ on a compact set in $\mathbb{R}^d$,
    the $L_q$ error of $n$ greedy units is at most $c\,n^{-\gamma + \varepsilon}$ for every
    $\varepsilon > 0$. The units must be of a suitable kind, and scaled to norm 1: tanh units
    miss the rate (chapter 12). For $q < 2$ the steps are taken in $L_2$. **It is a rate, not a
    guarantee**: $c$ is unknown. The interval for $q > 2$ is this book's, and not their theorem. At
    $q = 2$ and $r < d/2$, the total output weight $Q$ grows as a power of $n$. For a larger $r$,
    the exponent stays at $1/2$.""",
    "Meir and Maiorov (1998), Theorems 3.1, 3.2 and 4.1, reconstructed from a transcription",
    ["d >= 1", "q > 1", "r > 0", _SMOOTHNESS],
    r_embedding=Formula(r"r_{\min} =", _embedding),
    r_star=Formula("r^* =", d / 2 + _embedding),
    gamma=Formula(r"\gamma =", r / d, ["q <= 2"], kind="rate"),
    gamma_lower=Formula(r"\gamma \ge", r / d - (S.Half - 1 / q), ["q > 2"], kind="rate"),
    gamma_upper=Formula(r"\gamma \le", Min(r / d, S.Half), ["q > 2"], kind="rate"),
    l2_exponent=Formula(r"\gamma \text{ at } q = 2 \text{ is}\;", Min(r / d, S.Half), kind="rate"),
    weight_exponent=Formula(
        r"\text{the power in } Q \text{ is}\;", Max(0, S.Half - r / d), kind="rate"
    ),
)


def _index(L: Any, KL: Any) -> Any:
    return Min(*(length / m + kl for length, kl in zip(L, KL, strict=True)), evaluate=False)


resolvability = Bound(
    "resolvability",
    "The index of resolvability",
    r"""Candidate density $j$ has a code of $L_j$ nats, with $\sum_j e^{-L_j} \le 1$, and its
    divergence from the truth is $\mathrm{KL}_j$. Three are shown. The squared Hellinger error of
    the minimum-complexity estimate is of this order. **It is a rate, not a guarantee.**""",
    "Barron and Cover (1991), quoted from Li (2008), Eqs 2.48 to 2.50, and corrected",
    ["L >= 0", "KL >= 0"],
    index=list_formula("R_m =", _index, {"L": 1, "KL": 1}, kind="rate", share=exp(-L)),
)
