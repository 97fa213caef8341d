"""An event's games: storing them, reading them back, and the sums that standings are computed from."""

import copy
import hashlib
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from operator import attrgetter, index
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import msgspec

from outflank.games.rules import Moves, Rules
from outflank.games.terms import Termination, Traits, last_seat, outcome_of
from outflank.results.game import (
    ChosenMove,
    Effort,
    Evidence,
    Explanation,
    Forfeit,
    Outline,
    PlayedGame,
    SeatResult,
    StoredGame,
    Thinking,
)
from outflank.results.totals import Scores, Totals, head_to_head, tallies
from outflank.stats.samples import Samples
from outflank.store.damage import damaged, decoding
from outflank.store.database import Database, as_json
from outflank.store.move_details import packed_thinking, packed_times, thinking_in, times_in
from outflank.store.rows import Lineup, Pairing, first_agents_half_points

if TYPE_CHECKING:
    from outflank.stats.finishes import Finishes

# Long reads go in pages, so that a slow reader never holds up a running event.
_PAGE = 2000
_LAST = 2**63 - 1
_OUTLINE = "number, players, places, scores, termination, start, moves, shape"
_IN_THE_PAIRINGS = (
    "pairings CROSS JOIN games ON games.event = ?1 AND number >= first_game AND number < first_game + pairings.games "
    "WHERE pairings.event = ?1"
)
_sums_of = attrgetter(*Effort.__slots__)
_numbers_in = msgspec.json.Decoder(tuple[int | float, ...]).decode
# Players and places have few different values in an event.
_whole_numbers_in = lru_cache(1 << 16)(msgspec.json.Decoder(tuple[int, ...]).decode)

Reshape: TypeAlias = Callable[[str | None, str, int], int | None]
"""From a game's set-up, its transcript and how many moves the agents chose, to the shape that it counts as.

None stands for its own.
"""


class Games:
    """Adds to and reads one event's games. Get it as `StoredEvent.games`. It never runs a game's own code."""

    def __init__(self, database: Database, event: int, rules: Rules, traits: Traits) -> None:
        self._database, self._event, self._rules = database, event, rules
        self._traits, self._seats = traits, traits.player_count
        self._may_gain_by_stopping = self._seats == 1 and not rules.score_only_grows
        self._narrowing = ""
        """Goes before each query, and puts a part of some tables in their place."""
        self._pairings_of: dict[int, list[int]] = defaultdict(list)
        self._known_entrants: set[object] = set()
        self._half_points = cache(lambda game, places: first_agents_half_points(game, self._by_seat(places)))

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        """`?1` is the event."""
        return self._database.query(self._narrowing + sql, self._event, *parameters)

    def of_entrants(self, entrants: Collection[int]) -> Self:
        """For reading only the games of these entrants, at a cost that does not grow with the rest of the event."""
        if not self._pairings_of:
            for row, lineup in self._query("SELECT rowid, lineup FROM pairings WHERE event = ?1"):
                for player in set(self._lineup(lineup)):
                    self._pairings_of[player].append(row)
        rows = ", ".join(str(row) for entrant in entrants for row in self._pairings_of[entrant])
        part, numbers = copy.copy(self), ", ".join(map(str, entrants))
        # The offset keeps SQLite from merging this into the query, which might then read every game.
        part._narrowing = (
            f"WITH pairings AS (SELECT * FROM main.pairings WHERE rowid IN ({rows})), "
            "games AS (SELECT played.* FROM pairings CROSS JOIN main.games AS played ON played.event = ?1 "
            "AND number >= first_game AND number < first_game + pairings.games LIMIT -1 OFFSET 0), "
            f"efforts AS (SELECT * FROM main.efforts WHERE event = ?1 AND entrant IN ({numbers})) "
        )
        return part

    def _each_seats(self, column: str) -> list[str]:
        """An SQL expression for each seat's value."""
        return [f"json_extract({column}, '$[{seat}]')" for seat in range(self._seats)]

    def _counted_scores(self) -> list[str]:
        """SQL expressions. With one player, a game that was given up counts no more than the worst finished one."""
        scores = self._each_seats("scores")
        if not self._may_gain_by_stopping:
            return scores
        (own,) = scores
        ((worst,),) = self._query(
            f"SELECT MIN({own}) FROM {'main.' * bool(self._narrowing)}games WHERE event = ?1 AND termination = 'normal'"
        )
        if worst is None:
            return scores
        with decoding("the scores"):
            return [f"CASE termination WHEN 'normal' THEN {own} ELSE MIN({own}, {float(worst)!r}) END"]

    def _lineup(self, text: str) -> tuple[int, ...]:
        try:
            numbers: tuple[int, ...] = _whole_numbers_in(text)
        except (TypeError, msgspec.MsgspecError) as error:
            raise damaged(f"the games of event {self._event}", error) from None
        return numbers

    def _by_seat(self, text: str) -> tuple[int, ...]:
        """Players or places."""
        if len(numbers := self._lineup(text)) != self._seats:
            raise damaged(f"the games of event {self._event}", f"one has {len(numbers)} seats")
        return numbers

    def check_entrants(self, numbers: Iterable[object]) -> None:
        """Raises unless the event has them all."""
        if unknown := set(numbers) - self._known_entrants:
            self._known_entrants |= {
                number for (number,) in self._query("SELECT number FROM entrants WHERE event = ?1")
            }
        if unknown := unknown - self._known_entrants:
            raise damaged(f"the games of event {self._event}", f"it has no agent {unknown.pop()!r}")

    def add(self, games: Sequence[StoredGame]) -> None:
        """A game that is already there is kept as it is, so storing twice counts once."""
        forfeits = [
            (self._event, game.number, e.reason, e.position, e.reply, e.legal_moves, e.traceback, e.exchanges)
            for game in games
            if (e := game.played.evidence)
        ]
        rows, database = [self._row(game) for game in games], self._database
        with database.transaction():
            ((last_row,),) = database.query("SELECT COALESCE(MAX(rowid), 0) FROM games")
            database.write_many(f"INSERT INTO games VALUES (?{', ?' * 16}) ON CONFLICT DO NOTHING", rows)
            database.write_many(
                f"INSERT INTO forfeits VALUES (?{', ?' * 7}) ON CONFLICT DO NOTHING", forfeits
            )
            by_number = {game.number: game for game in reversed(games)}
            new = database.query("SELECT number FROM games WHERE rowid > ?", last_row)
            self._add_efforts([by_number[number] for (number,) in new])
            if self._query("SELECT 1 FROM unfinished_moves WHERE event = ?1 LIMIT 1"):
                finished = [(self._event, game.number) for game in games]
                database.write_many("DELETE FROM unfinished_moves WHERE event = ? AND game = ?", finished)

    def save_moves(self, game: int, first: int, moves: Sequence[ChosenMove]) -> None:
        """Of an unfinished game. `first` is how many of its chosen moves came before these."""
        self._database.write_many(
            "INSERT OR REPLACE INTO unfinished_moves VALUES (?, ?, ?, ?)",
            [(self._event, game, at, msgspec.msgpack.encode(move)) for at, move in enumerate(moves, first)],
        )

    def unfinished(self) -> dict[int, list[ChosenMove]]:
        """By the number of the game."""
        games = defaultdict(list)
        rows = self._query("SELECT game, move FROM unfinished_moves WHERE event = ?1 ORDER BY game, number")
        with decoding("the unfinished games"):
            for game, move in rows:
                games[game].append(msgspec.msgpack.decode(move, type=ChosenMove))
        return dict(games)

    def _add_efforts(self, games: list[StoredGame]) -> None:
        self._database.write_many(
            f"INSERT INTO efforts VALUES (?{', ?' * 9}) ON CONFLICT (event, entrant) DO UPDATE SET "
            "games = games + excluded.games, longest = MAX(longest, excluded.longest), "
            "depths = depths + excluded.depths, depth_moves = depth_moves + excluded.depth_moves, "
            "nodes = nodes + excluded.nodes, node_seconds = node_seconds + excluded.node_seconds, "
            "tokens = tokens + excluded.tokens, illegal_answers = illegal_answers + excluded.illegal_answers",
            [
                (self._event, entrant, *_sums_of(effort))
                for game in games
                for entrant, effort in zip(game.players, game.played.efforts, strict=False)
            ],
        )

    def efforts(self) -> dict[int, Effort]:
        """By entrant. They leave out any games that the first release stored."""
        rows = self._query("SELECT * FROM efforts WHERE event = ?1")
        with decoding("the sums over the agents' moves"):
            return {
                entrant: Effort(*msgspec.convert(sums, tuple[int, float, float, int, float, float, int, int]))
                for _, entrant, *sums in rows
            }

    def _row(self, game: StoredGame) -> tuple[Any, ...]:
        played = game.played
        places, scores, moves, seconds = zip(*played.seats, strict=True)
        return (
            *(self._event, game.number, as_json(game.players), as_json(places)),
            None if None in scores else as_json(list(map(_whole_if_it_is, scores))),
            *(as_json(moves), as_json(seconds), played.termination.value),
            shape_of(self._rules, played.set_up, played.moves),
            as_json(played.figures) if played.figures else None,
            *(time.time(), played.referee_moves, played.set_up, self._rules.transcript(played.moves)),
            *(
                packed_times(played.times),
                packed_thinking(played.thinking),
                packed_thinking(played.explanations),
            ),
        )

    def read(self, first: int = 1, last: int | None = None) -> Iterator[StoredGame]:
        """In the order of their numbers. They come from the file's own table, even in a mirror."""
        while rows := self._query(
            f"SELECT {_OUTLINE}, chosen_moves, seconds, referee_moves, figures, times, thinking, explanations, ended, "
            "reason, position, reply, legal_moves, traceback, exchanges "
            "FROM main.games LEFT JOIN forfeits ON forfeits.event = ?1 AND game = number "
            "WHERE games.event = ?1 AND number BETWEEN ?2 AND ?3 ORDER BY number LIMIT ?4",
            *(first, _LAST if last is None else last, _PAGE),
        ):
            self.check_entrants(player for row in rows for player in self._by_seat(row[1]))
            yield from map(self._stored_game, rows)
            first = rows[-1][0] + 1

    def _stored_game(self, row: Any) -> StoredGame:
        number, players, places, scores, termination, set_up, transcript, shape, *rest = row
        chosen, seconds, referee_moves, figures, times, thinking, explanations, ended, *evidence = rest
        moves = _checked_moves(self._rules, number, set_up, transcript, shape)
        with decoding(f"game {number}"):
            scores = _numbers_in(scores) if scores else [None] * self._seats
            by_seat = zip(
                self._by_seat(places), scores, _whole_numbers_in(chosen), _numbers_in(seconds), strict=True
            )
            seats = [SeatResult(*values) for values in by_seat]
            played = PlayedGame(
                set_up=set_up,
                moves=moves,
                termination=Termination(termination),
                seats=seats,
                referee_moves=index(referee_moves),
                figures=msgspec.json.decode(figures, type=dict[str, int | float]) if figures else {},
                times=times_in(times, sum(seat.moves for seat in seats)),
                thinking=thinking_in(thinking, Thinking),
                explanations=thinking_in(explanations, Explanation),
                evidence=None if evidence[0] is None else Evidence(*evidence),
                ended=float(ended),
            )
        return StoredGame(number, self._by_seat(players), played)

    def results(self) -> Iterator[tuple[int, int]]:
        """Each game's number and the half points of its pairing's first agent, in order."""
        for rows in self._pages("places"):
            yield from ((number, self._half_points(number % 2, places)) for number, places in rows)

    def outcome_of(self, pairing: Pairing) -> tuple[tuple[int, int, int], float]:
        """The first agent's wins, draws and losses so far, and the sum of its margins."""
        span = pairing.first_game, pairing.first_game + pairing.games - 1
        totals = self.totals(*span)
        ((widest,),) = self._query(
            "SELECT MAX(ABS(json_extract(scores, '$[0]'))) FROM games WHERE event = ?1 AND number BETWEEN ?2 AND ?3",
            *span,
        )
        own = tallies(totals)[pairing.first]
        lead_by_forfeit = sum(
            (group.games - group.scored) * outcome_of(group.places, group.players.index(pairing.first))
            for group in totals
        )
        forfeit_margin = self._rules.forfeit_margin or widest or 1
        return (own.wins, own.draws, own.losses), own.score + lead_by_forfeit * forfeit_margin

    def outlines(self, every: int, entrant: int | None = None, also: Iterable[int] = ()) -> list[Outline]:
        """One group of games in `every`, of the event or of one entrant, and `also` the games with these numbers."""
        if entrant is None:
            source, chosen = "games WHERE event = ?1", [every]
        else:
            source, chosen = (
                f"{_IN_THE_PAIRINGS} AND ?3 IN (SELECT value FROM json_each(lineup))",
                [every, entrant],
            )
        rows = self._query(
            f"SELECT {_OUTLINE} FROM {source} AND (number - 1) / {max(2, self._seats)} % ?2 = 0", *chosen
        )
        sampled = list(map(self._outline, rows))
        more = map(self.outline, set(also) - {game.number for game in sampled})
        return sorted([*sampled, *filter(None, more)], key=lambda game: game.number)

    def outline(self, number: int) -> Outline | None:
        rows = self._query(f"SELECT {_OUTLINE} FROM games WHERE event = ?1 AND number = ?2", number)
        return self._outline(rows[0]) if rows else None

    def _outline(self, row: Any) -> Outline:
        number, players, places, scores, termination, start, moves, shape = row
        _checked_moves(self._rules, number, start, moves, shape)
        with decoding(f"game {number}"):
            scores, ending = _numbers_in(scores) if scores else None, Termination(termination)
            margin = scores[0] if scores else None
        return Outline(
            number, self._by_seat(players), self._by_seat(places), margin, ending, start, moves, scores
        )

    def is_secret(self, number: int) -> bool:
        """Whether the game has hidden information, and another game on its deal has yet to end."""
        if not self._traits.is_hidden:
            return False
        first = number - (number - 1) % self._seats
        sql = "SELECT COUNT(*) FROM main.games WHERE event = ?1 AND number >= ?2 AND number < ?3"
        return bool(self._query(sql, first, first + self._seats)[0][0] < self._seats)

    def are_ranked_by_score(self) -> bool:
        """Whether the game has one player, or has given all its players the same score every time."""
        if self._seats == 1 or not self._traits.has_own_scores:
            return self._seats == 1
        scored = (
            f"SELECT 1 FROM {'main.' * bool(self._narrowing)}games WHERE event = ?1 AND scores IS NOT NULL"
        )
        sql = f"SELECT EXISTS ({scored}) AND NOT EXISTS ({scored} AND places != ?2)"
        return bool(self._query(sql, as_json([1] * self._seats))[0][0])

    def finishes(self) -> "Finishes":
        from outflank.stats.finishes import Finishes  # games with colours do without NumPy here

        columns = ", ".join(
            value for name in ("players", "places", "scores") for value in self._each_seats(name)
        )
        with decoding(f"the games of event {self._event}"):
            return Finishes.of(self._pages(columns), self._seats)

    def _pages(self, columns: str, *parameters: object) -> Iterator[list[Any]]:
        """Rows of each game's number and these columns, in order. The parameters count from `?4`."""
        after, sql = (
            0,
            f"SELECT number, {columns} FROM games WHERE event = ?1 AND number > ?2 ORDER BY number LIMIT ?3",
        )
        while rows := self._query(sql, after, _PAGE, *parameters):
            yield rows
            after = rows[-1][0]

    def result_pages(self, terminations: Sequence[str]) -> Iterator[list[tuple[Any, ...]]]:
        """Each game's number, each seat's player, each seat's place, margin, counted margin, ending and time."""
        cases = " ".join(f"WHEN ?{at + 4} THEN {at}" for at in range(len(terminations)))
        seats = ", ".join([*self._each_seats("players"), *self._each_seats("places")])
        scores = f"json_extract(scores, '$[0]'), {self._counted_scores()[0]}"
        return self._pages(f"{seats}, {scores}, CASE termination {cases} END, ended", *map(str, terminations))

    def totals(self, first: int = 1, last: int = _LAST) -> list[Totals]:
        """Of the games with these numbers."""
        columns = (self._counted_scores(), self._each_seats("chosen_moves"), self._each_seats("seconds"))
        sums = ", ".join(f"COALESCE(SUM({value}), 0)" for column in columns for value in column)
        rows = self._query(
            f"SELECT players, places, COUNT(*), COUNT(scores), SUM(termination != 'normal'), {sums} FROM games "
            "WHERE event = ?1 AND number BETWEEN ?2 AND ?3 GROUP BY players, places",
            *(first, last),
        )
        seats, totals = self._seats, []
        for row in rows:
            scores, moves, seconds = row[5 : 5 + seats], row[5 + seats : -seats], row[-seats:]
            players, places, games, scored, given_up = row[:5]
            seating = self._by_seat(players), self._by_seat(places)
            totals.append(Totals(*seating, games, scored, given_up, scores, moves, seconds))
        self.check_entrants(player for group in totals for player in group.players)
        return totals

    def scores(self) -> list[Scores]:
        """For a game of one player."""
        rows = self._query(
            "SELECT players, COUNT(*), mean, TOTAL((score - mean) * (score - mean)) FROM "
            "(SELECT players, score, AVG(score) OVER (PARTITION BY players) AS mean FROM "
            f"(SELECT players, {self._counted_scores()[0]} AS score FROM games WHERE event = ?1)) GROUP BY players"
        )
        return [Scores(self._by_seat(players)[0], *sums) for players, *sums in rows]

    def scores_by_seed(self) -> list[tuple[Lineup, int, float, bool]]:
        """Where all score alike: a game's pairing, its place among that one's games, its score, and whether it is lost.

        A game is lost if it was given up, and might have scored less had it been finished.
        """
        rows = self._query(
            f"SELECT lineup, number - first_game, {self._counted_scores()[0]}, ?2 AND termination != 'normal' "
            f"FROM {_IN_THE_PAIRINGS}",
            self._may_gain_by_stopping or self._seats > 1,
        )
        return [(self._lineup(lineup), place, score, is_lost) for lineup, place, score, is_lost in rows]

    def figure_counts(self, name: str) -> list[tuple[tuple[int, ...], Any, int]]:
        """Some players, a value of one of the game's own figures, and in how many of their games it had that value."""
        rows = self._query(
            "SELECT players, json_extract(figures, ?2) AS value, COUNT(*) FROM games "
            "WHERE event = ?1 AND value IS NOT NULL GROUP BY players, value",
            f"$.{name}",
        )
        return [(self._by_seat(players), value, games) for players, value, games in rows]

    def count(self) -> int:
        return int(self._query("SELECT COUNT(*) FROM games WHERE event = ?1")[0][0])

    def total_moves(self) -> int:
        """Those that the agents chose."""
        return int(self._query(f"SELECT TOTAL({self._chosen_moves()}) FROM games WHERE event = ?1")[0][0])

    def _chosen_moves(self) -> str:
        return " + ".join(self._each_seats("chosen_moves"))

    def samples(self, last: int = _LAST) -> list[Samples]:
        """The pairs among games 1 to `last` of a game for two, and the games whose twin is not there.

        The first agent of each is the one with the first seat in the odd game. With more players there is one
        sample for each two agents, which sums up which of them came first.
        """
        if self._seats > 2:
            met = head_to_head(self.totals(1, last)).items()
            return [
                Samples(a, b, sum(record), record[0] + record[1] / 2, 1) for (a, b), record in met if a < b
            ]
        pairs = self._query(
            "SELECT odd.players, odd.places, even.places, COUNT(*) FROM games AS odd "
            "LEFT JOIN games AS even ON even.event = ?1 AND even.number = odd.number + 1 "
            "WHERE odd.event = ?1 AND odd.number % 2 = 1 AND odd.number <= ?2 GROUP BY 1, 2, 3",
            last,
        )
        even_alone = self._query(
            "SELECT players, NULL, places, COUNT(*) FROM games AS even "
            "WHERE event = ?1 AND number % 2 = 0 AND number <= ?2 "
            "AND NOT EXISTS (SELECT 1 FROM games WHERE event = ?1 AND number = even.number - 1) GROUP BY 1, 3",
            last,
        )
        counts = Counter[tuple[int, int, int, float]]()
        for players, odd, even, times in pairs + even_alone:
            first, second = self._by_seat(players)[:: 1 if odd else -1]
            half_points = [
                self._half_points(game, places) for game, places in ((1, odd), (2, even)) if places
            ]
            counts[first, second, len(half_points), sum(half_points) / 2] += times
        return [Samples(*sample, times) for sample, times in sorted(counts.items())]

    def distinct(self, reshape: Reshape | None = None) -> int:
        """How many different games there are."""
        return int(
            self._query(f"SELECT COUNT(DISTINCT {self._shape(reshape)}) FROM games WHERE event = ?1")[0][0]
        )

    def repeats(self, reshape: Reshape | None = None) -> int:
        """Games that were played out and that the same agents, in the same seats, had played before."""
        ((repeats,),) = self._query(
            "SELECT TOTAL(again) FROM (SELECT COUNT(*) - 1 AS again FROM games "
            f"WHERE event = ?1 AND scores IS NOT NULL GROUP BY {self._shape(reshape)}, players)"
        )
        return int(repeats)

    def _shape(self, reshape: Reshape | None) -> str:
        """An SQL expression."""
        if reshape is None:
            return "shape"
        self._database.define_function("reshape", reshape)
        return f"COALESCE(reshape(start, moves, {self._chosen_moves()}), shape)"

    def forfeits(self) -> list[Forfeit]:
        """Resignations too."""
        rows = self._query(
            "SELECT game, players, places, termination, reason FROM forfeits "
            "CROSS JOIN games ON games.event = ?1 AND number = game WHERE forfeits.event = ?1 ORDER BY game"
        )
        with decoding("the forfeits"):
            return [
                Forfeit(
                    game,
                    self._by_seat(players)[last_seat(self._by_seat(places))],
                    Termination(ending),
                    reason,
                )
                for game, players, places, ending, reason in rows
            ]


def _whole_if_it_is(score: float) -> float:
    """So that a game which counts in floats is said to be won by 6, and not by 6.0."""
    return int(score) if score == int(score) and abs(score) < 2**53 else score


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
