"""Running an agent's Python file as a module."""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from outflank.support.errors import OutflankError
from outflank.support.files import write_text


def run_file(path: Path, source: bytes, scratch: Path | None) -> ModuleType:
    """`scratch` is a folder that the caller removes later. Without one, a temporary folder serves until exit."""
    module = ModuleType(f"outflank_agent_{path.stem}".replace(".", "_"))
    sys.modules[module.__name__] = module
    # Last, so that a classmate's random.py cannot stand in for the library's.
    sys.path.append(str(path.parent))
    with suppress(OSError, OutflankError):  # a full disk should stop only the agents that need this
        _make_importable(module.__name__, path, source, scratch or _temporary_folder())
    execute(vars(module), str(path), source)
    return module


def execute(namespace: dict[str, Any], path: str, source: bytes) -> None:
    namespace["__file__"] = path
    if source.startswith((b"\xff\xfe", b"\xfe\xff")):  # what `>` writes in Windows PowerShell
        source = source.decode("utf-16").encode()
    exec(compile(source, path, "exec", dont_inherit=True), namespace)


def _make_importable(name: str, path: Path, source: bytes, scratch: Path) -> None:
    """The processes of a spawn or forkserver pool import the agent's functions by their module's name."""
    folder = scratch / hashlib.sha256(os.fsencode(path) + source).hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    if not (file := folder / f"{name}.py").exists():
        write_text(file, f"import {__name__}\n{__name__}.execute(globals(), {str(path)!r}, {source!r})\n")
    sys.path.append(str(folder))


def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="outflank-agent-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
