"""Knockout: a bracket seeded in entry order. A tie goes to the disc margin, and then to the higher seed."""

from outflank.ladder.formats.history import History, Meeting, Played


def _winner(met: Played) -> int:
    if met.second is None:
        return met.first
    return met.first if (met.lead, met.discs, met.second - met.first) > (0, 0, 0) else met.second


def _bracket(players: list[int]) -> list[int | None]:
    """The best seeds get the byes, and meet each other last."""
    seeds = [0]
    while len(seeds) < len(players):
        seeds = [placed for seed in seeds for placed in (seed, 2 * len(seeds) - 1 - seed)]
    return [players[seed] if seed < len(players) else None for seed in seeds]


def next_round(history: History, players: list[int]) -> list[Meeting]:
    slots = _bracket(players)
    if history.rounds:
        last = [met for met in history.meetings if met.round == history.rounds]
        slots = [_survivor(met, players) for met in last]
    meetings: list[Meeting] = []
    for pair in zip(slots[::2], slots[1::2], strict=False):
        if present := sorted(player for player in pair if player is not None):
            meetings.append((present[0], present[1] if len(present) == 2 else None))
    return meetings


def _survivor(met: Played, players: list[int]) -> int | None:
    """A withdrawn agent gives way to its opponent."""
    return next((player for player in (_winner(met), met.first, met.second) if player in players), None)


def rounds_won(history: History, players: list[int], *, last_is_played: bool) -> dict[int, int]:
    """Best first."""
    won = dict.fromkeys(players, 0)
    for met in history.meetings:
        if (last_is_played or met.round < history.rounds) and (
            survivor := _survivor(met, players)
        ) is not None:
            won[survivor] = met.round
    return dict(sorted(won.items(), key=lambda item: -item[1]))
