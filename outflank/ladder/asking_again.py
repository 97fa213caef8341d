"""Asking an agent again for a move of a stored game, where a debugger can follow it."""

import copy
import pdb
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from msgspec import structs

from outflank.agents.spec import Spec
from outflank.event.entrants import spec_of, time_control_of
from outflank.event.schedule import Schedule
from outflank.event.settings import Settings, changed, stored_settings
from outflank.event.submissions.file_store import temporary_store
from outflank.execution.console import Console
from outflank.execution.debugging import DebuggedAgent, open_debug_executor
from outflank.games.checked_state import CheckedState
from outflank.games.clock import TimeControl
from outflank.games.rules import Rules
from outflank.games.terms import last_seat
from outflank.games.wire import AnyTurnRow
from outflank.ladder.copies import fetch_copies
from outflank.ladder.relocation import follow_move
from outflank.protocol.messages import Delay, Explained, Fault, Moves, NewGame, Start, Turns
from outflank.reports.games import piece_of, stored_game
from outflank.results.game import PlayedGame
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError
from outflank.support.failures import their_traceback, traceback_of
from outflank.support.text import duration


def ask_again(
    event: StoredEvent,
    number: int | None,
    instead: Spec | None,
    console: Console,
    *,
    is_whole_game: bool,
    sandbox: bool | None,
) -> bool:
    """Whether the agent that gave the game up now has a legal move there. `number` None is the first such game."""
    if number is None and not (forfeits := [f for f in event.games.forfeits() if f.termination.is_forfeit]):
        raise OutflankError(f"no game of event {event.id} was forfeited; `outflank events` lists the others")
    game = stored_game(event, forfeits[0].game if number is None else number)
    if not (evidence := game.played.evidence):
        raise OutflankError(
            f"game {game.number} was played to its end, so no agent failed in it. `outflank replay` steps through it"
        )
    event.trust_rules()
    entrants, seat = copy.deepcopy(event.entrants()), last_seat(game.played.places)
    stored = follow_move(entrants, stored_settings(event.settings), event.database.path, console.say)
    settings = _for_debugging(stored, sandbox)
    entrant = entrants[game.players[seat]]
    spec, clock = instead or spec_of(entrant), time_control_of(spec_of(entrant), settings)
    pairing = next(p for p in event.pairings() if p.first_game <= game.number < p.first_game + p.games)
    names = [entrants[player].name for player in game.players]
    seed = Schedule.of_event(event, stored).game(pairing, game.number).seeds[seat]
    start = NewGame.of(event.rules, game.number, names, seat, seed, game.played.set_up, clock.increment)
    with ExitStack() as stack:
        store, logs = (
            stack.enter_context(temporary_store()),
            stack.enter_context(tempfile.TemporaryDirectory()),
        )
        fetch_copies(event, [entrant], store)
        executor = stack.enter_context(
            open_debug_executor(
                settings, event.rules, Path(logs), console, set_up=game.played.set_up is not None, store=store
            )
        )
        executor.enter({entrant.number: spec})
        console.say(f"In game {game.number} of event {event.id}, {entrant.name} failed: {evidence.reason}")
        try:
            agent = executor.load(entrant.number, _examine)
        except OutflankError as error:
            raise OutflankError(f"{spec.name} cannot start: {error}") from None
        has_history = (
            is_whole_game or not spec.takes_openings
        )  # a bot that keeps its own board needs every turn
        turns = list(_turns(event.rules, game.played, start, clock, has_history=has_history))
        try:
            return _ask(agent, event.rules, start, turns, console)
        except KeyboardInterrupt as interrupt:
            if not interrupt.__suppress_context__:  # Ctrl-C, and not the debugger's `quit`
                console.say(traceback_of(interrupt))
                _examine(interrupt)
            raise


def _for_debugging(stored: Settings, sandbox: bool | None) -> Settings:
    usual = Settings(port=0)
    running = {key: getattr(usual, key) for key in ("cluster", "trace", "host", "port", "key", "allow")}
    return changed(structs.replace(stored, **running, debug=True), {"sandbox": sandbox})


def _turns(
    rules: Rules, played: PlayedGame, start: NewGame, clock: TimeControl, *, has_history: bool
) -> Iterator[tuple[CheckedState, AnyTurnRow]]:
    """The last position if it was the agent's turn there, and with `has_history` each earlier turn too."""
    told, made, seat, moves = 0, 0, start.own_seat, rules.wire.new_history()
    for ply, state in enumerate(rules.states_along(played.set_up, played.moves)):
        is_wanted = ply == len(played.moves) or (has_history and ply >= played.opening)
        if is_wanted and state.player == seat and not state.is_over:
            row = rules.wire.turn_row(start.game, state, moves, told, made)
            row.time_allowed, row.clock, row.opponent_clock = (
                clock.move_time or clock.base,
                clock.base,
                clock.base,
            )
            told = ply
            yield rules.state_of(rules.wire.given_to_the_mover(state)), row
        made += state.player == seat
        moves.extend(played.moves[ply : ply + 1])


def _ask(
    agent: DebuggedAgent,
    rules: Rules,
    start: NewGame,
    turns: list[tuple[CheckedState, AnyTurnRow]],
    console: Console,
) -> bool:
    if faults := [answer for answer in agent.answers(Start([start])) if isinstance(answer, Fault | Delay)]:
        console.say(f"It fails as the game starts: {faults[0].reason}")
        return False
    if not turns:
        console.say("It was not to move when it failed. With --whole-game it is asked for its earlier moves.")
    for state, row in turns:
        side = (
            f", as {rules.traits.seat_name(start.own_seat)}{piece_of(state, start.own_seat)}"
            if rules.player_count > 1
            else ""
        )
        if row is turns[-1][1]:
            legal = " ".join(map(state.move_name, state.legal_moves))
            console.say(f"Asking it again{side}:\n{state.diagram()}\nLegal moves: {legal}")
        began = time.perf_counter()
        *remarks, answer = agent.answers(Turns([row]))
        seconds = time.perf_counter() - began
        for remark in remarks:
            if isinstance(remark, Explained) and remark.explanation.reasoning:
                console.say(f"It wrote:\n{remark.explanation.reasoning}")
        if isinstance(answer, Delay):
            raise OutflankError(f"it is unavailable: {answer.reason}")
        if isinstance(answer, Fault):
            console.say(f"It fails at move {row.ply + 1}: {answer.reason}")
            return False
        assert isinstance(answer, Moves)
        if (move := answer.moves[0].move) not in state.legal_moves:
            console.say(f"It plays {rules.illegal_move_name(move)}, which {rules.why_illegal(state, move)}.")
            return False
        times = duration(seconds) + (f", and had {duration(row.time_allowed)}" if row.time_allowed else "")
        console.say(
            f"At move {row.ply + 1} it plays {state.move_name(move)}, which is legal. It took {times}."
        )
    if len(turns) == 1:
        console.say("If the fault depends on earlier turns or on turn.rng, add --whole-game.")
    return True


def _examine(error: BaseException) -> None:
    """Opens Python's debugger on the agent's line that failed, if someone is there to type."""
    if sys.stdin and sys.stdin.isatty() and (traceback := their_traceback(error)):
        print("This is Python's debugger: `p NAME` prints a value, `up` goes to the caller, and `q` leaves.")
        pdb.post_mortem(traceback)
