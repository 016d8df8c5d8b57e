"""A small table that reads well both in a terminal and in a notebook."""

from collections.abc import Iterable
from html import escape

__all__ = ["Table"]


class Table:
    """Rows of text under a header. Print it, or leave it as the last line of a cell."""

    def __init__(self, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
        self.header = [str(cell) for cell in header]
        self.rows = [[str(cell) for cell in row] for row in rows]

    def __repr__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def _repr_html_(self) -> str:
        def row(cells: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        head, body = row(self.header, "th"), "".join(row(cells, "td") for cells in self.rows)
        # The last two classes stop MathJax from reading a name with dollar signs as TeX.
        classes = "growlib-table tex2jax_ignore mathjax_ignore"
        return f'<table class="{classes}"><thead>{head}</thead><tbody>{body}</tbody></table>'
