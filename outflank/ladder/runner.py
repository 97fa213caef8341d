"""Playing whatever a stored event still lacks, while its entrants come and go."""

import copy
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import structs

from outflank.agents.agent_files import version_files
from outflank.event.entrants import CHANGED, active, add_note, has_changed, spec_of
from outflank.event.formats import format_of
from outflank.event.schedule import PendingPairing, Schedule
from outflank.event.settings import Settings, stored_settings
from outflank.event.submissions.file_store import FileStore
from outflank.execution import incidents
from outflank.execution.executor import Executor
from outflank.ladder.copies import fetch_copies
from outflank.ladder.preparation import admit
from outflank.ladder.recorder import Recorder
from outflank.protocol.messages import Status
from outflank.results.game import ChosenMove, StoredGame
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, Incident

_SAVE_SECONDS = 10.0


class Runner:
    """Plays what a stored event still lacks, with one call of `run`.

    It gives the executor each round's games and, as its `ResultSink`, passes the results on to the recorder. When
    another program enters or withdraws an agent, it lets the games in play finish, and then pairs the new field.
    """

    def __init__(
        self,
        event: StoredEvent,
        entrants: list[Entrant],
        settings: Settings,
        executor: Executor,
        store: FileStore,
        take_in: Callable[[StoredEvent], None] | None = None,
    ) -> None:
        """The executor must have admitted `entrants`. `take_in` may enter more, whenever the database has changed."""
        self._settings, self._executor, self._server = settings, executor, executor.server
        self._store, self._take_in = store, take_in
        self.entrants, self.schedule = entrants, Schedule.of_event(event, settings)
        self._files, self._save_due = FileWatch(entrants), _SAVE_SECONDS
        self._unfinished: list[PendingPairing] = []
        self.stops_at_a_forfeit = self._is_stopped = False
        self._field, self._field_has_changed = _field_of(entrants), False
        """Only the writer's thread sets these."""
        if settings.token_cap:
            executor.server.referee.services.limit_tokens(
                settings.token_cap, _tokens_used(event, self.schedule)
            )
        self._recorder = Recorder(event, settings, entrants)
        self._recorder.writer.on_outside_change = self._look_at_the_field

    def run(self) -> None:
        recorder, executor = self._recorder, self._executor
        try:
            self._pair_anew()
            executor.console.start_monitor(self._server, self._wait)
            while self._unfinished:
                executor.play(self._unfinished, self)
                self._pair_anew()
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

    def _pair_anew(self) -> None:
        self._unfinished = []
        while not self.needs_no_more:
            if (unfinished := self._recorder.writer.call(self._pair, self._wait)) is not None:
                self._unfinished = unfinished
                return
            self._admit_the_field()

    def _pair(self, event: StoredEvent) -> list[PendingPairing] | None:
        """None if the field has changed, and must be admitted first."""
        pairing_format = format_of(self._settings.format, event.player_count)
        with event.database.transaction():  # or an agent could be paired that nobody has admitted
            self._look_at_the_field(event)
            if self._field_has_changed:
                return None
            unfinished = pairing_format.next_pending(event, self._settings, self._executor.absent)
        later = pairing_format.games_to_come(event, self._settings)
        self._recorder.scheduled = self._recorder.played + sum(map(len, unfinished)) + later
        if unfinished:
            progress = pairing_format.progress(event, self._settings, unfinished[-1].pairing.round)
            self._recorder.note, self.schedule.trial = progress
        return unfinished

    def _look_at_the_field(self, event: StoredEvent) -> None:
        if self._take_in:
            self._take_in(event)
        self._field_has_changed = _field_of(event.entrants()) != self._field

    def _admit_the_field(self) -> None:
        self._save_observations()
        before = self._recorder.writer.call(self._read_the_field, self._wait)
        self.entrants = entrants = copy.deepcopy(before)
        self._recorder.follow(entrants)
        self._files = FileWatch(entrants)
        self.schedule.follow(entrants)
        # Whoever entered an agent has tried it, so one that fails here waits and is not left out.
        admit(self._executor, entrants, set(), self._settings, self.status)
        for old, new in zip(before, entrants, strict=True):
            if new.note != old.note:
                self._recorder.writer.change(partial(StoredEvent.save_note, entrant=new))

    def _read_the_field(self, event: StoredEvent) -> list[Entrant]:
        with event.database.transaction(writing=False):
            entrants = event.entrants()
            event.read_settings()
        if (stored := stored_settings(event.settings)).total_shares:
            totals = {"total_games": stored.total_games, "total_shares": stored.total_shares}
            self._settings = structs.replace(self._settings, **totals)
        fetch_copies(event, active(entrants), self._store)
        self._field, self._field_has_changed = _field_of(entrants), False
        return entrants

    @property
    def needs_no_more(self) -> bool:
        return self._is_stopped or self._recorder.is_decided

    @property
    def is_behind(self) -> bool:
        return self._recorder.writer.is_behind

    def add(self, game: StoredGame) -> None:
        self._recorder.add(game)
        self.schedule.unfinished.pop(game.number, None)
        if self.stops_at_a_forfeit and game.played.termination.is_forfeit:
            self._is_stopped = True

    def keep(self, game: int, moves: list[ChosenMove]) -> None:
        saved, self.schedule.unfinished[game] = len(self.schedule.unfinished.get(game, ())), moves
        self._recorder.writer.change(lambda event: event.games.save_moves(game, saved, moves[saved:]))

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
        total = 0 if self._settings.sprt else recorder.scheduled  # a test seldom comes near its cap
        self._executor.console.progress(recorder.played, total, recorder.remark)
        if self._field_has_changed:
            for pending in self._unfinished:
                pending.fresh.clear()
        if now >= self._save_due:
            self._save_due = now + _SAVE_SECONDS
            self._save_observations()

    def _save_observations(self) -> None:
        for entrant, file in self._files.changes():
            add_note(entrant, CHANGED)
            self._executor.console.warn(f"{file} has changed, so {entrant.name} may play as two versions")
            self._recorder.writer.change(partial(StoredEvent.save_note, entrant=entrant))
        self._recorder.writer.change(partial(StoredEvent.save_idle_cpu, entrants=self.entrants))


def _tokens_used(event: StoredEvent, schedule: Schedule) -> int:
    saved = (move.explanation for moves in schedule.unfinished.values() for move in moves)
    return sum(part.tokens for part in (*event.games.efforts().values(), *saved) if part)


def _field_of(entrants: list[Entrant]) -> list[tuple[str, str]]:
    return [(entrant.name, entrant.status) for entrant in entrants]


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class FileWatch:
    """An agent's own Python file needs none, because it is read only once."""

    def __init__(self, entrants: list[Entrant]) -> None:
        self._watched = []
        for entrant in active(entrants):
            spec = spec_of(entrant)
            files = version_files(spec)[1 if spec.file else 0 :]
            self._watched.append((entrant, {file: _stamp(file) for file in files}))

    def changes(self) -> list[tuple[Entrant, Path]]:
        """Since the last call. Only a file that was written to is worth hashing."""
        found = []
        for entrant, stamps in self._watched:
            written = {file: new for file, old in stamps.items() if (new := _stamp(file)) != old}
            stamps.update(written)
            if written and has_changed(entrant):
                found.append((entrant, next(iter(written))))
        return found
