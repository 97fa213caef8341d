"""Games from files, split into those to learn from, those to choose settings by, and those for a last test."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from outflank.games.go.files import holds_go
from outflank.games.go.rules import Go
from outflank.games.records.files import read
from outflank.games.reversi import START
from outflank.games.reversi.records.files import EXTENSIONS, read_games
from outflank.learning.transformer.vocabulary import (
    GO,
    REVERSI,
    Moves,
    Vocabulary,
    handicap_as_moves,
    is_even,
)
from outflank.support.errors import OutflankError
from outflank.support.text import counted

_PARTS = 50
"""One part is for validation, one for the test, and the rest for training."""
_VALIDATION, _TEST, _TRAINING = range(3)


@dataclass(frozen=True)
class Corpus:
    """The distinct games of some files, from `read_corpus`. `digest` tells whether they have changed."""

    vocabulary: Vocabulary
    training: list[Moves]
    validation: list[Moves]
    test: list[Moves]
    """Training never reads these."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.training, self.validation)).encode()).hexdigest()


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


def _go_games(path: Path) -> Iterator[Sequence[int] | str]:
    problems: list[str] = []
    for _, record in read(path, GO.rules, on_bad=problems.append):
        assert isinstance(record.rules, Go)
        if record.rules.size != GO.board_size:
            yield "not on a 19x19 board"
        elif not record.played:
            yield "without moves"
        elif record.set_up is None:
            yield record.played
        elif handicap := handicap_as_moves(record.rules.set_up(record.set_up)):
            yield (*handicap, *record.played)
        else:
            yield "with set-up stones other than a handicap"
    for _ in problems:
        yield "unreadable or illegal, for causes that `outflank convert --skip-bad` names"


def read_corpus(paths: Sequence[Path], say: Callable[[str], None], *, even_only: bool = False) -> Corpus:
    """A game's split depends only on its moves, up to symmetry, so no choice of files leaks one."""
    kinds = {holds_go(path) for path in paths}
    if len(kinds) > 1:
        raise OutflankError("some of these files hold Go and some do not; a model learns one game")
    vocabulary, read = (GO, _go_games) if kinds == {True} else (REVERSI, _reversi_games)
    games: dict[Moves, Moves] = {}
    unused: Counter[str] = Counter()
    for game in chain.from_iterable(map(read, paths)):
        if isinstance(game, str):
            unused[game] += 1
        elif even_only and not is_even(game):
            unused["with a handicap"] += 1
        elif (key := vocabulary.canonical(tuple(game))) in games:
            unused["repeating another"] += 1
        else:
            games[key] = tuple(game)
    for reason, count in unused.items():
        say(f"Left out {counted(count, 'game')}: {reason}.")
    if len(games) < 2:
        raise OutflankError(f"at least 2 different games are needed, and these files hold {len(games)}")
    corpus = _split(vocabulary, games)
    say(
        f"{counted(len(corpus.training), 'game')} of {vocabulary.game.title()} to learn from, "
        f"{len(corpus.validation):,} for validation and {len(corpus.test):,} for the test."
    )
    return corpus


def _split(vocabulary: Vocabulary, games: dict[Moves, Moves]) -> Corpus:
    """The keys of `games` are their canonical forms."""
    parts = {key: min(_hash_of(key) % _PARTS, _TRAINING) for key in games}
    if not {_VALIDATION, _TRAINING} <= set(parts.values()):  # too few games for the hash to split them
        parts = dict.fromkeys(games, _TRAINING) | {min(games, key=_hash_of): _VALIDATION}
    validation, test, training = ([games[key] for key in games if parts[key] == part] for part in range(3))
    return Corpus(vocabulary, training, validation, test)
