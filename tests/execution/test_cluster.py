"""A real Dask scheduler and real workers, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from tests.support import (
    address_in,
    all_ended,
    eventually,
    free_port,
    games_so_far,
    ladder,
    needs_module,
    outflank,
    outline,
    read_until,
    refusal,
    running,
    started,
    write,
)

pytestmark = needs_module("distributed")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
EVENT = ("home/bot.py:table=home/table.txt", "greedy", "random", "--games", 24, "--seed", 3)


class Dask(ExitStack):
    def start_scheduler(self):
        self.address = f"tcp://127.0.0.1:{(port := free_port())}"
        options = (
            "--host",
            "127.0.0.1",
            "--port",
            port,
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        )
        self.scheduler = self.enter_context(
            running([sys.executable, "-m", "distributed.cli.dask_scheduler", *options], **QUIET)
        )

    def start_worker(self, **environment):
        """In a folder of its own, like a machine that has none of the agents' files."""
        Path(folder := f"worker-{free_port()}").mkdir()
        options = (
            "--host",
            "127.0.0.1",
            "--nthreads",
            1,
            "--no-nanny",
            "--no-dashboard",
            "--local-directory",
            ".",
        )
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            self.address,
            *options,
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        return self.enter_context(running(command, cwd=folder, env=os.environ | environment, **QUIET))


@pytest.fixture
def dask():
    with Dask() as cluster:
        cluster.start_scheduler()
        yield cluster


@pytest.fixture
def local_games():
    write("home/helper.py", "def pick(moves, rng, skip):\n    return rng.choice(moves[skip:] or moves)")
    write("home/table.txt", "1")
    write("home/beside.txt", "1")
    write("home/bot.py", """
        from pathlib import Path
        import helper
        def choose(turn, table=""):
            skip = int(Path(table).read_text()) + int(Path(__file__).with_name("beside.txt").read_text())
            return helper.pick(turn.legal_moves, turn.rng, skip)
    """)  # fmt: skip
    assert not ladder(*EVENT, "--db", "local.db")["forfeits"]
    return outline("local.db")


def agents_of(worker):
    return psutil.Process(worker.pid).children(recursive=True)


@pytest.mark.slow
def test_a_local_cluster_plays_the_same_games(local_games):
    ladder(*EVENT, "--cluster", "local:2")
    assert outline() == local_games


@pytest.mark.slow
def test_a_worker_killed_mid_batch_and_one_that_joins_late(dask, local_games):
    first = dask.start_worker()
    with started(
        "ladder", *EVENT, "--cluster", dask.address, "--pace", 0.001, "--port", 0, "--json"
    ) as runner:
        address = address_in(runner)
        Path("home").rename("gone")
        with started("monitor", "--connect", address) as monitor:
            read_until(monitor.stderr, " beat ")
        eventually(games_so_far)
        agents = eventually(lambda: len(found := agents_of(first)) >= 3 and found)
        first.kill()
        read_until(runner.stderr, "lost the worker")
        late = dask.start_worker()
        assert json.loads(runner.communicate()[0])["games"] == 72
    assert outline() == local_games
    assert all_ended(agents) and not agents_of(late)


@pytest.mark.slow
def test_a_lost_scheduler_and_a_resumed_event(dask, local_games):
    worker = dask.start_worker()
    with started("ladder", *EVENT, "--cluster", dask.address, "--pace", 0.002, "--port", 0) as runner:
        eventually(games_so_far)
        agents = eventually(lambda: agents_of(worker))
        dask.scheduler.kill()
        assert "lost the Dask scheduler" in runner.communicate()[1]
    assert (runner.returncode, all_ended(agents), games_so_far() < 72) == (2, True, True)
    outflank("resume", "--cluster", "local:1", "--pace", 0, "--port", 0)
    assert outline() == local_games


@pytest.mark.slow
def test_a_killed_coordinator_leaves_no_agent_behind(dask):
    worker = dask.start_worker()
    write("stuck.py", "import time\ndef choose(turn):\n    time.sleep(999)")
    with started(
        "match", "stuck.py", "random", "--cluster", dask.address, "--hang-timeout", 999, "--port", 0
    ) as runner:
        read_until(runner.stderr, "Event 1")
        agents = eventually(lambda: len(found := agents_of(worker)) >= 3 and found)
    assert all_ended(agents)


def test_a_worker_that_lacks_an_engine_is_named_before_play(dask):
    dask.start_worker(PATH="/nowhere")
    message = refusal("match", "exec:cat", "random", "--cluster", dask.address, "--port", 0)
    assert "cat cannot start on the worker tcp://127.0.0.1:" in message
    assert not Path("outflank.db").exists()


def test_a_worker_with_another_version_is_named_before_play(dask, tmp_path):
    write("old/outflank/__init__.py", "")
    write("old/outflank/version.py", "__version__ = '0.0.1'")
    dask.start_worker(PYTHONPATH=str(tmp_path / "old"))
    assert "has Outflank 0.0.1" in refusal(
        "match", "greedy", "random", "--cluster", dask.address, "--port", 0
    )


def test_a_bad_address_is_named():
    assert "not a Dask scheduler's address" in refusal(
        "match", "greedy", "random", "--cluster", "127.0.0.1:x", "--port", 0
    )
