import csv
from pathlib import Path

import pytest

from tests.browser import HOSTILE
from tests.support import ladder, outflank, write

FORMULA = "=1+1"


@pytest.fixture
def results():
    write(
        "event.toml",
        f'agents = [{{spec = "random", name = "{HOSTILE}"}}, {{spec = "greedy", name = "{FORMULA}"}}, "random"]',
    )
    return ladder("--config", "event.toml", "--games", 4, "--seed", 1)


def test_names_stay_text_in_a_spreadsheet(results):
    outflank("report", "--csv", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert {row["name"] for row in rows} == {HOSTILE, f"'{FORMULA}", "random"}
    assert [float(row["score"]) for row in rows] == [standing["score"] for standing in results["standings"]]
