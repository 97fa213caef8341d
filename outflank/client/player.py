"""An agent's side of the protocol, without I/O: messages in, messages out."""

import math
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from time import monotonic
from typing import Any, cast

from msgspec import UNSET

from outflank.agents.interface import (
    Agent,
    AnyTurn,
    GameEnd,
    GameStart,
    NoLegalAnswerError,
    Resignation,
    Unavailable,
    position_in,
    time_to_think,
    turn_type,
)
from outflank.client.answers import NotAMoveError, explanation_in, for_the_wire, read_answer
from outflank.client.anytime import Asker
from outflank.games.clock import TimeControl
from outflank.games.rules import Rules
from outflank.games.terms import Color
from outflank.games.wire import AnyTurnRow, GameCopy
from outflank.protocol import limits
from outflank.protocol.messages import (
    Counting,
    Dead,
    Delay,
    Done,
    End,
    EndedGame,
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
    Welcome,
)
from outflank.support.errors import OutflankError
from outflank.support.failures import describe, last_place, traceback_of
from outflank.support.text import plain, shorten

# A long batch is answered in parts, so that the server can tell slow from hung.
_FLUSH_SECONDS = 0.05
_SECONDS_BETWEEN_MANY_OFFERS = 0.02
_LONGEST_LOG_ENTRY = 100_000
_LONGEST_DELAY = 1e9
_AGENT_FAILURES = (Exception, SystemExit)


@dataclass(slots=True)
class _Game:
    agent: Agent
    start: GameStart
    rng: Random
    copy: GameCopy
    increment: float
    ply: int | None = None
    """Of the last turn that it answered, with `reply`."""
    reply: Reply = field(init=False)


@dataclass(slots=True)
class _Offered:
    """The last offer that was sent, when that was, and how many its turn has had."""

    reply: Reply | None = None
    time: float = 0.0
    count: int = 0


class Player:
    """Holds an instance of the agent for each game in play, and turns the server's messages into calls on them."""

    def __init__(
        self,
        new_agent: Callable[..., Agent],
        rules: Rules,
        *,
        calls_end_hook: bool = True,
        confirms_ends: bool = False,
        time_control: TimeControl | None = None,
        is_trusted: bool = False,
        on_error: Callable[[BaseException], None] | None = None,
    ) -> None:
        """Only a runner's own agent knows its `time_control` before its first turn.

        One that `is_trusted` explains its moves, and may ask for a delay.
        An agent that is being debugged has an `on_error`, which is given each exception that it raises.
        """
        time = time_control or TimeControl()
        self._time_to_think = time_to_think(time.move_time, time.base, time.increment)
        self.games: dict[int, _Game] = {}
        self._new_agent, self._rules, self._turn_type = new_agent, rules, turn_type(rules)
        self._calls_end_hook, self._confirms_ends = calls_end_hook, confirms_ends
        self._token, self._is_trusted = "", is_trusted
        self._has_choose_many = self._names_dead_stones = False
        self.send_at_once: Callable[[ToServer], None] = lambda message: None
        """For what cannot wait until the agent has returned, such as an anytime agent's offers."""
        self._on_error = on_error
        self._asker = Asker(self._forward, has_timer=on_error is None)
        self._row: AnyTurnRow
        """The turn that is being answered."""
        self._offered = _Offered()

    def handle(self, messages: list[FromServer]) -> Iterator[ToServer]:
        """Turns from all the messages are answered together."""
        turns: list[AnyTurnRow] = []
        for message in messages:
            if isinstance(message, Turns):
                turns += message.turns
            elif isinstance(message, Start):
                yield from self._start(message.games)
            elif isinstance(message, Counting) and message.turn.game in self.games:
                yield Dead(message.turn.game, self._dead_stones(message.turn))
            elif isinstance(message, End):
                for ended in message.games:
                    if self._confirms_ends:
                        yield Ending(ended.game)
                    error = self._end(ended)
                    if self._confirms_ends:
                        yield Done(ended.game, for_the_wire(error))
            elif isinstance(message, Welcome):
                kept = message.games if message.token == self._token else []
                self.games = {number: game for number, game in self.games.items() if number in kept}
                self._token = message.token
        if turns:
            if len(messages) > 1:  # after a lost connection, a turn may have come twice
                turns = list({row.game: row for row in turns}.values())
            yield from self.answer(turns)

    def _start(self, games: list[NewGame]) -> Iterator[ToServer]:
        ready: list[int] = []
        flush_at = monotonic() + _FLUSH_SECONDS
        for new in games:
            try:
                if new.game not in self.games:
                    agent = self._new_agent(**new.options or {})
                    copy = self._rules.wire.copy_type(self._rules, new.start, seat := new.own_seat)
                    color, names = cast(Color, new.color), new.players or ()
                    start = GameStart(color, new.opponent, copy.start, self._time_to_think, seat, names)
                    agent.start_game(start)
                    self._has_choose_many = getattr(agent, "choose_many", None) is not None
                    self._names_dead_stones = getattr(agent, "dead_stones", None) is not None
                    self.games[new.game] = _Game(agent, start, Random(new.seed), copy, new.increment)
                ready.append(new.game)
            except _AGENT_FAILURES as error:
                yield from self._failure(new.game, None, error)
            if ready and (new is games[-1] or monotonic() > flush_at):
                yield Ready(ready, self._names_dead_stones)
                ready, flush_at = [], monotonic() + _FLUSH_SECONDS

    def _dead_stones(self, row: AnyTurnRow) -> list[int]:
        """An agent that fails here calls no stone dead."""
        game = self.games[row.game]
        try:
            turn = self._turn(row, game)
            named = game.agent.dead_stones(turn)  # type: ignore[attr-defined]
            points = {
                self._rules.wire.read_move(stone, position_in(turn)) for stone in islice(named, limits.BATCH)
            }
        except _AGENT_FAILURES as error:
            self._report(error)
            return []
        return sorted(point for point in points if point >= 0)

    def _end(self, ended: EndedGame) -> str:
        """Returns what `end_game` raised, if anything. The result stands all the same."""
        if (game := self.games.pop(ended.game, None)) and self._calls_end_hook and _has_end_hook(game.agent):
            try:
                game.agent.end_game(_game_end(ended, game.start, self._rules.wire.listed(ended.moves)))
            except _AGENT_FAILURES as error:
                self._report(error)
                return describe(error)
        return ""

    def answer(self, rows: list[AnyTurnRow]) -> Iterator[ToServer]:
        replies: list[Reply] = []
        games, rules, now = self.games, self._rules, monotonic()
        together, move_type, ask, flush_at = None, rules.wire.move_type, self._asker.ask, now + _FLUSH_SECONDS
        if self._has_choose_many:
            asked = [
                (row, games[row.game]) for row in rows if row.game in games and games[row.game].ply != row.ply
            ]
            try:
                together = iter(self._choose_many(asked))
            except _AGENT_FAILURES as error:
                for row, _ in asked:
                    yield from self._failure(row.game, row.ply, error)
                rows = [row for row in rows if row.game in games and games[row.game].ply == row.ply]
        for row in rows:
            if (game := games.get(row.game)) is None:
                continue
            if game.ply != row.ply:  # or else its reply was lost with a connection
                try:
                    if together is None:
                        turn, self._row = self._turn(row, game), row
                        answer = ask(game.agent, turn, now)
                    else:
                        turn, answer = next(together)
                    if type(answer) is move_type:
                        game.reply = Reply(row.game, row.ply, int(answer))
                    else:
                        game.reply = Reply(row.game, row.ply, *read_answer(answer, rules, position_in(turn)))
                        yield from self._explained(row.game, row.ply, answer)
                except _AGENT_FAILURES as error:
                    yield from self._failure(row.game, row.ply, error)
                    continue
                game.ply = row.ply
            replies.append(game.reply)
            if (now := monotonic()) > flush_at:
                yield Moves(replies)
                replies, flush_at = [], monotonic() + _FLUSH_SECONDS
        if replies:
            yield Moves(replies)

    def _forward(self, turn: AnyTurn, answer: Any, seconds: float) -> None:
        """Only a change of mind is sent. What is no move is a fault only if it is the last offer."""
        try:
            reply = Reply(self._row.game, self._row.ply, *read_answer(answer, self._rules, position_in(turn)))
        except NotAMoveError:
            return
        sent, now = self._offered, monotonic()
        if not sent.reply or (sent.reply.game, sent.reply.ply) != (reply.game, reply.ply):
            sent.count = 0
        elif sent.reply.move == reply.move or (
            sent.count >= limits.OFFERS and now < sent.time + _SECONDS_BETWEEN_MANY_OFFERS
        ):
            return
        self._offered = _Offered(reply, now, sent.count + 1)
        self.send_at_once(Offer(reply, seconds))

    def _choose_many(self, asked: list[tuple[AnyTurnRow, _Game]]) -> list[tuple[AnyTurn, Any]]:
        """Each turn with its answer."""
        if not asked:
            return []
        agent: Any = asked[0][1].agent
        turns = [self._turn(row, game) for row, game in asked]
        try:
            answers = list(agent.choose_many(list(turns)))
        except Resignation:
            if len(asked) == 1:
                raise
            # Nothing says which game it means. As a failure, it has the games played again one at a time.
            raise OutflankError(
                "choose_many raised Resignation for several games at once; return Resignation() in one game's place"
            ) from None
        if len(answers) != len(asked):
            raise ValueError(f"choose_many returned {len(answers)} moves for {len(asked)} turns")
        return list(zip(turns, answers, strict=True))

    def _turn(self, row: AnyTurnRow, game: _Game) -> AnyTurn:
        position, legal_moves, moves = game.copy.follow(row)
        return self._turn_type(
            position,
            legal_moves,
            game.rng,
            game.copy.start,
            moves,
            row.time_allowed,
            row.clock,
            row.opponent_clock,
            game.increment,
            self._rules,
            row.ply,
        )

    def _explained(self, game: int, ply: int, answer: Any) -> list[ToServer]:
        explanation = explanation_in(answer) if self._is_trusted else None
        return [Explained(game, ply, explanation)] if explanation else []

    def _failure(self, game: int, ply: int | None, error: BaseException) -> list[ToServer]:
        if isinstance(error, Unavailable) and self._is_trusted:
            _log(f"unavailable: {error}")
            return [_delay(game, ply, error)]
        if isinstance(error, NoLegalAnswerError) and ply is not None:
            _log(str(error))
            fault = Fault(game, ply, "illegal", for_the_wire(str(error)), for_the_wire(error.last_answer))
            return [*self._explained(game, ply, error.tries), fault]
        return [self._fault(game, ply, error)]

    def _fault(self, game: int, ply: int | None, error: BaseException) -> Fault:
        if isinstance(error, NotAMoveError):
            fault = Fault(game, ply, "illegal", for_the_wire(str(error)), for_the_wire(error.reply))
            _log(str(error))
        elif isinstance(error, Resignation):
            fault = Fault(game, ply, "resign", "resigned")
            _log("resigned")
        else:
            in_rules = self._rules.is_raised_by_the_rules(error)
            reason, traceback = describe(error, in_first_file=in_rules), traceback_of(error)
            if in_rules and (place := last_place(error)) and place not in reason:
                reason += f", raised in {place}"
            fault = Fault(game, ply, "crash", for_the_wire(reason), "", for_the_wire(traceback), in_rules)
            self._report(error)
        return fault

    def _report(self, error: BaseException) -> None:
        _log(traceback_of(error))
        if self._on_error:
            self._on_error(error)


class WaitingPlayer(Player):
    """For an agent that waits for a service: each turn has a thread, which answers with `send_at_once`."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._lock = threading.Lock()
        self._busy: set[int] = set()
        """The games that have a thread. After a lost connection, their turns come again."""

    def answer(self, rows: list[AnyTurnRow]) -> Iterator[ToServer]:
        for row in rows:
            with self._lock:
                if (game := self.games.get(row.game)) is None or row.game in self._busy:
                    continue
                if game.ply != row.ply:
                    self._busy.add(row.game)
                    threading.Thread(target=self._answer_one, args=(row, game), daemon=True).start()
                    continue
            yield Moves([game.reply])

    def _answer_one(self, row: AnyTurnRow, game: _Game) -> None:
        try:
            turn = self._turn(row, game)
            answer = game.agent.choose(turn)
            game.reply = Reply(row.game, row.ply, *read_answer(answer, self._rules, position_in(turn)))
            game.ply, messages = row.ply, [*self._explained(row.game, row.ply, answer), Moves([game.reply])]
        except _AGENT_FAILURES as error:
            messages = self._failure(row.game, row.ply, error)
        with self._lock:
            self._busy.remove(row.game)
        for message in messages:
            self.send_at_once(message)


def _game_end(ended: EndedGame, start: GameStart, moves: list[Any]) -> GameEnd[Any]:
    margin, seat = ended.margin, start.seat
    if margin is not None and seat:
        margin = ended.scores[seat] if ended.scores else 0 - margin
    view = None if ended.view is UNSET else ended.view
    return GameEnd(
        start.color,
        ended.winner,
        margin,
        ended.termination,
        moves,
        seat,
        ended.places or (),
        ended.scores or (),
        view,
    )


def _delay(game: int, ply: int | None, error: Unavailable) -> Delay:
    asked = error.retry_after
    seconds = min(float(asked), _LONGEST_DELAY) if isinstance(asked, int | float) and asked >= 0 else None
    return Delay(game, ply, for_the_wire(" ".join(str(error).split())), seconds, asked == math.inf)


def _has_end_hook(agent: Agent) -> bool:
    return getattr(getattr(agent, "end_game", None), "__func__", None) is not Agent.end_game


def _log(text: str) -> None:
    print(plain(shorten(text, _LONGEST_LOG_ENTRY), multiline=True), file=sys.stderr, flush=True)
