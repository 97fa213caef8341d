import csv

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outflank.engine import board, cache
from outflank.engine.perft import perft
from outflank.rules import bitboard
from outflank.rules.square import squares_in
from tests.support import DATA, needs_data, outflank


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


def test_perft_works_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setenv(cache.CACHE_VARIABLE, "/dev/null/cache")
    done = outflank("perft", 5)
    assert done.stdout.split()[-1] == "1396"
    assert "Compiling" in done.stderr


@pytest.mark.parametrize(("module", "source", "depends"), [
    ("outflank.agents.classic.alphabeta", "outflank.engine.vector", True),
    ("outflank.agents.champion.agent", "outflank.engine.champion.table", True),
    ("outflank.agents.classic.alphabeta", "outflank.engine.champion.table", False),
])  # fmt: skip
def test_a_cache_is_keyed_on_what_its_module_imports(module, source, depends):
    assert (source in cache._sources(module)) is depends
