"""The expectimax search."""

from threading import Event

import numpy as np
import pytest

from outflank import Turn
from outflank.agents.twenty48 import searcher
from outflank.agents.twenty48.expectimax import Expectimax, ranks_in
from outflank.agents.twenty48.self_play import Player
from outflank.games.twenty48.board import ranks_of, read_board
from outflank.games.twenty48.position import Position


def test_the_search_is_plain_expectimax_where_nothing_is_cut():
    lines = searcher.line_values().reshape((16,) * 4)

    def value(position):
        grid = np.reshape(ranks_of(position.tiles), (4, 4))
        return sum(int(lines[tuple(line)]) for line in (*grid, *grid.T))

    def expected(after, depth):
        if not depth:
            return value(after)
        states = [after.play(tile) for tile in after.legal_moves]
        best = [max(expected(state.play(move), depth - 1) for move in state.legal_moves) for state in states]
        return np.dot(after.chances, best)

    position = Position(read_board("6532432121100000"))
    gains = searcher.Searcher().search(ranks_in(position), 1).gains
    for move in position.legal_moves:
        assert gains[move] == pytest.approx(expected(position.play(move), 1) - value(position))


@pytest.mark.parametrize(
    "board", ["FF12345612345678", "GG12345612345678", "FFEDCBA987654321", "HGFEDCBA98765422"]
)
def test_the_search_finds_the_only_merge_among_the_largest_tiles(board):
    position = Position(read_board(board))
    assert len(position.legal_moves) == 2
    assert Expectimax(depth=3).choose(Turn.of(position)).move in position.legal_moves


def test_a_search_for_a_time_gives_the_move_of_the_depth_that_it_finished(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(searcher.time, "perf_counter", lambda: next(ticks))
    turn = Turn.of(Position(read_board("9761542121000000")))
    quick, slow = (Expectimax(time=seconds).choose(turn) for seconds in (1, 15))
    assert 1 == quick.depth < slow.depth < 8
    assert slow.move == Expectimax(depth=slow.depth).choose(turn).move
    turn.time_allowed = 1
    assert Expectimax(depth=6).choose(turn).depth == 1


def test_a_game_stops_at_a_stage_and_goes_on_from_its_board():
    player, ranks = Player(Expectimax(depth=1), Event()), np.zeros(16, np.uint8)
    first = player.play(1, ranks, until=128)
    assert first.largest_tile == 128 and player.play(2, ranks, until=128).moves == 0
    assert player.play(2, ranks, until=128 + 64).moves < first.moves and {6, 7} <= set(ranks)
