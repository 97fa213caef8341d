"""Knockout: a bracket seeded in entry order. A tie goes to the disc margin, and then to the higher seed."""

from collections.abc import Collection
from itertools import groupby

from outflank.event.formats.format import Meeting, numbered, players_of
from outflank.event.formats.rounds import ByRounds, History, Played
from outflank.event.settings import Settings
from outflank.protocol.messages import DecidedBy
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, Pairing


class Knockout(ByRounds):
    """Whoever loses a pairing is out. An agent's points are the rounds that it has won."""

    name = "knockout"
    has_bracket = True
    points_heading = "Rounds"
    legend = ("Rounds counts those that an agent has won, by play or by a bye.",)

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        return numbered(next_round(History.of(event), players_of(event)), event.pairings(), settings.games)

    def games_to_come(self, event: StoredEvent, settings: Settings) -> int:
        """Each pairing puts one agent out."""
        history = History.of(event)
        still_open = sum(met.is_open for met in history.meetings)
        return max(0, len(unbeaten(history, players_of(event))) - 1 - still_open) * settings.games

    def ranking(self, history: History, entrants: list[Entrant], order: list[int]) -> dict[int, float]:
        won = dict.fromkeys((entrant.number for entrant in entrants), 0)
        for met in filter(has_won, history.seen_by_each()):
            won[met.first] = max(won[met.first], met.round)
        still_in = unbeaten(history, [number for number in order if entrants[number].status == "active"])
        return {number: won[number] for number in sorted(order, key=lambda n: (n not in still_in, -won[n]))}

    def places(self, history: History) -> list[int]:
        in_bracket = first_places(history)
        return [in_bracket.get(met.first, 0) >> (met.round - 1) for met in history.meetings]

    def decision(self, met: Played) -> tuple[int | None, DecidedBy | None]:
        if met.points != 0.5:
            return super().decision(met)
        return met.first if has_won(met) else met.second, "margin" if met.discs else "seed"


def has_won(met: Played) -> bool:
    """Whether the pairing's first agent has won it."""
    if met.second is not None and met.points == 0.5:
        return met.discs > 0 or (met.discs == 0 and met.first < met.second)
    return met.points == 1


def unbeaten(history: History, players: list[int]) -> list[int]:
    """Those who have won their last pairing, or are still playing it."""
    in_order = sorted(history.seen_by_each(), key=lambda met: met.round)
    last = {met.first: met for met in in_order}
    return [
        player for player in players if player not in last or last[player].is_open or has_won(last[player])
    ]


def _first_round(players: list[int]) -> list[Meeting]:
    """The best seeds get the byes, and meet each other last."""
    seeds = [0]
    while len(seeds) < len(players):
        # The bracket doubles: each seed gets an opponent from the other end of the new list.
        worst = 2 * len(seeds) - 1
        doubled = []
        for seed in seeds:
            doubled += [seed, worst - seed]
        seeds = doubled
    return [
        (players[better], players[worse] if worse < len(players) else None)
        for better, worse in zip(seeds[::2], seeds[1::2], strict=True)
    ]


def first_places(history: History) -> dict[int | None, int]:
    """Each player's pairing in the first round, counted from the top of the bracket."""
    first_round = [met for met in history.meetings if met.round == 1]
    return {player: at for at, met in enumerate(first_round) for player in (met.first, met.second)}


def next_round(history: History, players: list[int]) -> list[Meeting]:
    """Everyone keeps their place in the bracket. Whoever finds the neighbouring branch empty has a bye."""
    left = unbeaten(history, players)
    if len(left) < 2:
        return []
    if not history.rounds:
        return _first_round(left)
    place = first_places(history)
    meetings: list[Meeting] = []
    in_order = sorted(left, key=lambda player: place[player])
    # With each round, a branch spans twice as many of the first round's pairings.
    for _, branch in groupby(in_order, lambda player: place[player] // 2**history.rounds):
        # A branch holds more than two only in an event whose earlier rounds passed someone over.
        seeded = sorted(branch)
        if len(seeded) % 2:
            meetings.append((seeded.pop(0), None))
        meetings += zip(seeded[::2], seeded[1::2], strict=True)
    return meetings
