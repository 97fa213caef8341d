"""Knockout: a bracket seeded in entry order. A tie goes to the disc margin, and then to the higher seed."""

from itertools import groupby

from outflank.event.formats.history import History, Meeting, Played


def _has_won(met: Played) -> bool:
    """Whether its first agent has."""
    if met.second is not None and met.points == 0.5:
        return met.discs > 0 or (met.discs == 0 and met.first < met.second)
    return met.points == 1


def unbeaten(history: History, players: list[int]) -> list[int]:
    """Those who have won their last pairing, or are still playing it."""
    in_order = sorted(history.seen_by_each(), key=lambda met: met.round)
    last = {met.first: met for met in in_order}
    return [
        player for player in players if player not in last or last[player].is_open or _has_won(last[player])
    ]


def _first_round(players: list[int]) -> list[Meeting]:
    """The best seeds get the byes, and meet each other last."""
    seeds = [0]
    while len(seeds) < len(players):
        seeds = [placed for seed in seeds for placed in (seed, 2 * len(seeds) - 1 - seed)]
    return [
        (players[better], players[worse] if worse < len(players) else None)
        for better, worse in zip(seeds[::2], seeds[1::2], strict=True)
    ]


def next_round(history: History, players: list[int]) -> list[Meeting]:
    """Everyone keeps their place in the bracket. Whoever finds the neighbouring branch empty has a bye."""
    if len(left := unbeaten(history, players)) < 2:
        return []
    if not history.rounds:
        return _first_round(left)
    first_round = [met for met in history.meetings if met.round == 1]
    place = {player: at for at, met in enumerate(first_round) for player in (met.first, met.second)}
    meetings: list[Meeting] = []
    for _, branch in groupby(
        sorted(left, key=place.__getitem__), lambda player: place[player] >> history.rounds
    ):
        # A branch holds more than two only in an event whose earlier rounds passed someone over.
        seeded = sorted(branch)
        meetings += [(seeded.pop(0), None)] if len(seeded) % 2 else []
        meetings += zip(seeded[::2], seeded[1::2], strict=True)
    return meetings


def pairings_to_come(history: History, players: list[int]) -> int:
    """After the rounds so far. Each puts one agent out."""
    return max(0, len(unbeaten(history, players)) - 1 - sum(met.is_open for met in history.meetings))


def rounds_won(history: History, players: list[int]) -> dict[int, int]:
    """The last round that each has won, by play, bye or walkover."""
    won = dict.fromkeys(players, 0)
    for met in filter(_has_won, history.seen_by_each()):
        won[met.first] = max(won[met.first], met.round)
    return won
