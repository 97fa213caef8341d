"""What the first release sent, accepted and printed, as tests/surface.py recorded it from that release."""

import json
from pathlib import Path

import pytest

from tests import surface

RELEASED = json.loads((Path(__file__).parent / "stored" / "1" / "surface.json").read_text())


def test_the_server_sends_the_same_bytes():
    assert surface.server_bytes() == RELEASED["server_bytes"]


def test_an_agent_answers_with_the_same_bytes():
    assert surface.agent_bytes(RELEASED["server_bytes"]) == RELEASED["agent_bytes"]


@pytest.mark.slow
def test_a_monitor_gets_the_same_fields():
    assert surface.monitor_fields() == RELEASED["monitor_fields"]


@pytest.mark.slow
def test_no_command_or_flag_is_gone():
    assert set(RELEASED["flags"]) - set(surface.flags()) == set()


@pytest.mark.slow
def test_no_json_key_is_gone():
    assert set(RELEASED["json_keys"]) - set(surface.json_keys()) == set()


@pytest.mark.slow
def test_a_seed_gives_the_same_games_and_entrants_the_same_hashes():
    assert surface.seeded_events() == RELEASED["seeded_events"]
