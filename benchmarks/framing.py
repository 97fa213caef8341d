"""Games a second at one table, with the runner's own framing beside libzmq, which carries remote agents' messages."""

import socket
import subprocess
from pathlib import Path

from benchmarks.measure import BOT, alternating, arguments, bots, outflank, run, scratch

options = arguments(__doc__, rounds=5, games=1000)


def rate(command):
    Path("outflank.db").unlink(missing_ok=True)
    played = run(command)
    assert (played.json["games"], played.json["forfeits"]) == (options.games, [])
    return options.games / played.seconds


def through_libzmq():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    commands = [outflank("agent", f"{name}={BOT}", "--connect", f"127.0.0.1:{port}") for name in "ab"]
    agents = [subprocess.Popen(command, stderr=subprocess.PIPE) for command in commands]
    try:
        return rate(
            outflank("match", "remote:a", "remote:b", "--games", options.games, "--port", port, "--json")
        )
    finally:
        for agent in agents:
            agent.kill()
            agent.communicate()


with scratch():
    print(alternating(lambda: rate(bots(options.games, "-j", 1)), through_libzmq, options.rounds))
