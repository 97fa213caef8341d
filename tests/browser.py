"""Headless Chromium, for the report page and the site."""

from contextlib import contextmanager

import pytest

from tests.support import needs_module, needs_program, program

PHONE, DESKTOP = (390, 800), (1920, 1080)
HOSTILE = "</script><img src=x onerror=alert(1)>"
LONG_NAME = "a_student_with_a_very_long_name_of_44_chars_"
_DISC_COLORS = "cells => cells.map(cell => cell.className.includes('disc') && cell.style.color)"

at_both_widths = pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
NEEDS_BROWSER = [needs_module("playwright"), needs_program("chromium")]


@contextmanager
def browser_page(size=DESKTOP):
    """A script's error, a dialog or anything that the page's policy had to block fails the test."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page, trouble = browser.new_page(viewport={"width": size[0], "height": size[1]}), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on("console", lambda line: "Content Security" in line.text and trouble.append(line.text))
        yield page
        assert not trouble


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def discs_on(page, board="#board"):
    colors = page.eval_on_selector_all(f"{board} > div", _DISC_COLORS)
    return "".join({"rgb(0, 0, 0)": "X", "rgb(255, 255, 255)": "O", False: "-"}[color] for color in colors)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, selector):
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"the Tab key never reaches {selector}")
