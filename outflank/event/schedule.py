"""The games that are still to be played, and what each starts from."""

import hashlib
import struct
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from outflank.event.openings import replayed
from outflank.games.reversi import Position
from outflank.server.state import ScheduledGame
from outflank.store.rows import Opening, Pairing


class Schedule:
    def __init__(self, openings: list[Opening], seed: int) -> None:
        self._openings, self._seed = openings, seed
        self._replayed: dict[int, tuple[Position, bytes, Position]] = {}

    def part(self, pairing: Pairing, numbers: range) -> tuple[Pairing, "Schedule"]:
        """The same games, with only the openings that they need."""
        first, last = ((number - pairing.first_game) // 2 for number in (numbers[0], numbers[-1]))
        openings = [
            self._openings[(pairing.first_opening + pair) % len(self._openings)]
            for pair in range(first, last + 1)
        ]
        part = pairing._replace(first_game=pairing.first_game + 2 * first, first_opening=0)
        return part, Schedule(openings, self._seed)

    def of(self, pairing: Pairing, number: int) -> ScheduledGame:
        """Depends on nothing but the event's seed and the game's number, so neither -j nor a resume can change it."""
        index = (pairing.first_opening + (number - pairing.first_game) // 2) % len(self._openings)
        if index not in self._replayed:
            game = replayed(self._openings[index])
            self._replayed[index] = game.start, bytes(game.moves), game.position
        digest = hashlib.blake2b(struct.pack("<qq", self._seed, number), digest_size=16).digest()
        return ScheduledGame(number, *self._replayed[index], *struct.unpack("<QQ", digest))


@dataclass(slots=True, eq=False)
class PendingPairing:
    """What is left of one pairing."""

    pairing: Pairing
    players: tuple[int, int]
    fresh: deque[range]
    singly: deque[int] = field(default_factory=deque)
    """Void games, each to be replayed with nothing else at its table."""
    tables: int = 0

    def __len__(self) -> int:
        return len(self.singly) + sum(map(len, self.fresh))

    def take_run(self, most: int) -> range:
        numbers = self.fresh.popleft()
        if len(numbers) > most:
            self.fresh.appendleft(numbers[most:])
        return numbers[:most]

    def take_fresh(self) -> int:
        return self.take_run(1)[0]


def still_pending(pairings: list[Pairing], stored: Iterable[int], players: set[int]) -> list[PendingPairing]:
    """`stored` holds the numbers of the finished games, in order."""
    unfinished, finished = [], iter(stored)
    upcoming = next(finished, None)
    for pairing in pairings:
        gaps: deque[range] = deque()
        first, end = pairing.first_game, pairing.first_game + pairing.games
        while upcoming is not None and upcoming < end:
            if upcoming > first:
                gaps.append(range(first, upcoming))
            first, upcoming = upcoming + 1, next(finished, None)
        if first < end:
            gaps.append(range(first, end))
        if gaps and pairing.second is not None and {pairing.first, pairing.second} <= players:
            unfinished.append(PendingPairing(pairing, (pairing.first, pairing.second), gaps))
    return unfinished
