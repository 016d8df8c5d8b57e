"""Keep every released import path working, and with them the pickles that name those paths."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Each released module that has moved, and the module that now holds all of its names.
MOVED = {
    "activations": "network.units",
    "adaptation.choice": "adaptation.blend",
    "adaptation.graft": "adaptation.changes",
    "architecture": "network.architecture",
    "assignments": "classroom.assignments",
    "builders": "network.builders",
    "certificates": "certificates.certificates",
    "class_scores": "network.network",
    "curvature": "training.curvature",
    "descent": "training.descent",
    "directions": "training.descent",
    "fitting": "training.fitting",
    "greedy.dictionary": "greedy.search",
    "greedy.line": "greedy.search",
    "greedy.result": "greedy.approximation",
    "greedy.schemes": "greedy.approximation",
    "grids": "certificates.certificates",
    "line_search": "training.descent",
    "losses": "training.objective",
    "mistakes": "certificates.mistakes",
    "monks": "tasks.monks",
    "network": "network.network",
    "objective": "training.objective",
    "problems": "training.problems",
    "propagation": "network.propagation",
    "pruning.curvature": "training.curvature",
    "pruning.rules": "pruning.pruner",
    "results": "study.results",
    "sizing.criteria": "sizing.width",
    "sizing.rescaled": "sizing.width",
    "step_networks": "regions",
    "storage": "network.storage",
    "study": "study.study",
    "synthesis.candidates": "synthesis.single_units",
    "synthesis.entropy": "synthesis.entropic",
    "synthesis.output": "synthesis.single_units",
    "synthesis.puzzles": "tasks.puzzles",
    "synthesis.result": "synthesis.examples",
    "tasks": "tasks.square",
    "training": "training.training",
    "units": "network.units",
}


def home(module: str) -> str:
    """The present full name of a module."""
    package, _, path = module.partition(".")
    return f"growlib.{MOVED[path]}" if package == "growlib" and path in MOVED else module


class OldPaths:
    """Python asks this last, for a module that it cannot find. It answers with the new one."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if home(name) != name else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """The default, an empty module, will do."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(home(module.__name__))


def old_name(package: str, name: str) -> Any:
    """A module that has left `package`, or a name from the time when `package` was one file."""
    if home(inside := f"{package}.{name}") != inside:
        return import_module(home(inside))
    if home(package) != package and not name.startswith("__"):
        names = vars(import_module(home(package)))
        if name in names:
            return names[name]
    raise AttributeError(f"module {package!r} has no attribute {name!r}")


def keep_old_names(package: str) -> None:
    """Let `package.name` fall back on `old_name`."""
    vars(sys.modules[package])["__getattr__"] = lambda name: old_name(package, name)


sys.meta_path.append(OldPaths())
