"""Let stored pickles find the classes that have moved since they were made."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

# For each module that a stored pickle names: the classes that it held, and where they are now.
MOVED = {
    "growlib.architecture": (["Architecture", "Layer"], "growlib.network"),
    "growlib.fitting": (["Fit"], "growlib.training"),
    "growlib.greedy.result": (["Approximation"], "growlib.greedy"),
    "growlib.greedy.schemes": (["Step"], "growlib.greedy.approximation"),
    "growlib.grids": (["Grid"], "growlib.certificates"),
    "growlib.results": (["Comparison", "Study", "Summary", "Trial"], "growlib.study"),
    "growlib.synthesis.result": (["Synthesis"], "growlib.synthesis"),
}


def register() -> None:
    """Put a stand-in for each old module where `pickle` looks. It imports nothing until used."""
    for old in MOVED:
        sys.modules[old] = stand_in = ModuleType(old)
        vars(stand_in)["__getattr__"] = partial(_moved_class, old)


def _moved_class(old: str, name: str) -> Any:
    classes, new = MOVED[old]
    if name not in classes:
        raise AttributeError(f"{old} is now {new}")
    return getattr(import_module(new), name)
