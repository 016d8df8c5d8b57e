"""Which rows of a sample are independent examples: copies are one, and so is a group."""

from typing import Any

import numpy as np
from scipy import sparse

from growlib.checks import Indices
from growlib.rows import originals


class Examples:
    """`of` numbers each row's example, and `rows` has one row for each example, picked at random.

    Those rows are independent, so a bound from them is about a random row of a new group.
    """

    def __init__(self, X: Any, groups: Any = None) -> None:
        first = originals(X)
        n = len(first)
        leaders = first if groups is None else _leaders(groups, n)
        links = np.tile(np.arange(n), 2), np.append(first, leaders)
        graph = sparse.coo_array((np.ones(2 * n), links), shape=(n, n))
        self.of: Indices = sparse.csgraph.connected_components(graph, directed=False)[1]
        order = np.random.default_rng(0).permutation(n)  # a file may be sorted by label
        self.rows: Indices = order[np.unique(self.of[order], return_index=True)[1]]

        copies = np.count_nonzero(first != np.arange(n))
        self.checked = [f"{copies} copies of rows do not count" if copies else "no row is a copy"]
        self.trusted = ["the rows are independent, and like those to come"]
        if groups is not None:
            self.checked.append(f"one random row counts for each of {len(self.rows)} groups")
            self.trusted = ["the groups are independent, and like those to come"]


def _leaders(groups: Any, n: int) -> Indices:
    """For each row, the first row of its group."""
    names = np.asarray(groups, dtype=object)  # as floats, long ids would merge
    if names.shape not in ((n,), (n, 1)):
        raise ValueError(f"groups has shape {names.shape}, but needs a name for each of {n} rows")
    first: dict[Any, int] = {}
    for row, name in enumerate(names.flat):
        if str(name).strip() in ("", "None", "nan", "<NA>", "NaT"):
            raise ValueError(f"groups has no name for row {row}; give that row a group, or drop it")
        first.setdefault(name, row)
    return np.array([first[name] for name in names.flat])
