"""`growlib check`: what the grader will make of a notebook, short of its hidden tests."""

import json
from contextlib import suppress
from pathlib import Path

from growcourse import notebooks, running
from growcourse.book_files import RELEASE, data_files, installed_book
from growcourse.kernels import Limits
from growcourse.notebooks import Cell, UnusableError, cell_name, label, read_cells

HANDOUT = "growlib_handout"  # in a notebook's metadata: its cells as issued, and its data files


def check(path: Path, original: Path | None, timeout: int) -> tuple[list[str], int]:
    """A report, and how many things in it would cost marks."""
    cells = read_cells(path.read_bytes())
    blank, files = _handout(path, cells, original)
    submission = notebooks.restore(cells, blank)
    running.run(submission, files, Limits(timeout))

    lines, faults = [f"note: {problem}" for problem in submission.problems], 0
    untouched = notebooks.untouched_answers(submission.cells, blank)
    unanswered = notebooks.unanswered_tests(submission.cells, untouched)
    for cell in submission.cells:
        name, failure = cell_name(cell), _failure(cell)
        if not label(cell, "grade"):
            if failure and not failure.startswith(("NotImplementedError", running.NOT_RUN)):
                lines.append(
                    f"note: {running.place_of(cell, submission.cells)} stops with {failure}"
                )
            continue
        verdict = "the visible checks pass"
        if label(cell, "solution"):
            verdict = "answered; your instructor will mark it"
            failure = "no answer" if name in untouched else ""
        elif failure and name in unanswered:
            failure = "not attempted"
        if failure and name in submission.doubts:
            failure += f" ({submission.doubts[name]})"
        faults += bool(failure)
        lines.append(
            f"{'FIX' if failure else 'ok '}  {name.removeprefix('test-')}: {failure or verdict}"
        )
    return lines, faults


def _failure(cell: Cell) -> str:
    for output in reversed(cell.get("outputs", [])):
        if output["output_type"] == "error":
            return f"{output['ename']}: {output['evalue']}".removesuffix(": ")
    return ""


def _handout(
    path: Path, cells: list[Cell], original: Path | None
) -> tuple[list[Cell], dict[str, Path]]:
    """The blank copy and its data files. An instructor's copy carries them; ours are installed."""
    home = original or path
    with suppress(ValueError, KeyError, TypeError):
        handout = json.loads(home.read_bytes())["metadata"][HANDOUT]
        files = {name: home.parent / name for name in handout["files"] if ".." not in name}
        if missing := [name for name, file in files.items() if not file.is_file()]:
            raise UnusableError(f"put the assignment's {', '.join(missing)} beside {home.name}")
        return read_cells(json.dumps(handout).encode()), files
    if original:
        return read_cells(original.read_bytes()), {}

    for published in sorted((installed_book() / RELEASE).glob("*/*.ipynb")):
        blank = read_cells(published.read_bytes())
        with suppress(notebooks.OtherNotebookError):
            notebooks.identify(cells, blank)
            for cell in blank:
                seed = f"SEED = {notebooks.seed_in(cells) or 0}"
                cell["source"] = notebooks.SEED_LINE.sub(seed, cell["source"])
            return blank, data_files(published.parent)
    raise UnusableError(
        "this is not one of the book's assignments, or its cells were pasted into a new notebook. "
        "If your instructor wrote it, download a fresh copy and name that with --original"
    )
