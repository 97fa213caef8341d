"""The commands' tools for Reversi. Each imports what it needs on use, so that the demo starts soon."""

from collections.abc import Callable
from functools import reduce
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
"""A Reversi agent for Outflank. It looks two moves ahead, and likes discs and corners."""

CORNERS = ["a1", "h1", "a8", "h8"]


def evaluate(position):
    """How good a position is for the side to move, which is not always yours."""
    side, other = position.to_move, position.to_move.opponent
    owners = [position.at(corner) for corner in CORNERS]
    corners = owners.count(side) - owners.count(other)
    return 20 * corners + position.count(side) - position.count(other)


def search(position, depth):
    """The same, after `depth` more moves. What is good for one side is bad for the other, hence each minus."""
    if position.is_over:
        return 1000 * position.margin(position.to_move)
    if depth == 0:
        return evaluate(position)
    if not position.legal_moves:  # the game goes on, but this side must pass
        return -search(position.pass_turn(), depth)
    # A position never changes: play gives a new one.
    return max(-search(position.play(move), depth - 1) for move in position.legal_moves)


def choose(turn, depth=2):
    """Return one of turn.legal_moves. There is always at least one.

    In a timed game you have turn.time_allowed seconds, and a deeper search takes much longer.
    To see what you print, or to stop at a breakpoint(), give `match` or `check` the flag --debug.
    """
    return max(turn.legal_moves, key=lambda move: -search(turn.position.play(move), depth - 1))
'''
_ON_ANY_BOARD = {
    'CORNERS = ["a1", "h1", "a8", "h8"]\n\n': "",
    "    owners = [position.at(corner) for corner in CORNERS]": (
        "    edges = (0, position.size - 1)\n"
        "    owners = [position.at((row, column)) for row in edges for column in edges]"
    ),
    "    return 20 * corners + position.count(side) - position.count(other)": (
        "    lead = 20 * corners + position.count(side) - position.count(other)\n"
        "    return -lead if position.reversed else lead"
    ),
}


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

    starter = reduce(lambda text, change: text.replace(*change), _ON_ANY_BOARD.items(), _STARTER)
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
