"""The program that each kernel runs: IPython's kernel, prepared for grading."""

import builtins
import sys
from types import ModuleType

from ipykernel.kernelapp import IPKernelApp

from growcourse.scope import Scope


def main(connection_file: str, max_bytes: int) -> None:
    if sys.platform == "linux" and max_bytes:
        import resource

        # An array that is too large then raises MemoryError, and the kernel lives.
        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        limit = max_bytes if ceiling == resource.RLIM_INFINITY else min(max_bytes, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    app = IPKernelApp.instance()
    app.initialize(["-f", connection_file, "--HistoryManager.enabled=False"])
    assert app.shell
    app.shell.unobserve_all("exit_now")  # or exit() would stop the kernel during some later cell
    vars(builtins)["__tests__"] = Scope(app.shell.user_ns)
    vars(builtins)["__imported_files__"] = imported_files
    app.start()


def imported_files() -> str:
    """The source file of each loaded module, one to a line."""
    modules = [module for module in list(sys.modules.values()) if isinstance(module, ModuleType)]
    return "\n".join(str(vars(module).get("__file__")) for module in modules)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
