"""Real servers, agents and monitors on loopback. The hand-made client follows docs/reference/protocol.md."""

import json
import socket
from contextlib import ExitStack, contextmanager

import msgpack
import pytest
import zmq

from outflank.protocol import limits
from tests.support import (
    IS_WINDOWS,
    address_in,
    by_name,
    eventually,
    games_so_far,
    limited,
    outflank,
    read_until,
    refusal,
    started,
    windows_lacks,
    write,
)


class Client:
    def __init__(self, socket):
        self.socket = socket

    def send(self, kind, **fields):
        self.socket.send(msgpack.packb({"type": kind, **fields}))

    def receive(self):
        while (message := msgpack.unpackb(self.socket.recv()))["type"] in ("ping", "update"):
            pass
        return message

    def greet(self, **fields):
        self.send("hello", **{"protocol": 1, "game": "reversi", "role": "agent"} | fields)
        return self.receive()

    def play(self, turns=10**6):
        while turns and (message := self.receive())["type"] != "bye":
            if message["type"] == "start":
                self.send("ready", games=[game["game"] for game in message["games"]])
            elif message["type"] == "turns":
                turns -= 1
                self.send(
                    "moves",
                    moves=[
                        [game, ply, legal.bit_length() - 1] for game, ply, _, _, legal, *_ in message["turns"]
                    ],
                )


@contextmanager
def client(address):
    with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
        dealer.linger, dealer.rcvtimeo, dealer.sndtimeo = 100, 60_000, 1000
        dealer.connect(f"tcp://{address}")
        yield Client(dealer)


def results_of(process):
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return json.loads(output)


@pytest.mark.slow
def test_server_agents_and_monitor_run_as_separate_processes():
    with started("server", "--port", 0, "--games", 4, "--pace", 0.005, "--json") as server:
        address = address_in(server)
        with started("monitor", "--connect", address) as monitor:
            read_until(monitor.stderr, "Open event")
            with (
                started("agent", "greedy", "--connect", address) as one,
                started("agent", "random", "--connect", address) as other,
            ):
                results = results_of(server)
                assert (one.wait(), other.wait()) == (0, 0)
            watched = monitor.communicate()[1]
    assert {name: standing["games"] for name, standing in by_name(results).items()} == {
        "greedy": 4,
        "random": 4,
    }
    assert (games_so_far(), results["forfeits"]) == (4, [])
    assert "Game 4: " in watched
    assert "the server has closed" in watched


def test_a_remote_agent_that_drops_out_carries_on():
    with started("match", "remote:hand", "random", "--games", 2, "--port", 0, "--json") as runner:
        address = address_in(runner, "Waiting at ")
        with client(address) as first:
            token = first.greet(name="hand")["token"]
            first.play(turns=5)
        with client(address) as second:
            assert second.greet(name="hand", token=token)["games"] == [1]
            second.play()
        results = results_of(runner)
    assert (results["games"], results["forfeits"]) == (2, [])


def test_a_refused_client_is_told_why():
    with started("match", "remote:hand", "remote:other", "--port", 0) as runner, ExitStack() as stack:
        address = address_in(runner, "Waiting at ")
        assert stack.enter_context(client(address)).greet(name="hand")["type"] == "welcome"
        for hello, reason in [
            ({"name": "hand"}, "already connected"),
            ({"name": "othr"}, "Did you mean 'other'?"),
            ({"name": "other", "protocol": 2}, "protocol 1"),
            ({"name": "other", "game": "go"}, "plays reversi"),
            ({"name": "x" * 65}, "at most 64"),
            ({"name": "\x1b[2J"}, "control characters"),
        ]:
            with client(address) as stranger:
                assert reason in stranger.greet(**hello)["reason"]


@pytest.mark.slow
def test_garbage_floods_and_a_stalled_monitor_cost_the_games_nothing():
    arguments = ("--games", 20, "--move-time", 2, "--pace", 0.002, "--port", 0, "--json")
    with started("match", "random", "greedy", *arguments) as runner, ExitStack() as stack:
        address = address_in(runner)
        stack.enter_context(client(address)).greet(role="monitor")
        host, port = address.split(":")
        for _ in range(40):
            stack.enter_context(socket.create_connection((host, port))).sendall(b"GET / HTTP/1.1\r\n\r\n")
        stranger = stack.enter_context(client(address))
        stranger.greet(role="monitor")  # or it would be cut off for not greeting
        hang_ups = stranger.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        stack.callback(hang_ups.close)
        stack.callback(stranger.socket.disable_monitor)
        stranger.socket.send(b"\xc1")
        assert stranger.receive()["type"] == "complaint"
        stranger.socket.send_multipart([b"x"] * 100)
        assert "single frame" in stranger.receive()["reason"]
        assert not hang_ups.poll(0)
        for ply in range(900):
            stranger.send("moves", moves=[[game, ply % 60, 0] for game in range(1, 21)])
        assert (IS_WINDOWS or hang_ups.poll(60_000)) and games_so_far() < 20
        stack.enter_context(client(address)).socket.send(bytes(limits.MESSAGE_BYTES + 1))
        results = results_of(runner)
    assert (results["games"], results["forfeits"]) == (20, [])


def test_listening_beyond_loopback_needs_keys():
    assert "--insecure" in refusal("server", "--host", "0.0.0.0")


@pytest.mark.slow
def test_keys_decide_who_may_take_a_name():
    for name in ("server", "member", "rival", "stranger"):
        outflank("keys", name)
    write("members.toml", '[agents]\nmine = "member.key"\ntheirs = "rival.key"\n')
    secure = ("--key", "server.key_secret", "--allow", "members.toml", "--port", 0, "--games", 2, "--json")
    with started("match", "remote:mine", "random", *secure) as runner:
        connect = ("--connect", address_in(runner, "Waiting at "))

        def keys(name, server="server"):
            return "--key", f"{name}.key_secret", "--server-key", f"{server}.key"

        assert "not on its list" in refusal("agent", "mine=random", *connect, *keys("stranger"))
        assert "not on its list" in refusal("monitor", *connect, *keys("stranger"))
        assert "may not take the name" in refusal("agent", "mine=random", *connect, *keys("rival"))
        assert "uses keys" in refusal("agent", "mine=random", *connect)
        assert "--server-key" in refusal("agent", "mine=random", *connect, *keys("member", server="rival"))
        outflank("agent", "mine=random", *connect, *keys("member"))
        assert results_of(runner)["games"] == 2


@pytest.mark.parametrize("command", [["agent", "random"], ["monitor"]])
def test_a_client_says_when_no_server_answers(command):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "no Outflank server" in refusal(*command, "--connect", unused.getsockname()[1], "--wait", 0)


@pytest.mark.slow
def test_a_remote_agent_that_leaves_for_good_forfeits():
    with started(
        "match", "remote:hand", "random", "--games", 4, "--join-timeout", 2, "--port", 0, "--json"
    ) as runner:
        with client(address_in(runner, "Waiting at ")) as hand:
            hand.greet(name="hand")
            hand.play(turns=2)
            hand.send("leave")
            eventually(games_so_far)
        assert by_name(results_of(runner))["hand"]["forfeits"] == 4


@pytest.mark.slow
@windows_lacks("limit on open files")
def test_idle_connections_cannot_use_up_a_low_limit_on_open_files():
    few_files = limited("NOFILE", 128)
    with (
        started("match", "random", "greedy", "--games", 10**6, "--port", 0, preexec_fn=few_files) as runner,
        ExitStack() as stack,
    ):
        host, port = address_in(runner).split(":")
        for _ in range(150):
            stack.enter_context(socket.create_connection((host, port)))
        assert stack.enter_context(client(f"{host}:{port}")).greet(role="monitor")["type"] == "welcome"
        before = games_so_far()
        eventually(lambda: games_so_far() > before + 20)
    assert "ulimit -n" in refusal("match", "random", "greedy", "-j", 60, preexec_fn=few_files)
