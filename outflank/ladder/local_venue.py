"""Games on this machine: a server, the agents' processes, and tables that seat them."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from outflank.agents.spec import Spec
from outflank.ladder.audience import Audience
from outflank.ladder.entrants import is_any_timed
from outflank.ladder.incidents import between_games
from outflank.ladder.interrupts import Interrupts
from outflank.ladder.preflight import leave_out_or_refuse, start_failures
from outflank.ladder.processes.launcher import Launcher, compile_kernels
from outflank.ladder.processes.meter import IdleMeter
from outflank.ladder.processes.pool import Failure, Pool, most_processes
from outflank.ladder.processes.warden_line import WardenLine
from outflank.ladder.schedule import Work
from outflank.ladder.settings import Settings
from outflank.ladder.tables import Tables
from outflank.ladder.venue import Keeper, Venue, server_for
from outflank.server.server import Server
from outflank.server.state import Outcome
from outflank.store.rows import Entrant

# A wait that is shorter than this needs no explanation.
_QUIET_SECONDS = 1.0


class LocalVenue(Venue):
    def __init__(
        self, server: Server, audience: Audience, interrupts: Interrupts, pool: Pool, settings: Settings
    ) -> None:
        super().__init__(server, audience, interrupts)
        self.pool, self._settings = pool, settings

    def wait(self) -> None:
        self.pool.share_cpu()
        super().wait()
        self.pool.tick()

    def start_failures(self, entrants: list[int]) -> Iterator[tuple[int, Failure]]:
        def wait(tried: int) -> None:
            self.wait()
            self.audience.starting(tried, len(entrants))

        return start_failures(entrants, self.pool, 2 * self._settings.tables, wait)

    def try_agents(self, entrants: list[Entrant], newcomers: set[int]) -> None:
        if remotes := [contestant.seat.name for contestant in self.pool.remote.values()]:
            self.audience.say(f"Waiting at {self.server.address} for {', '.join(remotes)} to connect.")
        for number, failure in self.start_failures([e.number for e in entrants if e.status == "active"]):
            leave_out_or_refuse(entrants[number], failure, is_new=number in newcomers)

    def play(self, works: list[Work], keeper: Keeper) -> None:
        tables = Tables(self.server.referee, self.pool, keeper.fixtures, self._settings, keeper.note)
        tables.add(works)
        try:
            self._play_at(tables, keeper)
        finally:
            if not tables.is_done:
                self._stop_early(keeper)

    def _play_at(self, tables: Tables, keeper: Keeper) -> None:
        server, meter = self.server, IdleMeter(keeper.entrants)
        tables.deal()
        while not tables.is_done:
            self.pool.share_cpu()
            outcomes = server.step()
            failed = []
            if is_tick := server.tick_is_due:
                # The server first: an agent may have sent its last move just before it ended.
                server.tick(self.status)
                failed = self.pool.tick()
                meter.tick(self.pool.local.values(), server.clock.now)
            elif not (outcomes or server.has_news):
                continue
            server.has_news = False
            self._take_in(outcomes + server.referee.take_outcomes(), tables, keeper)
            for process in failed:
                tables.failed(process)
                self._take_in(server.referee.take_outcomes(), tables, keeper)
            self.interrupts.check()
            if is_tick:
                keeper.tick()
            if keeper.needs_no_more:
                return
            if not keeper.is_behind:
                tables.deal()

    def _take_in(self, outcomes: list[Outcome], tables: Tables, keeper: Keeper) -> None:
        for outcome in outcomes:
            if game := tables.judge(outcome):
                keeper.add(game)
                self.server.show_result(outcome)

    def _stop_early(self, keeper: Keeper) -> None:
        """Call off the games in play, and let any `end_game` that has begun finish, since it may be saving a file."""
        server, pool = self.server, self.pool
        for process in list(pool.local.values()):
            if not process.is_in_end_hook:
                pool.retire(process)
        for live in list(server.referee.games.values()):
            server.referee.void(live)
        explain_at = server.clock.now + _QUIET_SECONDS
        while names := sorted(
            {process.seat.name for process in pool.local.values() if process.is_in_end_hook}
        ):
            if server.clock.now > explain_at:
                explain_at = math.inf
                self.audience.say(f"Waiting for the end_game of {', '.join(names)}. Ctrl-C cuts it short.")
            pool.share_cpu()
            super().wait()
            for process in pool.tick():
                if process.failure:
                    keeper.note(between_games(process.entrant, process.failure))


@contextmanager
def open_local_venue(
    settings: Settings,
    specs: dict[int, Spec],
    logs: Path,
    audience: Audience,
    *,
    set_up: bool,
    hidden: list[Path],
) -> Iterator[LocalVenue]:
    """`set_up` says whether any game starts from a set-up position. A sandbox must keep `hidden` out of sight."""
    with ExitStack() as stack:
        server = stack.enter_context(server_for(settings, most_processes(settings)))
        is_timed = is_any_timed(specs.values(), settings)
        launcher = Launcher(settings, server.private.endpoint, logs, set_up=set_up, is_timed=is_timed)
        if launcher.sandbox:
            launcher.sandbox.check_hidden(
                list(specs.values()), hidden + [Path(key) for key in [settings.key] if key]
            )
        compile_kernels(list(specs.values()), audience.say)
        interrupts = stack.enter_context(Interrupts())
        warden = stack.enter_context(closing(WardenLine(server.private.folder)))
        venue = LocalVenue(
            server, audience, interrupts, Pool(server, warden, launcher, specs, settings), settings
        )
        with venue.open_to_audience():
            yield venue
