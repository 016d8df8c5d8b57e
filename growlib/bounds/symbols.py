"""The symbols of the formulas. Each has the name of the argument that it stands for."""

from typing import Any

import sympy

TEX = {
    "eps": r"\varepsilon",
    "lam": r"\lambda",
    "r_hat": r"\hat r",
    "ln_N": r"\ln\mathcal{N}",
    "length": "L",
    "f_norm": r"\lVert f\rVert",
    "dist2": r"\lVert\mu - \mu_0\rVert^2",
    "bits": r"\,\mathrm{bits}",
    "KL": r"\mathrm{KL}",
    "delta_draws": r"\delta'",
}


class Argument(sympy.Symbol):
    """A symbol that is spelt for Python, and typeset for people."""

    def _latex(self, printer: Any) -> str:
        name, _, index = self.name.rpartition("_")
        if name in TEX and index.isdigit():
            return f"{TEX[name]}_{{{index}}}"
        return TEX.get(self.name) or str(sympy.latex(sympy.Symbol(self.name)))


def named(names: str) -> Any:
    return sympy.symbols(names, cls=Argument)


m, N, M, r_hat, delta, eps, kappa, alpha, nu = named("m N M r_hat delta eps kappa alpha nu")
a, b, c, d, k, n, p, q, r, ln_N, length = named("a b c d k n p q r ln_N length")
W, D, B, R, lam, beta, Lambda = named("W D B R lam beta Lambda")
C, K, L, rho, f_norm, U, V, j = named("C K L rho f_norm U V j")
bits, J, KL, T, delta_draws, dist2, sigma, sigma0 = named(
    "bits J KL T delta_draws dist2 sigma sigma0"
)
