"""Games from files, split into those to learn from and those held out."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from outflank.games.go import sgf as go
from outflank.games.reversi import START
from outflank.games.reversi.records.reading import read_games
from outflank.games.reversi.records.writing import EXTENSIONS
from outflank.learning.transformer.games import GO, REVERSI, Moves, Rules
from outflank.support.errors import OutflankError
from outflank.support.text import counted

_ONE_HELD_OUT_IN = 50


@dataclass(frozen=True)
class Corpus:
    rules: Rules
    training: list[Moves]
    held_out: list[Moves]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.training, self.held_out)).encode()).hexdigest()


def _lot(canonical: Moves) -> int:
    return int.from_bytes(hashlib.blake2b(repr(canonical).encode(), digest_size=8).digest())


def _reversi_games(path: Path) -> Iterator[Sequence[int] | str]:
    files = (
        sorted(f for f in path.rglob("*") if f.suffix.lower() in (*EXTENSIONS, ".csv"))
        if path.is_dir()
        else [path]
    )
    for record in (record for file in files for record in read_games(file)):
        yield "from a set-up position" if record.start != START else record.moves or "without moves"


def read_corpus(paths: Sequence[Path], say: Callable[[str], None]) -> Corpus:
    """A game's side depends on nothing but its moves, up to symmetry. So none is on both, whatever the files."""
    kinds = {go.holds_go(path) for path in paths}
    if len(kinds) > 1:
        raise OutflankError("some of these files hold Go and some do not; a model learns one game")
    rules, read = (GO, go.read_games) if kinds == {True} else (REVERSI, _reversi_games)
    games: dict[Moves, Moves] = {}
    unused: Counter[str] = Counter()
    for game in (game for path in paths for game in read(path)):
        if isinstance(game, str):
            unused[game] += 1
        elif (key := rules.canonical(tuple(game))) in games:
            unused["repeating another"] += 1
        else:
            games[key] = tuple(game)
    for reason, count in unused.items():
        say(f"Left out {counted(count, 'game')}: {reason}.")
    if len(games) < 2:
        raise OutflankError(f"at least 2 different games are needed, and these files hold {len(games)}")
    held = {key for key in games if _lot(key) % _ONE_HELD_OUT_IN == 0}
    if not 0 < len(held) < len(games):  # too few games for the lot to work
        held = {min(games, key=_lot)}
    training = [game for key, game in games.items() if key not in held]
    say(
        f"{counted(len(training), 'game')} of {rules.name.title()} to learn from, and {len(held):,} held out."
    )
    return Corpus(rules, training, [game for key, game in games.items() if key in held])
