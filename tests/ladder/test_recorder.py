"""What monitors are told of an event."""

from pathlib import Path

import pytest

from outflank.event.settings import stored_settings
from outflank.ladder.recorder import Recorder
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from tests.support import ladder


@pytest.mark.slow
def test_monitors_get_the_reports_order_where_win_rates_mislead():
    agents = [*(f"r{n}=random" for n in range(5)), *(f"alphabeta:depth={depth}" for depth in range(1, 6))]
    standings = ladder(*agents, "--format", "adaptive", "--total-games", 200, "--seed", 1)["standings"]
    with Database(Path("outflank.db")) as database:
        event = StoredEvent(database, None)
        recorder = Recorder(event, stored_settings(event.settings), event.entrants())
        recorder.status()
        recorder.writer.close()
        shown = [row.name for row in recorder.status().standings]
    assert shown == [standing["name"] for standing in standings]
    assert standings != sorted(standings, key=lambda standing: -standing["score"])
