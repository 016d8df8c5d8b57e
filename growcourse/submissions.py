"""Find the students, and choose which of each one's files to grade."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from growcourse import COURSE, FEEDBACK, UNSORTED, CourseError, platforms
from growcourse.book_files import files_in, is_clutter
from growcourse.notebooks import (
    MAX_MEGABYTES,
    Cell,
    OtherNotebookError,
    Submission,
    UnusableError,
    cell_name,
    label,
    read_cells,
    restore,
)

MISSING = "missing: nothing was handed in"
ENOUGH = MAX_MEGABYTES * 2**20 + 1  # bytes to read, to know that a notebook is too long
COPY_NUMBER = re.compile(r"(?:-(\d\d?)| ?\((\d\d?)\))?(\.ipynb)?$")


def students(folder: Path) -> dict[str, Path]:
    """Each student's name, and their folder."""
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder")
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        name = unicodedata.normalize("NFC", path.name)  # macOS spells accents another way
        if not path.is_dir() or is_clutter((name,)) or name.startswith((COURSE, UNSORTED)):
            continue
        if name in found:
            raise CourseError(f"two folders in {folder} are named {name}; merge or rename them")
        if name != FEEDBACK and not (path / "pyvenv.cfg").exists():
            found[name] = path
    return found


def load(folder: Path, blank: list[Cell], ages: Mapping[str, str] | None = None) -> Submission:
    """The work in `folder`. `ages` sorts its files, oldest first, as far as the platform says.

    Work that cannot be read, or chosen, counts as the `blank`, with a doubt on every mark.
    """
    if not (files := files_in(folder)):
        return Submission(deepcopy(blank), [MISSING], usable=False)
    try:
        return _choose(files, blank, ages or {})
    except UnusableError as error:
        return Submission(deepcopy(blank), doubts=_everywhere(blank, str(error)), usable=False)


def _everywhere(blank: list[Cell], doubt: str) -> dict[str, str]:
    return {cell_name(cell): doubt for cell in blank if label(cell, "grade")}


def _choose(files: dict[str, Path], blank: list[Cell], ages: Mapping[str, str]) -> Submission:
    found: dict[str, Submission | UnusableError] = {}
    age = {}
    for file, path in files.items():
        for name, content in _notebooks(file, path):
            age[name] = ages.get(file) or platforms.upload_order(file)
            try:
                if isinstance(content, UnusableError):
                    raise content
                found[name] = restore(read_cells(content), blank)
            except UnusableError as error:
                found[name] = error
    if not found:
        raise UnusableError(f"no notebook was handed in, only {', '.join(files)}")

    def work(name: str) -> object:
        each = found[name]
        return each.cells if isinstance(each, Submission) else each

    # Scratch notebooks and untouched copies do not compete with real work.
    ours = [name for name in found if not isinstance(found[name], OtherNotebookError)]
    rivals = [name for name in ours if work(name) != blank] or ours or list(found)
    why, doubt = "the only one with answers to this assignment", ""
    if len(rivals) > 1 and all(age[name] for name in rivals):
        latest = max(age[name] for name in rivals)
        rivals, why = [name for name in rivals if age[name] == latest], "the latest upload"
    if len(rivals) > 1:
        if all(work(name) == work(rivals[0]) for name in rivals):
            why = "which has the same answers as the rest"
        elif len({COPY_NUMBER.sub("", name) for name in rivals}) == 1:
            rivals.sort(key=_copy_number, reverse=True)
            why = "the latest, to judge by its name"
            doubt = f"only its name suggests that {rivals[0]} is the latest; remove the others"
        else:
            raise UnusableError(
                f"several notebooks were handed in ({', '.join(rivals)}), and nothing says which "
                "is the latest; keep just one"
            )

    if isinstance(chosen := found[rivals[0]], UnusableError):
        raise UnusableError(f"{rivals[0]}: {chosen}")
    if len(found) > 1:
        chosen.problems.insert(0, f"of {len(found)} notebooks, graded {rivals[0]}, {why}")
    if not doubt and any(age[name] > age[rivals[0]] for name in found):
        doubt = f"a later upload than {rivals[0]} has no answers to this assignment"
    if doubt:
        chosen.doubts |= _everywhere(blank, doubt)
    return chosen


def _copy_number(name: str) -> int:
    match = COPY_NUMBER.search(name)
    return int(match[1] or match[2] or 0) if match else 0


def _notebooks(file: str, path: Path) -> Iterator[tuple[str, bytes | UnusableError]]:
    """Browsers and platforms rename notebooks, and students zip them."""
    try:
        if path.suffix.lower() == ".zip":
            with ZipFile(path) as zipped:
                for name in zipped.namelist():
                    if name.lower().endswith(".ipynb") and not is_clutter(
                        PurePosixPath(name).parts
                    ):
                        with zipped.open(name) as inner:
                            yield f"{file}/{name}", inner.read(ENOUGH)
        elif re.search(r"\.(ipynb|zip).*\.skipped$", file, re.IGNORECASE):
            yield file, UnusableError(path.read_text("utf-8"))
        elif re.search(r"\.ipynb(?!.*\.(pdf|html?|py|docx)$)|\.(json|txt)$", file, re.IGNORECASE):
            with path.open("rb") as handle:
                content = handle.read(ENOUGH)
            if ".ipynb" in file.lower() or b'"nbformat"' in content:
                yield file, content
    except (OSError, BadZipFile, zlib.error, RuntimeError) as error:
        yield file, UnusableError(f"it cannot be opened: {getattr(error, 'strerror', error)}")
