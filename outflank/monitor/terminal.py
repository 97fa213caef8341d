"""What the terminal can show."""

import os
import sys
from dataclasses import dataclass
from typing import Self

from outflank.support import system
from outflank.support.errors import OutflankError


@dataclass(frozen=True)
class Terminal:
    """Whether boards are drawn in ASCII only, and whether in colour. `of_terminal` finds it out."""

    ascii: bool = False
    color: bool = True

    @classmethod
    def of_terminal(cls, *, ascii: bool = False) -> Self:
        is_unicode = "utf" in (sys.stderr.encoding or "").lower()
        return cls(ascii or not is_unicode, "NO_COLOR" not in os.environ)

    @property
    def draws_discs(self) -> bool:
        """Without colour a filled circle looks white on a dark terminal, so letters stand in."""
        return self.color and not self.ascii


PLAIN = Terminal(ascii=True, color=False)


def has_screen() -> bool:
    """Whether standard error is a terminal that this process may take over."""
    return system.prepare_terminal() and os.environ.get("TERM") != "dumb" and system.is_own_terminal()


def require_screen(command: str, instead: str) -> None:
    if not has_screen():
        raise OutflankError(f"{command} needs a terminal; {instead}")
