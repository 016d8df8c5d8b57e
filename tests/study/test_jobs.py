"""An interrupt stops the workers of a pool, and not only the wait for them."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")]

ENDLESS_STUDY = """
import os, signal, time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
import growlib as gl
from growlib import tasks

signal.signal(signal.SIGINT, signal.default_int_handler)

def task(rng):
    return *tasks.sample(tasks.trough, 5, rng), *tasks.sample(tasks.trough, 5, rng)

def endless(X, y, rng):
    os.write(1, b"working\\n")
    while True:
        time.sleep(0.01)

if __name__ == "__main__":
    try:
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            methods = {"endless": endless}
            gl.run_study(methods, task, tasks.sum_squared_error, 400, executor=pool, progress=False)
    except KeyboardInterrupt:
        print("interrupted")
"""


@pytest.mark.parametrize("send", ["killpg", "kill"])  # a terminal tells the workers too
def test_an_interrupt_ends_jobs_that_would_never_finish(send, tmp_path):
    (tmp_path / "study.py").write_text(ENDLESS_STUDY)
    command = [sys.executable, tmp_path / "study.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as study:
        try:
            assert [study.stdout.readline() for _ in range(2)] == [b"working\n"] * 2
            getattr(os, send)(study.pid, signal.SIGINT)
            assert study.communicate(timeout=60)[0].endswith(b"interrupted\n")
        finally:
            if study.poll() is None:
                os.killpg(study.pid, signal.SIGKILL)
