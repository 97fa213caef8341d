"""Every message, with the type and range of each field. The codec refuses whatever does not fit.

Messages are maps, and rows inside them are arrays. Unknown keys and extra trailing items are ignored, so
either can grow without a new version.
"""

from typing import Annotated, Literal, TypeAlias, TypeVar

from msgspec import Meta, Struct

from outflank.games.terms import Color, Termination
from outflank.protocol import limits

VERSION = 1
GAME = "reversi"

Item = TypeVar("Item")
Batch: TypeAlias = Annotated[list[Item], Meta(max_length=limits.BATCH)]
Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Ply: TypeAlias = Annotated[int, Meta(ge=0, le=64)]
Margin: TypeAlias = Annotated[int, Meta(ge=-64, le=64)]
SquareNumber: TypeAlias = Annotated[int, Meta(ge=0, le=63)]
Word: TypeAlias = Annotated[int, Meta(ge=0)]  # msgpack itself stops at 64 bits
Squares: TypeAlias = Annotated[bytes, Meta(max_length=64)]
Seconds: TypeAlias = Annotated[float, Meta(ge=0, le=1e12)]
Score: TypeAlias = Annotated[float, Meta(ge=-1e300, le=1e300)]
Name: TypeAlias = Annotated[str, Meta(max_length=limits.NAME_LENGTH)]
Text: TypeAlias = Annotated[str, Meta(max_length=limits.TEXT_LENGTH)]


class Row(Struct, array_like=True, omit_defaults=True, gc=False):
    pass


class Message(Struct, tag_field="type", tag=str.lower, omit_defaults=True):
    pass


class Ping(Message):
    pass


# From an agent or a monitor to the server.


class Hello(Message):
    protocol: Count
    game: Name
    role: Literal["agent", "monitor"]
    name: Text = ""
    token: Name = ""
    confirms_ends: bool = False
    """It will answer the end of each game with `Ending` and `Done`. Only a runner's own agents are waited for."""


class Ready(Message):
    games: Batch[Count]


class Thinking(Row):
    score: Score | None = None
    depth: Count | None = None
    nodes: Count | None = None
    line: Annotated[list[SquareNumber], Meta(max_length=64)] = []


class Reply(Row):
    game: Count
    ply: Ply
    square: int
    thinking: Thinking | None = None


class Moves(Message):
    moves: Batch[Reply]


class Fault(Message):
    """Gives a game up. `ply` is the turn that it answers, or None when it answers `Start`."""

    game: Count
    ply: Ply | None
    termination: Literal["illegal", "crash", "resign"]
    reason: Text = ""
    reply: Text = ""
    traceback: Text = ""


class Ending(Message):
    """The agent's `end_game` is about to be called."""

    game: Count


class Done(Message):
    """The agent's `end_game` has returned, or has raised `error`."""

    game: Count
    error: Text = ""


class Leave(Message):
    pass


ToServer: TypeAlias = Hello | Ready | Moves | Fault | Ending | Done | Leave | Ping


# From the server.


class Welcome(Message):
    protocol: Count
    name: Name
    token: Name
    games: Batch[Count]


class Refused(Message):
    reason: Text


class Complaint(Message):
    """The last message could not be read, and was dropped."""

    reason: Text


class Bye(Message):
    reason: Text


class NewGame(Struct):
    game: Count
    color: Color
    opponent: Name
    seed: Word
    start: Annotated[str, Meta(pattern=r"^[XO-]{64} [XO]$", max_length=66)]
    increment: Seconds


class Start(Message):
    games: Batch[NewGame]


class TurnRow(Row):
    game: Count
    ply: Ply
    black: Word
    white: Word
    legal: Word
    moves: Squares
    time_allowed: Seconds | None = None
    clock: Seconds | None = None
    opponent_clock: Seconds | None = None


class Turns(Message):
    turns: Batch[TurnRow]


class EndedGame(Struct):
    game: Count
    moves: Squares
    termination: Termination
    winner: Color | None
    margin: Margin | None


class End(Message):
    games: Batch[EndedGame]


class SideView(Struct):
    name: Name
    discs: Word
    seconds: Seconds
    """What is left if `counts_down`, and otherwise what has been used."""
    counts_down: bool
    thinking: Thinking | None


class Board(Struct):
    number: Count
    black: SideView
    white: SideView
    to_move: Color | None
    moves: Squares
    flipped: Word


class Result(Struct):
    board: Board
    termination: Termination
    winner: Color | None
    margin: Margin | None
    reason: Text


class StandingRow(Struct):
    name: Name
    wins: Count
    draws: Count
    losses: Count


class TestProgress(Struct):
    model: Name
    elo0: Score
    elo1: Score
    llr: Score
    lower: Score
    upper: Score
    pairs: Annotated[list[Count], Meta(min_length=5, max_length=5)]


class Forfeited(Struct):
    game: Count
    name: Name
    termination: Termination
    reason: Text


class Status(Struct):
    title: Text
    played: Count
    scheduled: Count
    note: Text
    standings: Annotated[list[StandingRow], Meta(max_length=limits.STANDINGS_SHOWN)]
    crosstable: Batch[Batch[Score | None]] = []
    """The score of each of the first agents in `standings` against each other."""
    test: TestProgress | None = None
    forfeits: Batch[Forfeited] = []


class Update(Message):
    """All that a monitor shows. Each one is whole, so a monitor can join at any time and miss any."""

    status: Status
    live: Count
    boards: Batch[Board]
    results: Batch[Result]


FromServer: TypeAlias = Welcome | Refused | Complaint | Bye | Start | Turns | End | Update | Ping
