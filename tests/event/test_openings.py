"""Where games start."""

import json
from pathlib import Path

import pytest

from outflank import Game
from outflank.games.reversi.rules import SHIPPED_OPENINGS as SHIPPED
from outflank.games.reversi.symmetry import position_key
from tests.support import DATA, ladder, needs_data, outflank, random_game, stored_games, write


def test_games_can_start_from_set_up_positions():
    position = random_game(1, 30).position
    ladder("random", "greedy", "--games", 2, "--openings", write("set-up.obf", f"{position};"))
    assert [Game(position, game.played.moves).is_over for game in stored_games()] == [True, True]
    outflank("export", "-o", "games.jsonl")
    assert (line := json.loads(Path("games.jsonl").read_text().splitlines()[0]))["start"] == str(position)
    assert Game(line["start"], line["moves"]).winner == line["winner"]


@pytest.mark.slow
@needs_data
def test_xot_openings():
    ladder("random", "greedy", "--games", 4, "--openings", path := DATA / "xot" / "openingssmall.txt")
    assert all(
        Game(moves=game.played.moves[:8]).transcript in path.read_text().lower() for game in stored_games()
    )


def test_the_shipped_openings_are_many_and_distinct():
    games = [Game(moves=line) for line in SHIPPED.read_text().splitlines() if not line.startswith("#")]
    assert {len(game.moves) for game in games} == {8}
    assert len({position_key(game.position) for game in games}) == len(games) >= 3000


def test_the_openings_command_keeps_the_most_even():
    outflank("openings", "champion:depth=4", "-o", "even.txt", "--count", 5, "--candidates", 100)
    header, limit, *lines = Path("even.txt").read_text().splitlines()
    assert "champion:depth=4" in header and len(lines) == 5
    assert float(limit.split()[5]) < 2


def test_openings_that_transpose_do_not_make_distinct_games():
    lines = ("f5d6c3d3c4", "f5d6c4d3c3")
    assert Game(moves=lines[0]).position == Game(moves=lines[1]).position
    write("first.py", "def choose(turn): return turn.legal_moves[0]")
    write("last.py", "def choose(turn): return turn.legal_moves[-1]")
    openings = write("openings.txt", "\n".join(lines))
    done = outflank("match", "first.py", "last.py", "--games", 4, "--openings", openings, "--port", 0)
    assert "in openings.txt, the openings" in done.stderr
    for words in ("4 games, 2 distinct", "2 of 4 games repeat", "reach the same position"):
        assert words in done.stdout
