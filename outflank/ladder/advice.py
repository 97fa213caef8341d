"""The usual mistakes of a first agent: how `check` recognises them, and what it advises."""

import ast
import re
import textwrap

from outflank.games.checked_state import TOO_LONG, CheckedState
from outflank.games.rules import Rules
from outflank.games.terms import Termination
from outflank.results.game import Evidence

_NO_MOVES = re.compile(
    r"empty sequence|iterable argument is empty|IndexError|returned None|NoneType|UnboundLocal"
)
_NO_TIME = re.compile(r"time_allowed|turn\.clock")
_CHANGED = re.compile(
    r"FrozenInstanceError|'Position' object (?:does not support item|is not subscriptable|has no attribute "
    r"'(?:undo|unmake|pop|push|copy|clone|make_move|apply))"
)
_MAY_PASS = re.compile(r"pass_turn|\.state\b|Position\(")
_POSITION = re.compile(r"(?:turn\.)?(?:position|state)|pos|board|child|after")

_PASSES = (
    "A search meets positions that have no legal move. Unless position.is_over, the side to move must then pass: "
    "go on with position.pass_turn(). Only your own turn is sure to have a move."
)
_ENDS = "Your search may have met the end of the game, where legal_moves is empty and there is a score."
_IMMUTABLE = (
    "A position never changes. `after = position.play(move)` gives a new one, so there is nothing to copy or undo. "
    "position.grid() gives the board as lists that are yours to change."
)
_UNTIMED = (
    "turn.time_allowed and turn.clock are None in an untimed game. turn.time_to_think is always a number."
)
_OTHER_SIDE = (
    "That move is legal for the opponent, so the sides may be confused. Yours is turn.color. Inside a search the side "
    "to move is position.to_move, and the move to return is one of the first position."
)
_TOO_SLOW = (
    "Answer within turn.time_allowed. Search less deeply, or search at depth 1, 2, 3 and so on and `yield` the best "
    "move of each: the last one before the deadline is played."
)
_GENERAL = {
    Termination.ILLEGAL: "Answer with one of the legal moves. An agent is asked only when there is one.",
    Termination.CRASH: "Fix this error: in an event it loses the game.",
    Termination.TIME: "Answer sooner: turn.time_allowed is the limit. A program must flush its output.",
}
_SIDES_CONFUSED = (
    "It may be playing for its opponent. Score a position for turn.color, which is not always Black. If you score it "
    "for position.to_move, negate the score at each ply, because that side changes with every move and every pass."
)


def _wrapped(*paragraphs: str) -> str:
    return "\n".join(textwrap.fill(paragraph, 94) for paragraph in paragraphs)


def on_confused_sides() -> str:
    return _wrapped(_SIDES_CONFUSED)


def for_a_forfeit(
    termination: Termination, evidence: Evidence, rules: Rules, state: CheckedState, source: str
) -> str:
    """`source` is empty unless the agent is written in Python for Outflank's own interface."""
    if evidence.reason == TOO_LONG:
        return "It must not go in circles."
    lines = [_GENERAL[termination]]
    if not source or "--debug" in evidence.reason:
        return lines[0]
    if termination is Termination.TIME:
        return _wrapped(_TOO_SLOW)
    failed_line = "\n".join(evidence.traceback.splitlines()[-3:])
    if "NoneType" in evidence.reason and _NO_TIME.search(failed_line):
        lines.append(_UNTIMED)
    elif _CHANGED.search(evidence.reason):
        lines.append(_IMMUTABLE)
    elif _NO_MOVES.search(evidence.reason) and "pass_turn" not in source and _has_no_moves_soon(state):
        lines.append(_PASSES if rules.has_forced_passes else _ENDS)
    elif evidence.reply in rules.opponents_moves(state):
        lines.append(_OTHER_SIDE)
    return _wrapped(*lines)


def _has_no_moves_soon(state: CheckedState, plies: int = 4, most_states: int = 5000) -> bool:
    """Whether a short search from here meets the end of the game, or a side that moves twice running."""
    frontier = [state]
    for _ in range(plies):
        steps = [
            (before, before.play(move)) for before in frontier[:most_states] for move in before.legal_moves
        ]
        if any(after.is_over or after.player == before.player for before, after in steps):
            return True
        frontier = [after for _, after in steps]
    return False


def on_silent_mistakes(source: str, rules: Rules) -> str:
    """Those that raise no error, as far as the code shows them. It may be empty."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return ""
    for node in nodes if not re.search(r"\bGame\(|def play\b", source) else ():
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner, "play" | "pass_turn"))) if _POSITION.fullmatch(
                ast.unparse(owner)
            ):
                return _wrapped(f"Line {node.lineno}, `{ast.unparse(node)}`, has no effect.", _IMMUTABLE)
            case ast.FunctionDef(name) if rules.has_forced_passes and not _MAY_PASS.search(source):
                calls = {
                    ast.unparse(call.func).rpartition(".")[2]
                    for call in ast.walk(node)
                    if isinstance(call, ast.Call)
                }
                if {name, "play"} <= calls:
                    return _wrapped(f"The search `{name}` never passes.", _PASSES)
    return ""
