"""The commands' tools for Reversi. Each imports what it needs on use, so that the demo starts soon."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outflank.agents.spec import Spec
from outflank.cli.game_tools.any_game import Analysis, Chosen, GameTools, Say
from outflank.games.checked_state import CheckedState
from outflank.games.registry import default_rules
from outflank.games.reversi import SQUARES
from outflank.games.reversi.analysis import THRESHOLD, Judge, Review, certainty
from outflank.games.rules import Rules
from outflank.games.terms import COLORS
from outflank.monitor.analyst import Analyst, Hints

if TYPE_CHECKING:
    from outflank.client.serving.answerers import Answerer
    from outflank.client.serving.gtp_boards import GtpBoard
    from outflank.learning.findings import Findings

_HINT_DEPTH, _HINT_EXACT_EMPTIES = 10, 18
_STARTER = '''\
"""A Reversi agent for Outflank."""

CORNERS = {"a1", "h1", "a8", "h8"}


def choose(turn):
    """Return one of turn.legal_moves. There is always at least one.

    turn.position.play(move)   the position after a move; it has legal_moves, count(color) and at(square)
    turn.color                 "black" or "white"
    turn.rng                   a seeded random.Random; use it, and your games can be repeated
    turn.time_allowed          seconds for this move, or None in an untimed game

    What you print goes to a log.
    """

    def value(move):
        replies = turn.position.play(move).legal_moves
        return 100 * (str(move) in CORNERS) - len(replies) + turn.rng.random()

    return max(turn.legal_moves, key=value)
'''


_CORNERS = 'CORNERS = {"a1", "h1", "a8", "h8"}\n\n'
_VALUE = "        return 100 * (str(move) in CORNERS) - len"
_VALUE_ON_ANY_BOARD = """\
        is_corner = {move.row, move.column} <= {0, turn.position.size - 1}
        return (-100 if turn.position.reversed else 100) * is_corner - len"""


class ReversiAnalyst(Analyst):
    """Holds a judge. It warns of a move that loses more than `threshold` discs."""

    def __init__(self, judge: Judge, threshold: float) -> None:
        self._judge, self._threshold = judge, threshold

    def hints(self, state: CheckedState) -> Hints:
        scores = self._judge.score_all(default_rules().position_of(state))
        kind = certainty(all(scored.is_exact for scored in scores))
        lines = [
            f"Final margins, {kind}, for {COLORS[state.player].title()}:",
            "  ".join(str(scored).replace(" ", "") for scored in scores),
        ]
        return Hints(
            lines, {int(scored.move): f"{scored.score:+z.0f}" for scored in scores}, int(scores[0].move)
        )

    def warning(self, state: CheckedState, move: int) -> str | None:
        position = default_rules().position_of(state)
        review = Review(0, position, *self._judge.compare(position, SQUARES[move]))
        return str(review) if review.loss > self._threshold else None


class OtherBoardTools(GameTools):
    """Reversi with options has no champion, and no other program's protocol."""

    starter = _STARTER.replace(_CORNERS, "").replace(_VALUE, _VALUE_ON_ANY_BOARD)
    first_opponent, opponent = "greedy", "alphabeta:depth=4"
    demo_agents = ("greedy", "minmax:depth=2", "alphabeta:depth=3", "hash-history:depth=4")


class ReversiTools(GameTools):
    """Reversi has a champion, and is served over three protocols."""

    starter, first_opponent, opponent = _STARTER, "greedy", "alphabeta:depth=4"
    demo_agents = ("minmax", "alphabeta", "hash-history", "td")
    protocols = ("gtp", "nboard", "http")
    has_analyst = True

    def analyst(self, threshold: float | None, say: Say, snake: str | None = None) -> Analyst:
        from outflank.cli.loading import champion_judge

        judge = champion_judge(_HINT_DEPTH, _HINT_EXACT_EMPTIES, say=say)
        return ReversiAnalyst(judge, THRESHOLD if threshold is None else threshold)

    def analyze(self, chosen: Chosen, analysis: Analysis) -> None:
        from outflank.cli.game_tools.reversi_analysis import analyze

        analyze(chosen, analysis)

    def study_depth(
        self, agent: Spec, depths: list[int], settings: dict[str, Any], database: Path, *, keeps_games: bool
    ) -> "Findings":
        from outflank.learning.studies import depth

        return depth.study(agent, depths, settings, database)

    def gtp_board(self, rules: Rules) -> "GtpBoard":
        from outflank.client.serving.gtp_boards import ReversiBoard

        return ReversiBoard()

    def http_service(self) -> "tuple[type[Answerer], Callable[..., Any]]":
        from outflank.client.serving import answerers, http

        return answerers.ReversiAnswerer, http.ReversiService
