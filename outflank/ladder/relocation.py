"""Finding an event's files again after the folder that holds them was moved or renamed.

An event stores absolute paths. A move is a guess that some old folder above an agent is now a folder above the
database, or the working folder; the agent's hash tells whether the guess is right.
"""

import os
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import structs

from outflank.agents.agent_files import named_files
from outflank.agents.spec import Spec
from outflank.event.entrants import active, file_hash, spec_of
from outflank.event.settings import Settings
from outflank.store.rows import Entrant
from outflank.support import system


class _Move(NamedTuple):
    old: Path
    new: Path

    def of_text(self, text: str) -> str:
        """Text that is no path under the old folder stays as it is."""
        return (
            str(self.new / Path(text).relative_to(self.old)) if Path(text).is_relative_to(self.old) else text
        )

    def of_spec(self, spec: Spec) -> Spec:
        target = self.of_text(spec.target) if spec.file else spec.target
        if (words := [self.of_text(word) for word in spec.command]) != spec.command:
            target = system.join_command(words)
        options = {
            key: self.of_text(value) if isinstance(value, str) else value
            for key, value in spec.options.items()
        }
        cwd = spec.cwd and self.of_text(spec.cwd)
        return structs.replace(spec, target=target, options=options, base=self.of_text(spec.base), cwd=cwd)


def follow_move(
    entrants: list[Entrant], settings: Settings, database: Path, say: Callable[[str], None]
) -> Settings:
    """Points the entrants whose folder has gone at its new place, and returns settings that do the same."""
    moves: dict[_Move, None] = {}
    for entrant in active(entrants):
        if entrant.file_hash and not spec_of(entrant).submission and (move := _move_of(entrant, database)):
            entrant.spec = msgspec.to_builtins(move.of_spec(spec_of(entrant)))
            moves[move] = None
    for move in moves:
        say(f"{move.old} has moved, and its agents were found in {move.new}.")
    for key in ("key", "allow"):
        if (file := getattr(settings, key)) and not Path(file).exists():
            guesses = (move.of_text(file) for move in _guesses(Path(file).parent, database))
            settings = structs.replace(settings, **{key: next(filter(os.path.isfile, guesses), file)})
    return settings


def _move_of(entrant: Entrant, database: Path) -> _Move | None:
    """The move after which the agent is unchanged, or failing that, one after which it is there at all."""
    spec = spec_of(entrant)
    homes = dict.fromkeys([spec.folder, Path(spec.base), *([spec.file.parent] if spec.file else [])])
    moves = [move for home in homes for move in _guesses(home, database) if _is_there(move.of_spec(spec))]
    if not moves or (spec.folder.is_dir() and file_hash(spec) == entrant.file_hash):
        return None
    unchanged = (move for move in moves if file_hash(move.of_spec(spec)) == entrant.file_hash)
    return next(unchanged, None) or next((move for move in moves if named_files(move.of_spec(spec))), None)


def _guesses(home: Path, database: Path) -> Iterator[_Move]:
    """Outermost old folder first, since it was moved as a whole."""
    home = Path(os.path.normpath(home))
    gone = [folder for folder in (*reversed(home.parents), home) if not folder.exists()]
    nearest, *further = database.resolve().parents
    return (_Move(old, new) for old, new in product(gone, dict.fromkeys([nearest, Path.cwd(), *further])))


def _is_there(spec: Spec) -> bool:
    return (spec.file is None or spec.file.is_file()) and (spec.cwd is None or spec.folder.is_dir())
