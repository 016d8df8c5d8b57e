"""A bound: a statement, its conditions, its source, and the formulas that come from it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NoReturn

from growlib.bounds.conditions import ALWAYS, Condition
from growlib.bounds.formula import Formula


class Bound:
    """A theorem that can be evaluated. Each of its `formulas` is also an attribute.

    It has a `title`, a `statement` in Markdown, a `citation`, and the `conditions` that its
    formulas enforce. In a notebook it displays as typeset mathematics.
    """

    def __init__(
        self,
        name: str,
        title: str,
        statement: str,
        citation: str,
        conditions: Iterable[str] = (),
        *,
        derived: dict[str, Formula] | None = None,
        **stated: Formula,
    ) -> None:
        self.name, self.title, self.citation = name, title, citation
        self.statement = " ".join(statement.split())
        inherited = [*map(Condition, conditions), *ALWAYS]
        self.formulas = {
            quantity: replace(formula, name=f"{name}.{quantity}", inherited=inherited)
            for quantity, formula in (stated | (derived or {})).items()
        }
        vars(self).update(self.formulas)
        self._stated = [self.formulas[quantity] for quantity in stated]
        self.conditions = [
            c for c in inherited if any(c.names <= set(f.arguments) for f in self._stated)
        ]

    def __getattr__(self, quantity: str) -> Formula:
        known = ", ".join(vars(self).get("formulas", ()))
        raise AttributeError(f"no formula {quantity!r}; choose from {known}")

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(f"call one of the formulas of {self.name}: {', '.join(self.formulas)}")

    def __repr__(self) -> str:
        conditions = f"Requires {', '.join(map(str, self.conditions))}."
        return "\n".join([self.title, *map(repr, self._stated), conditions, self.citation])

    def _repr_markdown_(self) -> str:
        conditions = ", ".join(f"${condition.latex()}$" for condition in self.conditions)
        displays = []
        for formula in self._stated:
            own = ", ".join(Condition(text).latex() for text in formula.requires)
            displays.append(f"$$\n{formula.latex()}" + (rf"\qquad ({own})" if own else "") + "\n$$")
        footer = f"Requires {conditions}. Source: {self.citation}."
        return "\n\n".join([f"**{self.title}.** {self.statement}", *displays, footer])
