"""`gtp:` agents in Go."""

from outflank.agents.interface import Answer, GameStart, Resignation, Turn
from outflank.agents.outside.gtp import GtpClock, GtpEngine, clock_of
from outflank.agents.outside.process import EngineGoneError, log
from outflank.games.go.board import board_of, points_in, set_of
from outflank.games.go.rules import Go
from outflank.games.go.state import GoState
from outflank.games.terms import COLORS

_CLEAN_UP = "kgs-genmove_cleanup"
"""Like `genmove`, but the engine does not pass while it holds an opposing stone to be dead."""
_RULES = {
    # With the last key KataGo captures dead stones before it passes, so that nobody has to agree with it.
    "kata-set-rules": '{"ko":"POSITIONAL","scoring":"AREA","tax":"NONE","suicide":false,"hasButton":false,'
    '"whiteHandicapBonus":"0","friendlyPassOk":false}',
    "kgs-rules": "chinese",
}
"""The commands that tell an engine our rules, the most exact first."""
_FEWEST_MOVES_TO_PLAN_FOR = 20


class GoGtpEngine(GtpEngine):
    """Holds the start and the moves that the engine has on its board, and the stones that it last called dead."""

    def __init__(self, words: list[str], rules: Go, clock: bool = True) -> None:
        self._start = rules.new_start()
        self._moves: list[int] = []
        self._dead: int | None = None
        super().__init__(words, clock)

    def greet(self) -> None:
        super().greet()
        if command := next(filter(self.commands.__contains__, _RULES), None):
            self.ask(f"{command} {_RULES[command]}", optional=True)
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
        self._start, self._moves, self._dead = start, [], None

    def _catch_up(self, turn: Turn[GoState, int]) -> None:
        moves = turn.moves
        if turn.start != self._start or moves[: len(self._moves)] != self._moves:
            self._begin_at(turn.start)
        for ply in range(len(self._moves), len(moves)):
            self.ask(f"play {COLORS[(self._start.player + ply) % 2]} {turn.start.move_name(moves[ply])}")
            self._moves.append(moves[ply])

    def clock_for(self, turn: Turn[GoState, int]) -> GtpClock:
        return clock_of(turn, max(_FEWEST_MOVES_TO_PLAN_FOR, len(turn.legal_moves) // 2))

    def choose(self, turn: Turn[GoState, int]) -> Answer:
        self._catch_up(turn)
        command = _CLEAN_UP if self._has_stones_to_capture(turn) else "genmove"
        self.tell_time(turn)
        reply = self.ask(f"{command} {turn.color}").lower()
        if reply == "resign":
            raise Resignation
        move = turn.position.move_named(reply)
        # After an illegal move the engine's board is unknown, and no turn follows the move -1.
        self._moves.append(-1 if move is None else move)
        return reply

    def _has_stones_to_capture(self, turn: Turn[GoState, int]) -> bool:
        """Only once play has resumed. Leela Zero calls no stone dead, and its clean-up would fill a seki."""
        state = turn.position
        if state.resumed_at is None or _CLEAN_UP not in self.commands:
            return False
        if self._dead is None:  # it has played another game since it was asked
            self.dead_stones(turn)
        return bool((self._dead or 0) & state.stones[1 - state.player])

    def dead_stones(self, turn: Turn[GoState, int]) -> list[int]:
        if "final_status_list" not in self.commands:
            self._dead = 0
            return []
        self._catch_up(turn)
        try:
            names = self.ask("final_status_list dead", optional=True).lower().split()
        except EngineGoneError as error:  # it has made all its moves, so that is no loss
            log(f"when asked for the dead stones, {error}")
            self.restart()
            names = []
        points = board_of(turn.position.size).moves_by_name
        self._dead = set_of(points[name] for name in names if name in points)
        return points_in(self._dead)
