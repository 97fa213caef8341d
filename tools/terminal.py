"""A command on a pretended terminal, and that terminal as a picture."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from contextlib import contextmanager, suppress
from functools import cache
from types import SimpleNamespace

import pyte
from PIL import Image, ImageColor, ImageDraw, ImageFont

WIDTH, HEIGHT, MARGIN = 8, 16, 8
DARK, LIGHT = ("#d8d8d8", "#161616"), ("#202020", "#ffffff")
_QUARTERS = {"▘": (0, 0, 4, 4), "▝": (4, 0, 8, 4), "▖": (0, 4, 4, 8), "▗": (4, 4, 8, 8)}
_BLOCKS = {
    **{block: (0, 8 - eighths, 8, 8) for eighths, block in enumerate("▁▂▃▄▅▆▇█", 1)},
    **{block: (0, 0, eighths, 8) for eighths, block in enumerate("▏▎▍▌▋▊▉", 1)},
    **_QUARTERS,
}
_BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))

pyte.graphics.TEXT[2] = "+italics"  # it has no attribute for dim text, and no screen uses italics


@cache
def _shape(character, is_bold):
    """Terminals draw blocks and braille themselves, so that neighbours meet."""
    mask = Image.new("L", (WIDTH, HEIGHT))
    pen = ImageDraw.Draw(mask)
    if character in _BLOCKS:
        left, top, right, bottom = _BLOCKS[character]
        pen.rectangle((left, 2 * top, right - 1, 2 * bottom - 1), 255)
    elif "\u2800" <= character <= "\u28ff":
        for bit, (x, y) in enumerate(_BRAILLE_DOTS):
            if ord(character) >> bit & 1:
                pen.rectangle((4 * x + 1, 4 * y + 1, 4 * x + 2, 4 * y + 2), 255)
    else:
        font = ImageFont.truetype(f"DejaVuSansMono{'-Bold' * is_bold}.ttf", 13)
        pen.text((0, 0), character, 255, font)
    return mask


def _color(name, default):
    return ImageColor.getrgb(
        default if name == "default" else name if name in ImageColor.colormap else f"#{name}"
    )


def picture_of(screen, theme=DARK):
    image = Image.new(
        "RGB", (WIDTH * screen.columns + 2 * MARGIN, HEIGHT * screen.lines + 2 * MARGIN), theme[1]
    )
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell, left, top = screen.buffer[y][x], MARGIN + WIDTH * x, MARGIN + HEIGHT * y
            ink, paper = _color(cell.fg, theme[0]), _color(cell.bg, theme[1])
            if cell.reverse:
                ink, paper = paper, ink
            if cell.italics:
                ink = tuple((3 * one + 2 * other) // 5 for one, other in zip(ink, paper, strict=True))
            image.paste(paper, (left, top, left + WIDTH, top + HEIGHT))
            image.paste(ink, (left, top), _shape(cell.data or " ", cell.bold))
    return image


def screen_showing(lines, columns):
    """`lines` hold a terminal's codes for colours."""
    screen = pyte.Screen(columns, len(lines))
    pyte.Stream(screen).feed("\r\n".join(lines))
    return screen


class _Screen(pyte.Screen):
    def report_device_status(self, *_, **__):
        """Nobody answers a program's questions."""


class Session:
    """Holds a running command and what its terminal shows."""

    def __init__(self, descriptor, process, size):
        self._descriptor, self.process, self.screen = descriptor, process, _Screen(*size)
        self._stream = pyte.ByteStream(self.screen)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def snapshot(self):
        """A copy of the screen, which is quicker to make than a picture."""
        rows = [
            [self.screen.buffer[y][x] for x in range(self.screen.columns)] for y in range(self.screen.lines)
        ]
        return SimpleNamespace(columns=self.screen.columns, lines=self.screen.lines, buffer=rows)

    def wait(self, seconds, keys=""):
        """Then reads on until the output pauses, so that no frame is half drawn."""
        os.write(self._descriptor, keys.encode())
        end = time.monotonic() + seconds
        while select.select([self._descriptor], [], [], max(0.01, end - time.monotonic()))[0]:
            with suppress(OSError):
                self._stream.feed(os.read(self._descriptor, 1 << 16))
            if self.process.poll() is not None:
                return

    def wait_for(self, text, keys=""):
        deadline = time.monotonic() + 90
        self.wait(0.1, keys)
        while text not in self.text:
            assert time.monotonic() < deadline and self.process.poll() is None, self.text
            self.wait(0.1)


@contextmanager
def session(command, size, **variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "", "LINES": ""} | variables
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(
        list(map(str, command)), **streams, env=environment, start_new_session=True
    ) as process:
        try:
            yield Session(ours, process, size)
        finally:
            process.terminate()
            os.close(ours)
            os.close(theirs)
