"""Keep the marks, and know which of them are settled.

The marks are in nbgrader's gradebook. The reasons to doubt them are in each graded notebook's
`metadata.course`, so the gradebook's format is nbgrader's own.
"""

import json
import re
from hashlib import sha256
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook

from growcourse import COURSE, masters
from growcourse.book_files import files_in
from growcourse.notebooks import Cell, Submission, cell_name, is_test, label, untouched_answers
from growcourse.running import errors
from growcourse.saving import save_file

CHANGED = "the answer changed after it was marked; review the mark"
NO_RESPONSE = "No response."  # nbgrader's comment on an untouched answer


def gradebook(folder: Path) -> Gradebook:
    return Gradebook(f"sqlite:///{folder / COURSE / 'gradebook.db'}")


def student_id(name: str) -> str:
    """nbgrader puts ids into file patterns and addresses, so some characters must go."""
    plain = re.sub(r"[^\w .-]", "_", name).strip()
    return name if plain == name else f"{plain}-{sha256(name.encode()).hexdigest()[:6]}"


def fingerprint(folder: Path, ages: dict[str, str] | None = None) -> str:
    """Changes if a file in `folder` does, or if another becomes the latest."""
    ranks = sorted(set((ages or {}).values()))
    digest = sha256()
    for name, path in files_in(folder).items():
        rank = ranks.index(ages[name]) if ages and name in ages else None
        digest.update(ascii((name, rank)).encode())
        try:
            digest.update(path.read_bytes())
        except OSError:  # grading will report it
            continue
    return digest.hexdigest()


def _path(folder: Path, student: str, name: str) -> Path:
    return masters.notebook_path(folder / COURSE / "autograded" / student, name)


def last_run(folder: Path, student: str, name: str) -> tuple[list[Cell], dict[str, Any]]:
    """The graded notebook's cells and our record of it, or nothing. `student` is an id."""
    if not (path := _path(folder, student, name)).exists():
        return [], {}
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
        for output in cell.get("outputs", []):
            output["text"] = "".join(output.get("text", ""))
    return notebook["cells"], notebook["metadata"].get("course", {})


def open_doubts(grades: list[Any], record: dict[str, Any]) -> dict[str, str]:
    """Those that the instructor has not settled, by giving a new mark or pressing Resolve."""
    doubts = record.get("doubts", {})
    return {
        grade.name: doubt["reason"]
        for grade in grades
        if (doubt := doubts.get(grade.name))
        and grade.needs_manual_grade
        and grade.manual_score == doubt["mark"]
    }


def awaits_a_mark(grade: Any) -> bool:
    return grade.auto_score is None and grade.manual_score is None


def save(
    book: Gradebook,
    folder: Path,
    student: str,
    name: str,
    submission: Submission,
    blank: list[Cell],
    record: dict[str, Any],
) -> list[str]:
    """Store a graded submission, and return the reasons for doubt. No manual mark is changed."""
    who = student_id(student)
    book.update_or_create_student(who, last_name=student)
    [marks] = book.update_or_create_submission(name, who).notebooks
    old_cells, old_record = last_run(folder, who, name)
    before, now = _answers(old_cells), _answers(submission.cells)
    unreviewed = open_doubts(marks.grades, old_record)
    cells = {cell_name(cell): cell for cell in submission.cells}
    untouched = untouched_answers(submission.cells, blank)

    doubts = {}
    for grade in marks.grades:
        cell, reason = cells[grade.name], unreviewed.get(grade.name)
        score = 0.0 if grade.name in untouched else None
        if is_test(cell) and cell["cell_type"] == "code":
            score = 0.0 if errors(cell) else float(grade.max_score)
        if grade.manual_score is None:
            reason = submission.doubts.get(grade.name) if score == 0 else None
        elif grade.name in before and before[grade.name] != now.get(grade.name):
            reason = CHANGED if submission.usable else submission.doubts.get(grade.name, CHANGED)
        elif (score or 0) > max(grade.auto_score or 0, grade.manual_score):
            reason = "its test now passes; review the mark"
        if reason:
            doubts[grade.name] = {"reason": reason, "mark": grade.manual_score}
        grade.auto_score = score
        grade.needs_manual_grade = bool(reason) or awaits_a_mark(grade)
    for comment in marks.comments:
        comment.auto_comment = NO_RESPONSE if comment.name in untouched else None
    book.db.commit()

    record = record | {
        "problems": submission.problems,
        "usable": submission.usable,
        "doubts": doubts,
    }
    shown = [_for_the_marker(cell, i) for i, cell in enumerate(submission.cells)]
    notes = [*submission.problems, *(f"{task}: {each['reason']}" for task, each in doubts.items())]
    if notes:
        text = "**Notes from the grader**\n\n" + "\n".join(f"    {note}" for note in notes)
        shown.insert(
            0,
            {"cell_type": "markdown", "id": "notes", "metadata": {"course": True}, "source": text},
        )
    metadata = {"language_info": {"name": "python"}, "course": record}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": shown}
    save_file(_path(folder, who, name), json.dumps(notebook, indent=1))
    return list(dict.fromkeys(doubt["reason"] for doubt in doubts.values()))


def _for_the_marker(cell: Cell, number: int) -> Cell:
    extras = ["outputs", "execution_count"] if cell["cell_type"] == "code" else ["attachments"]
    keys = ["cell_type", "metadata", "source", *extras]
    return {key: cell[key] for key in keys if key in cell} | {"id": f"cell-{number}"}


def _answers(cells: list[Cell]) -> dict[str, list[Any]]:
    """For each mark, what the student wrote that it depends on."""
    answers: dict[str, list[Any]] = {}
    code: list[Any] = []  # since the last test
    for cell in cells:
        if cell["cell_type"] == "code" and (label(cell, "solution") or not cell_name(cell)):
            code.append([line.rstrip() for line in cell["source"].splitlines() if line.strip()])
        if label(cell, "solution") and label(cell, "grade"):
            answers[cell_name(cell)] = [cell["source"].split(), cell.get("attachments") or {}]
        elif label(cell, "grade") or label(cell, "task"):
            answers[cell_name(cell)], code = code, []
    return answers
