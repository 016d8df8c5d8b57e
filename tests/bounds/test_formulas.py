"""How formulas take their arguments, refuse them, and show their results."""

import copy
import pickle
from decimal import Decimal
from fractions import Fraction
from math import log

import numpy as np
import pandas as pd
import pytest
import sympy

from growlib import bounds

hoeffding = bounds.hoeffding_finite
BOUNDS = [b for name in bounds.__all__ if isinstance(b := getattr(bounds, name), bounds.Bound)]
RELATIVE = {"alpha": 0.5, "nu": 0.1, "M": 1, "delta": 0.05}
NETWORK = {"W": 10**6, "D": 10, "B": "1e400", "R": 2, "lam": 4}


@pytest.mark.parametrize(
    "eps",
    [
        "0.1",
        " 1e-1 ",
        np.float32(0.1),
        np.array(0.1),
        Decimal("0.1"),
        Fraction(1, 10),
        sympy.S(0.1),
    ],
)
def test_every_spelling_of_a_number_is_exact(eps):
    assert bounds.interval_sandwich.packing(length=1.1, eps=eps) == 11  # floats would give 12
    assert hoeffding.sample_size(N=np.int64(3), eps=eps, delta=0.1) == hoeffding.sample_size(
        N=3, eps=0.1, delta="0.1"
    )


def test_symbols_come_back_in_the_expression():
    N, eps, delta = sympy.symbols("N epsilon delta", positive=True)
    size = hoeffding.sample_size(N=N, eps=eps, delta=delta)
    assert sympy.simplify(size - sympy.log(2 * N / delta) / (2 * eps**2)) == 0
    s = bounds.symbols
    assert hoeffding.ln_probability(N=s.m, m=s.N, eps=1) == sympy.log(2 * s.m) - 2 * s.N
    assert bounds.layer_composition.radius(eps=[eps, eps], b=[N]) == N * eps + eps


def test_a_deviation_with_no_closed_form_waits_for_its_numbers():
    m, arguments = sympy.Symbol("m"), {"d": 3, "nu": 0.1, "M": 1, "delta": 0.05}
    alpha = bounds.pdim_uniform.deviation(m=m, **arguments)
    assert alpha.free_symbols == {m}
    expected = float(bounds.pdim_uniform.deviation(m=10**6, **arguments))
    assert float(alpha.subs(m, 10**6)) == pytest.approx(expected)
    assert bounds.pdim_uniform.deviation(m=[10, 1e6], **arguments) == pytest.approx([1, expected])


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series])
def test_sweeps_broadcast(kind):
    m, eps = [10, 1000, 10**6], np.array([[0.1], [0.2]])
    swept = hoeffding.ln_probability(N="1e400", m=kind(m), eps=eps)
    assert swept == pytest.approx(log(2) + 400 * log(10) - 2 * eps**2 * np.array(m))


def test_sweeps_fall_back_on_exact_arithmetic():
    assert bounds.interval_sandwich.packing(length=[1.1, 0.3], eps=0.1).tolist() == [11, 3]
    deviations = hoeffding.deviation(N=[10**400, 10], m=100, delta=0.5)
    assert deviations**2 * 200 == pytest.approx(log(4) + np.array([400, 1]) * log(10))
    assert hoeffding.probability.sweep(N=1, m=1, eps=0.1) == 1
    assert hoeffding.probability(N=1, m=[], eps=0.1).shape == (0,)


def test_nothing_overflows():
    m = bounds.ann_layered.sample_size(**NETWORK, **RELATIVE)
    assert float(m) == pytest.approx(640 * 2e6 * (log(25600 * np.e) + 400 * log(10)))
    alpha = bounds.ann_layered.deviation(m="1e400", nu=0.1, M=1, delta="1e-400", **NETWORK)
    assert 1e-200 < alpha < 1e-190
    for N in [2**8_000_000, sympy.Integer(2) ** 8_000_000, "9.2323412683e2408239"]:
        assert float(hoeffding.ln_probability(N=N, m=1, eps=1)) == pytest.approx(8e6 * log(2))
    assert repr(hoeffding.probability(N=1, m=10**9, eps=0.1)) == "4.60219e-8685890"


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        (hoeffding.sample_size, {"N": 9, "eps": 0.1, "delta": 0}, "0 < delta < 1, but delta = 0"),
        (hoeffding.sample_size, {"N": -9, "eps": 0.1, "delta": 0.1}, "N >= 1, but N = -9"),
        (hoeffding.sample_size, {"N": 9, "eps": [0.1, 0], "delta": 0.1}, "eps > 0, but eps = 0"),
        (hoeffding.sample_size, {"N": sympy.Symbol("N"), "eps": 1, "delta": 5}, "delta = 5"),
        (hoeffding.sample_size, {"N": 1e400, "eps": 0.1, "delta": 0.1}, "N must be finite.*string"),
        (hoeffding.sample_size, {"N": 9, "eps": np.nan, "delta": 0.1}, "eps must be finite"),
        (hoeffding.sample_size, {"N": 9, "eps": [np.nan], "delta": 0.1}, "eps must be finite"),
        (hoeffding.sample_size, {"N": sympy.oo, "eps": 0.1, "delta": 0.1}, "N must be real"),
        (hoeffding.sample_size, {"N": "1,000", "eps": 0.1, "delta": 0.1}, "N must be a decimal"),
        (hoeffding.sample_size, {"N": "1e99999999", "eps": 0.1, "delta": 0.1}, "exponent within"),
        (hoeffding.sample_size, {"N": [1, 2], "eps": [1, 2, 3], "delta": 0.1}, "broadcast"),
        (bounds.haussler_finite.sample_size, RELATIVE | {"N": 9, "alpha": 1}, "0 < alpha < 1"),
        (bounds.pdim_uniform.sample_size, RELATIVE | {"d": 1, "nu": 17}, r"alpha\*nu <= 8\*M"),
        (bounds.sauer.ln_upper, {"m": 1, "d": 3}, "m >= d >= 1, but m = 1 and d = 3"),
        (bounds.sauer.ln_upper, {"m": [5, 2], "d": 3}, "m >= d >= 1, but m = 2"),
        (bounds.sauer.ln_binomial_sum, {"m": [9, 2.5], "d": 1}, "m is a whole number"),
        (bounds.sauer.ln_binomial_sum, {"m": 10**14, "d": 10**13}, "only for d <= 1e12"),
        (bounds.arrangement_cells.count, {"n": -1, "d": 2}, "n >= 0"),
        (bounds.pdim_packing.ln_packing, {"d": 1, "M": 1, "eps": 2}, "eps <= M"),
        (bounds.clopper_pearson.risk_bound, {"k": 5, "m": 4, "delta": 0.1}, "0 <= k <= m"),
        (bounds.clopper_pearson.risk_bound, {"k": 5, "m": "1e400", "delta": 0.1}, "m <= 1e15"),
        (bounds.pac_bayes_kl.risk_bound, {"KL": 0, "m": 7, "r_hat": 0, "delta": 0.1}, "m >= 8"),
        (bounds.maurey_jones_barron.squared_error, {"b": 1, "f_norm": 2, "n": 1}, "f_norm <= b"),
        (bounds.lq_greedy.error, {"K": 1, "q": 1, "n": 1}, "q > 1"),
        (bounds.meir_maiorov.gamma, {"r": 3, "d": 10, "q": 4}, "q <= 2"),
        (bounds.meir_maiorov.gamma, {"r": 1, "d": 2, "q": 2}, "< r <"),
        (bounds.meir_maiorov.gamma_lower, {"r": 1, "d": 2, "q": 0}, "q > 1"),
        (bounds.layer_composition.radius, {"eps": [1, 1], "b": []}, "b needs 1 entries"),
        (bounds.layer_composition.radius, {"eps": [1, 1], "b": [-1]}, "b >= 0"),
        (
            bounds.resolvability.index,
            {"L": [0.1, 0.1], "KL": [0, 0], "m": 5},
            "at most 1, but it sums to 1.8",
        ),
    ],
)
def test_a_broken_condition_is_named(formula, arguments, message):
    with pytest.raises(ValueError, match=message):
        formula(**arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"N": 9, "epsilon": 0.1, "delta": 0.1}, "epsilon is not one of them, eps is missing"),
        ({"N": True, "eps": 0.1, "delta": 0.1}, "N must be a number"),
        ({"N": None, "eps": 0.1, "delta": 0.1}, "N must be a number"),
        ({"N": sympy.Symbol("N"), "eps": [0.1], "delta": 0.1}, "N is symbolic"),
    ],
)
def test_a_wrong_kind_of_argument_is_named(arguments, message):
    with pytest.raises(TypeError, match=message):
        hoeffding.sample_size(**arguments)


def test_a_complete_code_in_rounded_nats_is_accepted():
    index = bounds.resolvability.index(L=[log(300)] * 300, KL=np.linspace(1, 0, 300), m=[1, 10])
    assert index == pytest.approx([log(300), log(300) / 10])


@pytest.mark.parametrize(
    ("formula", "arguments", "scarce"),
    [
        (hoeffding.ln_probability, {"N": 9, "eps": 0.1}, 10),
        (hoeffding.probability, {"N": 9, "eps": 0.1}, 10),
        (hoeffding.deviation, {"N": 9, "delta": 0.1, "M": 500}, 2),
        (bounds.relative_deviation.risk_bound, {"N": 9, "delta": 0.1, "r_hat": 0.5}, 10),
        (bounds.pdim_uniform.deviation, {"d": 9, "delta": 0.1, "nu": 0.1, "M": 1}, 1000),
        (bounds.occam_kl.risk_bound, {"W": 999, "bits": 8, "r_hat": 0, "delta": 0.1}, 10),
    ],
)
def test_a_vacuous_bound_says_so(formula, arguments, scarce):
    for m, vacuous in [(scarce, True), (10**6, False)]:
        value = formula(m=m, **arguments)
        assert value.vacuous == vacuous
        for shown in [repr(value), str(value), f"{value}", value._repr_latex_()]:
            assert ("vacuous" in shown) == vacuous


def test_sample_sizes_are_shown_rounded_up_and_rates_as_rates():
    size = hoeffding.sample_size(N=1000, eps=0.05, delta=0.01)
    assert repr(size) == "2441.21 (2,442 examples suffice)"
    assert f"{size:,.1f}" == "2,441.2"
    for same in [pickle.loads(pickle.dumps(size)), copy.deepcopy(size)]:
        assert (same, repr(same)) == (size, repr(size))
    for rate in [
        bounds.barron_estimation.rate(C=1, n=5, d=2, m=20),
        bounds.meir_maiorov.gamma(r=1, d=4, q=2),
        bounds.resolvability.index(L=[1], KL=[0], m=9),
    ]:
        assert "not a guarantee" in repr(rate)
        assert "not a guarantee" in rate._repr_latex_()


@pytest.mark.parametrize("bound", BOUNDS, ids=lambda bound: bound.name)
def test_a_bound_shows_its_conditions_and_its_source(bound):
    assert getattr(bounds, bound.name) is bound
    page, text = bound._repr_markdown_(), repr(bound)
    assert bound.citation in page
    assert bound.citation in text
    assert bound.conditions
    assert all(c.latex() in page and c.text in text for c in bound.conditions)
    if any(formula.kind == "rate" for formula in bound.formulas.values()):
        assert "not a guarantee" in page
        assert "not a guarantee" in text


def test_a_value_works_in_numpy():
    gap = hoeffding.deviation(N=10, m=100, delta=0.05)
    assert np.log(gap) == pytest.approx(log(log(400) / 200) / 2)
    assert np.array([gap, gap]).dtype == float


def test_what_is_displayed_is_not_misleading():
    assert repr(bounds.kl_inverse.risk_bound(r_hat=0.1, c=20)) == "1 (vacuous)"
    size = hoeffding.sample_size(N=10**400, eps=0.01, delta=0.05)
    assert repr(size) == "4.62362e+6 (4,623,615 examples suffice)"
    with pytest.raises(ValueError, match=r"k = 7\.000000000000001"):
        bounds.clopper_pearson.risk_bound(k=0.07 * 100, m=100, delta=0.05)


def test_a_wrong_kind_of_call_is_explained():
    with pytest.raises(TypeError, match="by name: M, N, delta, eps"):
        hoeffding.sample_size(10, 0.05, 0.05)
    with pytest.raises(TypeError, match=r"call one of the formulas.*sample_size"):
        hoeffding(N=10)
    with pytest.raises(AttributeError, match=r"choose from.*sample_size"):
        hoeffding.size(N=10)
