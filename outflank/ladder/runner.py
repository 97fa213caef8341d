"""Playing whatever a stored event still lacks."""

from outflank.ladder import formats
from outflank.ladder.entrants import CHANGED, active
from outflank.ladder.file_watch import FileWatch
from outflank.ladder.schedule import Fixtures, Work, work_left
from outflank.ladder.scorebook import Scorebook
from outflank.ladder.settings import Settings
from outflank.ladder.venue import Venue
from outflank.store.event import StoredEvent
from outflank.store.rows import StoredGame

_SAVE_SECONDS = 10.0


class Runner:
    def __init__(self, event: StoredEvent, settings: Settings, venue: Venue) -> None:
        self._settings, self._venue, self._server = settings, venue, venue.server
        self.entrants, self.fixtures = event.entrants(), Fixtures(event.openings(), settings.seed)
        self._book = Scorebook(event, settings, self.entrants)
        self._files, self._save_due = FileWatch(self.entrants), _SAVE_SECONDS

    def run(self) -> None:
        book, venue = self._book, self._venue
        try:
            venue.status = book.status
            works = self._next_works()
            venue.audience.start_monitor(self._server, venue.wait)
            while works:
                venue.play(works, self)
                works = self._next_works()
        finally:
            self._save_observations()
            book.writer.close()

    def _next_works(self) -> list[Work]:
        if self._book.is_decided:
            return []
        players = {entrant.number for entrant in active(self.entrants)}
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

    @property
    def needs_no_more(self) -> bool:
        return self._book.is_decided

    def add(self, game: StoredGame) -> None:
        self._book.add(game)

    def tick(self) -> None:
        book, now = self._book, self._server.clock.now
        book.writer.check()
        self._venue.audience.progress(book.played, book.scheduled, book.remark)
        if now >= self._save_due:
            self._save_due = now + _SAVE_SECONDS
            self._save_observations()

    def _save_observations(self) -> None:
        if changes := self._files.changes():
            for entrant, file in changes:
                entrant.note = CHANGED
                self._venue.audience.warn(f"{file} has changed, so {entrant.name} may play as two versions")
            self._book.writer.change(lambda event: event.save_entrants(self.entrants))
        self._book.writer.change(lambda event: event.save_idle_cpu(self.entrants))
