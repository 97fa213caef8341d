"""The referee owns the rules, passes, clocks and results. Events and the time go in; effects come out."""

from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from itertools import count

from outflank.games.reversi import Position
from outflank.games.reversi.bitboard import final_margin, flips, legal_moves, legal_moves_of_each
from outflank.games.reversi.square import NAMES, squares_in
from outflank.games.terms import Color, Termination, winner_by
from outflank.protocol.messages import (
    Done,
    End,
    EndedGame,
    Fault,
    FromServer,
    NewGame,
    Reply,
    Start,
    TurnRow,
    Turns,
)
from outflank.server.state import Allowances, LiveGame, Outcome, ScheduledGame, Seat, Side
from outflank.store.rows import Evidence, PlayedGame

_AS_BYTE = [bytes([square]) for square in range(64)]


@lru_cache(maxsize=64)
def _written(position: Position) -> str:
    return str(position)


class Referee:
    """The methods that take an agent's message return whether it was of any use."""

    def __init__(self, allowances: Allowances) -> None:
        self.allowances = allowances
        self.games: dict[int, LiveGame] = {}
        self._ids = count(1)
        self._outcomes: list[Outcome] = []
        self._with_mail: dict[Seat, None] = {}
        self.paused: deque[tuple[float, LiveGame]] = deque()
        """Paced games, and when each goes on."""

    # Events

    def open(self, scheduled: ScheduledGame, black_seat: Seat, white_seat: Seat) -> LiveGame:
        position = scheduled.position
        black = Side(black_seat, Color.BLACK, position.black, black_seat.time_control.base)
        white = Side(white_seat, Color.WHITE, position.white, white_seat.time_control.base)
        mover = black if position.to_move is Color.BLACK else white
        legal = legal_moves(position.mine, position.theirs)
        game = LiveGame(next(self._ids), scheduled, black, white, mover, scheduled.opening, legal)
        self.games[game.id] = black.game = white.game = game
        black.opponent, white.opponent = white, black
        for side in (black, white):
            side.seat.sides[game.id] = side
            side.seat.starts_owed += 1
            self._announce(side)
        return game

    def void(self, game: LiveGame) -> None:
        """Call the game off, unless it has already ended."""
        if game.id in self.games:
            self._end(game, Termination.UNFINISHED, None, None, Evidence("called off"))

    def ready(self, seat: Seat, games: Iterable[int], now: float) -> bool:
        useful = False
        for game in games:
            side = seat.sides.get(game)
            if side and not side.ready:
                side.ready = useful = True
                seat.starts_owed -= 1
                if side.opponent.ready:
                    self.paused.append((now + self.allowances.pace, side.game))
        if useful:
            self._restart_stopwatch(seat, now)
            self.resume_paused(now)
        return useful

    def moves(self, seat: Seat, replies: list[Reply], now: float) -> bool:
        """Replies to anything but an open turn of this seat are dropped."""
        if seat.since is None or not replies or self._flag_if_late(seat, now):
            return False
        seconds = max(0.0, now - seat.since) / min(len(replies), seat.moves_owed or 1)
        useful, moved = False, []
        for reply in replies:
            side = seat.sides.get(reply.game)
            if side and side.turn is not None and side.turn.ply == reply.ply:
                useful = True
                if self._play(side, reply, seconds):
                    moved.append(side)
        # Only now, because after a pass the same seat is asked again, and may not answer before it has been told.
        answers = legal_moves_of_each([(side.opponent.discs, side.discs) for side in moved])
        for side, legal in zip(moved, answers, strict=True):
            self._go_on(side, legal, now)
        if useful:
            self._restart_stopwatch(seat, now)
        return useful

    def fault(self, seat: Seat, fault: Fault, now: float) -> bool:
        side = None if self._flag_if_late(seat, now) else seat.sides.get(fault.game)
        if side is None:
            return False
        if not (side.turn.ply == fault.ply if side.turn else fault.ply is None and not side.ready):
            return False
        reason = fault.reason or "gave up without a reason"
        self._forfeit(side, Termination(fault.termination), reason, fault.reply, fault.traceback)
        self._restart_stopwatch(seat, now)
        return True

    def ending(self, seat: Seat, game: int, now: float) -> bool:
        if game not in seat.ends_owed or seat.in_end_hook_since is not None:
            return False
        seat.in_end_hook_since = now
        return True

    def done(self, seat: Seat, done: Done, now: float) -> bool:
        if done.game not in seat.ends_owed:
            return False
        seat.ends_owed.remove(done.game)
        seat.in_end_hook_since, seat.end_hook_error = None, seat.end_hook_error or done.error
        self._restart_stopwatch(seat, now)
        return True

    def lost(
        self, seat: Seat, reason: str, traceback: str = "", termination: Termination = Termination.CRASH
    ) -> None:
        """The seat forfeits every game that it has."""
        for side in list(seat.sides.values()):
            self._forfeit(side, termination, reason, "", traceback)

    def rejoined(self, seat: Seat) -> None:
        """Say again what it may have missed. Its stopwatch runs on."""
        seat.starts, seat.turns = [], []
        seat.ends_owed.clear()  # those messages may have been lost, and are not sent again
        seat.in_end_hook_since = None
        for side in seat.sides.values():
            self._announce(side)
            if turn := side.turn:
                seat.turns.append(turn)

    def tick(self, now: float) -> None:
        self.resume_paused(now)
        for seat in {side.seat: None for game in self.games.values() for side in (game.black, game.white)}:
            self._flag_if_late(seat, now)

    # Effects

    def take_messages(self, now: float) -> list[tuple[Seat, FromServer]]:
        """Stopwatches start here, when the requests are about to be sent."""
        mail: list[tuple[Seat, FromServer]] = []
        for seat in self._with_mail:
            if seat.ends:
                mail.append((seat, End(seat.ends)))
                seat.ends = []
            if seat.starts:
                mail.append((seat, Start(seat.starts)))
                seat.starts = []
            if seat.turns:
                mail.append((seat, Turns(seat.turns)))
                seat.turns = []
            if seat.since is None and (seat.moves_owed or seat.starts_owed):
                seat.since = now
        self._with_mail.clear()
        return mail

    def take_outcomes(self) -> list[Outcome]:
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    # The course of a game

    def _announce(self, side: Side) -> None:
        seat, scheduled = side.seat, side.game.scheduled
        seed = scheduled.black_seed if side.color is Color.BLACK else scheduled.white_seed
        opponent, increment = side.opponent.seat.name, seat.time_control.increment
        seat.starts.append(
            NewGame(side.game.id, side.color, opponent, seed, _written(scheduled.start), increment)
        )
        self._with_mail[seat] = None

    def resume_paused(self, now: float) -> None:
        while self.paused and self.paused[0][0] <= now:
            game = self.paused.popleft()[1]
            if game.id in self.games:
                self._ask(game)

    def _ask(self, game: LiveGame) -> None:
        side, moves = game.mover, game.moves
        seat = side.seat
        side.turn = turn = TurnRow(game.id, len(moves), game.black.discs, game.white.discs, game.legal, moves)
        turn.time_allowed = side.time_allowed
        turn.clock, turn.opponent_clock = side.clock, side.opponent.clock
        seat.turns.append(turn)
        seat.moves_owed += 1
        self._with_mail[seat] = None

    def _play(self, side: Side, reply: Reply, seconds: float) -> bool:
        """Whether the move was legal."""
        game, opponent, square = side.game, side.opponent, reply.square
        if not (0 <= square < 64 and game.legal >> square & 1):
            name = NAMES[square] if 0 <= square < 64 else str(square)
            self._forfeit(side, Termination.ILLEGAL, f"played {name}, which is not a legal move", name)
            return False
        side.turn = None
        side.seat.moves_owed -= 1
        side.moves += 1
        side.seconds += seconds
        game.times.append(seconds)
        if side.clock is not None:
            side.clock = max(0.0, side.clock - seconds) + side.seat.time_control.increment
        side.thinking = reply.thinking
        if reply.thinking is not None:
            game.thinking.append((reply.ply, reply.thinking))

        game.flipped = flipped = flips(side.discs, opponent.discs, square)
        side.discs |= flipped | 1 << square
        opponent.discs ^= flipped
        game.moves += _AS_BYTE[square]
        return True

    def _go_on(self, side: Side, legal: int, now: float) -> None:
        """After a move of `side`, which leaves its opponent the moves `legal`."""
        game = side.game
        if legal:
            game.mover = side.opponent
        elif not (legal := legal_moves(side.discs, side.opponent.discs)):
            margin = final_margin(game.black.discs, game.white.discs)
            self._end(game, Termination.NORMAL, winner_by(margin), margin)
            return
        game.legal = legal
        if self.allowances.pace:
            self.paused.append((now + self.allowances.pace, game))
        else:
            self._ask(game)

    def _forfeit(
        self, side: Side, termination: Termination, reason: str, reply: str, traceback: str = ""
    ) -> None:
        game = side.game
        legal = " ".join(map(str, squares_in(game.legal)))
        evidence = Evidence(reason, str(game.position), reply, legal, traceback)
        culprit = side.seat if termination.is_forfeit else None
        self._end(game, termination, side.opponent.color, None, evidence, culprit)

    def _end(
        self,
        game: LiveGame,
        termination: Termination,
        winner: Color | None,
        margin: int | None,
        evidence: Evidence | None = None,
        culprit: Seat | None = None,
    ) -> None:
        del self.games[game.id]
        black, white = game.black, game.white
        ended = EndedGame(game.id, game.moves, termination, winner, margin)
        for side in (black, white):
            seat = side.seat
            del seat.sides[game.id], side.game, side.opponent  # no cycles are left for the collector
            seat.starts_owed -= not side.ready
            seat.moves_owed -= side.turn is not None
            if not (seat.starts_owed or seat.moves_owed):
                seat.since = None
            if evidence:  # the game may end before its last request has gone out
                seat.starts = [start for start in seat.starts if start.game != game.id]
                seat.turns = [turn for turn in seat.turns if turn.game != game.id]
            seat.ends.append(ended)
            if seat.confirms_ends:
                seat.ends_owed.add(game.id)
            self._with_mail[seat] = None
        played = PlayedGame(
            game.scheduled.start, game.moves, termination, winner, margin,
            black.moves, white.moves, black.seconds, white.seconds, game.times, game.thinking, evidence,
        )  # fmt: skip
        self._outcomes.append(Outcome(game, played, culprit))

    # Clocks

    def _restart_stopwatch(self, seat: Seat, now: float) -> None:
        seat.answers += 1
        already_sent = seat.starts_owed + seat.moves_owed > len(seat.starts) + len(seat.turns)
        seat.since = now if already_sent else None

    def _flag_if_late(self, seat: Seat, now: float) -> bool:
        # In a batch, turns wait while `end_game` runs, and the pool keeps the time for that.
        if seat.since is None or (seat.in_end_hook_since is not None and not seat.time_control.is_timed):
            return False
        used, allowances = now - seat.since, self.allowances
        if seat.starts_owed:
            # In a batch, a new game may queue behind a long move.
            allowed = max(allowances.start, allowances.hang) if seat.moves_owed else allowances.start
            if used <= allowed:
                return False
            reason = f"was not ready for the game within {allowed:g} s: its __init__ or start_game may hang"
        elif seat.time_control.is_timed:
            allowed = next(iter(seat.sides.values())).time_allowed or 0.0
            if used <= allowed + allowances.margin:
                return False
            reason = f"gave no move in {used:.3f} s; it had {allowed:.3f} s and a margin of {allowances.margin:g} s"
        elif used <= allowances.hang:
            return False
        else:
            reason = f"hung: it gave no move in {allowances.hang:g} s"
        self.lost(seat, reason, termination=Termination.TIME)
        return True
