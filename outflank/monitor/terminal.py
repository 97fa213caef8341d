"""What the terminal can show."""

import os
import sys
from dataclasses import dataclass
from typing import Self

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


def has_screen() -> bool:
    """Whether standard error is a terminal that this process may take over."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return False
    try:
        return os.tcgetpgrp(2) == os.getpgrp()
    except OSError:  # nobody's controlling terminal
        return True


def require_screen(command: str, instead: str) -> None:
    if not has_screen():
        raise OutflankError(f"{command} needs a terminal; {instead}")


def take_over_screen() -> None:
    """Textual reads keys from standard input and the size from standard output. Either may have been a pipe."""
    for descriptor in (0, 1):
        if not os.isatty(descriptor):
            os.dup2(2, descriptor)
