"""An event of 300 agents and a million games, whose results are drawn from known strengths."""

from itertools import combinations
from pathlib import Path
from random import Random

import msgspec

from outflank import Color, Game
from outflank.agents.spec import Spec
from outflank.event.entrants import enter
from outflank.event.formats.format import numbered
from outflank.event.settings import Settings
from outflank.games.registry import default_rules
from outflank.games.terms import Termination, places_by
from outflank.results.game import PlayedGame, SeatResult, StoredGame
from outflank.stats.elo import expected_score
from outflank.store.database import Database
from outflank.store.event import StoredEvent

AGENTS, GAMES_A_PAIRING = 300, 24


def random_games(rng):
    by_winner = {Color.BLACK: [], Color.WHITE: [], None: []}
    for _ in range(3000):
        game = Game()
        while moves := game.position.legal_moves:
            game.play(rng.choice(moves))
        scores = [game.position.margin(color) for color in Color]
        seats = [
            SeatResult(place, score, 30, 1.0) for place, score in zip(places_by(scores), scores, strict=True)
        ]
        by_winner[game.winner].append(
            PlayedGame(None, bytes(game.moves), Termination.NORMAL, seats, times=[0.03] * 52)
        )
    return by_winner


def store_large_event():
    with Database(Path("outflank.db"), create=True) as database, database.transaction():
        fill(database, Random(1))


def fill(database, rng):
    settings = msgspec.to_builtins(Settings(games=GAMES_A_PAIRING))
    event = StoredEvent(database, database.add_event("benchmark", settings, [(None, "")], default_rules()))
    event.save_entrants([enter(n, Spec(f"agent-{n}", "named", "random")) for n in range(AGENTS)])
    pairings = numbered(combinations(range(AGENTS), 2), [], GAMES_A_PAIRING)
    event.add_pairings(pairings)
    elos, played = [rng.gauss(0, 200) for _ in range(AGENTS)], random_games(rng)
    for pairing in pairings:
        games = []
        for number in range(pairing.first_game, pairing.first_game + pairing.games):
            black, white = pairing.first, pairing.second
            if number % 2 == 0:
                black, white = white, black
            winner = Color.BLACK if rng.random() < expected_score(elos[black] - elos[white]) else Color.WHITE
            games.append(StoredGame(number, (black, white), rng.choice(played[winner])))
        event.games.add(games)
