"""What the instructor's commands do, and what they print."""

import argparse
import logging
import os
import sys
import sysconfig
import warnings
from pathlib import Path

from tqdm import tqdm

from growcourse import (
    COURSE,
    FEEDBACK,
    CourseError,
    grading,
    masters,
    reports,
    unpacking,
    worksheets,
)
from growcourse.book_files import RELEASE, installed_book
from growcourse.kernels import Limits
from growcourse.sandbox import Sandbox

FORMGRADER = """c = get_config()  # noqa
c.CourseDirectory.root = {root!r}
c.Exchange.root = {exchange!r}
c.CourseDirectory.course_id = "growing-neural-networks"
"""


def act(options: argparse.Namespace, for_jupyter: list[str]) -> None:
    command, folder = options.command, options.submissions
    needs = {"assignments": [], "unpack": ["zip", "assignment", "submissions"]}
    for name in needs.get(command, ["submissions"]):
        if getattr(options, name) is None:
            raise CourseError(f"{command} needs --{name}; with make, that is {name.upper()}=...")
    # nbgrader runs the program alembic, which must be found even if no environment is activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    # Show nbgrader's errors, but not its chatter, which would bury the report.
    warnings.filterwarnings("ignore", module="nbgrader")
    logging.getLogger("traitlets").addHandler(errors := logging.StreamHandler())
    errors.setLevel(logging.ERROR)

    source = options.source or masters.SOURCE
    if options.source or source.is_dir():
        known = masters.names(source)
    elif command in ("assignments", "grade"):
        raise CourseError(
            f"{command} needs --source, the folder of masters. They hold the solutions, so they "
            "are not installed; the book's are in its repository, in book/assignments/source"
        )
    else:  # the other commands need only the assignments' names
        graded = [path.name for path in folder.glob(f"{COURSE}/source/*/")]
        known = sorted({*masters.names(installed_book() / RELEASE), *graded})
    if options.assignment and options.assignment not in known:
        raise CourseError(
            f"no assignment {options.assignment}; choose from {', '.join(known)}, "
            "or name your own masters with --source (SOURCE= with make)"
        )
    chosen = [options.assignment] if options.assignment else known

    if command == "assignments":
        print(
            *masters.write_student_copies(source, chosen, options.seed or 0, options.to), sep="\n"
        )
    elif command == "unpack":
        print(*unpacking.unpack(options.zip, folder, options.assignment), sep="\n")
    elif command == "mark":
        _open_formgrader(folder, for_jupyter)
    else:
        if command == "grade":
            try:
                _grade(options, source, chosen)
            except KeyboardInterrupt:
                _report(options, known)
                raise
        _report(options, known)


def _grade(options: argparse.Namespace, source: Path, chosen: list[str]) -> None:
    folder = options.submissions
    sandbox = None if options.unconfined else Sandbox.without(folder, source)
    limits = Limits(options.timeout, options.memory, sandbox)
    settings = options.seed, limits, options.jobs, options.force
    for student, name, problems in grading.grade(folder, source, chosen, *settings):
        for line in problems or ["graded"]:
            tqdm.write(f"{student}, {name}: {line}")
        sys.stdout.flush()


def _report(options: argparse.Namespace, known: list[str]) -> None:
    folder = options.submissions
    standings = reports.report(folder, known)
    print(f"Wrote grades.csv, attention.csv and {FEEDBACK}/ in {folder}.")
    print(f"Written answers still to mark: {sum(standing.unmarked for standing in standings)}")
    unsettled = reports.needs_attention(folder, standings)
    waiting = [line for line in unsettled if line[2] == reports.STALE]
    print(f"Needing attention, with no score until then: {len(unsettled)}")
    for student, name, reason in unsettled:
        if reason != reports.STALE or len(waiting) <= 10:
            print(f"  {student}, {name}: {reason}")
    if len(waiting) > 10:
        print(f"  {len(waiting)} submissions are {reports.STALE}")
    if options.worksheet:
        chosen = [s for s in standings if options.assignment in (None, s.assignment)]
        print(*worksheets.fill(options.worksheet, folder, chosen, options.column), sep="\n")


def _open_formgrader(folder: Path, for_jupyter: list[str]) -> None:
    root = folder / COURSE
    if not (root / "gradebook.db").exists():
        raise CourseError(f"{folder} has not been graded yet; grade it first")
    (exchange := root / "exchange").mkdir(exist_ok=True)  # unused, but formgrader looks for it
    settings = FORMGRADER.format(root=str(root), exchange=str(exchange))
    (root / "nbgrader_config.py").write_text(settings, encoding="utf-8")
    os.chdir(root)
    start = "--LabApp.default_url=/formgrader/gradebook"
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", start, *for_jupyter])
