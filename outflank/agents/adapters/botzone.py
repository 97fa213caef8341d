"""Botzone's Reversi. The program gets the whole history for each move, unless it asks to keep running."""

import json
from typing import Any, ClassVar

from outflank import Color, GameStart, OutflankError, Program, Square, Turn

KEEP_RUNNING = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<"


class Botzone(Program):
    """Holds the program's form, the data that it wants back, and how many requests its process has had."""

    takes_set_up_positions = False
    habits: ClassVar[dict[str, tuple[str, bool]]] = {}
    """By command: the form, and whether it keeps running. On Botzone a bot's author declares them."""

    def __init__(self, form: str = "") -> None:
        if form not in ("", "simple", "json"):
            raise OutflankError(f"form is simple or json, not {form!r}")
        self.form, self.keeps_running, self.told = form, False, 0
        self.data: dict[str, Any] = {"data": "", "globaldata": ""}

    def start_game(self, game: GameStart) -> None:
        if (key := str(self.command)) not in self.habits:
            self.habits[key] = self.find_habits()
        self.form, self.keeps_running = self.habits[key]

    def find_habits(self) -> tuple[str, bool]:
        """By asking for Black's first move in each form."""
        failures = []
        for form in [self.form] if self.form else ["simple", "json"]:
            trial = Botzone(form)
            trial.command = self.command
            try:
                trial.ask([None])
                return form, trial.told > 0
            except OutflankError as error:
                failures.append(f"in the {form} form, {error}")
            finally:
                trial.stop()
        raise OutflankError("; ".join(failures))

    def choose(self, turn: Turn) -> tuple[int, int]:
        # Requests and responses by turns. Black's first request is a pass.
        moves = [None] * (turn.color is Color.BLACK) + [move for _, move in turn.history]
        if not self.keeps_running:  # its input was closed
            self.told = 0
        while self.told and self.told + 2 < len(moves):  # it expects to be asked when it must pass, too
            self.ask(moves[: self.told + 2])
        return self.ask(moves)

    def ask(self, moves: list[Square | None]) -> tuple[int, int]:
        points = [{"x": -1, "y": -1} if move is None else {"x": move.column, "y": move.row} for move in moves]
        lines = [f"{point['x']} {point['y']}" for point in points]
        if self.told:
            self.send(lines[-1] if self.form == "simple" else json.dumps(points[-1]))
        else:
            self.start()
            if self.form == "simple":
                self.send(len(moves) // 2 + 1, *lines, *self.data.values())
            else:
                self.send(json.dumps({"requests": points[::2], "responses": points[1::2], **self.data}))
            if not self.keeps_running:
                self.close_input()
        first = self.read(r"(-?\d+)\s+(-?\d+)$" if self.form == "simple" else r"\{.*")
        rest = self.read_rest(until=KEEP_RUNNING)
        asks_to_stay = rest[-1:] == [KEEP_RUNNING]
        self.told = len(moves) if asks_to_stay else 0
        if self.form == "simple":
            self.data |= zip(self.data, rest[1 : len(rest) - asks_to_stay], strict=False)
            return int(first[2]), int(first[1])
        try:
            answer, _ = json.JSONDecoder().raw_decode("\n".join([first[0], *rest]))
            self.data |= {key: answer[key] for key in self.data if key in answer}
            return int(answer["response"]["y"]), int(answer["response"]["x"])
        except (ValueError, KeyError, TypeError):
            raise OutflankError(f"it wrote {first[0][:200]!r}, which has no response with x and y") from None
