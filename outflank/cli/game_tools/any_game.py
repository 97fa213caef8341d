"""The tools that serve any game. Each built-in game has a subclass."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from outflank.agents.spec import Spec
from outflank.games.records.record import Record
from outflank.games.rules import Rules
from outflank.monitor.analyst import Analyst
from outflank.support.errors import OutflankError

if TYPE_CHECKING:
    from outflank.client.serving.answerers import Answerer
    from outflank.client.serving.gtp_boards import GtpBoard
    from outflank.learning.findings import Findings

Chosen: TypeAlias = list[tuple[int, Record]]
Say: TypeAlias = Callable[[str], None]

_STARTER = '''\
"""An agent for Outflank. It looks one move ahead, which works in any game."""


def choose(turn):
    """Return one of turn.legal_moves. There is always at least one.

    turn.position              the game's state, with player, legal_moves, play(move) and, at the end, score
    turn.rng                   a seeded random.Random; use it, and your games can be repeated
    turn.time_allowed          seconds for this move, or None in an untimed game

    A position never changes: play gives a new one.
    To see what you print, or to stop at a breakpoint(), give `check` the flag --debug.
    """
    sign = 1 if turn.position.player == 0 else -1  # a score is the first player's

    def value(move):
        after = turn.position.play(move)
        has_score = not after.legal_moves or after.player_count == 1
        return sign * after.score if has_score else 0, turn.rng.random()

    return max(turn.legal_moves, key=value)
'''
_STARTER_WITH_OWN_SCORES = '''\
"""An agent for Outflank. It looks one move ahead."""


def choose(turn):
    """Return one of turn.legal_moves. There is always at least one.

    turn.position              the game's state, with player, legal_moves, play(move) and, at the end, scores
    turn.seat                  your place among the players, from 0
    turn.rng                   a seeded random.Random; use it, and your games can be repeated

    To see what you print, or to stop at a breakpoint(), give `check` the flag --debug.
    """

    def value(move):
        after = turn.position.play(move)
        return 0 if after.legal_moves else after.scores[turn.seat], turn.rng.random()

    return max(turn.legal_moves, key=value)
'''
_STARTER_WITH_A_VIEW = '''\
"""An agent for Outflank. It plays at random, until you teach it better."""


def choose(turn):
    """Return one of turn.legal_moves, or its name. There is always at least one.

    turn.view                  all that you may know of the game
    turn.seat                  your place among the players, from 0
    turn.move_name(move)       how people write a legal move
    turn.rng                   a seeded random.Random; use it, and your games can be repeated

    To see a view, print it, and give `check` the flag --debug.
    """
    return turn.rng.choice(turn.legal_moves)
'''


@dataclass(frozen=True)
class Analysis:
    """The flags of `analyze`. None stands for the game's default."""

    threshold: float | None
    depth: int | None
    exact: int | None
    is_snake: bool
    threads: int
    is_summary: bool
    agent: str | None
    worst: int
    output: Path | None
    as_json: bool


class GameTools:
    """Holds a game's starter, its usual agents, its protocols and its champion's advice. Get one from `tools_for`."""

    starter: ClassVar[str] = _STARTER
    """The file that `new` writes."""
    first_opponent: ClassVar[str] = "random"
    """For the starter."""
    opponent: ClassVar[str] = "mcts"
    """For a person."""
    demo_agents: ClassVar[tuple[str, ...]] = ("random", "mcts:playouts=10", "mcts:playouts=50")
    demo_pace: ClassVar[float] = 0.3
    protocols: ClassVar[tuple[str, ...]] = ()
    """Those that `engine` speaks, the default first."""
    http_port: ClassVar[int] = 8577
    has_analyst: ClassVar[bool] = False
    has_snakes: ClassVar[bool] = False
    """Whether `--snake` applies."""
    fewest_depths: ClassVar[int] = 2
    """That `study depth` can compare."""

    def analyst(self, threshold: float | None, say: Say, snake: str | None = None) -> Analyst:
        """For a game that `has_analyst`. `say` is told of any wait while it loads."""
        raise NotImplementedError

    def analyze(self, chosen: Chosen, analysis: Analysis) -> None:
        """Prints what the champion makes of the games."""
        number, record = chosen[0]
        raise OutflankError(
            f"game {number} is a game of {record.rules.spec.title}, "
            "and this command works only for Reversi on 8x8 and for 2048"
        )

    def study_depth(
        self, agent: Spec, depths: list[int], settings: dict[str, Any], database: Path, *, keeps_games: bool
    ) -> "Findings":
        raise OutflankError("study depth works only for Reversi on 8x8 and 2048")

    def gtp_board(self, rules: Rules) -> "GtpBoard":
        """For a game with that protocol."""
        raise NotImplementedError

    def http_service(self) -> "tuple[type[Answerer], Callable[..., Any]]":
        """For a game with that protocol: what asks the agent, and what makes the routes."""
        raise NotImplementedError

    def parting_words(self, record: Record) -> str:
        """What is left in the terminal after a person's game, so that they can go on with it."""
        start = f", from {record.set_up}" if record.set_up else ""
        return (
            f"The game was {record.rules.written(record.set_up, record.moves)}{start}" if record.moves else ""
        )


class OwnScoreTools(GameTools):
    """For a game that has `scores`."""

    starter = _STARTER_WITH_OWN_SCORES


class HiddenGameTools(GameTools):
    """For a game that has `view`."""

    starter = _STARTER_WITH_A_VIEW
    opponent = "random"
    demo_agents = ("random", "random", "random")
