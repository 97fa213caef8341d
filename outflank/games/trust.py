"""Which game files this user has chosen to run. A database may be someone else's, and holds its game's code."""

import hashlib
from contextlib import suppress
from pathlib import Path

from outflank.games.checked_state import CheckedState, RulesError
from outflank.games.rules import Moves, Rules
from outflank.games.spec import RulesSpec
from outflank.games.terms import Traits

_in_this_process: set[str] = set()
"""For a user whose home cannot be written to."""


def _digest(source: bytes) -> str:
    return hashlib.sha256(b"\n".join(source.splitlines())).hexdigest()


def _mark(source: bytes) -> Path:
    from platformdirs import user_state_path  # built-in games do without it

    return user_state_path("outflank", appauthor=False) / "trusted-games" / _digest(source)


def trust(spec: RulesSpec) -> None:
    """The user has named this file, or has asked for its event to be played."""
    if spec.source is not None:
        _in_this_process.add(_digest(spec.source))
        with suppress(OSError):
            (mark := _mark(spec.source)).parent.mkdir(parents=True, exist_ok=True)
            mark.touch()


def is_trusted(spec: RulesSpec) -> bool:
    if spec.source is None or _digest(spec.source) in _in_this_process:
        return True
    with suppress(OSError):
        return _mark(spec.source).exists()
    return False


class UntrustedRules(Rules):
    """Stands in for a stored game file that the user has never run. It has moves as numbers, and no positions."""

    is_plugin = True

    def __init__(self, spec: RulesSpec, traits: Traits) -> None:
        super().__init__(spec)
        self.traits = traits
        self.why_no_positions = (
            f"Positions are not shown, because that would run this event's copy of {spec.name}, which you have never "
            f"run. To allow it, give --rules {spec.name} once. `outflank export -o {spec.name}` writes that copy."
        )

    def new_start(self) -> CheckedState:
        raise RulesError(self.why_no_positions)

    def written(self, set_up: str | None, moves: Moves) -> str:
        return self.transcript(moves)
