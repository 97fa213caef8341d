"""What a model is asked."""

import re
from collections import deque
from pathlib import Path

from outflank.agents.interface import AnyTurn, position_in, rules_of_turn
from outflank.games.checked_state import CheckedState
from outflank.games.look import sign_of
from outflank.games.terms import Traits
from outflank.support.decoding import read_text
from outflank.support.errors import OutflankError, unknown

# It shows no sample, since small models copy one.
HOW_TO_ANSWER = 'End your reply with "Final answer:" followed by the one move that you choose.'
_INTRODUCTION = "{rules}\n\nYou are {player}, and it is your turn.\n\n"
_POSITION = "The moves so far: {history}\n\nThe position:\n{board}\n\n"
_WITH_LEGAL_MOVES = "Your legal moves: {legal_moves}\n\n"
_REQUEST = f"Choose your best move. You may reason first. {HOW_TO_ANSWER}"
_FIELDS = ("rules", "player", "history", "board", "legal_moves")
# Other braces stay as they are, so that a template can show JSON.
_FIELD = re.compile(r"\{(\w+)\}")
_MOVES_TOLD = 200
_HIDDEN_HISTORY = "you know only those that your view of the position shows"


def template_of(path: Path | None, *, with_legal_moves: bool) -> str:
    if path is None:
        return _INTRODUCTION + _POSITION + _WITH_LEGAL_MOVES * with_legal_moves + _REQUEST
    text = read_text(path).strip()
    names = set(_FIELD.findall(text))
    if strangers := sorted(names - set(_FIELDS)):
        raise unknown(f"field in {path}:", strangers[0], _FIELDS)
    if not names & {"board", "history"}:
        raise OutflankError(
            f"{path} has neither {{board}} nor {{history}}, so a model would not see the game"
        )
    if "legal_moves" in names and not with_legal_moves:
        raise OutflankError(f"{path} has {{legal_moves}}, which legal_moves=false leaves out")
    return text


class Prompts:
    """Holds a template, and the names of the last moves of one game."""

    def __init__(self, template: str) -> None:
        self._template = template
        self._state: CheckedState | None = None
        self._followed = 0
        self._names: deque[str] = deque(maxlen=_MOVES_TOLD)

    def for_turn(self, turn: AnyTurn) -> str:
        rules = rules_of_turn(turn)
        state = rules.state_of(position_in(turn))
        fields = {
            "rules": rules.description() or f"The game is {rules.spec.title}.",
            "player": _player(state, rules.traits),
            "history": _HIDDEN_HISTORY if rules.traits.is_hidden else self._history(turn),
            "board": state.diagram(),
            "legal_moves": ", ".join(map(state.move_name, state.legal_moves)),
        }
        return _FIELD.sub(lambda match: fields[match[1]], self._template)

    def _history(self, turn: AnyTurn) -> str:
        rules, moves = rules_of_turn(turn), turn.moves
        state = self._state or rules.state_of(turn.start)
        for move in moves[self._followed :]:
            state = state.in_play()
            who = (
                ""
                if state.player == state.CHANCE or rules.player_count == 1
                else f"{rules.traits.seat_name(state.player)} "
            )
            name = state.move_name(move)
            self._names.append(f"({name})" if state.player == state.CHANCE else who + name)
            state = state.play(move)
        self._state, self._followed = state, len(moves)
        return ("..., " if len(moves) > _MOVES_TOLD else "") + (", ".join(self._names) or "none")


def _player(state: CheckedState, traits: Traits) -> str:
    if traits.player_count == 1:
        return "the only player"
    sign = f", whose sign is {text}" if (text := sign_of(state.look, state.player)) else ""
    if not traits.has_colors:
        return f"the player in seat {state.player} of the seats 0 to {traits.player_count - 1}{sign}"
    return f"{traits.seat_name(state.player)}, the {('first', 'second')[state.player]} player{sign}"
