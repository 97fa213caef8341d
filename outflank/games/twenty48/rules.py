"""2048 behind the game interface."""

import base64
import hashlib
import struct
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from outflank.games.rules import Moves, Rules
from outflank.games.twenty48.board import DIRECTIONS, TILES, Direction, as_digits, read_board
from outflank.games.twenty48.position import CELLS, FIRST_NEW_TILE, MOVE_NAMES, START, Position, move_called
from outflank.games.wire import Wire

_BLOCK = 64
"""How many numbers are made at once."""
_ALONE = 128
_MOVES_OF_BYTE = {
    **{byte: bytes([byte // 32, FIRST_NEW_TILE + byte % 32]) for byte in range(_ALONE)},
    **{_ALONE + move: bytes([move]) for move in range(len(MOVE_NAMES))},
}
_AS_GIVEN = (*DIRECTIONS, *range(FIRST_NEW_TILE, len(MOVE_NAMES)))


# The numbers from which the referee draws the new tiles. Python's usual generator would not do: its later numbers
# can be worked out from the outcomes of one long game.


def block_of(seed: int, number: int) -> bytes:
    """Little-endian words of 64 bits. The top 53 bits of each, over 2^53, are one number from 0 to 1."""
    return hashlib.shake_128(f"{seed} {number}".encode()).digest(8 * _BLOCK)


class Chance(Random):
    """Gives the numbers of one seed in order."""

    def __init__(self, seed: int) -> None:
        self._seed, self._blocks = seed, 0
        self._words: list[int] = []

    def random(self) -> float:
        if not self._words:
            self._words = list(reversed(struct.unpack(f"<{_BLOCK}Q", block_of(self._seed, self._blocks))))
            self._blocks += 1
        return (self._words.pop() >> 11) / 2**53


class _Wire(Wire):
    move_type = Direction
    move_noun = "up, left, right or down"

    def are_moves(self, numbers: Sequence[int]) -> bool:
        return not numbers or 0 <= min(numbers) <= max(numbers) < len(MOVE_NAMES)

    def exec_move(self, position: Any, line: str) -> str | None:
        """A slide that moves nothing is an answer too, and so is refused at once."""
        word = next(iter(line.split()), "")
        return word if move_called(word) in DIRECTIONS else None

    def listed(self, moves: Moves) -> list[Any]:
        return [_AS_GIVEN[move] for move in moves]

    def read_move(self, answer: Any, position: Position) -> int:
        number = move_called(answer) if isinstance(answer, str) else super().read_move(answer, position)
        if number is None or number not in DIRECTIONS:
            raise ValueError(f"{answer!r} is not a slide")
        return int(number)


class Twenty48(Rules):
    """Agents get a `Position` and `Direction`s. A game may start from a given board, with a score of 0."""

    has_set_ups = score_only_grows = True
    tiles = TILES
    chance_type = Chance
    pack_moves = bytes
    wire_type = _Wire

    def new_start(self) -> Position:
        return START

    def why_illegal(self, state: Any, move: int) -> str:
        is_a_slide = move in DIRECTIONS and state.player != state.CHANCE
        return "moves no tile" if is_a_slide else super().why_illegal(state, move)

    def description(self) -> str:
        return (
            "The game is 2048. A move is up, down, left or right, and slides all the tiles that way as far as they go. "
            "Two equal tiles that meet merge into their sum, which is added to the score. After each move a 2 or, one "
            "time in ten, a 4 appears on an empty square. The game ends when no move changes the board. Score as much "
            "as you can."
        )

    def set_up(self, text: str) -> Position:
        return Position(read_board(text))

    def plain_set_up(self, text: str) -> str:
        return as_digits(read_board(text))

    def movers(self, set_up: str | None, moves: Moves) -> dict[int, int]:
        return {ply: 0 for ply, move in enumerate(moves) if move < FIRST_NEW_TILE}

    def illegal_move_name(self, move: int) -> str:
        return MOVE_NAMES[move] if move in DIRECTIONS else str(move)

    def transcript(self, moves: Moves) -> str:
        return _transcript_of(moves)

    def moves_of(self, transcript: str) -> bytes:
        return moves_in(transcript)

    def written(self, set_up: str | None, moves: Moves) -> str:
        return " ".join(MOVE_NAMES[move] for move in moves)

    def game_key(self, set_up: str | None, moves: Moves) -> bytes:
        return (set_up or "").encode() + bytes(moves)

    def page_script(self) -> str:
        data = msgspec.json.encode({"cells": CELLS, "moveNames": MOVE_NAMES}).decode()
        script = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
        return f"function twenty48() {{ return {data}; }}\n{script}"


# A game as the database holds it: one byte for a slide and its new tile, in Base64. Such a byte is `32 * slide + 2
# * cell`, plus 1 for a 4. A move that stands alone, as the first two tiles do, is `128 + move`.


def _transcript_of(moves: Iterable[int]) -> str:
    packed = bytearray()
    for move in moves:
        if move >= FIRST_NEW_TILE and packed and _ALONE <= packed[-1] < _ALONE + FIRST_NEW_TILE:
            packed[-1] = 32 * (packed[-1] - _ALONE) + move - FIRST_NEW_TILE
        else:
            packed.append(_ALONE + move)
    return base64.b64encode(packed).decode()


def moves_in(transcript: str) -> bytes:
    try:
        return b"".join(_MOVES_OF_BYTE[byte] for byte in base64.b64decode(transcript, validate=True))
    except KeyError as error:
        raise ValueError(f"the byte {error} stands for no move") from None
