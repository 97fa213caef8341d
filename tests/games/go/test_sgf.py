import json
import re
from pathlib import Path

import pytest
from sgfmill import sgf, sgf_moves

from outflank import OutflankError
from outflank.games.records import files
from tests.support import DATA, games_in, ladder, needs_data, outflank, refusal, stored_games, write

HANDICAP = "(;GM[1]FF[4]SZ[9]KM[0.5]HA[2]PB[黑]PW[white]RE[W+R]AB[cg][gc];W[ee];B[ce];W[])"


def read(text, encoding="utf-8"):
    Path("game.sgf").write_bytes(text.encode(encoding))
    return list(games_in(Path("game.sgf"), "go"))


def test_a_handicap_game_is_read():
    (game,) = read(HANDICAP)
    assert (game.rules.spec.title, game.black, game.winner, game.termination) == (
        "go:komi=0.5,size=9",
        "黑",
        "white",
        "resign",
    )
    assert game.set_up.split("/")[2] == "......X.." and game.set_up.endswith(" O")
    assert game.rules.written(game.set_up, game.moves) == "E5 C5 pass"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (HANDICAP, "utf-8-sig"),
        (HANDICAP, "utf-16"),
        (HANDICAP.replace(";", "\r\n;"), "utf-8"),
        (HANDICAP.replace("AB[cg][gc]", ""), "utf-8"),
        (HANDICAP.replace("AB", ";AB"), "utf-8"),
        (HANDICAP.replace("W[]", "W[tt]").replace("0.5", "0,5"), "utf-8"),
        (HANDICAP.replace(";W[])", "(;W[])(;W[aa]))"), "utf-8"),
    ],
)
def test_it_is_the_same_game_however_it_was_saved(text, encoding):
    assert read(text, encoding) == read(HANDICAP)


@pytest.mark.parametrize(
    ("written", "komi"), [("650", 6.5), ("375", 7.5), ("3.75", 7.5), ("-2", -2), ("", 7.5)]
)
def test_komi_as_servers_write_it(written, komi):
    assert read(f"(;GM[1]KM[{written}];B[pd])")[0].rules.komi == komi


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(;GM[1]SZ[9];B[aa];W[aa])", "move 2: A9 is on a point that is taken"),
        ("(;GM[1]SZ[9];B[ba];W[ee];B[ab];W[aa])", "move 4: A9 is suicide"),
        ("(;GM[1]SZ[9];B[pd])", "'pd' is not a point"),
        ("(;GM[1]SZ[9:13];B[aa])", "only square boards"),
        ("(;GM[1]SZ[25];B[aa])", "19"),
        ("(;GM[1]SZ[9];B[aa];AW[bb])", "in the middle of the game"),
        ("(;GM[1]SZ[9]AB[aa]AW[ab][ba];B[ee])", "no liberty"),
        ("(;GM[1]HA[6];W[aa])", "handicap of 6 lists no stones"),
        ("(;GM[1]SZ[9];B[aa];W[", "not valid SGF"),
        ("(;GM[2]SZ[8];B[fe])", "a game of Othello"),
    ],
)
def test_a_bad_game_names_its_cause(text, cause):
    with pytest.raises(OutflankError, match=cause):
        read(text)


def test_set_up_stones_survive_json_lines_and_sgfmill_reads_them_back():
    write("in.sgf", HANDICAP + "(;GM[1]SZ[5]KM[0]AB[aa:bb]AW[ee]PL[W];W[cc];B[dd])")
    outflank("convert", "in.sgf", "-o", "games.jsonl")
    outflank("convert", "games.jsonl", "-o", "out.sgf")
    assert read(Path("out.sgf").read_text("utf-8")) == read(Path("in.sgf").read_text("utf-8"))
    first, second = map(sgf.Sgf_game.from_bytes, Path("out.sgf").read_bytes().splitlines())
    board, plays = sgf_moves.get_setup_and_moves(second)
    assert (first.get_handicap(), first.get_komi(), first.get_winner()) == (2, 0.5, "w")
    assert (len(board.list_occupied_points()), plays) == (5, [("w", (2, 2)), ("b", (1, 3))])
    assert "write them as .sgf or .jsonl" in refusal("convert", "in.sgf", "-o", "out.ggf")


def test_an_event_starts_from_a_handicap_and_is_exported():
    start = write("start.sgf", "(;GM[1]SZ[9]HA[2]AB[cg][gc])")
    ladder("random", "b=random", "--rules", "go:size=9", "--games", 2, "--openings", start)
    outflank("export", "-o", "out.sgf")
    for line, stored in zip(Path("out.sgf").read_bytes().splitlines(), stored_games(), strict=True):
        game = sgf.Sgf_game.from_bytes(line)
        board, plays = sgf_moves.get_setup_and_moves(game)
        for color, point in plays:
            if point:
                board.play(*point, color)
        lead = board.area_score() - game.get_komi()
        assert (game.get_handicap(), plays[0][0], stored.played.margin) == (2, "w", lead)
        assert game.get_root().get("RE") == f"{'B' if lead > 0 else 'W'}+{abs(lead):g}"


@pytest.mark.slow
@needs_data
def test_every_game_from_the_fox_server_replays_or_is_named_with_its_cause():
    said = outflank("convert", DATA / "go" / "fox-pro.tar.xz", "-o", "all.jsonl", "--skip-bad").stderr
    causes = re.findall(r"\d+\.sgf: game 1: .*(taken|superko|not valid SGF|lists no stones)", said)
    games = [json.loads(line) for line in Path("all.jsonl").read_text().splitlines()]
    assert (len(games), len(causes)) == (9639, 30)


@pytest.mark.parametrize(("written", "komi"), [
    ("0", 0), ("50", 0.5), ("275", 5.5), ("550", 5.5), ("325", 6.5), ("350", 7), ("700", 7), ("450", 4.5), ("7.5", 7.5),
])  # fmt: skip
def test_foxs_komi(written, komi):
    assert read(f"(;GM[1]KM[{written}]AP[foxwq];B[pd])")[0].rules.komi == komi


@pytest.mark.parametrize(("komi", "result", "winner", "margin"), [
    ("375", "W+3.25", "white", -6.5), ("3.75", "B+2.5", "black", 2.5), ("350", "B+2.5", "black", 5),
    ("7.5", "B+0.75", "black", 1.5), ("7.5", "B+2 stones", "black", 4), ("6,5", "B+3,5", "black", 3.5),
    ("7.5", "B+3 1/4", "black", None), ("7.5", "White+Resign", "white", None), ("7.5", "Void", None, None),
    ("7.5", "?", None, None), ("7.5", "Both+lost", None, None), ("7.5", "黑中盘胜", None, None),
    ("7.5", "", "black", 73.5),
])  # fmt: skip
def test_a_result_is_read_or_else_nobody_wins(komi, result, winner, margin):
    (game,) = read(f"(;GM[1]SZ[9]KM[{komi}]RE[{result}];B[ee];W[];B[])")
    assert (game.winner, game.margin, game.termination == "unfinished") == (winner, margin, winner is None)


@pytest.mark.parametrize(("text", "rules"), [
    ("(\nTE[Final]PB[One]\n;B[pd];W[dp])", "go"), ("(;SZ[7]KM[9];B[dd];W[cc])", "go:komi=9,size=7"),
    ("(;B[dc];W[cc])", "go"), ("(;SZ[8];B[dd];W[cc])", "go:size=8"), ("(;B[dc];W[cc])(;GM[1];B[aa])", "go"),
    ("(;SZ[8];B[dc];W[cc])", None), ("(;B[f5];W[d6])", None), ("(GM[2];B[f5];W[d6])", None),
])  # fmt: skip
def test_a_game_without_a_tag_is_go_unless_it_shows_otherwise(text, rules):
    done = outflank("convert", write("in.sgf", text), "-o", "out.jsonl")
    assert json.loads(Path("out.jsonl").read_text().splitlines()[0]).get("rules") == rules
    assert ("without a komi (KM) was given 7.5" in done.stderr) == (rules is not None and "KM" not in text)


def test_a_void_game_gains_no_winner_on_its_way_through_other_formats():
    outflank("convert", write("in.sgf", "(;GM[1]SZ[9]KM[6.5]RE[Void];B[ed];W[];B[])"), "-o", "out.jsonl")
    outflank("convert", "out.jsonl", "-o", "out.sgf")
    assert "RE[Void]" in Path("out.sgf").read_text()


def test_a_damaged_character_does_not_spoil_the_names():
    Path("cut.sgf").write_bytes("(;GM[1]SZ[9]PB[黑方]PW[白方]GN[第一".encode() + b"\xe5\xb1];B[ee])")
    ((_, record),) = files.read(Path("cut.sgf"))
    assert (record.black, record.white) == ("黑方", "白方")
