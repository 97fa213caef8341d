import _thread
import signal
import threading
from functools import cache
from pathlib import Path
from random import Random

import numba
import pytest

from outflank import Color, Game, Position
from outflank.agents.reversi.board import final_margin, first, legal_moves, play, without_first
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.last_empties import last_margin
from outflank.agents.reversi.champion.search.model import load_model, shipped_model
from outflank.agents.reversi.champion.search.root import search_root
from outflank.agents.reversi.champion.search.searcher import Limits, Searcher
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.games.reversi import START
from outflank.games.reversi.symmetry import SYMMETRIES, transformed
from tests.support import DATA, needs_data, outflank_json, positions_of, published_endings, random_game, write

VERSION_1_WEIGHTS = Path(__file__).parents[2] / "stored" / "1" / "patterns.npz"


@numba.njit("int64(uint64, uint64, int64, int64)")
def plain_search(mine, theirs, alpha, beta):
    moves = legal_moves(mine, theirs)
    if not moves:
        return (
            -plain_search(theirs, mine, -beta, -alpha)
            if legal_moves(theirs, mine)
            else final_margin(mine, theirs)
        )
    while moves and alpha < beta:
        next_mine, next_theirs = play(mine, theirs, first(moves))
        alpha, moves = max(alpha, -plain_search(next_mine, next_theirs, -beta, -alpha)), without_first(moves)
    return alpha


@numba.njit("int64(uint64, uint64, int64)")
def from_table(mine, theirs, square):
    return last_margin(mine, theirs, square)


@cache
def exact(position):
    return plain_search(position.mine, position.theirs, -65, 65)


@cache
def endings():
    positions = [position for seed in range(150) for position in positions_of(random_game(seed))]
    passes = [position for position in positions if position.empties <= 15 and not position.legal_moves]
    return [*[position for position in positions[:600] if position.empties <= 15], *passes]


@pytest.mark.parametrize("threads", [1, 2])
def test_the_solver_agrees_with_a_plain_search(threads):
    assert sum(not position.is_over and not position.legal_moves for position in endings()) > 20
    searcher = Searcher(shipped_model(), 1, threads)
    for position in endings():
        found = searcher.search(position, Limits())
        assert (found.score, found.is_exact) == (exact(position), True), position
        if found.move is not None:
            assert -exact(position.play(found.move)) == found.score, position
        assert (found.move is None) == (not position.legal_moves)


def test_the_last_square_is_scored_as_the_rules_score_it():
    rng = Random(1)
    for square in range(64):
        for share_of_mine in (0.05, 0.2, 0.5, 0.8, 0.95) * 8:
            mine = sum(1 << at for at in range(64) if at != square and rng.random() < share_of_mine)
            theirs = 2**64 - 1 - mine - (1 << square)
            assert from_table(mine, theirs, square) == exact(Position(mine, theirs)), (mine, square)


@pytest.mark.slow
def test_looking_ahead_at_proofs_changes_no_score():
    """Version 1 weights never look ahead, and other tests check their scores against the first release's."""
    with_network, linear = Searcher(shipped_model(), 8), Searcher(load_model(VERSION_1_WEIGHTS), 8)
    for position in (random_game(seed, 39 + seed % 4).position for seed in range(12)):
        found = with_network.search(position, Limits())
        assert found.score == linear.search(position, Limits()).score, position


@pytest.mark.slow
def test_threads_and_a_tiny_table_change_no_score():
    for position in (random_game(seed, 41).position for seed in range(12)):
        scores = {
            Searcher(shipped_model(), *size).search(position, Limits()).score
            for size in ((8, 1), (0.001, 2), (8, 3))
        }
        assert len(scores) == 1, position


def test_without_probcut_the_midgame_search_is_minimax():
    search = (space := Workspace(shipped_model(), 2**16)).searches[0]

    def minimax(position, depth):
        if depth == 0 or position.is_over:
            return evaluate(search, position.mine, position.theirs)
        children = [(position.play(move), depth - 1) for move in position.legal_moves]
        return max(-minimax(*child) for child in children or [(position.pass_turn(), depth)])

    for position in (random_game(seed, 10 + 6 * seed).position for seed in range(8)):
        space.clear()
        assert search_root(search, position.mine, position.theirs, 4, 0) == minimax(position, 4)


def test_the_evaluation_is_the_same_in_every_orientation():
    space = Workspace(shipped_model(), 64)
    for position in positions_of(random_game(5)):
        images = [transformed(position, symmetry) for symmetry in SYMMETRIES]
        assert len({evaluate(space.searches[0], image.mine, image.theirs) for image in images}) == 1


def test_a_board_of_any_make_is_solved():
    lone_pair = Position(1, 2, Color.BLACK)
    assert Searcher(shipped_model(), 1).search(lone_pair, Limits()).score == 64


def test_a_node_limit_stops_the_search():
    found = Searcher(shipped_model(), 1).search(START, Limits(nodes=20_000))
    assert 20_000 <= found.nodes < 21_000
    assert found.move in START.legal_moves


def test_ctrl_c_stops_a_search_that_would_never_end(request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    searcher = Searcher(shipped_model(), 1, threads=2)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        searcher.search(START, Limits())
    assert searcher.search(START, Limits(depth=8)).depth == 8


@pytest.mark.slow
@needs_data
@pytest.mark.parametrize(("name", "threads"), [("fforum-1-19.obf", 1), ("fforum-20-39.obf", 2)])
def test_solve_finds_the_published_scores(name, threads):
    solutions = outflank_json("solve", DATA / "ffo" / name, "--threads", threads)
    for solution, (_, scores) in zip(solutions, published_endings(name), strict=True):
        assert solution["score"] == scores[solution["move"]] == max(scores.values())


def test_solve_scores_every_move_and_says_pass():
    must_pass = next(p for p in endings() if not p.legal_moves and not p.is_over)
    position = random_game(1, 50).position
    first_one, second = outflank_json(
        "solve", write("two.obf", f"{position};\n{must_pass};\n"), "--all-moves"
    )
    assert first_one["moves"] == {str(move): -exact(position.play(move)) for move in position.legal_moves}
    assert (second["move"], second["score"]) == ("pass", exact(must_pass))


def test_a_search_stops_while_it_is_looking_ahead_at_proofs():
    """A near wipe-out, so the solver begins with 37 empty squares, where one look-ahead takes many nodes."""
    position = Game(moves="f5d6c7d7c4d3c6b6e2f6b7c5f4e6f7c3a5e3d2a8c8b5a4").position
    found = Searcher(shipped_model(), 64).search(position, Limits(nodes=500_000))
    assert found.depth >= 24
    assert 500_000 < found.nodes < 550_000
