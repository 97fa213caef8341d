"""Agents in the command's own process and thread, where their prints show and any debugger can stop them."""

import faulthandler
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, closing, contextmanager
from pathlib import Path
from types import ModuleType

from outflank.agents.spec import Spec
from outflank.client.player import Player
from outflank.event.entrants import is_sandboxed
from outflank.event.schedule import PendingPairing
from outflank.event.settings import Settings
from outflank.event.submissions.file_store import FileStore
from outflank.execution.console import Console, Interrupts
from outflank.execution.executor import Executor, ResultSink, server_for, starting_status
from outflank.execution.processes.builds import Builder
from outflank.execution.processes.launcher import Launcher
from outflank.execution.processes.pool import Failure, new_seat
from outflank.execution.processes.supervisor_connection import SupervisorConnection
from outflank.execution.processes.worker import load_agent
from outflank.games.rules import Rules
from outflank.protocol.codec import decode_from_server, encode
from outflank.protocol.messages import FromServer, Status, ToServer
from outflank.results.game import PlayedGame, StoredGame
from outflank.server.seats import ScheduledGame
from outflank.server.server import TICK_SECONDS, Server
from outflank.support.errors import OutflankError
from outflank.support.failures import describe, is_debuggers_exit, traceback_of
from outflank.support.streams import stdout_to_stderr


class Workspace:
    """Holds what an agent's own process would: its working folder, its import path and its own modules.

    Two versions of a bot often have helper modules of the same name, and each must get its own.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, list(sys.path)
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def entered(self) -> Iterator[None]:
        outer_path, outer_modules = list(sys.path), set(sys.modules)
        sys.path[:] = self._path
        sys.modules.update(self._modules)
        with chdir(self._folder):
            try:
                yield
            finally:
                self._folder, self._path = Path.cwd(), list(sys.path)
                homes = [Path(entry).absolute() for entry in self._path if entry not in outer_path]
                own = [name for name in sys.modules.keys() - outer_modules if _is_from(name, homes)]
                self._modules = {name: sys.modules.pop(name) for name in own}
                sys.path[:] = outer_path
                sys.stdout.flush()


def _is_from(module: str, homes: list[Path]) -> bool:
    top = module.partition(".")[0]
    is_there = any((home / f"{top}.py").exists() or (home / top).is_dir() for home in homes)
    file = getattr(sys.modules.get(top), "__dict__", {}).get("__file__")
    # A library wins over an agent's module of its name, and a virtual environment may lie in the agent's folder.
    is_library = file is not None and not {Path(file).parent, Path(file).parent.parent} & set(homes)
    return top.startswith("outflank_") or (is_there and not is_library)


class DebuggedAgent:
    """Holds a loaded agent with its workspace. It answers the server's messages, as its process would."""

    def __init__(
        self, entrant: int, spec: Spec, launcher: Launcher, on_error: Callable[[BaseException], None]
    ) -> None:
        """`on_error` is given whatever the agent raises. One that cannot load then raises `OutflankError`."""
        self._on_error = on_error
        assignment = launcher.assignment(entrant, spec)
        self._workspace = Workspace(launcher.folder_of(assignment.spec))
        try:
            with self._workspace.entered():
                new_agent, rules = load_agent(assignment)
        except (Exception, SystemExit) as error:
            if not (isinstance(error, OutflankError) or is_debuggers_exit(error)):
                print(traceback_of(error), file=sys.stderr)
            self._failed(error)
            raise OutflankError(describe(error)) from None
        self._wire = rules.wire
        self._player = Player(
            new_agent,
            rules,
            time_control=assignment.time_control,
            is_trusted=assignment.is_trusted,
            on_error=self._failed,
        )

    def _failed(self, error: BaseException) -> None:
        if is_debuggers_exit(error):
            raise KeyboardInterrupt from None
        if not isinstance(error, OutflankError):
            self._on_error(error)

    def answers(self, message: FromServer) -> list[ToServer]:
        copy = decode_from_server(encode(message), self._wire)  # it must share nothing with the referee
        with self._workspace.entered():
            return list(self._player.handle([copy]))


class DebugExecutor(Executor):
    """Plays one game at a time between `DebuggedAgent`s. It tells them of their time, but holds them to none."""

    def __init__(
        self,
        server: Server,
        console: Console,
        launcher: Launcher,
        settings: Settings,
        store: FileStore | None,
    ) -> None:
        super().__init__(
            server, console, Interrupts()
        )  # never entered, so Ctrl-C reaches an agent that hangs
        self._launcher, self._settings, self._store = launcher, settings, store
        self._specs: dict[int, Spec] = {}
        self._agents: dict[tuple[int, int], DebuggedAgent] = {}
        """By entrant and copy, since one may have several seats."""

    def enter(self, specs: dict[int, Spec], status: Callable[[], Status] = starting_status) -> None:
        for spec in specs.values():
            if problem := self._why_not_here(spec):
                raise OutflankError(f"{spec.name} cannot be debugged, because {problem}")
        self._specs = specs
        if self._store and any(spec.submission for spec in specs.values()):
            with closing(SupervisorConnection(self.server.local.folder / "builds")) as supervisor:
                builder = Builder(self._store, supervisor, None, self._settings)
                self._launcher.builds |= builder.build_all(specs, self._launcher.log_folder, lambda *_: None)

    def _why_not_here(self, spec: Spec) -> str | None:
        if spec.kind == "remote":
            return "it is started by someone else. `outflank agent` runs one where a debugger can stop it"
        if is_sandboxed(spec, self._settings):
            return "it would leave the sandbox and run as you. If you trust its code, add --no-sandbox"
        python = spec.file and spec.harness and spec.harness.python
        if python and not os.path.samefile(Path(python).parent, Path(sys.executable).parent):  # noqa: PTH121
            return f"it needs the interpreter {python}. Install Outflank for that one, and run it from there"
        return None

    def load(
        self, entrant: int, on_error: Callable[[BaseException], None] = lambda error: None, copy: int = 0
    ) -> DebuggedAgent:
        if (entrant, copy) not in self._agents:
            self._agents[entrant, copy] = DebuggedAgent(
                entrant, self._specs[entrant], self._launcher, on_error
            )
        return self._agents[entrant, copy]

    def try_agents(self, status: Callable[[], Status] = starting_status) -> dict[int, Failure]:
        failures = {}
        for entrant in self._specs:
            try:
                self.load(entrant)
            except OutflankError as error:
                failures[entrant] = Failure(str(error))
        return failures

    def play(self, unfinished: list[PendingPairing], sink: ResultSink) -> None:
        for pending in unfinished:
            while pending.fresh and not sink.needs_no_more:
                number = pending.take_fresh()
                players = pending.pairing.seating(number)
                played = self._play_one(sink.schedule.game(pending.pairing, number), players, sink)
                sink.add(StoredGame(number, players, played))

    def _play_one(self, scheduled: ScheduledGame, players: tuple[int, ...], sink: ResultSink) -> PlayedGame:
        referee = self.server.referee
        entrant_in = {
            new_seat(self._specs[entrant], self._settings, self._launcher.game): (
                entrant,
                players[:at].count(entrant),
            )
            for at, entrant in enumerate(players)
        }
        sides = [f"{seat.name} ({referee.rules.traits.seat_name(at)})" for at, seat in enumerate(entrant_in)]
        self.console.say(
            f"Game {scheduled.number}" + (f": {' against '.join(sides)}" if len(sides) > 1 else "")
        )
        agents = {seat: self.load(entrant, copy=copy) for seat, (entrant, copy) in entrant_in.items()}
        referee.open(scheduled, list(agents))
        while (messages := referee.take_messages(time.perf_counter())) or referee.games:
            self.attend_to_services(sink)
            if not messages:  # an agent has asked for a delay
                time.sleep(TICK_SECONDS)
                referee.tick(time.perf_counter())
            for seat, message in messages:
                for answer in agents[seat].answers(message):
                    referee.receive(seat, answer, time.perf_counter())
        (outcome,) = referee.take_outcomes()
        if outcome.culprit and outcome.played.evidence:
            self.console.say(f"{outcome.culprit.name} forfeits: {outcome.played.evidence.reason}")
            del self._agents[entrant_in[outcome.culprit]]  # as in any event, it starts afresh
        return outcome.played


@contextmanager
def open_debug_executor(
    settings: Settings, rules: Rules, logs: Path, console: Console, *, set_up: bool, store: FileStore | None
) -> Iterator[DebugExecutor]:
    """Inside its block, whatever is printed goes to standard error, so that results can still be piped."""
    with ExitStack() as stack:
        server = stack.enter_context(server_for(settings, rules))
        stack.enter_context(stdout_to_stderr())
        faulthandler.enable(sys.__stderr__ or 2)
        launcher = Launcher(settings, rules.spec, server.local, logs, set_up=set_up)
        executor = DebugExecutor(server, console, launcher, settings, store)
        with executor.with_monitors():
            yield executor
