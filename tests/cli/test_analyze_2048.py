"""`analyze` and `convert` on games of 2048."""

import json
import re
from pathlib import Path

import pytest

from tests.games.twenty48.support import END, IN_A_CORNER, MOVES, new_log, old_log
from tests.support import ladder, outflank, outflank_json, refusal, stored_games, write


@pytest.mark.slow
def test_analyze_finds_the_poor_move_in_a_stored_game_and_scores_a_board(no_tables):
    careless = write("careless.py", "def choose(turn): return turn.legal_moves[-1]")
    ladder(careless, "--rules", 2048, "--games", 1, "--openings", write("board.txt", IN_A_CORNER))
    (game,) = outflank_json("analyze")["games"]
    first = game["mistakes"][0]
    assert (first["number"], first["position"], first["played"]["move"]) == (1, IN_A_CORNER, "down")
    assert game["judged"] == stored_games()[0].played.seats[0].moves
    assert not outflank_json("analyze", "--threshold", 0)["games"][0]["mistakes"]
    board = outflank("analyze", IN_A_CORNER, "--rules", 2048)
    assert re.search(r"Chance to last 4 more moves\nup +1.00 +100.00%", board.stdout)
    assert "train tables" in board.stderr
    assert "add --rules 2048" in refusal("analyze", IN_A_CORNER)
    assert "other did not play game 1" in refusal("analyze", "--agent", "other", "--game", 1)
    assert "a new 16" in outflank("analyze", "A987654121100000", "--rules", 2048, "--snake").stdout
    assert "from 0 to 1" in refusal("analyze", "--threshold", 4)
    assert "there is no file lost.vrs" in refusal("analyze", "lost.vrs", "--rules", 2048)


@pytest.mark.slow
def test_analyze_and_convert_know_a_log_by_its_prefix(no_tables):
    Path("old.txt").write_text(f"replay_{old_log(MOVES)}")
    Path("new.vrs").write_text(new_log(MOVES), encoding="latin-1")
    old, new = (outflank_json("analyze", name)["games"] for name in ("old.txt", "new.vrs"))
    assert (old, old[0]["score"], old[0]["judged"]) == (new, END.score, len(MOVES) // 2 - 1)
    outflank("convert", "new.vrs", "-o", "game.jsonl")
    assert json.loads(Path("game.jsonl").read_text())["moves"] == list(MOVES)
