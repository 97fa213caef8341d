"""The event of a standalone server, which pairs whichever agents join."""

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from outflank.agents.spec import Spec
from outflank.event.entrants import enter
from outflank.event.formats.fixed import Open
from outflank.event.openings import choose_openings
from outflank.event.schedule import Schedule
from outflank.event.settings import MATCH_GAMES, Settings, new_settings
from outflank.execution.console import Console, Interrupts
from outflank.execution.executor import server_for
from outflank.games.registry import open_rules
from outflank.games.spec import rules_flag
from outflank.ladder.events import new_event_key, rules_for_new_event
from outflank.ladder.recorder import Recorder
from outflank.ladder.runner_files import announced
from outflank.protocol.address import DEFAULT_PORT
from outflank.results.game import StoredGame
from outflank.server.seats import Outcome, Seat
from outflank.server.server import Server
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, Pairing
from outflank.support.errors import OutflankError
from outflank.support.text import counted


def open_settings(given: Mapping[str, Any], total: int | None) -> Settings:
    """The port is never swapped for a free one, because agents will look for the server there."""
    port = DEFAULT_PORT if given.get("port") is None else given["port"]
    return structs.replace(
        new_settings({**given, "games": total, "port": port}, MATCH_GAMES), format=Open.name
    )


def serve(settings: Settings, total: int | None, path: Path, console: Console) -> int:
    """Until `total` games are played, or until Ctrl-C. Returns the event's number."""
    if (seats := open_rules(settings.rules).player_count) != 2:
        raise OutflankError(
            f"a standalone server needs two players, and this game has {'one' if seats == 1 else seats}; "
            "use `outflank ladder remote:NAME`"
        )
    rules = rules_for_new_event(settings)
    openings = choose_openings(settings, rules, console.warn)
    with ExitStack() as stack:
        server = stack.enter_context(server_for(settings, rules))
        database = stack.enter_context(Database(path, create=True))
        event = StoredEvent(
            database, database.add_event(new_event_key(), msgspec.to_builtins(settings), openings, rules)
        )
        stack.enter_context(announced(path, event.key, server))
        interrupts = stack.enter_context(Interrupts())
        console.say(f"Event {event.id} in {path}. Listening at {server.address}; Ctrl-C stops the server.")
        console.say(f"Join with: outflank agent SPEC --connect {server.address}{rules_flag(rules.spec)}")
        open_event = _OpenEvent(server, event, settings, total, console)
        try:
            while not open_event.is_done:
                open_event.step()
                interrupts.check()
            open_event.recorder.writer.flush(partial(open_event.wait_for_storage, interrupts))
        except KeyboardInterrupt:
            console.say("Stopped.")
        finally:
            open_event.recorder.writer.close()
            server.publish(open_event.recorder.status)
            console.close(server, "the server has closed")
            if unsaved := open_event.recorder.writer.unsaved_games:
                console.say(f"{counted(unsaved, 'game')} could not be stored.")
        open_event.recorder.writer.check()
        return event.id


class _OpenEvent:
    def __init__(
        self, server: Server, event: StoredEvent, settings: Settings, total: int | None, console: Console
    ) -> None:
        self._server, self._settings, self._total, self._console = server, settings, total, console
        self._schedule = Schedule.of_event(event, settings)
        self._entrants: list[Entrant] = []
        self._numbers: dict[Seat, int] = {}
        self._pairs_played: Counter[tuple[Seat, Seat]] = Counter()
        self._return_games: dict[int, Pairing] = {}
        self._next_game = 1
        self.recorder = Recorder(event, settings, self._entrants)
        self.recorder.scheduled = total or 0
        server.lobby.seat_newcomer = self._seat

    @property
    def is_done(self) -> bool:
        return self._total is not None and self.recorder.played >= self._total

    def step(self) -> None:
        server = self._server
        outcomes = server.step()
        if server.tick_is_due:
            server.tick(self.recorder.status)
            # Games can end in a tick too. Their return games must open before anyone is paired anew.
            outcomes += server.referee.take_outcomes()
            self.recorder.check_storage(self._console)
            self.recorder.note = "" if server.referee.games else "waiting for agents"
            if server.referee.games:
                self._console.progress(self.recorder.played, self.recorder.scheduled, self.recorder.remark)
        for outcome in outcomes:
            self._settle(outcome)
        server.has_news |= bool(outcomes)
        if server.has_news and not self.recorder.writer.is_behind:
            server.has_news = False
            self._pair()

    def wait_for_storage(self, interrupts: Interrupts) -> None:
        self.recorder.check_storage(self._console)
        interrupts.check()

    def _seat(self, name: str) -> Seat:
        seat = self._server.lobby.reserve_remote(name, self._settings.time_control, self._server.clock.now)
        entrant = enter(len(self._entrants), Spec(name, "remote", name))
        self._entrants.append(entrant)
        self._numbers[seat] = entrant.number
        self._schedule.follow(self._entrants)
        self.recorder.writer.change(lambda event: event.save_entrants([entrant]))
        self._console.say(f"{name} joined.")
        return seat

    def _settle(self, outcome: Outcome) -> None:
        game = outcome.game
        seats, number = [side.seat for side in game.sides], game.scheduled.number
        self.recorder.add(StoredGame(number, tuple(self._numbers[seat] for seat in seats), outcome.played))
        self._server.show_result(outcome)
        pairing = self._return_games.pop(number, None)
        if pairing and all(map(self._server.lobby.is_present, seats)):
            self._server.referee.open(self._schedule.game(pairing, number + 1), seats[::-1])

    def _pair(self) -> None:
        """Free agents who have met least play one colour-swapped pair."""
        server = self._server
        free = [seat for seat in self._numbers if not seat.sides and server.lobby.is_present(seat)]
        for seats in sorted(combinations(free, 2), key=self._pairs_played.__getitem__):
            promised = self.recorder.played + len(server.referee.games) + len(self._return_games)
            games = 2 if self._total is None else min(2, self._total - promised)
            if (
                games
                and 2 * self._pairs_played[seats] < self._settings.games
                and not any(s.sides for s in seats)
            ):
                self._open_pair(seats, games)

    def _open_pair(self, seats: tuple[Seat, Seat], games: int) -> None:
        first, second = (self._numbers[seat] for seat in seats)
        pairing = Pairing(1, (first, second), self._next_game, games, self._pairs_played[seats])
        self._next_game += 2
        self._pairs_played[seats] += 1
        self.recorder.writer.change(lambda event: event.add_pairings([pairing]))
        if games == 2:
            self._return_games[pairing.first_game] = pairing
        self._server.referee.open(self._schedule.game(pairing, pairing.first_game), seats)
