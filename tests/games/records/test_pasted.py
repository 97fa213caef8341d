"""Games as people paste them, and as other programs save them."""

import json
import re
import textwrap
from pathlib import Path
from random import Random

import pytest

from outflank import Color, Game, OutflankError
from outflank.games.records.record import Notes
from outflank.games.reversi import SQUARES, transcript
from outflank.games.reversi.records.files import read_games
from outflank.games.reversi.records.record import PASS, replay, with_passes
from outflank.games.terms import Termination
from tests.support import BLACK_MUST_PASS, outflank, outflank_json, random_game, refusal

ONE, OTHER = "f5d6c3d3c4", "f5f6e6f4e3"
SET_UP = Game(moves="f5d6").position


def records(text, name="games.txt", **options):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read_games(Path(name), **options))


def games(text, name="games.txt"):
    return [transcript(record.moves) for record in records(text, name)]


@pytest.mark.parametrize("text", [
    "['f5', 'd6', 'c3', 'd3', 'c4']",
    "[f5, d6, c3, d3, c4]",
    "('F5', 'D6', 'C3', 'D3', 'C4')",
    '["f5", "d6", "c3", "d3", "c4"]',
    '[\n  "f5",\n  "d6",\n  "c3",\n  "d3",\n  "c4"\n]',
    "[37, 43, 18, 19, 26]",
    '{"moves": ["f5", "d6", "c3", "d3", "c4"]}',
    '{\n  "transcript": "f5d6c3d3c4"\n}',
    '{"moves": [{"move": "f5"}, {"move": "d6"}, {"move": "c3"}, {"move": "d3"}, {"move": "c4"}]}',
    "id,moves\n1,\"['f5', 'd6', 'c3', 'd3', 'c4']\"",
    "\uff26\uff15\uff24\uff16\u3000\uff43\uff13\u3001\uff44\uff13 C4",
    "+f5-d6+c3-d3+c4: +04 10",
    "f5-d6-c3-d3-c4",
    "f5 \u2192 d6 \u2192 c3 \u2192 d3 \u2192 c4",
    "F5d6C3d3C4   Lynx, Ocelot",
    "f5 d6 c3 d3 c4 Parallel (Pawn)",
    "f5d6c3d3c4 (Cat)",
    "f5d6c3d3c4 \u864e",
    "Tiger: f5d6c3d3c4",
    "f5,d6,c3,d3,c4 Tiger",
    "f5\nd6\nc3\nd3\nc4",
    "1. f5 d6\n\n2. c3 d3\n\n3. c4\n*",
    "f5d6c\n3d3c4",
    "1. f5 d6 {best} 2. c3 d3 3. c4",
    '[Event "x"] [Variant "XOT"] 1. f5 d6 2. c3 d3 3. c4 *',
    "ann,bob,f5,d6,c3,d3,c4,,",
    "7,f5,0.3,d6,0.1,c3,2,d3,1,c4,1",
    "move1,time1,move2,time2,move3,move4,move5\nf5,0.3,d6,0.1,c3,d3,c4",
    "id;m1;m2;m3;m4;m5\n7;f5;d6;c3;d3;c4",
    "black,white,moves,,\nann,bob,f5 d6,c3 d3,c4",
    "move5,move4,move3,move2,move1\nc4,d3,c3,d6,f5",
    "black1,white1,black2,white2,black3\nf5,d6,c3,d3,c4",
    "```text\nf5d6c3d3c4\n```",
    "f5d6c3d3c4,F4 variation",
    "f5d6c3d3c4\tTiger\te3 line",
    "f5d6c3d3c4 (f4 variation)",
    "f5 d6 c3! d3?! c4",
    "Ann vs Bob, round 1\nf5d6\nc3d3c4\nResult: 33-31",
    '{"Black": "ann", "Moves": "f5d6c3d3c4"}',
    "moves,Unnamed: 1,Unnamed: 2\nf5,d6,c3d3c4",
    '"","V1","V2","V3","V4","V5","V6"\n"1","f5","d6","c3","d3","c4",NA',
    "B1,W1,B2,W2,B3\nf5,d6,c3,d3,c4",
    "opening,moves\nf5d6,c3d3c4",
    "opening,rest\nf5d6,c3d3c4",
    "opening,moves,best_move\nf5d6,f5d6c3d3c4,f4",
    "no,black,white\n1,f5,d6\n2,c3,d3\n3,c4,",
    "game_id,ply,move\n9,1,f5\n9,2,d6\n9,3,c3\n9,4,d3\n9,5,c4",
], ids=repr)  # fmt: skip
def test_one_game_in_many_forms(text):
    assert games(text) == games(text, "no-extension") == [ONE]


@pytest.mark.parametrize("text", [
    json.dumps([ONE, OTHER]),
    json.dumps([ONE, OTHER], indent=1),
    repr([ONE, OTHER]),
    json.dumps([re.findall("..", ONE), re.findall("..", OTHER)]),
    f"[\n{json.dumps(re.findall('..', ONE))},\n{json.dumps(re.findall('..', OTHER))}\n]",
    f"{re.findall('..', ONE)}\n{re.findall('..', OTHER)}",
    json.dumps([{"moves": ONE}, {"moves": OTHER}], indent=2),
    json.dumps({"games": [{"moves": ONE}, OTHER]}),
    json.dumps({"moves": ONE}, indent=2) + json.dumps({"moves": OTHER}, indent=2),
    "black,white,move1,move2,move3,move4,move5\nann,bob,f5,d6,c3,d3,c4\ncy,di,f5,f6,e6,f4,e3",
    f"1. {ONE}\n2. {OTHER}",
    "1. f5 d6\n2. c3 d3\n3. c4\n1. f5 f6\n2. e6 f4\n3. e3",
    "f5d6c3d3c4\nf5f6\ne6f4\ne3",
    f"{ONE}  Lynx, Ocelot\n{OTHER}\tHeron",
], ids=repr)  # fmt: skip
def test_two_games_in_many_forms(text):
    assert games(text) == [ONE, OTHER]


def test_an_id_that_looks_like_a_square_is_no_move():
    assert games("g1,f5,d6,c3,d3,c4\ng2,f5,f6,e6,f4,e3", "games.csv") == [ONE, OTHER]
    assert games("moves,next_move\nf5d6,c3", "games.csv") == ["f5d6"]


def test_a_name_is_kept_the_same_after_spaces_and_after_a_tab():
    assert records(f"{ONE}   Lynx, Ocelot") == records(f"{ONE}\tLynx, Ocelot")
    assert list(records(f"{ONE}   Lynx, Ocelot")[0].tags.values()) == ["Lynx, Ocelot"]


@pytest.mark.parametrize("seed", range(12))
def test_games_wrapped_at_any_width(seed):
    rng, played, texts = Random(seed), [random_game(3 * seed + n) for n in range(3)], []
    for game in played:
        words = ["--" if move == PASS else str(SQUARES[move]) for _, move in with_passes(replay(game.moves))]
        numbered = " ".join(
            f"{at // 2 + 1}. {' '.join(words[at : at + 2])}" for at in range(0, len(words), 2)
        )
        text = [game.transcript, " ".join(words), f"{numbered} 40-24"][seed % 3]
        texts.append(textwrap.fill(text, rng.randint(6, 80), break_on_hyphens=False))
    assert games(("\n" * (1 + seed % 2)).join(texts)) == [game.transcript for game in played]


@pytest.mark.parametrize(("text", "expected"), [
    ("1. f5 f6\n2. e6 f4", ["f5f6e6f4"]),
    ("f5f6\n\ne6f4", ["f5f6", "e6f4"]),
    ("f5d6\nf5f6\ne6f4", ["f5d6", "f5f6", "e6f4"]),
    ("1. f5 f6\n2. e6 f4\n3. f5 d6", ["f5f6", "e6f4", "f5d6"]),
    ("f5f6  Heron\ne6f4  Lynx", ["f5f6", "e6f4"]),
    ("f5f6\tHeron\ne6f4\tLynx", ["f5f6", "e6f4"]),
    ("1. f5 d6\n2. f5 f6\n3. f5 f4", ["f5d6", "f5f6", "f5f4"]),
])  # fmt: skip
def test_a_line_that_is_legal_both_ways_is_judged_by_its_surroundings(text, expected):
    assert games(text) == expected


@pytest.mark.parametrize(("text", "cause"), [
    ("f5f6\ne6f4", "line 2 could begin a game, or go on with the one before it"),
    ("1. f5 d6\n2. c3 a1", "game 1: move 4: a1 flips nothing"),
    ("f5 d6 oops c3 d3", "unclear whether c3 belongs to the game"),
    ("f5 d6 c3 dd3", "'dd3' is not a square"),
    ("f5 d6 c", "'c' is not a square"),
    ("+f5+d6-c3", "black plays d6 out of turn"),
    ("moves,extra\nf5d6,c3d3", "could be more moves"),
    ('{"moves": "f5d6", "then": ["c3", "d3"]}', "could be more moves"),
    ('{"moves": ["f5", "d6", "oops"]}', "'oops' is not a square"),
    ("move1,move2,move3\nf5,d6,oops", "'oops' is not a square"),
    ("ann,f5,d6,4c", "is not a square"),
    ("f5 d6 c3 d3 \u04414", "is not a square"),
    ("f5d6c3d3c4 F4 variation", "unclear whether f4 is a move"),
    ("game,ply,move\n1,3,e6\n1,2,f6\n1,1,f5", "not in the order of 'ply'"),
    ("ann,f5,d6,c9", "'c9' is not a square"),
    ('{"board": []}', "an object with the keys board, but a game in JSON is"),
    ('{"moves": [[4, 5]]}', "[4, 5] is not a move"),
    ('[\n"f5d6",\n"f5', "not valid JSON"),
    ('{"moves": "f5", "black": "\\ud800"}', "surrogate"),
], ids=repr)  # fmt: skip
def test_what_is_ambiguous_or_mistyped_is_named(text, cause):
    with pytest.raises(OutflankError, match=re.escape(cause)):
        records(text)


def test_a_bad_line_of_json_spoils_no_other():
    for text in ('{"moves": "f5\n{"moves": "d3"}', '{"moves": "d3"}\n{"moves": "f5'):
        problems = []
        assert [transcript(r.moves) for r in records(text, on_bad=problems.append)] == ["d3"]
        assert len(problems) == 1


@pytest.mark.parametrize("between", [";", "; ", " "])
def test_a_position_with_moves_as_edax_writes_it(between):
    first, second, third = records(f"{SET_UP}{between}c3D3\nf5f6\n{SET_UP};c3:+0;")
    assert (first.start, transcript(first.moves), transcript(second.moves)) == (SET_UP, "c3d3", "f5f6")
    assert (third.moves, third.tags) == (b"", {"scores": "c3:+0"})


def test_othello_quest():
    moves = [{"m": move, "t": 900} for move in [*re.findall("..", BLACK_MUST_PASS), "-", "e3"]]
    players = [{"id": "ann", "name": "Ann", "oldR": 1500.4}, {"id": "bob"}]
    game = {
        "id": "g1",
        "gtype": "reversi",
        "players": players,
        "position": {"moves": [*moves, {"s": "LOSE:TIMEUP"}]},
    }
    (record,) = records(json.dumps(game), "quest.json")
    assert (transcript(record.moves), record.black, record.white) == (f"{BLACK_MUST_PASS}e3", "Ann", "bob")
    assert (record.termination, record.winner, record.tags) == (
        Termination.TIME,
        Color.WHITE,
        {"black_rating": "1500"},
    )


def test_egaroucid():
    saved = {
        "date": "2026-01-02", "black_player": "ann", "white_player": "bob", "memo": "", "black_discs": -1,
        "4": {"board_player": 0x0000000810000000, "board_opponent": 0x0000001008000000, "player": 0, "policy": -1},
        "5": {"board_player": 0x0000001000000000, "board_opponent": 0x000000081C000000, "player": 1, "policy": 26},
    }  # fmt: skip
    (record,) = records(json.dumps(saved, indent=2), "saved.json")
    assert (transcript(record.moves), record.black, record.tags) == ("f5", "ann", {"date": "2026-01-02"})
    saved["5"]["board_player"] = 0
    with pytest.raises(OutflankError, match="does not follow"):
        records(json.dumps(saved))


def sgf_with(name, declared):
    return f"(;GM[2]FF[4]CA[{declared}]SZ[8]PB[{name}];B[f5])\n"


@pytest.mark.parametrize(("name", "declared", "encoding"), [
    ("山田表", "Shift_JIS", "shift_jis"), ("髙橋", "Shift_JIS", "cp932"), ("柯洁", "GB2312", "gbk"),
    ("Иван", "windows-1251", "cp1251"), ("山田", "Shift_JIS", "utf-8"), ("山田", "Shift_JIS", "utf-16"),
    ("Zoë", "ISO-8859-1", "utf-8"), ("Zoë", "UTF-8", "latin-1"),
])  # fmt: skip
def test_sgf_is_read_as_it_declares_unless_it_was_saved_again(name, declared, encoding):
    assert records(sgf_with(name, declared).encode(encoding))[0].black == name


def test_each_sgf_game_of_a_file_has_its_own_encoding():
    data = sgf_with("山田", "Shift_JIS").encode("shift_jis") + sgf_with("Иван", "KOI8-R").encode("koi8-r")
    assert [record.black for record in records(data)] == ["山田", "Иван"]
    with pytest.raises(OutflankError, match="unknown encoding 'nonesuch'"):
        records(sgf_with("Zoë", "nonesuch").encode("latin-1"))


@pytest.mark.parametrize("name", ["é", "Åsa Ørn", "\u20acuro \u201cx\u201d"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("rows_before", [0, 3000])
def test_an_accent_is_read_wherever_it_first_comes(name, encoding, rows_before):
    text = "black,moves\n" + f"{'x' * 100},f5\n" * rows_before + f"{name},f5"
    assert records(text.encode(encoding))[-1].black == name


def test_utf_8_that_mixes_scripts_stays_utf_8():
    (record,) = records(",".join(["black,white,moves\n" + "Иван", "René", ONE]))
    assert (record.black, record.white) == ("Иван", "René")


def test_any_other_encoding_can_be_named():
    data = "black,moves\n山田,f5".encode("shift_jis")
    records(data, notes=(notes := Notes()))
    assert "give --encoding" in notes.lines()[0]
    outflank("convert", "games.txt", "-o", "games.jsonl", "--encoding", "shift_jis")
    assert json.loads(Path("games.jsonl").read_text())["black"] == "山田"
    assert "unknown encoding" in refusal("convert", "games.txt", "-o", "x.jsonl", "--encoding", "zip")
    assert "not in the encoding utf-8" in refusal("analyze", "games.txt", "--encoding", "utf-8")


def test_a_text_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("outflank.games.records.reading.TEXT_FILE_BYTES", 1 << 20)
    with pytest.raises(OutflankError, match="limit of 1 MB"):
        list(read_games(Path("/dev/zero")))


PASSING = "d3 c3 b3 b2 f5 a3 a1 c1 -- e3"


@pytest.mark.parametrize(("words", "standard_input"), [
    (PASSING.split(), None),
    (["+d3", "-c3", "+b3", "-b2", "+f5", "-a3", "+a1", "-c1", "-e3"], None),
    ([f'[Event "x"]\n\n{PASSING} *'], None),
    (["(;GM[Othello]", "B[d3]W[c3]B[b3]W[b2]", "B[f5]W[a3]B[a1]W[c1]B[PA]W[e3];)"], None),
    (["-"], PASSING),
])  # fmt: skip
def test_analyze_takes_a_game_as_it_is_pasted(words, standard_input):
    (game,) = outflank_json("analyze", *words, "--depth", 1, input=standard_input)["games"]
    assert "".join(move["move"] for move in game["moves"]) == f"{BLACK_MUST_PASS}e3"


def test_a_missing_file_is_not_taken_for_a_game():
    for name in ("f5d6.txt", "games/f5", "my games.sgf"):
        assert "there is no file" in refusal("analyze", name)
