"""An agent's last exchanges, as evidence for a forfeit."""

from collections.abc import Iterator

from outflank.games.rules import Rules
from outflank.protocol.messages import Fault, Message, Moves, Ready, Start, Turns
from outflank.server.state import Seat
from outflank.support.text import duration, shorten

_LINE_LENGTH = 300


def last_exchanges(seat: Seat, game: int, rules: Rules) -> str:
    """An engine's own lines, or else the agent's messages about this game. Times count from the first."""
    lines = [(line.time, f"{'>' if line.is_to_engine else '<'} {line.text}") for line in seat.engine_lines]
    if not lines:
        lines = [(at, text) for at, message in seat.messages for text in _in_words(message, game, rules)]
    return "\n".join(
        f"{at - lines[0][0]:7.3f} s {shorten(text, _LINE_LENGTH)}".rstrip() for at, text in lines
    )


def _in_words(message: Message, game: int, rules: Rules) -> Iterator[str]:
    if isinstance(message, Start):
        yield from (f"> start as {new.color}" for new in message.games if new.game == game)
    elif isinstance(message, Ready) and game in message.games:
        yield "< ready"
    elif isinstance(message, Turns):
        for turn in (turn for turn in message.turns if turn.game == game):
            limit = "" if turn.time_allowed is None else f", within {duration(turn.time_allowed)}"
            yield f"> make move {turn.ply + 1}{limit}"
    elif isinstance(message, Moves):
        yield from (f"< {rules.illegal_move_name(row.move)}" for row in message.moves if row.game == game)
    elif isinstance(message, Fault) and message.game == game:
        yield f"< {message.termination}: {' '.join(message.reason.split())}"
