"""Solving, storing and reading tables."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from benchmarks import small_boards
from outflank import OutflankError
from outflank.agents.twenty48.adviser import ChampionAdviser
from outflank.agents.twenty48.tables import building, folder, snake
from outflank.agents.twenty48.tables.building import Cost
from outflank.agents.twenty48.tables.catalog import SETS, Use
from outflank.agents.twenty48.tables.formation import Formation, Layout
from outflank.agents.twenty48.tables.index import index_arrays, layer_sizes
from outflank.agents.twenty48.tables.lookup import Tables
from outflank.agents.twenty48.tables.table_file import MappedTable
from outflank.games.twenty48.board import read_board, slid
from outflank.games.twenty48.position import Position
from outflank.learning import tables as training
from outflank.learning.findings import Reporter
from tests.games.twenty48.support import TINY, WITH_TINY_TABLES, turned
from tests.support import ROOT, outflank, outflank_json, refusal, wine_lacks

SIX_FREE = Formation("six-free", (Layout.drawn("#### #### ##*1 1111", 4),), 4, 16 + 24)
FROZEN = read_board("HGFEDCBA98000000")[:10]


def built(formation, path, progress=lambda slots: None):
    with ThreadPoolExecutor(2) as threads:
        building.build(formation, Path(path), threads, progress)
    return MappedTable(Path(path))


@cache
def chance_after_slide(tiles):
    """In `SIX_FREE`, by the plain rules."""
    if tiles[:10] == FROZEN and tiles[10] == 16 and tiles[11] <= 8:
        return 1
    if tiles[:10] != FROZEN or max(tiles[10:]) > 8 or sum(tiles[10:]) > SIX_FREE.largest_sum:
        return 0
    position, total = Position(tiles, tiles_due=1), 0
    for move, chance in zip(position.legal_moves, position.chances, strict=True):
        after = position.play(move)
        if sum(after.tiles[10:]) <= SIX_FREE.largest_sum:
            total += chance * max(
                (chance_after_slide(after.play(m).tiles) for m in after.legal_moves), default=0
            )
    return total


@pytest.mark.parametrize("board", [(2, 2, 32), (2, 3, 128)])
def test_the_solver_reproduces_the_known_answers(board):
    found, known = small_boards.answers(*board), small_boards.KNOWN[board]
    assert found[:2] == known[:2]
    assert found[2:] == pytest.approx(known[2:], rel=3e-6)  # it sums in 32 bits


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_table_gives_every_moves_exact_chance_in_every_symmetry(is_stored):
    """The stored file is the format's first version."""
    file = MappedTable(ROOT / "tests/stored/1/six-free.table") if is_stored else built(SIX_FREE, "a.table")
    adviser = ChampionAdviser(Tables.of([Use(SIX_FREE, (), takes_larger=True)], [file]), 1)
    rng, compared = Random(1), 0
    for _ in range(300):
        tiles = (*FROZEN, *(rng.choice([0, 2, 2, 4, 8]) for _ in range(6)))
        chances = {
            slid(tiles, m)[0]: chance_after_slide(slid(tiles, m)[0]) for m in Position(tiles).legal_moves
        }
        if max(chances.values(), default=0) > 0.001 and sum(tiles[10:]) <= 32:
            symmetry = rng.randrange(8)
            advice = adviser.advise(position := Position(turned(tiles, symmetry)))
            expected = {turned(after, symmetry): chance for after, chance in chances.items()}
            found = {position.play(move).tiles: advice.chances.get(move, 0) for move in position.legal_moves}
            assert (advice.goal, found) == (16, pytest.approx(expected, abs=1e-4))
            compared += 1
    assert compared > 100


def test_an_interrupted_table_goes_on_to_the_same_file(monkeypatch):
    monkeypatch.setattr(building, "CHECKPOINT_SECONDS", 0)
    whole, resumed = [], []
    built(SIX_FREE, "whole.table", whole.append)

    def interrupt(slots):
        if slots >= whole[12]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        built(SIX_FREE, "a.table", interrupt)
    assert not Path("a.table").exists()
    with Path("a.part").open("ab") as draft:
        draft.write(b"half of the next layer")
    built(SIX_FREE, "a.table", resumed.append)
    assert resumed == whole[13:]
    assert Path("a.table").read_bytes() == Path("whole.table").read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["a.table", "whole.table"]


def test_a_damaged_checkpoint_starts_the_table_again():
    Path("a.part").write_bytes(b"old")
    Path("a.checkpoint").write_bytes(b"PK\x03\x04 cut short")
    built(SIX_FREE, "a.table")
    built(SIX_FREE, "whole.table")
    assert Path("a.table").read_bytes() == Path("whole.table").read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-100], "is damaged"),
        (lambda data: b"", "is damaged"),
        (lambda data: data[:-2000] + bytes([data[-2000] ^ 1]) + data[-1999:], "is damaged"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "a newer release"),
    ],
)
def test_a_bad_file_is_refused(change, cause):
    built(SIX_FREE, "a.table")
    Path("b.table").write_bytes(change(Path("a.table").read_bytes()))
    with pytest.raises(OutflankError, match=cause):
        MappedTable(Path("b.table"))


def test_the_estimate_counts_the_slots_and_the_sets_keep_within_their_budgets():
    for use in TINY:
        assert Cost.of(use.formation).slots == layer_sizes(index_arrays(use.formation)).sum()
    small, large = ({use.formation for use in SETS[size]} for size in ("small", "large"))
    assert small < large
    assert len({formation.name for formation in large}) == len(large)
    assert Cost.of(*small).disk < 2.6e9
    assert Cost.of(*large).disk < 18e9


def test_each_table_is_asked_where_its_least_tile_can_stand():
    """A tile with a large neighbour after it cannot be the least of tiles that descend."""
    for use in SETS["large"]:
        large = use.formation.layouts[0].large_cells
        assert set(use.anchor_cells) <= set(large)
        if use.must_descend:
            assert not {cell + step for cell in use.anchor_cells for step in (1, 4)} & set(large)


@pytest.mark.slow
@wine_lacks("symbolic links, which bring the compiled kernels into this test's cache")
def test_train_tables_says_the_cost_first_and_builds_only_what_is_missing(no_tables):
    def train():
        return outflank("train", "tables", "--rules", 2048, command=WITH_TINY_TABLES).stderr

    study = ("study", "depth", "champion:tables=small", "--rules", 2048, "--depths", 1, "--games", 1)
    assert "Run `outflank train tables --rules 2048` once" in refusal(*study)
    assert "train tables" in refusal("ladder", "champion:tables=small", "--rules", 2048, "--port", 0)
    assert train().startswith("Building 3 tables will take about")
    assert train().startswith("The small tables are ready")
    assert outflank_json(*study, command=WITH_TINY_TABLES)["depths"][0]["games"] == 1
    (no_tables / "six-32.table").write_bytes(b"x")
    assert "six-32.table is damaged. `outflank train tables" in refusal(*study, command=WITH_TINY_TABLES)
    assert train().startswith("Building 1 table will")
    assert "only 2048 has tables" in refusal("train", "tables", "--rules", "reversi")


def test_building_is_refused_without_disk_or_memory_or_beside_another_builder(no_tables, monkeypatch):
    def cause():
        with pytest.raises(OutflankError) as refused:
            training.train("small", 2, Reporter())
        return str(refused.value)

    with folder.sole_builder():
        assert "another command is building" in cause()
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10**9))
    assert "of disk" in cause() and "1.0 GB free" in cause()
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10**12))
    monkeypatch.setattr(folder.psutil, "virtual_memory", lambda: SimpleNamespace(available=2 * 10**8))
    assert "of memory, and only 0.2 GB is free" in cause()
    assert {path.name for path in no_tables.iterdir()} <= {"lock"}


@pytest.mark.parametrize("symmetry", range(8))
def test_advice_is_the_same_in_any_corner(tiny_tables, symmetry):
    adviser = ChampionAdviser(tiny_tables, 2)
    for board, goal in {"EDC1BA6223010120": 64, "A972853131002000": None}.items():
        position, image = Position(read_board(board)), Position(turned(read_board(board), symmetry))
        advice, other = adviser.advise(position), adviser.advise(image)
        worth = {turned(position.play(move).tiles, symmetry): value for move, value in advice.worth.items()}
        assert {image.play(move).tiles: value for move, value in other.worth.items()} == pytest.approx(
            worth, abs=1e-3
        )
        assert (advice.goal, other.goal, advice.worth[advice.best]) == (goal, goal, 1)


def test_the_snake_is_solved_from_its_board_and_played_to_its_goal(no_tables):
    start = Position(turned(read_board("A987654121100000"), 3))
    adviser = ChampionAdviser(training.snake_tables(start.tiles, 2, Reporter()), 1)
    first, wins = adviser.advise(start), 0
    for seed in range(100):
        position, rng = start, Random(seed)
        while not position.is_over and (advice := adviser.advise(position, all_chances=False)).goal:
            position = position.play(advice.best)
            position = position.play(position.drawn(rng))
        wins += any(position.play(m).tiles.count(32) == 2 for m in position.legal_moves)
    assert (first.goal, wins / 100) == (16, pytest.approx(first.chances[first.best], abs=0.05))
    assert first.chances[first.best] > 0.5
    with pytest.raises(OutflankError, match="no snake"):
        snake.uses_for(read_board("1100000000000000"))


def test_without_a_table_the_chance_is_that_of_lasting(tiny_tables):
    """After `right` only a new 2 lets the game go on, and after `down` two 8s can merge."""
    advice = ChampionAdviser(tiny_tables, 1).advise(Position(read_board("3459456376341780")))
    chances = {str(move): chance for move, chance in advice.chances.items()}
    assert (advice.aim, chances) == ("to last 2 more moves", pytest.approx({"right": 0.9, "down": 1}))
