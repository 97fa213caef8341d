"""The one interface between the platform and a game.

`State` says how a position goes on. `Rules` adds what concerns the game as a whole, and has a default for all
of it. A built-in game overrides a default where it knows a quicker or a richer way.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Any, ClassVar, TypeAlias

from outflank.games.checked_state import CheckedState, RulesError
from outflank.games.hidden import SeatView, view_of
from outflank.games.look import Look
from outflank.games.random_play import random_openings, shows_chance
from outflank.games.spec import RulesSpec
from outflank.games.terms import IllegalMoveError, Traits
from outflank.games.wire import Wire

Moves: TypeAlias = Sequence[int]
"""A game's moves in order, with the outcomes of chance among them."""

_NOTHING_TO_SEE = "Hidden from spectators.\nA replay will show it."


class Rules:
    """One game with its options. Get one from `outflank.games.registry`.

    A *state* is what the platform plays on. A *position* is the same thing as an agent is given it.
    A *set-up* is the text of a position that a game starts from, or None for the usual start.
    """

    margin_unit: ClassVar[str] = ""
    """As in "won by 12 discs"."""
    margin_note: str = ""
    """Shown when a final margin is not the difference of the counts in the look."""
    is_plugin: ClassVar[bool] = False
    """Whether someone else wrote it, so that it is checked before an event and after an agent's crash."""
    has_forced_passes: ClassVar[bool] = False
    """Whether a side moves twice running only because the other must pass."""
    forfeit_margin: int | None = None
    """What a game that was given up counts in tie-breaks. None takes the widest margin of its pairing."""
    score_only_grows: ClassVar[bool] = False
    """With one player: whether stopping early can never pay, so that a game that is given up keeps its score."""
    has_set_ups: ClassVar[bool] = False
    """Whether a game can start from a given position, which `set_up` reads."""
    is_counted_by_agreement: ClassVar[bool] = False
    """Whether players agree on dead stones, so that a record's own result stands, and its moves may end in removals."""
    tiles: ClassVar[Sequence[int]] = ()
    """Reports say how often each agent reached each of these, as `largest_tile` tells."""
    chance_type: ClassVar[type[Random]] = Random
    """Made from a game's secret seed, for the referee's draws."""
    pack_moves: ClassVar[type[Any]] = tuple
    """Holds the moves of a finished game."""
    wire_type: ClassVar[type[Wire]] = Wire

    def __init__(self, spec: RulesSpec) -> None:
        self.spec = spec
        self.kind = spec.name
        """Decides which agents, tools and file formats it has. It is the name, unless options change those."""
        self.why_no_positions = ""
        """Set if its code must not be run. Only its moves, as numbers, can then be read."""

    @cached_property
    def wire(self) -> Wire:
        return self.new_wire()

    def new_wire(self) -> Wire:
        return self.wire_type(self)

    # Playing

    def new_start(self) -> CheckedState:
        raise NotImplementedError

    @cached_property
    def start(self) -> CheckedState:
        return self.new_start()

    @cached_property
    def traits(self) -> Traits:
        return Traits(self.start.player_count)

    @property
    def player_count(self) -> int:
        return self.traits.player_count

    @cached_property
    def has_chance(self) -> bool:
        """As far as some random games show."""
        return shows_chance(self.start, Random(0))

    def advance(self, plays: Sequence[tuple[CheckedState, int]]) -> Sequence[CheckedState | None]:
        """The state after each move, or None if the move is illegal. It gets all the games of one message."""
        return [state.play(move) if move in state.legal_moves else None for state, move in plays]

    def why_illegal(self, state: CheckedState, move: int) -> str:
        """The words that follow the move's name, as in "is suicide"."""
        return "is not a legal move"

    def set_up(self, text: str) -> CheckedState:
        raise ValueError(f"{self.spec.name} has no set-up positions")

    def plain_set_up(self, text: str) -> str:
        """The one way in which records write a position that `set_up` has read."""
        return text

    def states_along(self, set_up: str | None, moves: Moves) -> Iterator[CheckedState]:
        """The first state, and the one after each move."""
        state = self.set_up(set_up) if set_up else self.start
        yield state
        for number, move in enumerate(moves, 1):
            (after,) = self.advance([(state, move)])
            if after is None:
                why = f"{self.illegal_move_name(move)} {self.why_illegal(state, move)}"
                cause = "the game is already over" if state.is_over else why
                if self.is_plugin:  # an installed game may have changed since
                    raise RulesError(
                        f"{self.spec.name} does not allow move {number} of a recorded game: {cause}"
                    )
                raise IllegalMoveError(f"move {number}: {cause}")
            state = after
            yield state

    def state_after(self, set_up: str | None, moves: Moves) -> CheckedState:
        last = self.start
        for state in self.states_along(set_up, moves):
            last = state
        return last

    def movers(self, set_up: str | None, moves: Moves) -> dict[int, int]:
        """The player of each move, by the number of moves before it. The outcomes of chance are left out."""
        states = zip(range(len(moves)), self.states_along(set_up, moves), strict=False)
        return {ply: state.player for ply, state in states if state.player != state.CHANCE}

    # States and positions

    def position_of(self, state: CheckedState) -> Any:
        return state

    def state_of(self, position: Any) -> CheckedState:
        """The inverse of `position_of`."""
        state: CheckedState = position
        return state

    def shown_to(self, seat: int | None, state: CheckedState) -> CheckedState:
        """What a person in that seat may see of a state, or a spectator for None. It is for drawing only."""
        if not self.traits.is_hidden:
            return state
        seen = SeatView(state.CHANCE, _NOTHING_TO_SEE) if seat is None else view_of(state, seat)
        shown = None if state.player == state.CHANCE and not state.is_over else state.look_for(seat)
        return (
            replace(seen, picture=shown)
            if isinstance(shown, Look)
            else replace(seen, view=shown or seen.view)
        )

    def is_raised_by_the_rules(self, error: BaseException) -> bool:
        """Whether an exception that ended an agent's turn came out of the game's own code."""
        return False

    def description(self) -> str:
        """The rules in brief, for a language model. It is empty if the game has none."""
        return ""

    # Writing moves down

    def transcript(self, moves: Moves) -> str:
        """For the database. It needs no position, and `moves_of` reads it back."""
        return " ".join(map(str, moves))

    def moves_of(self, transcript: str) -> Moves:
        return tuple(map(int, transcript.split()))

    def move_names(self, state: CheckedState, moves: Moves) -> list[str]:
        """For people: the names of moves that follow each other from `state`, as far as they are legal."""
        names = []
        for move in moves:
            if move not in state.legal_moves:
                break
            names.append(state.move_name(move))
            state = state.play(move)
        return names

    def written(self, set_up: str | None, moves: Moves) -> str:
        """For people: a whole game on one line."""
        return " ".join(self.move_names(self.state_after(set_up, ()), moves))

    def diagram_after(self, set_up: str | None, moves: Moves) -> str:
        return self.why_no_positions or self.state_after(set_up, moves).diagram()

    def illegal_move_name(self, move: int) -> str:
        return str(move)

    def page_script(self) -> str | None:
        """JavaScript that replays a transcript, to keep a big report small. Without it the page holds each look."""
        return None

    # Telling games apart

    def game_key(self, set_up: str | None, moves: Moves) -> bytes:
        """Equal for games that count as the same."""
        return self.transcript(moves).encode()

    def position_key(self, state: CheckedState) -> Hashable:
        """Equal for positions that count as the same."""
        return state

    def moves_in_the_other(self, moves: Moves, state: CheckedState, other: CheckedState) -> Moves:
        """Moves that follow `state`, as they would be made from `other`, which has the same key."""
        return moves

    # Openings

    def default_openings(self, wanted: int, seed: int) -> list[str]:
        """Transcripts that keep deterministic agents from playing one game again and again."""
        if self.traits.is_hidden:  # they would be moves that no player has chosen, and perhaps not seen
            return [""]
        openings = random_openings(self.start, self.position_key, wanted, Random(seed))
        return [self.transcript(opening) for opening in openings]

    def trial_openings(self) -> Mapping[str, list[str]]:
        """For `outflank check`: the name of each special case that an agent must handle, and games that lead to it."""
        return {}

    def plain_choices(self) -> dict[str, int]:
        """For `outflank check`: games that are nearly over, each with a winning move that any agent should like."""
        return {}

    def opponents_moves(self, state: CheckedState) -> list[str]:
        """For `outflank check`: the names of the moves that the other side would have here, if the game can tell."""
        return []

    def timed_trial_opening(self) -> str:
        """For `outflank check`: where its games under a clock begin. A late start keeps them short."""
        return ""
