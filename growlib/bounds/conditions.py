"""The conditions under which a formula holds, written as in a theorem: "0 < delta < 1"."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import sympy

from growlib.bounds.symbols import Argument

RELATIONS = {"<": "<", ">": ">", "<=": r"\le", ">=": r"\ge"}
WHOLE = " is a whole number"


class Condition:
    """A chain of inequalities, or "k is a whole number"."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.names = set(re.findall(r"\b[A-Za-z]\w*\b(?!\()", text.removesuffix(WHOLE)))

    @cached_property
    def tests(self) -> list[Any]:
        """The SymPy relations that must all hold."""
        sides, relations = self._parts
        if not relations:
            return [sympy.Le(sides[0] - sympy.floor(sides[0]), 0)]
        return list(map(sympy.Rel, sides, sides[1:], relations))

    def check(self, values: Mapping[Any, Any], formula: str) -> None:
        """Refuse values that break the condition. A symbolic value always passes."""
        if any(test.xreplace(values) == sympy.false for test in self.tests):
            found = [f"{s} = {_brief(v)}" for s, v in values.items() if s.name in self.names]
            raise ValueError(f"{formula} requires that {self.text}, but {' and '.join(found)}")

    def latex(self) -> str:
        (first, *rest), relations = self._parts
        links = [f" {RELATIONS[r]} {tex(side)}" for r, side in zip(relations, rest, strict=True)]
        return tex(first) + ("".join(links) or r" \in \mathbb{Z}")

    @cached_property
    def _parts(self) -> tuple[list[Any], list[str]]:
        parts = re.split(r" ([<>]=?) ", self.text.removesuffix(WHOLE))
        symbols = {name: Argument(name) for name in self.names}
        return [sympy.sympify(side, symbols) for side in parts[::2]], parts[1::2]

    def __repr__(self) -> str:
        return self.text


def whole(*names: str) -> list[str]:
    return [name + WHOLE for name in names]


def tex(expression: Any) -> str:
    return str(sympy.latex(expression, ln_notation=True))


def _brief(value: Any) -> str:
    return str(sympy.sstr(value.evalf(17), full_prec=False)).removesuffix(".0")


# These bind every formula that has the symbol.
ALWAYS = [
    Condition(text)
    for text in ["m > 0", "N >= 1", "M > 0", "0 < delta < 1", "eps > 0", "0 < alpha < 1", "nu > 0"]
]
