"""The screen for finished games: a list of them, and one being stepped through."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from rich.text import Text

from outflank.games.records.selection import RESULTS, Selection
from outflank.games.reversi import SQUARES, Game
from outflank.games.reversi.records.record import GameRecord
from outflank.games.terms import Color
from outflank.monitor import wording
from outflank.monitor.board import LARGE_WIDTH, Picture, large_board, player_line
from outflank.monitor.canvas import CanvasApp
from outflank.monitor.layout import Lines, beside, fit, window, wrapped
from outflank.monitor.terminal import Terminal
from outflank.support.text import counted

Item = TypeVar("Item")

_AUTOPLAY_SECONDS = 0.5
_LIST_TOP = 2
_FAR = 10**9


def _after(current: Item, cycle: Sequence[Item]) -> Item:
    return cycle[(cycle.index(current) + 1) % len(cycle)] if current in cycle else cycle[0]


class Replay(CanvasApp):
    def __init__(self, games: list[tuple[int, GameRecord]], selection: Selection, terminal: Terminal) -> None:
        super().__init__(terminal)
        self._games, self._listed, self._chosen = games, games, 0
        self._select(selection)
        self._ply: int | None = 0 if len(self._listed) == 1 else None
        """None while the list is shown."""
        self._is_playing, self._rows = False, range(0)

    def on_mount(self) -> None:
        self.set_interval(_AUTOPLAY_SECONDS, self._autoplay)

    def _autoplay(self) -> None:
        if self._is_playing and self._ply is not None:
            self._go_to(self._ply + 1)
            self._is_playing = self._ply < len(self._record.moves)
            self.redraw()

    @property
    def _record(self) -> GameRecord:
        return self._listed[self._chosen][1]

    def _select(self, selection: Selection) -> None:
        """The chosen game stays chosen if it is still listed."""
        number = self._listed[self._chosen][0] if self._listed else 0
        self._selection, self._listed = selection, [game for game in self._games if selection.admits(game[1])]
        self._chosen = next((at for at, game in enumerate(self._listed) if game[0] == number), 0)

    def _go_to(self, ply: int) -> None:
        self._ply = max(0, min(ply, len(self._record.moves)))

    def draw(self, width: int, height: int) -> Lines:
        return self._list(width, height) if self._ply is None else self._game(self._ply, width)

    def _list(self, width: int, height: int) -> Lines:
        selection, names = self._selection, min(30, max(5, (width - 34) // 2))
        filters = f"Agent: {selection.agent or 'any'}. Result: {selection.result or 'any'}."
        title = f"{counted(len(self._listed), 'game')}. {filters}"
        lines = [
            Text(fit(title, width), "bold"),
            Text(f"  {'Game':>7}  {fit('Black', names)} {fit('White', names)} Result", "dim"),
        ]
        self._rows = window(len(self._listed), self._chosen, height - _LIST_TOP)
        for at in self._rows:
            number, record = self._listed[at]
            result = wording.outcome(record.winner, record.margin, record.termination)
            players = f"{fit(record.black, names)} {fit(record.white, names)}"
            row = f"{'>' if at == self._chosen else ' '} {number:>7}  {players} {result}"
            lines.append(Text(row, "reverse" if at == self._chosen else ""))
        return lines

    def _game(self, ply: int, width: int) -> Lines:
        (number, record), room = self._listed[self._chosen], width - LARGE_WIDTH - 2
        game = Game(record.start, record.moves[:ply])
        moved = f"Move {ply} of {len(record.moves)}: {SQUARES[record.moves[ply - 1]]}" if ply else "Start"
        side = [
            Text(
                f"Game {number}: {wording.outcome(record.winner, record.margin, record.termination)}", "bold"
            ),
            player_line(game.position, Color.BLACK, record.black, room, self.terminal),
            player_line(game.position, Color.WHITE, record.white, room, self.terminal),
            Text(),
            Text(moved + ", playing" * self._is_playing),
        ]
        if ply and Game(record.start, record.moves[: ply - 1]).position.to_move is game.position.to_move:
            side.append(Text(f"{game.position.to_move.opponent.title()} must pass."))
        details = [
            *wording.thoughts(record.thinking.get(ply - 1)),
            *(f"{tag}: {text}" for tag, text in record.tags.items()),
        ]
        side += [line for detail in details for line in wrapped(detail, room)[:4]]
        board = large_board(Picture.of(game), self.terminal)
        moves = [
            Text(str(SQUARES[move]), "reverse" if at == ply else "")
            for at, move in enumerate(record.moves, 1)
        ]
        rows = [Text(" ").join(moves[at : at + 20]) for at in range(0, len(moves), 20)]
        return [*beside([(board, LARGE_WIDTH + 2), (side[: len(board)], room)]), Text(), *rows]

    def keys(self) -> Sequence[tuple[str, str]]:
        if self._ply is None:
            return [
                ("arrows", "choose"),
                ("n/p", "page"),
                ("enter", "open"),
                ("a", "agent"),
                ("r", "result"),
                ("q", "quit"),
            ]
        return [
            ("arrows", "step"),
            ("home/end", "ends"),
            ("space", "play"),
            ("n/p", "game"),
            ("esc", "list"),
            ("q", "quit"),
        ]

    def press(self, key: str) -> None:
        key = {"pagedown": "n", "pageup": "p"}.get(key, key)
        if self._ply is None:
            self._press_in_list(key)
        elif key == "space":
            self._is_playing = not self._is_playing
            self._go_to(self._ply % (len(self._record.moves) or 1) if self._is_playing else self._ply)
        elif key in ("escape", "enter", "l"):
            self._ply, self._is_playing = None, False
        elif key in ("n", "p"):
            self._choose(1 if key == "n" else -1)
            self._go_to(0)
        else:
            self._is_playing = False
            self._go_to(
                self._ply
                + {"right": 1, "down": 1, "left": -1, "up": -1, "end": _FAR, "home": -_FAR}.get(key, 0)
            )

    def _press_in_list(self, key: str) -> None:
        selection, page = self._selection, len(self._rows)
        if key == "r":
            results = [result for result in RESULTS if selection.agent or result not in ("win", "loss")]
            self._select(replace(selection, result=_after(selection.result, [*results, None])))
        elif key == "a":
            players = dict.fromkeys(
                filter(None, (self._record.black, self._record.white)) if self._listed else ()
            )
            self._select(Selection(_after(selection.agent, [*players, None])))
        elif key in ("enter", "space", "right") and self._listed:
            self._go_to(0)
        else:
            self._choose({"down": 1, "up": -1, "n": page, "p": -page, "end": _FAR, "home": -_FAR}.get(key, 0))

    def _choose(self, step: int) -> None:
        self._chosen = max(0, min(self._chosen + step, len(self._listed) - 1))

    def click_at(self, x: int, y: int) -> None:
        if self._ply is not None:
            self.press("right")
        elif 0 <= y - _LIST_TOP < len(self._rows):
            self._chosen = self._rows[y - _LIST_TOP]
            self._go_to(0)
