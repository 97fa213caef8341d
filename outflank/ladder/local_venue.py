"""Games on this machine: a server, the agents' processes, and tables that seat them."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from outflank.agents.spec import Spec
from outflank.ladder.audience import Audience
from outflank.ladder.interrupts import Interrupts
from outflank.ladder.preflight import leave_out_or_refuse, start_failures
from outflank.ladder.processes.launcher import Launcher, compile_kernels
from outflank.ladder.processes.meter import IdleMeter
from outflank.ladder.processes.pool import Failure, Pool
from outflank.ladder.processes.warden_line import WardenLine
from outflank.ladder.schedule import Work
from outflank.ladder.settings import Settings
from outflank.ladder.tables import Tables
from outflank.ladder.venue import Keeper, Venue, server_for
from outflank.server.server import Server
from outflank.store.rows import Entrant


class LocalVenue(Venue):
    def __init__(
        self, server: Server, audience: Audience, interrupts: Interrupts, pool: Pool, settings: Settings
    ) -> None:
        super().__init__(server, audience, interrupts)
        self._pool, self._settings = pool, settings

    def wait(self) -> None:
        super().wait()
        self._pool.tick()

    def start_failures(self, entrants: list[int]) -> Iterator[tuple[int, Failure]]:
        return start_failures(entrants, self._pool, 2 * self._settings.tables, self.wait)

    def try_agents(self, entrants: list[Entrant], newcomers: set[int]) -> None:
        if remotes := [contestant.seat.name for contestant in self._pool.remote.values()]:
            self.audience.say(f"Waiting at {self.server.address} for {', '.join(remotes)} to connect.")
        for number, failure in self.start_failures([e.number for e in entrants if e.status == "active"]):
            leave_out_or_refuse(entrants[number], failure, is_new=number in newcomers)

    def play(self, works: list[Work], keeper: Keeper) -> None:
        server, meter = self.server, IdleMeter(keeper.entrants)
        tables = Tables(server.referee, self._pool, keeper.fixtures, self._settings, self.audience.warn)
        tables.add(works)
        tables.deal()
        while not tables.is_done:
            outcomes = server.step()
            if server.tick_is_due:
                # The server first: an agent may have sent its last move just before it ended.
                server.tick(self.status)
                for process in self._pool.tick():
                    tables.failed(process)
                meter.tick(self._pool.local.values(), server.clock.now)
                keeper.tick()
                outcomes += server.referee.take_outcomes()
            elif not (outcomes or server.has_news):
                continue
            self.interrupts.check()
            server.has_news = False
            for outcome in outcomes:
                if game := tables.judge(outcome):
                    keeper.add(game)
                    server.show_result(outcome)
            if keeper.needs_no_more:
                for live in list(server.referee.games.values()):
                    server.referee.void(live)
                return
            tables.deal()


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
        server = stack.enter_context(server_for(settings))
        launcher = Launcher(settings, server.private.endpoint, logs, set_up=set_up)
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
