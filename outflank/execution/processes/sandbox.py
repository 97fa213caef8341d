"""Running an agent under bubblewrap: no network, none of the user's files, and a private folder to write in."""

import os
import platform
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import structs

from outflank.agents.agent_files import all_files, main_file, named_files
from outflank.agents.interpreter import interpreter
from outflank.agents.spec import Spec
from outflank.execution.processes.orders import child_environment
from outflank.support.errors import MachineError, OutflankError
from outflank.support.text import exit_reason

PRIVATE_FOLDER = Path("/tmp/outflank-agent")
SUBMISSION_FOLDER = Path("/tmp/submission")
"""Where a submission is built and where it runs, so that paths that a build writes down stay right."""
BUILT_SUBMISSION = Path("/outflank-submission")
"""The read-only original of what it runs from."""
_PRIVATE_BYTES = 256 << 20
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
# Distributions keep parts of these runtimes in /etc, and link to them from /usr.
_RUNTIME_SETTINGS = ("java*", "crypto-policies", "mono", "perl", "php", "python3*", "R", "localtime")
_KEPT_VARIABLES = (
    *("PATH", "LANG", "LC_ALL", "PYTHONPATH", "LD_LIBRARY_PATH"),
    *("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX"),
)
# Without them an agent could make a sandbox of its own, with folders in memory that nobody counts.
_NO_INNER_SANDBOX = ["--unshare-user", "--disable-userns"]
_REMEDIES = """\
Ubuntu 24.04 and later deny bubblewrap its user namespace. To allow it, save this as /etc/apparmor.d/bwrap and run
`sudo systemctl reload apparmor`:
  abi <abi/4.0>,
  profile bwrap /usr/bin/bwrap flags=(unconfined) {
    userns,
  }
Docker denies it too, so run Outflank outside the container."""
_NOBODY = Spec("", "named", "", base="/")


def harmless_environment() -> dict[str, str]:
    """For other people's code. Any other variable may hold a key."""
    return {name: value for name, value in child_environment().items() if name in _KEPT_VARIABLES}


def _shared_paths() -> list[Path]:
    """What every agent sees: the system's programs, Python with its packages, and Outflank."""
    python = [
        sys.prefix,
        sys.base_prefix,
        os.path.realpath(sys.base_prefix),
        os.path.realpath(sys.executable),
        *site.getsitepackages(),
        site.getusersitepackages(),
    ]
    settings = [path for pattern in _RUNTIME_SETTINGS for path in Path("/etc").glob(pattern)]
    paths = [*map(Path, [*_SYSTEM, *python]), *settings, Path(__file__).parents[2]]
    return [path for path in paths if path.exists()]


def _links_to_python(spec: Spec) -> Iterator[Path]:
    """The symbolic links that lead to the interpreter. A virtual environment's may pass through any folder."""
    own = interpreter(spec.harness.python).programs if spec.harness and spec.harness.python else []
    for start in (sys.executable, getattr(sys, "_base_executable", sys.executable), *own):
        path = Path(start)
        while path.is_symlink():
            yield path
            path = Path(os.path.normpath(path.parent / path.readlink()))


def _python_paths(spec: Spec) -> list[Path]:
    """Those of an interpreter that the agent has for itself."""
    if not (spec.harness and spec.harness.python):
        return []
    chosen = interpreter(spec.harness.python)
    real = map(os.path.realpath, [*chosen.folders, *chosen.programs])
    return [path for path in map(Path, [*chosen.folders, *real]) if path.exists()]


def _own_paths(spec: Spec) -> list[Path]:
    files = all_files(spec) if spec.adapter else named_files(spec)
    paths = [*files, main_file(spec), Path(spec.cwd) if spec.cwd else None, *_python_paths(spec)]
    return [Path(os.path.normpath(path)) for path in paths if path and path.exists()]


def _is_within(path: Path, folders: Iterable[Path]) -> Path | None:
    return next((f for f in folders if f.is_dir() and path.resolve().is_relative_to(f.resolve())), None)


class NoSandboxError(MachineError):
    """The sandbox cannot run here. `cause` says why and how to mend it, without the advice to do without."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(
            f"the sandbox cannot run: {cause}\nWithout it, agents and their builds run as you, and can read and "
            "change your files. If you trust all of this code, give --no-sandbox."
        )


def _refused(problem: str) -> NoSandboxError:
    return NoSandboxError(f"{problem}\n{_REMEDIES}")


class Sandbox:
    """Holds what bubblewrap can do on this machine, and builds the command that confines one agent."""

    def __init__(self) -> None:
        if (program := shutil.which("bwrap")) is None or platform.system() != "Linux":
            raise NoSandboxError(
                "it needs Linux and bubblewrap. On Debian and Ubuntu, run `sudo apt install bubblewrap`. "
                "On Windows, use WSL 2, and on macOS a virtual machine with Linux."
            )
        self._program, self._shared = program, _shared_paths()
        usage = subprocess.run([program, "--help"], capture_output=True, text=True, check=False).stdout
        self._size = ["--size", str(_PRIVATE_BYTES)] if "--size" in usage else []
        self._flags = _NO_INNER_SANDBOX
        if self._problem():  # an old bubblewrap, or one that runs without user namespaces
            self._flags = []
            if problem := self._problem():
                raise _refused(problem)

    def check_still_works(self, output: str) -> None:
        """For a process that has failed. Bubblewrap's complaint may be in its `output`, or an agent's copy of one."""
        if "bwrap: " in output and (problem := self._problem()):
            raise _refused(problem)

    def _problem(self) -> str | None:
        trial = [*self.prefix(_NOBODY, []), sys.executable, "-c", "import outflank"]
        tried = subprocess.run(trial, env=self.environment(), capture_output=True, text=True, check=False)
        return (tried.stderr.strip() or exit_reason(tried.returncode)) if tried.returncode else None

    def check_hidden(self, specs: list[Spec], secrets: list[Path]) -> None:
        """Refuse an event in which an agent would see a rival's file, or one of `secrets`."""
        specs = [spec for spec in specs if spec.kind != "remote"]
        files = [spec.file for spec in specs if spec.file and not spec.submission]
        own_files = [spec.file for spec in specs if spec.file and not (spec.cwd or spec.submission)]
        _check_outside([*secrets, *own_files] if specs else [], self._shared)
        for spec in specs:
            _check_outside(secrets, _python_paths(spec))
            if spec.cwd:
                rivals = [file for file in files if file != spec.file]
                _check_outside(secrets + rivals, [*self._shared, Path(spec.cwd)])

    def environment(self) -> dict[str, str]:
        private = str(PRIVATE_FOLDER)
        return {
            **harmless_environment(),
            "HOME": private,
            "TMPDIR": private,
            "PYTHONUSERBASE": site.getuserbase(),
        }

    def writable_folders(self, spec: Spec) -> list[Path]:
        """Each starts empty and lives in memory. A stand-in for the user's folder keeps relative paths working."""
        folder = _working_folder(spec)
        stand_in = [] if _is_within(folder, [*self._shared, *_own_paths(spec)]) else [folder]
        return sorted({Path("/tmp"), Path("/dev/shm"), *stand_in})

    def prefix_for_a_build(self, spec: Spec, submission: Path, folder: str) -> list[str]:
        """It may write in `submission`, and starts in the `folder` of that."""
        last = ["--bind", str(submission), str(SUBMISSION_FOLDER)]
        return self._command(
            structs.replace(_NOBODY, harness=spec.harness), [], last, SUBMISSION_FOLDER / folder
        )

    def prefix(self, spec: Spec, extra: list[Path], submission: Path | None = None) -> list[str]:
        """The command that the agent's own command follows. `submission` is the folder that it was built in."""
        last = ["--ro-bind", str(submission), str(BUILT_SUBMISSION)] if submission else []
        return self._command(spec, extra, last, _working_folder(spec))

    def _command(self, spec: Spec, extra: list[Path], last_mount: list[str], folder: Path) -> list[str]:
        visible = list(dict.fromkeys([*self._shared, *_own_paths(spec), *extra]))
        mounts = [(path, [*self._size, "--tmpfs", str(path)]) for path in self.writable_folders(spec)]
        mounts += [
            (path, ["--ro-bind", str(path), str(path)]) for path in visible if not _is_covered(path, visible)
        ]
        mounts += [
            (link, ["--symlink", str(link.resolve()), str(link)])
            for link in dict.fromkeys(_links_to_python(spec))
            if link not in visible and not _is_covered(link, visible)
        ]
        return [
            *(self._program, "--unshare-all", *self._flags, "--die-with-parent", "--cap-drop", "ALL"),
            *("--proc", "/proc", "--dev", "/dev"),
            *(word for _, words in sorted(mounts, key=lambda mount: len(mount[0].parts)) for word in words),
            *last_mount,
            *("--dir", str(PRIVATE_FOLDER), "--remount-ro", "/dev", "--remount-ro", "/"),
            *("--chdir", str(folder), "--"),
        ]


def _check_outside(paths: list[Path], visible: list[Path]) -> None:
    for path in paths:
        if folder := _is_within(path, visible):
            raise OutflankError(
                f"the sandbox cannot hide {path}, because {folder} must be visible to agents; move it elsewhere"
            )


def _working_folder(spec: Spec) -> Path:
    if spec.submission:
        return PRIVATE_FOLDER
    return spec.folder.absolute() if spec.cwd or spec.folder != Path("/") else PRIVATE_FOLDER


def _is_covered(path: Path, visible: list[Path]) -> bool:
    return any(path != other and path.is_relative_to(other) for other in visible)
