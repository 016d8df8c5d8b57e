"""Write a whole file, or leave the old one as it was."""

import errno
import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file whose contents take the place of `path` once they are written in full.

    They are gathered in memory, written beside `path` as NAME.XXXXXXXX.part, and renamed. If the
    process is killed just then, the next save removes that draft. A read-only file is refused.
    """
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot save {target.name}: there is no folder {target.parent}")
    # Renaming asks only the folder's permission, and os.access allows the superuser anything.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "The file is read-only", os.fspath(path))
    yield (contents := BytesIO())

    stem = target.name[:50]  # so that the draft's name is never too long
    try:
        while not _replaced(target, f"{stem}.{secrets.token_hex(4)}.part", contents.getvalue()):
            pass
    except OSError as error:  # it would name the draft, which the user has never heard of
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    for stale in target.parent.glob(f"{glob.escape(stem)}.{'[0-9a-f]' * 8}.part"):
        with suppress(OSError):
            stale.unlink()


def _replaced(target: Path, name: str, contents: bytes) -> bool:
    """False if another save of the same file took this draft for a stale one."""
    draft = target.with_name(name)
    file = draft.open("xb")
    try:
        with file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except FileNotFoundError:
        return False
    finally:
        draft.unlink(missing_ok=True)
    return True
