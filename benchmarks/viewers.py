"""Many viewers of the site's live page, some of them stalled, during a timed event that keeps every core busy."""

import asyncio
import json
import re
import socket
import subprocess
import time
from functools import cache
from pathlib import Path
from statistics import median, quantiles

from benchmarks.measure import arguments, outflank, run, scratch, serving

# It uses most of its time, and reports the moment of its answer in the place of its nodes.
BOT = """
import time
import outflank

def choose(turn):
    end = time.monotonic() + 0.8 * turn.time_allowed
    while time.monotonic() < end:
        pass
    return outflank.Choice(turn.rng.choice(turn.legal_moves), nodes=int(1000 * time.time()))
"""


@cache
def moments_in(line):
    return {int(text.replace(b",", b"")) / 1000 for text in re.findall(rb"([\d,]+) nodes", line)}


async def request(port, path):
    connection = socket.create_connection(("127.0.0.1", port))
    reader, writer = await asyncio.open_connection(sock=connection, limit=1 << 20)
    writer.write(f"GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
    return reader, writer


async def watch(port, delays):
    """Notes, for each move made after it joined, how long it took to arrive."""
    reader, _writer = await request(port, "/events/2/stream")
    joined = time.time()
    async for line in reader:
        now = time.time()
        for moment in moments_in(line):
            if moment > joined:
                delays.setdefault(moment, now - moment)


async def follow_page(port, offset):
    """As the page's script does."""
    await asyncio.sleep(offset)
    while True:
        reader, writer = await request(port, "/events/2/live")
        assert (await reader.read()).startswith(b"HTTP/1.1 20")
        writer.close()
        await asyncio.sleep(2)


def stall(port):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect(("127.0.0.1", port))
    connection.sendall(b"GET /events/2/stream HTTP/1.1\r\nHost: localhost\r\n\r\n")
    return connection


async def measure(site, port, runner):
    stalled = [stall(port) for _ in range(options.stalled)]
    delays = [{} for _ in range(options.viewers - options.stalled)]
    tasks = [asyncio.create_task(watch(port, own)) for own in delays]
    tasks += [asyncio.create_task(follow_page(port, 2 * at / len(delays))) for at in range(len(delays))]
    peak, began, used = 0, time.monotonic(), sum(site.cpu_times()[:2])
    while runner.poll() is None:
        await asyncio.sleep(0.2)
        peak = max(peak, site.memory_info().rss / 2**20)
    assert not any(task.done() for task in tasks), "a viewer was turned away"
    every = [delay for own in delays for delay in own.values()]
    moves = len(set().union(*delays))
    print(
        f"{len(delays)} viewers beside {len(stalled)} stalled ones got {len(every) / len(delays) / moves:.1%} of "
        f"{moves:,} moves, after a median of {median(every):.2f} s; 99% within {quantiles(every, n=100)[-1]:.2f} s, "
        f"and the slowest in {max(every):.2f} s"
    )
    share = (sum(site.cpu_times()[:2]) - used) / (time.monotonic() - began)
    print(f"the site peaked at {peak:.0f} MB, and used {share:.0%} of a core")


options = arguments(__doc__, viewers=200, stalled=40, games=16, tables=2, seconds=0.25)
with scratch():
    Path("bot.py").write_text(BOT)
    run(outflank("match", "random", "greedy", "--games", 2, "--port", 0))
    match = (
        "a=bot.py",
        "b=bot.py",
        "--games",
        options.games,
        "-j",
        options.tables,
        "--move-time",
        options.seconds,
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        serving() as (site, port),
        subprocess.Popen(outflank("match", *match, "--port", 0, "--json"), **pipes) as runner,
    ):
        next(line for line in runner.stderr if "/" in line and "games" in line)
        asyncio.run(measure(site, port, runner))
        results = json.load(runner.stdout)
    print(f"{results['games']} games at {options.seconds} s a move, with {len(results['forfeits'])} forfeits")
