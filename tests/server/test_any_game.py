"""The referee and an agent's side of the protocol, joined in memory, on games other than Reversi."""

from dataclasses import dataclass

from outflank import State
from outflank.agents.random_agent import RandomAgent
from outflank.client.player import Player
from outflank.games.clock import TimeControl
from outflank.games.plugin import rules_of
from outflank.games.wire import TurnRow
from outflank.protocol import limits
from outflank.protocol.codec import decode_from_server, encode, encoded_in_parts
from outflank.protocol.messages import Moves, Ready, Reply, Status, Turns
from outflank.server import referee as referee_module
from outflank.server import views
from outflank.server.referee import Referee
from outflank.server.seats import Allowances, ScheduledGame, Seat
from tests.games.pig import HOLD, ROLL, Pig


@dataclass(frozen=True)
class Walk(State):
    """One player and a coin take turns."""

    steps: int
    player: int = 0
    score: int = 0
    player_count = 1

    @property
    def legal_moves(self):
        return [0, 1] if self.steps else []

    def play(self, move):
        return Walk(self.steps - 1, State.CHANCE - self.player, self.score + move)


class Table:
    def __init__(self, first, chance_seed=0):
        self.rules = rules_of(first)
        self.referee = Referee(self.rules, Allowances(margin=0, hang=60, start=60))
        self.players = {
            Seat(name, TimeControl()): Player(RandomAgent, self.rules)
            for name in "bw"[: self.rules.player_count]
        }
        self.game = self.referee.open(
            ScheduledGame(1, None, (), self.rules.start, (1, 2), chance_seed), list(self.players)
        )
        self.sizes = []

    def exchange(self):
        for seat, message in self.referee.take_messages(0):
            data = encode(message)
            if isinstance(message, Turns):
                self.sizes.append(len(data))
            for answer in self.players[seat].handle([decode_from_server(data)]):
                if isinstance(answer, Ready):
                    self.referee.ready(seat, answer.games, 0)
                else:
                    assert isinstance(answer, Moves), answer
                    self.referee.moves(seat, answer.moves, 0)

    def finish(self):
        while self.referee.games:
            self.exchange()
        return self.referee.take_outcomes()[0].played


def test_neither_a_turn_nor_an_update_grows_with_the_game():
    table = Table(Walk(6000))
    for _ in range(2500):
        table.exchange()
    update = views.update(table.rules, Status("", 0, 0, "", []), table.referee.games, [], [], 0)
    played = table.finish()
    assert (len(played.moves), played.referee_moves, played.margin) == (6000, 3000, sum(played.moves))
    assert max(table.sizes) < 40 and len(encode(update)) < 400 and update.boards[0].scene.ply > 4000


def test_chance_depends_on_the_referees_seed_alone():
    draws = [Table(Walk(80), seed).finish().moves[1::2] for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]


def test_an_agent_that_rejoins_without_its_memory_is_told_the_whole_game():
    table = Table(Walk(40))
    for _ in range(9):
        table.exchange()
    (seat,) = table.players
    table.players[seat] = Player(RandomAgent, table.rules)
    table.referee.rejoined(seat)
    assert (table.finish().termination, seat.moves_owed, seat.since) == ("normal", 0, None)


def test_a_side_that_moves_twice_running_cannot_answer_before_it_is_asked():
    table = Table(Pig(), chance_seed=5)
    table.exchange()
    table.referee.take_messages(0)
    black = table.game.sides[0].seat
    table.referee.moves(black, [Reply(1, 0, ROLL), Reply(1, 2, HOLD)], 0)
    assert (len(table.game.moves), table.game.state.player, black.moves_owed) == (2, 0, 1)


def test_a_game_without_end_is_lost_by_its_only_player(monkeypatch):
    monkeypatch.setattr(referee_module, "MOST_MOVES", 100)
    played = Table(Walk(-1)).finish()
    assert (played.termination, len(played.moves)) == ("time", 100)


def test_a_batch_too_long_for_one_message_is_split():
    rows = [TurnRow(game, 0, list(range(1000)), []) for game in range(limits.BATCH)]
    parts = encoded_in_parts(Turns(rows))
    assert max(map(len, parts)) <= limits.MESSAGE_BYTES < sum(map(len, parts))
    assert [row for part in parts for row in decode_from_server(part).turns] == rows
