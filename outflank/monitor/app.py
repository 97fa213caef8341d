"""The monitor's screen: a header, the tabs that apply and a footer."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterable
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import ContentSwitcher, Static, Tab, Tabs

from outflank.monitor import games
from outflank.monitor.base import BoardView, LinesView, TerminalApp, footer
from outflank.monitor.layout import TileSize, arrange
from outflank.monitor.strips import Block
from outflank.monitor.tabs import TABLES
from outflank.monitor.terminal import Terminal
from outflank.protocol.connection import Gone
from outflank.protocol.messages import Update
from outflank.support.errors import OutflankError
from outflank.views import wording
from outflank.views.live import View, scene_of
from outflank.views.text_lines import Lines, joined, safe

_TABS = ["Games", *TABLES]
_SMALLEST_TILE = TileSize.around(0, 0)
_FRAME_SECONDS = 0.1
# Frames are skipped to stay within this share of a core, which is the agents' loss. A paced event is meant to be
# watched, and leaves the cores idle.
_CPU_SHARE, _PACED_CPU_SHARE = 0.08, 0.5
# The panes in which each action applies. Elsewhere its key does nothing, and the footer leaves it out.
_PANES_OF = {
    "choose": ("grid", "enlarged"),
    "turn_page": ("grid",),
    "enlarge": ("grid",),
    "show_grid": ("enlarged",),
    "scroll_table": ("table",),
}


class Monitor(TerminalApp, inherit_bindings=False):
    """Shows the updates in `news`, which a thread of its own reads. An error there is left in `failure`."""

    CSS = (
        TerminalApp.CSS
        + """
    #header, #tab-line, #heading, Tabs { height: 1; }
    #title { width: 1fr; text-style: bold; }
    #title.trouble { text-style: bold reverse; }
    #progress, #page { width: auto; max-width: 70%; padding-left: 1; }
    #page { text-style: dim; }
    Static { text-wrap: nowrap; text-overflow: clip; }
    Tabs { width: 1fr; }
    Tabs Underline { display: none; }
    Tabs Tab, Tabs Tab:hover { color: ansi_default; text-style: none; }
    Tabs Tab.-active { text-style: bold reverse; }
    ContentSwitcher { height: 1fr; }
    #grid { height: 1fr; }
    #details { width: 1fr; }
    """
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "next_tab(1)", "next tab", key_display="tab", priority=True),
        Binding("shift+tab", "next_tab(-1)", show=False, priority=True),
        *(Binding(str(number), f"tab('{name}')", show=False) for number, name in enumerate(_TABS, 1)),
        Binding("right", "choose(1, 0)", "choose", key_display="arrows"),
        Binding("left", "choose(-1, 0)", show=False),
        Binding("down", "choose(0, 1)", show=False),
        Binding("up", "choose(0, -1)", show=False),
        Binding("n,pagedown,space", "turn_page(1)", "page", key_display="n/p"),
        Binding("p,pageup", "turn_page(-1)", show=False),
        Binding("enter", "enlarge", "enlarge", key_display="enter"),
        Binding("enter,escape", "show_grid", "grid", key_display="enter"),
        Binding("down", "scroll_table(1, 0)", "scroll", key_display="arrows"),
        Binding("up", "scroll_table(-1, 0)", show=False),
        Binding("n,pagedown,space", "scroll_table(0, 1)", show=False),
        Binding("p,pageup", "scroll_table(0, -1)", show=False),
        Binding("q", "detach", "detach"),
        Binding("q", "quit", "quit"),
        Binding("ctrl+q", "quit", show=False),
        Binding("ctrl+c", "stop_event", "stop", key_display="^C", priority=True),
        Binding("ctrl+c", "interrupt", show=False, priority=True),
    ]

    def __init__(
        self, news: Iterable[Update | Gone | None], terminal: Terminal, *, ends_with_server: bool = False
    ) -> None:
        super().__init__(terminal)
        self.view = View()
        self.failure: OutflankError | None = None
        self._ends_with_server = ends_with_server
        self._tab, self._chosen, self._is_enlarged = _TABS[0], 0, False
        self._small = _SMALLEST_TILE
        self._layout = arrange(self._small, None, 0, 0, 0)
        self._shown: dict[str, Text] = {}
        self._arrived: deque[Update | Gone] = deque(maxlen=50)
        self._is_closing = False
        self._listener = threading.Thread(target=self._listen, args=[news], daemon=True)
        self._frame_due, self._cpu_seconds = 0.0, 0.0

    def compose(self) -> ComposeResult:
        with Horizontal(id="header"):
            yield Static(id="title")
            yield Static(id="progress")
        with Horizontal(id="tab-line"):
            tab_bar = Tabs(*(Tab(f"{number} {name}", id=name) for number, name in enumerate(_TABS, 1)))
            tab_bar.can_focus = False  # the arrows are for the games
            yield tab_bar
            yield Static(id="page")
        with ContentSwitcher(initial="grid"):
            yield LinesView(self._page, id="grid")
            with Horizontal(id="enlarged"):
                yield BoardView(self.terminal)
                yield LinesView(self._details, id="details")
            with Vertical(id="table"):
                yield Static(id="heading")
                with VerticalScroll(can_focus=False):
                    yield Static(id="rows")
        yield footer()

    # Updates

    def on_mount(self) -> None:
        self._show_the_tabs_that_apply()
        self._listener.start()
        self._cpu_seconds = time.process_time()
        self.call_after_refresh(self._redraw)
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
        server_is_gone = any(isinstance(item, Gone) for item in list(self._arrived))
        if self.failure or (self._ends_with_server and server_is_gone):
            self.exit()
        elif self._arrived and now >= self._frame_due:
            used = time.process_time() - self._cpu_seconds
            while self._arrived:
                if isinstance(item := self._arrived.popleft(), Gone):
                    self.view.trouble, self._small = item.reason, _SMALLEST_TILE
                else:
                    self.view.apply(item, now)
            share = _PACED_CPU_SHARE if self.view.is_paced else _CPU_SHARE
            self._frame_due, self._cpu_seconds = now + min(1, used / share), self._cpu_seconds + used
            self._redraw()

    # Drawing

    @property
    def _pane(self) -> str:
        if self._tab in TABLES:
            return "table"
        return "enlarged" if self._is_enlarged and self.view.tiles else "grid"

    @property
    def _tabs(self) -> list[str]:
        return [name for name in _TABS if name not in TABLES or TABLES[name].applies(self.view)]

    def on_resize(self) -> None:
        self.call_after_refresh(self._redraw)

    def _redraw(self) -> None:
        if not self.query(ContentSwitcher):  # the screen is being put up or taken down
            return
        switcher, tiles = self.query_one(ContentSwitcher), self.view.tiles
        self._chosen = max(0, min(self._chosen, len(tiles) - 1))
        self._show_the_tabs_that_apply()
        if switcher.current != self._pane:
            switcher.current = self._pane
            self.refresh_bindings()
        width, height = switcher.size
        if self._pane == "table":
            heading, *rows = TABLES[self._tab].draw(self.view, width, height, self.terminal)
            self._set_text("#heading", heading)
            self._set_text("#rows", joined(rows))
        elif self._pane == "enlarged":
            self.query_one(BoardView).show(games.picture_of(scene_of(tiles[self._chosen].board)))
            self.query_one("#details", LinesView).redraw()
        else:
            self.query_one("#grid", LinesView).redraw()
        self._redraw_header()

    def _show_the_tabs_that_apply(self) -> None:
        """Each keeps its number, so that a key always means the same."""
        names = self._tabs
        if self._tab not in names:
            self.query_one(Tabs).active = self._tab = names[0]
        for name in _TABS:
            self.query_one(f"#{name}", Tab).display = name in names

    def _redraw_header(self) -> None:
        if not self.query("#title"):
            return
        view, per_page = self.view, self._layout.per_page
        self.query_one("#title").set_class(bool(view.trouble), "trouble")
        if view.trouble:
            self._set_text("#title", safe(f"{view.trouble.capitalize()}. Waiting for it to come back."))
            self._set_text("#progress", Text())
        else:
            self._set_text("#title", safe(view.status.title))
            self._set_text("#progress", safe(wording.progress(view.status)))
        pages, page = math.ceil(len(view.tiles) / per_page), self._chosen // per_page + 1
        place = [f"page {page}/{pages}"] if pages > 1 else []
        if view.tiles and not self._layout.has_captions:
            tile = view.tiles[self._chosen]
            place.insert(0, f"#{tile.board.number} {games.progress_of(tile, scene_of(tile.board))}")
        self._set_text("#page", safe(", ".join(place) if self._pane == "grid" else ""))

    def _set_text(self, selector: str, text: Text) -> None:
        """A new layout costs far more than a frame, so only a text of another size asks for one."""
        before = self._shown.get(selector)
        if text != before:
            self._shown[selector] = text
            self.query_one(selector, Static).update(text, layout=before is None or len(before) != len(text))

    def _page(self, width: int, height: int) -> Block:
        tiles, look, players = self.view.tiles, None, 0
        if self._pane != "grid":
            return []
        if tiles:
            scene = scene_of(tiles[self._chosen].board)
            players = len(tiles[self._chosen].board.sides)
            look, self._small = scene.look, games.small_size(scene, players, self._small, self.terminal)
        before, self._layout = self._layout, arrange(self._small, look, len(tiles), width, height, players)
        if self._layout != before:  # the pages may have changed
            self.call_later(self._redraw_header)
        return games.page(self.view, self._chosen, self._layout, self.terminal)

    def _details(self, width: int, height: int) -> Lines:
        if self._pane != "enlarged":
            return []
        return games.details(self.view.tiles[self._chosen], width, height, self.terminal)

    # Keys and the mouse

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("detach", "stop_event"):
            return self._ends_with_server
        return action not in _PANES_OF or self._pane in _PANES_OF[action]

    def action_detach(self) -> None:
        self.exit()

    def action_stop_event(self) -> None:
        self.action_interrupt()

    def action_tab(self, name: str) -> None:
        if name not in self._tabs:
            return
        self.query_one(Tabs).active = self._tab = name
        self.query_one(VerticalScroll).scroll_home(animate=False)
        self._redraw()

    def action_next_tab(self, step: int) -> None:
        self.action_tab(self._tabs[(self._tabs.index(self._tab) + step) % len(self._tabs)])

    def on_tabs_tab_activated(self) -> None:
        if (name := self.query_one(Tabs).active) != self._tab:  # by a click
            self.action_tab(name)

    def action_choose(self, right: int, down: int) -> None:
        self._chosen += right + down * self._layout.columns
        self._redraw()

    def action_turn_page(self, step: int) -> None:
        self.action_choose(step * self._layout.per_page, 0)

    def action_enlarge(self) -> None:
        self._is_enlarged = True
        self._redraw()

    def action_show_grid(self) -> None:
        self._is_enlarged = False
        self._redraw()

    def action_scroll_table(self, lines: int, pages: int) -> None:
        rows = self.query_one(VerticalScroll)
        rows.scroll_relative(y=lines + pages * rows.size.height, animate=False)

    def on_mouse_scroll_down(self) -> None:
        if self._pane != "table":
            self.action_choose(0, 1)

    def on_mouse_scroll_up(self) -> None:
        if self._pane != "table":
            self.action_choose(0, -1)

    def on_click(self, event: events.Click) -> None:
        if self._pane == "enlarged" and self.query_one("#enlarged").region.contains(*event.screen_offset):
            self.action_show_grid()
        elif self._pane == "grid":
            point, layout = event.screen_offset - self.query_one("#grid").region.offset, self._layout
            games_at = dict(
                zip(
                    layout.tiles,
                    range(len(self.view.tiles))[self._chosen - self._chosen % layout.per_page :],
                    strict=False,
                )
            )
            if layout.focus:
                games_at[layout.focus[0]] = self._chosen
            for region, game in games_at.items():
                if region.contains_point(point):
                    self._chosen = game
                    self.action_enlarge()
