"""The cells of a CSV file as text, once its shape is known to be right."""

import os
import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

# What pandas, R, Excel and databases write for a missing value.
GAPS = {"NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "-nan", "NULL", "null", "None"}
QUOTES = (
    "Close that quotation mark, or remove it. If no cell of the file is in quotes, pass quoting=3, "
    "which reads them as text"
)


class Sheet:
    """`cells` holds the `needed` columns, and the `label` if the file has it. Empty cells are NaN.

    Left to guess, pandas would turn a whole column into text for the sake of one stray word.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        needed: Sequence[str],
        label: str,
        options: dict[str, Any],
    ) -> None:
        self.path, self.options = path, options
        table = self._read()
        found = [_header_name(name) for name in table]
        if missing := [name for name in dict.fromkeys(needed) if _header_name(name) not in found]:
            raise ValueError(
                f"{path} lacks {missing}. Its columns were read as {found}; check their "
                "spelling, the separator, and skiprows if there is a title"
            )
        names = [name for name in [*needed, label] if _header_name(name) in found]
        self._positions = {name: found.index(_header_name(name)) for name in names}
        self._width = len(found)
        self._refuse_twins(found)
        self._refuse_swallowed_rows(table, self._positions.get(label))
        table = table.apply(lambda column: column.str.strip())
        table = table.mask(table == "").dropna(how="all")
        self.cells = pd.DataFrame({n: table.iloc[:, i] for n, i in self._positions.items()})

    def numbers(self, name: str) -> Any:
        """A column of numbers and gaps."""
        cells = self.cells[name].mask(self.cells[name].isin(GAPS))
        values = self.as_numbers(cells)
        if (wrong := cells[cells.notna() & ~np.isfinite(values)]).size:
            raise ValueError(
                f"{self.place(name, wrong.iloc[0])}: {wrong.iloc[0]!r} is not a number. Correct "
                "it, or say how to read it, with an option such as na_values=['-'], thousands=',' "
                "or decimal=','"
            )
        return values

    def as_numbers(self, cells: Any) -> Any:
        """NaN for a cell that is not a number. Under a decimal comma, a point is ambiguous."""
        if thousands := self.options.get("thousands"):
            cells = cells.str.replace(thousands, "")
        if (decimal := self.options.get("decimal", ".")) != ".":
            cells = cells.str.replace(".", "?").str.replace(decimal, ".")
        return pd.to_numeric(cells, errors="coerce").astype(float)

    def place(self, name: str, cell: str) -> str:
        """Where the cell first stands, as a spreadsheet counts: with titles and blank rows."""
        return f"{self.path}, row {self._row(self._positions[name], cell)}, column {name!r}"

    def _row(self, position: int, cell: str) -> int:
        whole = {"skiprows": 0, "header": None, "names": range(self._width), "usecols": None}
        with warnings.catch_warnings(action="ignore"):  # a title may be wider than the table
            cells = pd.read_csv(self.path, **self._settings(**whole, skip_blank_lines=False))
        return 1 + int((cells[position].str.strip() == cell.strip()).argmax())

    def _settings(self, **changes: Any) -> dict[str, Any]:
        defaults = {"index_col": False, "skipinitialspace": True, "keep_default_na": False}
        return defaults | self.options | {"dtype": str} | changes

    def _read(self, **changes: Any) -> pd.DataFrame:
        # With more cells in a row than in the header, pandas would drop some with only a warning.
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            try:
                return pd.read_csv(self.path, **self._settings(**changes))
            except (ValueError, pd.errors.ParserWarning) as error:
                raise ValueError(
                    f"{self.path} cannot be read: {str(error).strip().rstrip('.')}. Check the "
                    "encoding, the separator, skiprows if there is a title, and that no cell holds "
                    f"the separator without quotes. Or a text may open a quote. {QUOTES}"
                ) from error

    def _refuse_twins(self, found: list[str]) -> None:
        """pandas calls the second of two x's "x.1", which may also be a column's real name."""
        if "names" not in self.options and any(name.endswith(".1") for name in found):
            rows = self._read(header=None, nrows=(self.options.get("header") or 0) + 1)
            found = [_header_name(name) for name in rows.iloc[-1]]
        if twice := [name for name in self._positions if found.count(_header_name(name)) > 1]:
            raise ValueError(
                f"{self.path} has more than one column called {twice[0]!r}; rename one"
            )

    def _refuse_swallowed_rows(self, table: pd.DataFrame, label: int | None) -> None:
        """A quotation mark that is never closed makes one cell of the rows below it."""
        broken = table.apply(lambda column: column.str.contains("[\r\n]", na=False)).to_numpy(bool)
        if not broken.any():
            return
        separator = self.options.get("sep") or self.options.get("delimiter") or ","
        labels = set() if label is None else set(table.iloc[:, label].dropna()) - {""}
        measured = len(labels) > 20  # so that any number may be one
        spaced = any(str(name)[:1] == " " for name in self._read(skipinitialspace=False, nrows=0))

        def is_a_row(line: str) -> bool:
            cells = line.split(separator)
            if len(cells) != self._width or self._width == 1:
                return False
            if label is None:
                return True
            cell = cells[label].strip() if spaced else cells[label]
            return cell in labels or (measured and bool(re.fullmatch(r"-?[\d.,]+", cell)))

        for row, position in np.argwhere(broken):
            lines = re.split("[\r\n]+", separator.join(table.iloc[row].fillna("")))
            if sum(map(is_a_row, lines)) > 1:
                cell = table.iloc[row, position]
                raise ValueError(
                    f"{self.path}, row {self._row(position, cell)}: a quotation mark opens before "
                    f"{cell[:30]!r}, and takes in {len(lines) - 1} rows below it. {QUOTES}"
                )
        self._read(engine="python")  # this parser refuses a quote that closes in mid-text


def _header_name(name: object) -> str:
    return unicodedata.normalize("NFC", str(name).strip())
