"""The report page of 2048, in a browser."""

from pathlib import Path

import pytest

from tests.games.twenty48.support import RULES
from tests.support import ladder, needs_module, needs_program, outflank, program, stored_games


@pytest.mark.slow
@needs_program("chromium")
@needs_module("playwright")
def test_the_page_replays_a_game_to_its_last_board():
    from playwright.sync_api import sync_playwright

    ladder("greedy", "--rules", 2048, "--games", 1)
    outflank("report", "--html", "out.html")
    end = RULES.state_after(None, stored_games()[0].played.moves)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        page.goto(Path("out.html").absolute().as_uri())
        assert len(list(filter(None, page.locator("#board div").all_inner_texts()))) == 2
        page.click("#last")
        assert tuple(map(int, page.locator("#board div").all_inner_texts())) == end.tiles
        assert page.inner_text("#players") == f"greedy\n{end.score:,}"
