"""The numbers from which the referee draws the new tiles.

Python's usual generator would not do: its later numbers can be worked out from the outcomes of one long game.
"""

import hashlib
import struct
from random import Random

BLOCK = 64
"""How many numbers are made at once."""


def block_of(seed: int, number: int) -> bytes:
    """Little-endian words of 64 bits. The top 53 bits of each, over 2^53, are one number from 0 to 1."""
    return hashlib.shake_128(f"{seed} {number}".encode()).digest(8 * BLOCK)


class Chance(Random):
    """Gives the numbers of one seed in order."""

    def __init__(self, seed: int) -> None:
        self._seed, self._blocks = seed, 0
        self._words: list[int] = []

    def random(self) -> float:
        if not self._words:
            self._words = list(reversed(struct.unpack(f"<{BLOCK}Q", block_of(self._seed, self._blocks))))
            self._blocks += 1
        return (self._words.pop() >> 11) / 2**53
