"""The page that a student gets back.

Tracebacks and outputs can quote a hidden test, so no text from the run is copied.
"""

import builtins
import re
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from growcourse import marks
from growcourse.kernels import CRASHED, TIMED_OUT
from growcourse.notebooks import Cell, cell_name, label, unanswered_tests
from growcourse.running import NOT_RUN, errors, passes_visibly
from growlib.classroom.assignments import NotOwnWorkError

FAILURES = {
    "NotImplementedError": "Not attempted, or it needs an answer that was not.",
    NotOwnWorkError.__name__: "It calls growlib to do the work.",
    TIMED_OUT: "It ran out of time.",
    CRASHED: "It crashed the kernel.",
    NOT_RUN: "Not run.",
}
# As in Pandoc, no space stands just inside the dollar signs, so "$5 or $10" stays as it is.
MARKUP = re.compile(
    r"(?P<plain>`[^`\n]+`|\\\$)|\$\$(?P<block>.+?)\$\$|\\\[(?P<brackets>.+?)\\\]|\\\((.+?)\\\)"
    r"|\$(?!\s)((?:\\.|[^$\\])+)(?<!\s)\$(?!\d)|\$ +([^$\n]*\\[^$\n]+?) *\$",
    re.DOTALL,
)
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
body {{ font-family: sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem; }}
body {{ overflow-wrap: break-word; }}
table {{ border-collapse: collapse; width: 100%; }}
tr {{ border-bottom: 1px solid #ccc; }}
th, td {{ text-align: left; vertical-align: baseline; padding: 0.4rem 0.8rem; }}
td:nth-child(-n + 2) {{ white-space: nowrap; }}
td:last-child {{ white-space: pre-wrap; }}
math {{ font-size: 1.1em; }}
@media (max-width: 40rem) {{
  h1 {{ font-size: 1.4rem; }}
  thead, td:empty {{ display: none; }}
  table, tbody {{ display: block; }}
  tr {{ display: grid; grid-template-columns: 1fr auto; padding: 0.5rem 0; }}
  td {{ padding: 0.15rem 0; }}
  td:first-child {{ font-weight: bold; white-space: normal; }}
  td:nth-child(n + 3) {{ grid-column: 1 / -1; overflow-x: auto; }}
}}
</style>
<h1>{title}</h1>
<p>{total}</p>
<ul>{problems}</ul>
{table}
</html>
"""
TABLE = """<table>
<thead><tr><th>task</th><th>mark</th><th>result</th><th>comment</th></tr></thead>
<tbody>{}</tbody>
</table>"""
ROW = "<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n"


def page(title: str, total: str, problems: list[str], rows: list[list[str]]) -> str:
    """The HTML of the page, which needs no script and no other file."""
    body = "".join(ROW.format(*map(escape, row[:-1]), with_mathematics(row[-1])) for row in rows)
    return PAGE.format(
        title=escape(title),
        total=escape(total, quote=False),
        problems="".join(f"<li>{escape(problem)}</li>" for problem in problems),
        table=TABLE.format(body) if rows else "",
    )


def task_rows(cells: list[Cell], notebook: Any, doubts: dict[str, str]) -> list[list[str]]:
    """Each task's name, mark, result and comments. `notebook` is the gradebook's."""
    grades = {grade.name: grade for grade in notebook.grades}
    comments = {comment.name: comment.manual_comment for comment in notebook.comments}
    untouched = {each.name for each in notebook.comments if each.auto_comment == marks.NO_RESPONSE}
    unanswered = unanswered_tests(cells, untouched)
    rows, remarks = [], []
    for cell in cells:
        if comment := comments.get(cell_name(cell)):
            remarks.append(comment)  # on an answer, whose mark is in this cell or the next test
        if grade := grades.get(cell_name(cell)):
            mark, verdict = f"{grade.score:g}", _verdict(cell, grade, grade.name in unanswered)
            if grade.name in doubts:
                mark, verdict = "?", f"Your instructor will look at this: {doubts[grade.name]}."
            elif marks.awaits_a_mark(grade):
                mark, verdict = "?", "Not marked yet."
            task = grade.name.removeprefix("test-").replace("-", " ")
            rows.append([task, f"{mark} of {grade.max_score:g}", verdict, "\n".join(remarks)])
            remarks = []
    return rows


def _verdict(cell: Cell, grade: Any, unanswered: bool) -> str:
    if grade.manual_score is not None:
        return "Marked by your instructor."
    if label(cell, "solution"):
        return "No answer."
    if not (raised := errors(cell)):
        return "All checks pass."
    if unanswered:
        return "Not attempted."
    for error in reversed(raised):
        if error in FAILURES:
            return FAILURES[error]
    cause = f" ({raised[0]})" * (raised[0] != "AssertionError" and hasattr(builtins, raised[0]))
    if passes_visibly(cell):
        return f"A hidden check fails{cause}. Read the task again, and try other inputs."
    return f"A visible check fails{cause}. Run the cell in your copy to see its hint."


def with_mathematics(comment: str) -> str:
    """The comment as HTML. Its TeX becomes MathML, and all the rest stays text."""
    pieces, end = [], 0
    for match in MARKUP.finditer(comment):
        pieces += [escape(comment[end : match.start()]), _formula(match)]
        end = match.end()
    return "".join([*pieces, escape(comment[end:])])


def _formula(match: re.Match[str]) -> str:
    if match["plain"]:
        return "$" if match[0] == r"\$" else escape(match[0])
    display = "block" if match["block"] or match["brackets"] else "inline"
    try:
        formula = convert_to_element(next(filter(None, match.groups())), display=display)
    except Exception:  # its errors for unsound TeX have no common class
        return escape(match[0])
    # The converter's own output would pass on any HTML in \text, and any link in \href.
    for element in formula.iter():
        element.text = element.text and unescape(element.text)
        for name in ["href", "style", "xmlns"]:
            element.attrib.pop(name, None)
    return tostring(formula, encoding="unicode", short_empty_elements=False)
