"""What each release sent, accepted and printed, as tests/surface.py recorded it from that release."""

import json
from pathlib import Path

import pytest

from tests import surface

RELEASES = [
    json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("stored/*/surface.json"))
]


def released(part):
    """It is the same in every release that has it."""
    first, *others = (release[part] for release in RELEASES if part in release)
    assert len(RELEASES) > 1 and all(other == first for other in others)
    return first


def in_any_release(part):
    return {name for release in RELEASES for name in release[part]}


def test_the_server_sends_the_same_bytes():
    assert surface.server_bytes() == released("server_bytes")


def test_an_agent_answers_with_the_same_bytes():
    assert surface.agent_bytes(released("server_bytes")) == released("agent_bytes")


@pytest.mark.slow
def test_a_monitor_gets_the_same_fields():
    assert surface.monitor_fields() == released("monitor_fields")


@pytest.mark.slow
def test_no_command_or_flag_is_gone():
    assert in_any_release("flags") - set(surface.flags()) == set()


@pytest.mark.slow
def test_no_json_key_is_gone():
    assert in_any_release("json_keys") - set(surface.json_keys()) == set()


@pytest.mark.slow
def test_a_seed_gives_the_same_games_and_entrants_the_same_hashes():
    assert surface.seeded_events() == released("seeded_events")


@pytest.mark.slow
def test_other_games_and_formats_keep_their_keys_and_their_seeded_games():
    today = surface.later_events()
    keys = {*today["keys"], *(key.removesuffix("[]") for key in today["keys"])}  # a list may have been empty
    for before in (release["later_events"] for release in RELEASES[1:]):
        assert (set(before["keys"]) - keys, today["games"]) == (set(), before["games"])
