"""Starting games at tables, and deciding which results count. A table seats the agents of one pairing."""

import logging
import operator
import secrets
from dataclasses import dataclass, field
from itertools import islice

from outflank.agents.registry import PARALLEL_GAMES
from outflank.event.entrants import is_any_timed
from outflank.event.schedule import PendingPairing
from outflank.event.settings import Settings
from outflank.execution.executor import ResultSink
from outflank.execution.incidents import between_games
from outflank.execution.processes.pool import AgentSlot, Pool
from outflank.games.terms import Termination
from outflank.results.game import StoredGame
from outflank.server.referee import Referee
from outflank.server.seats import LiveGame, Outcome, ScheduledGame, Seat
from outflank.server.services import chosen_moves, is_paid_for
from outflank.store.rows import Incident, IncidentKind

# How many waiting pairings are compared for the processes that they could reuse.
_LOOKAHEAD = 64

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Table:
    number: int
    """The lowest that was free when it opened."""
    pending: PendingPairing
    slots: list[AgentSlot]
    games: dict[int, LiveGame] = field(default_factory=dict)
    is_single: bool = False
    """Set while its one game has never shared the processes with another."""
    is_closing: bool = False
    """Set after a fault. It takes no more games, and closes once no agent is in `end_game`."""


class Dispatcher:
    """Holds the unfinished pairings and the tables that play them.

    Its owner calls `start_games` whenever something has changed, and passes each outcome to `judge` and each failed
    process to `failed`.
    """

    def __init__(self, referee: Referee, pool: Pool, settings: Settings, sink: ResultSink) -> None:
        self._referee, self._pool, self._schedule = referee, pool, sink.schedule
        self._note, self._keep = sink.note, sink.keep
        self._most_tables, self._settings = settings.tables, settings
        self._unfinished: dict[PendingPairing, None] = {}
        self._tables: list[_Table] = []
        self._table_of: dict[Seat, _Table] = {}
        self._called_off: dict[int, LiveGame] = {}
        """By number, the void games whose moves stand, so that no agent escapes a position by failing."""
        self._continued: dict[int, ScheduledGame] = {}
        """By number, those of them whose replay went another way, and which go on from where they stopped."""

    @property
    def is_done(self) -> bool:
        return not self._unfinished and not self._tables

    def add(self, unfinished: list[PendingPairing]) -> None:
        self._unfinished.update(dict.fromkeys(unfinished))

    def start_games(self) -> None:
        """Start whatever can be started."""
        for table in list(self._tables):
            self._serve(table)
        while len(self._tables) < self._most_tables and (pending := self._next_pairing()) is not None:
            number = min(set(range(self._most_tables)) - {table.number for table in self._tables})
            table = _Table(number, pending, self._processes_for(pending, number))
            log.info("table %d seats %r", number, [slot.seat.name for slot in table.slots])
            pending.tables += 1
            self._tables.append(table)
            self._table_of |= {slot.seat: table for slot in table.slots}
            self._serve(table)
        if not self._tables:  # the owner may have taken games out
            self._unfinished = {pending: None for pending in self._unfinished if pending}

    def _processes_for(self, pending: PendingPairing, table: int) -> list[AgentSlot]:
        """None of them has played these deals in another seat, or against others."""
        deals = self._schedule.deals_of(pending)
        slots = self._pool.acquire(
            list(pending.players), table, lambda slot: slot.deals.get(deals, pending) is pending
        )
        for slot in slots if deals else ():
            slot.deals[deals] = pending
        return slots

    def failed(self, process: AgentSlot) -> None:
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
        table = self._table_of.get(game.sides[0].seat)
        if table is None or table.games.pop(game.id, None) is None:
            return None
        if culprit and not self._stands(table, outcome, culprit):
            return None
        number = game.scheduled.number
        if (earlier := self._called_off.pop(number, None)) and not _repeats(outcome, earlier):
            self._continued[number] = _continuation(earlier)
            self._replay(table, game)
            return None
        self._continued.pop(number, None)
        for slot in table.slots:
            slot.has_played = True
        return StoredGame(number, table.pending.pairing.seating(number), outcome.played)

    def _stands(self, table: _Table, outcome: Outcome, culprit: Seat) -> bool:
        """Clears the table after a forfeit, and says whether the forfeit counts."""
        game, played = outcome.game, outcome.played
        slot = next(slot for slot in table.slots if slot.seat is culprit)
        reason = played.evidence.reason if played.evidence else ""
        if culprit.waits and slot.failure is None and not culprit.time_control.is_timed:
            return True  # its games share nothing, so the others go on
        if slot.key is not None and slot.failure is None:  # the pool has checked for a process that failed
            self._pool.check_machine(reason)
        went_silent = slot.failure is not None or played.termination is Termination.TIME
        void = [game, *table.games.values()]
        if not table.is_single:
            self._note(Incident(slot.entrant, IncidentKind.IN_A_BATCH, game.scheduled.number, reason))
        elif slot.key is not None and slot.has_played and went_silent and not outcome.was_ready:
            self._note(Incident(slot.entrant, IncidentKind.BETWEEN_GAMES, None, reason))
        else:
            void = []
        self._call_off(table, void)
        slot.must_restart = True
        if went_silent:  # or else it may first run its end_game
            self._pool.retire(slot)
        return not void

    def _call_off(self, table: _Table, games: list[LiveGame]) -> None:
        """The games will be played again singly, at another table."""
        for game in games:
            if is_paid_for(game):
                self._keep(game.scheduled.number, chosen_moves(self._referee.rules, game))
            elif game.last_play or game.referee_moves:
                self._called_off.setdefault(game.scheduled.number, game)
            self._replay(table, game)
        table.games.clear()
        table.is_closing = True

    def _replay(self, table: _Table, game: LiveGame) -> None:
        log.info("game %d is void, and will be played again", game.scheduled.number)
        self._referee.void(game)
        table.pending.singly.append(game.scheduled.number)
        self._unfinished[table.pending] = None
        if self._schedule.has_deals:  # these processes have seen some of its deal
            table.is_closing = True
            for slot in table.slots:
                slot.must_restart = True

    def _serve(self, table: _Table) -> None:
        pending, pool = table.pending, self._pool
        for slot in table.slots:
            if (error := slot.seat.end_hook_error) and not slot.has_shown_hook_error:
                slot.has_shown_hook_error = True
                self._note(Incident(slot.entrant, IncidentKind.END_HOOK_RAISED, None, error))
        if any(slot.is_in_end_hook for slot in table.slots):
            return
        if table.is_closing:
            self._close(table)
        elif not pending:
            self._unfinished.pop(pending, None)
            if not table.games:
                self._close(table)
        elif broken := next((slot for slot in table.slots if slot.failure), None):
            if not table.games:  # it forfeits a game that it cannot start
                self._open(table, pending.singly.popleft() if pending.singly else pending.take_fresh())
                self.failed(broken)
        elif not all(map(pool.is_ready, table.slots)):
            if not table.games and not all(c.key is not None or pool.is_ready(c) for c in table.slots):
                self._close(table)  # others can play while a remote agent is away
        elif pending.singly:
            if not table.games:
                self._open(table, pending.singly.popleft(), alone=True)
        elif not (table.games and table.is_single):
            batch = self._batch_of(pending.players)
            while pending.fresh and len(table.games) < batch:
                self._open(table, pending.take_fresh(), alone=batch == 1)

    def _batch_of(self, players: tuple[int, ...]) -> int:
        """How many games one table plays at once."""
        specs, settings = [self._pool.specs[player] for player in players], self._settings
        # An adapted bot may need a process for each game, or be unable to go on with one that a batch broke off.
        if any(spec.adapter for spec in specs):
            return 1
        parallel = [int(spec.options.get("parallel", PARALLEL_GAMES)) for spec in specs if spec.waits]
        if not parallel:
            return settings.batch
        if settings.format == "tune" or is_any_timed(specs, settings):
            return 1
        # Anyone else's agent may keep its game in global variables, so it needs --batch.
        are_ours = all(spec.built_in(self._referee.rules.kind) for spec in specs)
        return min(parallel) if are_ours and settings.batch == 1 else min(settings.batch, *parallel)

    def _has_games_to_spare(self, pending: PendingPairing) -> bool:
        """For a further table. More cores do not make waiting quicker, so a table that waits takes a whole batch."""
        waits = pending.tables > 0 and any(self._pool.specs[player].waits for player in pending.players)
        return len(pending) > pending.tables * (self._batch_of(pending.players) if waits else 1)

    def _open(self, table: _Table, number: int, *, alone: bool = True) -> None:
        pairing = table.pending.pairing
        seats = [table.slots[at].seat for at in pairing.order(number)]
        game = self._referee.open(self._continued.get(number) or self._schedule.game(pairing, number), seats)
        table.games[game.id], table.is_single = game, alone

    def _close(self, table: _Table) -> None:
        self._tables.remove(table)
        table.pending.tables -= 1
        if not table.pending:
            self._unfinished.pop(table.pending, None)
        for slot in table.slots:
            del self._table_of[slot.seat]
            self._pool.release(slot)

    def _next_pairing(self) -> PendingPairing | None:
        """A pairing that no table has, with processes to reuse; or else a share of one that has games to spare."""
        pool = self._pool
        possible = (
            pending
            for pending in self._unfinished
            if self._has_games_to_spare(pending) and all(map(pool.is_available, pending.players))
        )
        idle = pool.idle_entrants()
        seated = {player for table in self._tables for player in table.pending.players}

        def priority(pending: PendingPairing) -> tuple[int, int]:
            reusable, in_use = idle.intersection(pending.players), seated.intersection(pending.players)
            return -pending.tables, len(reusable) - len(in_use)

        best = max(islice(possible, _LOOKAHEAD), key=priority, default=None)
        return None if best and self._is_soon_free(set(best.players) - idle) else best

    def _is_soon_free(self, entrants: set[int]) -> bool:
        """Whether one of them is in its table's last games. In a short event, loading takes longer than playing."""
        ending = (slot for table in self._tables if len(table.pending) < 2 for slot in table.slots)
        return not self._schedule.has_deals and any(
            slot.entrant in entrants and self._pool.is_worth_waiting_for(slot) for slot in ending
        )


def _repeats(replay: Outcome, earlier: LiveGame) -> bool:
    """Whether it began with the moves of the void game, as it does with agents that take their luck from `turn.rng`."""
    return all(map(operator.eq, replay.game.moves, earlier.moves))


def _continuation(void: LiveGame) -> ScheduledGame:
    """With new draws, since its replay has shown the agents the old ones."""
    return void.scheduled._replace(
        opening=void.moves, state=void.state, chance_seed=secrets.randbits(64), chosen=None
    )
