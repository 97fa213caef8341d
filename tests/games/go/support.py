from random import Random

from outflank.games.registry import open_rules
from outflank.support import system
from tests.support import program

GNU_GO = [
    program("gnugo") or "gnugo",
    "--mode",
    "gtp",
    "--level",
    "1",
    "--chinese-rules",
    "--positional-superko",
]
GNU_GO_AGENT = f"gnugo=gtp:{system.join_command(GNU_GO)}"


def after(names, rules="go:size=5", start=None):
    state = open_rules(rules).set_up(start) if start else open_rules(rules).start
    for name in names.split():
        move = state.move_named(name)
        assert move is not None, name
        state = state.play(move)
    return state


def random_states(size, seed, fills_eyes=False):
    """Every position of one game."""
    rng, states = Random(seed), [open_rules(f"go:size={size}").start]
    while not (state := states[-1]).is_over:
        moves = state.legal_moves[:-1] or state.legal_moves if fills_eyes else state.sensible_moves()
        states.append(state.play(rng.choice(moves)))
    return states
