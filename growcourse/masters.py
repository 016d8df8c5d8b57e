"""Turn the master notebooks into students' copies, with nbgrader."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from growcourse import CourseError
from growcourse.book_files import data_files, installed_book
from growcourse.checking import HANDOUT
from growcourse.notebooks import SEED_LINE, read_cells, seed_in

SOURCE = installed_book() / "book/assignments/source"  # only a clone has it


def names(source: Path) -> list[str]:
    found = sorted(path.stem for path in source.glob("*/*.ipynb") if path.stem == path.parent.name)
    if not found:
        raise CourseError(f"{source} has no masters; each must be at NAME/NAME.ipynb")
    return found


def notebook_path(folder: Path, name: str) -> Path:
    return folder / name / f"{name}.ipynb"


def read(path: Path) -> NotebookNode:
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    return notebook


def write(notebook: NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def seed_of(notebook: NotebookNode) -> int | None:
    return seed_in(notebook.cells)


def generate(root: Path, source: Path, name: str, seed: int) -> NotebookNode:
    """Put a master with this seed into the nbgrader course at `root`; return the student's copy."""
    master = read(notebook_path(source, name))
    for cell in master.cells:
        cell.source = SEED_LINE.sub(f"SEED = {seed}", cell.source)
    if (copy := root / "source" / name).resolve() != (source / name).resolve():
        shutil.rmtree(copy, ignore_errors=True)
        for file, path in data_files(source / name).items():
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy / file)
    write(master, notebook_path(root / "source", name))

    config = Config()
    config.ClearMarkScheme.enforce_metadata = False  # a guide stands beside its question
    config.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE\nraise NotImplementedError"}
    directory = CourseDirectory(root=str(root), assignment_id=name)
    try:
        GenerateAssignment(directory, config=config, force=True, permissions=644).start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader cannot use the master of {name}; see above") from error
    return read(notebook_path(root / "release", name))


def write_student_copies(source: Path, chosen: Iterable[str], seed: int, to: Path) -> list[Path]:
    if to.resolve() == source.resolve():
        raise CourseError(f"{to} holds the masters; write the students' copies somewhere else")
    written = []
    with TemporaryDirectory() as scratch:
        for name in chosen:
            blank = generate(Path(scratch), source, name, seed)
            if seed or source != SOURCE:  # then `growlib check` has no such copy installed
                blank.metadata[HANDOUT] = {
                    "cells": read_cells(nbformat.writes(blank).encode()),
                    "files": list(data_files(source / name)),
                }
                write(blank, notebook_path(Path(scratch, "release"), name))
            shutil.copytree(Path(scratch, "release", name), to / name, dirs_exist_ok=True)
            written += [
                notebook_path(to, name),
                *(to / name / f for f in data_files(source / name)),
            ]
    return written
