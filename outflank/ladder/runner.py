"""Playing whatever a stored event still lacks."""

from outflank.ladder import formats
from outflank.ladder.entrants import active
from outflank.ladder.processes.meter import IdleMeter
from outflank.ladder.schedule import Fixtures, Work, work_left
from outflank.ladder.scorebook import Scorebook
from outflank.ladder.settings import Settings
from outflank.ladder.tables import Tables
from outflank.ladder.venue import Venue
from outflank.server.state import Outcome
from outflank.store.event import StoredEvent

_SAVE_SECONDS = 30.0


class Runner:
    def __init__(self, event: StoredEvent, settings: Settings, venue: Venue) -> None:
        self._settings, self._venue, self._server = settings, venue, venue.server
        self._entrants = event.entrants()
        fixtures = Fixtures(event.openings(), settings.seed)
        self._tables = Tables(venue.server.referee, venue.pool, fixtures, settings, venue.audience.warn)
        self._meter = IdleMeter(self._entrants)
        self._book = Scorebook(event, settings, self._entrants)
        self._save_due = _SAVE_SECONDS

    def run(self) -> None:
        book, venue = self._book, self._venue
        try:
            venue.status = book.status
            works = self._next_works()
            venue.audience.start_monitor(self._server, venue.wait)
            while works:
                self._play(works)
                works = self._next_works()
        finally:
            self._save_meter()
            book.writer.close()

    def _next_works(self) -> list[Work]:
        if self._book.is_decided:
            return []
        players = {entrant.number for entrant in active(self._entrants)}
        with self._book.writer.reading() as event:
            while True:
                pairings = event.pairings()
                works = work_left(pairings, (number for number, _ in event.games.results()), players)
                if works or not (upcoming := formats.next_pairings(event, self._settings)):
                    break
                event.add_pairings(upcoming)
        later = formats.games_to_come(self._settings, len(players), pairings)
        self._book.scheduled = self._book.played + sum(map(len, works)) + later
        if self._settings.format in formats.BY_ROUNDS and pairings:
            self._book.note = f"round {pairings[-1].round}"
        return works

    def _play(self, works: list[Work]) -> None:
        server, tables = self._server, self._tables
        tables.add(works)
        tables.deal()
        while not tables.is_done:
            outcomes = server.step()
            if server.tick_is_due:
                self._tick()
                outcomes += server.referee.take_outcomes()
            elif not (outcomes or server.has_news):
                continue
            self._venue.interrupts.check()
            server.has_news = False
            self._settle(outcomes)
            if self._book.is_decided:
                for game in list(server.referee.games.values()):
                    server.referee.void(game)
                return
            tables.deal()

    def _settle(self, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            if game := self._tables.judge(outcome):
                self._book.add(game)
                self._server.show_result(outcome)

    def _tick(self) -> None:
        book, pool, now = self._book, self._venue.pool, self._server.clock.now
        # The server first: an agent may have sent its last move just before it ended.
        self._server.tick(book.status)
        for process in pool.tick():
            self._tables.failed(process)
        self._meter.tick(pool.local.values(), now)
        book.writer.check()
        self._venue.audience.progress(book.played, book.scheduled, book.remark)
        if now >= self._save_due:
            self._save_due = now + _SAVE_SECONDS
            self._save_meter()

    def _save_meter(self) -> None:
        self._book.writer.change(lambda event: event.save_idle_cpu(self._entrants))
