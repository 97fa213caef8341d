"""Quick matches inside one process, for measuring a learner."""

from collections.abc import Callable
from random import Random

from outflank.agents.interface import Agent, GameStart, Resignation, Turn
from outflank.agents.loading import NewAgent
from outflank.agents.reversi.classic.evaluation import SQUARE_WEIGHTS
from outflank.client.answers import choice_of
from outflank.games.reversi import START, Game, Position, Square
from outflank.games.reversi.rules import rules_on
from outflank.games.reversi.square import squares_in
from outflank.games.terms import Color

LITERATURE_NOISE = 0.1


class WeightedPieceCounter(Agent):
    """The standard opponent of the learning literature: one ply, weighted squares, ties at random."""

    def choose(self, turn: Turn) -> Square:
        def gain(move: Square) -> int:
            flipped = turn.position.theirs ^ turn.position.play(move).mine
            return SQUARE_WEIGHTS[move] + 2 * sum(SQUARE_WEIGHTS[square] for square in squares_in(flipped))

        return max(turn.legal_moves, key=lambda move: (gain(move), turn.rng.random()))


def score(
    player: NewAgent,
    opponent: NewAgent,
    games: int,
    seed: int,
    noise: float = 0.0,
    progress: Callable[[int], None] = lambda done: None,
    start: Position = START,
) -> float:
    """From the start, with colours swapped and a draw as half. Each side moves at random with chance `noise`."""
    rng, points = Random(seed), 0.0
    for number in range(games):
        color = Color.WHITE if number % 2 else Color.BLACK
        winner = _play({color: player(), color.opponent: opponent()}, noise, rng, start)
        if winner is color:
            points += 1
        elif winner is None:
            points += 0.5
        progress(number + 1)
    return points / games


def _play(agents: dict[Color, Agent], noise: float, rng: Random, start: Position) -> Color | None:
    """Plays one game, and returns its winner."""
    game, rules = Game(start), rules_on(start.board)
    for color, agent in agents.items():
        agent.start_game(GameStart(color, "", start))
    while legal := game.position.legal_moves:
        if rng.random() < noise:
            game.play(rng.choice(legal))
            continue
        turn = Turn(game.position, legal, rng, game.start, bytes(game.moves), _rules=rules)
        try:
            game.play(choice_of(agents[turn.color], turn).move)
        except Resignation:
            return turn.color.opponent
    return game.winner
