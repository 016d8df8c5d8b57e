"""In the build, each chapter prints what its checked cells have stored."""

from pathlib import Path

import nbformat
import pytest

BOOK = Path(__file__).parents[2] / "book"


def checked_outputs(path):
    found = []
    for cell in nbformat.read(path, as_version=4).cells:
        if "nbval-check-output" in cell.metadata.get("tags", []):
            first, *rest = [output.text for output in cell.outputs if "text" in output] or [""]
            # The build merges later pieces of a stream into the first, but leaves them in place.
            printed = first if first.endswith("".join(rest)) else first + "".join(rest)
            shown = [output.data for output in cell.outputs if "data" in output]
            texts = [{kind: data[kind] for kind in data if "image" not in kind} for data in shown]
            found.append((cell.source, printed, texts))
    return found


@pytest.mark.parametrize("chapter", sorted(path.name for path in BOOK.glob("*.ipynb")))
def test_checked_cells_give_their_stored_output(chapter, built):
    fresh = checked_outputs(built / "jupyter_execute/book" / chapter)
    assert fresh == checked_outputs(BOOK / chapter), "if the change is meant, run `make notebooks`"
