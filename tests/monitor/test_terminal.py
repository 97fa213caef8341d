"""The real programs on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import struct
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from outflank.games.reversi.records.files import read_games
from tests.support import (
    COMMAND,
    SHORTEST_GAME,
    address_in,
    bot,
    free_port,
    outflank,
    refusal,
    running,
    started,
)


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process, self.unread = descriptor, process, ""

    def expect(self, text, after_typing=""):
        os.write(self.descriptor, after_typing.encode())
        deadline = time.monotonic() + 120
        while text not in self.unread:
            assert time.monotonic() < deadline, self.unread[-2000:]
            if select.select([self.descriptor], [], [], 0.1)[0]:
                with suppress(OSError):
                    self.unread += os.read(self.descriptor, 1 << 16).decode(errors="replace")
        self.unread = self.unread.partition(text)[2]

    def expect_to_leave(self, key, code=0):
        self.expect("\x1b[?1049l", key)  # back from the alternate screen
        assert self.process.wait(30) == code


@contextmanager
def on_a_terminal(*arguments, columns=80):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    modes, streams = termios.tcgetattr(theirs), dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    try:
        with running(
            [*COMMAND, *arguments],
            **streams,
            start_new_session=True,  # or it would read keys from the terminal that runs the tests
            env=os.environ | {"TERM": "xterm-256color", "COLUMNS": "", "LINES": ""},
        ) as process:
            yield Terminal(ours, process)
        assert termios.tcgetattr(theirs) == modes
    finally:
        os.close(ours)
        os.close(theirs)


@pytest.mark.slow
def test_the_demo_shows_boards_and_then_win_rates():
    with on_a_terminal("demo", "--pace", 0.01, "--games", 2, "--port", 0) as terminal:
        terminal.expect("move ")
        terminal.expect_to_leave("")
        terminal.expect("Win rate")


def test_ctrl_c_in_the_monitor_stops_the_event():
    with on_a_terminal(
        "match", "random", "greedy", "--watch", "--pace", 0.5, "--port", 0, columns=150
    ) as terminal:
        terminal.expect(" " * 100)  # it fills a wide window
        terminal.expect("Standings")
        terminal.expect_to_leave("\x03", code=130)
        terminal.expect("outflank resume")


@pytest.mark.slow
def test_a_monitor_picks_up_a_server_that_comes_back():
    port = free_port()
    with (
        started("server", "--port", port) as first,
        on_a_terminal("monitor", "--connect", address_in(first)) as terminal,
    ):
        terminal.expect("Open event")
        first.kill()
        terminal.expect("Waiting for it to come back")
        with started("server", "--port", port, "--move-time", 7):
            terminal.expect("7 s a move")
            terminal.expect_to_leave("q")


@pytest.mark.slow
def test_play_saves_a_game_that_opens():
    with on_a_terminal("play", "greedy") as terminal:
        terminal.expect("Your move")
        terminal.expect("greedy played", "f5")
        terminal.expect("Saved to game-1.sgf", "s")
        terminal.expect_to_leave("q")
    assert [len(record.moves) for record in read_games(Path("game-1.sgf"))] == [2]


def test_replay_takes_a_transcript():
    with on_a_terminal("replay", SHORTEST_GAME) as terminal:
        terminal.expect("Black +64")
        terminal.expect_to_leave("q")


def test_screens_need_a_terminal():
    assert "needs a terminal" in refusal("play")


@pytest.mark.slow
def test_debug_opens_the_debugger_on_the_agents_own_line():
    outflank(
        "match", bot("square = 'd' + '4'\nturn.position.play(square)"), "random", "--games", 2, "--port", 0
    )
    with on_a_terminal("debug") as terminal:
        terminal.expect("(Pdb)")
        terminal.expect("'d4'", "p square\n")
        terminal.expect("It fails at move", "q\n")
        assert terminal.process.wait(30) == 1
