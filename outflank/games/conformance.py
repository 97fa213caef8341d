"""The conformance suite: what every game must do, tried along seeded random games.

`outflank check --rules` runs it on a user's game, and the tests run it on every game that comes with Outflank.
"""

import io
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from random import Random

import msgspec

from outflank.games.checked_state import MOST_MOVES, CheckedState, RulesError
from outflank.games.finding import Finding
from outflank.games.hidden import view_of
from outflank.games.leaks import look_for_leaks
from outflank.games.look import shape_problem
from outflank.games.random_play import RandomGame, random_move
from outflank.games.records import jsonl
from outflank.games.records.files import new_record
from outflank.games.records.record import Notes
from outflank.games.rules import Rules
from outflank.games.state import State
from outflank.support.text import counted, shorten

GAMES = 200
_ENOUGH_MOVES, _ENOUGH_SECONDS = 5000, 1.0
_BRIEF_GAMES, _BRIEF_MOVES, _BRIEF_SECONDS = 2, 200, 0.5
_OTHER_MOVES_TRIED = 2


def _require(condition: object, problem: str, state: CheckedState) -> None:
    if not condition:
        raise RulesError(f"{problem}, in this position:\n{state.diagram()}")


def _snapshot(rules: Rules, state: CheckedState) -> tuple[object, ...]:
    """Read anew from the game's own object, in case that was changed in place."""
    fresh = rules.state_of(rules.position_of(state))
    text = str(fresh)
    return fresh.player, set(fresh.legal_moves), None if _is_default_text(text) else text


def _is_default_text(text: str) -> bool:
    return " object at 0x" in text


def _random_game(rules: Rules, rng: Random, longest: int) -> RandomGame:
    """Checks what must hold before anything else can be trusted: that playing changes no state."""
    game = RandomGame([], [rules.new_start()])
    while not (state := game.states[-1]).is_over and len(game.moves) < longest:
        _require(len(set(state.legal_moves)) == len(state.legal_moves), "a legal move is listed twice", state)
        before, move = _snapshot(rules, state), random_move(state, rng)
        game.moves.append(move)
        game.states.append(state.play(move))
        _require(
            _snapshot(rules, state) == before, f"play({move}) changed the state that it was called on", state
        )
    return game


def _check_scores(rules: Rules, game: RandomGame) -> None:
    """Reading a score checks it. With one player it is needed at any time, since a forfeit keeps it."""
    for state in game.states:
        if state.is_over or rules.player_count == 1:
            _ = state.score


def _check_repeatable(rules: Rules, game: RandomGame) -> None:
    again = rules.new_start()
    for number, state in enumerate(game.states):
        is_same = _snapshot(rules, again) == _snapshot(rules, state)
        _require(is_same, "the same moves led to two different positions", state)
        if number < len(game.moves):
            again = again.play(game.moves[number])
    is_same = not again.is_over or again.seat_scores() == game.states[-1].seat_scores()
    _require(is_same, "the same game had two scores", again)


def _check_other_moves(rules: Rules, game: RandomGame) -> None:
    """Also checks `advance`, which a built-in game may do its own way."""
    rng = Random(len(game.moves))
    plays = [
        (state, rng.choice(state.legal_moves))
        for state in game.states[:-1]
        for _ in range(_OTHER_MOVES_TRIED)
    ]
    for (state, move), after in zip(plays, rules.advance(plays), strict=True):
        is_same = after is not None and _snapshot(rules, after) == _snapshot(rules, state.play(move))
        _require(is_same, f"playing {move} twice gave two different positions", state)
    open_states = [(state.is_over and state.resumed()) or state for state in game.states]
    illegal = [(state, max(state.legal_moves, default=0) + 1) for state in open_states]
    for (state, move), after in zip(illegal, rules.advance(illegal), strict=True):
        _require(after is None, f"the illegal move {move} was accepted", state)


def _check_views(rules: Rules, game: RandomGame) -> None:
    """Reading a view checks it."""
    for state, seat in product(game.states, range(rules.player_count)):
        view_of(state, seat)


def _check_names(rules: Rules, game: RandomGame) -> None:
    for state, move in zip(game.states, game.moves, strict=False):
        names = [state.move_name(legal) for legal in state.legal_moves]
        if state.player != State.CHANCE:
            _require(
                len(set(names)) == len(names),
                f"two moves share a name: {shorten(' '.join(names), 200)}",
                state,
            )
            read = rules.wire.read_move(state.move_name(move), rules.wire.given_to_the_mover(state))
            _require(read == move, f"the name of the move {move} is read as {read}", state)


def _check_look(rules: Rules, game: RandomGame) -> None:
    for state in game.states:
        look = state.look
        _require(look is None or not shape_problem(look), "its look has the wrong shape", state)
        for seat in (None, *range(rules.player_count)):
            rules.shown_to(seat, state)


def _check_text(rules: Rules, game: RandomGame) -> None:
    for state in game.states:
        _require(not _is_default_text(str(state)), "a state does not print as its position", state)


def _check_messages(rules: Rules, game: RandomGame) -> None:
    """Each agent's copy must arrive at the referee's positions, or at its view of them, from its rows alone."""
    wire, told = rules.wire, [0] * rules.player_count
    copies = [wire.copy_type(rules, wire.start_text(None), seat) for seat in range(rules.player_count)]
    for ply, state in enumerate(game.states[:-1]):
        if state.player != State.CHANCE:
            sent = wire.turn_row(1, state, rules.wire.new_history(game.moves[:ply]), told[state.player], 0)
            row: object = msgspec.msgpack.decode(msgspec.msgpack.encode(sent), type=wire.row_type)
            position, legal_moves, _ = copies[state.player].follow(row)
            told[state.player] = ply
            if rules.traits.is_hidden:
                is_same = str(position) == str(view_of(state, state.player))
            else:
                is_same = _snapshot(rules, rules.state_of(position)) == _snapshot(rules, state)
            _require(
                is_same and legal_moves == list(state.legal_moves),
                "an agent would see another position",
                state,
            )


def _check_records(rules: Rules, game: RandomGame) -> None:
    last, stream = game.states[-1], io.BytesIO()
    _require(
        list(rules.moves_of(rules.transcript(game.moves))) == game.moves, "its transcript is misread", last
    )
    jsonl.write([new_record(rules, None, game.moves)], stream, Notes())
    written = json.loads(stream.getvalue())["moves"]
    moves = rules.moves_of(written) if isinstance(written, str) else written
    _require(
        _snapshot(rules, rules.state_after(None, moves)) == _snapshot(rules, last),
        "its record is misread",
        last,
    )


@dataclass(frozen=True)
class _Trial:
    name: str
    check: Callable[[Rules, RandomGame], None]
    remark: str
    advice: str = ""
    stops_an_event: bool = True
    """Whether an event could not be trusted without it."""
    needs_views: bool = False


_USE_CHANCE = "Let the referee draw anything random: give that position the player State.CHANCE."
_TRIALS = (
    _Trial("scores", _check_scores, "each is a number"),
    _Trial("repeatability", _check_repeatable, "the same moves give the same game", _USE_CHANCE),
    _Trial("other moves", _check_other_moves, "legal ones can be played, and illegal ones are refused"),
    _Trial("views", _check_views, "each is plain data", needs_views=True),
    _Trial("move names", _check_names, "each names one move"),
    _Trial(
        "text",
        _check_text,
        "each position prints",
        "Make the class a dataclass, or give it a __str__.",
        False,
    ),
    _Trial("look", _check_look, "each position can be shown"),
    _Trial("messages", _check_messages, "agents see what the referee sees"),
    _Trial("records", _check_records, "games can be written and read back"),
)


def _trials_of(rules: Rules) -> list[_Trial]:
    return [trial for trial in _TRIALS if rules.traits.is_hidden or not trial.needs_views]


def check_rules(rules: Rules, games: int = GAMES) -> Iterator[Finding]:
    """Stops at the first failure. Long or slow games are tried less often."""
    players = counted(rules.player_count, "player")
    yield Finding("start-up", True, f"it loads, for {players}")
    try:
        played = _whole_games(rules, games)
    except RulesError as error:
        yield _failure("random games", error, "")
        return
    yield Finding("random games", True, _summary(rules, played))
    for trial in _trials_of(rules):
        try:
            for game in played:
                trial.check(rules, game)
        except RulesError as error:
            yield _failure(trial.name, error, trial.advice)
            return
        yield Finding(trial.name, True, trial.remark)
    if rules.traits.is_hidden:
        try:
            yield look_for_leaks(rules, played)
        except RulesError as error:
            yield _failure("secrets", error, "")
    elif rules.is_plugin and rules.player_count > 1:
        yield Finding(
            "secrets", True, "it has no method view(player), so every agent sees the whole position"
        )


def _check_ends(rules: Rules, rng: Random) -> None:
    """Keeps no states, since an endless game could fill the memory with them."""
    state = rules.new_start()
    for _ in range(MOST_MOVES):
        if state.is_over:
            return
        state = state.play(random_move(state, rng))
    _require(state.is_over, f"a game did not end within {MOST_MOVES:,} moves", state)


def _whole_games(rules: Rules, most: int) -> list[RandomGame]:
    games: list[RandomGame] = []
    moves, deadline = 0, time.process_time() + _ENOUGH_SECONDS
    while len(games) < most and moves < _ENOUGH_MOVES and (len(games) < 2 or time.process_time() < deadline):
        _check_ends(rules, Random(len(games)))
        games.append(_random_game(rules, Random(len(games)), MOST_MOVES))
        moves += len(games[-1].moves)
    return games


def _summary(rules: Rules, games: list[RandomGame]) -> str:
    lengths = sorted(len(game.moves) for game in games)
    return f"{counted(len(games), 'game')} ended, after {lengths[0]:,} to {lengths[-1]:,} moves"


def _failure(trial: str, error: RulesError, advice: str) -> Finding:
    remark, _, position = str(error).partition("\n")
    return Finding(trial, False, remark, "\n".join(filter(None, [position, advice])))


def check_briefly(rules: Rules) -> None:
    """Before an event: raises `RulesError` for the faults that a moment is enough to find."""
    rng, deadline = Random(0), time.monotonic() + _BRIEF_SECONDS
    for _ in range(_BRIEF_GAMES):
        game = _random_game(rules, rng, _BRIEF_MOVES)
        for trial in _trials_of(rules):
            if trial.stops_an_event and time.monotonic() < deadline:
                trial.check(rules, game)
