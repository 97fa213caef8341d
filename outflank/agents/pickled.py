"""An agent that exists only in memory, as in a notebook, written to a file that its own process can load."""

import base64
import hashlib
import inspect
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from outflank.support.errors import OutflankError
from outflank.support.files import write_text

# The file uses only what is public, so that an event of this release can go on in a later one.
_LOADING = '''"""A copy of an agent that was given to Outflank as a Python object."""

import base64, copy, pickle, sys

import outflank

sys.path += [folder for folder in {folders!r} if folder not in sys.path]
given = pickle.loads(base64.b64decode({data!r}))
'''
_AS_A_CLASS = "class Given(given, outflank.Agent):\n    pass\n"
_AS_AN_INSTANCE = """class Given(type(given), outflank.Agent):
    def __init__(self):
        vars(self).update(copy.deepcopy(vars(given)))
"""


def is_agent_object(value: object) -> bool:
    return callable(value) or _has_methods(value)


def _has_methods(value: object) -> bool:
    return hasattr(value, "choose") or hasattr(value, "choose_many")


def written(agent: Any, folder: Path) -> Path:
    """The file holds the agent as it is now, with the variables that it uses. The file's name is the agent's."""
    if inspect.ismodule(agent):
        raise OutflankError(f"{agent.__name__} is a module; give its file, or its function or class")
    named = agent.func if isinstance(agent, partial) else agent
    name = getattr(named, "__name__", type(named).__name__)
    if _has_methods(agent):
        definition = _AS_A_CLASS if inspect.isclass(agent) else _AS_AN_INSTANCE
    elif inspect.isclass(agent):
        raise OutflankError(f"the class {name} needs a method choose(self, turn)")
    else:
        takes_many = name == "choose_many" or next(iter(inspect.signature(agent).parameters), "") == "turns"
        definition = "choose_many = given\n" if takes_many else "choose = given\n"
    try:
        data = cloudpickle.dumps(agent)
    except Exception as error:
        raise OutflankError(
            f"{name} cannot be copied to a process of its own: {error}. "
            "Open files, locks and connections must be made inside the agent"
        ) from None
    folders = [str(Path(entry).absolute()) for entry in sys.path]
    source = _LOADING.format(folders=folders, data=base64.b64encode(data)) + definition
    stem = re.sub(r"\W", "", name)[:60] or "agent"
    path = folder / hashlib.sha256(source.encode()).hexdigest()[:8] / f"{stem}.py"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutflankError(f"cannot write {path}: {error.strerror}") from None
    write_text(path, source)
    return path
