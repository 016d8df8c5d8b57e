"""Grade a folder of submissions, in an nbgrader course that lives inside it."""

import os
import signal
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from threading import Event, current_thread, main_thread
from typing import Any

from nbgrader.api import Gradebook
from tqdm import tqdm

from growcourse import COURSE, CourseError, marks, masters, platforms, running, submissions
from growcourse.book_files import data_files, is_clutter
from growcourse.kernels import TIMED_OUT, Limits, StoppedError
from growcourse.marks import gradebook, student_id
from growcourse.notebooks import Cell, Submission, cell_name, label, read_cells
from growcourse.submissions import students

UNCHANGED = "unchanged since it was graded"
RULES = 2  # raise this when the grader is corrected, so that earlier work is graded again


def grade(
    folder: Path,
    source: Path,
    chosen: list[str],
    seed: int | None,
    limits: Limits,
    jobs: int | None = None,
    force: bool = False,
) -> Iterator[tuple[str, str, list[str]]]:
    """Grade each of the `chosen` assignments that anyone handed in, `jobs` notebooks at a time.

    Yields a student, an assignment and its problems, as each is finished and saved.
    """
    roster, known = students(folder), masters.names(source)
    handed_in = [n for n in chosen if any((path / n).is_dir() for path in roster.values())]
    if not handed_in:
        raise CourseError(
            f"nothing to grade: notebooks belong in {folder}/STUDENT/ASSIGNMENT/, "
            f"where ASSIGNMENT is one of {', '.join(chosen)}"
        )
    for student, path in roster.items():
        for stray in strays(path, known):
            yield student, stray.name, ["not graded: this is no assignment's folder"]

    with _stop_on_ctrl_c() as stop:
        for name in handed_in:
            used = _seed(folder / COURSE, source, name, roster, seed)
            masters.generate(folder / COURSE, source, name, used)
            with gradebook(folder) as book:
                yield from _grade_one(book, folder, name, used, limits, jobs, force, stop)
            if stop.is_set():
                raise KeyboardInterrupt


def strays(student: Path, assignments: list[str]) -> list[Path]:
    """What a student's folder holds, other than the folders of assignments."""
    inside = [path for path in sorted(student.iterdir()) if not is_clutter((path.name,))]
    return [p for p in inside if p.name not in assignments and (p.is_dir() or ".ipynb" in p.name)]


def _grade_one(
    book: Gradebook,
    folder: Path,
    name: str,
    seed: int,
    limits: Limits,
    jobs: int | None,
    force: bool,
    stop: Event,
) -> Iterator[tuple[str, str, list[str]]]:
    """Threads watch the kernels, which do the work. Only this thread touches the gradebook."""
    master = folder / COURSE / "source" / name
    blank = read_cells(masters.notebook_path(folder / COURSE / "release", name).read_bytes())
    solutions = read_cells(masters.notebook_path(master.parent, name).read_bytes())
    # The gradebook's copy of a locked cell still has its hidden tests and marking guide.
    secrets = {c.name: c.source for c in book.find_notebook(name, name).source_cells if c.locked}
    ages = {a.student: a.uploads for a in platforms.read_register(folder) if a.assignment == name}
    in_book = {each.student_id for each in book.assignment_submissions(name)}
    files, version = data_files(master), marks.fingerprint(master)

    def run(student: str, path: Path) -> Submission:
        if stop.is_set():
            raise StoppedError
        submission = submissions.load(path, deepcopy(blank), ages.get(student))
        for cell in submission.cells:
            if not label(cell, "solution"):
                cell["source"] = secrets.get(cell_name(cell), cell["source"])
        submission.master = solutions
        running.run(submission, files, limits, stop)
        _doubt_another_seed(submission, seed)
        return submission

    due: dict[str, tuple[Path, dict[str, Any]]] = {}
    for student, path in students(folder).items():
        work = marks.fingerprint(path / name, ages.get(student))
        now = {"work": work, "master": version, "rules": RULES}
        cells, last = marks.last_run(folder, student_id(student), name)
        slow = any(TIMED_OUT in running.errors(cell) for cell in cells)
        current = now.items() <= last.items() and not (slow and limits.seconds > last["timeout"])
        if current and student_id(student) in in_book and not force:
            yield student, name, [UNCHANGED]
        else:
            due[student] = path / name, now | {"timeout": limits.seconds}

    with ThreadPoolExecutor(jobs or _cores()) as pool:
        started = {pool.submit(run, student, path): student for student, (path, _) in due.items()}
        try:
            for future in tqdm(as_completed(started), name, len(due), unit=" notebook"):
                if not isinstance(future.exception(), StoppedError):
                    student, submission = started.pop(future), future.result()
                    why = marks.save(
                        book, folder, student, name, submission, blank, due[student][1]
                    )
                    yield (
                        student,
                        name,
                        submission.problems + [f"needs attention: {r}" for r in why],
                    )
        except BaseException:
            stop.set()  # or the pool would first run the rest of the class
            raise


def _doubt_another_seed(submission: Submission, seed: int) -> None:
    if submission.seed not in (seed, None):
        submission.problems.append(f"made with seed {submission.seed}, graded with {seed}")
        for cell in submission.cells:
            if "AssertionError" in running.errors(cell):
                submission.doubts.setdefault(cell_name(cell), "it may be right for its own seed")


def _seed(root: Path, source: Path, name: str, roster: dict[str, Path], asked: int | None) -> int:
    """The seed asked for, or else that of the last grading, or else 0."""
    if asked is not None:
        return asked
    if (earlier := masters.notebook_path(root / "source", name)).exists():
        return masters.seed_of(masters.read(earlier)) or 0
    master: list[Cell] = read_cells(masters.notebook_path(source, name).read_bytes())
    seeds = Counter(submissions.load(path / name, master).seed for path in roster.values())
    del seeds[None]
    if seeds and seeds[usual := seeds.most_common(1)[0][0]] > seeds[0]:
        raise CourseError(
            f"most copies of {name} were made with seed {usual}; say which to grade with, as in "
            f"--seed {usual} (SEED={usual} with make)"
        )
    return 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _stop_on_ctrl_c() -> Iterator[Event]:
    """Ctrl+C only sets the event, so it cannot land in the middle of saving a mark."""
    stop = Event()
    if current_thread() is not main_thread():
        yield stop
        return
    before = signal.signal(signal.SIGINT, lambda *_: stop.set())
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, before)
