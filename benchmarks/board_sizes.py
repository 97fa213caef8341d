"""Moves a second under the referee on a larger board, beside those on 8x8, between two random agents."""

from functools import partial

from benchmarks.measure import alternating, arguments, bots, run, scratch

options = arguments(__doc__, size=10, games=1000, rounds=5)


def moves_a_second(size):
    """Without openings, nearly every game fills the board."""
    with scratch():
        seconds = run(bots(options.games, "--rules", f"reversi:size={size}", "--openings", "none")).seconds
    return options.games * (size * size - 4) / seconds


print(alternating(partial(moves_a_second, options.size), partial(moves_a_second, 8), options.rounds))
