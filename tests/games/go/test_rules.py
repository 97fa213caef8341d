from itertools import pairwise

import pytest
from sgfmill import boards

from outflank import OutflankError
from outflank.games.registry import open_rules
from tests.games.go.support import after, random_states
from tests.support import needs_module, outflank

KO = "B5 C5 A4 D4 B3 C3 C4 B4"


def test_points_are_named_from_the_bottom_and_without_i():
    start = open_rules("go").start
    assert [start.move_name(move) for move in (0, 8, 18, 342, 361)] == ["A19", "J19", "T19", "A1", "pass"]
    assert [start.move_named(name) for name in ("t1", "I5", "A20", "PASS")] == [360, None, None, 361]


def test_a_ko_may_be_retaken_only_after_other_stones():
    ko = after(KO)
    assert (ko.captures, ko.move_named("C4")) == ((0, 1), None)
    assert after(f"{KO} E1 A1 C4").captures == (1, 1)


def test_suicide_is_illegal_unless_it_captures():
    assert after("B5 E1 A4").why_illegal(0) == "is suicide"
    assert after("B5 C5 A4 B4 E1 A5").captures == (0, 1)


def test_two_passes_end_the_game_and_every_stone_counts():
    end = after("pass pass", "go:size=5,komi=0.5", "..XO./..XO./..XO./..XO./..XO. X")
    assert (end.is_over, end.legal_moves, end.score) == (True, [], 15 - 10 - 0.5)
    assert (
        after("A5 pass pass", "go:size=5,komi=0.5", "..XO./..XO./..XO./..XO./..XO. O").score == 5 - 11 - 0.5
    )


def test_a_game_that_never_passes_stops_at_four_moves_a_point():
    assert max(len(random_states(5, seed, fills_eyes=True)) for seed in range(10)) == 1 + 4 * 25


def test_random_fills_false_eyes_but_not_true_ones():
    state = after("", start=".X.X./XXXOX/...../...../..... X")
    sensible = [state.move_name(move) for move in state.sensible_moves()]
    assert ("A5" in sensible, "C5" in sensible, "pass" in sensible) == (False, True, False)


def board_after(board, move, player):
    board = board.copy()
    board.play(*divmod(move, board.side), "bw"[player])
    return board


def text_of(board):
    return "".join({"b": "X", "w": "O", None: "."}[board.get(*point)] for point in board.board_points)


@pytest.mark.parametrize(("size", "games"), [(5, 30), (9, 1)])
def test_legal_moves_captures_and_scores_are_those_that_sgfmills_board_implies(size, games):
    repetitions = 0
    for seed in range(games):
        board, seen, states = boards.Board(size), set(), random_states(size, seed, fills_eyes=True)
        for state, following in pairwise(states):
            seen.add(state.board)
            empty = [point for point, sign in enumerate(state.board) if sign == "."]
            results = {move: text_of(board_after(board, move, state.player)) for move in empty}
            standing = [move for move in empty if results[move][move] != "."]
            legal = [move for move in standing if results[move] not in seen]
            repetitions += len(standing) - len(legal)
            assert state.legal_moves == [*legal, state.pass_move]
            assert [move for move in range(state.pass_move) if not state.why_illegal(move)] == legal
            if following.last_move != state.pass_move:
                board = board_after(board, following.last_move, state.player)
            assert (following.board, following.score) == (text_of(board), board.area_score() - 7.5)
    assert repetitions


@needs_module("pyspiel")
@pytest.mark.parametrize(("size", "games"), [(5, 200), (9, 20), (19, 2)])
def test_legal_moves_are_openspiels_except_that_it_allows_superko(size, games):
    import pyspiel

    def theirs(move):
        """Its rows count from the bottom."""
        return move if move == size * size else (size - 1 - move // size) * size + move % size

    game, superkos = pyspiel.load_game("go", {"board_size": size, "max_game_length": 4 * size * size}), 0
    for seed in range(games):
        spiel, states = game.new_initial_state(), random_states(size, seed)
        for state, following in pairwise(states):
            ours, allowed = set(state.legal_moves), set(map(theirs, spiel.legal_actions()))
            assert ours <= allowed
            assert all("superko" in state.why_illegal(move) for move in allowed - ours)
            superkos += len(allowed - ours)
            spiel.apply_action(theirs(following.last_move))
        assert spiel.is_terminal() and spiel.returns()[0] == (1 if states[-1].score > 0 else -1)
    assert superkos or size > 5


@pytest.mark.parametrize(
    ("rules", "words"),
    [("go:size=4", "size"), ("go:size=20", "19"), ("go:komi=6.3", "half points"), ("go:komi=nan", "komi")],
)
def test_bad_options_are_refused(rules, words):
    with pytest.raises(OutflankError, match=words):
        open_rules(rules)


@pytest.mark.slow
def test_it_passes_the_check_for_any_game():
    assert "ready to play" in outflank("check", "--rules", "go:size=5").stdout
