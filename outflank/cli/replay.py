"""It lists the games of an event or a file, and steps through the one that you choose."""

from outflank.cli.games import (
    ByAgent,
    ByResult,
    GameNumber,
    Source,
    check_some_match,
    numbered_games,
    selection_of,
)
from outflank.cli.options import Ascii, Db, Event
from outflank.monitor.look import Look, require_screen
from outflank.store.database import DEFAULT_DATABASE


def run(
    source: Source = None,
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    game: GameNumber = None,
    agent: ByAgent = None,
    result: ByResult = None,
    ascii: Ascii = False,
) -> None:
    games, selection = list(numbered_games(source, db, event, game)), selection_of(agent, result)
    check_some_match(games, selection, game)
    require_screen("replay", "`outflank report --game N` prints a game")
    from outflank.monitor.replay import Replay  # Textual is slow to import

    Replay(games, selection, Look.of_terminal(ascii=ascii)).show()
