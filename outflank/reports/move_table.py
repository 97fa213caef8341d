"""A game's moves with their time and thinking, as a table."""

from outflank.games.records.record import Record
from outflank.games.terms import COLORS
from outflank.support.tables import table
from outflank.support.text import duration

_HEADINGS = ("#", "By", "Move", "Time", "Score", "Depth", "Nodes", "Line")
_LEFT = ("By", "Move", "Line")
_MOST_ROWS = 500
_ROWS_OF_A_LONG_GAME = 60
_LINE_SHOWN = 8


def table_of_moves(record: Record) -> str:
    """A column that no move fills is left out."""
    count = _MOST_ROWS if len(record.moves) <= _MOST_ROWS else _ROWS_OF_A_LONG_GAME
    rules, shown = record.rules, set(sorted(record.thinking)[-count:])
    rows, number = [], 0
    for ply, state in enumerate(rules.states_along(record.set_up, record.moves)):
        number += state.player != state.CHANCE  # people do not count the moves of chance
        if ply in shown:
            details = record.thinking[ply]
            cells = (
                str(number),
                COLORS[state.player].title() if rules.player_count == 2 else "",
                state.move_name(record.moves[ply]),
                "" if details.seconds is None else duration(details.seconds),
                "" if details.score is None else f"{round(details.score, 2):+z.6g}",
                "" if details.depth is None else str(details.depth),
                "" if details.nodes is None else f"{details.nodes:,}",
                " ".join(rules.move_names(state, details.line[:_LINE_SHOWN])),
            )
            rows.append(dict(zip(_HEADINGS, cells, strict=True)))
    headings = [heading for heading in _HEADINGS if any(row[heading] for row in rows)]
    left = {at for at, heading in enumerate(headings) if heading in _LEFT}
    text = table(headings, [[row[heading] for heading in headings] for row in rows], left)
    if len(shown) < len(record.thinking):
        text += f"\nThese are the last {len(shown)} moves; --json has more."
    return text
