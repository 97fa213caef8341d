"""It lists the games of an event or a file, and steps through the one that you choose."""

from outflank.cli.games import ByAgent, ByResult, GameNumber, Source, chosen_games
from outflank.cli.options import Ascii, Db, Encoding, Event, RulesOption
from outflank.monitor.terminal import Terminal, require_screen
from outflank.store.database import DEFAULT_DATABASE
from outflank.support.errors import OutflankError


def run(
    source: Source = None,
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    game: GameNumber = None,
    agent: ByAgent = None,
    result: ByResult = None,
    encoding: Encoding = None,
    rules: RulesOption = None,
    ascii: Ascii = False,
) -> None:
    games, selection = chosen_games(source, db, event, game, agent, result, encoding, rules)
    for game_rules in {record.rules for _, record in games}:
        _ = game_rules.start  # a game that cannot be loaded is reported before the screen is taken
    require_screen("replay", "`outflank report --game N` prints a game")
    from outflank.monitor.replay import Replay  # Textual is slow to import

    screen = Replay(games, selection, Terminal.of_terminal(ascii=ascii))
    screen.show()
    if screen.failure:
        raise OutflankError(f"cannot replay this game: {screen.failure}")
