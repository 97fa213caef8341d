from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outflank import Color, Game
from outflank.games.clock import TimeControl
from outflank.games.registry import default_rules
from outflank.games.reversi.square import squares_in
from outflank.games.terms import Termination
from outflank.protocol.messages import Fault, Reply, Turns
from outflank.server.clock import STALL_SECONDS, ServerClock
from outflank.server.referee import Referee
from outflank.server.seats import Allowances, ScheduledGame, Seat
from tests.support import BLACK_MUST_PASS

F5, D6 = 37, 43
REVERSI = default_rules()


class Table:
    def __init__(self, time_control=None, opening="", games=1):
        self.referee = Referee(REVERSI, Allowances(margin=0.05, hang=60, start=30))
        self.black, self.white = (Seat(name, time_control or TimeControl()) for name in ("b", "w"))
        moves = REVERSI.moves_of(opening)
        for number in range(games):
            scheduled = ScheduledGame(number, None, moves, REVERSI.state_after(None, moves), (1, 2))
            self.referee.open(scheduled, [self.black, self.white])
        self.referee.take_messages(0)

    def begin(self, now=0):
        for seat in (self.black, self.white):
            self.referee.ready(seat, [1], now)
        return self.asked(now)

    def asked(self, now):
        return [
            (seat, turn)
            for seat, message in self.referee.take_messages(now)
            if isinstance(message, Turns)
            for turn in message.turns
        ]

    def endings(self):
        return [
            (outcome.played.termination, outcome.played.winner) for outcome in self.referee.take_outcomes()
        ]


def test_a_side_that_must_pass_is_not_asked():
    table = Table(opening=BLACK_MUST_PASS[:-2])
    table.begin()
    table.referee.moves(table.white, [Reply(1, 7, 2)], 0)
    assert [(seat, turn.ply) for seat, turn in table.asked(0)] == [(table.white, 8)]


@pytest.mark.parametrize(("seconds", "endings"), [(1.04, []), (1.06, [(Termination.TIME, Color.WHITE)])])
def test_the_margin(seconds, endings):
    table = Table(TimeControl(move_time=1))
    table.begin()
    table.referee.moves(table.black, [Reply(1, 0, F5)], seconds)
    assert table.endings() == endings


def test_getting_ready_is_off_the_clock_and_the_increment_is_added():
    table = Table(TimeControl(base=10, increment=2))
    table.begin(now=25)
    table.referee.moves(table.black, [Reply(1, 0, F5)], 28)
    ((_, turn),) = table.asked(28)
    assert (turn.clock, turn.opponent_clock) == (10, 9)


def test_silence_is_noticed_without_an_answer():
    table = Table()
    table.begin()
    table.referee.tick(59)
    assert not table.endings()
    table.referee.tick(61)
    assert table.endings() == [(Termination.TIME, Color.WHITE)]


def test_repeated_early_and_foreign_replies_are_dropped():
    table = Table()
    table.begin()
    assert not table.referee.moves(table.white, [Reply(1, 0, F5)], 0)
    assert table.referee.moves(
        table.black, [Reply(1, 0, F5), Reply(1, 0, 0), Reply(1, 1, D6), Reply(9, 0, 0)], 0
    )
    table.asked(0)
    assert not table.referee.moves(table.black, [Reply(1, 0, 0)], 0)
    assert (table.referee.games[1].moves, table.endings()) == (bytes([F5]), [])


def test_the_servers_own_stall_is_charged_to_nobody():
    times = iter([0, 0.01, 5])
    clock = ServerClock(lambda: next(times))
    assert [clock.advance(0.02), clock.advance(0.02)] == pytest.approx([0.01, 0.03 + STALL_SECONDS])


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.sampled_from([0, 0.003, 0.05]))
def test_no_sequence_of_messages_ends_a_game_wrongly(seed, misbehaviour):
    """Black may send anything at all. White answers every turn at once, so it must never forfeit."""
    rng, table, now = Random(seed), Table(games=3), 0.0
    referee, black, white = table.referee, table.black, table.white
    referee.ready(white, [1, 2, 3], now)
    open_turns, has_misbehaved = {}, False
    while referee.games:
        for seat, turn in table.asked(now):
            if seat is white:
                referee.moves(white, [Reply(turn.game, turn.ply, rng.choice(squares_in(turn.legal)))], now)
            else:
                open_turns[turn.game] = turn
        game, ply = rng.randrange(5), rng.randrange(8)
        if rng.random() < misbehaviour:
            has_misbehaved = True
            if rng.random() < 0.2 and not (white.moves_owed or white.starts_owed):
                now += 100
            match rng.randrange(4):
                case 0:
                    referee.moves(black, [Reply(game, ply, rng.randrange(-5, 70))] * 2, now)
                case 1:
                    referee.fault(black, Fault(game, rng.choice([ply, None]), "crash"), now)
                case 2:
                    referee.rejoined(black)
                case 3:
                    referee.tick(now)
        referee.ready(black, [game], now)
        if turn := open_turns.pop(game, None):
            referee.moves(black, [Reply(game, turn.ply, rng.choice(squares_in(turn.legal)))], now)
    outcomes = referee.take_outcomes()
    assert sorted(outcome.game.id for outcome in outcomes) == [1, 2, 3]
    for _, played, culprit, _ in outcomes:
        replayed = Game(moves=played.moves)
        if played.termination is Termination.NORMAL:
            assert replayed.is_over
            assert (played.winner, played.margin) == (replayed.winner, replayed.position.margin(Color.BLACK))
        else:
            assert (has_misbehaved, culprit, played.winner, replayed.is_over) == (
                True,
                black,
                Color.WHITE,
                False,
            )
    assert [(seat.sides, seat.moves_owed, seat.starts_owed, seat.since) for seat in (black, white)] == [
        ({}, 0, 0, None)
    ] * 2
