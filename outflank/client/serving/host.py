"""An agent outside any event, asked for moves by a program that keeps the game itself."""

from random import Random
from typing import cast

from outflank.agents.interface import Agent, AnyTurn, Choice, GameStart, Turn, rules_of_turn
from outflank.agents.loading import NewAgent
from outflank.client.answers import choice_of
from outflank.games.clock import TimeControl
from outflank.games.reversi import Game
from outflank.games.terms import Color

# Other programs round down to whole seconds, so 0 means "a moment".
LEAST_SECONDS = 0.02


class Host:
    """Holds an instance of the agent for each seat that it is asked to play, until `new_game`."""

    def __init__(self, name: str, new_agent: NewAgent, seed: int | None = None) -> None:
        self.name, self.new_agent = name, new_agent
        self._rng = Random(seed)
        self._agents: dict[int, Agent] = {}

    def new_game(self) -> None:
        self._agents.clear()

    def choose(self, game: Game, time: TimeControl | None = None) -> Choice:
        """A legal move for the side to move in a game of Reversi."""
        return self.answer_in(Turn.of(game, self.next_seed()), time)

    def answer_in(self, turn: AnyTurn, time: TimeControl | None) -> Choice:
        """`time.base` is what is left on the mover's clock."""
        if time:
            turn.time_allowed = time.move_time if time.base is None else time.base
            turn.clock, turn.increment = time.base, time.increment
        return self.answer(turn)

    def next_seed(self) -> int:
        return self._rng.getrandbits(64)

    def answer(self, turn: AnyTurn) -> Choice:
        """A legal move in any game."""
        return choice_of(self.agent_for(turn.seat, rules_of_turn(turn).traits.color_of(turn.seat)), turn)

    def agent_for(self, seat: int, color: Color | None) -> Agent:
        if seat not in self._agents:
            agent = self.new_agent()
            agent.start_game(GameStart(cast(Color, color), "", seat=seat))
            self._agents[seat] = agent
        return self._agents[seat]
