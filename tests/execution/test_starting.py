"""How many processes an event starts, and what they cost."""

import sys
from pathlib import Path

import psutil
import pytest

from tests.support import KILL, all_ended, bot, ladder, read_until, started, stop

pytestmark = pytest.mark.slow


def test_a_short_event_waits_for_a_busy_agent_and_does_not_load_it_again():
    loading = "open('loads', 'a').write('x'); time.sleep(3)"
    agents = [bot("", f"{name}.py", top=loading) for name in "abc"]
    assert ladder(*agents, "--games", 2, "-j", 2)["games"] == 6
    assert Path("loads").read_text() == "xxx"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(("clock", "are_forks"), [([], True), (["--move-time", 20], False)])
def test_built_in_agents_are_forks_unless_a_clock_runs(clock, are_forks):
    with started("match", "alphabeta", "hash", "--pace", 1, "-j", 1, "--port", 0, *clock) as runner:
        read_until(runner.stderr, "Watch it")
        (supervisor,) = psutil.Process(runner.pid).children()
        agents = supervisor.children()
        assert [agent.cmdline() == supervisor.cmdline() for agent in agents] == [are_forks] * 2
        # Another agent's pipe, or the runner's, would never close.
        pipes = [
            {link for fd in Path(f"/proc/{agent.pid}/fd").iterdir() if "pipe:" in str(link := fd.readlink())}
            for agent in agents
        ]
        assert list(map(len, pipes)) == [1, 1] and pipes[0] != pipes[1]
        stop(runner, KILL)
        all_ended([supervisor, *agents])
