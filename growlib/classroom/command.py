"""The `growlib` command."""

import argparse
import shlex
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from growlib.classroom.book_files import write_book


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="growlib", description="Growing Neural Networks")
    parser.add_argument("--version", action="version", version=version("growlib"))
    new = parser.add_subparsers(required=True, dest="command").add_parser(
        "new", help="write out the chapters and assignments; no file is ever overwritten"
    )
    new.add_argument("folder", metavar="DIR", type=Path)
    folder = parser.parse_args(arguments).folder.expanduser()

    try:
        written, kept = write_book(folder)
    except OSError as error:
        parser.exit(1, f"growlib: cannot write the book to {folder}: {error}\n")
    for name in kept:
        print(f"kept your {name}")
    print(f"Files written to {folder}: {len(written)}")
    print(f"To run the chapters: jupyter lab {shlex.quote(str(folder / 'book'))}")
    print(f"To build the site:   jupyter-book build {shlex.quote(str(folder))}")
