"""An event's games: storing them, reading them back, and the sums that standings are computed from."""

import hashlib
import struct
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple
from operator import index
from typing import Any, TypeAlias

import msgspec

from outflank.games.reversi import START, Position, transcript
from outflank.games.reversi.game import squares_of
from outflank.games.reversi.symmetry import game_key
from outflank.games.terms import Color, Termination, winner_by
from outflank.protocol.messages import Thinking
from outflank.stats.samples import Samples
from outflank.store.damage import damaged, decoding
from outflank.store.database import Database
from outflank.store.rows import Evidence, Forfeit, Outline, Pairing, PlayedGame, StoredGame, Totals

_RESULTS = {Color.BLACK: 1, None: 0, Color.WHITE: -1}
# Long reads go in pages, so that a slow reader never holds up a running event.
_PAGE = 2000
_LAST = 2**63 - 1

Reshape: TypeAlias = Callable[[str | None, str, str], int | None]
"""From a game's start, its opening and its other moves to the shape that it counts as; None for its own."""


class Games:
    def __init__(self, database: Database, event: int) -> None:
        self._database, self._event = database, event

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        """`?1` is the event."""
        return self._database.query(sql, self._event, *parameters)

    def check_entrants(self, numbers: Iterable[object]) -> None:
        known = {number for (number,) in self._query("SELECT number FROM entrants WHERE event = ?1")}
        if unknown := set(numbers) - known:
            raise damaged(f"the games of event {self._event}", f"it has no agent {unknown.pop()!r}")

    def add(self, games: Sequence[StoredGame]) -> None:
        """A game that is already there is kept as it is, so storing twice counts once."""
        evidence = [(self._event, g.number, *astuple(g.played.evidence)) for g in games if g.played.evidence]
        rows = [self._row(game) for game in games]
        with self._database.transaction():
            self._database.write_many(
                f"INSERT INTO games VALUES (?{', ?' * 16}) ON CONFLICT DO NOTHING", rows
            )
            self._database.write_many(
                f"INSERT INTO forfeits VALUES (?{', ?' * 6}) ON CONFLICT DO NOTHING", evidence
            )

    def _row(self, game: StoredGame) -> tuple[Any, ...]:
        played = game.played
        return (
            *(self._event, game.number, game.black, game.white),
            *(_RESULTS[played.winner], played.margin, played.termination.value),
            shape_of(played.start, played.moves),
            *(played.black_moves, played.white_moves, played.black_seconds, played.white_seconds),
            time.time(),
            None if played.start == START else str(played.start),
            transcript(played.moves),
            struct.pack(f"<{len(played.times)}f", *played.times),
            msgspec.msgpack.encode(played.thinking) if played.thinking else None,
        )

    def read(self, first: int = 1, last: int = _LAST) -> Iterator[StoredGame]:
        while rows := self._query(
            "SELECT number, black, white, start, moves, shape, termination, result, margin, times, thinking, "
            "black_moves, white_moves, black_seconds, white_seconds, ended, "
            "reason, position, reply, legal_moves, traceback "
            "FROM games LEFT JOIN forfeits ON forfeits.event = ?1 AND game = number "
            "WHERE games.event = ?1 AND number BETWEEN ?2 AND ?3 ORDER BY number LIMIT ?4",
            *(first, last, _PAGE),
        ):
            self.check_entrants(player for row in rows for player in row[1:3])
            yield from map(_stored_game, rows)
            first = rows[-1][0] + 1

    def results(self) -> Iterator[tuple[int, int]]:
        """Each game's number and result, in order."""
        after = 0
        sql = "SELECT number, result FROM games WHERE event = ?1 AND number > ?2 ORDER BY number LIMIT ?3"
        while rows := self._query(sql, after, _PAGE):
            yield from rows
            after = rows[-1][0]

    def outcome_of(self, pairing: Pairing) -> tuple[int, int, int]:
        """The games played, the first agent's wins minus its losses, and its lead in discs. A forfeit counts as 64."""
        ((games, lead, discs),) = self._query(
            "SELECT COUNT(*), TOTAL(result * sign), TOTAL(COALESCE(margin, 64 * result) * sign) FROM "
            "(SELECT result, margin, 2 * (number % 2) - 1 AS sign FROM games "
            "WHERE event = ?1 AND number >= ?2 AND number < ?2 + ?3)",
            *(pairing.first_game, pairing.games),
        )
        return games, int(lead), int(discs)

    def outlines(self, every: int) -> list[Outline]:
        """One pair of games in `every`."""
        rows = self._query(
            "SELECT number, black, white, result, margin, termination, start, moves, shape FROM games "
            "WHERE event = ?1 AND (number - 1) / 2 % ?2 = 0 ORDER BY number",
            every,
        )
        for number, *_, start, moves, shape in rows:
            _checked_moves(number, start, moves, shape)
        return [Outline(*row[:-1]) for row in rows]

    def totals(self) -> list[Totals]:
        rows = self._query(
            "SELECT black, white, COUNT(*), SUM(result = 1), SUM(result = -1), COUNT(margin), "
            "COALESCE(SUM(margin), 0), SUM(black_moves), SUM(white_moves), SUM(black_seconds), SUM(white_seconds) "
            "FROM games WHERE event = ?1 GROUP BY black, white"
        )
        self.check_entrants(player for row in rows for player in row[:2])
        return [Totals(*row) for row in rows]

    def samples(self, last: int = _LAST) -> list[Samples]:
        """The colour-swapped pairs among games 1 to `last`, and the games whose twin is not there."""
        rows = self._query(
            "SELECT odd.black, odd.white, 2 - (even.result IS NULL), "
            "(odd.result + 1 + COALESCE(1 - even.result, 0)) / 2.0, COUNT(*) FROM games AS odd "
            "LEFT JOIN games AS even ON even.event = ?1 AND even.number = odd.number + 1 "
            "WHERE odd.event = ?1 AND odd.number % 2 = 1 AND odd.number <= ?2 GROUP BY 1, 2, 3, 4 "
            "UNION ALL "
            "SELECT white, black, 1, (1 - result) / 2.0, COUNT(*) FROM games AS even "
            "WHERE event = ?1 AND number % 2 = 0 AND number <= ?2 "
            "AND NOT EXISTS (SELECT 1 FROM games WHERE event = ?1 AND number = even.number - 1) GROUP BY 1, 2, 4",
            last,
        )
        return [Samples(*row) for row in rows]

    def distinct(self, reshape: Reshape | None = None) -> int:
        return int(
            self._query(f"SELECT COUNT(DISTINCT {self._shape(reshape)}) FROM games WHERE event = ?1")[0][0]
        )

    def repeats(self, reshape: Reshape | None = None) -> int:
        """Games that were played out and that the same agents, with the same colours, had played before."""
        ((repeats,),) = self._query(
            "SELECT TOTAL(again) FROM (SELECT COUNT(*) - 1 AS again FROM games "
            f"WHERE event = ?1 AND margin IS NOT NULL GROUP BY {self._shape(reshape)}, black, white)"
        )
        return int(repeats)

    def _shape(self, reshape: Reshape | None) -> str:
        """An SQL expression."""
        if reshape is None:
            return "shape"
        self._database.define_function("reshape", reshape)
        opening = "length(moves) - 2 * (black_moves + white_moves)"
        return f"COALESCE(reshape(start, substr(moves, 1, {opening}), substr(moves, {opening} + 1)), shape)"

    def forfeits(self) -> list[Forfeit]:
        """Resignations too."""
        rows = self._query(
            "SELECT game, CASE result WHEN 1 THEN white ELSE black END, termination, reason FROM forfeits "
            "CROSS JOIN games ON games.event = ?1 AND number = game WHERE forfeits.event = ?1 ORDER BY game"
        )
        with decoding("the forfeits"):
            return [
                Forfeit(game, loser, Termination(termination), reason)
                for game, loser, termination, reason in rows
            ]


def shape_of(start: Position, moves: bytes) -> int:
    """A hash that is equal for games that are the same up to symmetry."""
    return int.from_bytes(hashlib.blake2b(game_key(start, moves), digest_size=8).digest(), signed=True)


def _checked_moves(
    number: int, start_text: str | None, moves_text: str, shape: int
) -> tuple[Position, bytes]:
    """The stored shape serves as their checksum, which is far quicker than replaying them."""
    with decoding(f"the moves of game {number}"):
        start, moves = Position.parse(start_text) if start_text else START, squares_of(moves_text)
    if shape_of(start, moves) != shape:
        raise damaged(f"the moves of game {number}", "they are not those that were stored")
    return start, moves


def _stored_game(row: Any) -> StoredGame:
    number, black, white, start, moves, shape, termination, result, margin, times, thinking, *rest = row
    black_moves, white_moves, black_seconds, white_seconds, ended, *evidence = rest
    start, moves = _checked_moves(number, start, moves, shape)
    with decoding(f"game {number}"):
        played = PlayedGame(
            start=start,
            moves=moves,
            termination=Termination(termination),
            winner=winner_by(result),
            margin=None if margin is None else index(margin),
            black_moves=index(black_moves),
            white_moves=index(white_moves),
            black_seconds=float(black_seconds),
            white_seconds=float(white_seconds),
            times=list(struct.unpack(f"<{len(times) // 4}f", times)),
            thinking=msgspec.msgpack.decode(thinking, type=list[tuple[int, Thinking]]) if thinking else [],
            evidence=None if evidence[0] is None else Evidence(*evidence),
            ended=float(ended),
        )
    return StoredGame(number, black, white, played)
