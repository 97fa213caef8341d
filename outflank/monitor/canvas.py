"""The Textual application that every screen is: keys and the mouse in, lines of text out."""

from collections.abc import Sequence

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.strip import Strip
from textual.widget import Widget

from outflank.monitor.layout import Lines, key_line
from outflank.monitor.terminal import Terminal, take_over_screen


class _Canvas(Widget):
    ALLOW_SELECT = False
    lines: Sequence[Text] = ()

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else Text()
        segments = Strip(line.render(self.app.console)).apply_style(self.app.console.get_style(line.style))
        return segments.apply_style(self.rich_style).adjust_cell_length(self.size.width, self.rich_style)


class CanvasApp(App[None], inherit_bindings=False):
    """Keeps the terminal's own colours, so it suits dark and light ones."""

    CSS = "Screen, _Canvas { background: ansi_default; color: ansi_default; overflow: hidden; height: 100%; }"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, terminal: Terminal) -> None:
        super().__init__(ansi_color=True)
        self.terminal = terminal
        self.was_interrupted = False
        self._canvas = _Canvas()

    def draw(self, width: int, height: int) -> Lines:
        raise NotImplementedError

    def keys(self) -> Sequence[tuple[str, str]]:
        """For the bottom line."""
        raise NotImplementedError

    def press(self, key: str) -> None:
        raise NotImplementedError

    def click_at(self, x: int, y: int) -> None:
        pass

    @property
    def text(self) -> str:
        return "\n".join(line.plain for line in self._canvas.lines)

    def show(self) -> None:
        """Run until the person leaves. Ctrl-C is a key here, so it is turned back into an interrupt."""
        take_over_screen()
        self.run()
        if self.return_code:
            raise SystemExit(self.return_code)
        if self.was_interrupted:
            raise KeyboardInterrupt

    def redraw(self, size: tuple[int, int] | None = None) -> None:
        width, height = size or self.size
        lines = self.draw(width, height - 1)[: height - 1]
        self._canvas.lines = [*lines, *[Text()] * (height - 1 - len(lines)), key_line(self.keys())]
        self._canvas.refresh()

    def compose(self) -> ComposeResult:
        yield self._canvas

    def on_resize(self, event: events.Resize) -> None:
        self.redraw(event.size)

    def on_key(self, event: events.Key) -> None:
        if event.key in ("q", "ctrl+c", "ctrl+q"):
            self.was_interrupted = event.key == "ctrl+c"
            self.exit()
        else:
            self.press(
                event.character
                if event.character and event.character.strip() and event.is_printable
                else event.key
            )
            self.redraw()

    def on_click(self, event: events.Click) -> None:
        self.click_at(event.screen_x, event.screen_y)
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.press("down")
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.press("up")
        self.redraw()
