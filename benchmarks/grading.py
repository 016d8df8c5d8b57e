"""What it costs to grade a notebook, on one core."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import growlib as gl
from growcourse import grading, masters, reports
from growcourse.kernels import Limits
from growcourse.sandbox import Sandbox

REPEATS = 3


def solved_copy(name: str):
    copy = masters.read(masters.notebook_path(masters.SOURCE.parent / "release", name))
    master = masters.read(masters.notebook_path(masters.SOURCE, name))
    for cell, solution in zip(copy.cells, master.cells, strict=True):
        if cell.metadata.nbgrader.solution:
            cell.source = solution.source
    return copy


def seconds_to_grade(name: str, folder: Path, sandbox: Sandbox | None) -> float:
    """Elapsed time, since the system does not report the processor time of a sandbox."""
    graded = grading.grade(folder, masters.SOURCE, [name], 0, Limits(600, 4, sandbox), 1, True)
    first, second = [perf_counter() for _ in graded]
    return second - first


def cost_of_a_notebook() -> gl.Table:
    """Seconds to grade one more notebook that holds the model answers"""
    warnings.filterwarnings("ignore", module="nbgrader")  # as `growlib grade` does
    rows, sandbox = [], Sandbox.without()
    for name in masters.names(masters.SOURCE):
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for student in ["first", "second"]:  # the first bears what is done once for a class
                masters.write(solved_copy(name), masters.notebook_path(folder / student, name))
            times = [seconds_to_grade(name, folder, each) for each in [None, sandbox] * REPEATS]
            standing = reports.report(folder, [name])[-1]
        free, confined = min(times[::2]), min(times[1::2])
        marks = f"{standing.score:g} of {standing.max_score:g}"
        rows.append([name, f"{confined:.1f}", f"{confined / free:.2f}", marks, standing.unmarked])
    header = ["assignment", "seconds", "times unconfined", "marks so far", "answers to mark"]
    return gl.Table(header, rows)
