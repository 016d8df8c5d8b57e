"""Read a student's notebook, and restore it to the shape that the tests expect.

Only the cells' text and pictures are taken from the student. The rest comes from the *blank*,
the copy that was handed out.
"""

import json
import re
from copy import deepcopy
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from growlib.classroom.assignments import VISIBLE_PASSED

Cell = dict[str, Any]  # as in the notebook's JSON, with its source in one string
MAX_MEGABYTES = 50
# Hidden tests set the seed again, so that a student cannot swap it for the public one.
SEED_LINE = re.compile(r"^SEED = (\d+)\b", re.MULTILINE)
ATTACHMENT = re.compile(r"(?<=[(<\"'])attachment:([^)>\"'\n]+?)(?=[)>\"']| \")")
LOCAL_PICTURE = re.compile(
    r"(!\[[^\]\n]*\]\(|<img [^>\n]*src=[\"'])(?!<?(attachment|data|https?):)"
)
# A line with which a notebook runs `growlib check` on itself.
SELF_CHECK = re.compile(
    r"import growcourse|(import growcourse; *)?growcourse\.check\(.*|!growlib check .*"
)


class UnusableError(Exception):
    """There is nothing to grade. The message says why."""


class OtherNotebookError(UnusableError):
    """The file is a sound notebook, but is not this assignment."""


@dataclass
class Submission:
    """The cells to run, and what was amiss.

    `doubts` says, for a marked cell, why a zero there might be unfair. `passed` names the tests
    whose visible checks passed when the student last ran them. `blank` and `master` are the
    assignment's cells without and with the solutions; only the grader has the second.
    """

    cells: list[Cell]
    problems: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    passed: set[str] = field(default_factory=set)
    seed: int | None = None
    usable: bool = True
    blank: list[Cell] = field(default_factory=list)
    master: list[Cell] = field(default_factory=list)


def label(cell: Cell, key: str) -> Any:
    return cell["metadata"].get("nbgrader", {}).get(key)


def cell_name(cell: Cell) -> str:
    """Empty for a cell that the student added."""
    return str(label(cell, "grade_id") or "")


def is_test(cell: Cell) -> bool:
    return bool(label(cell, "grade") and not label(cell, "solution"))


def defines(cell: Cell, name: str) -> bool:
    binding = rf"^((def|class) {name}\b|[\w, ]*\b{name}\b[\w, ]*=|(import|from) .*\b{name}\b)"
    return cell["cell_type"] == "code" and bool(re.search(binding, cell["source"], re.MULTILINE))


def functions(cell: Cell) -> list[str]:
    return re.findall(r"^def (\w+)", cell["source"], re.MULTILINE)


def same_text(one: Cell, other: Cell) -> bool:
    return bool(one["source"].split() == other["source"].split())


def digest(cell: Cell) -> str:
    """A short hash of the cell's words."""
    return sha256(" ".join(cell["source"].split()).encode()).hexdigest()[:12]


def is_as_issued(cell: Cell, issued: Cell) -> bool:
    """Whether it has the issued cell's text, or a wording that was handed out before."""
    return same_text(cell, issued) or digest(cell) in issued.get("earlier_wordings", [])


def untouched_answers(cells: list[Cell], blank: list[Cell]) -> set[str]:
    """The names of the answer cells that still read as they do in the blank."""
    stubs = {cell_name(cell): cell for cell in blank if label(cell, "solution")}
    return {n for cell in cells if (n := cell_name(cell)) in stubs and same_text(cell, stubs[n])}


def unanswered_tests(cells: list[Cell], untouched: set[str]) -> set[str]:
    """The names of the tests that follow only `untouched` answers."""
    found, answers, tested = set(), set[str](), False
    for cell in cells:
        if label(cell, "solution") and cell["cell_type"] == "code":
            answers, tested = {cell_name(cell)} | (set() if tested else answers), False
        elif is_test(cell):
            tested = True
            if answers and answers <= untouched:
                found.add(cell_name(cell))
    return found


def seed_in(cells: list[Cell]) -> int | None:
    match = SEED_LINE.search("\n".join(cell["source"] for cell in cells))
    return int(match[1]) if match else None


def read_cells(content: bytes) -> list[Cell]:
    if len(content) > MAX_MEGABYTES * 2**20:
        raise UnusableError(f"the notebook is over {MAX_MEGABYTES} MB; clear its outputs")
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise UnusableError(f"the notebook is not valid JSON: {error}") from None
    try:
        return [_tidy(cell) for cell in notebook["cells"]]
    except (KeyError, TypeError, AttributeError):
        raise UnusableError("the file is JSON, but is not a notebook") from None


def _tidy(cell: Cell) -> Cell:
    metadata = cell.get("metadata") or {}
    text = "".join(cell["source"]).replace("\r\n", "\n").encode(errors="replace").decode()
    return {
        "cell_type": str(cell["cell_type"]),
        "id": str(cell.get("id") or metadata.get("id", "")),  # Colab keeps it in the metadata
        "metadata": {"nbgrader": {**metadata["nbgrader"]}} if metadata.get("nbgrader") else {},
        "source": text,
        "attachments": {
            name: {kind: "".join(data) for kind, data in picture.items()}
            for name, picture in (cell.get("attachments") or {}).items()
        },
        "earlier_wordings": metadata.get("earlier_wordings", []),
        "passed": VISIBLE_PASSED in str(cell.get("outputs")),
    }


def identify(cells: list[Cell], blank: list[Cell]) -> list[int | None]:
    """Each cell's place in the blank: by its id or label, or else by its text.

    A pasted cell keeps its label wherever it goes, so only one cell gets each place.
    """
    places: list[int | None] = [None] * len(cells)
    for key in [_id, cell_name]:
        for i, issued in enumerate(blank):
            alike = [j for j, cell in enumerate(cells) if key(cell) == key(issued) != ""]
            if i not in places and (free := [j for j in alike if places[j] is None]):
                places[free[0]] = i
    for least in [1.0, 0.6]:
        for i, issued in enumerate(blank):
            if i not in places and not label(issued, "solution"):
                free = [j for j, place in enumerate(places) if place is None]
                best = max(free, key=lambda j: _likeness(issued, cells[j]), default=None)
                if best is not None and _likeness(issued, cells[best]) >= least:
                    places[best] = i

    answers = {i for i, cell in enumerate(blank) if label(cell, "solution")}
    found = set(places) - {None}
    if 2 * len(found & answers) <= len(answers) and 2 * len(found) <= len(blank):
        raise OtherNotebookError(
            "most of this assignment's cells are not there: it is another notebook, or the "
            "answers were pasted into a new one"
        )
    return places


def _id(cell: Cell) -> str:
    return "" if cell["id"].isdigit() else str(cell["id"])  # some tools number the cells afresh


def _likeness(issued: Cell, cell: Cell) -> float:
    """From 0 to 1. A cell that starts as the issued one did is alike, however much was added."""
    ours, theirs = issued["source"].split(), cell["source"].split()
    if issued["cell_type"] != cell["cell_type"] or not ours:
        return 0.0
    if is_as_issued(cell, issued):
        return 1.0
    ratio = SequenceMatcher(None, ours, theirs[: 3 * len(ours)], autojunk=False).ratio()
    return max(ratio, 0.9 * (theirs[: len(ours)] == ours))


def restore(cells: list[Cell], blank: list[Cell]) -> Submission:
    """The blank, with the student's answers in it, and their own cells where they put them."""
    places, restored = identify(cells, blank), deepcopy(blank)
    submission = Submission([], seed=seed_in(cells), blank=blank)
    gaps: list[list[Cell]] = [[] for _ in range(len(blank) + 1)]  # what they added above each cell
    edited: dict[int, Cell] = {}
    gap = 0
    for cell, place in zip(cells, places, strict=True):
        gap = gap if place is None else place + 1
        if place is not None and is_as_issued(cell, blank[place]):
            if cell["passed"]:
                submission.passed.add(cell_name(blank[place]))
        elif not cell["source"].strip():
            continue
        elif place is not None:
            edited[place] = cell
        elif not (_only_checks(cell) or any(is_as_issued(cell, issued) for issued in blank)):
            gaps[gap].append(_added(cell, cell["cell_type"]))

    names = [cell_name(cell) for cell in cells]
    for i, cell in enumerate(restored):
        name = cell_name(cell)
        if label(cell, "solution") and names.count(name) > 1:
            submission.problems.append(f"cell {name} was duplicated; the copies count as new cells")
        if is_test(cell) and i not in places:
            submission.problems.append(f"cell {name} was deleted; the original was put back")
        if i in edited:
            submission.problems += _take(cell, edited[i], gaps[i], gaps[i + 1], i + 1 in edited)

    answers = [i for i, cell in enumerate(blank) if label(cell, "solution")]
    for i in answers:
        # If the cells above it are gone too, the answer lies in an earlier gap.
        start = max((p + 1 for p in places if p is not None and p < i), default=0)
        near, name = gaps[start : i + 2], cell_name(answer := restored[i])
        if answer["cell_type"] == "code":
            if i not in edited:
                _gather_code(answer, near, gaps)
            continue
        if _gather_writing(answer, i in edited, near) and i in places:
            submission.problems.append(f"answer {name} includes the cells beside it")
        if LOCAL_PICTURE.search(answer["source"]):
            submission.problems.append(f"answer {name} links to a picture; paste it in instead")

    for cell, above in zip(restored, gaps, strict=False):
        submission.cells += [*above, cell]
    submission.cells += gaps[-1]
    # Writing above the first answer is a name, or the like.
    stray = any(c["cell_type"] != "code" for gap in gaps[min(answers, default=0) :] for c in gap)
    submission.doubts = _doubt_blank_answers(blank, restored, places, stray)
    return submission


def _only_checks(cell: Cell) -> bool:
    lines = [line.strip() for line in cell["source"].splitlines()]
    code = [line for line in lines if line and not line.startswith("#")]
    return bool(code) and all(map(SELF_CHECK.fullmatch, code))


def _added(cell: Cell, kind: str) -> Cell:
    added: Cell = {
        "cell_type": "code" if kind == "code" else "markdown",
        "metadata": {},
        "source": "",
    }
    _append(added, cell)
    return added


def _append(cell: Cell, more: Cell) -> None:
    """Add text and its pictures. Editors call each one image.png, so some need renaming."""

    def attach(link: re.Match[str]) -> str:
        pictures = more.get("attachments", {})
        if not (picture := pictures.get(link[1]) or pictures.get(unquote(link[1]))):
            return "lost-picture"  # the marker's page would refuse to open
        if link.string[link.start() - 1] in "\"'":  # that page finds no attachment in HTML
            return "data:{};base64,{}".format(*next(iter(picture.items())))
        name, attached = re.sub(r"[^\w.-]", "_", link[1]), cell.setdefault("attachments", {})
        while attached.setdefault(name, picture) != picture:
            name = f"next-{name}"
        return f"attachment:{name}"

    text = more["source"] if cell["cell_type"] == "code" else ATTACHMENT.sub(attach, more["source"])
    cell["source"] = f"{cell['source']}\n\n{text}" if cell["source"] else text


def _take(
    cell: Cell, edited: Cell, above: list[Cell], below: list[Cell], answered: bool
) -> list[str]:
    """Use the student's version of an issued cell, as far as it is theirs to change."""
    if label(cell, "solution") or (cell["cell_type"] == "code" and not cell_name(cell)):
        cell["source"] = ""
        _append(cell, edited)
    elif cell["cell_type"] == "code":
        above.append(_added(edited, "code"))  # its imports survive, and its changes do not
        return [f"cell {cell_name(cell)} was edited; the original was run after it"]
    else:
        issued = {line.strip() for line in cell["source"].splitlines()}
        lines = [line for line in edited["source"].splitlines() if line.strip() not in issued]
        if answered:
            lines = [line for line in lines if not _is_reworded(line, issued)]
        if "".join(lines).strip():  # perhaps an answer, typed under its question
            below.insert(0, _added(edited | {"source": "\n".join(lines)}, "markdown"))
    return []


def _is_reworded(line: str, issued: set[str]) -> bool:
    """Whether the instructor has since corrected this line. An answer would have added words."""
    alike = get_close_matches(line.strip(), issued, cutoff=0.8)
    return any(len(line.split()) <= len(ours.split()) for ours in alike)


def _gather_writing(answer: Cell, written: bool, near: list[list[Cell]]) -> bool:
    """Move any text on either side of a written answer into it, where the marker looks."""
    above = [cell for gap in near[:-1] for cell in gap if cell["cell_type"] != "code"]
    below = [cell for cell in near[-1] if cell["cell_type"] != "code"]
    if not (above or below or written):  # a new cell is for code, so an answer may be a comment
        below = [{"source": f"````\n{cell['source']}\n````"} for gap in near for cell in gap]
    if not (above or below):
        return False
    parts = [*above, *[answer.copy()] * written, *below]
    answer.update(source="", attachments={})
    for part in parts:
        _append(answer, part)
    for gap in near:
        gap[:] = [cell for cell in gap if cell["cell_type"] == "code"]
    return True


def _gather_code(answer: Cell, near: list[list[Cell]], gaps: list[list[Cell]]) -> None:
    """Fill an untouched answer cell, which would undo a function that was written above it."""
    wanted = functions(answer)
    for gap in [*reversed(near), *(gaps if wanted else [])]:
        for j, cell in reversed(list(enumerate(gap))):
            if any(defines(cell, n) for n in wanted) or (
                cell["cell_type"] == "code" and not wanted
            ):
                answer["source"], before, after = cell["source"], gap[:j], gap[j + 1 :]
                if any(gap is each for each in near):  # keep their cells in the order written
                    gap.clear()
                    near[-2].extend(before)
                    near[-1][:0] = after
                else:
                    del gap[j]
                return


def _doubt_blank_answers(
    blank: list[Cell], restored: list[Cell], places: list[int | None], stray: bool
) -> dict[str, str]:
    doubts, unfound = {}, ""
    for i, (issued, cell) in enumerate(zip(blank, restored, strict=True)):
        if label(cell, "solution") and same_text(cell, issued):
            if i not in places and (i - 1 not in places or i + 1 not in places):
                unfound = "the answer's cell and one beside it are gone, so it may be elsewhere"
            elif stray and label(cell, "grade"):
                unfound = "the answer is blank, but there is writing elsewhere in the notebook"
        if label(cell, "grade") and unfound:  # this cell, or the test that follows it
            doubts[cell_name(cell)], unfound = unfound, ""
    return doubts
