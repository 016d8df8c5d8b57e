"""What the assignments' test cells use."""

import sys
from collections.abc import Callable
from copy import deepcopy
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["VISIBLE_PASSED", "NotOwnWorkError", "check", "own_work", "visible_checks_passed"]

VISIBLE_PASSED = "The visible checks pass."


class NotOwnWorkError(AssertionError):
    """An answer handed its task to the library."""


def own_work(function: Callable[..., Any], forbidden: str = "growlib") -> Callable[..., Any]:
    """Wrap an answer, so that it fails if it calls anything in the `forbidden` package or module.

    The answer gets copies of its arguments, so it cannot alter what it is compared with.
    """

    def checked(*arguments: Any, **options: Any) -> Any:
        called: list[str] = []

        def watch(frame: FrameType, event: str, _: object) -> None:
            module = frame.f_globals.get("__name__")
            if event == "call" and f"{module}.".startswith(f"{forbidden}."):
                called.append(f"{module}.{frame.f_code.co_name}")

        arguments, options = deepcopy((arguments, options))
        before = sys.getprofile()
        sys.setprofile(watch)
        try:
            result = function(*arguments, **options)
        finally:
            sys.setprofile(before)
        if called:
            raise NotOwnWorkError(f"write this one yourself: your answer calls {called[0]}")
        return result

    return checked


def check(found: Any, expected: ArrayLike, hint: str, tolerance: float = 1e-6) -> None:
    """Fail with the hint unless the shapes match and the values agree to a relative tolerance."""
    try:
        values = np.asarray(found, dtype=float)
    except (TypeError, ValueError):
        values = None
    if found is None or values is None:
        raise AssertionError(f"expected numbers, but found {found!r}. {hint}")
    wanted = np.asarray(expected, dtype=float)
    if values.shape != wanted.shape:
        raise AssertionError(f"expected the shape {wanted.shape}, but found {values.shape}. {hint}")
    if not np.allclose(values, wanted, rtol=tolerance, atol=tolerance / 1000):
        raise AssertionError(f"expected {wanted}, but found {values}. {hint}")


def visible_checks_passed() -> None:
    print(VISIBLE_PASSED)
