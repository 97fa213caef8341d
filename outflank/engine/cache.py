"""Where compiled kernels are kept, and whether a module's are there yet."""

import atexit
import hashlib
import importlib
import importlib.util
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType

from platformdirs import user_cache_path

from outflank.files import locked

CACHE_VARIABLE = "OUTFLANK_CACHE"
COMPILING = "Compiling kernels for this machine. This happens once."

_PACKAGE = Path(__file__).parent.parent
_KERNEL_FOLDERS = ("engine", "agents/classic", "learning")


def _sources() -> list[Path]:
    return sorted(path for folder in _KERNEL_FOLDERS for path in (_PACKAGE / folder).rglob("*.py"))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def folder() -> Path:
    """Named after all kernel sources, because Numba misses edits to functions in other files."""
    name = "kernels-" + _digest(b"".join(path.read_bytes() for path in _sources()))
    try:
        path = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("outflank")) / name
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError:
        # Numba raises without a writable folder. Child processes share this one through the variable.
        root = os.environ[CACHE_VARIABLE] = tempfile.mkdtemp(prefix="outflank-cache-")
        atexit.register(shutil.rmtree, root, ignore_errors=True)
        path = Path(root) / name
        path.mkdir()
    return path


def _marker(module: str) -> Path:
    """Changes with whatever makes Numba compile again: paths, file times and versions."""
    numba = importlib.util.find_spec("numba")
    files = [*_sources(), *([Path(numba.origin)] if numba and numba.origin else [])]
    stamps = [sys.version, *((str(path), path.stat().st_mtime) for path in files)]
    return folder() / f"{module}-{_digest(repr(stamps).encode())}.done"


def is_compiled(module: str) -> bool:
    return _marker(module).exists()


def load(module: str, announce: Callable[[str], None] | None = None) -> ModuleType:
    """Import a module of kernels. Numba's cache has no lock, so the first import takes ours."""
    if not is_compiled(module):
        if announce:
            announce(COMPILING)
        with locked(folder() / "lock"):
            importlib.import_module(module)
            _marker(module).touch()
    return importlib.import_module(module)


if __name__ == "__main__":
    for module_name in sys.argv[1:]:
        load(module_name)
