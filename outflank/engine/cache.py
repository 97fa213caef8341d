"""Where compiled kernels are kept, and whether a module's are there yet."""

import atexit
import hashlib
import importlib
import importlib.util
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType

from platformdirs import user_cache_path

CACHE_VARIABLE = "OUTFLANK_CACHE"
COMPILING = "Compiling kernels for this machine. This happens once."

_SOURCE_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(r"^from (outflank\.[\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _source_file(module: str) -> Path | None:
    stem = _SOURCE_ROOT.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _imports(path: Path) -> list[str]:
    """The names that may be modules."""
    statements = _OWN_IMPORT.findall(path.read_text(encoding="utf-8"))
    children = [
        f"{parent}.{name}" for parent, names in statements for name in re.findall(r"\b[a-z]\w*", names)
    ]
    return [*(parent for parent, _ in statements), *children]


@cache
def _sources(module: str) -> dict[str, Path]:
    """The module's file and all that it imports from this package, directly or not."""
    found: dict[str, Path] = {}
    unseen = [module]
    while unseen:
        if (name := unseen.pop()) not in found and (path := _source_file(name)):
            found[name] = path
            unseen += _imports(path)
    return found


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def _root() -> Path:
    try:
        path = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("outflank"))
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError:
        # Numba raises without a writable folder. Child processes share this one through the variable.
        path = Path(tempfile.mkdtemp(prefix="outflank-cache-"))
        os.environ[CACHE_VARIABLE] = str(path)
        atexit.register(shutil.rmtree, path, ignore_errors=True)
    return path


@cache
def folder(module: str) -> Path:
    """Named after all the module's sources, because Numba misses edits to functions in other files."""
    sources = b"".join(path.read_bytes() for _, path in sorted(_sources(module).items()))
    return _root() / f"{module}-{_digest(sources)}"


def folders(module: str) -> list[Path]:
    """Everything that importing the module loads from the cache."""
    return [folder(imported) for imported in _sources(module) if folder(imported).is_dir()]


def _marker(module: str) -> Path:
    """Changes with whatever makes Numba compile again: paths, file times and versions."""
    numba = importlib.util.find_spec("numba")
    files = [*_sources(module).values(), *([Path(numba.origin)] if numba and numba.origin else [])]
    stamps = [sys.version, *((str(path), path.stat().st_mtime) for path in files)]
    return folder(module) / f"{_digest(repr(stamps).encode())}.done"


def is_compiled(module: str) -> bool:
    return _marker(module).exists()


def load(module: str, announce: Callable[[str], None] | None = None) -> ModuleType:
    """Import a module of kernels, and say so if that means compiling them."""
    if is_compiled(module):
        return importlib.import_module(module)
    if announce:
        announce(COMPILING)
    loaded = importlib.import_module(module)
    folder(module).mkdir(exist_ok=True)
    _marker(module).touch()
    return loaded


if __name__ == "__main__":
    for module_name in sys.argv[1:]:
        load(module_name)
