"""The report page, in a browser."""

from pathlib import Path

import pytest

from outflank import Game
from outflank.games.registry import open_rules
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from tests.browser import (
    DESKTOP,
    HOSTILE,
    LONG_NAME,
    NEEDS_BROWSER,
    at_both_widths,
    browser_page,
    discs_on,
    expect,
    fits,
    tab_to,
)
from tests.support import (
    EXAMPLES,
    RANDOM_BOT,
    SHORTEST_GAME,
    bot,
    by_name,
    execute,
    game_file,
    ladder,
    outflank,
    outflank_json,
    stored_games,
    write,
)

pytestmark = NEEDS_BROWSER


def report():
    outflank("report", "--html", "out.html")
    return Path("out.html").absolute().as_uri()


@pytest.mark.slow
def test_it_shows_every_game_and_names_stay_text():
    write("event.toml", f'agents = [{{spec = "random", name = "{HOSTILE}"}}, "greedy", "random"]')
    results = ladder("--config", "event.toml", "--games", 4)
    with browser_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report())
        names = [standing["name"] for standing in results["standings"]]
        assert page.locator("#standings tbody th").all_text_contents() == names
        assert (page.locator("#ratings circle").count(), page.locator("img").count()) == (3, 0)
        for index, game in enumerate(stored_games()):
            page.select_option("#game", index=index)
            page.click("#last")
            assert discs_on(page) == str(Game(moves=game.played.moves).position)[:64]
        page.locator("#crosstable td[class]").first.click()
        expect(page.locator("#game option")).to_have_count(4)
    assert len(requests) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", [str(EXAMPLES / "connect_four.py"), "pig.py:solo=true"], ids=["look", "text"]
)
def test_it_draws_another_game(rules):
    game_file(
        "pig.py",
        "    def play(",
        f"    def __str__(self):\n        return {HOSTILE!r} + repr(self)\n\n    def play(",
    )
    ladder("random", "b=random", "--rules", rules, "--games", 2)
    with browser_page() as page:
        page.goto(report())
        for index, game in enumerate(stored_games()):
            page.select_option("#game", index=index)
            page.click("#last")
            page.click("#back")
            titles = page.eval_on_selector_all("#board div", "cells => cells.map(cell => cell.title || '.')")
            shown = "".join(titles) or page.locator("#board").inner_text()
            *earlier, _ = open_rules(rules).states_along(None, game.played.moves)
            before_the_last_move = [state for state in earlier if state.player != state.CHANCE][-1]
            assert shown == str(before_the_last_move).replace("\n", "")
        assert not page.locator("img").count()


@pytest.mark.slow
def test_it_draws_go_with_the_captured_stones_gone():
    ladder("random", "b=random", "--rules", "go:size=7", "--games", 2)
    last = open_rules("go:size=7").state_after(None, stored_games()[0].played.moves)
    with browser_page() as page:
        page.goto(report())
        page.click("#last")
        titles = page.eval_on_selector_all("#board div", "cells => cells.map(cell => cell.title || '.')")
    assert "".join(titles) == last.board and any(last.captures)


@pytest.mark.slow
@at_both_widths
def test_a_long_name_leaves_room_for_the_figures(size):
    ladder(f"{LONG_NAME}=random", "greedy", "random", "--format", "swiss", "--games", 10)
    with browser_page(size) as page:
        page.goto(report())
        assert fits(page)
        assert page.locator("#standings tbody th").first.bounding_box()["width"] < 0.4 * size[0]
        for circle in page.locator("#ratings circle").all():
            assert 0 < circle.bounding_box()["x"] < size[0]
        assert page.locator("#ratings svg").last.bounding_box()["width"] > 300
        hidden = page.eval_on_selector_all(
            ".scrolls", "all => all.map(box => box.scrollWidth - box.clientWidth)"
        )
        assert size != DESKTOP or not any(hidden)
        assert "has a bye, which counts as a win" in page.inner_text("#rounds")


@pytest.mark.slow
def test_one_broken_bot_hides_no_other_reason_and_the_list_goes_on():
    ladder(
        bot("return 'z9'", "broken.py"), bot("raise ValueError('only me')", "rare.py"), "random", "--games", 2
    )
    _, _, by_broken, _, by_rare, _ = stored_games()
    execute("DELETE FROM forfeits")
    execute("DELETE FROM games")
    with Database(Path("outflank.db")) as database:  # playing them would restart a process for each
        games = [*[by_broken] * 1199, by_rare]
        StoredEvent(database).games.add([game._replace(number=at + 1) for at, game in enumerate(games)])
    with browser_page() as page:
        page.goto(report())
        assert page.locator("#forfeits li").count() == 2
        page.locator("#forfeits li", has_text="crashed").locator("a").first.click()
        expect(page.locator("#outcome")).to_have_text("random won, because rare crashed.")
        assert "only me" not in page.content()
        page.click("#earlier")
        while page.is_enabled("#later"):
            page.click("#later")
        assert page.locator("#game option").last.text_content().startswith("1200. ")
        page.select_option("#agent", "broken")
        page.select_option("#result", "win")
        assert (page.inner_text("#found"), discs_on(page)) == ("No game matches.", "")


@pytest.mark.slow
def test_a_margin_that_is_not_the_difference_of_the_discs_is_explained():
    write("opening.txt", SHORTEST_GAME[:-2])
    write(
        "wipe.py",
        "def choose(turn):\n    return 'f4' if turn.position.empties > 50 else turn.legal_moves[0]\n",
    )
    ladder("a=wipe.py", "b=wipe.py", "--openings", "opening.txt", "--games", 2)
    with browser_page() as page:
        page.goto(report())
        assert page.locator("#game option").first.text_content() == "1. a - b: a won by 64 discs"
        assert "Empty squares count for the winner" in page.inner_text("#outcome")


@pytest.mark.slow
def test_the_verdict_comes_first_and_names_the_agents():
    write("old.py", RANDOM_BOT)
    outflank_json("match", "new=alphabeta:depth=2", "old.py", "--sprt", "0,100", "--seed", 1, "--port", 0)
    with browser_page() as page:
        page.goto(report())
        assert page.inner_text("#verdict").startswith(
            "The SPRT passed: new is nearer to +100 nElo against old"
        )
        assert page.locator("#verdict").bounding_box()["y"] < page.locator("#standings").bounding_box()["y"]


@pytest.mark.slow
@at_both_widths
def test_it_works_by_keyboard(size):
    ladder("random", "greedy", "b=random", "--games", 2)
    with browser_page(size) as page:
        page.goto(report())
        tab_to(page, "#crosstable table")
        for key in ("ArrowDown", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#game option")).to_have_count(2)
        page.click("#board")
        for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
            page.keyboard.press(key)
        caption, players = page.inner_text("#caption"), page.inner_text("#players")
        assert caption.startswith("Move 2 of")
        back = (
            "new KeyboardEvent('keydown', {key: 'ArrowLeft', altKey: true, cancelable: true, bubbles: true})"
        )
        assert page.evaluate(f"document.body.dispatchEvent({back})"), "Alt+Left is the browser's"
        page.reload()
        assert (page.inner_text("#caption"), page.inner_text("#players")) == (caption, players)


@pytest.mark.slow
def test_a_game_for_several_can_be_filtered_and_seen_from_any_seat():
    results = ladder("a=random", "b=random", "c=random", "--rules", game_file("sealed.py"), "--games", 9)
    outflank("report", "--html", "page.html")
    secrets = list(map(str, stored_games()[0].played.moves[:3]))
    with browser_page() as page:
        page.goto(Path("page.html").absolute().as_uri() + "#games?game=1&move=1")
        expect(page.locator("#mover")).to_have_text("a made this move, as Seat 0.")
        assert all(secret in page.inner_text("#board") for secret in secrets)
        page.select_option("#view", index=3)
        expect(page.locator("#mover")).to_have_text("")
        assert [secret[:-1] in page.inner_text("#viewer") for secret in secrets] == [False, False, True]
        page.select_option("#agent", "b")
        page.select_option("#result", "win")
        expect(page.locator("#game option")).to_have_count(by_name(results)["b"]["wins"])
