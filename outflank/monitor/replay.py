"""The screen for finished games: a list of them, and one being stepped through."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import ContentSwitcher, Static

from outflank.games.checked_state import CheckedState, RulesError
from outflank.games.records.record import Record
from outflank.games.records.selection import RESULTS, Selection
from outflank.games.terms import COLORS, IllegalMoveError
from outflank.monitor.analyst import Analyst, BackgroundHints, Hints
from outflank.monitor.base import BoardView, LinesView, TerminalApp, footer
from outflank.monitor.board import Picture, player_line
from outflank.monitor.human_game import stops_along
from outflank.monitor.terminal import Terminal
from outflank.support.text import counted, shorten
from outflank.views import wording
from outflank.views.text_lines import Lines, fit_name, joined, safe, window, wrapped

Item = TypeVar("Item")

_AUTOPLAY_SECONDS = 0.5
_LEAP, _FAR = 100, 10**9
_LIST_ACTIONS = ("choose", "open", "next_agent", "next_result")
_GAME_ACTIONS = ("step", "autoplay", "other_game", "show_list", "scores", "play_on", "next_view")


def _after(current: Item, cycle: Sequence[Item]) -> Item:
    return cycle[(cycle.index(current) + 1) % len(cycle)] if current in cycle else cycle[0]


class Replay(TerminalApp):
    """Holds numbered games, of which `selection` lists some. If their rules fail, the error is left in `failure`.

    `analysts` are by the name of a game. To play on, it closes and leaves the game and the ply in `plays_on`.
    """

    CSS = (
        TerminalApp.CSS
        + """
    ContentSwitcher, Horizontal, #rows { height: 1fr; }
    #title { height: 1; text-style: bold; }
    #moves { height: 3; }
    """
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "choose(1, 0)", "choose", key_display="arrows"),
        Binding("up", "choose(-1, 0)", show=False),
        Binding("n,pagedown", "choose(0, 1)", "page", key_display="n/p"),
        Binding("p,pageup", "choose(0, -1)", show=False),
        Binding("end", f"choose({_FAR}, 0)", show=False),
        Binding("home", f"choose(-{_FAR}, 0)", show=False),
        Binding("enter,space,right", "open", "open", key_display="enter"),
        Binding("a", "next_agent", "agent"),
        Binding("r", "next_result", "result"),
        Binding("right,down", "step(1)", "step", key_display="arrows"),
        Binding("left,up", "step(-1)", show=False),
        Binding("right_square_bracket", f"step({_LEAP})", "leap", key_display="[ ]"),
        Binding("left_square_bracket", f"step(-{_LEAP})", show=False),
        Binding("end", f"step({_FAR})", show=False),
        Binding("home", f"step(-{_FAR})", show=False),
        Binding("space", "autoplay", "auto"),
        Binding("n,pagedown", "other_game(1)", "game", key_display="n/p"),
        Binding("p,pageup", "other_game(-1)", show=False),
        Binding("question_mark", "scores", "scores"),
        Binding("g", "play_on", "go on"),
        Binding("v", "next_view", "view"),
        Binding("escape,enter,l", "show_list", "list", key_display="esc"),
        Binding("q", "quit", "quit"),
    ]

    def __init__(
        self,
        games: list[tuple[int, Record]],
        selection: Selection,
        terminal: Terminal,
        analysts: Mapping[str, Callable[[], Analyst]] | None = None,
        seat: int | None = None,
    ) -> None:
        """A game with hidden information is shown as `seat` saw it, or whole."""
        super().__init__(terminal)
        self._seat = seat
        self.plays_on: tuple[Record, int] | None = None
        self._analysts, self._scores = analysts or {}, BackgroundHints()
        self._shows_scores = self._awaits_scores = self._cannot_go_on = False
        self.failure: Exception | None = None
        self._games, self._listed, self._chosen = games, games, 0
        self._select(selection)
        self._states: list[CheckedState] = []
        """Along the open game. Empty while the list is shown."""
        self._stops: list[int] = []
        self._move, self._is_playing, self._rows = 0, False, range(0)

    def compose(self) -> ComposeResult:
        with ContentSwitcher(initial="list"):
            with Vertical(id="list"):
                yield Static(id="title")
                yield LinesView(self._list, id="rows")
            with Vertical(id="game"):
                with Horizontal():
                    yield BoardView(self.terminal)
                    yield Static(id="details", classes="side")
                yield LinesView(self._moves, id="moves")
        yield footer()

    def on_mount(self) -> None:
        self.set_interval(_AUTOPLAY_SECONDS, self._autoplay)
        self.set_interval(0.1, lambda: self._redraw() if self._awaits_scores else None)
        if len(self._listed) == 1:
            self.action_open()
        self._redraw()

    def _autoplay(self) -> None:
        if self._is_playing:
            self._is_playing = self._move + 1 < self._length
            self._go_to(self._move + 1)

    @property
    def _length(self) -> int:
        return len(self._stops) - 1

    @property
    def _record(self) -> Record:
        return self._listed[self._chosen][1]

    @property
    def _state(self) -> CheckedState:
        return self._states[self._stops[self._move]]

    @property
    def _viewer(self) -> int | None:
        """The seat whose view is shown, or None if everything is."""
        traits = self._record.rules.traits
        return self._seat if traits.is_hidden and (self._seat or 0) < traits.player_count else None

    @property
    def _shown(self) -> CheckedState:
        return self._state if self._viewer is None else self._record.rules.shown_to(self._viewer, self._state)

    def _select(self, selection: Selection) -> None:
        """The chosen game stays chosen if it is still listed."""
        number = self._listed[self._chosen][0] if self._listed else 0
        self._selection, self._listed = selection, [game for game in self._games if selection.admits(game[1])]
        self._chosen = next((at for at, game in enumerate(self._listed) if game[0] == number), 0)

    def _go_to(self, move: int) -> None:
        self._move, self._cannot_go_on = max(0, min(move, self._length)), False
        self._redraw()

    # Drawing

    def _redraw(self) -> None:
        if not self.query(ContentSwitcher):  # the screen is being taken down
            return
        self._awaits_scores = False
        switcher, pane = self.query_one(ContentSwitcher), "game" if self._states else "list"
        if switcher.current != pane:
            switcher.current = pane
            self.refresh_bindings()
        if self._states:
            scores = self._current_scores()
            self.query_one(BoardView).show(Picture.of(self._shown).with_notes(scores.notes))
            self.query_one("#details", Static).update(joined(self._details(scores.lines)))
            self.query_one("#moves", LinesView).redraw()
        else:
            filters = f"Agent: {self._selection.agent or 'any'}. Result: {self._selection.result or 'any'}."
            self.query_one("#title", Static).update(safe(f"{counted(len(self._listed), 'game')}. {filters}"))
            self.query_one("#rows", LinesView).redraw()

    def _current_scores(self) -> Hints:
        analyst, state = self._analysts.get(self._record.rules.kind), self._state
        if not (self._shows_scores and analyst) or state.is_over or state.player == state.CHANCE:
            return Hints([], {})
        scores = self._scores.of(state, analyst)
        self._awaits_scores = scores is None
        return scores or Hints(["The champion is thinking..."], {})

    def _list(self, width: int, height: int) -> Lines:
        """Only the rows in sight are made, since a file may hold 100,000 games."""
        traits = self._games[0][1].rules.traits
        seats = range(max(2, min(traits.player_count, (width - 34) // 6)))
        room = min(30, max(5, (width - (34 if traits.has_colors else 50)) // len(seats)))

        def columns(names: list[str]) -> str:
            return " ".join(
                fit_name(name, room) for name, _ in zip([*names, *[""] * len(seats)], seats, strict=False)
            )

        headings = ["Player"] if traits.player_count == 1 else list(map(traits.seat_name, seats))
        lines = [Text(f"  {'Game':>7}  {columns(headings)} Result", "dim")]
        self._rows = window(len(self._listed), self._chosen, height - 1)
        for at in self._rows:
            number, record = self._listed[at]
            row = f"{number:>7}  {columns(record.names)} {wording.outcome(record)}"
            lines.append(Text(f"> {row}", "reverse") if at == self._chosen else Text(f"  {row}"))
        return lines

    def _names_of(self, move: int) -> list[str]:
        """Of the player's move with this number, and of the chance that followed it."""
        plies = range(self._stops[move - 1], self._stops[move])
        if self._viewer is not None:  # a seat knows only its own for sure
            if self._states[plies[0]].player != self._viewer:
                return ["?"]
            plies = plies[:1]
        return [self._states[ply].move_name(self._record.moves[ply]) for ply in plies]

    def _details(self, scores: list[str]) -> Lines:
        (number, record), move = self._listed[self._chosen], self._move
        state, rules = self._states[self._stops[move]], record.rules
        thinking = record.thinking.get(self._stops[move - 1]) if move else None
        if self._viewer is not None and move and self._states[self._stops[move - 1]].player != self._viewer:
            thinking = None
        moved = f"Move {move} of {self._length}: {' '.join(self._names_of(move))}" if move else "Start"
        said = [f"{moved}, playing" if self._is_playing else moved]
        if rules.traits.is_hidden:
            said.append(
                "Everything is shown." if self._viewer is None else f"This is what seat {self._viewer} saw."
            )
        if move:
            before = self._states[self._stops[move - 1]]
            if rules.has_forced_passes and before.player == state.player and not state.is_over:
                said.append(f"{COLORS[state.player].opponent.title()} must pass.")
            if thinking:
                said += wording.thoughts(thinking, " ".join(rules.move_names(before, thinking.line)))
        if state.is_over and (look := Picture.of(state).look):
            said.append(wording.margin_note(rules, state.score, look))
        if self._cannot_go_on:
            said.append("The game is over here. Step back, and then press g.")
        if scores and move < self._length:
            said += [" ", *scores, f"Played next: {self._names_of(move + 1)[0]}", " "]
        else:
            said += scores
        said += [shorten(f"{tag}: {text}", 160) for tag, text in record.tags.items()]
        lines = [
            Text(f"Game {number}: {wording.outcome(record)}", "bold"),
            *(
                player_line(rules.traits, self._shown, *seat, self.terminal)
                for seat in enumerate(record.names)
            ),
            Text(),
            *(safe(text) for text in said if text),
        ]
        if thinking and thinking.reasoning:
            width, height = self.query_one("#details").size
            lines += [Text(), *wrapped(thinking.reasoning, width, height - len(lines) - 1)]
        return lines

    def _moves(self, width: int, height: int) -> Lines:
        """The rows of the game's moves around the current one."""
        if not self._states or not (length := self._length):
            return []
        sample = range(1, min(length, 100) + 1)
        room = max(len(self._names_of(move)[0]) for move in sample) + 1
        in_a_row = max(1, min(20, width // room))
        lines = [Text()]
        for row in window((length - 1) // in_a_row + 1, max(0, self._move - 1) // in_a_row, height - 1):
            moves = range(row * in_a_row + 1, min(length, (row + 1) * in_a_row) + 1)
            lines.append(
                Text(" ").join(
                    safe(self._names_of(m)[0], "reverse" if m == self._move else "") for m in moves
                )
            )
        return lines

    # Keys and the mouse

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "step" and parameters == (_LEAP,) and self._length <= _LEAP:
            return False
        if action == "next_view" and self._states:
            return self._record.rules.traits.is_hidden
        if action == "scores" and self._states:
            return self._record.rules.kind in self._analysts
        return action not in (_LIST_ACTIONS if self._states else _GAME_ACTIONS)

    def action_choose(self, rows: int, pages: int) -> None:
        self._chosen = max(0, min(self._chosen + rows + pages * len(self._rows), len(self._listed) - 1))
        self._redraw()

    def action_open(self) -> None:
        if not self._listed:
            return
        record = self._record
        try:
            states = list(record.rules.states_along(record.set_up, record.moves))
            record.rules.move_names(states[0], record.moves)  # so that drawing them cannot fail
        except (RulesError, IllegalMoveError) as error:
            self.failure = error
            self.exit()
        else:
            self._states, self._stops = states, stops_along(states)
            self.refresh_bindings()
            self._go_to(0)

    def action_next_agent(self) -> None:
        players = list(dict.fromkeys(filter(None, self._record.names if self._listed else ())))
        self._select(Selection(_after(self._selection.agent, [*players, None])))
        self._redraw()

    def action_next_result(self) -> None:
        selection = self._selection
        results = [result for result in RESULTS if selection.agent or result not in ("win", "loss")]
        self._select(replace(selection, result=_after(selection.result, [*results, None])))
        self._redraw()

    def action_step(self, moves: int) -> None:
        self._is_playing = False
        self._go_to(self._move + moves)

    def action_autoplay(self) -> None:
        self._is_playing = not self._is_playing
        is_at_the_end = self._move == self._length
        self._go_to(0 if self._is_playing and is_at_the_end else self._move)

    def action_scores(self) -> None:
        self._shows_scores = not self._shows_scores
        self._redraw()

    def action_next_view(self) -> None:
        self._seat = _after(self._viewer, [*range(self._record.rules.player_count), None])
        self._redraw()

    def action_play_on(self) -> None:
        if self._state.is_over:
            self._cannot_go_on = True
            self._redraw()
        else:
            self.plays_on = self._record, self._stops[self._move]
            self.exit()

    def action_other_game(self, step: int) -> None:
        self._chosen = max(0, min(self._chosen + step, len(self._listed) - 1))
        self.action_open()

    def action_show_list(self) -> None:
        self._states, self._is_playing = [], False
        self._redraw()

    def on_mouse_scroll_down(self) -> None:
        self.simulate_key("down")

    def on_mouse_scroll_up(self) -> None:
        self.simulate_key("up")

    def on_click(self, event: events.Click) -> None:
        rows = self.query_one("#rows")
        row = event.screen_y - rows.region.y - 1  # the first line is the heading
        if self._states and self.query_one("#game").region.contains(*event.screen_offset):
            self.action_step(1)
        elif not self._states and 0 <= row < len(self._rows):
            self._chosen = self._rows[row]
            self.action_open()
