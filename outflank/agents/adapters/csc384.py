"""Toronto's CSC384, and Columbia's course. The program gets the score and the board for each move."""

from outflank import Color, GameStart, OutflankError, Program, Turn


class Csc384(Program):
    """Holds the settings that follow the colour in Toronto's first line. Columbia's has none."""

    def __init__(
        self,
        setup: str = "full",
        limit: int = 3,
        minimax: bool = False,
        caching: bool = False,
        ordering: bool = False,
    ) -> None:
        if setup not in ("full", "colour", "color"):
            raise OutflankError(f"setup is full (Toronto) or colour (Columbia), not {setup!r}")
        self.settings = [limit, int(minimax), int(caching), int(ordering)] if setup == "full" else []

    def start_game(self, game: GameStart) -> None:
        self.start()
        self.read()  # its name
        self.send(",".join(map(str, [1 if game.color is Color.BLACK else 2, *self.settings])))

    def choose(self, turn: Turn) -> tuple[int, int]:
        position = turn.position
        self.send(f"SCORE {position.count(Color.BLACK)} {position.count(Color.WHITE)}")
        self.send(tuple(map(tuple, position.grid(black=1, white=2))))
        column, row = self.read(r"(-?\d+)\s+(-?\d+)$").groups()
        return int(row), int(column)
