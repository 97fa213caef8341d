"""The compiled part of `VectorEnv` for other boards than the usual one, which need not fit in a bitboard.

`grids` has a board for each game, with 1 for the mover's discs and -1 for the opponent's.
"""

from typing import Any, TypeAlias

from numpy.typing import NDArray

from outflank.kernels.jit import helper, kernel

Array: TypeAlias = NDArray[Any]


@helper
def _run(grid: Array, row: int, column: int, down: int, right: int) -> int:
    """How many discs a move there flips in one direction."""
    length, row, column = 0, row + down, column + right
    while 0 <= row < len(grid) and 0 <= column < len(grid):
        if grid[row, column] != -1:
            return length if grid[row, column] == 1 else 0
        length, row, column = length + 1, row + down, column + right
    return 0


@helper
def _mark_moves(grid: Array, legal: Array) -> bool:
    """Returns whether there are any."""
    has_moves = False
    for square in range(len(legal)):
        row, column = divmod(square, len(grid))
        legal[square] = False
        for direction in range(9 if grid[row, column] == 0 else 0):
            if _run(grid, row, column, direction // 3 - 1, direction % 3 - 1):
                legal[square] = has_moves = True
                break
    return has_moves


@helper
def _hand_over(grid: Array) -> int:
    """Makes the opponent the mover. Returns how many more discs the former mover has."""
    lead = 0
    for row in range(len(grid)):
        for column in range(len(grid)):
            lead += grid[row, column]
            grid[row, column] = -grid[row, column]
    return lead


@kernel("void(int8[:, :, ::1], int8[::1], int64[::1], float32[::1], boolean[::1], boolean[:, ::1])")
def step(grids: Array, players: Array, squares: Array, rewards: Array, finished: Array, legal: Array) -> None:
    """The moves must be legal. A reward is 1 if the mover ends with more discs. Finished games are not restarted."""
    for game in range(len(grids)):
        grid = grids[game]
        row, column = divmod(squares[game], len(grid))
        for direction in range(9):
            down, right = direction // 3 - 1, direction % 3 - 1
            for steps in range(1, _run(grid, row, column, down, right) + 1):
                grid[row + steps * down, column + steps * right] = 1
        grid[row, column] = 1
        lead = _hand_over(grid)
        if _mark_moves(grid, legal[game]):
            players[game] = 1 - players[game]
        else:
            _hand_over(grid)
            if not _mark_moves(grid, legal[game]):
                rewards[game], finished[game] = max(-1, min(1, lead)), True
