"""Finding the `State` class in a user's file or in an installed package."""

import inspect
import linecache
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from outflank.games.spec import RulesSpec
from outflank.games.state import State
from outflank.support.errors import OutflankError
from outflank.support.file_module import most_derived_classes, run_module


def module_name(spec: RulesSpec) -> str:
    return f"outflank_game_{Path(spec.target).stem}".replace(".", "_")


@cache
def _module_of(name: str, path: str, source: bytes) -> ModuleType:
    # Tracebacks must quote the code that runs, and the file may have changed or gone.
    linecache.cache[path] = (len(source), None, source.decode(errors="replace").splitlines(True), path)
    try:
        return run_module(name, path, source)
    except ModuleNotFoundError as error:
        if error.name and Path(path).with_name(f"{error.name}.py").exists():
            raise OutflankError(
                f"it imports {error.name}.py, but an event keeps only the game's own file. "
                "Put the whole game in that file, or install it as a package"
            ) from None
        raise


def class_in_file(spec: RulesSpec) -> type[State]:
    if spec.source is None:
        raise OutflankError(
            f"a record only names the file, and its code is not run unless you give --rules {spec.name}"
        )
    return state_class(_module_of(module_name(spec), spec.target, spec.source))


def state_class(found: object) -> type[State]:
    """`found` is the class, or a module that defines it."""
    if inspect.isclass(found) and issubclass(found, State):
        return found
    classes = most_derived_classes(found, State) if isinstance(found, ModuleType) else []
    if not classes:
        raise OutflankError("it defines no subclass of outflank.State")
    if len(classes) > 1:
        names = ", ".join(sorted(kind.__name__ for kind in classes))
        raise OutflankError(f"it defines several games ({names}); keep one to a file")
    return classes[0]


def let_an_agent_import(spec: RulesSpec, folder: Path) -> None:
    """Makes `import nim` give the very module of the game nim.py, to an agent in `folder`.

    A library of that name keeps it, and so does a different file beside the agent.
    """
    name, beside = Path(spec.target).stem, folder / spec.name
    if spec.source is None or not name.isidentifier() or name in sys.modules or find_spec(name):
        return
    if not beside.is_file() or beside.read_bytes().splitlines() == spec.source.splitlines():
        sys.modules[name] = _module_of(module_name(spec), spec.target, spec.source)
