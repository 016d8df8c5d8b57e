"""Start a Jupyter kernel, and run code in it within limits of time, memory and output."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from threading import Event
from time import monotonic
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

from growcourse.sandbox import Sandbox

Output = dict[str, Any]  # as in a notebook's JSON
MAX_OUTPUTS, MAX_CHARACTERS = 200, 5000  # from one cell, and in one piece of its text
GRACE = 5  # seconds in which to obey an interrupt
PAUSE = 0.25  # seconds between looks at a busy kernel
TIMED_OUT, CRASHED = "CellTimeoutError", "KernelCrashed"
ENVIRONMENT = {
    "NBGRADER_EXECUTION": "autograde",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"),
}


class StoppedError(Exception):
    """The caller asked for the run to stop."""


@dataclass(frozen=True)
class Limits:
    """The time for each cell, and the space for a notebook's processes and files (0: any)."""

    seconds: int = 60
    gigabytes: int = 4
    sandbox: Sandbox | None = None


class Manager(KernelManager):
    """It runs our command, whichever kernels the user has installed."""

    spec: KernelSpec

    @property
    def kernel_spec(self) -> KernelSpec:
        return self.spec


@contextmanager
def started(files: Mapping[str, Path], limits: Limits, stop: Event | None) -> Iterator["Kernel"]:
    """A new kernel, in a new folder that holds copies of `files`. Both go afterwards."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        own, sandbox = Path(scratch).resolve(), limits.sandbox
        (folder := own / "work").mkdir()
        for name, path in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)

        manager = Manager(connection_file=str(own / "kernel.json"))
        if os.name == "posix":  # sockets that are files need no network, and no free port
            manager.transport, manager.ip = "ipc", str(own / "ipc")
        command = [sys.executable, "-P", "-m", "growcourse.launcher", manager.connection_file]
        command.append(str(limits.gigabytes * 2**30))
        if sandbox:  # a signal would reach the sandbox, and not the kernel in it
            manager.spec = KernelSpec(argv=sandbox.command(command, own), interrupt_mode="message")
        else:
            manager.spec = KernelSpec(argv=command)
        environment = {**(sandbox.furnish(own) if sandbox else os.environ), **ENVIRONMENT}
        with (log := own / "kernel.log").open("wb") as stderr:
            manager.start_kernel(cwd=str(folder), env=environment, stdout=DEVNULL, stderr=stderr)
        kernel = Kernel(manager, own, limits, stop)
        try:
            kernel.client.start_channels(stdin=False, hb=False)
            try:
                kernel.client.wait_for_ready(timeout=120)
            except RuntimeError as error:
                said = log.read_text(errors="replace")[-500:] or error
                raise OSError(f"Python's Jupyter kernel does not start: {said}") from error
            yield kernel
            if sandbox and manager.is_alive():
                sandbox.compile(kernel.imported_files())
        finally:
            kernel.client.stop_channels()
            kernel.kill()
            manager.shutdown_kernel(now=True)


class Kernel:
    def __init__(self, manager: Any, own: Path, limits: Limits, stop: Event | None) -> None:
        self.manager, self.own, self.limits, self.stop = manager, own, limits, stop
        self.client = manager.client()
        self.process = psutil.Process(manager.provisioner.pid)
        self.inspected = monotonic()

    def execute(self, source: str) -> list[Output]:
        """The outputs of running `source`, which end in an error if it failed."""
        request = self.client.execute(source, allow_stdin=False, stop_on_error=False)
        outputs: list[Output] = []
        late: list[Output] = []
        deadline = monotonic() + self.limits.seconds
        while True:
            if self.stop and self.stop.is_set():
                raise StoppedError
            if monotonic() > self.inspected + PAUSE and self._inspect():
                self.kill()
                return [*outputs, error_output("MemoryError"), error_output(CRASHED)]
            if monotonic() > deadline:
                if late:
                    return [*outputs, *late, error_output(CRASHED)]
                self.manager.interrupt_kernel()
                late, deadline = [error_output(TIMED_OUT)], monotonic() + GRACE
            try:
                message = self.client.get_iopub_msg(timeout=PAUSE)
            except Empty:
                if self.manager.is_alive():
                    continue
                return [*outputs, *late, error_output(CRASHED)]
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["content"].get("execution_state") == "idle":
                break
            if len(outputs) < MAX_OUTPUTS:
                outputs += _output(message["msg_type"], message["content"])

        # The reply tells of an error even if the notebook has silenced its tracebacks.
        if not (reply := self._reply(request)):
            return [*outputs, *late, error_output(CRASHED)]
        if reply["status"] != "ok":
            details = reply.get("ename", "Error"), reply.get("evalue", ""), reply.get("traceback")
            outputs.append(error_output(*details))
        return outputs + late

    def imported_files(self) -> list[str]:
        """The files of the modules that the kernel has loaded, or none if it does not say."""
        asked = {"files": "__imported_files__()"}
        reply = self._reply(self.client.execute("", silent=True, user_expressions=asked))
        shown = reply.get("user_expressions", {}).get("files", {}).get("data", {})
        return str(shown.get("text/plain", "")).strip("'").split("\\n")

    def kill(self) -> None:
        """Stop the kernel, and the processes that it started."""
        for process in reversed(self._processes()):
            with suppress(psutil.Error):
                process.kill()
        self.manager.provisioner.process.wait()

    def _reply(self, request: str) -> dict[str, Any]:
        with suppress(Empty):
            while True:
                reply = self.client.get_shell_msg(timeout=GRACE)
                if reply["parent_header"]["msg_id"] == request:
                    return dict(reply["content"])
        return {}

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def _inspect(self) -> bool:
        """Whether it is over its limit of space. Its workers are also made to yield the cores."""
        processes = self._processes()
        for worker in processes[3:]:  # the first are the sandbox's two, and the kernel
            with suppress(psutil.Error, OSError):
                worker.nice(19)  # or a large pool could make a classmate's cell time out
        over = self._is_too_large(processes)
        self.inspected = monotonic()
        return over

    def _is_too_large(self, processes: list[psutil.Process]) -> bool:
        limit, sizes = self.limits.gigabytes * 2**30, []
        for folder, _, names in os.walk(self.own):
            for name in names:
                with suppress(OSError):
                    sizes.append(os.lstat(os.path.join(folder, name)).st_size)
        # A forked process shares pages with its parent. Allowing for that is slow, so comes second.
        return bool(limit) and all(
            sum(sizes) + sum(_memory(process, shared) for process in processes) > limit
            for shared in [False, True]
        )


def _memory(process: psutil.Process, divide_shared_pages: bool) -> int:
    """The bytes that it holds, or 0 if it has ended."""
    with suppress(psutil.Error):
        if divide_shared_pages and sys.platform == "linux":
            return process.memory_full_info().pss
        return process.memory_info().rss
    return 0


def _output(kind: str, content: dict[str, Any]) -> list[Output]:
    if kind == "stream":
        text = content["text"][-MAX_CHARACTERS:]
        return [{"output_type": kind, "name": content["name"], "text": text}]
    if kind in ("display_data", "execute_result"):
        return [{"output_type": "display_data", "data": content["data"], "metadata": {}}]
    return []


def error_output(name: str, value: str = "", traceback: list[str] | None = None) -> Output:
    # The call that starts a test would show the marker the whole cell, on one line.
    frames = [frame for frame in traceback or [name] if "__tests__" not in frame]
    return {
        "output_type": "error",
        "ename": name,
        "evalue": value[:MAX_CHARACTERS],
        "traceback": [frame[:MAX_CHARACTERS] for frame in frames[-20:]],
    }
