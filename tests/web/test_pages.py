"""That the site's pages show the right winner, in colours and words that can be told apart."""

import base64
import re
from pathlib import Path

import pytest

from tests.browser import NEEDS_BROWSER, PHONE, browser_page, expect, fits
from tests.submissions import zipped
from tests.support import (
    EXAMPLES,
    INTERRUPT,
    RANDOM_BOT,
    bot,
    ladder,
    needs_module,
    needs_sandbox,
    outflank,
    started,
    stop,
    write,
)
from tests.web.support import invite, serving

pytestmark = [*NEEDS_BROWSER, needs_module("uvicorn"), pytest.mark.slow]

TEAM = "Introduction to AI Team"
_CELLS = """() => [...document.querySelectorAll('.tile .board > div')].map(cell => ({
    ...cell.getBoundingClientRect().toJSON(), isDisc: cell.matches('.disc'),
    color: cell.style.color, isMarked: cell.matches('.last, .changed')}))"""
_PIXELS = """async ([picture, points]) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(picture), c => c.charCodeAt(0))]));
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
    canvas.drawImage(bitmap, 0, 0);
    return points.map(([x, y]) => [...canvas.getImageData(x, y, 1, 1).data].slice(0, 3));
}"""


def rendered(page, cells, across):
    """The pixel of each cell that lies `across` of the way along its diagonal."""
    points = [[cell["x"] + across * cell["width"], cell["y"] + across * cell["height"]] for cell in cells]
    return page.evaluate(_PIXELS, [base64.b64encode(page.screenshot()).decode(), points])


@pytest.mark.parametrize(
    "rules", ["reversi", "go:size=7", "2048", f"{EXAMPLES}/connect_four.py"], ids=lambda r: Path(r).stem
)
def test_a_live_board_has_its_own_colours_in_light_and_dark(rules):
    slow = bot("time.sleep(300 * (len(turn.moves) > 5)); return turn.legal_moves[0]")
    event = ("ladder", slow, f"other={slow}", "--rules", rules, "--openings", "none", "-j", 1, "--port", 0)
    with serving() as site, started(*event) as runner, browser_page() as page:
        page.goto(f"{site.url}/live")
        expect(page.locator(".caption")).to_contain_text("move 2" if rules == "2048" else "move 6")
        cells, seen = [cell for cell in page.evaluate(_CELLS) if not cell["isMarked"]], []
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            corners, middles = rendered(page, cells, 0.07), rendered(page, cells, 0.3)
            seen.append(corners)
            for cell, corner, middle in zip(cells, corners, middles, strict=True):
                if cell["isDisc"]:
                    assert middle == list(map(int, re.findall(r"\d+", cell["color"])))
                    assert sum(abs(a - b) for a, b in zip(corner, middle, strict=True)) > 100
        assert seen[0] == seen[1] and (
            rules == "2048" or len({c["color"] for c in cells if c["isDisc"]}) == 2
        )
        stop(runner, INTERRUPT)


def test_the_projector_follows_a_knockout_to_its_champion_without_loading_again():
    ladder("random", "greedy", "--games", 2)
    # Alpha and Beta each win only as Black, so that the last game's winner is not the champion. Gamma takes long.
    black_wins = bot(
        "assert turn.color == 'black' or len(turn.moves) < 9; return turn.legal_moves[0]", "a.py"
    )
    gate = f"while not os.path.exists({str(Path('go').absolute())!r}): time.sleep(0.1)\n1 / 0"
    field = [
        f"{TEAM} Alpha={black_wins}",
        f"{TEAM} Beta={black_wins}",
        f"Gamma={bot(gate, 'g.py')}",
        f"Delta={bot('1 / 0', 'd.py')}",
    ]
    with serving() as site, browser_page() as page:
        page.goto(f"{site.url}/projector")
        page.evaluate("window.isTheSamePage = true")
        with started("ladder", *field, "--format", "knockout", "--games", 2, "-j", 2, "--port", 0) as runner:
            expect(page.locator("#round")).to_have_text("Semi-finals")
            for place in (1, 2):
                page.evaluate(f"history.replaceState(null, '', '?board={place}')")
                expect(page.locator(".facts .to-move")).to_contain_text("Gamma")
            Path("go").touch()
            runner.wait(100)
        expect(page.locator("#champion")).to_have_text(f"{TEAM} Alpha is the champion.")
        assert page.locator(".pairing").inner_text().split("\n")[:4] == [
            f"{TEAM} Alpha",
            "1",
            f"{TEAM} Beta",
            "1",
        ]
        assert "beat" not in page.inner_text("main") and page.evaluate("window.isTheSamePage")
        page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
        page.goto(f"{site.url}/events/2/rounds")
        assert page.eval_on_selector_all(
            ".pairing span span", "all => all.every(e => e.scrollWidth <= e.clientWidth)"
        )


def test_the_site_says_whose_rank_is_not_that_of_their_newest_code():
    flag, long_name = Path("flag").absolute(), "Cy" * 30
    write("class/ana.py", RANDOM_BOT)
    write(f"class/{long_name}.py", f"import os\nassert not os.path.exists({str(flag)!r})\n{RANDOM_BOT}")
    ladder("--submissions", "class", "random", "--games", 2, "--no-sandbox", "--title", "Spring")
    flag.touch()
    write("class/ana.py", "def choose(:")
    outflank("add", "greedy", "--submissions", "class", "--no-sandbox", "--port", 0)
    with serving() as site, browser_page(PHONE) as page:
        for path, words in {
            "/events/1": [
                "ana-v2 was left out",
                f"{long_name}: it has stopped starting",
                "sideways for more columns",
            ],
            "/events/1/agent?name=ana": ["The rank of ana is that of the earlier code"],
            f"/events/1/agent?name={long_name}": ["stopped starting"],
            "/events/1/games/1#move=9": ["In event 1, Spring", "made this move, as Black"],
        }.items():
            site.page(path.partition("#")[0])
            page.goto(site.url + path)
            assert all(part in page.inner_text("main") for part in words) and fits(page)
        assert page.locator("#outcome").bounding_box()["y"] < page.locator("#board").bounding_box()["y"]
    flag.unlink()
    assert "stopped starting" not in outflank("resume", "--no-sandbox", "--port", 0).stdout


def test_a_redirect_keeps_the_browsers_scheme_and_the_site_starts_before_any_event():
    with serving() as site:
        assert "no events yet" in site.page("/").text
        assert site.ask("/events/").headers["location"] == "/events"


@needs_sandbox
def test_a_member_sees_progress_their_standing_first_and_the_file_that_failed():
    token = invite("Ada")
    with serving("--uploads") as site, browser_page() as page:
        site.settled(token, site.upload(token, RANDOM_BOT))
        page.goto(f"{site.url}/submit")
        page.fill("#token", token)
        page.click("#sign-in button")
        expect(page.locator("#standing")).to_contain_text("Ada: Rank")
        assert page.locator("#standing").bounding_box()["y"] < page.locator("#upload").bounding_box()["y"]
        held = []
        page.route("**/api/uploads?*", lambda route: held.append(route))
        Path("two.zip").write_bytes(
            zipped(
                {"bot.py": "import helper\ndef choose(turn): helper.pick()", "helper.py": "def pick(): 1 / 0"}
            )
        )
        page.set_input_files("#file", "two.zip")
        page.click("#send")
        expect(page.locator("#sending")).to_be_visible()
        page.focus("#download-1")
        while not held:
            page.wait_for_timeout(50)
        held[0].continue_()
        expect(page.locator(".upload.failed")).to_contain_text("(helper.py, line 1)")
        assert page.evaluate("document.activeElement.id") == "download-1" and page.is_hidden("#sending")
        assert ":5577" not in "".join(site.said)
