"""Rounds and brackets as plain text, for the monitor and for reports."""

from collections.abc import Sequence
from typing import TypeAlias

from outflank.protocol.messages import RoundPairing
from outflank.support.tables import table
from outflank.support.text import shorten
from outflank.views.text_lines import fit, fit_name

Bracket: TypeAlias = list[list[list[RoundPairing]]]
"""For each round up to the final, its places from the top. A place is empty until its pairing is known."""

_LAST_ROUNDS = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}
_MOST_ROUNDS = 12
_LINES_FOR_A_PAIRING = 3
_SCORE_WIDTH, _LINK_WIDTH = 7, 5


def result_of(pairing: RoundPairing) -> str:
    """The wins, draws and losses of its first agent."""
    return "" if pairing.opponent is None else f"{pairing.wins}-{pairing.draws}-{pairing.losses}"


def decision_of(pairing: RoundPairing) -> str:
    winner = pairing.winner
    return {
        None: "not finished",
        "bye": f"{winner} has a bye, which counts as a win",
        "games": f"{winner} won" if winner else "a tie",
        "walkover": f"{winner} won, because the other withdrew" if winner else "both withdrew",
        "margin": f"a tie; {winner} won on total margin, by {abs(pairing.margin):g}",
        "seed": f"a tie, in total margin too; {winner} won as the higher seed",
    }[pairing.decided_by]


def sides_of(pairing: RoundPairing) -> list[tuple[str, str]]:
    """Each agent's name and the points of its games."""
    if pairing.opponent is None:
        return [(pairing.agent, "bye")]
    half = pairing.draws / 2
    return [(pairing.agent, f"{pairing.wins + half:g}"), (pairing.opponent, f"{pairing.losses + half:g}")]


def rounds_table(pairings: Sequence[RoundPairing], name_width: int = 64) -> str:
    rows = [
        [
            str(pairing.round),
            shorten(pairing.agent, name_width),
            shorten(pairing.opponent or "-", name_width),
            result_of(pairing),
            decision_of(pairing),
        ]
        for pairing in pairings
    ]
    return table(["Round", "Agent", "Opponent", "W-D-L", "Outcome"], rows, left={1, 2, 4})


def bracket_of(pairings: Sequence[RoundPairing]) -> Bracket:
    """It begins with the earliest round among `pairings`."""
    if not pairings:
        return []
    first = min(pairing.round for pairing in pairings)
    depth = max(pairing.round - first + pairing.place.bit_length() for pairing in pairings)
    if depth > _MOST_ROUNDS:  # no event has so many, but a server could say so
        return []
    bracket: Bracket = [[[] for _ in range(2 ** (depth - at))] for at in range(depth + 1)]
    for pairing in pairings:
        bracket[pairing.round - first][pairing.place].append(pairing)
    return bracket


def champion_of(bracket: Bracket) -> str | None:
    return next((final.winner for final in bracket[-1][0]), None) if bracket else None


def round_name(bracket: Bracket, column: int) -> str:
    places = len(bracket[column])
    return _LAST_ROUNDS.get(places, f"Last {2 * places}")


def bracket_text(pairings: Sequence[RoundPairing], width: int) -> str:
    """As many of the last rounds as fit the width. A star marks each winner."""
    bracket = bracket_of(pairings)
    longest = max((len(name) for pairing in pairings for name, _ in sides_of(pairing)), default=0)
    name_width = max(12, min(longest, width // max(1, len(bracket)) - _SCORE_WIDTH - _LINK_WIDTH))
    column_width = name_width + _SCORE_WIDTH
    bracket = bracket[-max(1, (width + _LINK_WIDTH) // (column_width + _LINK_WIDTH)) :]
    columns = []
    for at, places in enumerate(bracket):
        height = _LINES_FOR_A_PAIRING << at
        lines = [line for place in places for line in _place_lines(place, height, name_width)]
        columns.append([fit(line, column_width) for line in [round_name(bracket, at), *lines]])
        if len(places) > 1:
            columns.append([" " * _LINK_WIDTH, *_links(height) * (len(places) // 2)])
    return "\n".join("".join(row).rstrip() for row in zip(*columns, strict=True)).rstrip()


def _top_of(height: int) -> int:
    """The line of a place on which its pairing begins."""
    return (height - 2) // 2


def _place_lines(place: list[RoundPairing], height: int, name_width: int) -> list[str]:
    lines = [
        f"{fit_name(name, name_width)} {points:>4} {'*' if name == pairing.winner else ''}"
        for pairing in place
        for name, points in sides_of(pairing)
    ]
    return ([""] * _top_of(height) + (lines or ["?", "?"]) + [""] * height)[:height]


def _links(height: int) -> list[str]:
    """They join two places of this height to the one that follows them."""
    upper, lower = _top_of(height), height + _top_of(height)
    lines = ["  |  " if upper < line < lower else "     " for line in range(2 * height)]
    lines[upper] = lines[lower] = " -+  "
    lines[_top_of(2 * height)] = "  +- "
    return lines
