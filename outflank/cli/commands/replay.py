"""It lists the games of an event or a file, and steps through the one that you choose. In a game, ? shows the
champion's scores, and g lets you play on from there."""

from functools import cache
from typing import Annotated

from typer import Option

from outflank.agents.spec import parse_one
from outflank.cli import playing
from outflank.cli.games import ByAgent, ByResult, GameNumber, Source, chosen_games
from outflank.cli.loading import champion_adviser, champion_judge
from outflank.cli.options import Ascii, Db, Encoding, Event, RulesOption
from outflank.games.checked_state import CheckedState
from outflank.games.registry import default_rules
from outflank.games.reversi.analysis import Judge, certainty
from outflank.games.spec import DEFAULT_RULES, TWENTY48
from outflank.games.terms import COLORS
from outflank.games.twenty48.advice import Adviser
from outflank.games.twenty48.position import Position
from outflank.monitor.move_scores import MoveScores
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
    encoding: Encoding = None,
    rules: RulesOption = None,
    ascii: Ascii = False,
) -> None:
    games, selection = chosen_games(source, db, event, game, agent, result, encoding, rules)
    for game_rules in {record.rules for _, record in games}:
        _ = game_rules.start  # a game that cannot be loaded is reported before the screen is taken
    if opponent:
        parse_one(opponent)
    require_screen("replay", "`outflank report --game N` prints a game")
    from outflank.monitor.replay import Replay  # Textual is slow to import

    terminal = Terminal.of_terminal(ascii=ascii)
    screen = Replay(games, selection, terminal, SCORERS)
    screen.show()
    if screen.failure:
        raise OutflankError(f"cannot replay this game: {screen.failure}")
    if screen.plays_on:
        record, ply = screen.plays_on
        playing.play(playing.GameOptions(record.rules, record.set_up, record.moves[:ply], opponent), terminal)


def _unsaid(text: str) -> None:
    """The screen has the terminal, so nothing else may write to it."""


@cache
def _judge() -> Judge:
    return champion_judge(playing.HINT_DEPTH, playing.HINT_EXACT_EMPTIES, say=_unsaid)


@cache
def _adviser() -> Adviser:
    return champion_adviser(playing.ADVICE_DEPTH, _unsaid, say=_unsaid)


def _reversi_scores(state: CheckedState) -> MoveScores:
    scores = _judge().score_all(default_rules().position_of(state))
    kind = certainty(all(scored.is_exact for scored in scores))
    lines = [
        f"The champion's final margins for {COLORS[state.player].title()}, {kind}:",
        "  ".join(str(scored).replace(" ", "") for scored in scores),
    ]
    return MoveScores(lines, {int(scored.move): f"{scored.score:+z.0f}" for scored in scores})


def _scores_in_2048(state: CheckedState) -> MoveScores:
    assert isinstance(state, Position)
    advice = _adviser().advise(state)
    return MoveScores([f"The champion would slide {advice.best}.", *advice.as_table().splitlines()], {})


SCORERS = {DEFAULT_RULES: _reversi_scores, TWENTY48: _scores_in_2048}
