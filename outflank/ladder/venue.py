"""All that games need around them: a server, the agents' processes and an audience."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from outflank.agents.spec import Spec
from outflank.ladder.audience import Audience
from outflank.ladder.interrupts import Interrupts
from outflank.ladder.processes.launcher import Launcher, compile_kernels
from outflank.ladder.processes.pool import Pool
from outflank.ladder.processes.warden_line import WardenLine
from outflank.ladder.settings import Settings
from outflank.protocol.messages import Status
from outflank.server.access import Access
from outflank.server.server import Server
from outflank.server.state import Allowances


def server_for(settings: Settings) -> Server:
    allowances = Allowances(settings.margin, settings.hang_timeout, settings.start_timeout, settings.pace)
    access = Access.of(settings.host, settings.port, settings.key, settings.allow, settings.insecure)
    return Server(allowances, access)


@dataclass
class Venue:
    server: Server
    pool: Pool
    audience: Audience
    interrupts: Interrupts
    status: Callable[[], Status] = lambda: Status("Starting the agents", 0, 0, "", [])

    def wait(self) -> None:
        """Let a moment pass while no game is on."""
        self.server.step()
        self.interrupts.check()
        if self.server.tick_is_due:
            self.server.tick(self.status)
            self.pool.tick()


@contextmanager
def open_venue(
    settings: Settings,
    specs: dict[int, Spec],
    logs: Path,
    audience: Audience,
    *,
    set_up: bool,
    hidden: list[Path],
) -> Iterator[Venue]:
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
        venue = Venue(server, Pool(server, warden, launcher, specs, settings), audience, interrupts)
        farewell = "the event was stopped"
        try:
            yield venue
            farewell = "the event is over"
        finally:
            audience.close(server, venue.status, farewell)
