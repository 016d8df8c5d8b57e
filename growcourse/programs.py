"""The code that the kernel is given for each cell of a submission."""

import re
import symtable
from collections.abc import Iterator

from IPython.core.inputtransformer2 import TransformerManager

from growcourse.notebooks import Cell, Submission, cell_name, is_test, label
from growcourse.scope import HIDDEN

INSTALLER = r"(?:pip[\d.]*|uv|conda|mamba|micromamba|apt|apt-get)"
# A magic or shell command, with the lines that continue it. IPython lets `pip` go without its %.
COMMAND = re.compile(
    rf"^(?P<indent>[ \t]*)(?:(?P<target>\w+ *= *)?[!%]|(?:sudo +|python[\d.]* +-m +)?{INSTALLER} )"
    r"(?:.*\\\n)*.*",
    re.MULTILINE,
)
INSTALLS = re.compile(rf"\b{INSTALLER}\s(.*\s)?((un)?install|add)\b", re.DOTALL)


def programs(submission: Submission) -> Iterator[tuple[str, str]]:
    """For each code cell, the code to run for it, and any to run afterwards.

    `__tests__` is the kernel's `Scope`. It is told the names in the solutions, and no more of them.
    """
    handout = _names(*(cell for cell in submission.blank if not _has_tests(cell)))
    asked: dict[str, list[str]] = {}  # for each test, what the answers just above it define
    answers: list[Cell] = []
    for cell in submission.master or submission.cells:
        if _has_tests(cell):
            asked[cell_name(cell)], answers = _names(*answers), []
        elif not _is_given(cell):
            answers.append(cell)

    for cell in submission.cells:
        if cell["cell_type"] != "code":
            continue
        source = without_installs(cell["source"])
        if _has_tests(cell):
            test = _as_python(source), asked.get(cell_name(cell), []), handout
            yield f"__tests__.run{test!r}", ""
        else:
            yield source, f"__tests__.adopt({_names(cell)})" if _is_given(cell) else ""


def without_installs(source: str) -> str:
    """The cell, less any commands that install packages. Students on Colab need those."""
    nothing = "true" if re.match(r"\s*%%(bash|sh|script)\b", source) else "pass"

    def skip(command: re.Match[str]) -> str:
        if not INSTALLS.search(command[0].replace("\\\n", " ")):
            return command[0]
        return command["indent"] + (f"{command['target']}[]" if command["target"] else nothing)

    skipped = COMMAND.sub(skip, source)
    # In plain Python, what looks like a command is part of a string.
    return source if skipped == source or _symbols(source) else skipped


def _is_given(cell: Cell) -> bool:
    """Whether the cell is the instructor's, and not the student's to change."""
    return bool(cell_name(cell)) and not label(cell, "solution")


def _has_tests(cell: Cell) -> bool:
    return _is_given(cell) and (is_test(cell) or bool(HIDDEN.search(cell["source"])))


def _as_python(source: str) -> str:
    # These magics would run the rest of the cell in the notebook's namespace.
    body = re.sub(r"\A\s*%%(time|capture)\b.*", "", source)
    return str(TransformerManager().transform_cell(body))


def _names(*cells: Cell) -> list[str]:
    """The global names that the cells bind, with "*" if they import all of a module's."""
    names = set()
    for cell in cells:
        if cell["cell_type"] == "code":
            table = _symbols(cell["source"]) or _symbols(_as_python(cell["source"]))
            symbols = table.get_symbols() if table else []
            names |= {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
            names |= set(re.findall(r"\bimport +(\*)", cell["source"]))
    return sorted(names)


def _symbols(source: str) -> symtable.SymbolTable | None:
    """The table of its names, or None if it is not Python."""
    try:
        return symtable.symtable(source, "cell", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
