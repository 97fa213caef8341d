"""An engine's command line. It is split as a shell would split it, but no shell runs it."""

import os
import re
import shutil
from pathlib import Path

from outflank.support import system
from outflank.support.errors import OutflankError

_INTERPRETER = re.compile(
    r"(python|pypy|node|deno|bun|java|ruby|perl|lua|php|julia|mono|dotnet|wine|(ba)?sh|py)[\d.]*(\.exe)?",
    re.IGNORECASE,
)
PYTHON_WORDS = ("python", "python3")
# Debian keeps gtp-rhino and other engines here, and leaves it off root's PATH.
_GAMES_FOLDER = "/usr/games"


def command_words(command: str) -> list[str]:
    try:
        words = system.split_command(command)
    except ValueError as error:
        raise OutflankError(f"cannot read the command {command!r}: {str(error).lower()}") from None
    if not words or "\0" in command:
        raise OutflankError("an engine needs a command, as in exec:./engine or 'gtp:gtp-rhino -l 3'")
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111 - leaves an unknown user alone


def is_interpreter(program: str) -> bool:
    return _INTERPRETER.fullmatch(Path(program).name) is not None


def engine_name(words: list[str]) -> str:
    """The program's name, or its script's."""
    if is_interpreter(words[0]):
        words = [word for word in words[1:] if not word.startswith("-")] or words
    return Path(words[0]).stem


def is_path(word: str) -> bool:
    return "/" in word or os.sep in word


def find_program(word: str, folder: Path) -> str | None:
    if is_path(word):
        # Before Python 3.12, `which` tries Windows' extensions only on a bare name.
        endings = (".exe", ".bat", ".cmd", "") if system.IS_WINDOWS else ("",)
        found = (shutil.which(f"{folder.absolute() / word}{ending}") for ending in endings)
        return next(filter(None, found), None)
    return shutil.which(word) or shutil.which(word, path=_GAMES_FOLDER)
