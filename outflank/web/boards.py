"""The message that a browser draws the live boards from. static/live.js reads it."""

from typing import Any

import msgspec

from outflank.games.terms import Color
from outflank.support.text import plain
from outflank.views import wording
from outflank.views.frames import Parts, parts_of_look, parts_of_text
from outflank.views.live import Tile, View
from outflank.views.scenes import last_move_of, scene_of, sides_of

MOST_BOARDS = 36


def changes_in(view: View) -> object:
    """It differs after each move and each result, and twice a second while a clock runs."""
    boards = [
        (tile.board.number, last_move_of(tile.board), tile.free_at) for tile in view.tiles[:MOST_BOARDS]
    ]
    return boards, [int(2 * side.seconds) for tile in view.tiles for side in sides_of(tile.board)]


def message_of(view: View, *, is_running: bool) -> bytes:
    """As a server-sent event."""
    parts = Parts()
    boards = [_board(tile, parts, is_running) for tile in view.tiles[:MOST_BOARDS]]
    message = {"running": is_running, "live": view.live, "boards": boards, "parts": parts.all}
    return b"data: " + msgspec.json.encode(message) + b"\n\n"


def _board(tile: Tile, parts: Parts, is_running: bool) -> dict[str, Any]:
    board, scene = tile.board, scene_of(tile.board)
    is_in_play = is_running and tile.free_at is None
    lines = [*scene.lines, "", ""]
    sides = [
        {
            "name": side.name,
            "clock": wording.clock(side.seconds),
            "toMove": is_in_play and board.to_move is color,
            "thoughts": ", ".join(filter(None, wording.thoughts(side.thinking, line))),
        }
        for color, side, line in zip(Color, sides_of(board), lines, strict=False)
    ]
    return {
        "number": board.number,
        "sides": sides,
        "parts": parts.numbers_of(parts_of_look(scene.look) if scene.look else parts_of_text(scene.text)),
        "move": scene.ply - scene.chance_moves,
        "lastMove": scene.last_move,
        "inPlay": is_in_play,
        "result": wording.result_line(tile.result) if tile.result else "",
        "reason": plain(tile.result.reason) if tile.result else "",
    }
