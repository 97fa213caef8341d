"""Studies of agents of 2048."""

import os

import pytest

from outflank.agents.twenty48.tables import folder
from tests.games.twenty48.support import GAME
from tests.support import execute, ladder, needs_sandbox, outflank, outflank_json, outline, stored_games

BUILT_TABLES = folder.folder()
needs_tables = pytest.mark.skipif(
    not (folder.built_size() or os.environ.get("OUTFLANK_TEST_ALL")), reason=f"needs `{folder.COMMAND}`"
)


def figures(row):
    return row["games"], row["mean_score"], row["mean_score_error"], row["tile_rates"]


@pytest.mark.slow
def test_a_study_in_the_kernels_plays_the_referees_games():
    study = ("study", "depth", "expectimax", *GAME, "--depths", "0,1", "--games", 3, "--seed", 7)
    inside, refereed = outflank_json(*study)["depths"], outflank_json(*study, "--db", "kept.db")["depths"]
    assert [row["depth"] for row in inside] == [0, 1]
    for one, other in zip(inside, refereed, strict=True):
        assert figures(one)[:3] == pytest.approx(figures(other)[:3])
        assert (one["tile_rates"], one["moves_per_second"] > 0) == (other["tile_rates"], True)
    assert len(stored_games("kept.db")) == 6


@pytest.mark.slow
@needs_tables
@needs_sandbox
def test_the_champion_maps_its_tables_in_the_sandbox_and_plays_as_in_a_study():
    spec, options = "champion:tables=small", (*GAME, "--games", 1, "--seed", 3)
    (row,) = outflank_json("study", "depth", spec, "--depths", 2, *options)["depths"]
    (standing,) = ladder(f"{spec},depth=2", *options, "--sandbox", "--memory", 100)["standings"]
    assert (figures(standing), row["tile_rates"]["8192"]) == (figures(row), 1)
    assert any(thinking.score for _, thinking in stored_games()[0].played.thinking)


@pytest.mark.slow
@needs_tables
def test_an_event_keeps_its_champion_when_tables_are_built_later(no_tables):
    ladder("champion:depth=0", *GAME, "--games", 2)
    whole = outline()
    execute("DELETE FROM games WHERE number = 2")
    no_tables.symlink_to(BUILT_TABLES)
    outflank("resume", "--port", 0)
    assert outline() == whole
    for _ in range(2):
        standings = outflank_json("add", "champion:depth=0", "--port", 0)["standings"]
    assert {standing["name"]: standing["spec"] for standing in standings} == {
        "champion:depth=0": "champion:depth=0,tables=none",
        "champion:depth=0-v2": f"champion:depth=0,tables={folder.built_size()}",
    }
