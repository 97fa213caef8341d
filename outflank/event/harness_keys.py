"""From the keys `adapter`, `entry`, `provide`, `build`, `run` and `python` to a harness."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from glob import glob
from pathlib import Path
from typing import Any

from outflank.agents.harness import BUILT_IN, PARENTS_KEPT, Harness, read_adapter
from outflank.agents.interpreter import find_interpreter, interpreter
from outflank.agents.outside.command import command_words, is_path
from outflank.event.submissions.file_store import FileStore
from outflank.event.submissions.unpacking import FOR_A_SUBMISSION, is_clutter
from outflank.support.errors import OutflankError
from outflank.support.files import digest_of, writing_temporary_files

HARNESS_KEYS = ("adapter", "entry", "provide", "build", "run", "python")


def with_full_paths(values: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """The same keys, with no path that depends on `base`. `provide` becomes a list."""
    values, base = dict(values), base.absolute()
    provide = values.get("provide")
    if isinstance(provide, str | Path):
        provide = [provide]
    if isinstance(provide, list | tuple) and all(isinstance(path, str | Path) for path in provide):
        values["provide"] = [os.path.normpath(base / Path(path).expanduser()) for path in provide]
    if isinstance(adapter := values.get("adapter"), str | Path):
        is_a_file = str(adapter).partition(",")[0] not in BUILT_IN and ".py" in str(adapter).lower()
        values["adapter"] = str(base / Path(adapter).expanduser() if is_a_file else adapter)
    if isinstance(python := values.get("python"), str | Path) and (
        is_path(str(python)) or (base / python).exists()
    ):
        values["python"] = str(base / Path(python).expanduser())
    return values


def harness_of(
    values: Mapping[str, Any], options: dict[str, Any] | None = None, *, is_a_program: bool = False
) -> Harness | None:
    """`values` have full paths. `options` are further ones for the adapter."""
    if not any(values.get(key) for key in HARNESS_KEYS):
        return None
    adapter = read_adapter(values["adapter"], Path(), options) if values.get("adapter") else None
    python = find_interpreter(values["python"], Path()) if values.get("python") else None
    if run := values.get("run"):
        command_words(run)
        if adapter and not adapter.is_for_programs:
            raise OutflankError(f"run is for programs, and the adapter {adapter.name} is for Python files")
    if "\0" in (build := values.get("build") or ""):
        raise OutflankError("build holds a null character")
    if python and not (adapter.is_for_programs if adapter else run or is_a_program):
        interpreter(python).check_runs_agents()
    entry = (values.get("entry") or "").replace("\\", "/").removeprefix("./")
    if entry and (Path(entry).anchor or ".." in Path(entry).parts or not Path(entry).name):
        raise OutflankError(f"entry is a file's path within a submission, such as bot.py, not {entry!r}")
    provided = hashlib.sha256(_listing(values["provide"])).hexdigest() if values.get("provide") else ""
    return Harness(adapter, entry or None, provided, build or None, run or None, python)


@writing_temporary_files()
def store_provided(paths: Sequence[str], digest: str, store: FileStore) -> None:
    """Copies the teacher's files into `store`, unless they are there."""
    if digest and not store.path(digest).exists():
        for file in provided_files(paths).values():
            store.add_bytes(file.read_bytes())
        if store.add_bytes(_listing(paths)) != digest:
            raise OutflankError("the provided files changed while they were being read; try again")


def _listing(paths: Sequence[str]) -> bytes:
    files = provided_files(paths)
    return json.dumps({name: digest_of(file) for name, file in files.items()}, sort_keys=True).encode()


def provided_files(patterns: Sequence[str]) -> dict[str, Path]:
    files, size, limits = {}, 0, FOR_A_SUBMISSION
    for pattern in patterns:
        paths = [pattern] if os.path.exists(pattern) else sorted(glob(pattern))  # noqa: PTH110, PTH207
        if not paths:
            raise OutflankError(f"provide names {pattern}, and there is no such file or folder")
        for path in map(Path, paths):
            above = ["_"] * PARENTS_KEPT + list(path.parent.parts[1:])
            for file in _files_of(path):
                files["/".join([*above[-PARENTS_KEPT:], *file.relative_to(path.parent).parts])] = file
                size += file.stat().st_size
                if len(files) > limits.files or size > limits.megabytes << 20:
                    raise OutflankError(
                        f"provide names more than {limits.files:,} files or {limits.megabytes} MB, which is the limit"
                    )
    return files


def _files_of(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, folders, names in os.walk(path) if path.name != "__pycache__" else ():
        folders[:] = sorted(name for name in folders if not is_clutter(name, is_folder=True))
        kept = (Path(folder, name) for name in sorted(names) if not is_clutter(name, is_folder=False))
        yield from filter(Path.is_file, kept)
