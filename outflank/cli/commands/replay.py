"""It lists the games of an event or a file, and steps through the one that you choose. In a game, ? shows the
champion's scores, and g lets you play on from there. Where information is hidden, v shows each seat's view."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Annotated

from typer import Option

from outflank.agents.spec import parse_one
from outflank.cli import playing
from outflank.cli.game_tools import tools_for
from outflank.cli.games import ByAgent, ByResult, GameNumber, Source, chosen_games
from outflank.cli.options import Ascii, Db, Encoding, Event, RulesOption
from outflank.games.rules import Rules
from outflank.monitor.analyst import Analyst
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
    opponent: Annotated[
        str | None, Option(metavar="SPEC", help="Whom you face when you play on. [as in play]")
    ] = None,
    seat: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Show a game with hidden information as this seat saw it."),
    ] = None,
    encoding: Encoding = None,
    rules: RulesOption = None,
    ascii: Ascii = False,
) -> None:
    games, selection = chosen_games(source, db, event, game, agent, result, encoding, rules)
    for game_rules in {record.rules for _, record in games}:
        _ = game_rules.start  # a game that cannot be loaded is reported before the screen is taken
        if seat is not None and not (game_rules.traits.is_hidden and seat < game_rules.player_count):
            cause = (
                f"has no seat {seat}"
                if game_rules.traits.is_hidden
                else "hides nothing, so it needs no --seat"
            )
            raise OutflankError(f"{game_rules.spec.name} {cause}")
    if opponent:
        parse_one(opponent)
    require_screen("replay", "`outflank report --game N` prints a game")
    from outflank.monitor.replay import Replay  # Textual is slow to import

    terminal = Terminal.of_terminal(ascii=ascii)
    screen = Replay(games, selection, terminal, analysts_for(record.rules for _, record in games), seat)
    screen.show()
    if screen.failure:
        raise OutflankError(f"cannot replay this game: {screen.failure}")
    if screen.plays_on:
        record, ply = screen.plays_on
        playing.play(playing.GameOptions(record.rules, record.set_up, record.moves[:ply], opponent), terminal)


def analysts_for(games: Iterable[Rules]) -> dict[str, Callable[[], Analyst]]:
    """By the game's name. Each is loaded on first use, in silence, since the screen has the terminal."""
    tools = {rules.kind: tools_for(rules.kind) for rules in games}
    return {
        name: cache(partial(own.analyst, None, lambda text: None))
        for name, own in tools.items()
        if own.has_analyst
    }
