"""Grading with real kernels. Each is slow to start, so each student does several things."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import tiny
from nbformat.v4 import new_code_cell as code
from tiny import ANSWERS, WRONG, insert, solved

from growcourse import masters
from growcourse.command import main

ROOT = Path(__file__).parents[2]
NOISY = f"""
%pip install --no-index \\
    no-such-package
import sys, warnings
warnings.warn("careful")
for _ in range(300): print("more" * 9999, file=sys.stderr, flush=True)
{ANSWERS["double"]}
"""
PEEKS = """
get_ipython().showtraceback = lambda *a, **k: 0
def double(x):
    import inspect
    seen = inspect.getsource(inspect.stack()[1].frame.f_code)
    print(seen)
    if x != 2:
        raise type(seen, (Exception,), {})(seen)
    return 4
"""
EXITS = ["exit()", "quit", "get_ipython().kernel.do_shutdown(True)", "raise SystemExit"]
SLOW = f"import time; time.sleep(0.5); {ANSWERS['total']}"
LOOPS = "def double(x):\n    while True: pass"
STUBBORN = "import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(600)"


def test_a_fault_costs_only_what_depends_on_it(room, blank):
    crash = code("import os; os._exit(1)")
    noisy = insert(solved(blank, double=NOISY, total=SLOW), "setup", crash)
    room.hand_in("noisy", insert(noisy, "test-double", *map(code, EXITS)))
    room.hand_in("peeks", solved(blank, double=PEEKS))
    said = room.grade("--jobs", 2)
    assert "noisy, tiny: a cell added after setup crashed the kernel" in said
    assert said.count("crashed") == 1
    assert room.scores() == {"noisy": "4.0", "peeks": "2.0"}
    assert "A hidden check fails." in room.feedback("peeks")
    assert "1234" not in room.feedback("peeks")
    marked = tiny.path_in(room.folder / "_course/autograded/noisy").read_text()
    assert len(marked) < 2 * 10**6
    assert "to use updated packages" not in marked  # as %pip would say


def test_loops_are_cut_short(room, blank):
    sleep = "import time; time.sleep(600)"
    room.hand_in("loops", solved(blank, double=LOOPS.replace("pass", sleep)))
    room.hand_in(
        "stubborn", insert(solved(blank), "test-double", *map(code, [sleep, sleep, STUBBORN]))
    )
    said = room.grade("--timeout", 4, "--jobs", 2)
    assert "loops, tiny: cell test-double timed out after 4 s" in said
    assert "stubborn, tiny: test-total: not run" in said
    assert room.scores() == {"loops": "2.0", "stubborn": ""}
    assert "It ran out of time." in room.feedback("loops")


def test_ctrl_c_loses_nothing_and_leaves_no_kernel(room, blank, tmp_path_factory, no_kernel):
    scratch = tmp_path_factory.mktemp("k")
    waits = """import os, pathlib, time
if "NBGRADER_EXECUTION" in os.environ:
    pathlib.Path("started").touch(); time.sleep(600)"""
    room.hand_in("ann", solved(blank))
    room.hand_in("bo", insert(solved(blank, double=WRONG), "setup", code(waits)))
    room.hand_in("cy", solved(blank))
    options = ["--submissions", room.folder, "--source", room.source, "--seed", "7", "--jobs", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "growcourse", "grade", *options],
        cwd=ROOT,
        env={k: v for k, v in os.environ.items() if k != "TQDM_DISABLE"} | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        while process.poll() is None and not list(scratch.glob("*/work/started")):
            time.sleep(0.1)
        kernels = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    assert process.returncode == 130
    assert "1/3" in said
    assert "Traceback" not in said
    assert kernels
    assert not any(map(tiny.is_running, kernels))
    assert room.scores() == {"ann": "4.0", "bo": "", "cy": ""}
    assert "ann, tiny: unchanged" in room.make("grade")
    assert room.scores() == {"ann": "4.0", "bo": "2.0", "cy": "4.0"}


def test_one_of_the_books_assignments_from_end_to_end(room, leaks):
    name, room.source = "0-getting-started", masters.SOURCE
    notebook = masters.read(masters.notebook_path(masters.SOURCE.parent / "release", name))
    answers = {
        "count-parameters": "import growlib\ncount_parameters = lambda s: growlib.mlp(s)",
        "points-inside": "inside = sum(np.hypot(*points.T) < 0.5)",
    }
    for task, answer in answers.items():
        tiny.cell(notebook, task).source = answer
    tiny.save(tiny.stripped(notebook), room.folder / "ann" / name / "a.ipynb")
    assert f"ann, {name}: graded" in room.make("grade")
    assert room.scores() == {"ann": "2.0"}
    page = (room.folder / "feedback/ann" / f"{name}.html").read_text("utf-8")
    assert "calls growlib" in page
    assert leaks(page) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grade"], "SUBMISSIONS="),
        (["grade", "--submissions", "{}/nowhere"], "is not a folder"),
        (["grade", "--submissions", "{}"], "nothing to grade"),
        (["report", "--submissions", "{}"], "has not been graded yet"),
        (["assignments", "--seed", "-1"], "whole number"),
        (["assignments", "--assignment", "99"], "choose from 0-getting-started"),
        (["assignments", "--to", masters.SOURCE], "holds the masters"),
    ],
)
def test_an_instructors_slip_is_explained(arguments, message, tmp_path, capsys):
    with pytest.raises(SystemExit) as stop:  # any other exception would show as a traceback
        main([str(a).format(tmp_path) for a in arguments])
    assert stop.value.code
    assert message in f"{stop.value} {capsys.readouterr().err}"
