"""What students and their editors do to a notebook. One class is graded, with no kernel."""

import json
from copy import deepcopy
from types import SimpleNamespace

import pytest
import tiny
from nbconvert import HTMLExporter
from nbformat import validate
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text
from nbformat.v4 import new_output, new_raw_cell
from tiny import ANSWERS, NAME, PROMPT, WRONG, cell, insert, solved, stripped, without

from growcourse import grading, masters
from growlib.classroom.assignments import VISIBLE_PASSED

WHY, DOUBLE = ANSWERS["why"], ANSWERS["double"]
CHECKS_ITSELF = 'import growcourse\n\ngrowcourse.check("work.ipynb")'
NEEDS_MATH = "total = math.fsum(numbers)"


def stub(blank, name):
    return cell(blank, name).source


def pasted(notebook, name, source):
    return deepcopy(cell(notebook, name)) | {"id": "pasted", "source": source}


def pasting(notebook, name, source, after):
    place = notebook.cells.index(cell(notebook, after)) + 1
    notebook.cells.insert(place, pasted(notebook, name, source))
    return notebook


def from_colab(notebook):
    for each in notebook.cells:
        each.metadata = {"id": each.pop("id")}
        each.source = each.source.replace("\n", "\r\n").splitlines(keepends=True)
    return notebook


def renumbered(notebook):
    for number, each in enumerate(notebook.cells):
        each.update(id=str(number), metadata={})
    return notebook


def retyped(notebook, **kinds):
    for name, kind in kinds.items():
        cell(notebook, name).cell_type = kind
    return notebook


def having_passed(notebook):
    cell(notebook, "test-double").outputs = [new_output("stream", text=VISIBLE_PASSED)]
    return notebook


def importing(b, name="setup"):
    return solved(b, total=NEEDS_MATH, **{name: f"import math\n{stub(b, name)}"})


RIGHT = {
    "as asked": solved,
    "writes below": lambda b: insert(solved(b, why=PROMPT), "why", text(WHY)),
    "writes above": lambda b: insert(solved(b, why=PROMPT), "about-why", text(WHY)),
    "writes more below": lambda b: insert(solved(b, why="See below."), "why", text(WHY)),
    "writes in a raw cell": lambda b: insert(solved(b, why=""), "why", new_raw_cell(WHY)),
    "writes a comment": lambda b: insert(solved(b, why=PROMPT), "why", code(f"# {WHY}")),
    "writes in the question": lambda b: solved(
        b, why=PROMPT, about_why=f"{stub(b, 'about-why')}\n{WHY}"
    ),
    "writes in both": lambda b: solved(
        b, why="As I say above.", about_why=f"{stub(b, 'about-why')} {WHY}"
    ),
    "writes in a copy of another": lambda b: pasting(solved(b, why=PROMPT), "how", WHY, "why"),
    "replaces the prompt": lambda b: without(insert(solved(b), "why", text(WHY)), "why"),
    "changes types": lambda b: retyped(solved(b), why="code", double="markdown"),
    "no metadata": lambda b: stripped(solved(b)),
    "no metadata, and edits": lambda b: stripped(
        insert(insert(importing(b), "about-double", code("x = 1")), "why", text("More."))
    ),
    "colab": lambda b: from_colab(solved(b)),
    "renumbered": lambda b: renumbered(insert(solved(b), "introduction", text("By Ann"))),
    "imports in setup": importing,
    "imports in a test": lambda b: importing(b, "test-double"),
    "mounts a drive": lambda b: insert(solved(b), "introduction", code("import google.colab")),
    "spoils the setup": lambda b: solved(b, setup="numbers = [1]"),
    "codes above": lambda b: insert(solved(b, double=stub(b, "double")), "setup", code(DOUBLE)),
    "codes below the test": lambda b: insert(
        solved(b, double=stub(b, "double")), "test-double", code(DOUBLE)
    ),
    "codes in two cells": lambda b: insert(
        solved(b, total=stub(b, "total")), "total", code("n = sum(numbers)"), code("total = n")
    ),
    "keeps a broken draft": lambda b: pasting(
        solved(b, double="def ("), "double", DOUBLE, "double"
    ),
    "tries a copy later": lambda b: pasting(solved(b), "double", WRONG, "handing-in"),
    "checks itself": lambda b: insert(solved(b), "how", code(CHECKS_ITSELF)),
    "deletes the tests": lambda b: without(solved(b), "test-double", "test-total", "setup"),
}
# A score that is settled, and what is said of it.
WRONG_ANSWERS = {
    "untouched": (lambda b: b, "0.0", "Not attempted"),
    "no number": (lambda b: solved(b, total=stub(b, "total")), "2.0", "<td>Not attempted.</td>"),
    "only checks itself": (
        lambda b: insert(deepcopy(b), "how", code(CHECKS_ITSELF)),
        "0.0",
        "No answer",
    ),
    "signs only": (
        lambda b: insert(deepcopy(b), "introduction", text("By Bo")),
        "0.0",
        "No answer",
    ),
    "untouched, no metadata": (stripped, "0.0", "No answer"),
    "hidden": (lambda b: having_passed(solved(b, double=WRONG)), "2.0", "A hidden check fails."),
    "visible": (lambda b: solved(b, total="total = 0"), "2.0", "A visible check fails."),
    "edits a test": (lambda b: solved(b, double=WRONG, test_double="pass"), "2.0", "was edited"),
    "deletes a test": (lambda b: without(solved(b, double=WRONG), "test-double"), "2.0", "deleted"),
}
# The marks so far, and why there is no score.
UNSETTLED = {
    "another notebook": (lambda b: {"cells": [code(DOUBLE)]}, "", "it is another notebook"),
    "no notebook": (lambda b: [1, 2], "", "is not a notebook"),
    "writes at the end": (
        lambda b: insert(solved(b, why=PROMPT), "handing-in", text(WHY)),
        "4.0",
        "writing elsewhere",
    ),
    "lacks a package": (
        lambda b: solved(b, double=f"import no_such_package\n{DOUBLE}"),
        "2.0",
        "cell double needs a package",
    ),
    "out of order": (
        lambda b: insert(solved(b, total="total = n"), "handing-in", code("n = sum(numbers)")),
        "2.0",
        "defined below the test",
    ),
    "deleted a helper": (
        lambda b: having_passed(solved(b, double="def double(x): return gone(x)")),
        "2.0",
        "passed when the notebook was saved",
    ),
    "public seed": (
        lambda b: solved(b, total="total = 60", setup=stub(b, "setup").replace("= 7", "= 0")),
        "2.0",
        "right for its own seed",
    ),
}
RED, BLUE = "UkVE", "QkxVRQ=="


def with_pictures(blank):
    notebook = solved(blank, why="![a](attachment:image.png) ![b](attachment:gone.png)")
    more = text('![c](attachment:image.png) <img src="attachment:my%20plot.png">')
    cell(notebook, "why").attachments = {"image.png": {"image/png": RED}}
    more.attachments = {"image.png": {"image/png": BLUE}, "my plot.png": {"image/png": "UExPVA=="}}
    cell(notebook, "how").source = "![](plot.png)"
    return insert(notebook, "why", more)


@pytest.fixture(scope="module")
def graded(source, handout, tmp_path_factory):
    quiet = SimpleNamespace(readouterr=lambda: SimpleNamespace(out=""))
    room = tiny.Class(tmp_path_factory.mktemp("a class"), source, quiet)
    blank = masters.read(tiny.path_in(handout.parent))
    others = {name: case[0] for name, case in (WRONG_ANSWERS | UNSETTLED).items()}
    for student, change in (RIGHT | others | {"pictures": with_pictures}).items():
        room.hand_in(student, change(deepcopy(blank)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("growcourse.kernels.started", tiny.in_this_process)
        room.grade()
    return room


def for_the_marker(room, student):
    path = tiny.path_in(room.folder / "_course/autograded" / grading.student_id(student))
    validate(json.loads(path.read_bytes()))
    return masters.read(path)


def to_do(room, student):
    rows = room.rows("attention.csv")
    return "\n".join(row["needs_attention"] for row in rows if row["student_id"] == student)


@pytest.mark.parametrize("student", RIGHT)
def test_right_answers_earn_their_marks(graded, student):
    assert graded.scores()[student] == "4.0"
    assert to_do(graded, student) == "answers to mark: 2"
    cells = for_the_marker(graded, student).cells
    answers = {c.metadata.get("nbgrader", {}).get("grade_id"): c.source for c in cells}
    assert WHY in answers["why"]
    assert answers["how"] == ANSWERS["how"]
    assert "4 of 6 marks so far" in graded.feedback(student)


@pytest.mark.parametrize("student", WRONG_ANSWERS)
def test_wrong_answers_lose_theirs(graded, student):
    _, score, said = WRONG_ANSWERS[student]
    assert graded.scores()[student] == score
    assert said in graded.feedback(student)
    assert "1234" not in graded.feedback(student)  # from a hidden test


@pytest.mark.parametrize("student", UNSETTLED)
def test_what_is_unsettled_has_no_score(graded, student):
    _, so_far, reason = UNSETTLED[student]
    assert (graded.scores()[student], graded.scores("raw_score")[student]) == ("", so_far)
    assert reason in to_do(graded, student)
    assert reason in for_the_marker(graded, student).cells[0].source
    page = graded.feedback(student)
    assert reason in page
    assert "No total yet" in page
    assert "0 of" not in page


def test_the_marker_sees_every_pasted_picture(graded):
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(
        for_the_marker(graded, "pictures")
    )
    for picture in [RED, BLUE, "UExPVA=="]:
        assert f"data:image/png;base64,{picture}" in page
    assert "answer how links to a picture" in graded.feedback("pictures")


def test_the_spreadsheet_has_nbgraders_columns(graded, tmp_path):
    from nbgrader.plugins import CsvExportPlugin

    with grading.gradebook(graded.folder) as book:
        CsvExportPlugin(to=str(tmp_path / "theirs.csv")).export(
            book,
        )
    assert ",".join(graded.rows()[0]) == (tmp_path / "theirs.csv").read_text().splitlines()[0]
    assert {row["assignment"] for row in graded.rows()} == {NAME}
