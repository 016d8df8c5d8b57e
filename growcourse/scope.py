"""The namespace in which test cells run, so that their names and a student's do not collide.

A test sees the student's names, but keeps the builtins and the assignment's own functions whatever
the student has called by those names. What a test assigns never replaces a student's helper. It
reaches the notebook otherwise, as in JupyterLab, since later answers may use it; but what a
hidden test assigns is gone from there when the test ends.
"""

import ast
import builtins
import inspect
import linecache
import re
from types import CodeType, ModuleType
from typing import Any

from jupyter_core.utils import run_sync

HIDDEN = re.compile(r"BEGIN HIDDEN TESTS.*?END HIDDEN TESTS", re.DOTALL)
ABSENT = object()


class Scope(dict[str, Any]):
    """The globals of every test in one notebook."""

    def __init__(self, notebook: dict[str, Any]) -> None:
        self.notebook = notebook
        self.builtins = {name for name in vars(builtins) if not name.startswith("_")}
        self.kept: dict[str, Any] = {}  # what tests see, whatever the notebook has
        self.issued: dict[str, Any] = {}  # what the assignment's cells put in the notebook
        self.followed: dict[str, Any] = {}  # copied from the notebook, where they may change
        self.handout: list[str] = []  # the names in the blank, which tests may set on purpose
        self.undo: dict[str, Any] = {}
        self.hidden = False

    def adopt(self, names: list[str]) -> None:
        """Note the names that a cell of the assignment's own has just defined."""
        self._release(names)
        for name in self.notebook.keys() & names:
            self.issued[name] = self.notebook[name]
            if _is_code(self.notebook[name]):  # data are the student's to replace
                self.kept[name] = self.notebook[name]

    def run(self, source: str, asked: list[str], handout: list[str]) -> None:
        """Run a test cell. It takes the names in `asked` from the student, whatever they are."""
        __tracebackhide__ = True
        self._release(asked)
        self.handout = handout
        reserved = self.builtins | self.kept.keys()
        self.followed = {n: value for n, value in self.notebook.items() if n not in reserved}
        self.clear()
        self.update(self.followed | self.kept)

        file = f"<test {hash(source):x}>"
        linecache.cache[file] = len(source), None, source.splitlines(True), file  # for tracebacks
        regions = [
            [source.count("\n", 0, i) + 1 for i in m.span()] for m in HIDDEN.finditer(source)
        ]
        try:
            for statement in (statements := ast.parse(source, file).body):
                self.hidden = any(first < statement.lineno <= last for first, last in regions)
                result = eval(_compile(statement, file, statement is statements[-1]), self)
                if inspect.iscoroutine(result):
                    run_sync(_awaited)(result)
        finally:
            while self.undo:
                self._put(*self.undo.popitem())

    def __getitem__(self, name: str) -> Any:
        value = self.get(name, ABSENT)
        if value is self.followed.get(name, ABSENT) and name not in self.builtins:
            return self.notebook[name]  # an answer may have changed it since the test began
        return super().__getitem__(name)

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self._assign(name, value)

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        self._assign(name, ABSENT)

    def _release(self, names: list[str]) -> None:
        self.builtins = set() if "*" in names else self.builtins - set(names)
        for name in names:
            self.kept.pop(name, None)

    def _assign(self, name: str, value: Any) -> None:
        shared = self._may_replace(name, value)
        self.followed.pop(name, None)
        if shared and name in self.handout:
            self.followed[name] = value
        # A hidden test's change to a name that students know lasts only as long as the test.
        if not (self.hidden and (name in self.handout or name in self.issued)):
            self.kept.pop(name, None)
            students_may_replace = shared and not (self.hidden or _is_code(value))
            if value is not ABSENT and (name in self.builtins or not students_may_replace):
                self.kept[name] = value
        if shared:
            if self.hidden:
                self.undo.setdefault(name, self.notebook.get(name, ABSENT))
            else:
                self.undo.pop(name, None)
                self.issued[name] = value
            self._put(name, value)

    def _may_replace(self, name: str, value: Any) -> bool:
        """Whether a test's new value for `name` should reach the notebook too."""
        if name in self.builtins and self.hidden:
            return False
        old = self.notebook.get(name, ABSENT)
        if old is ABSENT or name in self.undo:
            return True
        if name in self.handout:  # a test may swap out a function, to see that an answer calls it
            return value is ABSENT or callable(value) or not callable(old)
        if old is self.issued.get(name, ABSENT):
            return True
        return not (self.hidden or _is_code(old) or name in self._needed_by_answers())

    def _needed_by_answers(self) -> set[str]:
        """The names that the assignment's functions mention, or the helpers that they call."""
        found, waiting = set(), set(self.handout)
        while waiting:
            found.add(name := waiting.pop())
            value = self.notebook.get(name)
            value = inspect.getattr_static(value, "__wrapped__", value)  # under a decorator
            for each in vars(value).values() if inspect.isclass(value) else [value]:
                if inspect.isfunction(each) and each.__globals__ is self.notebook:
                    waiting |= _mentioned(each.__code__) - found
        return found

    def _put(self, name: str, value: Any) -> None:
        if value is ABSENT:
            self.notebook.pop(name, None)
        else:
            self.notebook[name] = value


def _is_code(value: Any) -> bool:
    return inspect.isroutine(value) or isinstance(value, type | ModuleType)


def _mentioned(code: CodeType) -> set[str]:
    inner = [_mentioned(each) for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*inner)


def _compile(statement: ast.stmt, file: str, last: bool) -> Any:
    """Its code object. As in a notebook, it may await, and a final value is displayed."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if last and isinstance(statement, ast.Expr):
        return compile(ast.Interactive([statement]), file, "single", flags)
    return compile(ast.Module([statement], []), file, "exec", flags)


async def _awaited(coroutine: Any) -> None:
    await coroutine
