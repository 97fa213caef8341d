"""`gtp:` agents in Go."""

from outflank.agents.interface import Answer, GameStart, Resignation, Turn
from outflank.agents.outside.gtp import GtpEngine
from outflank.agents.outside.gtp_clock import GtpClock, clock_of
from outflank.games.go.board import points_in
from outflank.games.go.rules import Go
from outflank.games.go.state import GoState
from outflank.games.terms import COLORS

_CLEAN_UP = "kgs-genmove_cleanup"
"""Like `genmove`, but the engine does not pass while it holds an opposing stone to be dead."""
_FEWEST_MOVES_TO_PLAN_FOR = 20


class GoGtpEngine(GtpEngine):
    """Holds the start and the moves that the engine has on its board."""

    def __init__(self, words: list[str], rules: Go, clock: bool = True) -> None:
        self._start = rules.new_start()
        self._moves: list[int] = []
        super().__init__(words, clock)

    def greet(self) -> None:
        super().greet()
        self._begin_at(self._start)

    def start_game(self, game: GameStart) -> None:
        super().start_game(game)
        self._begin_at(self._start)

    def _begin_at(self, start: GoState) -> None:
        """A handicap is played like any other stones, or the engine would give White points for it."""
        self.ask(f"boardsize {start.size}")
        self.clear_board()
        self.ask(f"komi {start.komi:g}")
        for color, stones in zip(COLORS, start.stones, strict=True):
            for point in points_in(stones):
                self.ask(f"play {color} {start.move_name(point)}")
        self._start, self._moves = start, []

    def clock_for(self, turn: Turn[GoState, int]) -> GtpClock:
        return clock_of(turn, max(_FEWEST_MOVES_TO_PLAN_FOR, len(turn.legal_moves) // 2))

    def choose(self, turn: Turn[GoState, int]) -> Answer:
        moves, state = turn.moves, turn.position
        if turn.start != self._start or moves[: len(self._moves)] != self._moves:
            self._begin_at(turn.start)
        for ply in range(len(self._moves), len(moves)):
            self.ask(f"play {COLORS[(self._start.player + ply) % 2]} {state.move_name(moves[ply])}")
            self._moves.append(moves[ply])
        self.tell_time(turn)
        reply = self.ask(f"genmove {turn.color}").lower()
        if reply == "pass" and {_CLEAN_UP, "undo"} <= set(self.commands):
            # Every stone counts as alive at the end, so the engine is asked to take the dead ones first.
            self.ask("undo")
            reply = self.ask(f"{_CLEAN_UP} {turn.color}").lower()
        if reply == "resign":
            raise Resignation
        move = state.move_named(reply)
        # After an illegal move the engine's board is unknown, and no game has the move -1.
        self._moves.append(-1 if move is None else move)
        return reply
