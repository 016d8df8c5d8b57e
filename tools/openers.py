"""Begin each chapter with two cells that tell a reader how to run it. The site leaves them out.

They hold the repository's address from _config.yml, so `make book` keeps them up to date.
"""

from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from book._extensions.repository_links import public_address

ROOT = Path(__file__).parents[1]

ADVICE = """\
> **Press Run ▸ Run All Cells** (on Colab, Runtime ▸ Run all) to draw the figures and fill in the
> numbers in the text. It takes a minute or two. Then change what you like: an `assert` that checks
> the text will print a note if it fails.
>
> If `growlib` is missing, {install}, and restart the kernel. The theorems and the numbers in
> sentences are typeset only in JupyterLab with `jupyterlab-myst`, and on the site."""

ON_COLAB = """\
import subprocess
import sys

if "google.colab" in sys.modules:
    package = "{package}"
    subprocess.check_call([sys.executable, "-m", "pip", "install", "--quiet", package])

"""
SOFTEN = "from growlib.classroom.claims import soften_asserts\n\nsoften_asserts()"


def opener(address: str) -> list[NotebookNode]:
    address = public_address(address)
    package = f"growlib[chapters] @ git+{address}"
    if address:
        install, code = f'run `%pip install "{package}"`', ON_COLAB.format(package=package) + SOFTEN
    else:
        install = 'run `%pip install "FOLDER[chapters]"` with a copy of the repository as `FOLDER`'
        code = SOFTEN
    hidden = {"tags": ["remove-cell"]}
    return [
        new_markdown_cell(ADVICE.format(install=install), id="opener-advice", metadata=hidden),
        new_code_cell(
            code, id="opener-code", metadata=hidden | {"jupyter": {"source_hidden": True}}
        ),
    ]


def write_openers(root: Path) -> list[Path]:
    """Return the chapters that had to change."""
    cells = opener(yaml.safe_load((root / "_config.yml").read_bytes())["repository"]["url"])
    changed = []
    for path in sorted(root.glob("book/*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        if [cell.source for cell in notebook.cells[:2]] != [cell.source for cell in cells]:
            notebook.cells = cells + [c for c in notebook.cells if not c.id.startswith("opener-")]
            nbformat.write(notebook, path)
            changed.append(path)
    return changed


if __name__ == "__main__":
    for path in write_openers(ROOT):
        print("rewrote the first cells of", path.name)
