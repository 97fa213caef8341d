"""One game as files hold it, in any game; what can go wrong with one; and what a conversion tells of its losses."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from msgspec import Struct

from outflank.games.checked_state import MOST_MOVES, CheckedState
from outflank.games.rules import Moves, Rules
from outflank.games.terms import Color, Places, Termination, places_by, winner_by
from outflank.support.text import counted, duration

GIVEN_MOVES, THINKING = "given_moves", "thinking"
"""The names of a record's `opening` and `thinking` among its details. A tag `opening` names an opening."""


class MoveDetails(Struct, frozen=True):
    """The seconds that a move took, and what its agent said of it. The score is the mover's."""

    seconds: float | None = None
    score: float | None = None
    depth: int | None = None
    nodes: int | None = None
    line: Sequence[int] = ()
    reasoning: str = ""
    tokens: int = 0
    illegal_answers: int = 0

    def search_in_words(self) -> str:
        """All but the score and the line."""
        parts = [
            "" if self.depth is None else f"depth {self.depth}",
            "" if self.nodes is None else f"{self.nodes:,} nodes",
            "" if self.seconds is None else duration(self.seconds),
        ]
        return ", ".join(filter(None, parts))


@dataclass(slots=True)
class Record:
    """A game's moves, players and result. A game with file formats of its own may subclass it."""

    moves: Moves
    _: KW_ONLY
    rules: Rules = field(repr=False)
    termination: Termination = Termination.UNFINISHED
    winner: Color | None = None
    margin: float | None = None
    """Black's, in a game that was played out. In a game for one player, its score."""
    black: str = ""
    white: str = ""
    players: list[str] | None = None
    """In a game without colours, these names stand for `black` and `white`. They are in the order of the seats."""
    scores: Sequence[float] | None = None
    places: Places | None = None
    """With `scores`, they stand for `margin` and `winner`. Whoever gave the game up comes last."""
    id: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    """Whatever else the source said of the game, such as `event` and `date`."""
    thinking: Mapping[int, MoveDetails] = field(default_factory=dict, compare=False)
    """The details of some of its moves, by the number of moves before each."""
    opening: int = field(default=0, compare=False)
    """How many of the moves were given, and not chosen by the players."""
    first_position: str | None = None
    """Read it as `set_up`, which a subclass may keep in another form."""

    @classmethod
    def of(cls, rules: Rules, set_up: str | None, moves: Moves) -> "Record":
        players = None if rules.traits.has_colors else [""] * rules.player_count
        return cls(moves, rules=rules, first_position=set_up, players=players)

    @property
    def names(self) -> list[str]:
        """In the order of the seats."""
        return self.players or [self.black, self.white][: self.rules.player_count]

    @names.setter
    def names(self, names: list[str]) -> None:
        if self.players is None:
            self.black, self.white, *_ = [*names, ""]
        else:
            self.players = names

    def seat_places(self) -> Places | None:
        """None while it is unfinished."""
        if self.players is not None:
            return self.places
        if self.termination is Termination.UNFINISHED and not self.winner:
            return None
        return places_by([self.winner is not color.opponent for color in Color][: self.rules.player_count])

    def give_up(self, seat: int, termination: Termination) -> None:
        self.termination = termination
        if self.players is None:
            self.winner = list(Color)[seat].opponent
        else:
            self.places = places_by([other != seat for other in range(len(self.players))])

    @property
    def set_up(self) -> str | None:
        """The position that it starts from, or None for the usual one."""
        return self.first_position

    @property
    def removed(self) -> list[int]:
        """In Go: the points whose dead stones came off. The last of `moves` record that."""
        return [~move for move in self.moves if move < 0] if self.rules.is_counted_by_agreement else []

    @property
    def played(self) -> Moves:
        """The moves without those removals."""
        return self.moves[: len(self.moves) - len(self.removed)]

    @property
    def was_given_up(self) -> bool:
        """Lost by resignation or forfeit, not on the board."""
        return self.termination not in (Termination.NORMAL, Termination.UNFINISHED)

    def take_result(self, last: CheckedState) -> None:
        """From the state after its last move. A game that is not over stays unfinished, or is drawn at the limit."""
        if self.players is not None:
            if last.is_over or len(self.moves) == MOST_MOVES:
                self.scores = last.seat_scores() if last.is_over else [0] * len(self.players)
                self.termination, self.places = Termination.NORMAL, places_by(self.scores)
        elif last.is_over:
            self.termination, self.margin = Termination.NORMAL, last.score
            self.winner = winner_by(self.margin) if self.rules.player_count == 2 else None
        elif len(self.moves) == MOST_MOVES and self.rules.player_count == 2:
            self.termination, self.margin = Termination.NORMAL, 0

    def for_json(self, moves: Sequence[int]) -> object:
        return list(moves)

    def game_fields(self) -> dict[str, object]:
        """The keys of its JSON that depend on the game."""
        fields: dict[str, object] = {"moves": self.for_json(self.played), "rules": self.rules.spec.title}
        if self.removed:
            fields["removed"] = self.removed
        return fields | {"start": self.set_up} if self.set_up else fields


class BadGameError(Exception):
    """One game cannot be read, or cannot be written in the format asked for."""


class Notes:
    """What a conversion could not carry over, and for how many games."""

    _MOST = 50

    def __init__(self) -> None:
        self._games: Counter[str] = Counter()

    def add(self, what: str) -> None:
        if what not in self._games and len(self._games) >= self._MOST:
            what = "other details were lost"
        self._games[what] += 1

    def say(self, what: str) -> None:
        """Something about no game in particular."""
        self._games[what] = 0

    def lacks(self, format_name: str, record: Record, held: Collection[str]) -> None:
        """Note each of the record's details and tags that is not among `held`."""
        fields: dict[str, object] = {"names": record.black or record.white, "id": record.id, **record.tags}
        fields |= {GIVEN_MOVES: record.opening, THINKING: record.thinking}
        if lost := [name for name, value in fields.items() if value and name not in held]:
            self.add(f"{format_name} cannot hold: {', '.join(lost)}")

    def lines(self) -> list[str]:
        return [
            f"{what} ({counted(games, 'game')})" if games else what for what, games in self._games.items()
        ]
