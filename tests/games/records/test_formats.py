import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outflank import Color, Game, OutflankError
from outflank.games.records import files
from outflank.games.records.record import Notes
from outflank.games.records.splitting import NESTING, RECORD_LENGTH
from outflank.games.reversi.records.files import EXTENSIONS, read_games
from outflank.games.reversi.records.record import replay
from outflank.games.reversi.symmetry import opening_with_f5
from outflank.games.terms import Termination
from tests.support import (
    BLACK_MUST_PASS,
    DATA,
    SHORTEST_GAME,
    needs_data,
    outflank,
    random_game,
    refusal,
    write,
)

RICH = (".jsonl", ".sgf", ".ggf", ".pgn")
NAMES = st.text(st.sampled_from('abcé碁 "\\;()[{%=<'), min_size=1, max_size=12).map(str.strip).filter(bool)


def saved(records, extension, notes=None):
    files.write([("it", record) for record in records], path := Path(f"games{extension}"), notes or Notes())
    return path


def sample():
    records = [
        replay(opening_with_f5(bytes(random_game(seed, length).moves)))
        for seed, length in enumerate((60, 60, 31))
    ]
    for record in records:
        record.black, record.white = "René", "Zoë"
    return records


def essentials(records):
    return [(r.start, r.moves, r.termination, r.winner, r.margin, r.black, r.white) for r in records]


@pytest.mark.parametrize("extension", RICH)
@settings(max_examples=60)
@given(
    st.integers(0, 999), st.integers(0, 40), st.integers(0, 70), NAMES, NAMES, st.sampled_from(Termination)
)
def test_a_game_survives_a_round_trip(extension, seed, set_up, length, black, white, termination):
    set_up *= seed % 2
    record = replay(random_game(seed).moves[set_up : set_up + length], random_game(seed, set_up).position)
    record.black, record.white, record.id = black, white, "7-1"
    if record.termination is Termination.UNFINISHED and termination not in (
        Termination.NORMAL,
        Termination.UNFINISHED,
    ):
        record.termination, record.winner = termination, Color.WHITE
    assert list(read_games(saved([record], extension))) == [record]


@pytest.mark.parametrize("extension", [".txt", ".wtb"])
@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(1, 70))
def test_moves_and_results_survive_the_plain_formats(extension, seed, length):
    record = replay(opening_with_f5(bytes(random_game(seed, length).moves)))
    assert [fields[:5] for fields in essentials(read_games(saved([record], extension)))] == [
        essentials([record])[0][:5]
    ]


@pytest.mark.slow
@pytest.mark.parametrize("extension", EXTENSIONS)
@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 9),
            st.binary(max_size=3) | st.sampled_from([b"(;", b"]", b'"', b"\n"]),
        ),
        max_size=4,
    )
)
def test_a_mutated_file_gives_legal_games_or_a_message(extension, mutations):
    data = (path := saved(sample(), extension)).read_bytes()
    for place, dropped, added in mutations:
        at = int(place * len(data))
        data = data[:at] + added + data[at + dropped :]
    path.write_bytes(data)
    with suppress(OutflankError):
        for record in read_games(path, on_bad=lambda problem: None):
            assert Game(record.start, record.moves).is_over or record.termination is not Termination.NORMAL


@pytest.mark.parametrize("extension", RICH)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_files_as_people_save_them(extension, encoding):
    text = saved(sample(), extension).read_text().replace("\\u00e9", "é")
    Path("no-extension").write_bytes(f"\n{text}\n\n".replace("\n", "\r\n").encode(encoding))
    assert essentials(read_games(Path("no-extension"))) == essentials(sample())


@pytest.mark.parametrize(("name", "text"), [
    ("a.txt", "D3 C3 B3 B2 F5 A3 A1 C1 E3"),
    ("a.txt", "1. d3 c3 2. b3 b2 3. f5 a3 4. a1 c1 5. pass e3"),
    ("a.txt", "# mine\n\nd3c3b3b2f5a3a1c1--e3"),
    ("a.jsonl", '{"moves": "D3C3B3B2F5A3A1C1E3", "termination": " Unfinished"}'),
    ("a.csv", "Club games\n\nid;Black;Moves\n1;x;d3c3b3b2f5a3a1c1e3\n;;\n"),
    ("a.sgf", "(;GM[2]AB[ed][de]AW[dd][ee];B[dc];W[cc];B[bc];W[bb];B[fe];W[ac];B[aa];W[ca];W[ec])"),
    ("a.sgf", "(;GM[2]B[d3];W[c3];B[b3];W[b2];B[f5];W[a3];B[a1];W[c1];B[PA];W[e3];)"),
    ("a.pgn", '[Event "The "Coq" cup"]\n1. D3 C3\n2. B3 B2 {hm}\n3. F5 A3\n4. A1 C1\n5. E3'),
])  # fmt: skip
def test_dialects(name, text):
    (record,) = read_games(Path(write(name, text)))
    assert record.moves == bytes(Game(moves=f"{BLACK_MUST_PASS}e3").moves)


@pytest.mark.parametrize(("name", "text", "cause"), [
    ("a.txt", "f5\nf5d6a1", "a.txt: game 2: move 3: a1 flips nothing for black"),
    ("a.txt", "f5 pass", "passes, but has a legal move"),
    ("a.txt", f"{SHORTEST_GAME}a1", "after the end"),
    ("a.sgf", "(;GM[2]SZ[9];B[fe])", "9x9"),
    ("a.sgf", "(;GM[1];B[pd])", "game of Go"),
    ("a.ggf", "(;GM[Othello]TY[8a]B[f5];)", "reversed=true"),
    ("a.sgf", "(;" * (NESTING + 1), "nested deeper"),
    ("a.jsonl", '{"moves": ' + "[" * 5000, "nested deeper"),
    ("a.txt", "f5" * RECORD_LENGTH, "longer than the limit"),
    ("a.txt", "", "no games"),
], ids=lambda value: value[:20])  # fmt: skip
def test_a_bad_game_is_named(name, text, cause):
    with pytest.raises(OutflankError, match=re.escape(cause)):
        list(read_games(Path(write(name, text))))


def test_convert_writes_all_or_nothing_unless_told_to_skip():
    write("in.txt", f"{SHORTEST_GAME}\nf5f5\nf5\n")
    write("out.jsonl", "kept")
    assert "game 2" in refusal("convert", "in.txt", "-o", "out.jsonl")
    assert (Path("out.jsonl").read_text(), len(list(Path().iterdir()))) == ("kept", 2)
    assert "Skipped in.txt: game 2" in outflank("convert", "in.txt", "-o", "out.jsonl", "--skip-bad").stderr
    lines = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [(g["winner"], g["margin"], g["termination"]) for g in lines] == [
        ("black", 64, "normal"),
        (None, None, "unfinished"),
    ]


def test_what_a_format_cannot_hold_is_reported():
    saved(sample(), ".txt", notes := Notes())
    assert notes.lines() == ["a transcript cannot hold: names (3 games)"]
    with pytest.raises(OutflankError, match="set-up position"):
        saved([replay([], random_game(1, 9).position)], ".wtb")


@needs_data
def test_wthor_scores_and_names_are_reproduced():
    path = DATA / "wthor" / "WTH_1990.wtb"
    records, scores = list(read_games(path)), path.read_bytes()[16 + 6 :: 68]
    assert len(records) == len(scores) == 2986
    assert all(
        r.margin == 2 * score - 64 for r, score in zip(records, scores, strict=True) if r.margin is not None
    )
    assert sum(bool(record.black and record.white) for record in records) > 2500  # some players are unknown


@needs_data
def test_the_pgn_of_a_wthor_year_holds_the_same_games():
    from_pgn, from_wthor = (
        read_games(DATA / "pgn" / "WTH_1980.pgn"),
        read_games(DATA / "wthor" / "WTH_1980.wtb"),
    )
    assert sorted(record.moves for record in from_pgn) == sorted(record.moves for record in from_wthor)


@pytest.mark.slow
@needs_data
@pytest.mark.parametrize("folder", ["ffo", "ggf", "pgn", "transcripts", "xot"])
def test_every_public_file_reads(folder):
    counts = {path.name: sum(1 for _ in read_games(path)) for path in (DATA / folder).iterdir()}
    assert counts and all(counts.values())


def test_utf_16_without_a_mark_needs_its_name():
    Path("games.txt").write_bytes("f5d6c3\n".encode("utf-16-le"))
    assert "--encoding utf-16-le" in refusal("convert", "games.txt", "-o", "out.txt")
    outflank("convert", "games.txt", "-o", "out.txt", "--encoding", "utf-16-le")
    assert Path("out.txt").read_text() == "f5d6c3\n"


def test_the_mark_that_ends_a_problems_moves_is_no_move():
    board = "OXXX--O-XOXXXOOX--OXOOOXOOOOXXOXOOOXXXXXOOOOOOXX-OOOOOOX--O-X-XO X"
    (game,) = read_games(Path(write("hard.obf", f"{board}; H1:+16; F8:+6; --:-127;")))
    assert game.tags["scores"] == "h1:+16 f8:+6"
