"""Games of Go from SGF, from a folder or an archive of SGF files, and from the formats that any game has."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from outflank.games.go import sgf
from outflank.games.go.archives import is_collection, is_sgf, sgf_files
from outflank.games.go.rules import Go, go_rules
from outflank.games.records import sgf_nodes
from outflank.games.records.file_text import text_of
from outflank.games.records.notes import Notes
from outflank.games.records.reading import OnBad, errors_in, parsed, records_in_text, text_in
from outflank.games.records.record import Record
from outflank.games.records.splitting import SGF_START, without_fences
from outflank.games.reversi.records.sgf import looks_like_reversi
from outflank.games.rules import Rules
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary

_HEAD_BYTES = 8192


def begins_a_game_of_go(head: bytes) -> bool:
    """SGF without GM means Go, unless its moves show that it is Reversi."""
    text = head[:_HEAD_BYTES].replace(b"\0", b"").decode("latin-1")  # its ASCII, in any encoding
    game = sgf_nodes.game_of(text)
    return game == "1" or (game == "" and not looks_like_reversi(text))


def holds_go(path: Path) -> bool:
    """By its first SGF game."""
    if is_collection(path):
        return any(begins_a_game_of_go(data) for _, data in islice(sgf_files(path), 1))
    if not is_sgf(path.name):
        return False
    with open_binary(path) as stream:
        return begins_a_game_of_go(stream.read(_HEAD_BYTES))


def read_games(path: Path, rules: Rules) -> Iterator[Record]:
    return (record for _, record in games_in_path(path, rules, Notes()))


def games_in_path(
    path: Path, rules: Rules, notes: Notes, on_bad: OnBad | None = None, encoding: str | None = None
) -> Iterator[tuple[int, Record]]:
    """Each with its number. `rules` stand in for what a game does not say, if they are of Go."""
    if not is_collection(path):
        with open_binary(path) as stream:
            yield from games_in_stream(stream, path, rules, notes, on_bad, encoding)
        return
    count = 0
    for count, record in enumerate(_collected(path, _as_go(rules), notes, on_bad, encoding), 1):
        yield count, record
    if not count:
        raise OutflankError(f"{path} holds no games of Go in files that end in .sgf")


def _collected(
    path: Path, rules: Go, notes: Notes, on_bad: OnBad | None, encoding: str | None
) -> Iterator[Record]:
    for name, data in sgf_files(path):
        source = f"{path}: {name}"
        with errors_in(source):
            trees = list(sgf_nodes.split(text_of(data, encoding, notes))) or [""]
        for _, record in parsed(trees, partial(sgf.parse, given=rules), source, notes, on_bad):
            yield record


def games_in_stream(
    stream: io.BufferedReader,
    path: Path,
    rules: Rules,
    notes: Notes,
    on_bad: OnBad | None = None,
    encoding: str | None = None,
) -> Iterator[tuple[int, Record]]:
    return games_in_text(text_in(stream, path, encoding, notes), str(path), rules, notes, on_bad)


def games_in_text(
    text: str, source: str, rules: Rules, notes: Notes, on_bad: OnBad | None = None
) -> Iterator[tuple[int, Record]]:
    text, given = without_fences(text), _as_go(rules)
    if SGF_START.search(text) and not text.lstrip("\ufeff \t\n").startswith(("{", "[")):
        yield from parsed(sgf_nodes.split(text), partial(sgf.parse, given=given), source, notes, on_bad)
    else:
        yield from records_in_text(text, source, given, notes, on_bad)


def _as_go(rules: Rules) -> Go:
    return rules if isinstance(rules, Go) else go_rules()
