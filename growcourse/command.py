"""The `growlib` command."""

import argparse
import os
import re
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from growcourse import CourseError
from growcourse.book_files import write_book
from growcourse.notebooks import UnusableError

WINDOWS = sys.platform == "win32"
# The modules that each extra of growlib brings.
EXTRAS = {"check": ["ipykernel", "jupyter_client", "psutil"]}
EXTRAS["course"] = [*EXTRAS["check"], "nbgrader", "latex2mathml"]
FOR_INSTRUCTORS = {
    "assignments": "write the students' copies of the masters",
    "unpack": "sort a learning platform's zip into a folder for each student",
    "grade": "run the tests on each student's notebook, in a sandbox",
    "mark": "open formgrader, to mark the written answers",
    "report": "write the grades and the feedback, and fill in a worksheet",
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    options, for_jupyter = parser.parse_known_args(arguments)
    if for_jupyter and options.command != "mark":
        parser.error(f"unrecognised arguments: {' '.join(for_jupyter)}")

    if options.command == "new":
        try:
            _new(options.folder)
        except OSError as error:
            parser.exit(1, f"growlib: cannot write the book to {options.folder}: {error}\n")
    elif options.command == "check":
        _require("check", options.command)
        try:
            _check(options.notebook, options.original, options.timeout)
        except (OSError, UnusableError) as error:
            parser.exit(1, f"growlib: cannot check {options.notebook}: {error}\n")
    else:
        _require("course", options.command)
        from growcourse.teaching import act

        try:
            act(options, for_jupyter)
        except (CourseError, OSError) as error:
            sys.exit(f"error: {error}")
        except KeyboardInterrupt:
            parser.exit(130, "Stopped. Finished work is saved; run the same command to go on.\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="growlib", description="Growing Neural Networks")
    parser.add_argument("--version", action="version", version=version("growlib"))
    commands = parser.add_subparsers(required=True, dest="command")
    new = commands.add_parser(
        "new", help="write out the chapters and assignments; no file is ever overwritten"
    )
    new.add_argument("folder", metavar="DIR", type=_path)
    check = commands.add_parser(
        "check", help="run an assignment's visible checks as the grader will; it changes no file"
    )
    check.add_argument("notebook", type=_path)
    check.add_argument("--original", type=_path, help="the notebook as it was handed out")
    check.add_argument("--timeout", type=int, default=60, help="seconds for each cell")

    # These commands share their options, since make passes on whichever variables are set.
    shared = argparse.ArgumentParser(add_help=False)
    add = shared.add_argument
    add("--submissions", type=_full_path, help="holds STUDENT/ASSIGNMENT/")
    add("--assignment", help="just this one")
    add("--seed", type=_natural, help="changes the data and the numeric answers")
    add("--source", type=_full_path, help="holds the masters, each at NAME/NAME.ipynb")
    add("--to", type=_full_path, default="_build/assignments", help="for the students' copies")
    add("--zip", type=_full_path, help="the download to unpack")
    add("--timeout", type=_natural, default=60, help="seconds for each cell")
    add("--memory", type=_natural, default=4, help="gigabytes for each notebook")
    add("--jobs", type=_natural, help="notebooks at a time; one for each core")
    add("--force", action="store_true", help="grade unchanged work too")
    add("--unconfined", action="store_true", help="run students' code with your permissions")
    add("--worksheet", type=_full_path, help="a CSV from Canvas or Moodle, to fill in")
    add("--column", help="the assignment's title in Canvas")
    for name, purpose in FOR_INSTRUCTORS.items():
        commands.add_parser(name, help=purpose, description=purpose, parents=[shared])
    return parser


def _require(extra: str, command: str) -> None:
    if missing := [name for name in EXTRAS[extra] if not find_spec(name)]:
        sys.exit(
            f"growlib {command} needs {', '.join(missing)}. Install growlib with its extra "
            f'`{extra}`: pip install ".[{extra}]" in a clone, or else '
            f'pip install "growlib[{extra}] @ git+URL"'
        )


def _new(folder: Path) -> None:
    written, kept = write_book(folder)
    for name in kept:
        print(f"kept your {name}")
    print(f"Files written to {folder}: {len(written)}")
    for purpose, command, path in [
        ("To run the chapters", "jupyter lab", folder / "book"),
        ("To build the site", "jupyter-book build", folder),
    ]:
        for shell, word in quoted(str(path), WINDOWS).items():
            print(f"{purpose}{shell}: {command} {word}")


def quoted(path: str, windows: bool) -> dict[str, str]:
    """The path as one word, for each shell that needs its own spelling."""
    path = f"./{path}" if path.startswith("-") else path
    if not windows:
        return {"": shlex.quote(path)}
    path += "." * path.endswith("\\")  # a backslash would escape the closing quote
    if not re.search("[%$`“”„]", path):
        return {"": f'"{path}"'}
    # Within double quotes cmd still expands %, and PowerShell $. Only PowerShell has single quotes.
    cmd, powershell = re.sub(r"(\\*)%", r'\1\1"^%"', path), re.sub("(['‘’])", r"\1\1", path)
    return {" in cmd": f'"{cmd}"', " in PowerShell": f"'{powershell}'"}


def _check(notebook: Path, original: Path | None, timeout: int) -> None:
    if "NBGRADER_EXECUTION" in os.environ:  # a notebook that checks itself would never finish
        return
    from growcourse.checking import check

    print(f"Running {notebook.name} from the top, as it was last saved.", flush=True)
    lines, faults = check(notebook, original, timeout)
    print(*lines, sep="\n")
    if faults:
        sys.exit(f"Tasks that would lose marks: {faults}")
    print("Ready to hand in. The grader has hidden checks too, so try inputs of your own.")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _full_path(text: str) -> Path:
    return _path(text).resolve()


def _natural(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number, 0 or more, found {text!r}")
    return int(text)
