"""Who meets whom. Each format is a function of the stored event, which is why all of them resume."""

from collections.abc import Collection, Iterable, Mapping
from itertools import combinations, product

from outflank.event.entrants import active, baselines_among, newest_version
from outflank.event.formats import adaptive, knockout, swiss, tuning
from outflank.event.formats.history import History, Meeting
from outflank.event.schedule import PendingPairing, still_pending
from outflank.event.settings import Settings
from outflank.store.event import StoredEvent
from outflank.store.rows import Pairing

BY_ROUNDS = ("swiss", "knockout", "adaptive")


def next_pairings(event: StoredEvent, settings: Settings, absent: Collection[int] = ()) -> list[Pairing]:
    """What to schedule once everything so far is played. Nothing means that the event is over."""
    pairings, entrants = event.pairings(), event.entrants()
    players = [entrant.number for entrant in active(entrants)]
    meetings: Iterable[Meeting] = []
    if event.player_count == 1:
        return _alone(players, pairings, settings.games)
    if settings.format == "swiss":
        meetings = swiss.next_round(History.of(event), players, settings.rounds)
    elif settings.format == "knockout":
        meetings = knockout.next_round(History.of(event), players)
    elif settings.format == "adaptive":
        present = [player for player in players if player not in absent]
        meetings, games = adaptive.next_round(
            event.games.samples(),
            present,
            pairings[-1].round + 1 if pairings else 1,
            _total(event, settings),
            settings.games,
        )
        # Two agents meet too seldom to get far through the openings, so every pair of games takes the next one.
        return [p._replace(first_opening=p.first_game // 2) for p in numbered(meetings, pairings, games)]
    elif settings.format == "tune":
        pairs = tuning.search_so_far(event, settings).next_pairs
        return numbered([(0, 1)] if pairs and len(players) == 2 else [], pairings, 2 * len(pairs))
    elif settings.format == "gauntlet" and (baselines := baselines_among(entrants)):
        met = {(pairing.first, pairing.second) for pairing in pairings}
        others = [player for player in players if player not in baselines]
        meetings = [m for m in product(others, sorted(baselines.keys() & players)) if m not in met]
        own_games = {number: mark.games + mark.games % 2 for number, mark in baselines.items() if mark.games}
        return numbered(meetings, pairings, settings.games, own_games)
    elif settings.format != "open":
        met = {(pairing.first, pairing.second) for pairing in pairings}
        meetings = [meeting for meeting in combinations(players, 2) if meeting not in met]
        if settings.format == "gauntlet":
            runner = newest_version(entrants[0], entrants).number
            meetings = [meeting for meeting in meetings if runner in meeting]
    return numbered(meetings, pairings, settings.games)


def _total(event: StoredEvent, settings: Settings) -> int:
    return with_total(event, settings).total_games or 0


def with_total(event: StoredEvent, settings: Settings) -> Settings:
    """An adaptive event's settings with its total and shares. Any other event's are returned as they are."""
    if settings.format != "adaptive" or settings.total_shares:
        return settings
    return adaptive.with_total(settings, event.entrants(), event.pairings())


def _alone(players: list[int], earlier: list[Pairing], games: int) -> list[Pairing]:
    """In a game for one player, each agent has one pairing of its own."""
    have_one = {pairing.first for pairing in earlier}
    newcomers = [player for player in players if player not in have_one]
    first_game = 1 + sum(pairing.games for pairing in earlier)
    return [
        Pairing(1, player, None, first_game + at * games, games, 0) for at, player in enumerate(newcomers)
    ]


def numbered(
    meetings: Iterable[Meeting],
    earlier: list[Pairing],
    games: int,
    games_against: Mapping[int, int] | None = None,
) -> list[Pairing]:
    """Every pairing starts from the first opening, and a rematch goes on where the last one stopped.

    `games_against` gives another number of games for some of the second agents.
    """
    round_number = earlier[-1].round + 1 if earlier else 1
    first_game = earlier[-1].first_game + earlier[-1].games if earlier else 1
    openings_used = {frozenset((p.first, p.second)): p.first_opening + p.games // 2 for p in earlier}
    pairings = []
    for first, second in meetings:
        count = 0 if second is None else (games_against or {}).get(second, games)
        first_opening = openings_used.get(frozenset((first, second)), 0)
        pairings.append(Pairing(round_number, first, second, first_game, count, first_opening))
        first_game += count
    return pairings


def unplayed(event: StoredEvent) -> list[PendingPairing]:
    """What is left of the pairings so far."""
    return still_pending(
        event.pairings(), (number for number, _ in event.games.results()), set(_players(event))
    )


def next_pending(
    event: StoredEvent, settings: Settings, absent: Collection[int] = ()
) -> list[PendingPairing]:
    """The games to play now, after storing any new pairings that are due. Nothing means that the event is over.

    The games of `absent` entrants wait for a later run, and so does a round that depends on them.
    """
    while True:
        unfinished = unplayed(event)
        playable = [pending for pending in unfinished if not any(p in absent for p in pending.players)]
        if playable or (unfinished and settings.format in ("swiss", "knockout")):
            return playable
        if not (upcoming := next_pairings(event, settings, absent)):
            return []
        event.add_pairings(upcoming)


def games_to_come(event: StoredEvent, settings: Settings) -> int:
    """In the pairings that are not yet made."""
    players = _players(event)
    if settings.format == "swiss":
        rounds_so_far = max((pairing.round for pairing in event.pairings()), default=0)
        rounds_left = swiss.rounds_for(len(players), settings.rounds) - rounds_so_far
        return max(0, rounds_left) * (len(players) // 2) * settings.games
    if settings.format == "knockout":
        return knockout.pairings_to_come(History.of(event), players) * settings.games
    if settings.format == "adaptive":
        promised = event.games.count() + sum(map(len, unplayed(event)))
        return max(0, _total(event, settings) - promised) // 2 * 2 if len(players) > 1 else 0
    if settings.format == "tune":
        return settings.games - sum(pairing.games for pairing in event.pairings()) if len(players) == 2 else 0
    return sum(pairing.games for pairing in next_pairings(event, settings))


def _players(event: StoredEvent) -> list[int]:
    return [entrant.number for entrant in active(event.entrants())]
