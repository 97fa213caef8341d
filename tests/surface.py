"""Observing what programs rely on: wire bytes, flags, JSON keys, hashes and seeded games.

It uses only the command, so a release's own Python can run it: `python -P tests/surface.py FILE` records that
release's surface. tests/test_released_surface.py compares today's with the record.
"""

import json
import re
import subprocess
import sys
import tempfile
import zlib
from contextlib import chdir
from pathlib import Path

import msgpack
import zmq

COMMAND = [sys.executable, "-P", "-m", "outflank"]
ENDGAME = "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X"


def run(*arguments):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False
    ).stdout


def _socket(context, kind):
    socket = context.socket(kind)
    socket.linger, socket.rcvtimeo = 0, 60_000
    return socket


def _greeted(context, address, role):
    socket = _socket(context, zmq.DEALER)
    socket.connect(f"tcp://{address}")
    socket.send(
        msgpack.packb({"type": "hello", "protocol": 1, "game": "reversi", "role": role, "name": "old"})
    )
    return socket


def _in_a_match(role, observe, *arguments):
    command = [*COMMAND, "match", *arguments, "--games", "2", "--seed", "1", "--port", "0", "-j", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as runner:
        line = next(line for line in runner.stderr if "127.0.0.1:" in line)
        address = next(word for word in line.split() if word.startswith("127.0.0.1:"))
        with zmq.Context() as context, _greeted(context, address, role) as socket:
            return observe(socket)


def server_bytes():
    """Each message to an agent that always takes the highest legal square, in hexadecimal."""

    def play(socket):
        received = []
        while (message := msgpack.unpackb(data := socket.recv()))["type"] != "bye":
            if message["type"] == "welcome":
                data = data.replace(message["token"].encode(), b"0" * len(message["token"]))
            elif message["type"] == "start":
                socket.send(msgpack.packb({"type": "ready", "games": [g["game"] for g in message["games"]]}))
            elif message["type"] == "turns":
                moves = [[turn[0], turn[1], turn[4].bit_length() - 1] for turn in message["turns"]]
                socket.send(msgpack.packb({"type": "moves", "moves": moves}))
            if message["type"] != "ping":
                received.append(data.hex())
        return [*received, data.hex()]

    return _in_a_match("agent", play, "remote:old", "greedy", "--move-time", "50")


def agent_bytes(from_server):
    """What `outflank agent` answers to those messages."""
    Path("thinker.py").write_text(
        "from outflank import Choice\n"
        "def choose(turn):\n"
        "    move = turn.rng.choice(turn.legal_moves)\n"
        "    return Choice(move, 1.5, len(turn.moves), turn.position.empties, [move]) if move % 2 else move\n"
    )
    with zmq.Context() as context, _socket(context, zmq.ROUTER) as socket:
        port = socket.bind_to_random_port("tcp://127.0.0.1")
        with subprocess.Popen(
            [*COMMAND, "agent", "thinker.py", "--connect", str(port)], stderr=subprocess.DEVNULL
        ):
            route, hello = socket.recv_multipart()
            sent = [hello.hex()]
            for data in map(bytes.fromhex, from_server):
                socket.send_multipart([route, data])
                if msgpack.unpackb(data)["type"] in ("start", "turns"):
                    sent.append(socket.recv_multipart()[1].hex())
    return sent


def monitor_fields():
    """An update holds times, so its fields and their types are recorded in place of its bytes."""

    def watch(socket):
        fields = set()
        while (message := msgpack.unpackb(socket.recv()))["type"] != "bye":
            socket.send(msgpack.packb({"type": "ping"}))
            for board in message.get("boards", []):
                fields |= {f"{path}: {type(value).__name__}" for path, value in _leaves(board)}
            for result in message.get("results", []):
                fields |= {f"result{path}" for path, _ in _leaves(result)}
        return sorted(fields)

    return _in_a_match("monitor", watch, "random", "greedy", "--pace", "0.02")


def _leaves(value, path=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}")
    elif isinstance(value, list) and value:
        for item in value:
            yield from _leaves(item, f"{path}[]")
    else:
        yield path, value


def flags(*words):
    """Each command and each of its flags, as its help lists them."""
    text = run(*words, "--help")
    listed = re.findall(r"^  (-[\w-]+)(?:, (-[\w-]+))?(?= [^a-z]| *$)", text, re.MULTILINE)
    found = [" ".join([*words, flag]) for names in listed for flag in names if flag]
    for command in re.findall(r"^  ([a-z]+)  ", text if "COMMAND [ARGS]" in text else "", re.MULTILINE):
        found += flags(*words, command)
    return found


def _write_bots():
    Path("helper.py").write_bytes(b"LAST = -1\n")
    Path("last.py").write_bytes(
        b"import helper\ndef choose(turn):\n    return turn.legal_moves[helper.LAST]\n"
    )
    Path("wrong.py").write_bytes(b"def choose(turn):\n    return 'a1'\n")


def json_keys():
    _write_bots()
    Path("end.obf").write_text(f"{ENDGAME}\n")
    quick = ["--games", 2, "--seed", 1, "--port", 0]
    commands = [
        ["match", "random", "greedy", "--sprt", "0,5", *quick],
        ["ladder", "last.py", "wrong.py", "greedy", *quick],
        ["report"],
        ["report", "--game", 1],
        ["check", "last.py"],
        ["agents"],
        ["solve", "end.obf", "--all-moves"],
        ["analyze", "f5d6", "--depth", 1, "--threshold", 0],
    ]
    documents = {" ".join(map(str, words)): json.loads(run(*words, "--json")) for words in commands}
    run("export", "-o", "games.jsonl")
    documents["export"] = [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]
    return sorted(
        {f"{name}: {path}" for name, document in documents.items() for path, _ in _leaves(document)}
    )


def seeded_events():
    """Each format's games, and the hashes of its entrants."""
    _write_bots()
    agents, events = ["last.py", "wrong.py", "greedy", "random"], {}
    for name in ("round-robin", "gauntlet", "swiss", "knockout"):
        results = run("ladder", *agents, "--format", name, "--games", 2, "--seed", 7, "--port", 0, "--json")
        run("export", "-o", "games.jsonl")
        games = [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]
        events[name] = {
            "hashes": [[row["name"], row["file_hash"]] for row in json.loads(results)["standings"]],
            "games": [f"{game['black']} {game['white']} {game['moves']} {game['winner']}" for game in games],
        }
    return events


def _write_class():
    for name in ("ana", "bo"):
        Path("class").mkdir(exist_ok=True)
        Path(f"class/{name}.py").write_text(f"# {name}\ndef choose(turn): return turn.legal_moves[0]\n")
    Path("rubric.toml").write_text('[[baselines]]\nspec = "random"\ngames = 2\nneeds = 0.5\npoints = 1\n')


def _events_of_release_2():
    """Those that the first release could not play."""
    _write_bots()
    _write_class()
    Path("tuned.py").write_text(
        "import outflank\nclass Tuned(outflank.Agent):\n    def __init__(self, at=1): self.at = at\n"
        "    def choose(self, turn): return turn.legal_moves[self.at % len(turn.legal_moves)]\n"
    )
    commands = {
        "2048": "ladder random greedy --rules 2048 --games 2",
        "go": "match random other=random --rules go:size=5 --games 2",
        "adaptive": "ladder random greedy last.py --format adaptive --total-games 8",
        "swiss": "ladder random greedy last.py --format swiss --games 2",
        "baselines": "ladder last.py greedy --baseline random --games 2",
        "tune": "tune tuned.py --parameter at=3,0,9 --games 8",
        "grade": "grade class/ana.py --config rubric.toml",
    }
    for name, command in commands.items():
        results = json.loads(run(*command.split(), "--seed", 7, "--port", 0, "--json"))
        run("export", "-o", "games.jsonl")
        yield name, results, [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]


def later_events():
    """Their JSON keys, and their games."""
    keys, games = set(), {}
    for name, results, records in _events_of_release_2():
        documents = {
            "results": results,
            "export": records,
            "game": json.loads(run("report", "--game", 1, "--json")),
        }
        keys |= {f"{name}{path}" for path, _ in _leaves(documents)}
        games[name] = [
            f"{game['black']} {game['white']} {game['margin']} {zlib.crc32(str(game['moves']).encode())}"
            for game in records
        ]
    for command in ("events", "report --agent ana"):
        keys |= {f"{command}{path}" for path, _ in _leaves(json.loads(run(*command.split(), "--json")))}
    return {"keys": sorted(keys), "games": games}


def record():
    surface = {"server_bytes": server_bytes()}
    surface["agent_bytes"] = agent_bytes(surface["server_bytes"])
    for observe in (monitor_fields, flags, json_keys, seeded_events, later_events):
        surface[observe.__name__] = observe()
    return surface


if __name__ == "__main__":
    output = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        output.write_text(json.dumps(record(), indent=1) + "\n")
