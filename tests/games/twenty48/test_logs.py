"""The game logs of 2048league and 2048Verse."""

import textwrap
import unicodedata
from pathlib import Path

import pytest

from outflank import OutflankError
from tests.games.twenty48.support import END, MOVES, RULES, new_log, old_log, random_game
from tests.support import games_in


def read(data):
    Path("log.txt").write_bytes(data)
    return games_in("log.txt", "2048")


def test_a_log_is_read_as_its_format_says():
    """In the old one a space is a 2 at the top left. In the new one, the bits above the tenth are a time."""
    assert RULES.written(None, read(b"replay_ 5D")[0].moves) == "2@a1 4@b2 right 2@b1"
    assert RULES.written(None, read("4x4-1_¾û00bk0ai".encode())[0].moves) == "2@a2 4@b4 left 2@b3"


@pytest.mark.parametrize(
    "log", [old_log(MOVES), f"replay_{old_log(MOVES)}", new_log(MOVES)], ids=["bare", "old", "new"]
)
@pytest.mark.parametrize(
    "saved",
    [
        lambda log: log.encode(),
        lambda log: f"{log}\r\n".encode("utf-8-sig"),
        lambda log: log.encode("utf-16"),
        lambda log: log.encode("cp1252"),
        lambda log: f"\n{log}  \n\n".encode(),
        lambda log: unicodedata.normalize("NFD", log).encode(),
        lambda log: "\n".join(textwrap.wrap(log, 40, drop_whitespace=False, break_on_hyphens=False)).encode(),
    ],
)
def test_a_log_gives_the_same_game_however_it_was_saved(log, saved):
    (record,) = read(saved(log))
    assert (record.moves, record.margin) == (MOVES, END.score)


def test_spaces_after_an_unfinished_old_log_count_only_if_they_can_be_played():
    assert RULES.written(None, read(b"replay_%&   ")[0].moves) == "2@b2 2@b3 up 2@a1"


def test_a_file_may_hold_several_logs():
    other = random_game(5, most_moves=20)[0]
    records = read(f"{new_log(MOVES)}\nreplay_{old_log(other)}\n".encode())
    assert [(record.moves, record.termination) for record in records] == [
        (MOVES, "normal"),
        (other, "unfinished"),
    ]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("3x4-1_000", "a 3x4 board"),
        (new_log(MOVES)[:-1], "cut short in entry"),
        (new_log(MOVES) + "000", "comes after the end of the game"),
        ("replay_!!", "entry 2 has the new tile 2@a2, but that cell is not empty"),
        ("replay_ $%", "entry 3 slides up, which moves no tile"),
        ("replay_ 5\u0416", "entry 3 has the character"),
        ("4x4-1_070", "outside the board"),
        ("replay_ ", "before its two opening tiles"),
        ("EDCB A987 0000 000", "a board is 16 values"),
    ],
)
def test_a_bad_log_names_its_cause(log, cause):
    with pytest.raises(OutflankError, match=cause):
        read(log.encode())
