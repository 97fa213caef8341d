"""It shows the database's events, apart from graded ones, and follows those that are being played. With --uploads it
also runs the standing ladder: members whom you `invite` upload agents, which are checked and then play, always in the
sandbox."""

from contextlib import ExitStack
from typing import Annotated

from typer import Option

from outflank.cli.options import Db, StoredRules
from outflank.cli.output import say
from outflank.cli.stored_rules import allow
from outflank.event.settings import Settings, changed, cores
from outflank.execution.console import Console
from outflank.ladder.runner_files import sole_uploading_site
from outflank.ladder.uploads.event import prepare_event
from outflank.ladder.uploads.standing_ladder import StandingLadder
from outflank.protocol import address
from outflank.store.database import DEFAULT_DATABASE, Database, check_usable
from outflank.support.errors import OutflankError, require


def run(
    db: Db = DEFAULT_DATABASE,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = address.DEFAULT_HOST,
    domain: Annotated[
        list[str] | None, Option(metavar="NAME", help="The name under which a proxy offers the site.")
    ] = None,
    uploads: Annotated[bool, Option("--uploads", help="Run the standing ladder.")] = False,
    event: Annotated[
        int | None, Option(min=1, metavar="N", help="The event that uploads enter. [the same as last time]")
    ] = None,
    jobs: Annotated[
        int | None, Option("-j", "--jobs", metavar="N", help="The ladder's tables. [all cores but one]")
    ] = None,
    event_port: Annotated[
        int,
        Option(
            min=0, max=65535, metavar="N", help="Where monitors can watch the ladder. 0 takes any free one."
        ),
    ] = 0,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play the ladder's games at this Dask scheduler.")
    ] = None,
    rules: StoredRules = None,
) -> None:
    require("web", "`outflank serve`")
    from outflank.web.site import Site

    if not uploads and (event is not None or jobs is not None or event_port or cluster):
        raise OutflankError(
            "--event, --event-port, --cluster and -j are for --uploads; the site itself shows all that are not graded"
        )
    if cluster:
        require("cluster", "--cluster")
    allow(rules, "serve")
    check_usable(db)
    with address.listen(host, port) as listener, ExitStack() as stack:
        ladder = None
        if uploads:
            tables = changed(Settings(), {"jobs": jobs}).jobs or max(1, cores() - 1)
            stack.enter_context(sole_uploading_site(db))
            running = {"jobs": tables, "port": event_port, "cluster": cluster}
            ladder = StandingLadder(db, *prepare_event(db, event, Console()), running, say)
            _introduce(ladder.event, is_local=address.is_loopback(host))
        Database(db, create=True).close()
        Site(db, ladder, say).serve(listener, domain or [])


def _introduce(event: int, *, is_local: bool) -> None:
    say(f"Uploads enter event {event}. Members get their tokens from `outflank invite NAME`.")
    if not is_local:
        say("Warning: tokens cross the network unencrypted, unless a proxy with TLS is in front of the site.")
