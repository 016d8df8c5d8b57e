"""Run a study's jobs in order, here or on an executor, and stop them all if it is interrupted."""

import _thread
import atexit
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import TypeVar
from uuid import uuid4

Result = TypeVar("Result")
POLL_SECONDS = 0.1


@contextmanager
def started(
    jobs: Sequence[Callable[[], Result]], executor: Executor | None
) -> Iterator[Sequence[Callable[[], Result]]]:
    """For each job, a function that returns its result. Leaving early abandons the rest.

    A process pool cannot cancel the jobs that it is running, nor the next few. So those watch
    for a file, which is the one signal that reaches any kind of pool on this machine.
    """
    if executor is None:
        yield jobs
        return
    stop_file, futures = Path(gettempdir(), f"growlib-stop-{uuid4().hex}"), []
    try:
        for job in jobs:
            futures.append(executor.submit(_run_until, stop_file, job))
        yield [future.result for future in futures]
    finally:
        if [future for future in futures if not future.cancel() and not future.done()]:
            stop_file.touch()
            atexit.register(stop_file.unlink, missing_ok=True)


def _run_until(stop_file: Path, job: Callable[[], Result]) -> Result:
    if stop_file.exists():
        raise CancelledError
    if threading.current_thread() is not threading.main_thread():
        return job()  # Python can interrupt no other thread
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(POLL_SECONDS):
            if stop_file.exists():
                return _thread.interrupt_main()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        return job()
    finally:
        finished.set()
        watcher.join()
