"""How the screens look, and how the monitor uses the window."""

import re
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual.geometry import Region

from outflank.games.registry import open_rules
from outflank.monitor.games import small_size
from outflank.monitor.layout import TileSize, arrange
from outflank.protocol.messages import Scene
from tests.monitor.screens import COLOR, PICTURES, SCREENS, digest_of, lines_of, monitor

_GREEN = re.compile(r"48;2;0;(135|175);0")


def plain(lines):
    return re.sub(r"\x1b\[[\d;]*m", "", "\n".join(lines))


@pytest.mark.slow
@pytest.mark.parametrize("name", SCREENS)
def test_a_screen_looks_like_its_picture(name):
    """Each picture holds a digest of the characters and colours that it was drawn from."""
    new_app, size, keys = SCREENS[name]
    lines = lines_of(new_app(), size, keys)
    advice = "If that is meant, run `make pictures` and look at what has changed"
    assert digest_of(lines).encode() in (PICTURES / f"{name}.png").read_bytes(), f"{plain(lines)}\n{advice}"


@pytest.mark.slow
@pytest.mark.parametrize("size", [(120, 36), (150, 44), (200, 55)])
def test_the_demos_boards_and_graph_cover_three_quarters_of_the_rows(size):
    rows = [line for line in lines_of(monitor(), size) if _GREEN.search(line) or re.search("[│┤]", line)]
    assert len(rows) >= 0.75 * size[1]


def test_a_finished_game_shows_its_winner_and_only_the_tabs_that_apply_are_there():
    text = plain(lines_of(monitor(), (200, 55), ["4"]))
    assert re.search(r"#2 (Black|White) \+\d+", text) and text.count(" won ") == 1
    assert "3 Crosstable" in text and not re.search("SPRT|Faults|Rounds", text)


@given(
    st.sampled_from(["reversi", "reversi:size=4", "go", "2048"]),
    st.integers(0, 256),
    st.integers(80, 240),
    st.integers(24, 67),
)
def test_the_parts_fit_the_window_and_never_overlap(rules, games, width, height):
    look, window = open_rules(rules).start.look, Region(0, 0, width, height - 3)
    layout = arrange(small_size(Scene(0, look), 2, TileSize(0, 0), COLOR), look, games, *window.size)
    parts = [*layout.tiles, layout.sidebar, layout.details, layout.focus and layout.focus[0]]
    parts = [part for part in parts if part and part.area]
    assert all(window.contains_region(part) for part in parts) and layout.sidebar.width >= 26
    assert not any(one.intersection(other).area for one, other in combinations(parts, 2))
    assert layout.per_page >= games or layout.size.cell is None
