"""Our agents as engines of Go."""

import pytest

from outflank.support import system
from tests.support import COMMAND, ladder, outflank, stored_games, write


def test_a_conversation_with_a_served_agent():
    first = write("first.py", "def choose(turn): return turn.legal_moves[0]")
    conversation = [
        ("boardsize 4", "? unacceptable size"),
        ("boardsize 9", "="),
        ("komi 0.5", "="),
        ("fixed_handicap 2", "= C3 G7"),
        ("fixed_handicap 2", "? board not empty"),
        ("genmove w", "= A9"),
        ("play b a9", "? illegal move"),
        ("play b I1", "? illegal move"),
        ("genmove w", "= B9"),
        ("undo", "="),
        ("play b pass", "="),
        ("play w pass", "="),
        ("final_score", "= B+0.5"),
        ("genmove b", "= B9"),
    ]
    done = outflank("engine", first, "--rules", "go", input="".join(f"{line}\n" for line, _ in conversation))
    assert [reply.strip() for reply in done.stdout.split("\n\n")[:-1]] == [reply for _, reply in conversation]


@pytest.mark.slow
def test_a_served_agent_plays_as_it_does_directly():
    write("first.py", "def choose(turn): return turn.position.sensible_moves()[0]")
    starts = write("starts.sgf", "(;GM[1]SZ[7];B[dd])(;GM[1]SZ[7]AB[cc][ee]AW[ce]PL[W])")
    games = []
    for spec in ("first.py", f"gtp:{system.join_command(COMMAND)} engine first.py --rules go"):
        results = ladder(spec, "random", "--rules", "go:size=7", "--games", 4, "--openings", starts, "-j", 1)
        assert not results["forfeits"]
        games.append([game.played.moves for game in stored_games()])
    assert games[0] == games[1]


@pytest.mark.parametrize(("komi", "score"), [("6.3", "B+18.7"), ("1000", "W+975"), ("-0.25", "B+25.25")])
def test_a_served_agent_accepts_any_komi(komi, score):
    commands = f"komi {komi}\nboardsize 5\nplay b C3\nfinal_score\n"
    replies = outflank("engine", "random", "--rules", "go", input=commands).stdout
    assert replies.split() == ["="] * 4 + [score]
