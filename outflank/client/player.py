"""An agent's side of the protocol, without I/O: messages in, messages out."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import Literal

from outflank.agents.interface import Agent, GameEnd, GameStart, Resignation, Turn
from outflank.client.answers import NotAMoveError, read_answer
from outflank.games.reversi import SQUARES, START, Position
from outflank.games.reversi.square import squares_in
from outflank.games.terms import Color
from outflank.protocol import limits
from outflank.protocol.messages import (
    Done,
    End,
    EndedGame,
    Ending,
    Fault,
    FromServer,
    Moves,
    NewGame,
    Ready,
    Reply,
    Start,
    ToServer,
    TurnRow,
    Turns,
    Welcome,
)
from outflank.support.errors import OutflankError
from outflank.support.failures import describe, traceback_of
from outflank.support.text import plain, shorten

# A long batch is answered in parts, so that the server can tell slow from hung.
_FLUSH_SECONDS = 0.05
_LONGEST_LOG_ENTRY = 100_000
_START_TEXT = str(START)
_AGENT_FAILURES = (Exception, SystemExit)


@dataclass(slots=True)
class _Game:
    agent: Agent
    color: Color
    rng: Random
    start: Position
    increment: float
    last_reply: Reply | None = None


class Player:
    """Holds an instance of the agent for each game in play, and turns the server's messages into calls on them."""

    def __init__(
        self, new_agent: Callable[[], Agent], *, calls_end_hook: bool = True, confirms_ends: bool = False
    ) -> None:
        self.games: dict[int, _Game] = {}
        self._new_agent = new_agent
        self._calls_end_hook, self._confirms_ends = calls_end_hook, confirms_ends
        self._token = ""

    def handle(self, messages: list[FromServer]) -> Iterator[ToServer]:
        """Turns from all the messages are answered together."""
        turns: list[TurnRow] = []
        for message in messages:
            if isinstance(message, Turns):
                turns += message.turns
            elif isinstance(message, Start):
                yield from self._start(message.games)
            elif isinstance(message, End):
                for ended in message.games:
                    if self._confirms_ends:
                        yield Ending(ended.game)
                    error = self._end(ended)
                    if self._confirms_ends:
                        yield Done(ended.game, _for_the_wire(error))
            elif isinstance(message, Welcome):
                kept = message.games if message.token == self._token else []
                self.games = {number: game for number, game in self.games.items() if number in kept}
                self._token = message.token
        if turns:
            yield from self._answer(turns)

    def _start(self, games: list[NewGame]) -> Iterator[ToServer]:
        ready: list[int] = []
        flush_at = time.monotonic() + _FLUSH_SECONDS
        for new in games:
            try:
                if new.game not in self.games:
                    agent = self._new_agent()
                    agent.start_game(GameStart(new.color, new.opponent))
                    start = START if new.start == _START_TEXT else Position.parse(new.start)
                    self.games[new.game] = _Game(agent, new.color, Random(new.seed), start, new.increment)
                ready.append(new.game)
            except _AGENT_FAILURES as error:
                yield _fault(new.game, None, error)
            if ready and (new is games[-1] or time.monotonic() > flush_at):
                yield Ready(ready)
                ready, flush_at = [], time.monotonic() + _FLUSH_SECONDS

    def _end(self, ended: EndedGame) -> str:
        """Returns what `end_game` raised, if anything. The result stands all the same."""
        if (game := self.games.pop(ended.game, None)) and self._calls_end_hook:
            margin = ended.margin and (ended.margin if game.color is Color.BLACK else -ended.margin)
            moves = [SQUARES[move] for move in ended.moves]
            try:
                game.agent.end_game(GameEnd(game.color, ended.winner, margin, ended.termination, moves))
            except _AGENT_FAILURES as error:
                _log(traceback_of(error))
                return describe(error)
        return ""

    def _answer(self, rows: list[TurnRow]) -> Iterator[ToServer]:
        replies: list[Reply] = []
        asked: list[tuple[TurnRow, _Game]] = []
        for row in rows:
            if game := self.games.get(row.game):
                if game.last_reply and game.last_reply.ply == row.ply:  # lost with a connection
                    replies.append(game.last_reply)
                else:
                    asked.append((row, game))
        try:
            together = self._choose_many(asked)
        except _AGENT_FAILURES as error:
            yield from (_fault(row.game, row.ply, error) for row, _ in asked)
            asked, together = [], None
        flush_at = time.monotonic() + _FLUSH_SECONDS
        for index, (row, game) in enumerate(asked):
            try:
                answer = together[index] if together else game.agent.choose(_turn(row, game))
                square, thinking = read_answer(answer)
            except _AGENT_FAILURES as error:
                yield _fault(row.game, row.ply, error)
                continue
            game.last_reply = reply = Reply(row.game, row.ply, square, thinking)
            replies.append(reply)
            if time.monotonic() > flush_at:
                yield Moves(replies)
                replies, flush_at = [], time.monotonic() + _FLUSH_SECONDS
        if replies:
            yield Moves(replies)

    @staticmethod
    def _choose_many(asked: list[tuple[TurnRow, _Game]]) -> list[object] | None:
        choose_many = getattr(asked[0][1].agent, "choose_many", None) if asked else None
        if choose_many is None:
            return None
        try:
            answers = list(choose_many([_turn(row, game) for row, game in asked]))
        except Resignation:
            if len(asked) == 1:
                raise
            # Nothing says which game it means. As a failure, it has the games played again one at a time.
            raise OutflankError(
                "choose_many raised Resignation for several games at once; return Resignation() in one game's place"
            ) from None
        if len(answers) != len(asked):
            raise ValueError(f"choose_many returned {len(answers)} moves for {len(asked)} turns")
        return answers


def _turn(row: TurnRow, game: _Game) -> Turn:
    return Turn(
        Position(row.black, row.white, game.color), squares_in(row.legal), game.rng, game.start, row.moves,
        row.time_allowed, row.clock, row.opponent_clock, game.increment,
    )  # fmt: skip


def _log(text: str) -> None:
    print(plain(shorten(text, _LONGEST_LOG_ENTRY), multiline=True), file=sys.stderr, flush=True)


def _fault(game: int, ply: int | None, error: BaseException) -> Fault:
    termination: Literal["illegal", "crash", "resign"]
    if isinstance(error, NotAMoveError):
        termination, texts = "illegal", (str(error), error.reply, "")
    elif isinstance(error, Resignation):
        termination, texts = "resign", ("resigned", "", "")
    else:
        termination, texts = "crash", (describe(error), "", traceback_of(error))
    _log(texts[2] or texts[0])
    return Fault(game, ply, termination, *map(_for_the_wire, texts))


def _for_the_wire(text: str) -> str:
    """`plain` spells out lone surrogates, which msgpack cannot carry. It is slow, and makes text longer."""
    return shorten(plain(shorten(text, limits.TEXT_LENGTH), multiline=True), limits.TEXT_LENGTH)
