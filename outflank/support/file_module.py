"""Running a user's Python file, an agent or a game, as a module."""

import atexit
import hashlib
import inspect
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from outflank.support.errors import OutflankError
from outflank.support.files import write_text

Base = TypeVar("Base")


def run_module(name: str, path: str, source: bytes) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    execute(vars(module), path, source)
    return module


def most_derived_classes(module: ModuleType, base: type[Base]) -> list[type[Base]]:
    """The subclasses of `base` that the module defines and does not derive from again."""
    classes = {
        member
        for member in vars(module).values()
        if inspect.isclass(member) and issubclass(member, base) and member.__module__ == module.__name__
    }
    return [
        kind
        for kind in classes
        if not any(other is not kind and issubclass(other, kind) for other in classes)
    ]


def execute(namespace: dict[str, Any], path: str, source: bytes) -> None:
    namespace["__file__"] = path
    if source.startswith((b"\xff\xfe", b"\xfe\xff")):  # what `>` writes in Windows PowerShell
        source = source.decode("utf-16").encode()
    exec(compile(source, path, "exec", dont_inherit=True), namespace)


def make_importable(name: str, path: Path, source: bytes, scratch: Path | None) -> None:
    """The processes of a spawn or forkserver pool import functions and classes by their module's name.

    `scratch` is a folder that the caller removes later. Without one, a temporary folder serves until exit.
    """
    digest = hashlib.sha256(os.fsencode(path) + source).hexdigest()
    with suppress(OSError, OutflankError):  # a full disk should stop only the agents that need this
        folder = (scratch or _temporary_folder()) / digest[:16]
        folder.mkdir(exist_ok=True)
        sys.path.append(str(folder))  # first, as the write may fail because another process has just made it
        if not (file := folder / f"{name}.py").exists():
            write_text(file, f"import {__name__}\n{__name__}.execute(globals(), {str(path)!r}, {source!r})\n")


def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="outflank-agent-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
