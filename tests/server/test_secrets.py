"""Nothing that a seat may not know reaches its process, or a live viewer."""

import json
import re
import struct
import sys
import threading
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

import pytest
import zmq

from outflank.games.clock import TimeControl
from outflank.games.registry import open_rules
from outflank.protocol.codec import encode
from outflank.protocol.messages import End, Fault, Hello, Ping, Reply, Status
from outflank.server import views
from outflank.server.referee import Referee
from outflank.server.seats import Allowances, ScheduledGame, Seat
from tests.chat_server import chat_server
from tests.games.sealed import SECRETS
from tests.support import (
    address_in,
    execute,
    game_file,
    ladder,
    needs_module,
    outflank,
    started,
    stored_games,
    write,
)
from tests.web.support import serving

# It copies all that its process is sent, and notes each secret that it is dealt.
TAPPED = """
    import os, outflank
    from outflank.protocol import connection, zmtp

    def tap(kind, name):
        original = getattr(kind, name)
        def tapped(self, data):
            with open(f"{os.getpid()}.bytes", "ab") as copy:
                copy.write(data)
            return original(self, data)
        setattr(kind, name, tapped)

    tap(zmtp.Reader, "feed")
    tap(connection.Connection, "_decode")

    class Tapped(outflank.Agent):
        def start_game(self, game):
            self.is_new = True

        def choose(self, turn):
            if self.is_new:
                with open(f"{os.getpid()}.own", "a") as own:
                    print(turn.view["secret"], file=own)
            self.is_new = False
            if FAILS_ONCE and turn.view["raises"] and not os.path.exists("failed"):
                open("failed", "w").close()
                os._exit(1)
            return outflank.Choice(turn.legal_moves[-1], score=turn.view["secret"], reasoning=str(turn.view))

    FAILS_ONCE = False
"""
PROGRAM = """
    import json, os, sys
    for line in sys.stdin:
        seat, view, legal, _ = line.split("\\t")
        with open("program.lines", "a") as copy:
            copy.write(line)
        print(legal.split()[0], flush=True)
"""


def secrets_in(data):
    """Written out, or packed as a whole number or as a float."""
    found = {int(digits) for digits in re.findall(rb"19\d{8}", data.replace(b",", b""))}
    for mark, form in ((rb"\xce", ">I"), (rb"\xcb", ">d")):
        packed = re.findall(rb"(?=%s(.{%d}))" % (mark, struct.calcsize(form)), data, re.DOTALL)
        found |= {struct.unpack(form, number)[0] for number in packed}
    return {int(number) // 2 * 2 for number in found if SECRETS.start <= number < SECRETS.stop}


def as_seen_from_the_last_seat(secrets, raises, seconds):
    """Each message to that seat and each update, until the last move. The others raise and think as they are told."""
    rules = open_rules(game_file("sealed.py"))
    referee, seats = (
        Referee(rules, Allowances(0, 60, 60)),
        [Seat(name, TimeControl.of(None, "50+1")) for name in "abc"],
    )
    game = referee.open(ScheduledGame(1, None, secrets, rules.state_after(None, secrets), (1, 2, 3)), seats)
    now, sent, updates = 0.0, [], set()
    referee.take_messages(now)
    for seat in seats:
        referee.ready(seat, [game.id], now)
    while referee.games:
        ((seat, message),) = referee.take_messages(now)
        (row,), is_last = message.turns, seat is seats[-1]
        sent += [encode(message)] * is_last
        now += 1 if is_last else seconds
        updates.add(encode(views.update(rules, Status("", 0, 0, "", []), referee.games, [], [], now)))
        referee.moves(seat, [Reply(row.game, row.ply, row.legal[-1 if raises and not is_last else 0])], now)
    (end,) = (message for seat, message in referee.take_messages(now) if seat is seats[-1])
    assert isinstance(end, End) and secrets_in(encode(end)) == {secrets[-1]}
    return sent, updates


def test_no_byte_depends_on_the_others_cards_moves_or_times():
    one = as_seen_from_the_last_seat(tuple(SECRETS[:3]), raises=False, seconds=0.25)
    other = as_seen_from_the_last_seat((SECRETS[7], SECRETS[8], SECRETS[2]), raises=True, seconds=2)
    assert one == other and len(one[0]) == 2 and len(one[1]) == 1


@pytest.mark.parametrize("is_its_turn", [True, False])
def test_a_forfeits_evidence_has_only_that_seats_view(is_its_turn):
    rules, secrets = open_rules(game_file("sealed.py")), tuple(SECRETS[:3])
    referee, seats = Referee(rules, Allowances(0, 60, 60)), [Seat(name, TimeControl()) for name in "abc"]
    referee.open(ScheduledGame(1, None, secrets, rules.state_after(None, secrets), (1, 2, 3)), seats)
    for seat in seats:
        referee.ready(seat, [1], 0)
    if is_its_turn:
        referee.fault(seats[0], Fault(1, 0, "crash", "oops"), 0)
    else:
        referee.lost(seats[1], "oops")
    (outcome,) = referee.take_outcomes()
    assert outcome.played.places == ((3, 1, 1) if is_its_turn else (1, 3, 1))
    assert secrets_in(repr(outcome.played.evidence).encode()) == {secrets[not is_its_turn]}


def test_a_failing_look_tells_spectators_nothing():
    rules = open_rules(
        game_file("sealed.py", "    def view", "    def look_for(self, player): 1 / 0\n    def view")
    )
    referee, secrets = Referee(rules, Allowances(0, 60, 60)), tuple(SECRETS[:3])
    seats = [Seat(name, TimeControl()) for name in "abc"]
    referee.open(ScheduledGame(1, None, secrets, rules.state_after(None, secrets), (1, 2, 3)), seats)
    data = encode(views.update(rules, Status("", 0, 0, "", []), referee.games, [], [], 0))
    assert b"failed" in data and not secrets_in(data)


def watch(address, into):
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 0
        socket.connect(f"tcp://{address}")
        socket.send(encode(Hello(1, "any", "monitor", any_game=True)))
        while socket.poll(30_000) and b"\xa3bye" not in (data := socket.recv()):
            into.append(data)
            socket.send(encode(Ping()))


def dealt_to_each_process():
    own = {file.stem: list(map(int, file.read_text().split())) for file in Path().glob("*.own")}
    for pid, secrets in own.items():
        assert secrets_in(Path(f"{pid}.bytes").read_bytes()) == set(secrets)
    return own


@pytest.mark.slow
@needs_module("openai")
@needs_module("starlette")
def test_every_byte_to_each_kind_of_agent_and_to_each_viewer():
    write("tapped.py", TAPPED), write("program.py", PROGRAM)
    rules, updates, streamed = game_file("sealed.py"), [], []
    outflank("ladder", "random", "--rules", rules, "--games", 3, "--port", 0)
    with chat_server() as model, serving() as site:
        agents = (
            "tapped.py",
            "remote:far",
            f"exec:{Path(sys.executable).as_posix()} program.py",
            model.spec(),
        )
        flags = ("--rules", rules, "--games", 3, "--pace", 0.04, "--port", 0, "--seed", 1, "-j", 4)
        with started("ladder", *agents, *flags) as runner:
            address = address_in(runner, "Waiting at ")
            monitor = threading.Thread(target=watch, args=[address, updates])
            monitor.start()
            with started("agent", "far=tapped.py", "--connect", address, "--rules", rules):
                address_in(runner)
                with closing(site.connection()) as connection, suppress(OSError):
                    connection.request("GET", "/events/2/stream")
                    for line in connection.getresponse():
                        streamed.append(line)
                        if b'"running":false' in line and b"came first" in line:
                            break
                assert runner.wait(100) == 0
            monitor.join()
    games = stored_games()
    assert len(games) == 12 and not any(game.played.evidence for game in games)
    dealt = defaultdict(set)
    for game in games:
        for entrant, secret in zip(game.players, game.played.moves, strict=False):
            dealt[entrant].add(secret)
    assert {secret for own in dealt_to_each_process().values() for secret in own} == dealt[0] | dealt[1]
    lines = Path("program.lines").read_text().splitlines()
    assert secrets_in("".join(lines).encode()) - {SECRETS[0]} == dealt[2] - {
        SECRETS[0]
    }  # its trial is the first deal
    assert {line[0] for line in lines} == set("012") and json.loads(lines[0].split("\t")[1])["raises"] == 0
    assert secrets_in(repr(model.requests).encode()) == dealt[3]
    for seen in (b"".join(updates), b"".join(streamed)):
        assert b"Hidden from spectators" in seen and not secrets_in(seen)
    # A remote agent's process goes on, so no deal of its own is played again.
    assert len({game.played.moves[:3] for game in games if 1 in game.players}) == 9
    assert len({game.played.moves[:3] for game in games if 1 not in game.players}) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [("--batch", 4), ("--format", "gauntlet", "--baseline", "c=tapped.py")],
    ids=["batch", "baseline"],
)
def test_no_process_meets_a_deal_twice_even_after_a_void_game(flags):
    write("tapped.py", TAPPED.replace("FAILS_ONCE = False", "FAILS_ONCE = True"))
    results = ladder(
        "a=tapped.py", "b=tapped.py", "--rules", game_file("sealed.py"), "--games", 12, "--seed", 2, *flags
    )
    games = stored_games()
    deal_of = {secret: game.played.moves[:3] for game in games for secret in game.played.moves[:3]}
    assert (results["games"], len(deal_of)) == (24, 3 * len(set(deal_of.values()))) and Path(
        "failed"
    ).exists()
    for group in zip(games[::3], games[1::3], games[2::3], strict=True):
        assert len({game.played.moves[:3] for game in group}) == 1
    for secrets in dealt_to_each_process().values():
        assert len({deal_of[secret] for secret in secrets}) == len(secrets)


@pytest.mark.slow
@needs_module("starlette")
def test_pages_hold_a_game_back_until_its_deal_is_done_with():
    write("wrong.py", "def choose(turn):\n    return 1 / (turn.seat != 0) and turn.legal_moves[0]\n")
    flags = ("--baseline", "random", "--rules", game_file("sealed.py"), "--games", 3)
    ladder("wrong.py", *flags)
    deal = stored_games()[0].played.moves[:3]
    execute("DELETE FROM games WHERE number = 3")
    report = outflank("report", "--agent", "wrong").stdout
    assert secrets_in(report.encode()) == {deal[0]} and "seed" not in report
    outflank("report", "--html", "page.html")
    assert not secrets_in(Path("page.html").read_bytes())
    with serving() as site:
        assert not secrets_in(site.page("/events/1/games/2").text.encode())
        outflank("resume", "--port", 0)
        assert secrets_in(site.page("/events/1/games/2").text.encode()) == set(deal)
