"""Numbers on their way into a formula, and out of it."""

from decimal import Decimal, InvalidOperation
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
import sympy

DIGITS = 40
LARGEST_EXPONENT = 10**7


def exact(name: str, value: object) -> Any:
    """Return `value` as a SymPy expression. The float 0.1 and the string "0.1" are both 1/10."""
    if isinstance(value, np.ndarray):
        value = value[()]
    if isinstance(value, sympy.Float):
        value = sympy.sstr(value)
    if isinstance(value, sympy.Expr):
        if value.is_number and not value.is_real:
            raise ValueError(f"{name} must be real and finite, found {value}")
        return value
    if isinstance(value, bool) or not isinstance(value, Real | Decimal | str):
        raise TypeError(
            f"{name} must be a number, a decimal string or a SymPy expression, found {value!r}"
        )
    if isinstance(value, int | Fraction):
        return sympy.Rational(value)
    try:
        decimal = Decimal(str(value).replace("−", "-"))
    except InvalidOperation:
        raise ValueError(f'{name} must be a decimal such as "0.05", found {value!r}') from None
    if not decimal.is_finite():
        hint = '; write a number too large for a float as a string, "1e400"'
        raise ValueError(f"{name} must be finite, found {value}{hint * decimal.is_infinite()}")
    if abs(exponent := decimal.adjusted()) > LARGEST_EXPONENT:
        raise ValueError(f"{name} must have an exponent within ±{LARGEST_EXPONENT:,}: {value}")
    if abs(exponent) > 1000:  # writing out every digit would be slow
        mantissa = f"{decimal:.{DIGITS}e}".partition("e")[0]
        return sympy.Float(mantissa, DIGITS) * sympy.Float(10, DIGITS) ** exponent
    return sympy.Rational(*decimal.as_integer_ratio())


class Value(sympy.Float):
    """A SymPy number that also says how to read it. `float(value)` is the bare number.

    `vacuous` is true if the bound says nothing: for instance, that a probability is at most 3.
    `remark` is what is shown beside the number.
    """

    __slots__ = ("remark", "vacuous")

    def __new__(cls, number: Any, remark: str = "", vacuous: bool = False) -> "Value":
        value: Value = super().__new__(cls, number, DIGITS)
        value.remark, value.vacuous = remark, vacuous
        return value

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return Value, (self.evalf(DIGITS), self.remark, self.vacuous)

    def __array__(self, dtype: Any = None, copy: object = None) -> Any:
        return np.array(float(self), dtype=dtype)

    def __format__(self, format_spec: str) -> str:
        return format(Decimal(sympy.sstr(self)), format_spec) if format_spec else repr(self)

    def __repr__(self) -> str:
        number = sympy.sstr(self.evalf(6), full_prec=False, min=-5, max=6).removesuffix(".0")
        return f"{number} ({self.remark})" if self.remark else str(number)

    __str__ = __repr__

    def _repr_latex_(self) -> str:
        number = sympy.latex(self.evalf(6), min=-5, max=6).removesuffix(".0")
        return rf"${number}\quad\text{{({self.remark})}}$" if self.remark else f"${number}$"
