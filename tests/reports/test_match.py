"""A match's answer in plain words."""

import pytest

from tests.support import bot, outflank

pytestmark = pytest.mark.slow


def match(*arguments, **options):
    return outflank("match", *arguments, "--seed", 1, "--port", 0, **options).stdout


def test_a_clear_win_comes_first_and_without_the_testers_figures():
    text = match("random", "alphabeta:depth=3", "--games", 20)
    who, how_sure = text.splitlines()[:2]
    assert who.startswith("alphabeta:depth=3 beat random, with ") and "very unlikely to be luck" in how_sure
    assert not any(word in text for word in ("nElo", "Pairs", "LOS"))


def test_a_level_match_claims_nothing():
    who, how_sure = match("a=greedy", "b=random", "--games", 2).splitlines()[:2]
    assert "too close to tell" in how_sure and ("beat" in who or "level" in who)


def test_a_clean_sweep_of_four_games_is_too_few():
    who, how_sure = match("alphabeta:depth=6", "random", "--games", 4).splitlines()[:2]
    assert "4 wins" in who and "too few games" in how_sure


def test_forfeits_come_next_and_prove_no_strength():
    lines = match(bot("1 / 0"), "random", "--games", 20).splitlines()
    assert "bot's forfeits may have decided it" in lines[1] and lines[3].startswith(
        "bot forfeited 20 games (crash)"
    )


def test_repeated_games_prove_no_strength():
    text = match("alphabeta:depth=4", bot("pass"), "--games", 20, "--openings", "none")
    assert "most of the games were the same" in text.splitlines()[1]


def test_an_sprt_has_the_testers_figures():
    text = match("alphabeta:depth=3", "random", "--sprt", "0,50")
    assert (
        text.startswith("The SPRT passed")
        and "nElo" in text
        and "Pairs that scored" in text
        and "luck" not in text
    )
