"""The shape of the package: what it offers, what it loads, and which way its imports point."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import growlib as gl

PACKAGE = Path(gl.__file__).parent
# A part may import from its own row and those below it. docs/contributing.md has the same table.
LEVELS = [
    "classroom plot estimators sentences",
    "capacity certificates bounds",
    "growth starts regions study adaptation greedy pruning sizing synthesis export",
    "training",
    "network",
    "tasks scaling tables checks writing rows features progress _old_pickles",
]
DEPTH = {part: depth for depth, row in enumerate(LEVELS) for part in row.split()}


def test_imports_point_one_way():
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("growlib"):
                used = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                assert min(DEPTH[name] for name in used) >= DEPTH[part], (path, used)


def test_heavy_libraries_load_only_on_first_use():
    program = """
import sys, growlib
assert {"plot", "bounds", "estimators", "monks", "train"} <= set(dir(growlib))
assert not {"matplotlib", "ipywidgets", "sympy", "sklearn"} & set(sys.modules)
growlib.starts.tiny
assert not {"growlib.pruning", "growlib.synthesis"} & set(sys.modules)
growlib.plot.diagram
assert "matplotlib" in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.slow
def test_help_works_without_scikit_learn():
    program = "import sys; sys.modules['sklearn'] = None; import growlib; help(growlib)"
    shown = subprocess.run([sys.executable, "-X", "utf8", "-c", program], capture_output=True)
    assert b"grow_breadth" in shown.stdout, shown.stderr


INTERNAL = "classroom sentences scaling checks writing rows features progress _old_pickles"


@pytest.mark.parametrize("part", sorted(set(DEPTH) - set(INTERNAL.split())))
def test_each_part_marks_what_is_public(part):
    module = getattr(gl, part)
    assert set(module.__all__) <= set(dir(module))
