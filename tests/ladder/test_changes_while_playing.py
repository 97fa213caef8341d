"""Agents enter and leave an event while its runner goes on."""

from collections import Counter
from pathlib import Path

import pytest

from outflank import OutflankError
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from tests.support import (
    RANDOM_BOT,
    bot,
    by_name,
    eventually,
    ladder,
    needs_module,
    needs_sandbox,
    outflank,
    outflank_json,
    read_until,
    started,
    stored_games,
    write,
)
from tests.web.support import invite, serving

pytestmark = pytest.mark.slow


def loads(name):
    """How often a process of this agent has started."""
    return sum(log.read_text().count("loaded") for log in Path().glob(f"outflank-logs/*/*-{name}.log"))


def test_a_runner_takes_up_an_added_agent_and_drops_a_withdrawn_one_without_starting_the_others_again():
    gate = f"while not os.path.exists({str(Path('go').absolute())!r}): time.sleep(0.05)"
    first = bot(gate, "first.py", top="print('loaded')")
    with started("ladder", first, "random", "greedy", "--games", 20, "-j", 1, "--port", 0) as runner:
        read_until(runner.stderr, "Watch it")
        outflank("withdraw", "greedy")
        write("late/ana.py", RANDOM_BOT)
        write("late/bo.py", "def choose(:")
        assert "Another runner is playing" in outflank("add", "late").stderr
        Path("go").touch()
        runner.communicate()
    results = outflank_json("report")
    games = Counter(frozenset((met["agent"], met["opponent"])) for met in results["crosstable"])
    assert (runner.returncode, results["games_left"], results["forfeits"], loads("first")) == (0, 0, [], 1)
    assert by_name(results)["ana"]["games"] == 40 and by_name(results)["greedy"]["games"] <= 1
    assert frozenset(("first", "random")) in games and [agent["name"] for agent in results["left_out"]] == [
        "bo"
    ]


def test_a_change_is_not_saved_over_that_of_another_program():
    ladder("random", "greedy", "--games", 2)
    with Database(Path("outflank.db")) as database:
        event = StoredEvent(database)
        before, after = event.entrants(), event.entrants()
        after[0].note = "noted"
        outflank("withdraw", "greedy")
        event.save_changes(before, after)
        assert [(e.note, e.status) for e in event.entrants()] == [("noted", "active"), ("", "withdrawn")]
        after[1].note = "noted"
        with pytest.raises(OutflankError, match="another program changed the agents"):
            event.save_changes(before, after)


@needs_sandbox
@needs_module("uvicorn")
def test_uploads_do_not_start_the_sites_agents_again():
    ladder(bot("pass", "house.py", top="print('loaded')"), "random", "--games", 2, "--move-time", 10)
    token = invite("Ada")
    with serving("--uploads", "-j", 1) as site:
        for version in range(3):
            assert site.settled(token, site.upload(token, f"# {version}\n{RANDOM_BOT}"))["state"] == "entered"
            site.idle_results()
        eventually(lambda: "Every game so far has been played" in site.page("/").text)
    assert (len(stored_games()), loads("house")) == (2 + 3 * 4, 2)


@needs_sandbox
@needs_module("uvicorn")
@needs_module("distributed")
def test_the_site_plays_its_uploads_on_a_cluster():
    from distributed import LocalCluster

    token = invite("Ada")
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster,
        serving("--uploads", "--cluster", cluster.scheduler_address) as site,
    ):
        for version in range(2):
            site.settled(token, site.upload(token, f"# {version}\n{RANDOM_BOT}"))
            results = site.idle_results()
        assert (by_name(results)["Ada-v2"]["games"], results["forfeits"]) == (40, [])
        assert "outflank" in cluster.scheduler.task_prefixes
