"""The site as people use it."""

import re
import threading

import pytest

from outflank import Game
from tests.browser import (
    HOSTILE,
    LONG_NAME,
    NEEDS_BROWSER,
    PHONE,
    at_both_widths,
    browser_page,
    discs_on,
    expect,
    fits,
    tab_to,
)
from tests.chat_server import chat_server, first_legal
from tests.support import (
    INTERRUPT,
    RANDOM_BOT,
    bot,
    eventually,
    ladder,
    needs_module,
    needs_sandbox,
    started,
    stop,
    stored_games,
    write,
)
from tests.web.support import invite, serving

pytestmark = [*NEEDS_BROWSER, needs_module("uvicorn")]


def click(page, selector):
    page.locator(selector).first.click()


def press(page, selector):
    page.wait_for_selector(selector)
    tab_to(page, selector)
    page.keyboard.press("Space" if selector == "#file" else "Enter")


@pytest.mark.slow
@needs_sandbox
@at_both_widths
@pytest.mark.parametrize("use", [click, press], ids=["mouse", "keyboard"])
def test_from_an_upload_to_its_place_on_the_board(size, use):
    ladder("random", "greedy", "--games", 2, "--move-time", 10)
    token = invite(HOSTILE)

    def upload(file):
        with page.expect_file_chooser() as chooser:
            use(page, "#file")
        chooser.value.set_files(file)
        use(page, "#send")

    with serving("--uploads") as site, browser_page(size) as page:
        addresses = []
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(site.url)
        use(page, "a[href='/submit']")
        page.fill("#token", "wrong")
        use(page, "#sign-in button")
        expect(page.locator("#problem")).to_contain_text("This token is wrong")
        page.fill("#token", token)
        use(page, "#sign-in button")
        expect(page.locator("#member")).to_have_text(HOSTILE)
        upload(bot(f"raise ValueError({HOSTILE!r})"))
        expect(page.locator(".upload.failed .fault")).to_contain_text(f"ValueError: {HOSTILE}")
        upload(write("good.py", RANDOM_BOT))
        expect(page.locator(".upload.entered .headline")).to_have_text(f"good.py: entered as {HOSTILE}")
        page.reload()
        with page.expect_download() as download:
            use(page, ".upload.entered button")
        assert (download.value.path().read_text(), fits(page)) == (RANDOM_BOT, True)
        use(page, ".upload.entered a")
        expect(page.locator(".headline")).to_have_text(re.compile(r"Rank \d of 3"))
        use(page, ".tabs a")
        expect(page.locator("#standings tbody tr", has_text=HOSTILE).locator("td").nth(3)).to_have_text("4")
        assert not page.locator("img").count()
    assert all(address.startswith(site.url) and token not in address for address in addresses)


@pytest.mark.slow
@at_both_widths
def test_every_page_fits_and_survives_a_reload(size):
    ladder(f"{LONG_NAME}=random", "alphabeta:depth=2", "greedy", "--format", "knockout", "--games", 2)
    with serving() as site, browser_page(size) as page:
        page.goto(f"{site.url}/events")
        steps = [
            "#events a",
            "#standings tbody a",
            ".tabs a[href$=rounds]",
            ".pairing:has(.winner) >> nth=-1",
        ]
        for step in [*steps, ".games a"]:
            click(page, step)
            page.wait_for_load_state()
            shown = page.inner_text("main")
            page.reload()
            assert (page.inner_text("main"), fits(page)) == (shown, True)
        game = stored_games()[int(page.url.rpartition("/")[2]) - 1]
        page.click("#last")
        page.click("#board")
        page.keyboard.press("ArrowLeft")
        page.reload()
        assert discs_on(page) == str(Game(moves=game.played.moves[:-1]).position)[:64]
        assert "alphabeta:depth=2 saw" in page.inner_text("#scores")
        page.goto(f"{site.url}/events/1/crosstable")
        tab_to(page, "#crosstable table")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator(".games tbody tr")).to_have_count(2)
        page.select_option("#result", "forfeit")
        page.click("form button")
        expect(page.locator("#found")).to_have_text("No game matches.")


@pytest.mark.slow
def test_pages_follow_an_event_and_say_when_it_or_the_site_has_stopped():
    invite("nobody")
    with browser_page(PHONE) as page:
        with serving() as site:
            page.goto(f"{site.url}/live")
            assert "There are no events yet" in page.inner_text("main")
            with started(
                "ladder", "a=random", "b=greedy", "-j", 2, "--pace", 0.1, "--games", 200, "--port", 0
            ) as runner:
                expect(page.locator(".tile")).to_have_count(2)
                assert fits(page) and "Running." in page.inner_text("#state")
                page.locator(".tile .frame").nth(1).click()
                expect(page).to_have_url(f"{site.url}/events/1/projector?board=2")
                expect(page.locator(".tile")).to_have_count(1)
                expect(page.locator(".caption")).not_to_have_text(page.inner_text(".caption"))
                assert len(discs_on(page, ".board")) == 64
                page.keyboard.press("ArrowRight")
                assert page.url.endswith("?board=1")
                stop(runner, INTERRUPT)
                expect(page.locator("#state")).to_contain_text("Stopped, with")
        expect(page.locator("#offline")).to_be_visible()
        with serving(port=site.port):
            expect(page.locator("#offline")).to_be_hidden()


@pytest.mark.slow
@needs_sandbox
def test_a_double_click_uploads_once_and_signing_out_forgets_the_chosen_file():
    ladder("random", "greedy", "--games", 2, "--move-time", 10)
    ada, bo = invite("Ada"), invite("Bo")

    def sign_in(token, name):
        page.fill("#token", token)
        page.click("#sign-in button")
        expect(page.locator("#member")).to_have_text(name)

    with serving("--uploads") as site, browser_page() as page:
        page.goto(f"{site.url}/submit")
        sign_in(ada, "Ada")
        page.set_input_files("#file", write("ada.py", RANDOM_BOT))
        page.dblclick("#send")
        expect(page.locator(".upload.entered")).to_have_count(1)
        assert len(site.ask("/api/member", ada).json["uploads"]) == 1
        page.set_input_files("#file", "ada.py")
        page.click("#sign-out")
        sign_in(bo, "Bo")
        assert page.evaluate("document.getElementById('file').files.length") == 0


@pytest.mark.slow
@needs_module("openai")
def test_a_models_reasoning_is_shown_as_text():
    may_finish = threading.Event()

    def answer(request):
        if request.number > 6:
            may_finish.wait(60)
        return f"{HOSTILE} {'long' * 200}\n{first_legal(request)}"

    with (
        chat_server(answer) as server,
        browser_page(PHONE) as page,
        started("match", server.spec(), "random", "--games", 2, "--seed", 1, "--port", 0) as runner,
    ):
        eventually(lambda: len(server.requests) > 6)
        with serving() as site:
            page.goto(f"{site.url}/events/1/projector?board=1")
            expect(page.locator(".reasoning")).to_contain_text(HOSTILE)
            may_finish.set()
            assert runner.wait(120) == 0
            page.goto(f"{site.url}/events/1/games/1")
            for _ in range(9):
                page.keyboard.press("ArrowRight")
            expect(page.locator("#reasoning")).to_contain_text(HOSTILE)
            assert fits(page)
