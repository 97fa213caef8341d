"""Caltech's CS2. The program keeps its own board, and is told only its opponent's moves."""

from outflank import Color, GameStart, Program, Turn


class Cs2(Program):
    """Holds how many requests the program has had."""

    takes_openings = False

    def start_game(self, game: GameStart) -> None:
        self.start("Black" if game.color is Color.BLACK else "White")
        self.read("Init done")
        self.told = 0

    def choose(self, turn: Turn) -> tuple[int, int]:
        requests = [move for color, move in turn.history if color is not turn.color]
        if turn.color is Color.BLACK:
            requests.insert(0, None)
        milliseconds = -1 if turn.time_allowed is None else int(1000 * turn.time_allowed)
        # There are several if it has had to pass, since it expects to be asked then too.
        for move in requests[self.told :]:
            self.send(f"-1 -1 {milliseconds}" if move is None else f"{move.column} {move.row} {milliseconds}")
            answer = self.read(r"(-?\d+)\s+(-?\d+)$")
        self.told = len(requests)
        return int(answer[2]), int(answer[1])
