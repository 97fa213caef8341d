"""What the three screens share: the Textual application, and the widgets that draw their own lines."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Footer

from outflank.monitor.board import Geometry, Picture, Place, large_board
from outflank.monitor.strips import Block, as_strip, changed_part
from outflank.monitor.terminal import Terminal
from outflank.support import system


class TerminalApp(App[None], inherit_bindings=False):
    """The base of each screen. It keeps the terminal's own colours, so it suits dark and light ones. Call `show`."""

    CSS = """
    Screen, Footer, FooterKey, FooterKey:hover { background: ansi_default; color: ansi_default; }
    Screen { overflow: hidden; }
    * { scrollbar-size: 0 0; }
    Footer FooterKey .footer-key--key { background: ansi_default; color: ansi_default; text-style: bold reverse; }
    Footer FooterKey .footer-key--description { background: ansi_default; color: ansi_default; padding: 0 1; }
    BoardView { height: 100%; margin-right: 2; }
    .side { width: 1fr; height: 100%; }
    """
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q", "quit", show=False),
        Binding("ctrl+c", "interrupt", show=False, priority=True),
    ]

    def __init__(self, terminal: Terminal) -> None:
        super().__init__(ansi_color=True)
        self.animation_level = "none"
        self.terminal = terminal
        self.was_interrupted = False

    def show(self) -> None:
        """Run until the person leaves. Ctrl-C is a key here, so it is turned back into an interrupt."""
        system.attach_terminal()  # Textual uses standard input and output, and either may have been a pipe
        self.run()
        if self.return_code:
            raise SystemExit(self.return_code)
        if self.was_interrupted:
            raise KeyboardInterrupt

    def action_interrupt(self) -> None:
        self.was_interrupted = True
        self.exit()


def footer() -> Footer:
    return Footer(show_command_palette=False, compact=True)


class LinesView(Widget):
    """Shows the lines that `draw` makes for its width and height. Call `redraw` when they may have changed."""

    def __init__(self, draw: Callable[[int, int], Block], id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._lines: list[Strip] = []

    def redraw(self) -> None:
        """Only what has changed is sent to the terminal, which is most of the cost of a frame."""
        width, height = self.size
        drawn = [*self._draw(width, height), *[Text()] * height][:height]
        before, self._lines = self._lines, [as_strip(line).adjust_cell_length(width) for line in drawn]
        if [line.cell_length for line in before] != [width] * height:
            self.refresh()
            return
        changes = enumerate(map(changed_part, before, self._lines))
        if regions := [Region(part.start, y, len(part), 1) for y, part in changes if part]:
            self.refresh(*regions)

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else Strip([])
        return line.adjust_cell_length(self.size.width).apply_style(self.rich_style)


class BoardView(LinesView):
    """One large board, as wide as it needs to be. Give it a picture with `show`."""

    class Clicked(Message):
        """Posted for a click on one of the board's cells."""

        def __init__(self, place: Place) -> None:
            super().__init__()
            self.place = place

    def __init__(self, terminal: Terminal, side_width: int = 30) -> None:
        """`side_width` is left free beside it, for the players and their thinking."""
        super().__init__(self._board)
        self._side_width = side_width
        self._terminal, self._picture = terminal, Picture(None)
        self._geometry: Geometry | None = None

    def show(self, picture: Picture) -> None:
        self._picture = picture
        self.redraw()

    def _board(self, width: int, height: int) -> Block:
        look, room = self._picture.look, max(1, self.app.size.width - self._side_width)
        self._geometry = Geometry.fitting(look, room, height) if look else None
        lines = large_board(self._picture, self._geometry, self._terminal)
        if look is None:  # one long line, as a dataclass prints, is broken so that all of it shows
            lines = [
                as_strip(part) for line in lines for part in Text(line.text).wrap(self.app.console, room)
            ]
            if len(lines) > height > 2:  # a hand is often at the top, and the latest moves at the bottom
                top, left_out = height // 2, len(lines) - height + 1
                lines[top : top + left_out] = [
                    as_strip(Text(f"({left_out} lines need a taller window)", "dim"))
                ]
        self.styles.width = max((line.cell_length for line in lines), default=1)
        return lines

    def on_click(self, event: events.Click) -> None:
        look = self._picture.look
        if look and self._geometry and (place := self._geometry.place_at(look, event.x, event.y)):
            self.post_message(self.Clicked(place))
