"""Playing whatever a stored event still lacks."""

from outflank.event.entrants import CHANGED, add_note
from outflank.event.formats import format_of
from outflank.event.schedule import PendingPairing, Schedule
from outflank.event.settings import Settings
from outflank.execution import incidents
from outflank.execution.executor import Executor
from outflank.ladder.file_watch import FileWatch
from outflank.ladder.recorder import Recorder
from outflank.protocol.messages import Status
from outflank.store.event import StoredEvent
from outflank.store.rows import Incident, StoredGame

_SAVE_SECONDS = 10.0


class Runner:
    """Plays what a stored event still lacks, with one call of `run`.

    It gives the executor each round's games and, as its `ResultSink`, passes the results on to the recorder.
    """

    def __init__(self, event: StoredEvent, settings: Settings, executor: Executor) -> None:
        self._settings, self._executor, self._server = settings, executor, executor.server
        self.entrants, self.schedule = event.entrants(), Schedule.of_event(event, settings)
        self._files, self._save_due = FileWatch(self.entrants), _SAVE_SECONDS
        self._recorder = Recorder(event, settings, self.entrants)

    def run(self) -> None:
        recorder, executor = self._recorder, self._executor
        try:
            unfinished = self._next_pending()
            executor.console.start_monitor(self._server, self._wait)
            while unfinished:
                executor.play(unfinished, self)
                unfinished = self._next_pending()
            self._save_observations()
            recorder.writer.flush(self._wait)
        except BaseException:
            self._save_observations()
            raise
        finally:
            recorder.writer.close()
            self._server.publish(self.status)

    @property
    def unsaved_games(self) -> int:
        return self._recorder.writer.unsaved_games

    def _wait(self) -> None:
        self._executor.console.check_monitor()
        self._recorder.check_storage(self._executor.console)
        self._executor.wait(self.status)

    def _next_pending(self) -> list[PendingPairing]:
        return [] if self._recorder.is_decided else self._recorder.writer.call(self._pair, self._wait)

    def _pair(self, event: StoredEvent) -> list[PendingPairing]:
        pairing_format = format_of(self._settings.format, event.player_count)
        unfinished = pairing_format.next_pending(event, self._settings, self._executor.absent)
        later = pairing_format.games_to_come(event, self._settings)
        self._recorder.scheduled = self._recorder.played + sum(map(len, unfinished)) + later
        if unfinished:
            progress = pairing_format.progress(event, self._settings, unfinished[-1].pairing.round)
            self._recorder.note, self.schedule.trial = progress
        return unfinished

    @property
    def needs_no_more(self) -> bool:
        return self._recorder.is_decided

    @property
    def is_behind(self) -> bool:
        return self._recorder.writer.is_behind

    def add(self, game: StoredGame) -> None:
        self._recorder.add(game)

    def add_idle_time(self, entrant: int, cpu_seconds: float, seconds: float) -> None:
        self.entrants[entrant].idle_cpu += cpu_seconds
        self.entrants[entrant].idle_time += seconds

    def status(self) -> Status:
        return self._recorder.status()

    def note(self, incident: Incident) -> None:
        self._executor.console.warn(incidents.described(self.entrants[incident.entrant].name, incident))
        self._recorder.writer.change(lambda event: event.add_incident(incident))

    def tick(self) -> None:
        recorder, now = self._recorder, self._server.clock.now
        self._executor.console.check_monitor()
        recorder.check_storage(self._executor.console)
        self._executor.console.progress(recorder.played, recorder.scheduled, recorder.remark)
        if now >= self._save_due:
            self._save_due = now + _SAVE_SECONDS
            self._save_observations()

    def _save_observations(self) -> None:
        if changes := self._files.changes():
            for entrant, file in changes:
                add_note(entrant, CHANGED)
                self._executor.console.warn(f"{file} has changed, so {entrant.name} may play as two versions")
            self._recorder.writer.change(lambda event: event.save_entrants(self.entrants))
        self._recorder.writer.change(lambda event: event.save_idle_cpu(self.entrants))
