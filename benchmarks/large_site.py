"""How soon the site's pages answer with a million stored games, at rest and while a runner adds to that event."""

import subprocess
import time
from http.client import HTTPConnection

from benchmarks.large_event import store_large_event
from benchmarks.measure import arguments, outflank, scratch, serving

PAGES = [
    *("/", "/events", "/events/1/crosstable", "/events/1/live", "/events/1/agent?name=agent-7"),
    *("/events/1/games", "/events/1/games?page=9000", "/events/1/games?agent=agent-7&result=loss"),
    *("/events/1/games/1000000", "/api/results"),
]


def seconds_for(port, path):
    connection, began = HTTPConnection("127.0.0.1", port), time.perf_counter()
    connection.request("GET", path)
    answer = connection.getresponse()
    assert answer.status == 200 and answer.read(), path
    return time.perf_counter() - began


def report(when, times):
    seconds, path = max(times)
    print(f"{when}: the slowest of {len(times)} answers took {seconds:.2f} s ({path})")


options = arguments(__doc__, seconds=90)
with scratch():
    store_large_event()
    began = time.monotonic()
    with serving() as (site, port):
        print(f"the site starts in {time.monotonic() - began:.0f} s")
        report("at rest", [(seconds_for(port, path), path) for path in PAGES])
        adding = outflank("add", "greedy", "-j", 1, "--pace", 0.002, "--port", 0)
        with subprocess.Popen(adding, stderr=subprocess.PIPE, text=True) as runner:
            next(line for line in runner.stderr if "/" in line and "games" in line)
            times, peak, end = [], 0, time.monotonic() + options.seconds
            while time.monotonic() < end:
                times += [(seconds_for(port, path), path) for path in PAGES]
                peak = max(peak, site.memory_info().rss / 2**20)
                time.sleep(0.2)
            assert runner.poll() is None
            runner.terminate()
            assert "another program holds" not in runner.stderr.read()
        report("while games are added", times)
        print(f"the site peaked at {peak:.0f} MB")
