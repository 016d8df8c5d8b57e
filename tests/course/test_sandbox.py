"""Careless notebooks. Each aims only at scratch folders, and at a server that the test starts."""

import os
import shutil
import socket
import sys
from pathlib import Path
from uuid import uuid4

import psutil
import pytest
import tiny
from nbformat.v4 import new_code_cell as code
from tiny import ANSWERS, insert, solved

from growcourse import kernels, masters, sandbox
from growcourse.kernels import Limits
from growcourse.sandbox import Sandbox

TIDIES = """
from pathlib import Path
for place in [Path.home(), Path({home!r})]:
    for path in [*place.rglob("Untitled*.ipynb"), *place.rglob("numbers.txt")]:
        path.unlink()
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="macOS has no such limit")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """So that these notebooks are harmless even if the sandbox fails."""
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def result(kernel, source):
    """The name of the error that the code raises, or else what it displays."""
    last = [{}, *kernel.execute(source)][-1]
    return last.get("ename") or last.get("data", {}).get("text/plain")


def test_one_student_cannot_spoil_anothers_work(room, blank, home):
    room.source = shutil.copytree(room.source, home / "masters")
    room.hand_in("ann", insert(solved(blank), "how", code(TIDIES.format(home=str(home)))))
    work = room.hand_in("bo", solved(blank), "Untitled.ipynb")
    room.grade("--jobs", 1)
    assert room.scores() == {"ann": "4.0", "bo": "4.0"}
    assert work.exists()

    work.with_name("Untitled.ipynb").rename(work := home / "Untitled.ipynb")
    room.grade("--force", "--unconfined", "--jobs", 1)
    assert not work.exists()  # so it was the sandbox that saved it


def test_what_a_notebook_can_reach(home, monkeypatch):
    monkeypatch.setenv("INSTRUCTORS_SETTING", "private")
    # An installation that holds the class's folder.
    for name in ["lib/module.py", "lib/class/gradebook.db", "notes.txt"]:
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text("kept")
    parts = sandbox._installation()
    monkeypatch.setattr(sandbox, "_installation", lambda: [*parts, home / "lib"])
    limits = Limits(sandbox=Sandbox.without(home / "lib/class"))
    secrets = [home / "notes.txt", home / "lib/class/gradebook.db", Path(__file__)]
    secrets.append(masters.notebook_path(masters.SOURCE, "4-bounds"))

    with socket.create_server(("127.0.0.1", 0)) as server, kernels.started({}, limits, None) as k:
        assert result(k, f"open({str(home / 'lib/module.py')!r}).read()") == "'kept'"
        assert result(k, "open('mine.txt', 'w').write('abc')") == "3"
        assert result(k, "!cp mine.txt copy.txt\nopen('copy.txt').read()") == "'abc'"
        for path in secrets:
            assert path.exists()
            assert result(k, f"open({str(path)!r})") in ("FileNotFoundError", "PermissionError")
        for path in [home / "lib/module.py", home / "lib/class/new"]:
            assert result(k, f"open({str(path)!r}, 'w')") in ("OSError", "PermissionError")
        assert result(k, "import os; os.environ['INSTRUCTORS_SETTING']") == "KeyError"
        call = f"import socket; socket.create_connection({server.getsockname()})"
        assert result(k, call) in ("ConnectionRefusedError", "PermissionError")
        pool = "import multiprocessing as m; m.get_context('fork').Pool(2).map(abs, [-1])"
        assert result(k, pool) == "[1]"

        # The kernel cannot save bytecode, so the grader does.
        assert result(k, f"import sys; sys.path.append({str(home / 'lib')!r})") is None
        (home / "lib/helper.py").write_text("x = 1")
        assert result(k, "import helper; helper.x") == "1"
    assert list(home.glob("lib/__pycache__/helper.*.pyc"))


@on_linux
def test_nothing_outlives_the_kernel():
    mark = uuid4().hex
    daemon = [sys.executable, "-c", "import os, time; os.fork() or time.sleep(60)", mark]
    with kernels.started({}, Limits(sandbox=Sandbox.without()), None) as kernel:
        result(kernel, f"import subprocess; subprocess.run({daemon}, start_new_session=True)")
        family = psutil.Process(os.getpid()).children(recursive=True)
        [left] = [p for p in family if tiny.is_running(p) and mark in p.cmdline()]
        result(kernel, "import time; time.sleep(0.6)")
        assert left.nice() == 19  # meanwhile, it gives way to other notebooks
        assert result(kernel, "import os; os._exit(0)") == kernels.CRASHED
    left.wait(timeout=20)
    assert not tiny.is_running(left)


@on_linux
def test_memory_and_files_are_limited_and_a_loss_is_flagged(room, blank):
    fills = "import time\nopen('log', 'wb').truncate(2**31)\ntime.sleep(20)"  # a sparse file
    greedy = solved(blank, double=f"bytearray(2**31)\n{ANSWERS['double']}")
    room.hand_in("greedy", insert(greedy, "how", code(fills)))
    said = room.grade("--memory", 1)
    assert "test-double: cell double needs a package, a file, the network or more memory" in said
    assert "a cell added after how used over 1 GB" in said
    assert (room.scores(), room.scores("raw_score")) == ({"greedy": ""}, {"greedy": "2.0"})


@pytest.mark.parametrize("tool", [None, "false"])
def test_with_no_working_sandbox_nothing_is_graded(room, blank, monkeypatch, no_kernel, tool):
    found = tool and shutil.which(tool)
    monkeypatch.setattr("growcourse.sandbox.shutil.which", lambda _: found)
    room.hand_in("ann", solved(blank))
    with pytest.raises(SystemExit, match=r"(?s)apt install bubblewrap.*--unconfined"):
        room.grade()
    assert not (room.folder / "_course").exists()
    room.grade("--unconfined")
    assert room.scores() == {"ann": "4.0"}
