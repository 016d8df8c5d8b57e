"""Hand out, check and grade notebooks. The appendix "For instructors" is the manual."""

import os

# In the class's folder, beside the students' folders.
COURSE, FEEDBACK, UNSORTED = "_course", "feedback", "_unsorted"


class CourseError(Exception):
    """Something that the user must put right. The message says what."""


def check(notebook: str | os.PathLike[str], original: str | None = None, timeout: int = 60) -> None:
    """Print what `growlib check` would. This works in a cell of the notebook itself."""
    from growcourse.command import main  # here, so that a kernel need not import it

    options = [f"--timeout={timeout}", *([f"--original={original}"] if original else [])]
    try:
        main(["check", *options, "--", os.fspath(notebook)])
    except SystemExit as stop:  # in a notebook it would show as a traceback
        if isinstance(stop.code, str):
            print(stop.code)
