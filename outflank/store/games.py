"""An event's games: storing them, reading them back, and the sums that standings are computed from."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import index
from typing import Any, TypeAlias

import msgspec

from outflank.games.rules import Moves, Rules
from outflank.games.terms import Color, Termination, winner_by
from outflank.stats.samples import Samples
from outflank.store.damage import damaged, decoding
from outflank.store.database import Database
from outflank.store.move_details import packed_thinking, packed_times, thinking_in, times_in
from outflank.store.rows import (
    Effort,
    Evidence,
    Forfeit,
    Outline,
    Pairing,
    PlayedGame,
    Scores,
    StoredGame,
    Totals,
)

_RESULTS = {Color.BLACK: 1, None: 0, Color.WHITE: -1}
# Long reads go in pages, so that a slow reader never holds up a running event.
_PAGE = 2000
_LAST = 2**63 - 1
_OUTLINE = "number, black, white, result, margin, termination, start, moves, shape"

Reshape: TypeAlias = Callable[[str | None, str, int], int | None]
"""From a game's set-up, its transcript and how many moves the agents chose, to the shape that it counts as.

None stands for its own.
"""


class Games:
    """Adds to and reads one event's games. Get it as `StoredEvent.games`. It never runs a game's own code."""

    def __init__(self, database: Database, event: int, rules: Rules, player_count: int) -> None:
        self._database, self._event, self._rules = database, event, rules
        self._may_gain_by_stopping = player_count == 1 and not rules.score_only_grows

    def _counted_margin(self) -> str:
        """An SQL expression. With one player, a game that was given up counts no more than the worst finished one."""
        if not self._may_gain_by_stopping:
            return "margin"
        ((worst,),) = self._query("SELECT MIN(margin) FROM games WHERE event = ?1 AND termination = 'normal'")
        if worst is None:
            return "margin"
        with decoding("the scores"):
            return f"CASE termination WHEN 'normal' THEN margin ELSE MIN(margin, {float(worst)!r}) END"

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        """`?1` is the event."""
        return self._database.query(sql, self._event, *parameters)

    def check_entrants(self, numbers: Iterable[object]) -> None:
        known = {number for (number,) in self._query("SELECT number FROM entrants WHERE event = ?1")}
        if unknown := set(numbers) - known:
            raise damaged(f"the games of event {self._event}", f"it has no agent {unknown.pop()!r}")

    def add(self, games: Sequence[StoredGame]) -> None:
        """A game that is already there is kept as it is, so storing twice counts once."""
        evidence = {game.number: game.played.evidence for game in games if game.played.evidence}
        forfeits = [
            (self._event, number, e.reason, e.position, e.reply, e.legal_moves, e.traceback)
            for number, e in evidence.items()
        ]
        rows = [self._row(game) for game in games]
        with self._database.transaction():
            ((last_row,),) = self._database.query("SELECT COALESCE(MAX(rowid), 0) FROM games")
            self._database.write_many(
                f"INSERT INTO games VALUES (?{', ?' * 16}) ON CONFLICT DO NOTHING", rows
            )
            self._database.write_many(
                f"INSERT INTO forfeits VALUES (?{', ?' * 6}) ON CONFLICT DO NOTHING", forfeits
            )
            if exchanges := {number: e.exchanges for number, e in evidence.items() if e.exchanges}:
                self._database.run_script("exchanges.sql")
                self._add_to("exchanges", exchanges)
            by_number = {game.number: game for game in reversed(games)}
            new = self._database.query("SELECT number FROM games WHERE rowid > ?", last_row)
            self._add_efforts([by_number[number] for (number,) in new])
            self._add_to("chance_moves", {game.number: game.played.chance_moves for game in games})
            self._add_to("largest_tiles", {game.number: game.played.largest_tile for game in games})

    def _add_efforts(self, games: list[StoredGame]) -> None:
        rows = [
            (self._event, entrant, e.games, e.longest, e.depths, e.depth_moves, e.nodes, e.node_seconds)
            for game in games
            for entrant, e in zip((game.black, game.white), game.played.efforts, strict=False)
        ]
        if rows:
            self._database.run_script("efforts.sql")
            self._database.write_many(
                f"INSERT INTO efforts VALUES (?{', ?' * 7}) ON CONFLICT (event, entrant) DO UPDATE SET "
                "games = games + excluded.games, longest = MAX(longest, excluded.longest), "
                "depths = depths + excluded.depths, depth_moves = depth_moves + excluded.depth_moves, "
                "nodes = nodes + excluded.nodes, node_seconds = node_seconds + excluded.node_seconds",
                rows,
            )

    def efforts(self) -> dict[int, Effort]:
        """By entrant. They leave out any games that the first release stored."""
        if not self._database.has_table("efforts"):
            return {}
        rows = self._query("SELECT * FROM efforts WHERE event = ?1")
        with decoding("the sums over the agents' moves"):
            return {
                entrant: Effort(*msgspec.convert(sums, tuple[int, float, float, int, float, float]))
                for _, entrant, *sums in rows
            }

    def _add_to(self, table: str, values: Mapping[int, int | str | None]) -> None:
        """A table of one value for a game, which is made only when it is first needed."""
        if rows := [(self._event, game, value) for game, value in values.items() if value]:
            self._database.write_many(f"INSERT INTO {table} VALUES (?, ?, ?) ON CONFLICT DO NOTHING", rows)

    def _row(self, game: StoredGame) -> tuple[Any, ...]:
        played = game.played
        return (
            *(self._event, game.number, game.black, game.white),
            *(_RESULTS[played.winner], played.margin, played.termination.value),
            shape_of(self._rules, played.set_up, played.moves),
            *(played.black_moves, played.white_moves, played.black_seconds, played.white_seconds),
            time.time(),
            played.set_up,
            self._rules.transcript(played.moves),
            packed_times(played.times),
            packed_thinking(played.thinking),
        )

    def read(self, first: int = 1, last: int | None = None) -> Iterator[StoredGame]:
        """From the file's own table, even in a mirror."""
        while rows := self._query(
            "SELECT number, black, white, start, moves, shape, termination, result, margin, times, thinking, "
            "black_moves, white_moves, black_seconds, white_seconds, ended, "
            "reason, position, reply, legal_moves, traceback "
            "FROM main.games LEFT JOIN forfeits ON forfeits.event = ?1 AND game = number "
            "WHERE games.event = ?1 AND number BETWEEN ?2 AND ?3 ORDER BY number LIMIT ?4",
            *(first, _LAST if last is None else last, _PAGE),
        ):
            self.check_entrants(player for row in rows for player in row[1:3])
            drawn = self._values_in("chance_moves", rows[0][0], rows[-1][0])
            tiles = self._values_in("largest_tiles", rows[0][0], rows[-1][0])
            exchanges = self._values_in("exchanges", rows[0][0], rows[-1][0])
            for row in rows:
                number = row[0]
                yield _stored_game(
                    self._rules, (*row, exchanges.get(number, "")), drawn.get(number, 0), tiles.get(number)
                )
            first = rows[-1][0] + 1

    def _values_in(self, table: str, first: int, last: int) -> dict[int, Any]:
        if not self._database.has_table(table):
            return {}
        rows = self._query(f"SELECT * FROM {table} WHERE event = ?1 AND game BETWEEN ?2 AND ?3", first, last)
        return {game: value for _, game, value in rows}

    def results(self) -> Iterator[tuple[int, int]]:
        """Each game's number and result (1 if Black won), in order."""
        after = 0
        sql = "SELECT number, result FROM games WHERE event = ?1 AND number > ?2 ORDER BY number LIMIT ?3"
        while rows := self._query(sql, after, _PAGE):
            yield from rows
            after = rows[-1][0]

    def outcome_of(self, pairing: Pairing) -> tuple[tuple[int, int, int], float]:
        """The first agent's wins, draws and losses so far, and the sum of its margins."""
        ((games, wins, losses, margins, lead_by_forfeit, widest),) = self._query(
            "SELECT COUNT(*), TOTAL(result * sign = 1), TOTAL(result * sign = -1), TOTAL(margin * sign), "
            "TOTAL(result * sign * (margin IS NULL)), MAX(ABS(margin)) FROM "
            "(SELECT result, margin, CASE black WHEN ?4 THEN 1 ELSE -1 END AS sign FROM games "
            "WHERE event = ?1 AND number >= ?2 AND number < ?2 + ?3)",
            *(pairing.first_game, pairing.games, pairing.first),
        )
        forfeit_margin = self._rules.forfeit_margin or widest or 1
        counts = int(wins), int(games - wins - losses), int(losses)
        return counts, margins + lead_by_forfeit * forfeit_margin

    def outlines(self, every: int, entrant: int | None = None, also: Iterable[int] = ()) -> list[Outline]:
        """One pair of games in `every`, of the event or of one entrant, and `also` the games with these numbers."""
        columns = _OUTLINE
        if entrant is None:
            sql = (
                f"SELECT {columns} FROM games WHERE event = ?1 AND (number - 1) / 2 % ?2 = 0 ORDER BY number"
            )
            rows = self._query(sql, every)
        else:
            rows = self._query(
                f"SELECT {columns} FROM pairings CROSS JOIN games ON games.event = ?1 AND number >= first_game "
                "AND number < first_game + pairings.games WHERE pairings.event = ?1 AND ?3 IN (first, second) "
                "AND (number - 1) / 2 % ?2 = 0 ORDER BY number",
                *(every, entrant),
            )
        sampled = list(map(self._outline, rows))
        more = map(self.outline, set(also) - {game.number for game in sampled})
        return sorted([*sampled, *filter(None, more)], key=lambda game: game.number)

    def outline(self, number: int) -> Outline | None:
        rows = self._query(f"SELECT {_OUTLINE} FROM games WHERE event = ?1 AND number = ?2", number)
        return self._outline(rows[0]) if rows else None

    def _outline(self, row: Any) -> Outline:
        number, *_, termination, start, moves, shape = row
        _checked_moves(self._rules, number, start, moves, shape)
        with decoding(f"game {number}"):
            Termination(termination)
        return Outline(*row[:-1])

    def result_pages(self, terminations: Sequence[str]) -> Iterator[list[tuple[Any, ...]]]:
        """Each game's number, players, result, margin, counted margin, place in `terminations`, and time of ending."""
        places = " ".join(f"WHEN ?{at + 4} THEN {at}" for at in range(len(terminations)))
        sql = (
            f"SELECT number, black, white, result, margin, {self._counted_margin()}, "
            f"CASE termination {places} END, ended FROM games "
            "WHERE event = ?1 AND number > ?2 ORDER BY number LIMIT ?3"
        )
        after = 0
        while rows := self._query(sql, after, _PAGE, *map(str, terminations)):
            yield rows
            after = rows[-1][0]

    def totals(self) -> list[Totals]:
        rows = self._query(
            "SELECT black, white, COUNT(*), SUM(result = 1), SUM(result = -1), COUNT(margin), "
            f"COALESCE(SUM({self._counted_margin()}), 0), SUM(black_moves), SUM(white_moves), "
            "SUM(black_seconds), SUM(white_seconds), SUM(termination != 'normal') "
            "FROM games WHERE event = ?1 GROUP BY black, white"
        )
        self.check_entrants(player for row in rows for player in row[:2])
        return [Totals(*row) for row in rows]

    def scores(self) -> list[Scores]:
        """For a game of one player."""
        rows = self._query(
            "SELECT black, COUNT(*), mean, TOTAL((score - mean) * (score - mean)) FROM "
            "(SELECT black, score, AVG(score) OVER (PARTITION BY black) AS mean FROM "
            f"(SELECT black, {self._counted_margin()} AS score FROM games WHERE event = ?1)) GROUP BY black"
        )
        return [Scores(*row) for row in rows]

    def scores_by_seed(self) -> list[tuple[int, int, float, bool]]:
        """For a game of one player: the agent, the game's place among that agent's, its score, and whether it is lost.

        A game is lost if it was given up, and might have scored less had it been finished.
        """
        return self._query(
            f"SELECT black, number - first_game, {self._counted_margin()}, ?2 AND termination != 'normal' "
            "FROM pairings CROSS JOIN games ON games.event = ?1 "
            "AND number >= first_game AND number < first_game + pairings.games WHERE pairings.event = ?1",
            self._may_gain_by_stopping,
        )

    def largest_tiles(self) -> list[tuple[int, int, int]]:
        """An agent, a tile, and in how many of its games that was the largest."""
        return self._query(
            "SELECT black, tile, COUNT(*) FROM largest_tiles CROSS JOIN games ON games.event = ?1 AND number = game "
            "WHERE largest_tiles.event = ?1 GROUP BY black, tile"
        )

    def count(self) -> int:
        return int(self._query("SELECT COUNT(*) FROM games WHERE event = ?1")[0][0])

    def total_moves(self) -> int:
        """Those that the agents chose."""
        return int(self._query("SELECT TOTAL(black_moves + white_moves) FROM games WHERE event = ?1")[0][0])

    def samples(self, last: int = _LAST) -> list[Samples]:
        """The colour-swapped pairs among games 1 to `last`, and the games whose twin is not there.

        The first agent of each is Black in the odd game, as `first_agents_color` says.
        """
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
        return "COALESCE(reshape(start, moves, black_moves + white_moves), shape)"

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


def shape_of(rules: Rules, set_up: str | None, moves: Moves) -> int:
    """A hash that is equal for games that count as the same."""
    return int.from_bytes(hashlib.blake2b(rules.game_key(set_up, moves), digest_size=8).digest(), signed=True)


def _checked_moves(rules: Rules, number: int, set_up: str | None, transcript: str, shape: int) -> Moves:
    """The stored shape serves as their checksum, which is far quicker than replaying them."""
    with decoding(f"the moves of game {number}"):
        moves = rules.moves_of(transcript)
        is_intact = shape_of(rules, set_up, moves) == shape
    if not is_intact:
        raise damaged(f"the moves of game {number}", "they are not those that were stored")
    return moves


def _stored_game(rules: Rules, row: Any, chance_moves: int, largest_tile: int | None) -> StoredGame:
    number, black, white, set_up, transcript, shape, termination, result, margin, times, thinking, *rest = row
    black_moves, white_moves, black_seconds, white_seconds, ended, *evidence = rest
    moves = _checked_moves(rules, number, set_up, transcript, shape)
    with decoding(f"game {number}"):
        played = PlayedGame(
            set_up=set_up,
            moves=moves,
            chance_moves=index(chance_moves),
            largest_tile=largest_tile,
            termination=Termination(termination),
            winner=winner_by(result),
            margin=margin if margin is None or isinstance(margin, float) else index(margin),
            black_moves=index(black_moves),
            white_moves=index(white_moves),
            black_seconds=float(black_seconds),
            white_seconds=float(white_seconds),
            times=times_in(times, black_moves + white_moves),
            thinking=thinking_in(thinking),
            evidence=None if evidence[0] is None else Evidence(*evidence),
            ended=float(ended),
        )
    return StoredGame(number, black, white, played)
