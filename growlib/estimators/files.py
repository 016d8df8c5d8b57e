"""Read a CSV file without misreading it, and save a model without risk (chapters 16 and 18)."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from growlib.checks import Array
from growlib.estimators.sheet import GAPS, Sheet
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

    It prints how many rows it set aside. A cell in `numbers` must be a number or a gap. Unless the
    label is among them, it is a class: case and spacing do not matter, and 1.0 is 1. The categories
    are left as they are, for the model to `tidy`. `options` go to `pandas.read_csv`.
    """
    inputs = [name for name in [*numbers, *categories] if name != label]
    sheet = Sheet(path, inputs, label, options)
    X = pd.DataFrame({n: sheet.numbers(n) if n in numbers else _kinds(sheet, n) for n in inputs})
    if label not in sheet.cells:
        return X, None
    y = sheet.numbers(label) if label in numbers else _classes(sheet, label)
    if y.isna().all():
        return X, None
    _report(path, len(y), {f"had no {label!r}": y.isna().sum()})
    return X[y.notna()], y.dropna()


def read_texts(
    path: str | os.PathLike[str],
    text: str,
    label: str,
    classes: Sequence[Any],
    document: str | None = None,
    **options: Any,
) -> tuple[list[str], Array]:
    """The texts that have a label, and for each the label's place in `classes`: 0, 1, ...

    A certificate needs independent rows. So a repeated text is kept once, with the label that most
    of its copies have, and is set aside on a tie. If a column names each row's `document`, one row
    of each is kept at random. It prints how many rows it set aside, and why. `options` go to
    `pandas.read_csv`.
    """
    decimal = options.get("decimal", ".")
    names = [_class_name(name, decimal) for name in classes]
    if isinstance(classes, str) or len(set(names)) != len(names) or len(names) < 2:
        raise ValueError(f"classes must be at least two different labels, found {classes!r}")
    sheet = Sheet(path, [text, document or text], label, options)
    if label not in sheet.cells or sheet.cells[label].isna().all():
        raise ValueError(f"{path} has no labels in a column called {label!r}")
    texts, labels = sheet.cells[text], sheet.cells[label]
    places = {name: place for place, name in enumerate(names)}
    y = labels.map(lambda cell: places.get(_class_name(cell, decimal)), na_action="ignore")
    if strangers := sorted(set(labels[labels.notna() & y.isna()])):
        gaps = {label: strangers[:20]}
        raise ValueError(
            f"{path}, column {label!r}: found {strangers[:5]}, but the classes are {names}. Add "
            f"them to the classes, or set their rows aside with na_values={gaps}"
        )

    rows = pd.DataFrame({"key": texts.map(_plain, na_action="ignore"), "y": y}).dropna()
    if rows.empty:
        raise ValueError(f"{path} has no row with both a {text!r} and a {label!r}")
    aside = {f"had no {label!r}": y.isna().sum(), "had no text": y.notna().sum() - len(rows)}
    rows["votes"] = rows.groupby(["key", "y"]).y.transform("size")
    leading = rows[rows.votes == rows.groupby("key").votes.transform("max")]
    tied = rows.key.isin(leading.key[leading.groupby("key").y.transform("nunique") > 1])
    kept = leading[~tied[leading.index]].sample(frac=1, random_state=0).drop_duplicates("key")
    aside["were copies of a text whose labels were tied"] = tied.sum()
    aside["were copies of a text that was kept"] = (~tied).sum() - len(kept)
    if document:
        repeats = _documents(sheet, document, kept.index).duplicated()
        kept, aside[f"shared their {document!r} with a kept row"] = kept[~repeats], repeats.sum()
    _report(path, len(y), aside)
    kept = kept.sort_index()
    return texts[kept.index].tolist(), kept.y.to_numpy(float)


def tidy(X: Any) -> pd.DataFrame:
    """X with one spelling for each category: "Biscoe " becomes "biscoe", and 01 or 1.0 becomes "1".

    Put it in the model's pipeline, so that the saved model reads a raw file in the same way.
    """
    return pd.DataFrame(X).astype(object).map(_category_name)


def _plain(cell: Any) -> str:
    return unicodedata.normalize("NFC", " ".join(str(cell).split()).lower())


def _class_name(cell: Any, decimal: str = ".") -> str:
    """1.0 is the class 1, as a column with gaps is saved in floats. But 1.10 is not 1.1."""
    text = _plain(cell)
    if not (numeral := re.fullmatch(rf"\+?(-?\d+)(?:{re.escape(decimal)}(\d+))?", text)):
        return text
    whole, fraction = numeral.groups("")
    return f"{whole}.{fraction}" if fraction.strip("0") else whole


def _category_name(cell: Any) -> str:
    """A numeral goes by its value, because pandas may have read it as a number already."""
    text = "" if pd.isna(cell) else _plain(cell)
    try:
        return f"{float(text):.15g}"
    except ValueError:
        return text


def _classes(sheet: Sheet, label: str) -> Any:
    cells, decimal = sheet.cells[label], sheet.options.get("decimal", ".")
    if "keep_default_na" not in sheet.options:
        odd = cells.isin(GAPS - {"None"})
        if sheet.as_numbers(cells[~odd].dropna()).notna().all():  # among numbers, these are gaps
            cells = cells.mask(odd)
        elif odd.any():
            found = sorted(set(cells[odd]))
            raise ValueError(
                f"{sheet.place(label, found[0])}: {found[0]!r} may be a class or a gap. For a gap, "
                f"pass na_values={found}. For a class, pass keep_default_na=False"
            )
    return cells.map(lambda cell: _class_name(cell, decimal), na_action="ignore")


def _kinds(sheet: Sheet, name: str) -> Any:
    """A column of categories, unless `tidy` would merge two that differ."""
    cells = sheet.cells[name]
    if "keep_default_na" not in sheet.options:
        cells = cells.mask(cells.isin(GAPS))
    first: dict[str, str] = {}
    for cell in cells.dropna().unique():
        if _class_name(twin := first.setdefault(_category_name(cell), cell)) != _class_name(cell):
            raise ValueError(
                f"{sheet.place(name, cell)}: {cell!r} and {twin!r} would be read as one number, "
                "and so as one category. Spell them alike, or put a letter before each code"
            )
    return cells


def _documents(sheet: Sheet, name: str, rows: Any) -> Any:
    ids = sheet.cells[name][rows]
    if ids.isna().any():
        raise ValueError(f"{sheet.path} has a text with no {name!r}; fill in that column")
    if (rounded := ids[ids.str.fullmatch(r"\d[.,]\d+[eE]\+\d+")]).size:
        raise ValueError(
            f"{sheet.place(name, rounded.iloc[0])}: {rounded.iloc[0]!r} is an id that has been "
            "rounded, as a spreadsheet does to long numbers. Export that column again, as text"
        )
    # Ids that differ in case, such as aB3 and Ab3, may be different documents.
    return ids.str.normalize("NFC").str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)


def _report(path: str | os.PathLike[str], total: int, aside: dict[str, int]) -> None:
    if reasons := [f"{count} {why}" for why, count in aside.items() if count]:
        counts = f"{sum(aside.values())} of {total} rows"
        print(f"{Path(path).name}: set aside {counts}: {'; '.join(reasons)}")
