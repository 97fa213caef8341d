"""Rounds, byes and tie-breaks in reports."""

import pytest

from outflank.protocol.messages import RoundPairing
from outflank.views.rounds import bracket_of, bracket_text
from tests.support import bot, by_name, ladder, outflank


@pytest.mark.slow
def test_a_swiss_report_accounts_for_every_point():
    results = ladder("random", "greedy", bot("raise ValueError"), "--format", "swiss", "--games", 2)
    for name, standing in by_name(results).items():
        own = [p for p in results["rounds"] if name in (p["agent"], p["opponent"])]
        assert standing["points"] == sum(0.5 if p["winner"] is None else p["winner"] == name for p in own)
        assert standing["byes"] == sum(p["decided_by"] == "bye" for p in own) == 1
        margins = [p["margin"] if p["agent"] == name else -p["margin"] for p in own]
        assert standing["total_margin"] == sum(margins)
    assert (by_name(results)["bot"]["points"], by_name(results)["bot"]["wins"]) == (1, 0)
    text = outflank("report").stdout
    assert "bot has a bye, which counts as a win" in text and "Ties go by Buchholz" in text


def test_a_knockout_says_how_a_tie_was_broken_and_draws_its_bracket():
    twins = [f"{name}={bot('')}" for name in ("ada", "bo", "cy")]
    results = ladder(*twins, "--format", "knockout", "--games", 2)
    assert [(p["round"], p["place"], p["winner"], p["decided_by"]) for p in results["rounds"]] == [
        (1, 0, "ada", "bye"),
        (1, 1, "bo", "seed"),
        (2, 0, "ada", "seed"),
    ]
    text = outflank("report").stdout
    assert "bo won as the higher seed" in text and "Semi-finals" in text


def test_a_bracket_has_room_for_the_rounds_to_come_and_keeps_its_last_rounds_when_narrow():
    first = [RoundPairing(1, at, f"a{at}", f"b{at}", 2, 0, 0, 9, f"a{at}", "games") for at in range(16)]
    assert [len(places) for places in bracket_of(first)] == [16, 8, 4, 2, 1]
    lines = bracket_text(first, 80).splitlines()
    assert lines[0].split() == ["Quarter-finals", "Semi-finals", "Final"] and max(map(len, lines)) <= 80
