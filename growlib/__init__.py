"""Freeze a trained network and grow it: the library of the book *Growing Neural Networks*."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from growlib import _old_pickles, regions, tasks
from growlib.adaptation import Adaptation, Reference, adapt
from growlib.export import to_onnx
from growlib.growth import grow_breadth, grow_depth, grow_naive_depth
from growlib.network import (
    Architecture,
    Layer,
    Network,
    from_weights,
    load,
    mlp,
    random_network,
    save,
)
from growlib.regions import network_cells
from growlib.study import Method, Study, run_study
from growlib.tables import Table
from growlib.tasks import monks as monks  # where the released chapters import it from
from growlib.training import Fit, loss_and_gradient, train, train_many

__all__ = [
    "Adaptation",
    "Architecture",
    "Fit",
    "Layer",
    "Method",
    "Network",
    "Reference",
    "Study",
    "Table",
    "adapt",
    "from_weights",
    "grow_breadth",
    "grow_depth",
    "grow_naive_depth",
    "load",
    "loss_and_gradient",
    "mlp",
    "network_cells",
    "random_network",
    "regions",
    "run_study",
    "save",
    "tasks",
    "to_onnx",
    "train",
    "train_many",
]

_old_pickles.register()

# SymPy, Matplotlib and parts of SciPy are slow to import, so these load on first use.
_ON_FIRST_USE = (
    "bounds",
    "capacity",
    "certificates",
    "estimators",
    "greedy",
    "plot",
    "pruning",
    "sizing",
    "starts",
    "synthesis",
)

if TYPE_CHECKING:
    from growlib import bounds as bounds
    from growlib import capacity as capacity
    from growlib import certificates as certificates
    from growlib import estimators as estimators
    from growlib import greedy as greedy
    from growlib import plot as plot
    from growlib import pruning as pruning
    from growlib import sizing as sizing
    from growlib import starts as starts
    from growlib import synthesis as synthesis
else:  # hidden from type checkers, which would otherwise accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name in _ON_FIRST_USE:
            return import_module(f"growlib.{name}")
        raise AttributeError(f"module 'growlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    # Tools that walk dir() fetch every name, and `estimators` raises without scikit-learn.
    usable = [name for name in _ON_FIRST_USE if name != "estimators" or find_spec("sklearn")]
    return sorted({*globals(), *usable})
