"""Playing whatever a stored event still lacks."""

from outflank.ladder import formats, incidents
from outflank.ladder.entrants import CHANGED
from outflank.ladder.file_watch import FileWatch
from outflank.ladder.schedule import Fixtures, Work
from outflank.ladder.scorebook import Scorebook
from outflank.ladder.settings import Settings
from outflank.ladder.venue import Venue
from outflank.store.event import StoredEvent
from outflank.store.rows import Incident, StoredGame

_SAVE_SECONDS = 10.0


class Runner:
    """Gives a venue the games to play, round by round, and takes their results into the scorebook."""

    def __init__(self, event: StoredEvent, settings: Settings, venue: Venue) -> None:
        self._settings, self._venue, self._server = settings, venue, venue.server
        self.entrants, self.fixtures = event.entrants(), Fixtures(event.openings(), settings.seed)
        self._files, self._save_due = FileWatch(self.entrants), _SAVE_SECONDS
        self._book = Scorebook(event, settings, self.entrants)

    def run(self) -> None:
        book, venue = self._book, self._venue
        try:
            venue.status = book.status
            works = self._next_works()
            venue.audience.start_monitor(self._server, venue.wait)
            while works:
                venue.play(works, self)
                works = self._next_works()
            self._save_observations()
            book.writer.flush(self._wait)
        except BaseException:
            self._save_observations()
            raise
        finally:
            book.writer.close()

    @property
    def unsaved_games(self) -> int:
        return self._book.writer.unsaved_games

    def _wait(self) -> None:
        self._book.check_storage(self._venue.audience)
        self._venue.wait()

    def _next_works(self) -> list[Work]:
        return [] if self._book.is_decided else self._book.writer.call(self._schedule, self._wait)

    def _schedule(self, event: StoredEvent) -> list[Work]:
        works = formats.next_works(event, self._settings)
        later = formats.games_to_come(event, self._settings)
        self._book.scheduled = self._book.played + sum(map(len, works)) + later
        if self._settings.format in formats.BY_ROUNDS and works:
            self._book.note = f"round {works[-1].pairing.round}"
        return works

    @property
    def needs_no_more(self) -> bool:
        return self._book.is_decided

    @property
    def is_behind(self) -> bool:
        return self._book.writer.is_behind

    def add(self, game: StoredGame) -> None:
        self._book.add(game)

    def note(self, incident: Incident) -> None:
        self._venue.audience.warn(incidents.described(self.entrants[incident.entrant].name, incident))
        self._book.writer.change(lambda event: event.add_incident(incident))

    def tick(self) -> None:
        book, now = self._book, self._server.clock.now
        book.check_storage(self._venue.audience)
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
