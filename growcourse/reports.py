"""Write the grades, the list of what needs attention, and each student's feedback."""

import csv
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any

from growcourse import COURSE, FEEDBACK, UNSORTED, CourseError, feedback, marks, platforms
from growcourse.book_files import files_in
from growcourse.grading import strays
from growcourse.notebooks import Cell
from growcourse.saving import save_file
from growcourse.submissions import MISSING, students

COLUMNS = [
    "assignment",
    "duedate",
    "timestamp",
    "student_id",
    "last_name",
    "first_name",
    "email",
    "raw_score",
    "late_submission_penalty",
    "score",
    "max_score",
]
STALE = "not graded since it, or the assignment, changed; grade it again"


@dataclass
class Standing:
    """Where one student stands on one assignment. `score` counts only the marks given so far."""

    student: str
    assignment: str
    max_score: float
    score: float | None = None
    attention: list[str] = field(default_factory=list)
    unmarked: int = 0
    missing: bool = False


def report(folder: Path, known: list[str]) -> list[Standing]:
    """Write `grades.csv`, `attention.csv` and `feedback/`. `known` names every assignment."""
    if not (folder / COURSE / "gradebook.db").exists():
        raise CourseError(f"{folder} has not been graded yet; grade it first")
    roster, rows, standings = students(folder), [COLUMNS], []
    register = platforms.read_register(folder)
    ages = {(a.student, a.assignment): a.uploads for a in register}
    from_platform = {a.student for a in register if a.platform}
    with marks.gradebook(folder) as book:
        known = [*known, *(a.name for a in book.assignments)]
        for assignment in book.assignments:
            name = assignment.name
            graded = {str(s.student.last_name or s.student.id): s for s in assignment.submissions}
            master = marks.fingerprint(folder / COURSE / "source" / name)
            for student in sorted({*graded, *roster}):
                standing = Standing(student, name, assignment.max_score)
                cells, record = marks.last_run(folder, marks.student_id(student), name)
                grades = graded[student].notebooks[0].grades if student in graded else []
                _assess(standing, grades, record)
                if student in roster:
                    work = marks.fingerprint(roster[student] / name, ages.get((student, name)))
                    then = record.get("work", work), record.get("master", master)
                    if not grades and not files_in(roster[student] / name):
                        standing.missing, standing.score = True, None
                    elif not grades or then != (work, master):
                        standing = Standing(student, name, standing.max_score, attention=[STALE])
                    if standing.missing:
                        standing.attention += _misplaced(folder, roster[student], name, known)
                        # Their work may be under a group's name, or a number, or a namesake's.
                        if student in from_platform and not (roster[student] / name).is_dir():
                            standing.score = None
                standings.append(standing)
                rows.append(_row(standing, graded.get(student)))
                page = _feedback(standing, cells, record, graded.get(student))
                save_file(folder / FEEDBACK / student / f"{name}.html", page)

    to_do = [["student_id", "assignment", "needs_attention"], *needs_attention(folder, standings)]
    to_do += [
        [s.student, s.assignment, f"answers to mark: {s.unmarked}"] for s in standings if s.unmarked
    ]
    _write_csv(folder / "grades.csv", rows)
    _write_csv(folder / "attention.csv", to_do)
    return standings


def needs_attention(folder: Path, standings: list[Standing]) -> list[list[str]]:
    """A student, an assignment and a reason, for everything that is not settled."""
    found = [[s.student, s.assignment, reason] for s in standings for reason in s.attention]
    for file in files_in(folder / UNSORTED):
        found.append(["?", file.split("/")[0], f"move {UNSORTED}/{file} to its student's folder"])
    return found


def _assess(standing: Standing, grades: list[Any], record: dict[str, Any]) -> None:
    standing.score = sum(grade.score for grade in grades)
    standing.unmarked = sum(map(marks.awaits_a_mark, grades))
    by_hand = any(grade.manual_score is not None for grade in grades)
    problems = record.get("problems", [])
    standing.missing = MISSING in problems and not by_hand
    doubts = marks.open_doubts(grades, record)
    for reason in dict.fromkeys(doubts.values()):
        tasks = [task for task in doubts if doubts[task] == reason]
        standing.attention.append(
            reason if len(tasks) == len(grades) else f"{', '.join(tasks)}: {reason}"
        )
    if "doubts" not in record and not record.get("usable", True) and not by_hand:
        standing.attention += problems  # version 0.1.0 gave a zero to what it could not read


def _misplaced(folder: Path, student: Path, name: str, known: list[str]) -> list[str]:
    """Nothing was handed in, unless it is in the wrong place."""
    places = [*strays(student, known), *files_in(folder / UNSORTED / name).values()]
    listed = ", ".join(path.relative_to(folder).as_posix() for path in places)
    return [f"no work is in its folder, but it may be {listed}"] if places else []


def _row(standing: Standing, submission: Any) -> list[Any]:
    """`score` is empty if it needs attention, and no zero stands for work not yet judged."""
    raw, score, penalty, dates, email = standing.score, None, 0.0, [None, None], None
    if submission:
        dates = [submission.assignment.duedate, submission.timestamp]
        penalty, email = submission.late_submission_penalty, submission.student.email
    if not raw and (standing.attention or standing.unmarked):
        raw = None
    if raw is not None and not standing.attention:
        score = max(0.0, raw - penalty)
    who = [standing.student, None, None, email]
    return [standing.assignment, *dates, *who, raw, penalty, score, standing.max_score]


def as_text(value: Any) -> Any:
    """A spreadsheet would run a name such as =SUM(A1) as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _write_csv(path: Path, rows: list[list[Any]]) -> None:
    csv.writer(text := StringIO()).writerows([*map(as_text, row)] for row in rows)
    save_file(path, f"\ufeff{text.getvalue()}")  # with no byte-order mark, Excel garbles accents


def _feedback(
    standing: Standing, cells: list[Cell], record: dict[str, Any], submission: Any
) -> str:
    total = f"{standing.score or 0:g} of {standing.max_score:g} marks"
    if standing.attention:
        total = "No total yet: this needs your instructor's attention"
    elif standing.score is None:
        total = "No work was found under this name"
    elif standing.unmarked:
        total += f" so far. Written answers still to be marked: {standing.unmarked}"

    rows = []
    if submission and standing.score is not None and not (standing.missing and standing.attention):
        [notebook] = submission.notebooks
        doubts = marks.open_doubts(notebook.grades, record)
        if standing.attention and not doubts:
            doubts = {grade.name: standing.attention[0] for grade in notebook.grades}
        rows = feedback.task_rows(cells, notebook, doubts)
    title = f"{standing.assignment}: {standing.student}"
    return feedback.page(title, f"{total}.", record.get("problems", []), rows)
