"""A master that costs almost nothing to run, and what students do to their copies of it."""

import builtins
import csv
import json
from contextlib import contextmanager, suppress
from copy import deepcopy
from types import SimpleNamespace
from zipfile import ZipFile

import psutil
from nbformat import v4

from growcourse import marks
from growcourse.command import main
from growcourse.scope import Scope

NAME, SEED = "tiny", 7
PROMPT = "YOUR ANSWER HERE"
WRONG = "def double(x):\n    return 4"
ANSWERS = {
    "double": "def double(x):\n    return x + x",
    "total": "total = sum(numbers)",
    "why": "Both sides are the same sum.",
    "how": "By induction on the length.",
}


def issued(new, name, source, points=None, solution=False):
    labels = {"grade_id": name, "solution": solution, "locked": not solution, "task": False}
    labels |= {"grade": bool(points), "schema_version": 3} | ({"points": points} if points else {})
    return new(source, id=name, metadata={"nbgrader": labels})


def _task(name, text, start, solution, visible, hidden):
    indent = "    " * bool(start)
    lines = [f"{indent}{line}" for line in ["# BEGIN SOLUTION", solution, "# END SOLUTION"]]
    test = f'{visible}\nprint("The visible checks pass.")\n# BEGIN HIDDEN TESTS\n{hidden}'
    return [
        issued(v4.new_markdown_cell, f"about-{name}", text),
        issued(v4.new_code_cell, name, start + "\n".join(lines), solution=True),
        issued(v4.new_code_cell, f"test-{name}", f"{test}\n# END HIDDEN TESTS", points=2),
    ]


def _question(name, text):
    answer = f"<!-- BEGIN SOLUTION -->\n{ANSWERS[name]}\n<!-- END SOLUTION -->"
    return [
        issued(v4.new_markdown_cell, f"about-{name}", text),
        issued(v4.new_markdown_cell, name, answer, points=1, solution=True),
    ]


def write_master(source):
    setup = 'SEED = 0\nnumbers = [SEED, *map(int, open("data/numbers.txt"))]'
    cells = [
        issued(v4.new_markdown_cell, "introduction", "# A tiny assignment, worth 6 marks"),
        issued(v4.new_code_cell, "setup", setup),
        *_task(
            "double",
            "## Task 1\n\nReturn twice the argument.",
            "def double(x):\n",
            "return 2 * x",
            'assert double(2) == 4, "Twice two is four."',
            "assert double(-1234) == -2468\n0.25",  # nbgrader would take this value for the mark
        ),
        *_task(
            "total",
            "## Task 2\n\nSet `total` to the sum of `numbers`.",
            "",
            "total = sum(numbers)",
            'assert total > 0, "The numbers are positive."',
            "SEED = 0\nassert total == SEED + 60",
        ),
        *_question("why", "## Question 1\n\nWhy is doubling the same as adding to itself?"),
        *_question("how", "## Question 2\n\nHow would you prove that the total is right?"),
        issued(v4.new_markdown_cell, "handing-in", "## Hand it in\n\nSave, and upload this file."),
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    save(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path_in(source))
    (source / NAME / "data").mkdir()
    (source / NAME / "data/numbers.txt").write_text("10\n20\n30\n")


def path_in(folder):
    return folder / NAME / f"{NAME}.ipynb"


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), "utf-8")
    return path


def cell(notebook, name):
    return next(each for each in notebook.cells if each.get("id") == name)


def solved(blank, **changes):
    notebook = deepcopy(blank)
    for name, source in (ANSWERS | changes).items():
        cell(notebook, name.replace("_", "-")).source = source
    return notebook


def insert(notebook, after, *cells):
    place = notebook.cells.index(cell(notebook, after)) + 1
    notebook.cells[place:place] = cells
    return notebook


def without(notebook, *names):
    notebook.cells = [each for each in notebook.cells if each.get("id") not in names]
    return notebook


def stripped(notebook):
    """As an editor that keeps only the cells' text would save it."""
    cells = [{"cell_type": each.cell_type, "source": each.source} for each in notebook.cells]
    return {"cells": cells, "nbformat": 4}


def zip_of(path, files):
    with ZipFile(path, "w") as zipped:
        for name, content in files.items():
            zipped.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return path


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def in_this_process(files, *_):
    """What stands in for a kernel."""
    printed = []
    ours = {"open": lambda name: files[name].read_text().splitlines(), "print": printed.append}
    names = {"__builtins__": vars(builtins) | ours}
    names["__builtins__"]["__tests__"] = Scope(names)

    def execute(source):
        printed.clear()
        try:
            exec(source, names)
            failure = []
        except Exception as error:
            raised = {"ename": type(error).__name__, "evalue": str(error), "traceback": []}
            failure = [{"output_type": "error", **raised}]
        return [{"output_type": "stream", "name": "stdout", "text": "".join(printed)}, *failure]

    yield SimpleNamespace(execute=execute)


class Class:
    """A folder of submissions, and the instructor's commands."""

    def __init__(self, folder, source, capsys):
        self.folder, self.source, self.capsys = folder, source, capsys

    def hand_in(self, student, notebook, file="work.ipynb"):
        return save(notebook, self.folder / student / NAME / file)

    def make(self, action, *more):
        main([action, *map(str, ["--submissions", self.folder, "--source", self.source, *more])])
        return self.capsys.readouterr().out

    def grade(self, *more):
        return self.make("grade", "--seed", SEED, *more)

    def unpack(self, files):
        archive = zip_of(self.folder.with_name("all.zip"), files)
        return self.make("unpack", "--zip", archive, "--assignment", NAME)

    def mark(self, student, **scores):
        """As formgrader does. A score of None is a press of Resolve."""
        with marks.gradebook(self.folder) as book:
            for task, score in scores.items():
                grade = book.find_grade(
                    task.replace("_", "-"), NAME, NAME, marks.student_id(student)
                )
                grade.manual_score = grade.manual_score if score is None else score
                grade.needs_manual_grade = False
            book.db.commit()

    def rows(self, file="grades.csv"):
        with (self.folder / file).open(encoding="utf-8-sig", newline="") as handle:
            return list(csv.DictReader(handle))

    def scores(self, column="score"):
        return {row["student_id"]: row[column] for row in self.rows()}

    def feedback(self, student):
        return (self.folder / "feedback" / student / f"{NAME}.html").read_text("utf-8")
