"""Running an agent under bubblewrap: no network, none of the user's files, and a private folder to write in."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from outflank.agents.belongings import main_file, named_files
from outflank.agents.spec import Spec
from outflank.errors import OutflankError
from outflank.ladder.processes.orders import child_environment

PRIVATE_FOLDER = Path("/tmp/outflank-agent")
_PRIVATE_BYTES = 256 << 20
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
_KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "PYTHONPATH", "LD_LIBRARY_PATH")


def _shared_paths() -> list[Path]:
    """What every agent sees: the system's programs, Python with its packages, and Outflank."""
    python = [
        sys.prefix,
        sys.base_prefix,
        sys.executable,
        *site.getsitepackages(),
        site.getusersitepackages(),
    ]
    return [path for path in map(Path, [*_SYSTEM, *python, str(Path(__file__).parents[2])]) if path.exists()]


def _own_paths(spec: Spec) -> list[Path]:
    paths = [*named_files(spec), main_file(spec), Path(spec.cwd) if spec.cwd else None]
    return [Path(os.path.normpath(path)) for path in paths if path and path.exists()]


def _is_within(path: Path, folders: Iterable[Path]) -> Path | None:
    return next((f for f in folders if f.is_dir() and path.resolve().is_relative_to(f.resolve())), None)


class Sandbox:
    def __init__(self) -> None:
        program = shutil.which("bwrap") if sys.platform == "linux" else None
        if program is None:
            raise OutflankError("--sandbox needs Linux and bubblewrap (on Debian: apt install bubblewrap)")
        self._program, self._shared = program, _shared_paths()
        usage = subprocess.run([program, "--help"], capture_output=True, text=True, check=False).stdout
        self._size = ["--size", str(_PRIVATE_BYTES)] if "--size" in usage else []
        trial = [*self.prefix(Spec("", "named", "", base="/"), []), sys.executable, "-c", "import outflank"]
        tried = subprocess.run(trial, env=self.environment(), capture_output=True, text=True, check=False)
        if tried.returncode:
            raise OutflankError(f"--sandbox cannot work on this machine: {tried.stderr.strip()}")

    def check_hidden(self, specs: list[Spec], secrets: list[Path]) -> None:
        """Refuse an event in which an agent would see a rival's file, or one of `secrets`."""
        for spec in specs:
            if spec.kind == "remote":
                continue
            rivals = [other.file for other in specs if other.file and other.file != spec.file]
            visible = [*self._shared, *([Path(spec.cwd)] if spec.cwd else [])]
            for path in secrets + rivals if spec.cwd else [*secrets, *filter(None, [spec.file])]:
                if folder := _is_within(path, visible):
                    raise OutflankError(
                        f"--sandbox cannot hide {path}, because {folder} must be visible to agents; move it elsewhere"
                    )

    def environment(self) -> dict[str, str]:
        kept = {name: value for name, value in child_environment().items() if name in _KEPT_VARIABLES}
        private = str(PRIVATE_FOLDER)
        return {**kept, "HOME": private, "TMPDIR": private, "PYTHONUSERBASE": site.getuserbase()}

    def prefix(self, spec: Spec, extra: list[Path]) -> list[str]:
        """The command that the agent's own command follows."""
        visible = list(dict.fromkeys([*self._shared, *_own_paths(spec), *extra]))
        folder = spec.folder.absolute() if spec.cwd or spec.folder != Path("/") else PRIVATE_FOLDER
        # An empty stand-in for the user's folder keeps relative paths working.
        writable = {Path("/tmp"), Path("/dev/shm"), *([] if _is_within(folder, visible) else [folder])}
        mounts = [(path, [*self._size, "--tmpfs", str(path)]) for path in sorted(writable)]
        mounts += [
            (path, ["--ro-bind", str(path), str(path)]) for path in visible if not _is_covered(path, visible)
        ]
        return [
            *(self._program, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"),
            *("--proc", "/proc", "--dev", "/dev"),
            *(word for _, words in sorted(mounts, key=lambda mount: len(mount[0].parts)) for word in words),
            *("--dir", str(PRIVATE_FOLDER), "--remount-ro", "/dev", "--remount-ro", "/"),
            *("--chdir", str(folder), "--"),
        ]


def _is_covered(path: Path, visible: list[Path]) -> bool:
    return any(path != other and path.is_relative_to(other) for other in visible)
