"""The referee keeps seats, clocks and faults, and leaves the rest to the rules. It does no I/O.

Its owner passes in each message with the time, and takes out the messages to send and the games that have ended.
Each side of a game is in one phase:

    phase     the side                             on                  it becomes
    --------  -----------------------------------  ------------------  -------------------------------
    STARTING  has been sent `start`                `ready`             WAITING
    WAITING   owes nothing                         its turn coming up  THINKING
    THINKING  has been sent a turn, on its clock   a legal move        WAITING
    THINKING  has made an offer, and is overdue    the offer's move    STARTING if it is local, or WAITING
    COUNTING  has been asked for the dead stones   `dead`              WAITING
    DELAYED   has sent `delay` for a start or turn its delay passing   STARTING or THINKING again

Once no side is STARTING, and again after each move, the referee draws any moves of chance. Then it ends the game if
no legal move is left, or else asks whoever is to move, after a pause if the event is paced. That may be the side
that has just moved. An overdue anytime agent may be stuck, so its game waits until it is ready again.

In a game such as Go, the sides that can name dead stones are asked for them before the end, and any other side calls
none dead. If the two differ, play resumes with fresh clocks. When the game ends, the stones that both named come off.

In a game with hidden information, an agent is sent its own view and legal moves, and at the end the result.

A game also ends, in any phase, when
- a side is out of time with no offer, sends `fault` while STARTING or THINKING, or plays an illegal move: it comes
  last, and any others share the first place;
- an agent's process or connection is lost: it loses all its games;
- it reaches the limit on moves: a side that made over two thirds of the chosen moves loses, or else it is a draw;
- the owner calls it off with `void`: nobody loses.

Once `services` has a reason to stop the event, nobody is asked for another move.

Any other message is dropped. If the rules fail, `RulesError` is raised, and no game ends.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import count

from outflank.games.checked_state import MOST_MOVES, TOO_LONG, CheckedState, RulesError
from outflank.games.fault_search import FaultSearch
from outflank.games.rules import Rules
from outflank.games.state import State
from outflank.games.terms import Termination
from outflank.games.wire import TurnRow
from outflank.protocol import limits
from outflank.protocol.messages import (
    Counting,
    Dead,
    Delay,
    Done,
    End,
    Ending,
    Explained,
    Fault,
    FromServer,
    Moves,
    NewGame,
    Offer,
    Ready,
    Reply,
    Start,
    ToServer,
    Turns,
)
from outflank.results.game import ChosenMove, Evidence
from outflank.server import endings
from outflank.server.seats import (
    Allowances,
    LiveGame,
    Outcome,
    Phase,
    ScheduledGame,
    Seat,
    Side,
    StandingOffer,
    lateness,
)
from outflank.server.services import Services

# Looking a member up on its class takes longer than the rest of a comparison, and these are used for every move.
STARTING, WAITING, THINKING = Phase.STARTING, Phase.WAITING, Phase.THINKING
COUNTING = Phase.COUNTING
CHANCE = State.CHANCE


class Referee:
    """Holds the games in play. The methods that take an agent's message return whether it was of any use."""

    def __init__(self, rules: Rules, allowances: Allowances) -> None:
        self.rules, self.allowances = rules, allowances
        self.games: dict[int, LiveGame] = {}
        self.paused: deque[tuple[float, LiveGame]] = deque()
        """Paced games, and when each goes on."""
        self._ids = count(1)
        self.outcomes: list[Outcome] = []
        """The games that have ended since `take_outcomes`."""
        self._shortest_allowance, self._is_paced = min(allowances.hang, allowances.start), allowances.pace > 0
        self._playing: dict[Seat, None] = {}
        self._with_messages: dict[Seat, None] = {}
        self._turn_row = rules.wire.turn_row
        self._fault_search = FaultSearch(rules)
        self.services = Services(rules, allowances.outage)

    # What the owner passes in

    def open(self, scheduled: ScheduledGame, seats: Sequence[Seat]) -> LiveGame:
        """`seats` are in the order of the game's players."""
        sides = tuple(Side(seat, at, seat.time_control.base) for at, seat in enumerate(seats))
        if len(sides) == 2 and not self.rules.traits.is_hidden:
            sides[0].opponent, sides[1].opponent = sides[1], sides[0]
        moves = self.rules.wire.new_history(scheduled.opening)
        game = LiveGame(next(self._ids), scheduled, sides, scheduled.state, moves)
        game.is_timed = any(seat.time_control.is_timed for seat in seats)
        self.games[game.id] = game
        for side in sides:
            side.game = game
            side.seat.sides[game.id] = side
            side.seat.starts_owed += 1
            self._playing[side.seat] = None
            self._announce(side)
        if scheduled.chosen:
            self._take_up(game, scheduled.chosen)
        return game

    def void(self, game: LiveGame) -> None:
        """Call the game off, unless it has already ended."""
        if game.id in self.games:
            self._end(game, Termination.UNFINISHED, None, Evidence("called off"))

    def receive(self, seat: Seat, message: ToServer, now: float) -> bool | None:
        """None for a message that is about no game."""
        match message:
            case Moves():
                return self.moves(seat, message.moves, now)
            case Ready():
                return self.ready(seat, message.games, now, names_dead_stones=message.names_dead_stones)
            case Offer():
                return self.offer(seat, message, now)
            case Dead():
                return self.dead(seat, message, now)
            case Explained():
                return self.explained(seat, message)
            case Delay():
                return self.delay(seat, message, now)
            case Fault():
                return self.fault(seat, message, now)
            case Ending():
                return self.ending(seat, message.game, now)
            case Done():
                return self.done(seat, message, now)
        return None

    def ready(self, seat: Seat, games: Iterable[int], now: float, *, names_dead_stones: bool = False) -> bool:
        begun, is_useful = [], False
        for game in games:
            side = seat.sides.get(game)
            if side and side.phase is STARTING:
                side.phase, side.names_dead_stones, is_useful = WAITING, names_dead_stones, True
                seat.starts_owed -= 1
                if all(each.phase is WAITING for each in side.game.sides):
                    begun.append(side.game)
        if is_useful:
            seat.stopped_at = None
            seat.restart_timer(now)
        for live in begun:
            self._go_on(live, now)
        return is_useful

    def moves(self, seat: Seat, replies: list[Reply], now: float) -> bool:
        """Replies to anything but an open turn of this seat are dropped."""
        if seat.since is None or not replies:
            return False
        if seat.waits and not seat.time_control.is_timed:
            return self._play_each(seat, replies, now)
        used = now - seat.since
        if (used > self._shortest_allowance or seat.time_control.is_timed) and self._act_if_late(seat, now):
            return False
        seconds = used if used > 0 else 0.0
        if seat.moves_owed > 1:
            seconds /= min(len(replies), seat.moves_owed)
        return self._play(seat, replies, seconds, now, may_be_stuck=False)

    def _play_each(self, seat: Seat, replies: list[Reply], now: float) -> bool:
        is_useful = False
        for reply in replies:
            if side := seat.sides.get(reply.game):
                is_useful |= self._play(seat, [reply], now - side.asked_at, now, may_be_stuck=False)
        return is_useful

    def offer(self, seat: Seat, offer: Offer, now: float) -> bool:
        side = None if self._act_if_late(seat, now) else seat.asked(offer.reply.game, offer.reply.ply)
        if side is None or seat.since is None:
            return False
        most = side.most_seconds if seat.time_control.is_timed else self.allowances.hang
        earlier = seat.standing_offer()
        number = earlier.number + 1 if earlier else 1
        seat.offer = StandingOffer(offer.reply, min(now + offer.seconds, seat.since + most), number)
        return number <= limits.OFFERS

    def _play(
        self, seat: Seat, replies: list[Reply], seconds: float, now: float, *, may_be_stuck: bool
    ) -> bool:
        # All are taken in before any game goes on, so that a side which moves twice running cannot answer its
        # second turn before it has been told of it.
        sides, taken, plays, side_in = [], [], [], seat.sides.get
        for reply in replies:
            side = side_in(reply.game)
            if side is not None and side.phase is THINKING and side.told == reply.ply:
                side.phase = WAITING
                sides.append(side)
                taken.append(reply)
                plays.append((side.game.state, reply.move))
        if not plays:
            return False
        seat.moves_owed -= len(plays)
        seat.unavailable_since = None
        for side, reply, play, state in zip(sides, taken, plays, self.rules.advance(plays)):  # noqa: B905 - `strict` is slow
            if state is None:
                name, why = self.rules.illegal_move_name(play[1]), self.rules.why_illegal(*play)
                self._forfeit(side, Termination.ILLEGAL, f"played {name}, which {why}", name)
                continue
            game = side.game
            game.state, game.last_play = state, play
            game.moves.append(play[1])
            game.times.append(seconds)
            if side.clock is not None:
                self._run_the_clock(side, seconds)
            side.moves += 1
            side.seconds += seconds
            side.thinking = thinking = reply.thinking
            if thinking is not None or seconds > side.effort.longest:
                side.effort.add_move(seconds, thinking)
            if thinking is not None:
                if not self.rules.wire.are_moves(thinking.line):
                    thinking.line = []
                side.thought_in = play[0]
                game.thinking.append((len(game.moves) - 1, thinking))
            if may_be_stuck:
                side.phase, seat.stopped_at = STARTING, now
                seat.starts_owed += 1
                self._announce(side)
            elif state.player == CHANCE or state.is_over or self._is_paced or len(game.moves) >= MOST_MOVES:
                self._go_on(game, now)
            else:
                self._ask(game)
        seat.restart_timer(now)
        return True

    def dead(self, seat: Seat, dead: Dead, now: float) -> bool:
        side = None if self._act_if_late(seat, now) else seat.sides.get(dead.game)
        if side is None or side.phase is not COUNTING:
            return False
        side.phase, side.removals = WAITING, set(side.game.state.removals(dead.stones))
        seat.starts_owed -= 1
        seat.restart_timer(now)
        if all(each.phase is WAITING for each in side.game.sides):
            self._end_or_resume(side.game, now)
        return True

    def explained(self, seat: Seat, explained: Explained) -> bool:
        side = seat.asked(explained.game, explained.ply)
        if not (side and seat.is_trusted):
            return False
        self.services.charge(side, explained.explanation)
        return True

    def delay(self, seat: Seat, delay: Delay, now: float) -> bool:
        if not seat.is_trusted:
            return self.fault(
                seat, Fault(delay.game, delay.ply, "crash", f"Unavailable: {delay.reason}"), now
            )
        if self._act_if_late(seat, now) or (side := seat.asked(delay.game, delay.ply)) is None:
            return False
        self.services.delay(side, delay, now)
        if side.phase is STARTING:
            seat.starts_owed -= 1
        else:
            seat.moves_owed -= 1
        side.phase, seat.offer = Phase.DELAYED, None
        seat.restart_timer(now)
        return True

    def fault(self, seat: Seat, fault: Fault, now: float) -> bool:
        if self._act_if_late(seat, now) or (side := seat.asked(fault.game, fault.ply)) is None:
            return False
        if fault.termination == "crash" and self.rules.is_plugin:
            self._check_the_rules(side, fault)
        reason = fault.reason or "gave up without a reason"
        self._forfeit(side, Termination(fault.termination), reason, fault.reply, fault.traceback)
        seat.restart_timer(now)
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
        seat.in_end_hook_since = None
        seat.end_hook_error = seat.end_hook_error or done.error
        seat.restart_timer(now)
        return True

    def lost(
        self, seat: Seat, reason: str, traceback: str = "", termination: Termination = Termination.CRASH
    ) -> None:
        """The seat forfeits every game that it has."""
        for side in list(seat.sides.values()):
            self._forfeit(side, termination, reason, "", traceback)

    def rejoined(self, seat: Seat) -> None:
        """Say again what it may have missed. Its timer runs on."""
        seat.starts, seat.turns, seat.countings = [], [], []
        seat.ends_owed.clear()  # those messages may have been lost, and are not sent again
        seat.in_end_hook_since = None
        for side in seat.sides.values():
            self._announce(side)
            side.told = 0
            if side.phase is THINKING:
                side.phase = WAITING
                seat.moves_owed -= 1
                self._ask(side.game)
            elif side.phase is COUNTING:
                seat.starts_owed -= 1
                self._ask_for_dead_stones(side)

    def tick(self, now: float) -> None:
        self.resume_paused(now)
        for side, was_starting in self.services.take_due(now):
            if was_starting:
                side.phase = STARTING
                side.seat.starts_owed += 1
                self._announce(side)
            else:
                self._ask(side.game)
        for seat in list(self._playing):
            self._act_if_late(seat, now)

    def resume_paused(self, now: float) -> None:
        while self.paused and self.paused[0][0] <= now:
            _, game = self.paused.popleft()
            if game.id in self.games:
                self._ask(game)

    # What the owner takes out

    def take_messages(self, now: float) -> list[tuple[Seat, FromServer]]:
        """Timers start here, when the requests are about to be sent."""
        messages: list[tuple[Seat, FromServer]] = []
        for seat in self._with_messages:
            if seat.ends:
                messages.append((seat, End(seat.ends)))
                seat.ends = []
            if seat.starts:
                messages.append((seat, Start(seat.starts)))
                seat.starts = []
            if seat.turns:
                if seat.waits:
                    for turn in seat.turns:
                        seat.sides[turn.game].asked_at = now
                messages.append((seat, Turns(seat.turns)))
                seat.turns = []
            while seat.countings:
                messages.append((seat, Counting(seat.countings.pop(0))))
            if seat.since is None and (seat.moves_owed or seat.starts_owed):
                seat.since = now
        self._with_messages.clear()
        return messages

    def take_outcomes(self) -> list[Outcome]:
        outcomes, self.outcomes = self.outcomes, []
        return outcomes

    # The course of a game

    def _take_up(self, game: LiveGame, chosen: Sequence[ChosenMove]) -> None:
        """Makes the saved moves again, without asking for them. The draws of chance follow from the game's seed."""
        for move, seconds, thinking, explanation in chosen:
            state = self._draw_chance(game) if game.state.player == CHANCE else game.state
            state = state.in_play()
            (after,) = self.rules.advance([(state, move)])
            if after is None:
                raise RulesError(
                    f"{self.rules.spec.name} no longer allows a move of game {game.scheduled.number}"
                )
            side, ply = game.sides[state.player], len(game.moves)
            game.state, game.last_play, side.thinking, side.thought_in = after, (state, move), thinking, state
            game.moves.append(move)
            game.times.append(seconds)
            self._run_the_clock(side, seconds)
            side.moves += 1
            side.seconds += seconds
            side.effort.add_move(seconds, thinking)
            if thinking:
                game.thinking.append((ply, thinking))
            if explanation:
                side.explain(ply, explanation)
        self.services.keep(game)

    def _run_the_clock(self, side: Side, seconds: float) -> None:
        if side.clock is not None and self.allowances.runs_clocks:
            charged = max(0.0, seconds - side.free_seconds)
            side.clock = max(0.0, side.clock - charged) + side.seat.time_control.increment

    def _announce(self, side: Side) -> None:
        seat, game, scheduled = side.seat, side.game, side.game.scheduled
        names, seed = [each.seat.name for each in game.sides], scheduled.seeds[side.number]
        new_game = NewGame.of(
            self.rules, game.id, names, side.number, seed, scheduled.set_up, seat.time_control.increment
        )
        new_game.options = scheduled.options[side.number] if scheduled.options else None
        seat.starts.append(new_game)
        self._with_messages[seat] = None

    def _go_on(self, game: LiveGame, now: float) -> None:
        state = game.state
        if state.player == CHANCE:
            state = self._draw_chance(game)
        if state.is_over:
            asked = [side for side in game.sides if side.names_dead_stones and state.resumed()]
            for side in asked:
                self._ask_for_dead_stones(side)
            if not asked:
                self._end_on_the_board(game)
        elif len(game.moves) >= MOST_MOVES:
            self._end_at_the_limit(game)
        elif self.allowances.pace:
            self.paused.append((now + self.allowances.pace, game))
        else:
            self._ask(game)

    def _ask_for_dead_stones(self, side: Side) -> None:
        game, resumed = side.game, side.game.state.resumed()
        assert resumed is not None
        turn = TurnRow(game.id, len(game.moves), resumed.legal_moves, game.moves[side.told :])
        side.phase, side.told = COUNTING, turn.ply
        side.seat.countings.append(turn)
        side.seat.starts_owed += 1
        self._with_messages[side.seat] = None

    def _end_or_resume(self, game: LiveGame, now: float) -> None:
        if game.sides[0].removals == game.sides[-1].removals:
            self._end_on_the_board(game)
            return
        game.state = game.state.resumed() or game.state
        for side in game.sides:
            if side.clock is not None:
                side.clock = max(side.clock, side.seat.time_control.base or 0.0)
        self._go_on(game, now)

    def _end_on_the_board(self, game: LiveGame) -> None:
        if agreed := game.sides[0].removals & game.sides[-1].removals:
            for move in game.state.removals(~move for move in agreed):
                game.state = game.state.play(move)
                game.moves.append(move)
                game.referee_moves += 1
        self._end(game, Termination.NORMAL, game.state.seat_scores())

    def _end_at_the_limit(self, game: LiveGame) -> None:
        busiest = max(game.sides, key=lambda side: side.moves)
        if len(game.sides) == 1 or 3 * busiest.moves > 2 * sum(side.moves for side in game.sides):
            self._forfeit(busiest, Termination.TIME, TOO_LONG, "")
        else:
            self._end(game, Termination.NORMAL, [0] * len(game.sides))

    def _draw_chance(self, game: LiveGame) -> CheckedState:
        game.chance = game.chance or self.rules.chance_type(game.scheduled.chance_seed)
        while game.state.player == CHANCE and not game.state.is_over and len(game.moves) < MOST_MOVES:
            outcome = game.state.drawn(game.chance)
            game.state = game.state.play(outcome)
            game.moves.append(outcome)
            game.referee_moves += 1
        return game.state

    def _ask(self, game: LiveGame) -> None:
        if self.services.why_stop:
            return
        side = game.sides[game.state.player]
        seat = side.seat
        turn = self._turn_row(game.id, game.state, game.moves, side.told, side.moves)
        if game.is_timed:
            turn.time_allowed, turn.clock = side.time_allowed, side.clock
            turn.opponent_clock = side.opponent.clock if side.opponent else None
        side.phase, side.told = THINKING, turn.ply
        if not seat.turns:
            self._with_messages[seat] = None
        seat.turns.append(turn)
        seat.moves_owed += 1

    def _check_the_rules(self, side: Side, fault: Fault) -> None:
        """Raises if the rules are at fault. Another agent's word is not enough, or anyone could stop the event."""
        if side.seat.is_built_in:
            raise RulesError(
                f"the rules of {self.rules.spec.name} failed while {side.seat.name} searched: {fault.reason}"
            )
        self._fault_search.search(
            side.game.state, side.game.moves, side.seat.name, is_suspected=fault.in_rules
        )

    def _forfeit(
        self, side: Side, termination: Termination, reason: str, reply: str, traceback: str = ""
    ) -> None:
        game = side.game
        evidence = endings.evidence_against(self.rules, side, termination, reason, reply, traceback)
        # A player who is alone keeps the score so far.
        self._end(
            game, termination, None if len(game.sides) > 1 else game.state.seat_scores(), evidence, side
        )

    def _end(
        self,
        game: LiveGame,
        termination: Termination,
        scores: Sequence[float] | None,
        evidence: Evidence | None = None,
        quitter: Side | None = None,
    ) -> None:
        played = endings.as_played(self.rules, game, termination, scores, evidence, quitter)
        told = endings.as_told(self.rules, game, played)
        del self.games[game.id]
        self.services.forget(game)
        for side, ended in zip(game.sides, told, strict=True):
            side.seat.leave(side, ended)
            self._with_messages[side.seat] = None
            if not side.seat.sides:
                del self._playing[side.seat]
        if quitter and termination.is_forfeit:
            was_ready = quitter.phase is not STARTING or quitter.moves > 0
            self.outcomes.append(Outcome(game, played, quitter.seat, was_ready))
        else:
            self.outcomes.append(Outcome(game, played))

    def _act_if_late(self, seat: Seat, now: float) -> bool:
        """Plays its offer, or else forfeits its games. Returns whether it was late."""
        if seat.offer and (offer := seat.standing_offer()) and now > offer.due + self.allowances.margin:
            seconds = max(0.0, offer.due - (offer.due if seat.since is None else seat.since))
            # A remote agent could think on for as long as it was waited for.
            return self._play(seat, [offer.reply], seconds, now, may_be_stuck=seat.process is not None)
        if seat.offer:
            return False
        if reason := lateness(seat, self.allowances, now):
            self.lost(seat, reason, termination=Termination.TIME)
        return reason is not None
