"""Making a set of openings that an agent rates close to even."""

from collections.abc import Callable, Iterator
from random import Random

from outflank.agents.interface import GameStart, Turn
from outflank.agents.loading import NewAgent
from outflank.client.answers import choice_of
from outflank.games.reversi import Game
from outflank.games.reversi.symmetry import opening_with_f5, position_key
from outflank.support.errors import OutflankError

# After this many repeats in a row, there is hardly a new position left to find.
_MOST_REPEATS = 5000


def random_openings(plies: int, seed: int) -> Iterator[Game]:
    """Their final positions differ, even when turned or mirrored."""
    rng, repeats = Random(seed), 0
    seen: set[object] = set()
    while repeats < _MOST_REPEATS:
        game = Game()
        while len(game.moves) < plies and not game.is_over:
            game.play(rng.choice(game.position.legal_moves))
        key = position_key(game.position)
        if key in seen or game.is_over:
            repeats += 1
        else:
            repeats = 0
            seen.add(key)
            yield Game(moves=opening_with_f5(bytes(game.moves)))


def rate(game: Game, new_agent: NewAgent) -> float:
    agent = new_agent()
    agent.start_game(GameStart(game.position.to_move, ""))
    choice = choice_of(agent, Turn.of(game))
    if choice.score is None:
        raise OutflankError("this agent gives no score, so it cannot rate openings; try alphabeta")
    return choice.score


def most_even(
    candidates: list[Game], count: int, new_agent: NewAgent, progress: Callable[[int], None]
) -> list[tuple[float, str]]:
    """The size of each one's score, and its transcript."""
    rated = []
    for game in candidates:
        rated.append((abs(rate(game, new_agent)), game.transcript))
        progress(len(rated))
    return sorted(rated, key=lambda entry: entry[0])[:count]
