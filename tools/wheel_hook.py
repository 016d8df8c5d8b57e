"""Pack a reader's copy of the book into the wheel, for `growlib new`."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackTheBook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # then the book is read from the checkout
            return
        root = Path(self.root)
        listing = runpy.run_path(str(root / "growcourse/book_files.py"))  # it is not installed yet
        for name in listing["book_files"](root):
            packed = f"growcourse/{listing['PACKED']}/{name.as_posix()}"
            build_data["force_include"][str(root / name)] = packed
