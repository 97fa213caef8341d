from pathlib import Path

import pytest

from outflank.learning.studies.search import branching_factor
from tests.support import needs_module, outflank, outflank_json


def test_the_branching_factor_follows_from_the_nodes_and_the_depth():
    assert branching_factor(3.4e6 / 30, 5) == pytest.approx(10.0, abs=0.05)


@pytest.mark.slow
def test_each_refinement_visits_fewer_nodes():
    findings = outflank_json("study", "search", "--games", 2)
    nodes = {row["search"]: row["nodes"] for row in findings["same_positions"]}
    assert nodes["MinMax"] == nodes["NegaMax"] > nodes["AlphaBeta"] > max(nodes["Hash"], nodes["History"])
    assert nodes["HashHistory"] < min(nodes["Hash"], nodes["History"])
    assert [row["depth"] for row in findings["whole_games"]] == [5, 5, 8, 8, 9, 10]


@pytest.mark.slow
def test_tabular_methods_approach_the_exact_values():
    findings = outflank_json("study", "tabular", "--games", 20_000)
    assert (findings["states"], findings["value"]) == (62_789, -10)
    for method in ("monte_carlo", "td"):
        first, *_, last = findings[method]
        assert last["error"] < min(0.6, first["error"] / 4)
        assert last["start_value"] == pytest.approx(-10, abs=0.5)


@pytest.mark.slow
def test_depth_buys_strength():
    shallow, deep = outflank_json("study", "depth", "alphabeta", "--depths", "1,4", "--games", 40)["depths"]
    assert (shallow["elo"], shallow["games"], deep["depth"]) == (0, 40, 4)
    assert deep["elo"] > deep["elo_error"]


def test_random_play_loses_to_wpc():
    assert 0.1 < outflank_json("study", "wpc", "random", "--games", 200)["scores"][0]["score"] < 0.35


@pytest.mark.slow
@needs_module("matplotlib")
def test_a_study_draws_in_the_terminal_and_in_a_file():
    assert "o TD(lambda)" in outflank("study", "tabular", "--games", 100, "--plot", "out.png").stdout
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
