"""Run a restored notebook, whatever it does. The grader and `growlib check` both use this."""

import re
from collections.abc import Mapping
from pathlib import Path
from threading import Event

from growcourse import kernels
from growcourse.kernels import CRASHED, TIMED_OUT, Limits, error_output
from growcourse.notebooks import Cell, Submission, cell_name, defines, functions, is_test, label
from growcourse.programs import programs
from growlib.classroom.assignments import VISIBLE_PASSED

MAX_MISHAPS = 3  # timeouts and crashes, in one notebook
NOT_RUN = "NotRun"
# These may be the fault of the computer or the sandbox, and not of the answer.
LACKING = {
    *["ModuleNotFoundError", "ImportError", "CalledProcessError", "MemoryError"],
    *["FileNotFoundError", "PermissionError", "OSError"],
    *["URLError", "gaierror", "ConnectionError", "ConnectionRefusedError", "ConnectError"],
}
IN_THE_BACKGROUND = re.compile(r"threading|_thread|subprocess|multiprocessing|signal|call_later")


def errors(cell: Cell) -> list[str]:
    return [out["ename"] for out in cell.get("outputs", []) if out["output_type"] == "error"]


def passes_visibly(cell: Cell) -> bool:
    return any(VISIBLE_PASSED in output.get("text", "") for output in cell["outputs"])


def run(
    submission: Submission, files: Mapping[str, Path], limits: Limits, stop: Event | None = None
) -> None:
    """Run the cells in a new folder that holds `files`, and record outputs, problems and doubts.

    After a crash it starts again without the cell at fault, so that the other answers still count.
    """
    code = [cell for cell in submission.cells if cell["cell_type"] == "code"]
    for cell in code:
        cell.update(outputs=[error_output(NOT_RUN)], execution_count=None)
    if not submission.usable:
        return
    mishaps, finished = 0, False
    while not finished and mishaps < MAX_MISHAPS:
        with kernels.started(files, limits, stop) as kernel:
            for cell, (program, afterwards) in zip(code, programs(submission), strict=True):
                if {TIMED_OUT, CRASHED} & set(errors(cell)):
                    continue
                cell["outputs"] = kernel.execute(program)
                if afterwards and CRASHED not in errors(cell):
                    kernel.execute(afterwards)
                if TIMED_OUT in errors(cell):
                    mishap = f"timed out after {limits.seconds} s; it may loop"
                elif CRASHED in errors(cell):
                    mishap = "crashed the kernel"
                    if "MemoryError" in errors(cell):
                        mishap = f"used over {limits.gigabytes} GB of memory and files"
                else:
                    continue
                submission.problems.append(f"{place_of(cell, submission.cells)} {mishap}")
                mishaps += 1
                if CRASHED in errors(cell) or mishaps == MAX_MISHAPS:
                    break
            else:
                finished = True
    for i, cell in enumerate(code):
        failed = is_test(cell) and errors(cell)
        if failed and (doubt := _doubt(cell, code[:i], code[i + 1 :], submission)):
            submission.doubts.setdefault(cell_name(cell), doubt)


def place_of(cell: Cell, cells: list[Cell]) -> str:
    place = "before the first cell"
    for other in cells:
        if other is cell:
            break
        place = f"after {cell_name(other)}" if cell_name(other) else place
    return f"cell {cell_name(cell)}" if cell_name(cell) else f"a cell added {place}"


def _doubt(test: Cell, above: list[Cell], below: list[Cell], submission: Submission) -> str:
    """Why this failed test may hide a right answer. Students read it, so it quotes no output."""
    failure = errors(test)[-1]
    if failure == NOT_RUN:
        return f"not run, since {MAX_MISHAPS} cells timed out or crashed"
    for cell in above:
        if cell_name(cell) and not (label(cell, "solution") or is_test(cell)) and errors(cell):
            return f"the assignment's own cell {cell_name(cell)} failed"
    lacks = [cell for cell in [*above, test] if LACKING & set(errors(cell))]
    if lacks and failure not in ("AssertionError", "NotImplementedError"):
        place = place_of(lacks[-1], submission.cells)
        return f"{place} needs a package, a file, the network or more memory"
    if failure == CRASHED and any(IN_THE_BACKGROUND.search(cell["source"]) for cell in above):
        return "the kernel may have been stopped by something that an earlier cell left running"
    answers = [cell for cell in above if label(cell, "solution")][-1:]
    needed = [name for cell in answers for name in functions(cell)]
    for output in [output for cell in [*answers, test] for output in cell["outputs"]]:
        needed += re.findall(r"name '(\w+)' is not defined", output.get("evalue", ""))
    if any(defines(cell, name) for cell in below if not cell_name(cell) for name in needed):
        return "something that it tests is defined below the test"
    unfinished = failure in (TIMED_OUT, CRASHED) or not passes_visibly(test)
    if unfinished and cell_name(test) in submission.passed:
        return "it passed when the notebook was saved, but not in a fresh run from the top"
    return ""
