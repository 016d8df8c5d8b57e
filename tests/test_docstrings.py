"""Every example in a docstring runs, and each main function is fully described."""

import doctest
import inspect
import pkgutil
import re
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest

import growlib as gl

METHODS = ["capacity", "certificates", "estimators", "greedy", "pruning", "sizing", "starts"]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in [gl, gl.synthesis, *(getattr(gl, part) for part in METHODS)]
    for name in module.__all__
}
MAIN = [
    name
    for name, thing in PUBLIC.items()
    if (inspect.isfunction(thing) and "tasks" not in thing.__module__) or hasattr(thing, "fit")
]
MODULES = [
    found.name
    for found in pkgutil.walk_packages(gl.__path__, "growlib.")
    if ">>>" in find_spec(found.name).loader.get_source(found.name)
]


def sections(thing):
    """The text under each heading of a docstring in NumPy's style."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-+\n", inspect.getdoc(thing), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("module", MODULES)
def test_the_examples_give_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = doctest.testmod(import_module(module), globs={"gl": gl, "np": np}, verbose=False)
    assert found.attempted
    assert not found.failed


@pytest.mark.parametrize("name", MAIN)
def test_a_main_function_has_its_arguments_its_result_and_an_example(name):
    thing = PUBLIC[name]
    signature, found = inspect.signature(thing), sections(thing)
    described = re.findall(r"^\**(\w+)\n    \S", found.get("Parameters", ""), flags=re.MULTILINE)
    assert described == list(signature.parameters)
    assert found.get("Returns") or inspect.isclass(thing) or signature.return_annotation is None
    assert f"{thing.__name__}(" in found.get("Examples", "")
