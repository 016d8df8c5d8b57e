"""Write the spreadsheet of grades, and each student's feedback."""

import builtins
import csv
from html import escape
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from course import CourseError, masters
from course.grading import COURSE, FEEDBACK, gradebook
from course.running import NOT_RUN, TIMED_OUT
from course.submissions import cell_name
from growlib.classroom.assignments import VISIBLE_PASSED, NotOwnWorkError
from growlib.tables import Table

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
FAILURES = {
    "NotImplementedError": "Not attempted, or it needs an answer that was not.",
    NotOwnWorkError.__name__: "It calls growlib to do the work.",
    TIMED_OUT: "It ran out of time.",
    NOT_RUN: "Not run.",
}
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
body {{ font-family: sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem; }}
table {{ border-collapse: collapse; }}
th, td {{ text-align: left; padding: 0.4rem 0.8rem; border-bottom: 1px solid #ccc; }}
td:nth-child(-n + 2) {{ white-space: nowrap; }}
td:last-child {{ white-space: pre-wrap; }}
</style>
<h1>{title}</h1>
<p>{total}</p>
<ul>{problems}</ul>
{table}
</html>
"""


def write_reports(folder: Path) -> int:
    """Write `grades.csv` and `feedback/`. Return how many written answers await a mark."""
    if not (folder / COURSE / "gradebook.db").exists():
        raise CourseError(f"{folder} has not been graded yet; run make grade first")
    rows, unmarked = [], 0
    with gradebook(folder) as book:
        for assignment in book.assignments:
            for submission in sorted(assignment.submissions, key=lambda s: _name(s.student)):
                rows.append(_row(submission))
                unmarked += sum(map(_awaits_a_mark, submission.notebooks[0].grades))
                page = folder / FEEDBACK / _name(submission.student) / f"{assignment.name}.html"
                page.parent.mkdir(parents=True, exist_ok=True)
                page.write_text(_feedback(folder, submission), encoding="utf-8")
    # Without the byte-order mark, Excel garbles accents.
    with (folder / "grades.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *([*map(_as_text, row)] for row in rows)])
    return unmarked


def _name(student: Any) -> str:
    return str(student.last_name or student.id)


def _row(submission: Any) -> list[Any]:
    assignment, student = submission.assignment, submission.student
    who = [_name(student), None, None, student.email]
    penalty = submission.late_submission_penalty
    scores = [submission.score, penalty, max(0.0, submission.score - penalty), assignment.max_score]
    return [assignment.name, assignment.duedate, submission.timestamp, *who, *scores]


def _as_text(value: Any) -> Any:
    """A spreadsheet would run a name such as =SUM(A1) as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _awaits_a_mark(grade: Any) -> bool:
    return grade.auto_score is None and grade.manual_score is None


def _feedback(folder: Path, submission: Any) -> str:
    """Tracebacks and outputs can quote a hidden test, so no text from the run is copied."""
    student, name, [marks] = submission.student, submission.assignment.name, submission.notebooks
    notebook = masters.read(
        masters.notebook_path(folder / COURSE / "autograded" / student.id, name)
    )
    grades = {grade.name: grade for grade in marks.grades}
    comments = {comment.name: comment.manual_comment for comment in marks.comments}
    rows, remarks = [], []
    for cell in notebook.cells:
        if comment := comments.get(cell_name(cell)):
            remarks.append(comment)  # on an answer, whose mark is in this cell or the next test
        if grade := grades.get(cell_name(cell)):
            mark = f"{grade.score:g} of {grade.max_score:g}"
            task = grade.name.removeprefix("test-").replace("-", " ")
            rows.append([task, mark, _verdict(cell, grade), "\n".join(remarks)])
            remarks = []
    return PAGE.format(
        title=escape(f"{name}: {_name(student)}"),
        total=f"{submission.score:g} of {submission.max_score:g} marks.",
        problems="".join(f"<li>{escape(p)}</li>" for p in notebook.metadata.course.problems),
        table=Table(["task", "mark", "result", "comment"], rows)._repr_html_(),
    )


def _verdict(cell: NotebookNode, grade: Any) -> str:
    if grade.manual_score is not None:
        return "Marked by your instructor."
    if cell.metadata.nbgrader.solution:
        return "Not marked yet." if _awaits_a_mark(grade) else "No answer."
    errors = [output.ename for output in cell.outputs if output.output_type == "error"]
    if not errors:
        return "All checks pass."
    for error in reversed(errors):
        if error in FAILURES:
            return FAILURES[error]
    cause = f" ({errors[0]})" * (errors[0] != "AssertionError" and hasattr(builtins, errors[0]))
    if any(VISIBLE_PASSED in output.get("text", "") for output in cell.outputs):
        return f"A hidden check fails{cause}. Read the task again, and try other inputs."
    return f"A visible check fails{cause}. Run the cell in your copy to see its hint."
