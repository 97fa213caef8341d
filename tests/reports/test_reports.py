import csv
from pathlib import Path

import pytest

from outflank import Game
from outflank.games.registry import open_rules
from tests.support import (
    EXAMPLES,
    game_file,
    ladder,
    needs_module,
    needs_program,
    outflank,
    program,
    stored_games,
    write,
)

HOSTILE = "</script><img src=x onerror=alert(1)>"
FORMULA = "=1+1"


DISC_COLORS = "cells => cells.map(cell => cell.className.includes('disc') && cell.style.color)"


@pytest.fixture
def results():
    write(
        "event.toml",
        f'agents = [{{spec = "random", name = "{HOSTILE}"}}, {{spec = "greedy", name = "{FORMULA}"}}, "random"]',
    )
    return ladder("--config", "event.toml", "--games", 4, "--seed", 1)


def test_names_stay_text_in_a_spreadsheet(results):
    outflank("report", "--csv", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert {row["name"] for row in rows} == {HOSTILE, f"'{FORMULA}", "random"}
    assert [float(row["score"]) for row in rows] == [standing["score"] for standing in results["standings"]]


@needs_module("playwright")
@needs_program("chromium")
def test_the_page_in_a_browser(results):
    from playwright.sync_api import sync_playwright

    outflank("report", "--html", "out.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        trouble, requests = [], []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(Path("out.html").absolute().as_uri())
        names = [standing["name"] for standing in results["standings"]]
        assert page.locator("#standings tbody th").all_text_contents() == names
        assert (page.locator("#ratings circle").count(), page.locator("img").count()) == (3, 0)

        def board():
            colors = page.eval_on_selector_all("#board div", DISC_COLORS)
            return "".join(
                {"rgb(0, 0, 0)": "X", "rgb(255, 255, 255)": "O", False: "-"}[color] for color in colors
            )

        for index, game in enumerate(stored_games()):
            page.select_option("#game", index=index)
            page.click("#last")
            assert board() == str(Game(moves=game.played.moves).position)[:64]
        page.keyboard.press("ArrowLeft")
        assert board() == str(Game(moves=game.played.moves[:-1]).position)[:64]
        page.locator("#crosstable td[class]").first.click()
        assert page.locator("#game option").count() == 4
    assert (trouble, len(requests)) == ([], 1)


@needs_module("playwright")
@needs_program("chromium")
@pytest.mark.parametrize(
    "rules", [str(EXAMPLES / "connect_four.py"), "pig.py:solo=true"], ids=["look", "text"]
)
def test_the_page_draws_another_game(rules):
    from playwright.sync_api import sync_playwright

    game_file(
        "pig.py",
        "    def play(",
        f"    def __str__(self):\n        return {HOSTILE!r} + repr(self)\n\n    def play(",
    )
    ladder("random", "b=random", "--rules", rules, "--games", 2)
    outflank("report", "--html", "out.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(Path("out.html").absolute().as_uri())
        for index, game in enumerate(stored_games()):
            page.select_option("#game", index=index)
            page.click("#last")
            page.click("#back")
            titles = page.eval_on_selector_all("#board div", "cells => cells.map(cell => cell.title || '.')")
            shown = "".join(titles) or page.locator("#board").inner_text()
            assert shown == str(open_rules(rules).state_after(None, game.played.moves[:-1])).replace("\n", "")
        assert (trouble, page.locator("img").count()) == ([], 0)
