"""Loading a game in a new process, as each agent will, to see that it is the same game there.

Rules can differ from process to process while they seem right in any one: through a random number drawn as the file
loads, the order of a set of strings, or a data file that is not sent along.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import msgspec
from msgspec import structs

from outflank.execution.processes.orders import child_environment, python_module
from outflank.games.checked_state import RulesError
from outflank.games.hidden import view_of
from outflank.games.random_play import random_line
from outflank.games.registry import rules_for
from outflank.games.rules import Rules
from outflank.games.spec import RulesSpec
from outflank.support.text import exit_reason

_GAMES, _LONGEST_GAME = 3, 200
# A number that is drawn as the file loads may come out the same by luck, so the file is loaded again and again.
_MOST_LOADS, _RELOAD_SECONDS = 20, 0.3


class _Trial(msgspec.Struct):
    spec: RulesSpec
    games: list[list[int]]
    expected: list[list[str]]


def _observed(rules: Rules, moves: list[int]) -> list[str]:
    """All that decides a game, at each of its positions."""
    seen, state = [], rules.start
    for move in moves:
        seen.append(f"{state.player} {sorted(state.legal_moves)}")
        if rules.traits.is_hidden and state.player != state.CHANCE:
            seen.append(str(view_of(state, state.player)))
        if move not in state.legal_moves:
            return seen
        seen.append(state.move_name(move))
        state = state.play(move)
    return [*seen, str(state.seat_scores()) if state.is_over else ""]


def check_in_a_new_process(rules: Rules) -> None:
    """Raises `RulesError` if the game cannot be loaded there, or plays differently."""
    rng = Random(0)
    games = [random_line(rules.start, _LONGEST_GAME, rng)[0] for _ in range(_GAMES)]
    trial = _Trial(rules.spec, games, [_observed(rules, moves) for moves in games])
    with tempfile.TemporaryDirectory(prefix="outflank-rules-") as empty_folder:
        done = subprocess.run(
            python_module(__name__),
            input=msgspec.msgpack.encode(trial),
            env=child_environment() | {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8:backslashreplace"},
            cwd=empty_folder,
            capture_output=True,
            check=False,
        )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()
        raise RulesError(
            said[-1] if said else f"a process that loaded the game {exit_reason(done.returncode)}"
        )


def _problem(trial: _Trial) -> str | None:
    spec, deadline = trial.spec, time.process_time() + _RELOAD_SECONDS
    for load in range(_MOST_LOADS if spec.is_file else 1):
        if spec.is_file:  # a new path makes it a new module, with nothing beside it
            spec = structs.replace(spec, target=str(Path(str(load), spec.name).absolute()))
        try:
            observed = [_observed(rules_for(spec), moves) for moves in trial.games]
        except RulesError as error:
            return f"{error}. This was in a new process, which has the game's own file and no other"
        if observed != trial.expected:
            return (
                f"{spec.name} is a different game each time that it is loaded. It must draw no random number, and "
                "must not depend on the order of a set"
            )
        if time.process_time() > deadline:
            break
    return None


if __name__ == "__main__":
    sys.exit(_problem(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=_Trial)))
