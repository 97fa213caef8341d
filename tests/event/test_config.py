"""Config files."""

import pytest

from tests.support import EXAMPLES, by_name, ladder, refusal, write


def test_a_config_gives_each_agent_its_options_clock_and_folder():
    write("event/home/secret.txt", "1")
    write("event/bot.py", """
        def choose(turn, pick=0):
            assert (pick, open("secret.txt").read()) == (-1, "1") and 50 < turn.clock and turn.opponent_clock is None
            return turn.legal_moves[pick]
    """)  # fmt: skip
    write("event/event.toml", """
        games = 2
        move-time = 5
        agents = ["random", {spec = "bot.py", name = "mine", options = {pick = -1}, clock = "60+1", cwd = "home"}]
    """)  # fmt: skip
    mine = by_name(ladder("--config", "event/event.toml"))["mine"]
    assert (mine["games"], mine["forfeits"]) == (2, 0)


@pytest.mark.slow
def test_the_example_config_plays():
    assert by_name(ladder("--config", EXAMPLES / "event.toml", "--games", 2))["random"]["elo"] == 0


@pytest.mark.parametrize(("text", "advice"), [
    ("gmaes = 2", "Did you mean 'games'?"),
    ('agents = [{spec = "random", clok = "1"}]', "Did you mean 'clock'?"),
    ('games = "many"', "games cannot be 'many'"),
    ("games =", "not valid TOML"),
    ("```toml\ngames = 2\n```", "line 1 has a Markdown fence"),
    ("games\u00a0= 2", "line 1 has a no-break space"),
    ("games = 2\ntitle = \u201cFinal\u201d", "line 2 has curly quotes"),
    ('title = "Final\u201d\n', "a curly quote cannot close a text"),
])  # fmt: skip
def test_a_mistake_in_a_config_is_named(text, advice):
    assert advice in refusal("ladder", "--config", write("event.toml", text))
