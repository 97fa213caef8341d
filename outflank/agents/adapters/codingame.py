"""CodinGame's Othello. The program gets the board and the legal moves for each move."""

from itertools import takewhile

from outflank import Color, GameStart, Program, Turn


class CodinGame(Program):
    """Holds whether the program has had its first lines, and whether it has asked for its opponent's moves."""

    first_move_seconds = 2.0

    def start_game(self, game: GameStart) -> None:
        self.start()
        self.has_begun = self.is_expert = False

    def choose(self, turn: Turn) -> str:
        if not self.has_begun:  # not sooner, since bots time their first move from these lines
            self.send(0 if turn.color is Color.BLACK else 1, turn.position.size)
            self.has_begun = True
        self.send(*map("".join, turn.position.grid(black="0", white="1", empty=".")))
        if self.is_expert:
            played = [(color, move) for color, move in turn.history if move is not None]
            theirs = list(takewhile(lambda entry: entry[0] is not turn.color, reversed(played)))
            self.send("".join(f"{move};" for _, move in reversed(theirs)) or "pass;")
        self.send(len(turn.legal_moves), *turn.legal_moves)
        answer = self.read(r"(EXPERT\s*)?([a-zA-Z]\d+)\s*(EXPERT\s*)?(MSG.*)?$")
        self.is_expert |= bool(answer[1] or answer[3])
        return answer[2]
