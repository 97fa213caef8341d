"""Games from files, split into those to learn from and those held out."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from outflank.games.go import sgf as go
from outflank.games.reversi import START
from outflank.games.reversi.records.reading import read_games
from outflank.games.reversi.records.writing import EXTENSIONS
from outflank.learning.transformer.vocabulary import GO, REVERSI, Moves, Vocabulary
from outflank.support.errors import OutflankError
from outflank.support.text import counted

_ONE_HELD_OUT_IN = 50


@dataclass(frozen=True)
class Corpus:
    """The distinct games of some files, from `read_corpus`. `digest` tells whether they have changed."""

    vocabulary: Vocabulary
    training: list[Moves]
    held_out: list[Moves]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.training, self.held_out)).encode()).hexdigest()


def _hash_of(canonical: Moves) -> int:
    return int.from_bytes(hashlib.blake2b(repr(canonical).encode(), digest_size=8).digest())


def _reversi_games(path: Path) -> Iterator[Sequence[int] | str]:
    """Each game's moves, or a few words on why it is of no use."""
    files = [path]
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.suffix.lower() in (*EXTENSIONS, ".csv"))
    for file in files:
        for record in read_games(file):
            if record.start != START:
                yield "from a set-up position"
            else:
                yield record.moves or "without moves"


def read_corpus(paths: Sequence[Path], say: Callable[[str], None]) -> Corpus:
    """Whether a game is held out depends only on its moves, up to symmetry, so no choice of files leaks one."""
    kinds = {go.holds_go(path) for path in paths}
    if len(kinds) > 1:
        raise OutflankError("some of these files hold Go and some do not; a model learns one game")
    vocabulary, read = (GO, go.read_games) if kinds == {True} else (REVERSI, _reversi_games)
    games: dict[Moves, Moves] = {}
    unused: Counter[str] = Counter()
    for game in chain.from_iterable(map(read, paths)):
        if isinstance(game, str):
            unused[game] += 1
        elif (key := vocabulary.canonical(tuple(game))) in games:
            unused["repeating another"] += 1
        else:
            games[key] = tuple(game)
    for reason, count in unused.items():
        say(f"Left out {counted(count, 'game')}: {reason}.")
    if len(games) < 2:
        raise OutflankError(f"at least 2 different games are needed, and these files hold {len(games)}")
    held = {key for key in games if _hash_of(key) % _ONE_HELD_OUT_IN == 0}
    if not 0 < len(held) < len(games):  # too few games for the hash to split them
        held = {min(games, key=_hash_of)}
    training = [game for key, game in games.items() if key not in held]
    say(
        f"{counted(len(training), 'game')} of {vocabulary.game.title()} to learn from, and {len(held):,} held out."
    )
    return Corpus(vocabulary, training, [game for key, game in games.items() if key in held])
