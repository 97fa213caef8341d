"""The agents that have a name: built in, or installed under the entry-point group `outflank.agents`."""

from typing import NamedTuple

from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES, GO, LARGE_REVERSI, SMALL_REVERSI, TWENTY48

ENTRY_POINT_GROUP = "outflank.agents"
LLM = "llm"
PARALLEL_GAMES = 64
"""How many games `llm` plays at once at one table, unless its option `parallel` says."""


class Registered(NamedTuple):
    """Where a named agent's code is, and how `outflank agents` describes it. Nothing is imported until it plays."""

    module: str
    attribute: str
    summary: str
    options: str = ""
    has_kernels: bool = False
    game: str | None = None
    """The one kind of game that it plays, or None if it may play any."""
    cached_files: str | None = None
    """The folder within the cache that it reads, which a sandbox must let it see."""
    machine_option: str | None = None
    """An option whose default depends on the machine. The agent's `machine_default()` gives it."""
    revision: int = 1
    """Raised whenever a release changes how it plays with its shipped weights."""
    needs_certainty: bool = False
    """Whether it plays only games for two without chance."""
    takes_own_scores: bool = False
    """Whether it plays games that have `scores`."""
    takes_views: bool = False
    """Whether it plays games with hidden information."""

    def why_not(self, rules: Rules) -> str | None:
        """What it plays instead, or None if it plays this game."""
        if self.game not in (None, rules.kind):
            is_another_board = rules.spec.name == self.game == DEFAULT_RULES
            return "the usual game of Reversi, on 8x8" if is_another_board else self.game
        if rules.traits.is_hidden and not self.takes_views:
            return "games without hidden information"
        if rules.traits.has_own_scores and not self.takes_own_scores:
            return "games that have a `score`, and not `scores`"
        if self.needs_certainty and (rules.player_count != 2 or rules.has_chance):
            return "games for two players without chance"
        return None


def _classic(module: str, attribute: str, summary: str, options: str = "depth, time") -> Registered:
    return Registered(
        f"outflank.agents.reversi.classic.{module}",
        attribute,
        summary,
        options,
        has_kernels=True,
        game="reversi",
    )


BUILT_IN = {
    "random": Registered(
        "outflank.agents.random_agent",
        "RandomAgent",
        "any legal move",
        takes_own_scores=True,
        takes_views=True,
    ),
    "greedy": Registered(
        "outflank.agents.reversi.greedy", "Greedy", "the move that flips the most discs", game="reversi"
    ),
    "mcts": Registered(
        "outflank.agents.mcts",
        "MCTS",
        "Monte Carlo tree search",
        "playouts, time, exploration, evaluate, batch",
        takes_own_scores=True,
    ),
    "minmax": _classic("minmax", "MinMax", "searches every move to a fixed depth"),
    "alphabeta": _classic("alphabeta", "AlphaBeta", "MinMax with cutoffs"),
    "hash": _classic("hash", "Hash", "AlphaBeta with a transposition table"),
    "history": _classic("history", "History", "AlphaBeta with history move ordering"),
    "hash-history": _classic("hash_history", "HashHistory", "AlphaBeta with both"),
    "td": _classic("td", "TD", "a network learned by TD self-play", "depth, time, weights"),
    "ntuple": _classic(
        "ntuple", "NTuple", "an n-tuple network learned by TD self-play", "depth, time, weights"
    ),
    "expectimax": _classic("expectimax", "Expectimax", "expects some random replies", "depth, time, epsilon"),
    "champion": Registered(
        "outflank.agents.reversi.champion.agent",
        "Champion",
        "patterns, ProbCut and an exact endgame",
        "depth, time, nodes, threads, hash, book, weights",
        has_kernels=True,
        game="reversi",
        revision=2,
    ),
    "transformer": Registered(
        "outflank.agents.reversi.transformer",
        "Transformer",
        "a GPT-2 that has only read games",
        "weights",
        game="reversi",
    ),
    LLM: Registered(
        "outflank.agents.llm.agent",
        "LanguageModel",
        "a chat model, through its server",
        "model, url, ...",
        takes_own_scores=True,
        takes_views=True,
    ),
}
"""Those of Reversi, and those that play any game."""

TABLES_OF_2048 = "tables-2048"
_FOR_2048 = {
    "greedy": Registered(
        "outflank.agents.twenty48.greedy", "Greedy", "the slide that scores the most", game=TWENTY48
    ),
    "expectimax": Registered(
        "outflank.agents.twenty48.expectimax",
        "Expectimax",
        "searches slides and new tiles",
        "depth, time",
        has_kernels=True,
        game=TWENTY48,
    ),
    "champion": Registered(
        "outflank.agents.twenty48.champion",
        "Champion",
        "solved tables or a network of them, and expectimax",
        "depth, time, tables",
        has_kernels=True,
        game=TWENTY48,
        cached_files=TABLES_OF_2048,
        machine_option="tables",
    ),
}

_FOR_GO = {
    "random": Registered(
        "outflank.agents.go.random_agent", "RandomAgent", "any move that fills none of its own eyes", game=GO
    ),
    "transformer": BUILT_IN["transformer"]._replace(module="outflank.agents.go.transformer", game=GO),
}


def _textbook(name: str, attribute: str) -> Registered:
    module = f"outflank.agents.textbook.{name.replace('-', '_')}"
    return Registered(module, attribute, BUILT_IN[name].summary, "depth, time", needs_certainty=True)


_SEARCHES = {
    "minmax": "MinMax",
    "alphabeta": "AlphaBeta",
    "hash": "Hash",
    "history": "History",
    "hash-history": "HashHistory",
}
_FOR_ANY_GAME = {
    **BUILT_IN,
    **{name: _textbook(name, attribute) for name, attribute in _SEARCHES.items()},
    "greedy": Registered("outflank.agents.textbook.expectimax", "Greedy", "looks one move ahead"),
    "expectimax": Registered(
        "outflank.agents.textbook.expectimax", "Expectimax", "MinMax that averages over chance", "depth, time"
    ),
}
_BY_KIND = {
    DEFAULT_RULES: BUILT_IN,
    SMALL_REVERSI: _FOR_ANY_GAME
    | {name: BUILT_IN[name]._replace(game=SMALL_REVERSI) for name in (*_SEARCHES, "greedy", "td")},
    LARGE_REVERSI: _FOR_ANY_GAME | {"greedy": BUILT_IN["greedy"]._replace(game=LARGE_REVERSI)},
    TWENTY48: _FOR_ANY_GAME | _FOR_2048,
    GO: _FOR_ANY_GAME | _FOR_GO,
}


def installed() -> dict[str, Registered]:
    from importlib.metadata import entry_points  # slow, and built-in agents do without it

    return {
        point.name: Registered(
            point.module, point.attr or "", f"from {point.dist.name if point.dist else point.module}"
        )
        for point in entry_points(group=ENTRY_POINT_GROUP)
        if point.name not in BUILT_IN
    }


def names_in(game: str) -> dict[str, Registered]:
    """What each built-in name means in a kind of game. Some of these agents may play only another game."""
    return _BY_KIND.get(game, _FOR_ANY_GAME)


def built_in(name: str, game: str = DEFAULT_RULES) -> Registered | None:
    return names_in(game).get(name)


def find(name: str, game: str = DEFAULT_RULES) -> Registered | None:
    return built_in(name, game) or installed().get(name)
