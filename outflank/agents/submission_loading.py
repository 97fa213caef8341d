"""Importing a submission's Python agent as it would be imported in its author's own folder."""

import builtins
import importlib
import re
import sys
from collections.abc import Callable
from functools import partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from outflank.agents.python_files import defining_agents, read_python
from outflank.support.file_module import execute

_OWN = "outflank_submission"
"""The package under which a submission's module is imported if a library has its name."""
_RELATIVE_IMPORT = re.compile(rb"^\s*from\s+(\.+)", re.MULTILINE)


def home_of(file: Path) -> Path:
    """The folder from which a Python file's imports start: its own, or that above the packages that it is in."""
    packages, home = (
        read_python(file.parent, Path(file.name)).packages if file.is_file() else set(),
        file.parent,
    )
    while home != home.parent and (
        (home / "__init__.py").exists() or (home.name in packages and home.name not in _modules_in([home]))
    ):
        home = home.parent
    return home


def prepare_import(root: Path, file: Path, source: bytes) -> Callable[[], ModuleType]:
    """Returns what imports the file. From now on, every folder between its own and `root` can be imported from."""
    folders = [folder for folder in file.parents if folder.is_relative_to(root)]
    package = _outermost_package(folders, source)
    homes = [folder for folder in folders if not (package and folder.is_relative_to(package))]
    first, *rest = file.with_suffix("").relative_to(package.parent if package else file.parent).parts
    taken = {name for name in _modules_in(homes or [root]) if name in sys.modules or find_spec(name)}
    own = sys.modules[_OWN] = module_from_spec(ModuleSpec(_OWN, None, is_package=True))
    own.__path__ = [str(folder) for folder in homes or [root, root.parent]]
    # Last, so that no library finds the submission's modules in place of its own.
    sys.path += [str(folder) for folder in (*homes, *folders)]
    if shadowing := {name for name in taken - {"outflank"} if _hides_a_library(homes or [root], name)}:
        _prefer_own(shadowing, root)
    parts = [_OWN, first, *rest] if first in taken or not homes else [first, *rest]
    return partial(_import, parts, file, source)


def _import(parts: list[str], file: Path, source: bytes) -> ModuleType:
    if parts[-1] == "__init__":
        return importlib.import_module(".".join(parts[:-1]))
    name = ".".join([*parts[:-1], parts[-1].replace(".", "_")])
    if len(parts) > 1:
        importlib.import_module(".".join(parts[:-1]))
    if name not in sys.modules:  # its package may have imported it
        spec = ModuleSpec(name, SourceFileLoader(name, str(file)), origin=str(file))
        sys.modules[name] = module_from_spec(spec)
        # A pickle that was saved by running the file looks for its classes in `__main__`.
        vars(sys.modules["__main__"])["__getattr__"] = partial(_saved_class, sys.modules[name])
        execute(vars(sys.modules[name]), str(file), source)
    return sys.modules[name]


def _saved_class(agent: ModuleType, name: str) -> object:
    if name.startswith("__") or not hasattr(agent, name):
        raise AttributeError(name)
    return getattr(agent, name)


def _outermost_package(folders: list[Path], source: bytes) -> Path | None:
    """A folder is a package if it has an `__init__.py`, or if the agent's relative imports need it to be one."""
    levels = max(map(len, _RELATIVE_IMPORT.findall(source)), default=0)
    package = None
    for level, folder in enumerate(folders):
        if "." in folder.name or not (level < levels or (folder / "__init__.py").exists()):
            break
        package = folder
    return package


def _modules_in(folders: list[Path]) -> set[str]:
    entries = [entry for folder in folders for entry in folder.iterdir()]
    modules = [entry for entry in entries if entry.suffix == ".py" or any(entry.glob("*.py"))]
    return {entry.stem for entry in modules if entry.stem.isidentifier() and not entry.stem.startswith("__")}


def _hides_a_library(folders: list[Path], name: str) -> bool:
    """Python prefers any library to a folder without an `__init__.py`."""
    files = [folder / file for folder in folders for file in (f"{name}.py", f"{name}/__init__.py")]
    return any(map(Path.is_file, files)) and not _is_an_agent(folders, name)


def _is_an_agent(folders: list[Path], name: str) -> bool:
    """An agent called random.py is not what `import random` asks for."""
    files = [
        read_python(folder, Path(file.name))
        for folder in folders
        for file in folder.glob("*.py")
        if file.is_file()
    ]
    return any(file.module == name and not file.has_odd_choose for file in defining_agents(files))


def _prefer_own(names: set[str], root: Path) -> None:
    """The submission's code gets its own statistics.py, while libraries and Outflank keep the standard one."""
    usual_import = builtins.__import__

    def own_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if not level and name.partition(".")[0] in names:
            importer = Path((globals or {}).get("__file__") or "")
            if importer.is_relative_to(root) and importer.stem != name:
                return usual_import(name, {"__package__": _OWN}, locals, fromlist, 1)
        return usual_import(name, globals, locals, fromlist, level)

    builtins.__import__ = own_import
