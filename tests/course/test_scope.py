"""Names in tests and names in answers do not collide. The cells run in this process."""

import pytest
import tiny
from nbformat.v4 import new_code_cell

from growcourse import running
from growcourse.kernels import Limits
from growcourse.notebooks import Submission, is_test
from growcourse.programs import without_installs

pytestmark = pytest.mark.usefixtures("no_kernel")


def given(source):
    return "given", source, source, source


def answer(theirs, ours="def f(): pass", stub=None):
    return "answer", theirs, ours, ours if stub is None else stub


def checks(visible="", hidden=""):
    source = f"{visible}\n# BEGIN HIDDEN TESTS\n{hidden}\n# END HIDDEN TESTS"
    return "test", source, source, visible


def failures(*cells):
    """Each cell is its kind, and its text in the submission, in the master and in the blank."""
    theirs, master, blank = (
        [
            tiny.issued(new_code_cell, f"c{i}", c[k], int(c[0] == "test"), c[0] == "answer")
            for i, c in enumerate(cells)
        ]
        for k in [1, 2, 3]
    )
    running.run(Submission(theirs, blank=blank, master=master), {}, Limits())
    assert any(map(is_test, theirs))
    return [error for cell in theirs for error in running.errors(cell)]


HELPER = "def layers(): return 1\ndef f(): return layers()"
CONSTANT = "z = 1\ndef g(): return z\ndef f(): return g()"
RIGHT = {
    "a hidden loop": [answer(HELPER), checks("", "for layers in [2, 3]: assert f() == 1")],
    "a visible name": [answer(HELPER), checks("layers = 2; assert f() == 1 and layers == 2")],
    "a hidden import": [answer(HELPER), checks("", "import math as layers; assert f() == 1")],
    "a hidden function": [answer(HELPER), checks("", "def layers(): return 2\nassert f() == 1")],
    "a constant": [answer(CONSTANT), checks("z = 2; assert f() == 1", "z = 3; assert f() == 1")],
    "used later": [answer("z = 1"), checks("", "z = 2"), answer("assert z == 1")],
    "a builtin": [answer("sum = 0\ndef zip(): pass"), checks("", "assert sum(*zip(*[[1]])) == 1")],
    "the setup's function": [
        given("def data(): return 1"),
        answer("data = [5]"),
        checks("", "assert data() == 1"),
    ],
    "an earlier test's names": [
        checks("def g(): return 1", "cases = [1]"),
        answer("g = cases = None"),
        checks("", "assert [g()] == cases"),
    ],
    "an answer named like a builtin": [answer("max = 3", "max = 3", ""), checks("assert max == 3")],
    "an answer named like a hidden name": [
        checks("", "n = 1"),
        answer("n = 2", "n = 2", ""),
        checks("assert n == 2"),
    ],
    "an answer that replaces data": [
        given("rows = {}"),
        answer("rows = {1: 1}", "rows[1] = 1", ""),
        checks("assert rows"),
    ],
    "what a checking cell makes": [
        answer("model = 'draft'\ndef f(): return rate()"),
        checks("def rate(): return 1\nmodel = f()", "model = 2"),
        answer("assert model == 1"),
        checks("", "assert model == 1"),
    ],
    "a test that sets the setup's data": [
        given("RATE = 1"),
        answer("def f(): return RATE"),
        checks("", "RATE = 2; assert f() == 2"),
        answer("assert RATE == 1"),
    ],
    "a test that swaps a function": [
        answer("def f(): return 1\ndef g(): return f()", "def f(): pass\ndef g(): pass"),
        checks(
            "old = f; del f\ntry: g(); 1 / 0\nexcept NameError: f = old", "f = int; assert not g()"
        ),
        checks("assert g() == 1"),
    ],
    "a global that changes": [
        answer("n = 0\ndef f():\n    global n; n += 1"),
        checks("for i in [1, 2]: f(); assert n == i and 'n' in globals()"),
    ],
    "a test with a global": [checks("n = 0\ndef g():\n    global n; n += 1\ng(); assert n == 1")],
    "a star": [given("from math import *"), checks("assert isinstance(pow(2, 2), float)")],
    "await": [checks("%%time\nimport asyncio\nn = await asyncio.sleep(0, 1)\nassert n == 1")],
}


@pytest.mark.parametrize("case", RIGHT)
def test_a_right_answer_passes(case):
    assert failures(*RIGHT[case]) == []


def test_an_answer_cannot_replace_the_checks_or_read_a_hidden_value():
    setup = given("def check(fine): assert fine")
    assert failures(setup, answer("check = print"), checks("check(False)")) == ["AssertionError"]
    assert failures(checks("", "secret = 1"), answer("secret")) == ["NameError"]


@pytest.mark.parametrize(
    ("source", "left"),
    [
        ("%pip install a \\\n    b \\\n    c\nx = 1", "pass\nx = 1"),
        ("!pip \\\n  install a", "pass"),
        ("pip install a", "pass"),
        ("pip3 -q install a\nx = 1", "pass\nx = 1"),
        ("conda install a", "pass"),
        ("%uv add a", "pass"),
        ("%pip uninstall -y a", "pass"),
        ("if x:\n    !{sys.executable} -m pip install a", "if x:\n    pass"),
        ("said = !pip install a", "said = []"),
        ("%%capture\n!apt-get install a", "%%capture\npass"),
        ("%%bash\npython -m pip install a", "%%bash\ntrue"),
        ("%pip list", None),
        ("pip = install", None),
        ('help = """\npip install a"""', None),
    ],
)
def test_commands_that_install_are_skipped(source, left):
    assert without_installs(source) == (left or source)
