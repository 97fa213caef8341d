"""Tables: each seats two agents, feeds them their pairing's games, and decides which results count."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from outflank.ladder.incidents import between_games
from outflank.ladder.processes.pool import Contestant, Pool
from outflank.ladder.schedule import Fixtures, Work
from outflank.ladder.settings import Settings
from outflank.rules import Termination
from outflank.server.referee import Referee
from outflank.server.state import LiveGame, Outcome, Seat
from outflank.store.rows import Incident, IncidentKind, StoredGame

# How many waiting pairings are compared for the processes that they could reuse.
_LOOKAHEAD = 64


@dataclass(eq=False)
class _Table:
    number: int
    """The lowest that was free when it opened."""
    work: Work
    contestants: list[Contestant]
    games: dict[int, LiveGame] = field(default_factory=dict)
    is_single: bool = False
    """Set while its one game has never shared the processes with another."""
    is_closing: bool = False
    """Set after a fault. It takes no more games, and closes once no agent is in `end_game`."""


class Tables:
    """Its owner calls `deal` to start games, and passes it each outcome and each failed process."""

    def __init__(
        self,
        referee: Referee,
        pool: Pool,
        fixtures: Fixtures,
        settings: Settings,
        note: Callable[[Incident], None],
    ) -> None:
        self._referee, self._pool, self._fixtures, self._note = referee, pool, fixtures, note
        self._most_tables, self._batch = settings.tables, settings.batch
        self._works: dict[Work, None] = {}
        self._tables: list[_Table] = []
        self._table_of: dict[Seat, _Table] = {}

    @property
    def is_done(self) -> bool:
        return not self._works and not self._tables

    def add(self, works: list[Work]) -> None:
        self._works.update(dict.fromkeys(works))

    def deal(self) -> None:
        """Start whatever can be started."""
        for table in list(self._tables):
            self._feed(table)
        while len(self._tables) < self._most_tables and (work := self._next_work()) is not None:
            number = min(set(range(self._most_tables)) - {table.number for table in self._tables})
            table = _Table(number, work, self._pool.acquire(list(work.players), number))
            work.tables += 1
            self._tables.append(table)
            self._table_of |= {contestant.seat: table for contestant in table.contestants}
            self._feed(table)

    def failed(self, process: Contestant) -> None:
        if not (failure := process.failure):
            return
        table = self._table_of.get(process.seat)
        is_between_games = table and not table.games and (process.has_played or process.seat.ends_owed)
        if table and (is_between_games or failure.hung_in_end_hook):
            self._note(between_games(process.entrant, failure))
            self._call_off(table, list(table.games.values()))
        self._referee.lost(process.seat, failure.reason, failure.output)

    def judge(self, outcome: Outcome) -> StoredGame | None:
        """The game to store, or None if it is void."""
        game, culprit = outcome.game, outcome.culprit
        table = self._table_of.get(game.black.seat)
        if table is None or table.games.pop(game.id, None) is None:
            return None
        if culprit and not self._stands(table, outcome, culprit):
            return None
        for contestant in table.contestants:
            contestant.has_played = True
        first, second = table.work.players
        number = game.fixture.number
        return StoredGame(number, *((first, second) if number % 2 else (second, first)), outcome.played)

    def _stands(self, table: _Table, outcome: Outcome, culprit: Seat) -> bool:
        """Clears the table after a forfeit, and says whether the forfeit counts."""
        game, played = outcome.game, outcome.played
        contestant = next(contestant for contestant in table.contestants if contestant.seat is culprit)
        reason = played.evidence.reason if played.evidence else ""
        was_ready = (game.black if game.black.seat is culprit else game.white).ready
        went_silent = contestant.failure is not None or played.termination is Termination.TIME
        void = [game, *table.games.values()]
        if not table.is_single:
            self._note(Incident(contestant.entrant, IncidentKind.IN_A_BATCH, game.fixture.number, reason))
        elif contestant.key is not None and contestant.has_played and went_silent and not was_ready:
            self._note(Incident(contestant.entrant, IncidentKind.BETWEEN_GAMES, None, reason))
        else:
            void = []
        self._call_off(table, void)
        contestant.must_restart = True
        if went_silent:  # or else it may first run its end_game
            self._pool.retire(contestant)
        return not void

    def _call_off(self, table: _Table, games: list[LiveGame]) -> None:
        """The games will be played again singly, at another table."""
        for game in games:
            self._referee.void(game)
            table.work.singly.append(game.fixture.number)
            self._works[table.work] = None
        table.games.clear()
        table.is_closing = True

    def _feed(self, table: _Table) -> None:
        work, pool = table.work, self._pool
        for contestant in table.contestants:
            if (error := contestant.seat.end_hook_error) and not contestant.has_shown_hook_error:
                contestant.has_shown_hook_error = True
                self._note(Incident(contestant.entrant, IncidentKind.END_HOOK_RAISED, None, error))
        if any(contestant.is_in_end_hook for contestant in table.contestants):
            return
        if table.is_closing:
            self._close(table)
        elif not work:
            self._works.pop(work, None)
            if not table.games:
                self._close(table)
        elif broken := next((contestant for contestant in table.contestants if contestant.failure), None):
            if not table.games:  # it forfeits a game that it cannot start
                self._open(table, work.singly.popleft() if work.singly else work.take_fresh())
                self.failed(broken)
        elif not all(map(pool.is_ready, table.contestants)):
            if not table.games and not all(c.key is not None or pool.is_ready(c) for c in table.contestants):
                self._close(table)  # others can play while a remote agent is away
        elif work.singly:
            if not table.games:
                self._open(table, work.singly.popleft(), alone=True)
        elif not (table.games and table.is_single):
            while work.fresh and len(table.games) < self._batch:
                self._open(table, work.take_fresh(), alone=self._batch == 1)

    def _open(self, table: _Table, number: int, *, alone: bool = True) -> None:
        seats = [contestant.seat for contestant in table.contestants]
        black, white = seats if number % 2 else seats[::-1]
        game = self._referee.open(self._fixtures.of(table.work.pairing, number), black, white)
        table.games[game.id], table.is_single = game, alone

    def _close(self, table: _Table) -> None:
        self._tables.remove(table)
        table.work.tables -= 1
        if not table.work:
            self._works.pop(table.work, None)
        for contestant in table.contestants:
            del self._table_of[contestant.seat]
            self._pool.release(contestant)

    def _next_work(self) -> Work | None:
        """A pairing that no table has, with processes to reuse; or else a share of one that has games to spare."""
        pool = self._pool
        possible = (
            work
            for work in self._works
            if len(work) > work.tables and all(map(pool.is_available, work.players))
        )
        idle = pool.idle_entrants()
        seated = {player for table in self._tables for player in table.work.players}

        def appeal(work: Work) -> tuple[int, int]:
            return -work.tables, sum((player in idle) - (player in seated) for player in work.players)

        return max(islice(possible, _LOOKAHEAD), key=appeal, default=None)
