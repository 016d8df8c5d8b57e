"""The files that make up a reader's copy of the book, and how to write them out."""

import shutil
from pathlib import Path

# The assignments' masters hold the solutions, so they must never match one of these.
PATTERNS = [
    "_config.yml",
    "_toc.yml",
    "book/*.ipynb",
    "book/references.bib",
    "book/appendices/*.md",
    "book/_extensions/*.py",
    "book/_static/*",
    "book/assignments/release/*/*.ipynb",
]
PACKED = "_book"  # where a wheel keeps them, inside the package


def book_files(root: Path) -> list[Path]:
    """Their paths, relative to `root`."""
    return sorted(path.relative_to(root) for pattern in PATTERNS for path in root.glob(pattern))


def write_book(folder: Path) -> tuple[list[Path], list[Path]]:
    """Write the files that `folder` lacks. Return those, and the ones that were left alone."""
    package = Path(__file__).parents[1]
    root = package / PACKED if (package / PACKED).is_dir() else package.parent  # or a checkout
    written, kept = [], []
    for name in book_files(root):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (root / name).open("rb") as source, (folder / name).open("xb") as copy:
                shutil.copyfileobj(source, copy)
            written.append(name)
        except FileExistsError:
            kept.append(name)
    return written, kept
