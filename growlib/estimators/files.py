"""Read a CSV file without misreading it, and save a model without risk (chapters 16 and 18)."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from growlib.checks import Array
from growlib.writing import replacing

__all__ = ["read_table", "read_texts", "replacing", "tidy"]


def read_table(
    path: str | os.PathLike[str],
    numbers: Sequence[str],
    categories: Sequence[str],
    label: str,
    **options: Any,
) -> tuple[pd.DataFrame, Any]:
    """X and y, without the rows that lack a label. If no row has one, y is None and X is whole.

    A cell in `numbers` must be a number or a gap. The label is tidied, unless it is among
    `numbers`. The categories are left as they are, for the model to tidy. `options` go to
    `pandas.read_csv`.
    """
    table = _as_text(path, options)
    inputs = [name for name in [*numbers, *categories] if name != label]
    if missing := [name for name in inputs if name not in table]:
        raise ValueError(
            f"{path} lacks {missing}. Its columns were read as {list(table)}; check their "
            "spelling, the separator, and skiprows if there is a title"
        )
    if twice := [name for name in [*inputs, label] if f"{name}.1" in table]:
        raise ValueError(f"{path} has more than one column called {twice[0]!r}; rename one")
    for name in filter(table.columns.__contains__, numbers):
        values = _numbers(table[name], options)
        if (wrong := table[name].notna() & ~np.isfinite(values)).any():
            cell = table[name][wrong].iloc[0]
            raise ValueError(
                f"{path}, row {_row_of(cell, name, table, path, options)}, column {name!r}: "
                f"{cell!r} is not a number. Correct it, or say how to read it, with an option such "
                "as na_values=['-'], thousands=',' or decimal=','"
            )
        table[name] = values
    if label not in table or table[label].isna().all():
        return table[inputs], None
    table = table.dropna(subset=label)
    if label in numbers:
        return table[inputs], table[label]
    values = _numbers(table[label], options)
    return table[inputs], table[label].astype(object).mask(values.notna(), values).map(_spelling)


def read_texts(
    path: str | os.PathLike[str],
    text: str,
    label: str,
    classes: tuple[Any, Any],
    document: str | None = None,
    **options: Any,
) -> tuple[list[str], Array]:
    """The texts that have a label, and for each 0 or 1: the label's place in `classes`.

    A certificate needs independent rows. So a repeated text is kept once, and if a column names
    each row's `document`, one row of each is kept at random. `options` go to `pandas.read_csv`.
    """
    names = [_spelling(name) for name in classes]
    if len(set(names)) != len(names) or len(names) != 2:
        raise ValueError(f"classes must be two different labels, found {classes!r}")
    columns = list(dict.fromkeys([text, document or text]))
    options = {"keep_default_na": False} | options  # "None" may be a text, or a class
    table, y = read_table(path, [], columns, label, **options)
    if y is None:
        raise ValueError(f"{path} has no labels in a column called {label!r}")
    if strangers := sorted(set(y) - set(names)):
        raise ValueError(
            f"{path}, column {label!r}: found {strangers[:5]}, but the classes are {names}. "
            "Correct those rows, or drop them with na_values"
        )
    table = table.dropna(subset=text)
    if table.empty:
        raise ValueError(f"{path} has no row with both a {text!r} and a {label!r}")
    if table.isna().any(axis=None):
        raise ValueError(f"{path} has a text with no {document!r}; fill in that column")
    keys = tidy(table).sample(frac=1, random_state=0)
    for column in columns:
        keys = keys.drop_duplicates(column)
    rows = keys.index.sort_values()
    return table.loc[rows, text].tolist(), (y[rows] == names[1]).to_numpy(float)


def tidy(X: Any) -> pd.DataFrame:
    """Give each category one spelling: "Biscoe " becomes "biscoe", and 1.0 becomes "1".

    Put it in the model's pipeline, so that the saved model reads a raw file in the same way.
    """
    return pd.DataFrame(X).astype(object).map(_spelling)


def _spelling(cell: Any) -> str:
    text = "" if pd.isna(cell) else " ".join(str(cell).split()).lower()
    try:
        return f"{float(text):.15g}"
    except ValueError:
        return text


def _as_text(path: str | os.PathLike[str], options: dict[str, Any]) -> pd.DataFrame:
    """Left to guess, pandas would turn a whole column into text for the sake of one stray word."""
    # With more cells in a row than in the header, pandas would drop some with only a warning.
    with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
        try:
            table = pd.read_csv(path, dtype=str, index_col=False, skipinitialspace=True, **options)
        except (ValueError, pd.errors.ParserWarning) as error:
            raise ValueError(
                f"{path} cannot be read: {error} Check the encoding, the separator, skiprows if "
                "there is a title, and that no cell holds the separator without quotes"
            ) from error
    table = table.rename(columns=str.strip).apply(lambda column: column.str.strip())
    return table.mask(table == "").dropna(how="all")


def _numbers(cells: Any, options: dict[str, Any]) -> Any:
    """NaN for a cell that is not a number. Under a decimal comma, a point is ambiguous."""
    if thousands := options.get("thousands"):
        cells = cells.str.replace(thousands, "")
    if (decimal := options.get("decimal", ".")) != ".":
        cells = cells.str.replace(".", "?").str.replace(decimal, ".")
    return pd.to_numeric(cells, errors="coerce").astype(float)


def _row_of(
    cell: str, name: str, table: pd.DataFrame, path: str | os.PathLike[str], options: dict[str, Any]
) -> int:
    """The cell's row as a spreadsheet numbers it, counting titles, the header and blank rows."""
    whole = {"skiprows": 0, "header": None, "names": list(table), "skip_blank_lines": False}
    cells = pd.read_csv(path, dtype=str, index_col=False, **options | whole)[name]
    return 1 + int((cells.str.strip() == cell).argmax())
