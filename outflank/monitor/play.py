"""The screen on which a person plays."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from queue import SimpleQueue
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import OptionList, Static

from outflank.games.checked_state import RulesError
from outflank.games.terms import outcome_of
from outflank.monitor.base import BoardView, TerminalApp, footer
from outflank.monitor.board import Picture, Place, player_line
from outflank.monitor.human_game import HumanGame, Job, Step
from outflank.monitor.terminal import Terminal
from outflank.views import wording
from outflank.views.text_lines import Lines, joined, safe

# An instant reply would hide what the person's own move did.
_LEAST_REPLY_SECONDS = 0.35
_COMMAND_KEYS = "?yuwsnq"
_COMMANDS = {
    "u": ("undo", "undo"),
    "s": ("save", "save"),
    "n": ("new_game", "start anew"),
    "q": ("quit", "quit"),
}
"""The action and its words, for the keys that work in every game, and so may begin the name of a move."""
_TRANSCRIPT_SHOWN = 150
_ADVICE_WIDTH = 46
_ARROWS = ("left", "right", "up", "down")


class Play(TerminalApp):
    """Shows a `HumanGame`, passes it the person's keys and clicks, and runs its jobs in a thread.

    Moves are chosen on the board, or from a list if some have no cell. They can always be typed by name.
    A player who is alone, and whose moves are named like the arrow keys, makes them with those keys instead.
    If the rules fail, the screen closes and leaves the error in `failure`.
    """

    CSS = (
        TerminalApp.CSS
        + """
    Horizontal { height: 1fr; }
    #status { margin-top: 1; }
    #transcript { max-height: 3; max-width: 60; }
    OptionList { height: 1fr; border: none; padding: 0; background: ansi_default; color: ansi_default; }
    OptionList > .option-list--option-highlighted {
        background: ansi_default; color: ansi_default; text-style: reverse;
    }
    """
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "arrow('left')", "slide", key_display="arrows"),
        *(Binding(key, f"arrow('{key}')", show=False) for key in _ARROWS[1:]),
        Binding("enter,space,y", "accept", "accept", key_display="enter"),
        Binding("backspace", "arrow_back", show=False),
        Binding("enter,space", "move", "move", key_display="enter"),
        Binding("left", "step(0, -1)", show=False),
        Binding("right", "step(0, 1)", show=False),
        Binding("up", "step(-1, 0)", show=False),
        Binding("down", "step(1, 0)", show=False),
        Binding("backspace,escape", "clear", show=False),
        Binding("question_mark", "hint", "hint"),
        Binding("y", "best", "best"),
        Binding("u", "undo", "undo"),
        Binding("w", "warn(True)", "warn:off"),
        Binding("w", "warn(False)", "warn:on"),
        Binding("s", "save", "save"),
        Binding("n", "new_game", "new"),
        Binding("q", "quit", "quit"),
    ]

    def __init__(self, game: HumanGame, terminal: Terminal) -> None:
        super().__init__(terminal)
        self.game = game
        self.failure: RulesError | None = None
        names = {game.state.move_name(move) for move in game.state.legal_moves}
        self._is_by_arrows = not game.opponents and names <= set(_ARROWS)
        self._cursor: Place | None = None
        self._typed = ""
        self._clocks_shown: list[str] = []
        self._listed: Step | None = None
        self._is_busy, self._asks_to_restart = False, False
        self._finished: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield BoardView(self.terminal, _ADVICE_WIDTH) if self._is_by_arrows else BoardView(self.terminal)
            with Vertical(classes="side"):
                yield Static(id="status")
                moves = OptionList()
                moves.can_focus = False  # the screen passes it the arrows
                yield moves
        yield Static(id="transcript")
        yield footer()

    def on_mount(self) -> None:
        self.set_interval(0.03, self._keep_working)
        self._do(lambda: None)

    def _do(self, change: Callable[[], None]) -> None:
        """Make a change, and show the game as it is then."""
        try:
            change()
            while self.game.analyst and self.game.analyst.is_instant and (job := self.game.next_job()):
                job()()
            self._redraw()
        except RulesError as error:
            self.failure = error
            self.exit()

    def _keep_working(self) -> None:
        if not self._finished.empty():
            self._is_busy = False
            self._do(self._finished.get())
        self.game.check_clock()
        if self._clocks() != self._clocks_shown:
            self._do(lambda: None)
        if not (self._is_busy or self.failure) and (job := self.game.next_job()):
            self._is_busy = True
            pause = 0 if self.game.is_my_turn else _LEAST_REPLY_SECONDS
            # A daemon, so that leaving never waits for an agent.
            threading.Thread(target=self._work, args=[job, time.monotonic() + pause], daemon=True).start()
            self._do(lambda: None)

    def _work(self, job: Job, not_before: float) -> None:
        take_in = job()
        time.sleep(max(0, not_before - time.monotonic()))
        self._finished.put(take_in)

    # Drawing

    def _cells_with_moves(self) -> dict[Place, int]:
        look = Picture.of(self.game.shown).look
        return {
            (row, column): cell.move
            for row, cells in enumerate(look.rows if look else ())
            for column, cell in enumerate(cells)
            if cell.move is not None
        }

    def _clocks(self) -> list[str]:
        """As they are shown, and then the status, which a clock can change. Empty in an untimed game."""
        game = self.game
        seats = [game.seat] if game.has_secrets else range(game.rules.player_count)
        left = {game.rules.traits.seat_name(seat): game.time_left(seat) for seat in seats}
        clocks = [f"{name} {wording.clock(seconds)}" for name, seconds in left.items() if seconds is not None]
        return [*clocks, self._status()] if clocks else []

    def _uses_list(self) -> bool:
        """A pass alone needs no list, since it is easily typed."""
        state = self.game.state
        without_a_cell = set(state.legal_moves) - set(self._cells_with_moves().values())
        return bool(without_a_cell) and list(map(state.move_name, without_a_cell)) != ["pass"]

    def _could_begin_a_move(self, text: str) -> bool:
        state = self.game.state
        return any(state.move_name(move).lower().startswith(text) for move in state.legal_moves)

    def _redraw(self) -> None:
        if not self.query(BoardView):  # the screen is being taken down
            return
        game, picture = self.game, Picture.of(self.game.shown)
        if game.is_my_turn and not (self._uses_list() or self._is_by_arrows):
            legal = {
                place: move
                for place, move in self._cells_with_moves().items()
                if move in game.state.legal_moves
            }
            # A hand closes up after each card.
            if self._listed is not game.step and game.rules.traits.is_hidden:
                self._listed, self._cursor = game.step, None
            self._cursor = self._cursor or next(iter(legal), None)
            cells_of = Counter(legal.values())
            scores = game.hints.notes if game.hints else {}
            notes = {place: scores.get(move, "*") for place, move in legal.items() if cells_of[move] == 1}
            is_grid = picture.look and picture.look.grid  # where nearly every crossing is a legal move
            picture = replace(picture, notes={} if is_grid else notes, cursor=self._cursor)
        self.query_one(BoardView).show(picture)
        self.query_one("#status", Static).update(joined(self._side()))
        self.query_one("#transcript", Static).update(safe(self._last_moves()))
        self._redraw_list()

    def _redraw_list(self) -> None:
        moves, state = self.query_one(OptionList), self.game.state
        moves.display = self.game.is_my_turn and self._uses_list() and not self._is_by_arrows
        if moves.display and self._listed is not self.game.step:
            self._listed = self.game.step
            moves.clear_options().add_options([safe(state.move_name(move)) for move in state.legal_moves])
            moves.highlighted = 0

    def _last_moves(self) -> str:
        if self.game.has_secrets:
            return ""
        step, moves = self.game.step, list[int]()
        while step.before and step.move is not None and len(moves) < _TRANSCRIPT_SHOWN:
            moves.insert(0, step.move)
            step = step.before
        return " ".join(self.game.rules.move_names(step.state, moves))[-_TRANSCRIPT_SHOWN:]

    def _side(self) -> Lines:
        game, record = self.game, self.game.record
        if game.opponents:
            traits, shown = game.rules.traits, game.shown
            lines = [
                player_line(traits, shown, seat, name, self.terminal)
                for seat, name in enumerate(record.names)
            ]
        else:
            lines = [] if game.has_secrets else [Text(f"Score {game.state.score:,}", "bold")]
        self._clocks_shown = clocks = self._clocks()
        if clocks:
            lines.append(Text(f"Clocks: {', '.join(clocks[:-1])}"))
        said = [game.message]
        if game.has_missed_a_turn and game.rules.has_forced_passes:
            said.append("You had to pass.")
        if game.hints:
            said += game.hints.lines
            if game.hints.best is not None and not self._is_by_arrows:
                said.append(f"y plays {game.state.move_name(game.hints.best)}.")
        elif game.reply:
            state, choice = game.reply
            line = game.rules.move_names(state, [int(move) for move in choice.line])
            said.append(f"{game.opponents[state.player].name} played {state.move_name(int(choice.move))}")
            said += wording.thoughts(choice, " ".join(line))
        return [*lines, Text(), safe(self._status(), "bold"), *(safe(text) for text in said if text), Text()]

    def _status(self) -> str:
        game, record = self.game, self.game.record
        if self._asks_to_restart:
            return "Press n again to drop this game."
        if game.is_over and not game.opponents:
            return f"The game is over: {wording.outcome(record)}."
        if game.is_over:
            verdict = ("A draw", "You win", "You lose")[outcome_of(record.seat_places() or (), game.seat)]
            return f"{verdict}: {wording.outcome(record)}."
        if self._is_busy or not game.is_my_turn:
            return "Thinking..."
        if self._is_by_arrows:
            return "Your move: press an arrow key."
        if self._typed in _COMMANDS:
            return f"Your move: {self._typed} (or press Enter to {_COMMANDS[self._typed][1]})"
        if self._typed:
            return f"Your move: {self._typed}"
        example = game.state.move_name(game.state.legal_moves[0])
        or_pass = " or pass" if example != "pass" and game.state.move_named("pass") is not None else ""
        return f"Your move: click, or type it, as in {example}{or_pass}."

    # Keys and the mouse

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "warn":
            return self.game.analyst is not None and parameters != (self.game.warns,)
        if action in ("hint", "accept", "best") and self.game.analyst is None:
            return False
        if action in ("arrow", "accept", "arrow_back"):
            return self._is_by_arrows
        return not (self._is_by_arrows and action in ("move", "step", "best"))

    def on_key(self, event: events.Key) -> None:
        """A command whose letter could begin a move's name, such as q in Go, waits for Enter."""
        if event.key != "n" and self._asks_to_restart:
            self._asks_to_restart = False
            self._do(lambda: None)
        character = (event.character or "").strip() if event.is_printable else ""
        if not character or not self.game.is_my_turn or self._asks_to_restart or self._is_by_arrows:
            return
        if self._typed or character not in _COMMAND_KEYS or self._could_begin_a_move(character):
            event.prevent_default()
            self._do(lambda: self._type(character))

    def _type(self, character: str) -> None:
        """The move is made as soon as what was typed can mean nothing else."""
        self._typed += character
        state, typed = self.game.state, self._typed.lower()
        names = [state.move_name(move).lower() for move in state.legal_moves]
        may_go_on = any(name.startswith(typed) and name != typed for name in names)
        if not may_go_on and len(typed) >= min(map(len, names)):
            self._play_typed()

    def _play_typed(self) -> None:
        typed, self._typed = self._typed, ""
        if (move := self.game.state.move_named(typed)) is None:
            self.game.message = f"{typed} is not a legal move."
        else:
            places = [place for place, own in self._cells_with_moves().items() if own == move]
            self._cursor = places[0] if places else self._cursor
            self.game.play(move)

    def _play_at(self, place: Place | None) -> None:
        self._cursor, self._typed = place, ""
        if place and (move := self._cells_with_moves().get(place)) is not None:
            self.game.play(move)

    async def action_move(self) -> None:
        if self._typed in _COMMANDS and self.game.state.move_named(self._typed) is None:
            action, self._typed = _COMMANDS[self._typed][0], ""
            await self.run_action(action)
        elif self._typed:
            self._do(self._play_typed)
        elif self.query_one(OptionList).display:
            self.query_one(OptionList).action_select()
        else:
            self._do(lambda: self._play_at(self._cursor))

    def action_step(self, down: int, right: int) -> None:
        look, moves = Picture.of(self.game.shown).look, self.query_one(OptionList)
        if moves.display and down + right > 0:
            moves.action_cursor_down()
        elif moves.display:
            moves.action_cursor_up()
        elif look and self._cursor:
            row, column = self._cursor
            self._cursor = ((row + down) % len(look.rows), (column + right) % len(look.rows[0]))
        self.action_clear()

    def action_clear(self) -> None:
        self._typed = ""
        self._do(lambda: None)

    def action_hint(self) -> None:
        game = self.game
        if game.analyst and game.analyst.is_instant:
            game.always_hints, game.hints = not game.always_hints, None
            self._do(lambda: None)
        else:
            self._do(lambda: game.ask_for_hints(plays_best=False))

    def action_best(self) -> None:
        self._do(lambda: self.game.ask_for_hints(plays_best=True))

    action_accept = action_best

    def action_arrow(self, name: str) -> None:
        game = self.game
        if (move := game.state.move_named(name)) is None and not game.is_over:
            game.message = f"Nothing can move {name}."
        self._do(lambda: None if move is None else game.play(move))

    def action_arrow_back(self) -> None:
        self.action_undo()

    def action_undo(self) -> None:
        self._do(self.game.undo)

    def action_warn(self, warns: bool) -> None:
        self.game.warns = warns
        self.refresh_bindings()

    def action_save(self) -> None:
        self._do(self.game.save)

    def action_new_game(self) -> None:
        self._asks_to_restart = self.game.is_under_way and not self._asks_to_restart
        self._do((lambda: None) if self._asks_to_restart else self.game.restart)

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self._do(lambda: self._play_at(event.place))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self._listed is self.game.step:
            self._do(lambda: self.game.play(self.game.state.legal_moves[event.option_index]))
