"""Turn a table with categories and gaps into numbers that new units can read."""

from collections import Counter
from typing import Any

import numpy as np
import scipy

from growlib import checks
from growlib.checks import Array
from growlib.features import Origin, origin_of
from growlib.rows import originals

MOST_SPARSE_COLUMNS = 2000


class Columns:
    """An encoding that is fixed by one sample. Call it on any X, for a column for each of `names`.

    A gap in a number becomes the column's mean, and is flagged in a column of its own. A category
    gets a column if two examples have it, so free text gets none.
    """

    def __init__(self, X: Any) -> None:
        self.header, self.origin = checks.column_names(X), origin_of(X)
        self.kept = None
        if scipy.sparse.issparse(X):
            used = np.bincount(X.tocsr().indices, minlength=X.shape[1])
            self.kept = np.sort(np.argsort(-used, kind="stable")[:MOST_SPARSE_COLUMNS])
        table = self._table(X)
        self.width, examples = table.shape[1], np.unique(originals(X))
        self.rules: list[tuple[int, float | str | None]] = []  # a fill, a category, or a gap's flag
        for j, column in enumerate(table.T):
            if (numbers := _numbers(column)) is None:
                counts = Counter(map(str, column[examples]))
                self.rules += [(j, word) for word in sorted(counts) if counts[word] > 1]
            elif not (gaps := np.isnan(numbers)).all():
                self.rules += [(j, float(numbers[~gaps].mean())), *[(j, None)] * int(gaps.any())]

    @property
    def names(self) -> list[str]:
        """What each encoded column is called."""
        positions = range(self.width) if self.kept is None else self.kept
        header = [repr(name) for name in self.header or ()] or [f"column {j}" for j in positions]
        return [
            header[j] if isinstance(rule, float) else f"{header[j]} being {rule or 'a gap'}"
            for j, rule in self.rules
        ]

    def __call__(self, X: Any) -> Array:
        if self.header and (found := checks.column_names(X)):
            checks.same_columns(found, self.header, "the sample")
        if isinstance(self.origin, Origin):
            self.origin.check(X)
        if (table := self._table(X)).shape[1] != self.width:
            raise ValueError(f"X has {table.shape[1]} features, but the sample had {self.width}")
        encoded = np.empty((len(table), len(self.rules)))
        for i, (j, rule) in enumerate(self.rules):
            if isinstance(rule, str):
                encoded[:, i] = [str(cell) == rule for cell in table[:, j]]
            elif (numbers := _numbers(table[:, j])) is None:
                raise ValueError(f"{self.names[i]} held numbers in the sample, but now has words")
            else:
                gaps = np.isnan(numbers)
                encoded[:, i] = gaps if rule is None else np.where(gaps, rule, numbers)
        return encoded

    def _table(self, X: Any) -> Any:
        if scipy.sparse.issparse(X):
            X = (X if self.kept is None else X.tocsr()[:, self.kept]).toarray()
        if hasattr(X, "select_dtypes"):  # a category that is coded as a number is still a category
            X = X.apply(lambda c: c.astype(object).map(str) if c.dtype == "category" else c)
        table = np.asarray(X)
        table = np.asarray(X, dtype=object) if table.dtype.kind == "U" else table
        return table.reshape(len(table), -1)


def _numbers(column: Any) -> Array | None:
    """The column as floats with NaN for a gap or an infinity, or None if it holds anything else."""
    if column.dtype == object:
        column = [np.nan if str(cell) in ("None", "<NA>", "NaT") else cell for cell in column]
        if not all(isinstance(cell, int | float | np.number | np.bool_) for cell in column):
            return None
    numbers = np.asarray(column).astype(float)
    return np.where(np.isfinite(numbers), numbers, np.nan)
