"""The monitor's screen."""

import threading
import time
from collections import deque
from collections.abc import Iterable, Sequence

from rich.text import Text

from outflank.monitor import games, tabs, wording
from outflank.monitor.canvas import CanvasApp
from outflank.monitor.feed import Gone
from outflank.monitor.layout import Lines, beside, fit
from outflank.monitor.state import View
from outflank.monitor.terminal import Terminal
from outflank.protocol.messages import Update
from outflank.support.errors import OutflankError

_TABLES = {
    "Standings": tabs.standings,
    "Crosstable": tabs.crosstable,
    "SPRT": tabs.sprt,
    "Faults": tabs.faults,
}
_TABS = ["Games", *_TABLES]
_HEADER_LINES = 2
_SIDEBAR_WIDTH = 28
_FRAME_SECONDS = 0.1
# Frames are skipped to stay within this share of a core, which is the agents' loss.
_CPU_SHARE = 0.08


class Monitor(CanvasApp):
    def __init__(
        self, news: Iterable[Update | Gone | None], terminal: Terminal, *, ends_with_server: bool = False
    ) -> None:
        super().__init__(terminal)
        self.view = View()
        self.failure: OutflankError | None = None
        self._ends_with_server = ends_with_server
        self._tab, self._chosen, self._scroll, self._is_enlarged = 0, 0, 0, False
        self._shape = (1, 1)
        self._arrived: deque[Update | Gone] = deque(maxlen=50)
        self._is_closing = False
        self._listener = threading.Thread(target=self._listen, args=[news], daemon=True)
        self._frame_due, self._cpu_seconds = 0.0, 0.0

    def on_mount(self) -> None:
        self._listener.start()
        self._cpu_seconds = time.process_time()
        self.set_interval(_FRAME_SECONDS, self._next_frame)

    def on_unmount(self) -> None:
        self._is_closing = True
        self._listener.join()

    def _listen(self, news: Iterable[Update | Gone | None]) -> None:
        try:
            for item in news:
                if self._is_closing:
                    return
                if item:
                    self._arrived.append(item)
        except OutflankError as error:
            self.failure = error

    def _next_frame(self) -> None:
        now = time.monotonic()
        if self.failure or (
            self._ends_with_server and any(isinstance(item, Gone) for item in list(self._arrived))
        ):
            self.exit()
        elif self._arrived and now >= self._frame_due:
            used = time.process_time() - self._cpu_seconds
            self._frame_due, self._cpu_seconds = now + min(1, used / _CPU_SHARE), self._cpu_seconds + used
            while self._arrived:
                if isinstance(item := self._arrived.popleft(), Gone):
                    self.view.trouble = item.reason
                else:
                    self.view.apply(item, now)
            self.redraw()

    def draw(self, width: int, height: int) -> Lines:
        height -= _HEADER_LINES
        if self._tab:
            heading, *rows = _TABLES[_TABS[self._tab]](self.view, width, height)
            self._scroll = max(0, min(self._scroll, len(rows) - height + 1))
            body = [heading, *rows[self._scroll :]]
        else:
            body = self._games(width, height)
        return [self._title(width), self._tab_line(), *body]

    def _games(self, width: int, height: int) -> Lines:
        tiles = self.view.tiles
        self._chosen = max(0, min(self._chosen, len(tiles) - 1))
        if self._is_enlarged and tiles:
            return games.enlarged(tiles[self._chosen], width, height, self.terminal)
        self._shape = games.grid_shape(width - _SIDEBAR_WIDTH, height)
        left = games.TILE_WIDTH * min(self._shape[0], max(1, len(tiles)))
        boards = games.grid(tiles, self._chosen, self._shape, self.terminal) or [Text("No game is in play.")]
        room = min(width - left, 44)
        return beside([(boards, left), (tabs.sidebar(self.view, room, height), room)])

    def _title(self, width: int) -> Text:
        if trouble := self.view.trouble:
            return Text(fit(f"{trouble.capitalize()}. Waiting for it to come back.", width), "bold reverse")
        progress = wording.progress(self.view.status)[: width // 2 + 10]
        title = fit(self.view.status.title, width - len(progress) - 1)
        return Text.assemble((title, "bold"), " ", fit(progress, len(progress)))

    def _tab_line(self) -> Text:
        line = Text()
        for index, label in enumerate(self._tab_labels()):
            line.append(
                f"[{label}]" if index == self._tab else f" {label} ", "reverse" if index == self._tab else ""
            )
        per_page = self._shape[0] * self._shape[1]
        if not self._tab and not self._is_enlarged and len(self.view.tiles) > per_page:
            line.append(f" page {self._chosen // per_page + 1}/{-(-len(self.view.tiles) // per_page)}", "dim")
        return line

    def _tab_labels(self) -> list[str]:
        marks = {"Faults": "!" * bool(self.view.status.forfeits)}
        return [f"{number} {name}{marks.get(name, '')}" for number, name in enumerate(_TABS, 1)]

    def keys(self) -> Sequence[tuple[str, str]]:
        leave = [("q", "detach"), ("^C", "stop")] if self._ends_with_server else [("q", "quit")]
        if self._tab:
            return [("1-5", "tabs"), ("arrows", "scroll"), *leave]
        if self._is_enlarged:
            return [("1-5", "tabs"), ("arrows", "other games"), ("enter", "grid"), *leave]
        return [("1-5", "tabs"), ("arrows", "choose"), ("n/p", "page"), ("enter", "enlarge"), *leave]

    def press(self, key: str) -> None:
        key = {"pagedown": "n", "space": "n", "pageup": "p"}.get(key, key)
        columns, rows = self._shape
        tab_keys = {str(index + 1): index for index in range(len(_TABS))}
        tab_keys |= {"tab": self._tab + 1, "shift+tab": self._tab - 1}
        if key in tab_keys:
            self._tab, self._scroll = tab_keys[key] % len(_TABS), 0
        elif self._tab:
            page = self.size.height - _HEADER_LINES - 2
            self._scroll += {"down": 1, "up": -1, "n": page, "p": -page}.get(key, 0)
        elif key in ("enter", "escape"):
            self._is_enlarged = key == "enter" and not self._is_enlarged
        else:
            steps = {
                "right": 1,
                "left": -1,
                "down": columns,
                "up": -columns,
                "n": columns * rows,
                "p": -columns * rows,
            }
            self._chosen += steps.get(key, 0)

    def click_at(self, x: int, y: int) -> None:
        columns, rows = self._shape
        column, row = x // games.TILE_WIDTH, (y - _HEADER_LINES) // games.TILE_HEIGHT
        if y == 1:
            for index, label in enumerate(self._tab_labels()):
                if 0 <= x < len(label) + 2:
                    self.press(str(index + 1))
                x -= len(label) + 2
        elif not self._tab and self._is_enlarged:
            self._is_enlarged = False
        elif not self._tab and column < columns and 0 <= row < rows:
            clicked = self._chosen - self._chosen % (columns * rows) + row * columns + column
            if clicked < len(self.view.tiles):
                self._chosen, self._is_enlarged = clicked, True
