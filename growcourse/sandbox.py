"""Confine a program to Python's installation and one folder of its own, with no network.

Linux's bubblewrap and macOS's sandbox-exec do the work. Each starts from nothing, and is told
what to allow.
"""

import compileall
import json
import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from growcourse import CourseError

# The folder that holds growlib may be a clone, so only the packages themselves are shown.
ROOT = Path(__file__).resolve().parents[1]
# Likewise only these parts of a prefix, since a clone may be in /usr/src, or be a venv itself.
PARTS = ["bin", "lib", "lib64", "libexec", "pyvenv.cfg"]
SYSTEM = {
    "linux": "/usr/share /etc/ld.so.cache /etc/alternatives /etc/fonts /etc/hosts /etc/localtime",
    "darwin": "/usr/share /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes "
    "/Library/Apple /Library/Fonts /private/var/db/dyld /private/var/db/timezone /etc/localtime "
    "/opt/homebrew/Cellar /opt/homebrew/opt /opt/homebrew/lib /usr/local/Cellar /usr/local/opt",
}
MACOS_RULES = """(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata file-map-executable)
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow system-socket (socket-domain AF_UNIX))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (literal "/dev/ptmx")
  (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
"""
REFUSAL = """students' code is run only in a sandbox, and {reason}.
On Linux, install bubblewrap, as in `sudo apt install bubblewrap`. It needs user namespaces, which
containers and Ubuntu may withhold: see "The sandbox" in the appendix for instructors. On Windows,
use WSL 2. To go on without one, add --unconfined (UNCONFINED=1 with make); any notebook can then
read or change your files, and other students' work."""


@dataclass
class Sandbox:
    """`shown` says whether each path may be read. The innermost one that holds a file decides."""

    shown: dict[Path, bool]
    links: set[Path]
    compiled: set[str] = field(default_factory=set)

    @classmethod
    def without(cls, *secrets: Path) -> "Sandbox":
        """A working sandbox that hides these folders, even if they lie inside the installation."""
        if sys.platform not in SYSTEM:
            raise CourseError(REFUSAL.format(reason="this system has none"))
        wanted = [path for path in _installation() if path.exists()]
        sandbox = cls(
            {path.resolve(): True for path in wanted},
            {link for path in [*wanted, Path(sys.executable)] for link in _links_to(path)},
        )
        for secret in sorted(path.resolve() for path in secrets if path.exists()):
            if sandbox.shows(secret):
                sandbox.shown[secret] = False
        with TemporaryDirectory() as scratch:
            own = Path(scratch).resolve()
            command = sandbox.command([sys.executable, "-c", "pass"], own)
            tried = subprocess.run(
                command, env=sandbox.furnish(own), cwd=own, capture_output=True, text=True
            )
        if tried.returncode:
            raise CourseError(REFUSAL.format(reason=f"it does not start: {tried.stderr.strip()}"))
        return sandbox

    def shows(self, path: Path) -> bool:
        return next((self.shown[p] for p in [path, *path.parents] if p in self.shown), False)

    def furnish(self, own: Path) -> dict[str, str]:
        """The program's whole environment, after making the folders in `own` that it names."""
        for name in ["home", "tmp", "matplotlib"]:
            (own / name).mkdir()
        for fonts in _font_lists():
            shutil.copy(fonts, own / "matplotlib")
        installed = str(ROOT) in map(os.path.realpath, site.getsitepackages())
        return {
            "HOME": str(own / "home"),
            "TMPDIR": str(own / "tmp"),
            "MPLCONFIGDIR": str(own / "matplotlib"),
            "USER": "student",
            "LANG": "C.UTF-8",
            "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "PYTHONPATH": os.pathsep.join(_user_packages() + ([] if installed else [str(ROOT)])),
            "PIP_NO_INDEX": "1",  # or pip would wait for the network
        }

    def command(self, program: list[str], own: Path) -> list[str]:
        """The command that runs `program` confined. It may write only in the folder `own`."""
        name = "sandbox-exec" if sys.platform == "darwin" else "bwrap"
        if not (tool := shutil.which(name)):
            raise CourseError(REFUSAL.format(reason=f"{name} is not installed"))
        options = self.bubblewrap_options(own) if name == "bwrap" else ["-p", self.profile(own)]
        return [tool, *options, *program]

    def bubblewrap_options(self, own: Path) -> list[str]:
        # With process ids of its own, all that the program starts dies with it.
        options: list[str | Path] = ["--unshare-all", "--die-with-parent", "--new-session"]
        options += ["--cap-drop", "ALL"]  # or the superuser could undo the mounts
        options += ["--unsetenv", "JPY_PARENT_PID"]  # a kernel stops if it cannot see its parent
        options += ["--proc", "/proc", "--dev", "/dev"]
        options += ["--bind", own / "tmp", "/tmp", "--bind", own / "tmp", "/dev/shm"]
        for path, shown in sorted(self.shown.items()):  # outer folders first
            options += ["--ro-bind", path, path] if shown else ["--tmpfs", path]
        for link in sorted(self.links):
            if not self.shows(link):
                options += ["--symlink", link.readlink(), link]
        options += ["--bind", own, own]
        for path in [Path("/"), Path("/dev"), *(p for p in self.shown if not self.shown[p])]:
            options += ["--remount-ro", path]
        return [*map(str, options), "--"]

    def profile(self, own: Path) -> str:
        """The rules for macOS, of which the last that fits decides."""

        def quoted(path: Path) -> str:
            return json.dumps(str(path), ensure_ascii=False)

        rules = [f"(allow file-read* (literal {quoted(ROOT)}))"]  # an import lists this folder
        for path, shown in sorted(self.shown.items()):
            rules.append(f"({'allow' if shown else 'deny'} file-read* (subpath {quoted(path)}))")
        rules.append(f"(allow file-read* file-write* (subpath {quoted(own)}))")
        rules.append(f"(allow network* (subpath {quoted(own)}))")  # the kernel's sockets
        return MACOS_RULES + "\n".join(rules)

    def compile(self, files: Iterable[str]) -> None:
        """Save the bytecode of modules that a confined program imported, since it cannot.

        uv installs none, and without it each notebook would spend seconds in compiling SciPy.
        """
        for file in set(files) - self.compiled:
            self.compiled.add(file)
            if os.path.isfile(file) and self.shows(Path(file).resolve()):
                compileall.compile_file(file, quiet=2)


def _installation() -> list[Path]:
    prefixes = ["/", "/usr", "/usr/local", sys.prefix, sys.base_prefix, sys.base_exec_prefix]
    paths = [Path(prefix, part) for prefix in prefixes for part in PARTS]
    paths += [Path(sys.base_prefix, part) for part in ["Python", "Resources"]]  # macOS's framework
    paths += map(Path, [*SYSTEM[sys.platform].split(), *_user_packages()])
    return [*paths, ROOT / "growlib", ROOT / "growcourse"]


def _user_packages() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


def _links_to(path: Path) -> Iterator[Path]:
    """Each symbolic link that the system follows on its way to `path`."""
    for step in [*path.parents, path]:
        if step.is_symlink():
            yield (link := step.parent.resolve() / step.name)
            yield from _links_to(link.parent / link.readlink())


def _font_lists() -> list[Path]:
    """Matplotlib's cached lists of fonts, which each notebook would otherwise build anew."""
    import matplotlib.font_manager  # this builds the list, if there is none

    return list(Path(matplotlib.get_cachedir()).glob("fontlist-*.json"))
