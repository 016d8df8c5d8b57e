"""One SymPy expression, to be read, evaluated, or swept over arrays."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
import sympy

from growlib.bounds.conditions import Condition, tex
from growlib.bounds.symbols import Argument, named
from growlib.bounds.values import DIGITS, Value, exact
from growlib.checks import Array

REMARKS = {"sample size": "examples suffice", "rate": "a rate, not a guarantee"}


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """One quantity of a bound. `expression` is the formula, and `arguments` names its symbols.

    `label` is the TeX that stands before the expression, and `requires` lists conditions of its
    own. `kind` and `trivial` say how to read a result: one that reaches `trivial` is vacuous.
    """

    label: str
    expression: Any
    requires: Iterable[str] = ()
    kind: Literal["number", "count", "sample size", "rate"] = "number"
    trivial: Any = sympy.oo
    defaults: Mapping[str, int] = field(default_factory=dict)
    name: str = "the formula"
    inherited: Iterable[Condition] = ()

    @cached_property
    def arguments(self) -> list[str]:
        symbols = self.expression.free_symbols | sympy.sympify(self.trivial).free_symbols
        return sorted({s.name for s in symbols}.union(*(Condition(c).names for c in self.requires)))

    @cached_property
    def conditions(self) -> list[Condition]:
        relevant = [c for c in self.inherited if c.names <= set(self.arguments)]
        # Simple ones go first, so that q > 1 is known before anything divides by q.
        return sorted([*relevant, *map(Condition, self.requires)], key=lambda c: len(c.names))

    def __call__(self, *unnamed: Any, **arguments: Any) -> Any:
        """Put in numbers, decimal strings or SymPy symbols, and get a SymPy expression.

        If every argument is a number, the result is a `Value`, or an exact integer for a count.
        If any is an array, this is `sweep`. Write a number too large for a float as `10**400` or
        `"1e400"`.
        """
        if unnamed:
            raise TypeError(f"{self.name} takes its arguments by name: {', '.join(self.arguments)}")
        arguments = self._complete(arguments)
        if any(np.ndim(value) for value in arguments.values()):
            return self.sweep(**arguments)
        values = self._checked(arguments)
        if self.kind == "count":
            return self.expression.xreplace(values)
        if not all(value.is_number for value in values.values()):
            return self.expression.xreplace({s: _tidy(value) for s, value in values.items()})
        # Exact powers can take for ever. SymPy's floats are quick, and cannot overflow.
        values = {symbol: value.evalf(DIGITS) for symbol, value in values.items()}
        number = self.expression.xreplace(values).evalf(DIGITS)
        return self._as_value(number, sympy.sympify(self.trivial).xreplace(values))

    def sweep(self, **arguments: Any) -> Array:
        """Evaluate over arrays, which broadcast together, and return bare floats for a plot."""
        arguments = self._complete(arguments)
        swept = {name: np.asarray(v) for name, v in arguments.items() if np.ndim(v)}
        values = self._checked({k: v for k, v in arguments.items() if k not in swept})
        if symbolic := [s.name for s, value in values.items() if not value.is_number]:
            raise TypeError(f"a sweep needs numbers, but {symbolic[0]} is symbolic")
        shapes = {name: array.shape for name, array in swept.items()}
        try:
            arrays = np.broadcast_arrays(*swept.values())
        except ValueError:
            raise ValueError(f"the arrays must broadcast together, found {shapes}") from None
        swept = dict(zip(swept, arrays, strict=True))

        result = np.full(np.broadcast_shapes(*shapes.values()), np.nan)
        if self.kind != "count" and arrays and all(a.dtype.kind in "iuf" for a in arrays):
            self._fill_by_numpy(result, values, swept)
        # What floats could not settle goes the exact way, which also names a broken condition.
        for index in map(tuple, np.argwhere(~np.isfinite(result))):
            result[index] = self(**arguments | {k: array[index] for k, array in swept.items()})
        return result

    def latex(self) -> str:
        return f"{self.label} {tex(self.expression)}"

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(self.arguments)}) = {self.expression}{self._caveat()}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}\text{{{self._caveat()}}}$"

    def _caveat(self) -> str:
        return f" ({REMARKS['rate']})" if self.kind == "rate" else ""

    def _complete(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        arguments = {**self.defaults, **arguments}
        known = set(self.arguments)
        faults = [f"{name} is not one of them" for name in arguments if name not in known]
        faults += [f"{name} is missing" for name in self.arguments if name not in arguments]
        if faults:
            raise TypeError(f"{self.name} takes {', '.join(self.arguments)}; {', '.join(faults)}")
        return arguments

    def _checked(self, arguments: Mapping[str, Any]) -> dict[Any, Any]:
        values = {Argument(name): exact(name, value) for name, value in arguments.items()}
        for condition in self.conditions:
            condition.check(values, self.name)
        return values

    def _fill_by_numpy(self, result: Array, values: Any, swept: Mapping[str, Any]) -> None:
        """Evaluate by NumPy, wherever the conditions hold."""
        values = {symbol: value.evalf(DIGITS) for symbol, value in values.items()}
        arrays = [array.astype(float) for array in swept.values()]

        def compiled(expression: Any) -> Any:
            return _compiled(tuple(swept), expression.xreplace(values))

        sound = np.isfinite(arrays).all(axis=0)
        with np.errstate(all="ignore"):
            for test in [t for c in self.conditions if c.names & swept.keys() for t in c.tests]:
                sound &= compiled(test)(*arrays)
            # With ln(N/δ) split into ln N − ln δ, only the logarithm of N need fit a float.
            function = compiled(sympy.expand_log(self.expression, force=True))
            result[sound] = function(*(array[sound] for array in arrays))

    def _as_value(self, number: Any, trivial: Any) -> Value:
        if number >= trivial * (1 - 5e-7):  # anything that would be displayed as the trivial value
            return Value(number, "vacuous", vacuous=True)
        if self.kind == "sample size" and number < 1e15:
            return Value(number, f"{int(sympy.ceiling(number)):,} examples suffice")
        return Value(number, REMARKS.get(self.kind, ""))


@lru_cache(maxsize=256)
def _compiled(names: tuple[str, ...], expression: Any) -> Any:
    """The expression as a NumPy function, cached because compiling takes longer than a sweep."""
    symbols = [Argument(name) for name in names]
    return sympy.lambdify(symbols, expression, "numpy", docstring_limit=0)


def _tidy(value: Any) -> Any:
    """The value, as a float if it is a long fraction, which is unreadable and slow in a power."""
    return value.evalf() if value.is_Rational and value.q > 10_000 and value.p > 1 else value


# --- Formulas that take a list, with an entry for each layer or each candidate.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ListFormula(Formula):
    """A formula that `build` makes from its lists. A condition on a list binds every entry.

    `lists` gives the index at which each list starts: `b` from 2 means b₂, …, bₙ.
    `share` is an expression in one list's symbol, whose values may sum to at most 1.
    """

    build: Callable[..., Any]
    lists: Mapping[str, int]
    share: Any = None

    @cached_property
    def arguments(self) -> list[str]:
        return sorted({symbol.name.partition("_")[0] for symbol in self.expression.free_symbols})

    def __call__(self, **arguments: Any) -> Any:
        formula, entries = self._expanded(arguments)
        return formula(**entries)

    def sweep(self, **arguments: Any) -> Array:
        formula, entries = self._expanded(arguments)
        return formula.sweep(**entries)

    def _expanded(self, arguments: Mapping[str, Any]) -> tuple[Formula, dict[str, Any]]:
        """An ordinary formula, with a symbol for each entry; and the arguments that it takes."""
        entries, n = self._complete(arguments), 0
        symbols, values = {}, {}
        for name, first in self.lists.items():
            given = entries.pop(name)
            if isinstance(given, str) or not isinstance(given, Iterable):
                raise TypeError(f"{name} must be a list, found {given!r}")
            values[name] = [self._checked({name: entry})[Argument(name)] for entry in given]
            n = n or max(1, len(values[name]))
            symbols[name] = [Argument(f"{name}_{i}") for i in range(first, n + 1)]
            if (found := len(values[name])) != len(symbols[name]):
                raise ValueError(f"{name} needs {len(symbols[name])} entries here, found {found}")
            entries |= dict(zip(map(str, symbols[name]), values[name], strict=True))
        if self.share is not None:
            [symbol] = self.share.free_symbols
            numbers = [value.evalf() for value in values[symbol.name] if value.is_number]
            total = sum(self.share.xreplace({symbol: number}) for number in numbers)
            if total > 1 + 1e-12:  # a share such as 1/3 gets rounded
                raise ValueError(
                    f"{self.name} requires that {self.share} sums to at most 1, "
                    f"but it sums to {total:.6}"
                )
        expression = self.build(**symbols)
        formula = Formula(
            self.label, expression, kind=self.kind, name=self.name, inherited=self.inherited
        )
        return formula, entries


def list_formula(
    label: str, build: Callable[..., Any], lists: Mapping[str, int], **options: Any
) -> ListFormula:
    """A `ListFormula` that is displayed with three entries."""
    shown = build(**{name: named(f"{name}_{first}:4") for name, first in lists.items()})
    return ListFormula(label, shown, build=build, lists=lists, **options)
