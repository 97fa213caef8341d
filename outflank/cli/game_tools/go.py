"""The commands' tools for Go."""

from outflank.cli.game_tools.any_game import GameTools
from outflank.client.serving.gtp_boards import GoBoard
from outflank.games.go.rules import Go
from outflank.games.rules import Rules

_STARTER = '''\
"""A Go agent for Outflank."""


def choose(turn):
    """Return one of turn.legal_moves, or its name, such as "D4" or "pass".

    turn.position.board              X, O or a dot for each point, row by row from the top left
    turn.position.play(move)         the position after a move; it has legal_moves and captures
    turn.position.sensible_moves()   the legal moves that fill none of your own eyes, or else the pass
    turn.rng                         a seeded random.Random; use it, and your games can be repeated

    What you print goes to a log.
    """
    position = turn.position

    def value(move):
        return position.play(move).captures[position.player] + turn.rng.random()

    return max(position.sensible_moves(), key=value)
'''


class GoTools(GameTools):
    """Go has no champion, and is served over GTP."""

    starter = _STARTER
    demo_agents, demo_pace = ("transformer", "random"), 0.05
    protocols = ("gtp",)

    def gtp_board(self, rules: Rules) -> GoBoard:
        assert isinstance(rules, Go)
        return GoBoard(rules)
