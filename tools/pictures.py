"""Remakes every picture: the manual's, from real runs of the commands, and those that the tests keep of each screen.

Name some, as in `python -m tools.pictures demo screens`, to remake only those.
"""

import sys
import tempfile
from contextlib import chdir

from PIL import Image, PngImagePlugin

from tests.browser import browser_page
from tests.monitor import screens as tested
from tests.support import COMMAND, EXAMPLES, ROOT, outflank, started
from tests.web.support import serving
from tools.terminal import DARK, LIGHT, picture_of, screen_showing, session

IMAGES = ROOT / "docs" / "images"
_FRAME_SECONDS, _FRAMES = 0.3, 75
_SEEDED = ("--seed", 1, "--port", 0)


def _save(image, path, **options):
    image.quantize(128, dither=Image.Dither.NONE).save(path, optimize=True, **options)


def screens():
    tested.PICTURES.mkdir(exist_ok=True)
    for name, (new_app, size, keys) in tested.SCREENS.items():
        lines, note = tested.lines_of(new_app(), size, keys), PngImagePlugin.PngInfo()
        note.add_text("digest", tested.digest_of(lines))
        image = picture_of(screen_showing(lines, size[0]), LIGHT if name.endswith("light") else DARK)
        _save(image, tested.PICTURES / f"{name}.png", pnginfo=note)


def demo():
    """The second wave of games, when there are ratings to show."""
    with session([*COMMAND, "demo", *_SEEDED], (140, 40)) as terminal:
        terminal.wait_for("8/24 games")
        terminal.wait(8)
        frames = []
        for _ in range(_FRAMES):
            terminal.wait(_FRAME_SECONDS)
            frames.append(terminal.snapshot())
    pictures = [picture_of(frame) for frame in frames]
    palette = pictures[len(pictures) // 2].quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    first.save(IMAGES / "demo.gif", save_all=True, append_images=rest, duration=1000 * _FRAME_SECONDS, loop=0)


def _shot(name, size, arguments, *steps):
    """Each step is some keys, and the text that they bring up."""
    with session([*COMMAND, *arguments], size) as terminal:
        for keys, text in steps:
            terminal.wait_for(text, keys)
        _save(picture_of(terminal.screen), IMAGES / f"{name}.png")


def terminals():
    watch = ("--watch", "--pace", 0.2, "-j", 1, *_SEEDED)
    _shot("enlarged", (110, 30), ["match", "champion:depth=4", "td", *watch], ("", "#1"), ("\r", "move 44"))
    _shot("play", (100, 30), ["play", "--start", "f5d6c3d3c4f4"], ("", "Your move"), ("?", "Final margins"))
    outflank("match", "alphabeta:depth=4", "td", "--games", 2, *_SEEDED)
    _shot("replay", (100, 30), ["replay", "--game", 1], ("", "Start"), ("\x1b[C" * 24, "Move 24"))
    four = ["demo", "--rules", EXAMPLES / "connect_four.py", *_SEEDED]
    _shot("connect_four", (130, 36), four, ("", "Latest"))
    prizes = ["play", "--rules", EXAMPLES / "prizes.py", "--seed", 1]
    _shot("prizes", (100, 20), prizes, ("", "Your move"), ("\r", "Thinking"), ("", "Your move"))
    _shot(
        "go",
        (130, 36),
        ["match", "mcts:playouts=20", "random", "--rules", "go:size=9", *watch],
        ("", "move 40"),
    )


def site():
    agents = [
        "random",
        "greedy",
        *(f"{name}:depth=2" for name in ("minmax", "td", "ntuple")),
        "alphabeta:depth=4",
    ]
    outflank("ladder", *agents, "--games", 20, "--title", "Spring ladder", *_SEEDED)
    with serving() as served, started("add", "hash-history:depth=4", "--pace", 0.3, "-j", 4, "--port", 0):
        for name, path, size in (
            ("site", "/events/1", (1100, 800)),
            ("projector", "/projector", (1280, 720)),
        ):
            served.page(path)
            with browser_page(size) as page:
                page.goto(served.url + path)
                page.wait_for_timeout(8000)
                page.screenshot(path=f"{name}.png")
            _save(Image.open(f"{name}.png").convert("RGB"), IMAGES / f"{name}.png")


if __name__ == "__main__":
    makers = {maker.__name__: maker for maker in (screens, demo, terminals, site)}
    for wanted in sys.argv[1:] or makers:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            makers[wanted]()
