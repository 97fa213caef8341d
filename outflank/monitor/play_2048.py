"""The screen on which a person plays 2048."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from outflank.games.twenty48.board import DIRECTIONS_BY_NAME
from outflank.monitor.base import BoardView, TerminalApp, footer
from outflank.monitor.board import Picture
from outflank.monitor.coached_game import CoachedGame
from outflank.monitor.terminal import Terminal
from outflank.views.text_lines import Lines, joined, safe


class Play2048(TerminalApp):
    """Shows a `CoachedGame`, and passes it the person's keys. Advice takes milliseconds, so it needs no thread."""

    CSS = TerminalApp.CSS + "Horizontal { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "slide('left')", "slide", key_display="arrows"),
        *(Binding(key, f"slide('{key}')", show=False) for key in ("right", "up", "down")),
        Binding("enter,space,y", "accept", "accept", key_display="enter"),
        Binding("u,backspace", "undo", "undo", key_display="u"),
        Binding("question_mark", "suggest", "advice"),
        Binding("w", "warn(True)", "warn:off"),
        Binding("w", "warn(False)", "warn:on"),
        Binding("s", "save", "save"),
        Binding("n", "new_game", "new"),
        Binding("q", "quit", "quit"),
    ]

    def __init__(self, coached: CoachedGame, terminal: Terminal) -> None:
        super().__init__(terminal)
        self.coached, self._game = coached, coached.game
        self._asks_to_restart = False

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield BoardView(self.terminal)
            yield Static(id="status", classes="side")
        yield footer()

    def on_mount(self) -> None:
        self._redraw()

    def _redraw(self) -> None:
        self.query_one(BoardView).show(Picture.of(self.coached.position))
        self.query_one("#status", Static).update(joined(self._side()))

    def _side(self) -> Lines:
        lines = [Text(f"Score {self.coached.position.score:,}", "bold"), Text()]
        if (advice := self.coached.advice) is None:
            lines.append(Text("The game is over. Press u to take a move back, or n for a new game."))
        elif self.coached.suggests:
            lines += [Text(f"Suggested: {advice.best}", "bold"), Text(), Text(advice.as_table())]
        message = "Press n again to drop this game." if self._asks_to_restart else self._game.message
        return [*lines, Text(), safe(message, "bold")]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "warn" or parameters != (self.coached.warns,)

    def on_key(self, event: events.Key) -> None:
        if event.key != "n" and self._asks_to_restart:
            self._asks_to_restart = False
            self._redraw()

    def action_slide(self, name: str) -> None:
        self.coached.slide(DIRECTIONS_BY_NAME[name])
        self._redraw()

    def action_accept(self) -> None:
        self.coached.accept()
        self._redraw()

    def action_undo(self) -> None:
        self._game.undo()
        self._redraw()

    def action_suggest(self) -> None:
        self.coached.suggests = not self.coached.suggests
        self._redraw()

    def action_warn(self, warns: bool) -> None:
        self.coached.warns = warns
        self.refresh_bindings()

    def action_save(self) -> None:
        self._game.save()
        self._redraw()

    def action_new_game(self) -> None:
        self._asks_to_restart = self._game.is_under_way and not self._asks_to_restart
        if not self._asks_to_restart:
            self._game.restart()
        self._redraw()
