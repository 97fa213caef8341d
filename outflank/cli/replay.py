"""It lists the games of an event or a file, and steps through the one that you choose."""

from outflank.cli.games import ByAgent, ByResult, GameNumber, Source, chosen_games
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
    games, selection = chosen_games(source, db, event, game, agent, result)
    require_screen("replay", "`outflank report --game N` prints a game")
    from outflank.monitor.replay import Replay  # Textual is slow to import

    Replay(games, selection, Look.of_terminal(ascii=ascii)).show()
