"""Formulas that take a list, with an entry for each layer or each candidate."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from growlib.bounds.formula import Formula
from growlib.bounds.symbols import Argument
from growlib.checks import Array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ListFormula(Formula):
    """A formula that `build` makes from its lists. A condition on a list binds every entry.

    `lists` gives the index at which each list starts: `b` from 2 means b₂, …, bₙ.
    `check_lists` can enforce a condition on a list as a whole.
    """

    build: Callable[..., Any]
    lists: Mapping[str, int]
    check_lists: Callable[..., None] = lambda **lists: None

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
        self.check_lists(**values)
        expression = self.build(**symbols)
        formula = Formula(
            self.label, expression, kind=self.kind, name=self.name, inherited=self.inherited
        )
        return formula, entries
