"""The book's bounds. Each is written once, as a SymPy expression, with its conditions and source.

Leave a bound as the last line of a cell to read it. Call one of its formulas to evaluate it:

>>> gl.bounds.hoeffding_finite.sample_size(N=1000, eps=0.05, delta=0.01)
2441.21 (2,442 examples suffice)

Throughout, the m examples are independent draws from one distribution, and the class of rules is
fixed before they are seen. r is a rule's true risk and r_hat its empirical risk. Losses lie in
[0, M], or in [0, 1] where there is no M. Logarithms are natural.
"""

from growlib.bounds import covers, shattering, symbols
from growlib.bounds.approximation import (
    barron_approximation,
    barron_estimation,
    lq_greedy,
    maurey_jones_barron,
    meir_maiorov,
    resolvability,
)
from growlib.bounds.bound import Bound
from growlib.bounds.finite import d_nu, haussler_finite, hoeffding_finite, relative_deviation
from growlib.bounds.formula import Formula
from growlib.bounds.infinite import (
    arrangement_cells,
    covering,
    interval_sandwich,
    pdim_packing,
    pdim_uniform,
    sauer,
    vc_uniform,
)
from growlib.bounds.layered import ann_layered, ann_parameter_grid, growth, layer_composition
from growlib.bounds.tight import clopper_pearson, gaussian_kl, kl_inverse, occam_kl, pac_bayes_kl
from growlib.bounds.transfer import (
    campi_garatti,
    compression_union,
    conformal,
    evidence,
    evidence_mixture,
    forgetting,
    ridge_transfer,
    small_weights,
    transfer_floor,
)
from growlib.bounds.values import Value

__all__ = [
    "Bound",
    "Formula",
    "Value",
    "ann_layered",
    "ann_parameter_grid",
    "arrangement_cells",
    "barron_approximation",
    "barron_estimation",
    "campi_garatti",
    "clopper_pearson",
    "compression_union",
    "conformal",
    "covering",
    "covers",
    "d_nu",
    "evidence",
    "evidence_mixture",
    "forgetting",
    "gaussian_kl",
    "growth",
    "haussler_finite",
    "hoeffding_finite",
    "interval_sandwich",
    "kl_inverse",
    "layer_composition",
    "lq_greedy",
    "maurey_jones_barron",
    "meir_maiorov",
    "occam_kl",
    "pac_bayes_kl",
    "pdim_packing",
    "pdim_uniform",
    "relative_deviation",
    "resolvability",
    "ridge_transfer",
    "sauer",
    "shattering",
    "small_weights",
    "symbols",
    "transfer_floor",
    "vc_uniform",
]
