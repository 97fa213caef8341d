"""Another Python than Outflank's own, as the key `python` names it."""

import json
import os
import site
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from outflank.agents.outside.command import find_program
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

_NEEDED = ("msgspec", "psutil")
# It must run under any version.
_QUESTION = f"""
import json, os, site, sys
def lacks(name):
    try:
        __import__(name)
    except ImportError:
        return True
folders = [sys.prefix, getattr(sys, "base_prefix", sys.prefix)] + [path for path in sys.path if os.path.isabs(path)]
programs = [sys.executable, getattr(sys, "_base_executable", sys.executable)]
print(json.dumps([list(sys.version_info[:2]), programs, folders, list(filter(lacks, {_NEEDED!r}))]))
"""
_OUTFLANK_HOME = Path(__file__).parents[2]


class Interpreter(NamedTuple):
    """What an interpreter says of itself. `programs` starts with its own path, and `folders` hold its library."""

    version: list[int]
    programs: list[str]
    folders: list[str]
    lacking: list[str]

    @property
    def shares_our_packages(self) -> bool:
        return tuple(self.version) == sys.version_info[:2]

    def check_runs_agents(self) -> None:
        """An agent in Python shares its process with a part of Outflank. A program does not."""
        path, version = self.programs[0], ".".join(map(str, self.version))
        if self.version < [3, 11]:
            raise OutflankError(
                f"{path} is Python {version}, and an agent that is no program needs 3.11 or later"
            )
        if self.lacking and not self.shares_our_packages:
            command = system.join_command([path, "-m", "pip", "install", *self.lacking])
            raise OutflankError(f"Python {version} needs packages to speak with Outflank. Run: {command}")

    def command_for(self, module: str, *arguments: str) -> list[str]:
        """Runs a module of Outflank. Our folders come last, so that its own packages are the ones that count."""
        ours = [str(_OUTFLANK_HOME), *(site.getsitepackages() if self.shares_our_packages else ())]
        code = (
            f"import runpy, sys; sys.path += {ours!a}; runpy.run_module({module!r}, None, '__main__', True)"
        )
        return [self.programs[0], "-P", "-c", code, *arguments]


def find_interpreter(text: str, base: Path) -> str:
    """The path of a program, of a command such as python3.12, or of a virtual environment's Python."""
    path = base.absolute() / Path(text).expanduser()
    inside = (
        [str(path / name) for name in ("bin/python", "Scripts/python", "python")] if path.is_dir() else []
    )
    found = (find_program(word, base) for word in inside or [os.path.expanduser(text)])  # noqa: PTH111
    if not (program := next(filter(None, found), None)):
        raise OutflankError(f"python is {text!r}, which is neither a program nor a virtual environment")
    return interpreter(os.path.normpath(program)).programs[0]


@cache
def interpreter(program: str) -> Interpreter:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    try:
        done = subprocess.run(
            [program, "-c", _QUESTION],
            env=environment,
            cwd=Path(program).parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=True,
        )
        return Interpreter(*json.loads(done.stdout.splitlines()[-1]))
    except (OSError, subprocess.SubprocessError, ValueError, TypeError, IndexError) as error:
        cause = getattr(error, "strerror", None) or (getattr(error, "stderr", None) or b"").decode(
            errors="replace"
        )
        raise OutflankError(
            f"{program} does not run as Python. {shorten(cause.strip(), 300)}".strip()
        ) from None
