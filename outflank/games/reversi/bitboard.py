"""Moves and flips on the bitboards of the usual size: ints whose bit n stands for square n."""

from collections.abc import Callable

FULL = (1 << 64) - 1
INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E


def ray(square: int, down: int, right: int, size: int = 8) -> tuple[int, ...]:
    """The bits met when walking from `square` to the edge."""
    row, column = divmod(square, size)
    steps = ((row + down * n, column + right * n) for n in range(1, size))
    return tuple(1 << (size * r + c) for r, c in steps if 0 <= r < size and 0 <= c < size)


_DIRECTIONS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def legal_moves(mine: int, theirs: int) -> int:
    """The empty squares from which a run of their discs ends in one of mine."""
    inner = theirs & INNER_COLUMNS  # a sideways run must not wrap round the edge
    beyond = 0
    for step, flippable in ((1, inner), (7, inner), (8, theirs), (9, inner)):
        run = mine << step & flippable
        while run:
            run <<= step
            beyond |= run
            run &= flippable
        run = mine >> step & flippable
        while run:
            run >>= step
            beyond |= run
            run &= flippable
    return beyond & (FULL ^ mine ^ theirs)


def flips_for(size: int) -> Callable[[int, int, int], int]:
    """The function `flips` for a board of any size."""
    # Each ray as its first bit and the rest. One of fewer than two squares can flip nothing.
    rays = [
        [
            (bits[0], bits[1:])
            for down, right in _DIRECTIONS
            if len(bits := ray(square, down, right, size)) > 1
        ]
        for square in range(size * size)
    ]

    def flips(mine: int, theirs: int, square: int) -> int:
        """The discs that a move on the empty `square` turns over."""
        flipped = 0
        for run, rest in rays[square]:
            if run & theirs:
                for bit in rest:
                    if not bit & theirs:
                        if bit & mine:
                            flipped |= run
                        break
                    run |= bit
        return flipped

    return flips


flips = flips_for(8)


def final_margin(mine: int, theirs: int) -> int:
    """My lead in discs when the game is over. Empty squares go to the winner."""
    own, other = mine.bit_count(), theirs.bit_count()
    if own == other:
        return 0
    return 64 - 2 * other if own > other else 2 * own - 64
