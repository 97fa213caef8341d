import time
from contextlib import closing
from pathlib import Path
from threading import Semaphore

import pytest

from outflank import OutflankError, load_results, run_ladder
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.writer import Writer
from tests.support import execute, refusal, stored_games


@pytest.mark.parametrize("kind", ["text", "foreign", "newer"])
def test_a_file_that_is_not_ours_is_refused_and_left_untouched(kind):
    if kind == "text":
        Path("outflank.db").write_text("my thesis")
    elif kind == "foreign":
        execute("CREATE TABLE games (x)")
    else:
        Database(Path("outflank.db"), create=True).close()
        execute("PRAGMA user_version = 99")
    before = Path("outflank.db").read_bytes()
    assert "left untouched" in refusal("ladder", "random", "greedy")
    assert (Path("outflank.db").read_bytes(), len(list(Path().iterdir()))) == (before, 1)


def test_storing_a_game_twice_counts_it_once():
    run_ladder(["'); DROP TABLE games; --=random", "greedy"], games=2, port=0)
    games = stored_games()
    with Database(Path("outflank.db")) as database:
        StoredEvent(database).games.add(games)
    assert stored_games() == games


def test_events_share_a_file():
    first, second = (run_ladder(["random", "greedy"], games=games, port=0) for games in (2, 4))
    assert (load_results(event=1), load_results()) == (first, second)
    with pytest.raises(OutflankError, match="its events are 1 to 2"):
        load_results(event=3)


def test_a_slow_first_reading_of_the_totals_does_not_hold_back_the_next():
    run_ladder(["random", "greedy"], games=2, port=0)
    first, readings = stored_games()[0], Semaphore(0)
    delays = iter([1.0])

    def read_more(event, totals):
        time.sleep(next(delays, 0))
        readings.release()

    with (
        Database(Path("outflank.db")) as database,
        closing(Writer(StoredEvent(database), read_more)) as writer,
    ):
        writer.wants_totals = True
        assert readings.acquire(timeout=30)
        writer.add(first._replace(number=3))
        assert readings.acquire(timeout=30)
