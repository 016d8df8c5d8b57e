"""Save a file whole, or leave the old one."""

from pathlib import Path

from growlib.writing import replacing


def save_file(path: Path, content: str | bytes) -> None:
    """Write `content`, as UTF-8 if it is text, and make the file's folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)
