"""Every format, through the real pairing code and database, with made-up results."""

from collections import Counter
from itertools import combinations
from pathlib import Path
from random import Random

import msgspec
import pytest

from outflank.agents.spec import parse_one
from outflank.event.entrants import active, enter
from outflank.event.formats import format_of
from outflank.event.progress import games_left
from outflank.event.settings import Settings
from outflank.games.registry import default_rules
from outflank.games.terms import Termination, places_by
from outflank.ladder import roster
from outflank.reports.standings import results_of
from outflank.results.game import PlayedGame, SeatResult, StoredGame
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.rows import Pairing


@pytest.fixture
def database():
    with Database(Path("outflank.db"), create=True) as opened, opened.transaction():
        yield opened


class Event:
    """Agents are named by their numbers."""

    def __init__(self, database, format, agents, **settings):
        self.settings = Settings(format=format, games=2, **settings)
        self.stored = StoredEvent(
            database,
            database.add_event("key", msgspec.to_builtins(self.settings), [(None, "")], default_rules()),
        )
        self.stored.save_entrants(enter(number, parse_one(f"{number}=random")) for number in range(agents))

    @property
    def players(self):
        return {entrant.number for entrant in active(self.stored.entrants())}

    def unfinished(self):
        return format_of(self.settings.format).next_pending(self.stored, self.settings)

    def play(self, pending, winner):
        number = pending.take_fresh()
        players = pending.pairing.seating(number)
        scores = [
            2 * (player == winner) - 2 * (other == winner) for player, other in (players, players[::-1])
        ]
        seats = list(map(SeatResult, places_by(scores), scores))
        self.stored.games.add([StoredGame(number, players, PlayedGame(None, b"", Termination.NORMAL, seats))])

    def play_round(self):
        """The lower number wins."""
        unfinished = self.unfinished()
        for pending in unfinished:
            while pending:
                self.play(pending, min(pending.players))
        return [pending.players for pending in unfinished]

    def withdraw(self, *numbers):
        roster.withdraw(entrants := self.stored.entrants(), list(map(str, numbers)))
        self.stored.save_entrants(entrants)

    def add(self):
        entrants = self.stored.entrants()
        roster.add(entrants, [parse_one(f"{len(entrants)}=random")], self.settings, print)
        self.stored.save_entrants(entrants)

    def points(self):
        return {int(standing.name): standing.points for standing in results_of(self.stored).standings}


def test_a_swiss_walkover_is_a_win_and_an_unplayed_pairing_is_nothing(database):
    event = Event(database, "swiss", 4, rounds=1)
    assert [pending.players for pending in event.unfinished()] == [(0, 1), (2, 3)]
    assert event.points() == {0: 0, 1: 0, 2: 0, 3: 0}
    event.withdraw(0)
    event.play_round()
    assert list(event.points().items()) == [(2, 1), (1, 1), (3, 0), (0, 0)]


def test_a_walkover_stays_when_its_winner_withdraws_later(database):
    event = Event(database, "swiss", 6, rounds=3)
    event.unfinished()
    event.withdraw(0)
    event.play_round()
    event.unfinished()
    event.withdraw(1)
    assert (event.points()[0], event.points()[1]) == (0, 1)


def test_a_knockout_keeps_its_bracket_when_both_agents_of_a_pairing_withdraw(database):
    event = Event(database, "knockout", 9)
    assert event.play_round() == [(7, 8)]
    event.unfinished()
    event.withdraw(3, 4)
    assert list(iter(event.play_round, [])) == [[(0, 7), (1, 6), (2, 5)], [(1, 2)], [(0, 1)]]
    assert next(iter(event.points().items())) == (0, 4)


def test_a_knockout_whose_earlier_rounds_passed_someone_over_still_ends_with_one_winner(database):
    event = Event(database, "knockout", 8)
    event.play_round()
    event.stored.add_pairings([Pairing(2, (0, 1), 9, 2, 0)])
    assert list(iter(event.play_round, [])) == [[(0, 1)], [(2, 3)], [(0, 2)]]


def check_round_robin(event, games):
    assert all(games[pair] == 2 for pair in combinations(sorted(event.players), 2))
    assert max(games.values(), default=0) <= 2


def check_gauntlet(event, games):
    assert all(0 in pair and count <= 2 for pair, count in games.items())
    assert 0 not in event.players or all(games[0, other] == 2 for other in event.players - {0})


def check_swiss(event, games):
    expected = Counter()
    for pairing in event.stored.pairings():
        (wins, draws, losses), _ = event.stored.games.outcome_of(pairing)
        played, lead = wins + draws + losses, wins - losses
        if played == pairing.games and pairing.second is not None:
            expected[pairing.first] += (1 + (lead > 0) - (lead < 0)) / 2
            expected[pairing.second] += (1 + (lead < 0) - (lead > 0)) / 2
        else:
            expected.update({pairing.first, pairing.second} & event.players)
    points = event.points()
    assert {player: points[player] for player in event.players} == {p: expected[p] for p in event.players}
    if len(event.players) > 1:
        rounds = [p.round for p in event.stored.pairings() for player in {p.first, p.second} & event.players]
        assert Counter(rounds) == dict.fromkeys(range(1, 4), len(event.players))


def check_knockout(event, games):
    beaten = set()
    for pairing in event.stored.pairings():
        assert not {pairing.first, pairing.second} & beaten
        (wins, draws, losses), _ = event.stored.games.outcome_of(pairing)
        played, lead = wins + draws + losses, wins - losses
        if played == 2:
            beaten.add(pairing.first if lead < 0 else pairing.second)
    unbeaten = event.players - beaten
    assert len(unbeaten) <= 1
    assert unbeaten <= {next(iter(event.points()))}


CHECKS = {
    "round-robin": check_round_robin,
    "gauntlet": check_gauntlet,
    "swiss": check_swiss,
    "knockout": check_knockout,
}


@pytest.mark.parametrize("format", CHECKS)
def test_agents_may_be_added_and_withdrawn_at_any_moment(database, format):
    for seed in range(60):
        rng = Random(seed)
        event = Event(database, format, rng.randint(2, 11), rounds=3 if format == "swiss" else None)
        promised = None
        while True:
            # Changes fall before the next round is paired as well as during one.
            while event.players and rng.random() < 0.15:
                if format in ("swiss", "knockout", "adaptive") or rng.random() < 0.7:
                    event.withdraw(rng.choice(sorted(event.players)))
                else:
                    event.add()
                promised = None
            left = games_left(event.stored, event.settings)
            assert promised in (None, left), seed
            if not (unfinished := event.unfinished()):
                break
            pending = rng.choice(unfinished)
            assert set(pending.players) <= event.players, seed
            event.play(pending, rng.choice([*pending.players, None]))
            promised = left - 1
        assert left == 0, seed
        games = Counter(tuple(sorted(game.players)) for game in event.stored.games.read())
        CHECKS[format](event, games)
