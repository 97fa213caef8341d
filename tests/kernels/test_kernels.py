import ast
import csv
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outflank.agents.reversi import board
from outflank.agents.reversi.perft import perft
from outflank.games.reversi import bitboard
from outflank.games.reversi.square import squares_in
from outflank.kernels import cache
from outflank.kernels.cache import imported_names, sources_of
from tests.support import DATA, limited, needs_data, outflank, refusal


@numba.njit("UniTuple(uint64, 2)(uint64, uint64, int64)")
def moves_and_flips(mine, theirs, square):
    return board.legal_moves(mine, theirs), board.flips(mine, theirs, square)


@given(st.randoms(), st.floats(0.05, 0.95), st.floats(0.05, 0.95))
def test_kernels_agree_with_the_plain_rules(rng, filled, my_share):
    discs = np.random.default_rng(rng.getrandbits(32)).random((2, 64))
    occupied = sum(1 << square for square in range(64) if discs[0, square] < filled)
    mine = occupied & sum(1 << square for square in range(64) if discs[1, square] < my_share)
    theirs = occupied ^ mine
    for square in squares_in(bitboard.FULL ^ occupied):
        expected = bitboard.legal_moves(mine, theirs), bitboard.flips(mine, theirs, square)
        assert moves_and_flips(mine, theirs, int(square)) == expected


def test_perft_counts_a_pass_as_a_ply():
    assert [perft(depth) for depth in (0, 1, 6, 9)] == [1, 4, 8200, 3_005_288]


@needs_data
def test_perft_matches_the_published_counts():
    rows = list(csv.DictReader((DATA / "perft.tsv").read_text().splitlines(), delimiter="\t"))[:11]
    assert [perft(int(row["depth"])) for row in rows] == [int(row["pass_is_a_ply"]) for row in rows]


@pytest.mark.slow
def test_perft_works_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setenv(cache.CACHE_VARIABLE, "/dev/null/cache")
    done = outflank("perft", 5)
    assert done.stdout.split()[-1] == "1396"
    assert "Compiling" in done.stderr


@pytest.mark.parametrize(
    ("module", "source", "depends"),
    [
        ("outflank.agents.reversi.classic.alphabeta", "outflank.agents.reversi.vector", True),
        ("outflank.agents.reversi.champion.agent", "outflank.agents.reversi.champion.search.table", True),
        ("outflank.agents.reversi.classic.alphabeta", "outflank.agents.reversi.champion.search.table", False),
    ],
)
def test_a_cache_is_keyed_on_what_its_module_imports(module, source, depends):
    assert (source in sources_of(module)) is depends


def test_every_form_of_import_counts():
    code = "import outflank.a as x\nfrom outflank import b\nfrom ..c import d\ntry:\n import outflank.e\nfinally: pass"
    names = set(imported_names(ast.parse(code), "outflank.kernels"))
    assert {"outflank.a", "outflank.b", "outflank.c", "outflank.c.d", "outflank.e"} <= names


@pytest.mark.slow
def test_a_damaged_cache_heals_itself(monkeypatch):
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(Path("cache").absolute()))

    def compiles():
        done = outflank("perft", 5)
        assert done.stdout.split()[-1] == "1396"
        return "Compiling" in done.stderr

    assert (compiles(), compiles()) == (True, False)
    for pattern, damage in [
        ("*.nbc", lambda data: data[:500] + bytes(2000) + data[2500:]),
        ("*.nbi", lambda data: b""),
    ]:
        for file in Path("cache").rglob(pattern):
            file.write_bytes(damage(file.read_bytes()))
        assert (compiles(), compiles()) == (True, False)
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    assert compiles()


@pytest.mark.slow
def test_a_full_cache_disk_is_named(monkeypatch):
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(Path("cache").absolute()))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    for command in (["perft", 1], ["match", "minmax", "random", "--port", 0]):
        message = refusal(*command, preexec_fn=limited("FSIZE", 3000))
        assert "cannot keep compiled kernels" in message and cache.CACHE_VARIABLE in message


def test_cached_kernels_run_without_the_compiler():
    cache.load("outflank.agents.reversi.perft")
    code = "import sys; from outflank.agents.reversi.perft import perft\n"
    code += "print(perft(6), 'numba.np.arraymath' in sys.modules)"
    assert outflank("-c", code, command=[sys.executable]).stdout.split() == ["8200", "False"]
