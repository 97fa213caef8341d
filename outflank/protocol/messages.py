"""Every message, with the type and range of each field. The codec refuses whatever does not fit.

Messages are maps, and rows inside them are arrays. Unknown keys and extra trailing items are ignored, so
either can grow without a new version.
"""

from typing import Annotated, Any, Generic, Literal, TypeAlias, TypeVar

from msgspec import UNSET, Meta, Struct, UnsetType

from outflank.games.look import Look
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES, RulesSpec
from outflank.games.terms import COLORS, MOST_PLAYERS, Color, Termination
from outflank.games.wire import Count, Row, Seconds, TurnRow
from outflank.protocol import limits
from outflank.results.game import Explanation, Score, Thinking

VERSION = 1

Item = TypeVar("Item")
Batch: TypeAlias = Annotated[list[Item], Meta(max_length=limits.BATCH)]
Word: TypeAlias = Annotated[int, Meta(ge=0)]  # msgpack itself stops at 64 bits
Squares: TypeAlias = Annotated[bytes, Meta(max_length=64)]
Margin: TypeAlias = int | Score
Name: TypeAlias = Annotated[str, Meta(max_length=limits.NAME_LENGTH)]
Text: TypeAlias = Annotated[str, Meta(max_length=limits.TEXT_LENGTH)]
BySeat: TypeAlias = Annotated[list[Item], Meta(max_length=MOST_PLAYERS)]
SeatNumber: TypeAlias = Annotated[int, Meta(ge=0, lt=MOST_PLAYERS)]
DecidedBy: TypeAlias = Literal["games", "bye", "walkover", "margin", "seed"]


class Message(Struct, tag_field="type", tag=str.lower, omit_defaults=True):
    """The base of every message. Its `type` on the wire is the class's name in lower case."""


class Ping(Message):
    """A sign of life, in either direction. It needs no answer."""


# From an agent or a monitor to the server.


class Hello(Message):
    """A client's first message: who it is, and which game it plays. A `token` takes up an earlier seat."""

    protocol: Count
    game: Name
    role: Literal["agent", "monitor"]
    name: Text = ""
    token: Name = ""
    confirms_ends: bool = False
    """It will answer the end of each game with `Ending` and `Done`. Only a runner's own agents are waited for."""
    rules: Text = ""
    """The game with its options and version. If it is given, it must be the server's."""
    any_game: bool = False
    """Set by a monitor that can draw any game, whichever `game` names."""


def game_name(rules: RulesSpec) -> str:
    """The `game` of a `Hello`. Reversi's options are in it, since other boards have other messages."""
    return (rules.title if rules.name == DEFAULT_RULES else rules.name)[: limits.NAME_LENGTH]


class Ready(Message):
    """The agent has made an instance for each of these games."""

    games: Batch[Count]
    names_dead_stones: bool = False
    """It will answer `Counting` in these games."""


class Reply(Row):
    """A move, in answer to the turn of this `game` and `ply`."""

    game: Count
    ply: Count
    move: int
    thinking: Thinking | None = None


class Moves(Message):
    """Replies to any of the open turns."""

    moves: Batch[Reply]


class Offer(Message):
    """The move to play if no reply to this turn comes within `seconds`, or before the deadline."""

    reply: Reply
    seconds: Seconds


class Explained(Message):
    """Comes before the answer to the turn of this `game` and `ply`. Only a trusted agent is heard."""

    game: Count
    ply: Count
    explanation: Explanation


class Delay(Message):
    """Asks for a turn, or a start, to be sent again later. From an agent that is not trusted it is a crash."""

    game: Count
    ply: Count | None
    reason: Text
    seconds: Seconds | None
    """How long the service asks to be left alone, if it said."""
    is_final: bool = False
    """Set if waiting will not help."""


class Dead(Message):
    """The stones that the agent holds to be dead, in answer to `Counting`."""

    game: Count
    stones: Batch[Count]


class Fault(Message):
    """Gives a game up. `ply` is the turn that it answers, or None when it answers `Start`."""

    game: Count
    ply: Count | None
    termination: Literal["illegal", "crash", "resign"]
    reason: Text = ""
    reply: Text = ""
    traceback: Text = ""
    in_rules: bool = False
    """The agent's exception came out of the game's own code, so the rules may be at fault."""


class Ending(Message):
    """The agent's `end_game` is about to be called."""

    game: Count


class Done(Message):
    """The agent's `end_game` has returned, or has raised `error`."""

    game: Count
    error: Text = ""


class EngineLine(Row):
    """One line to or from an outside engine, with its Unix time."""

    time: Annotated[float, Meta(ge=1e6, le=1e10)]
    is_to_engine: bool
    text: Text


class EngineLines(Message, tag="engine_lines"):
    """For the trace, and for a forfeit's evidence. Only a runner's own agents send it."""

    lines: Batch[EngineLine]


class Leave(Message):
    """The agent goes, and forfeits any games that it has in play."""


ToServer: TypeAlias = (
    Hello
    | Ready
    | Moves
    | Offer
    | Explained
    | Delay
    | Dead
    | Fault
    | Ending
    | Done
    | EngineLines
    | Leave
    | Ping
)


# From the server.


class Welcome(Message):
    """The answer to `Hello`: the client's name, the token to come back with, and its games in play."""

    protocol: Count
    name: Name
    token: Name
    games: Batch[Count]


class Refused(Message):
    """The answer to a `Hello` that was not accepted. Nothing follows."""

    reason: Text


class Complaint(Message):
    """The last message could not be read, and was dropped."""

    reason: Text


class Bye(Message):
    """The server sends the client away. Nothing follows."""

    reason: Text


class NewGame(Struct, omit_defaults=True):
    """One game that an agent must get ready for. `seed` is for its `turn.rng`."""

    game: Count
    color: Color | None
    """None in a game for more than two, whose `opponent` is empty."""
    opponent: Name
    seed: Word
    start: Text
    increment: Seconds
    options: dict[str, int | float] | None = None
    """For a runner's own agent that is being tuned: its parameters in this game."""
    seat: SeatNumber | None = None
    players: BySeat[Name] | None = None
    """These two are only in a game without colours."""

    @classmethod
    def of(
        cls,
        rules: Rules,
        game: int,
        names: list[str],
        seat: int,
        seed: int,
        set_up: str | None,
        increment: float,
    ) -> "NewGame":
        """`names` are in the order of the seats."""
        opponent = names[1 - seat] if len(names) == 2 else ""
        new = cls(game, rules.traits.color_of(seat), opponent, seed, rules.wire.start_text(set_up), increment)
        if not rules.traits.has_colors:
            new.seat, new.players = seat, names
        return new

    @property
    def own_seat(self) -> int:
        return self.seat or (COLORS.index(self.color) if self.color else 0)


class Start(Message):
    """New games. The agent answers with `Ready`."""

    games: Batch[NewGame]


class Turns(Message, Generic[Item]):
    """Requests for moves. Each game has its own kind of row, which `outflank.games.wire` describes."""

    turns: Batch[Item]


class Counting(Message):
    """Both sides have passed. `turn` is as the next one would be. The agent answers with `Dead`."""

    turn: TurnRow


class EndedGame(Struct):
    """One game's moves and result. The margin is the first seat's score. A game with a `view` tells no moves."""

    game: Count
    moves: bytes | tuple[int, ...]
    termination: Termination
    winner: Color | None
    margin: Margin | None
    places: BySeat[Count] | UnsetType = UNSET
    scores: BySeat[Margin] | UnsetType = UNSET
    """These two are only in a game without colours, and the scores only if it has any."""
    view: Any = UNSET


class End(Message):
    """Games that are over, or were called off."""

    games: Batch[EndedGame]


class SideView(Struct, kw_only=True):
    """One player of a game, for monitors."""

    name: Name
    discs: Word | UnsetType = UNSET
    """Only in a board without a `scene`."""
    seconds: Seconds
    """What is left if `counts_down`, and otherwise what has been used."""
    counts_down: bool
    thinking: Thinking | None
    reasoning: Text | UnsetType = UNSET
    """Of its last move, shortened."""


class Scene(Struct, omit_defaults=True):
    """A position of any game, ready to be drawn by a monitor that does not know the rules."""

    ply: Count
    look: Look | None
    text: Text = ""
    """Stands in for a missing look."""
    last_move: Name = ""
    last_mover: Color | None = None
    lines: tuple[Text, ...] = ()
    """The line in each player's thinking, by the names of its moves."""
    chance_moves: Count = 0
    """How many of the `ply` moves the referee drew. People count only the others."""


class Seats(Struct):
    """What a board of a game without colours adds. If it `is_hidden`, it shows no moves, turn, times or thinking."""

    others: BySeat[SideView]
    """Those after `black` and `white`, which are then the first two seats."""
    to_move: SeatNumber | None
    is_hidden: bool


class Board(Struct, kw_only=True):
    """One game, for monitors. It has a `scene`, or else Reversi's shorter form: `moves`, `flipped` and `discs`."""

    number: Count
    black: SideView
    white: SideView | None
    """None in a game for one player."""
    to_move: Color | None
    moves: Squares | UnsetType = UNSET
    flipped: Word | UnsetType = UNSET
    scene: Scene | UnsetType = UNSET
    seats: Seats | UnsetType = UNSET

    @property
    def sides(self) -> list[SideView]:
        """In the order of the seats."""
        return [self.black, *([self.white] if self.white else []), *(self.seats.others if self.seats else [])]

    @property
    def seat_to_move(self) -> int | None:
        if self.seats:
            return self.seats.to_move
        return COLORS.index(self.to_move) if self.to_move else None


class Result(Struct):
    """A finished game, for monitors. `reason` explains a forfeit."""

    board: Board
    termination: Termination
    winner: Color | None
    margin: Margin | None
    reason: Text
    places: BySeat[Count] | UnsetType = UNSET
    scores: BySeat[Margin] | UnsetType = UNSET
    """As in `EndedGame`."""


class StandingRow(Struct, omit_defaults=True):
    """One agent's record so far."""

    name: Name
    wins: Count
    draws: Count
    losses: Count
    scores: tuple[Count, Score] | None = None
    """In a game that is ranked by score: how many games it has played, and their mean score."""
    points: Score | None = None
    """Swiss points, or knockout rounds won."""
    rating: tuple[Score, Score] | None = None
    """Its Elo, and half the width of the 95% interval."""
    bound: Literal["lower", "upper"] | None = None
    """Set if the games only bound the rating."""
    mean_score: Score | None = None
    """Beside the rating, in a game without colours."""


class RoundPairing(Struct):
    """Two agents that meet in a Swiss or knockout round, from the side of `agent`. Without an opponent it is a bye."""

    round: Annotated[int, Meta(ge=1, le=limits.ROUNDS)]
    place: Annotated[int, Meta(ge=0, lt=2**16)]
    """From 0 in each round. In a knockout, the winners of places 2n and 2n + 1 meet at place n of the next."""
    agent: Name
    opponent: Name | None
    wins: Count
    draws: Count
    losses: Count
    margin: Score
    winner: Name | None
    decided_by: DecidedBy | None
    """`games`, `bye`, `walkover`, `margin` or `seed`; None until it is decided."""


class TestProgress(Struct):
    """Where an SPRT stands: its hypotheses, its LLR with the bounds, and the pairs by score."""

    model: Name
    elo0: Score
    elo1: Score
    llr: Score
    lower: Score
    upper: Score
    pairs: Annotated[list[Count], Meta(min_length=5, max_length=5)]


class Forfeited(Struct):
    """A game that the agent `name` forfeited."""

    game: Count
    name: Name
    termination: Termination
    reason: Text


class Status(Struct):
    """The event as a whole: its progress, standings and latest forfeits."""

    title: Text
    played: Count
    scheduled: Count
    note: Text
    standings: Annotated[list[StandingRow], Meta(max_length=limits.STANDINGS_SHOWN)]
    crosstable: Batch[Batch[Score | None]] = []
    """The score of each of the first agents in `standings` against each other."""
    test: TestProgress | None = None
    forfeits: Batch[Forfeited] = []
    rounds: Batch[RoundPairing] | UnsetType = UNSET
    """The latest pairings of a Swiss or knockout event."""
    is_knockout: bool | UnsetType = UNSET


class Update(Message):
    """All that a monitor shows. Each one is whole, so a monitor can join at any time and miss any."""

    status: Status
    live: Count
    boards: Batch[Board]
    results: Batch[Result]
    is_paced: bool = False


FromServer: TypeAlias = (
    Welcome | Refused | Complaint | Bye | Start | Turns[Any] | Counting | End | Update | Ping
)
