"""Where compiled kernels are kept, and whether a module's are there yet."""

import ast
import atexit
import hashlib
import importlib
import importlib.util
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import resolve_name
from itertools import takewhile
from pathlib import Path
from types import ModuleType

from platformdirs import user_cache_path

from outflank.kernels.checksums import is_intact
from outflank.support.errors import OutflankError
from outflank.support.files import replacing

_SOURCE_ROOT = Path(__file__).parents[2]
CACHE_VARIABLE = "OUTFLANK_CACHE"
COMPILING = "Compiling kernels for this machine. This happens once."

_CPU_FIELDS = ("model", "flags", "features", "cpu part")
_CPU_VARIABLES = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def root() -> Path:
    try:
        path = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("outflank", appauthor=False))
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
    sources = b"".join(path.read_bytes() for _, path in sorted(sources_of(module).items()))
    # Numba's own names are long, and Windows allows a path 260 characters.
    name = module.rpartition(".")[2] if sys.platform == "win32" else module
    return root() / f"{name}-{_digest(sources)}"


def folders(module: str) -> list[Path]:
    """Everything that importing the module loads from the cache."""
    return [folder(imported) for imported in sources_of(module) if folder(imported).is_dir()]


@cache
def _processor() -> list[str]:
    """What tells this processor from another that shares the home folder. Asking LLVM would mean loading it."""
    description = [platform.machine(), *(os.environ.get(name, "") for name in _CPU_VARIABLES)]
    if sys.platform != "linux":
        return [*description, platform.processor()]
    try:
        with Path("/proc/cpuinfo").open(encoding="ascii", errors="replace") as lines:
            first_core = takewhile(str.strip, lines)
            return description + [line for line in first_core if line.lower().startswith(_CPU_FIELDS)]
    except OSError:
        return [*description, platform.processor()]


def _marker(module: str) -> Path:
    """Its name changes with whatever makes Numba compile again: paths, file times, versions and the processor."""
    numba = importlib.util.find_spec("numba")
    files = list(sources_of(module).values())
    if numba and numba.origin:
        files.append(Path(numba.origin))
    stamps = [sys.version, _processor(), *((str(path), path.stat().st_mtime) for path in files)]
    return folder(module) / f"{_digest(repr(stamps).encode())}.done"


def _intact_folders(module: str) -> bytes:
    names = [kernels.name for kernels in folders(module) if is_intact(kernels)]
    return "\n".join([module, *names]).encode()


def is_compiled(module: str) -> bool:
    """Whether importing the module will find all its kernels in the cache, undamaged."""
    try:
        return _marker(module).read_bytes() == _intact_folders(module)
    except OSError:
        return False


@contextmanager
def explaining_failures() -> Iterator[None]:
    try:
        yield
    except (OSError, OutflankError) as error:
        cause = error if isinstance(error, OSError) else error.__cause__
        if not isinstance(cause, OSError):
            raise
        raise OutflankError(
            f"cannot keep compiled kernels in {root()}: {cause.strerror or cause}. "
            f"Make room there, or set {CACHE_VARIABLE} to another folder"
        ) from None


def load(module: str, announce: Callable[[str], None] | None = None) -> ModuleType:
    """Import a module of kernels, and say so if that means compiling them."""
    if is_compiled(module):
        return importlib.import_module(module)
    if announce:
        announce(COMPILING)
    loaded = importlib.import_module(module)
    with explaining_failures():
        folder(module).mkdir(exist_ok=True)
        with replacing(_marker(module)) as marker:
            marker.write(_intact_folders(module))
    return loaded


@cache
def sources_of(module: str) -> dict[str, Path]:
    """The module's file and all that it imports from this package, directly or not."""
    found: dict[str, Path] = {}
    unseen = [module]
    while unseen:
        name = unseen.pop()
        path = _source_file(name)
        if path and name not in found:
            found[name] = path
            unseen += _imports_of(name, path)
    return found


@cache
def _source_file(module: str) -> Path | None:
    if module.partition(".")[0] != "outflank":
        return None
    stem = _SOURCE_ROOT.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _imports_of(module: str, path: Path) -> list[str]:
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    return list(imported_names(ast.parse(path.read_bytes()), package))


def imported_names(node: ast.AST, package: str) -> Iterator[str]:
    """The names that may be modules. An import inside a function is left out, because no kernel can see it."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parent = resolve_name("." * node.level + (node.module or ""), package)
        yield parent
        yield from (f"{parent}.{alias.name}" for alias in node.names if alias.name.islower())
    elif not isinstance(node, ast.FunctionDef | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from imported_names(child, package)


if __name__ == "__main__":
    try:
        for module_name in sys.argv[1:]:
            load(module_name)
    except OutflankError as failure:
        sys.exit(str(failure))
