"""Connect Four, as a whole game for Outflank.

outflank check --rules examples/connect_four.py
outflank ladder random mcts --rules examples/connect_four.py --watch
outflank play --rules examples/connect_four.py
"""

from dataclasses import dataclass, field

from outflank import Cell, Look, State

DISCS = (Cell("R", "#ff0000", disc=True), Cell("Y", "#ffff00", disc=True))
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))


@dataclass(frozen=True)
class ConnectFour(State):
    """A move is the column to drop a disc into, counted from 0. People count the columns from 1."""

    description = """The game is Connect Four. The players take turns to drop a disc into a column, where it falls
    to the lowest free place. The first with four discs in a row, across, upright or diagonally, wins. A move is the
    number of a column, from 1 on the left."""  # for language models

    columns: int = 7
    rows: int = 6
    player: int = 0
    stacks: tuple[tuple[int, ...], ...] = ()
    """For each column, the owners of its discs from the bottom up."""
    last: int | None = field(default=None, compare=False)
    winner: int | None = None

    def __post_init__(self):
        if not self.stacks:
            object.__setattr__(self, "stacks", ((),) * self.columns)  # the way to set a frozen field

    @property
    def legal_moves(self):
        if self.winner is not None:
            return []
        return [column for column, stack in enumerate(self.stacks) if len(stack) < self.rows]

    def play(self, move):
        stacks = list(self.stacks)
        stacks[move] += (self.player,)
        winner = self.player if self._makes_four(move, len(self.stacks[move])) else None
        return ConnectFour(self.columns, self.rows, 1 - self.player, tuple(stacks), move, winner)

    @property
    def score(self):
        return {0: 1, 1: -1, None: 0}[self.winner]

    def move_name(self, move):
        return str(move + 1)

    @property
    def look(self):
        heights = reversed(range(self.rows))
        return Look(
            rows=[[self._cell(column, height) for column in range(self.columns)] for height in heights],
            background="#005fd7",
            column_labels=[self.move_name(column) for column in range(self.columns)],
            pieces=DISCS,
        )

    def __str__(self):
        return "\n".join("".join(cell.text or "." for cell in row) for row in self.look.rows)

    def _owner(self, column, height):
        if 0 <= column < self.columns and 0 <= height < len(self.stacks[column]):
            return self.stacks[column][height]
        return None

    def _makes_four(self, column, height):
        for right, up in DIRECTIONS:
            length = 1
            for sign in (1, -1):
                steps = 1
                while self._owner(column + sign * steps * right, height + sign * steps * up) == self.player:
                    steps += 1
                length += steps - 1
            if length >= 4:
                return True
        return False

    def _cell(self, column, height):
        owner = self._owner(column, height)
        if owner is None:
            return Cell(move=column)
        is_last = column == self.last and height == len(self.stacks[column]) - 1
        disc = DISCS[owner]
        return Cell(disc.text, disc.color, disc=True, move=column, mark="last" if is_last else "")
