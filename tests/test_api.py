"""Running a ladder from Python."""

from itertools import combinations

import numpy as np
import pytest

import outflank as package
from outflank.games.reversi.rules import SHIPPED_OPENINGS as SHIPPED
from tests.support import outflank_json


def test_the_python_interface_takes_paths_and_numpys_numbers():
    td = {
        "spec": "td",
        "name": "td",
        "options": {"weights": SHIPPED.with_name("td.npz"), "depth": np.int64(1)},
    }
    assert package.run_ladder([td, "random"], games=np.int64(2), port=0).games == 2


def test_the_python_interface():
    results = package.run_ladder(
        ["random", {"spec": "greedy", "name": "g"}, "greedy"], games=2, anchor="g", port=0
    )
    assert {(met.agent, met.opponent) for met in results.crosstable} == set(
        combinations([s.name for s in results.standings], 2)
    )
    assert results.to_dict() == outflank_json("report")
    assert "Win rate" in repr(results)
    with pytest.raises(package.OutflankError, match="Did you mean 'games'"):
        package.run_ladder(["random", "greedy"], gmaes=2)
