"""A progress bar for a terminal or a notebook."""

import os
from typing import Any


def progress_bar(total: int, unit: str, wanted: bool, delay: float = 0.0) -> Any:
    """A tqdm bar that appears after `delay` seconds, and is cleared when it is closed."""
    from tqdm.auto import tqdm  # here, because in a notebook it loads ipywidgets

    # tqdm's notebook bar ignores tqdm's own switch, which the book's build relies on.
    hidden = not wanted or bool(os.environ.get("TQDM_DISABLE"))
    return tqdm(total=total, unit=unit, leave=False, disable=hidden, delay=delay)
