"""The rules of Go on 19x19. A move is a point, counted along the rows, or `PASS`."""

from sgfmill import boards

SIZE = 19
PASS = SIZE * SIZE
NAMES = (*(chr(97 + point % SIZE) + chr(97 + point // SIZE) for point in range(PASS)), "")


class Board:
    """sgfmill makes the captures and names the ko. Self-capture is not allowed."""

    def __init__(self) -> None:
        self._board, self._ko, self._passes = boards.Board(SIZE), None, 0
        self.mover = "B"

    def is_legal(self, move: int) -> bool:
        if move == PASS or self._passes == 2:
            return self._passes < 2
        row, column = point = divmod(move, SIZE)
        if self._board.get(*point) or point == self._ko:
            return False
        beside = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
        if any(min(at) >= 0 and max(at) < SIZE and not self._board.get(*at) for at in beside):
            return True
        trial = self._board.copy()
        trial.play(*point, self.mover.lower())
        return trial.get(*point) is not None

    def legal_moves(self) -> list[int]:
        return [move for move in range(PASS + 1) if self.is_legal(move)]

    def play(self, move: int) -> None:
        self._ko = None if move == PASS else self._board.play(*divmod(move, SIZE), self.mover.lower())
        self._passes = self._passes + 1 if move == PASS else 0
        self.mover = "W" if self.mover == "B" else "B"
