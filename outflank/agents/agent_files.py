"""The files that an agent is made of, as far as they can be found without running it."""

import ast
import os
import sys
import warnings
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from outflank.agents.loading import read_source
from outflank.agents.outside.command import find_program, is_interpreter
from outflank.agents.spec import Spec
from outflank.agents.submission_loading import home_of
from outflank.support.errors import OutflankError

_NEVER_FROM_BESIDE = {"outflank", *sys.stdlib_module_names}
# A file that a source merely names may be its log, which is no part of its version.
_CODE_AND_WEIGHTS = (
    ".py",
    ".pt",
    ".pth",
    ".npz",
    ".npy",
    ".safetensors",
    ".onnx",
    ".pkl",
    ".h5",
    ".keras",
    ".bin",
)


def named_files(spec: Spec) -> list[Path]:
    """The agent's own file first, then the files that its command or its options name."""
    if spec.submission:  # the event has its own copy
        return []
    words = [*spec.command, *map(str, spec.options.values())]
    found = [spec.folder / word for word in words if os.path.isfile(spec.folder / word)]  # noqa: PTH113
    return [spec.file, *found] if spec.file else found


def main_file(spec: Spec) -> Path | None:
    """Its Python file, its program or script, or its weights."""
    return next(iter(named_files(spec)), None) or _program(spec)


def _program(spec: Spec) -> Path | None:
    """An interpreter does not count, or a system update would change the agent."""
    if spec.submission or not spec.command or is_interpreter(spec.command[0]):
        return None
    program = find_program(spec.command[0], spec.folder)
    return Path(program) if program else None


def syntax_of(file: Path) -> list[ast.AST]:
    """Every node of a Python file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(read_source(file))))
    except (SyntaxError, ValueError, RecursionError, MemoryError, OutflankError):
        return []  # loading it will say what is wrong


def _mentioned(file: Path, folders: list[Path], homes: list[Path]) -> Iterator[Path]:
    """The modules in `homes` that a Python file imports, and the files in `folders` whose names it spells out."""
    nodes = syntax_of(file)
    texts = [
        n.value
        for n in nodes
        if isinstance(n, ast.Constant) and isinstance(n.value, str) and "\0" not in n.value
    ]
    for path in (folder / text for text in texts for folder in folders if not os.path.isabs(text)):  # noqa: PTH117
        if os.path.isfile(path) and any(map(path.resolve().is_relative_to, map(Path.resolve, folders))):  # noqa: PTH113
            yield path
    modules = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    modules += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module]
    packages = (module.partition(".")[0] for module in modules)
    for stem in (home / name for name in packages for home in homes if name not in _NEVER_FROM_BESIDE):
        yield from (
            sorted(stem.rglob("*.py")) if stem.is_dir() else filter(Path.is_file, [stem.with_suffix(".py")])
        )


def all_files(spec: Spec) -> list[Path]:
    """The named files, and those that the Python files among them mention, directly or not."""
    files = [Path(os.path.normpath(file)) for file in named_files(spec)]
    # A course's bot often lies in a package, and imports from the folder above that.
    home = [home_of(files[0])] if spec.adapter and files and files[0].suffix.lower() == ".py" else []
    for file in files:
        if file.suffix.lower() == ".py":
            found = _mentioned(file, [file.parent, spec.folder, *home], [file.parent, *home])
            if home and (file.parent / "__init__.py").is_file():
                found = chain(found, sorted(file.parent.glob("*.py")))
            mentioned = (Path(os.path.normpath(path)) for path in found)
            files += [path for path in dict.fromkeys(mentioned) if path not in files]
    return [file for file in files if file.is_file()]


def version_files(spec: Spec) -> list[Path]:
    """Those whose change makes it another agent."""
    named = [Path(os.path.normpath(file)) for file in (*named_files(spec), _program(spec)) if file]
    found = (file for file in all_files(spec) if file.suffix.lower() in _CODE_AND_WEIGHTS)
    return [file for file in dict.fromkeys([*named, *found]) if file.suffix != ".log"]
