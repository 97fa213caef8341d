"""Which game is meant: `NAME[:key=value,...]`, with the code itself if the name is a file's."""

import hashlib
import re
from pathlib import PurePath

from msgspec import Struct

from outflank.support import system
from outflank.support.options import parse_options

DEFAULT_RULES = "reversi"
SMALL_REVERSI, LARGE_REVERSI = "small reversi", "large reversi"
"""The kinds of Reversi other than the usual game: on a board of up to 8x8, and on a larger one."""
TWENTY48 = "2048"
GO = "go"
OPENSPIEL = "openspiel:"

_FILE_AND_OPTIONS = re.compile(r"(.*?\.py)(?::(.*))?", re.DOTALL | re.IGNORECASE)
_OPENSPIELS_SPELLING = re.compile(rf"(?:{OPENSPIEL})?(\w+)\((.*)\)")


class RulesSpec(Struct, frozen=True):
    """All that a process needs to load a game. It travels to agents and workers, and is stored with an event."""

    target: str
    """A registered name, `openspiel:NAME`, or the path of a Python file."""
    options: tuple[tuple[str, str], ...] = ()
    source: bytes | None = None
    """The file as it was when the event began, so that an edit cannot change the rules half way."""

    @property
    def is_only_named(self) -> bool:
        """Whether it is a file that a record names, and whose code is not at hand."""
        return self.is_file and self.source is None

    @property
    def is_file(self) -> bool:
        return self.target.lower().endswith(".py")

    @property
    def name(self) -> str:
        """Without the options, and without a file's folder."""
        return PurePath(self.target).name if self.is_file else self.target

    @property
    def title(self) -> str:
        """The name with the options, as records and reports give it."""
        return self._with_options(self.name)

    @property
    def identity(self) -> str:
        """Equal on two machines only if they play the same game, whatever line endings their files have."""
        if self.source is None:
            return self.title
        digest = hashlib.sha256(b"\n".join(self.source.splitlines())).hexdigest()
        return f"{self.title} (version {digest[:8]})"

    def __str__(self) -> str:
        return self._with_options(self.target)

    def _with_options(self, text: str) -> str:
        options = ",".join(f"{key}={value}" for key, value in self.options)
        return f"{text}:{options}" if options else text


def parse_rules(text: str, source: bytes | None = None) -> RulesSpec:
    """It reads no file and runs no code."""
    if file := _FILE_AND_OPTIONS.fullmatch(text):
        target, options = file[1], file[2] or ""
    elif called := _OPENSPIELS_SPELLING.fullmatch(text.strip()):
        target, options = OPENSPIEL + called[1], called[2]
    else:
        prefix = OPENSPIEL if text.startswith(OPENSPIEL) else ""
        name, _, options = text.removeprefix(prefix).partition(":")
        target = prefix + name
    return RulesSpec(target, tuple(sorted(parse_options(options, text).items())), source)


def rules_flag(spec: RulesSpec) -> str:
    """To end a suggested command with. It is empty for the default game."""
    return "" if spec.title == DEFAULT_RULES else f" --rules {system.quoted(spec.title)}"
