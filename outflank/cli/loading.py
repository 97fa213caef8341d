"""An agent or a judge in the command's own process."""

from collections.abc import Callable

from outflank.agents.loading import NewAgent, load
from outflank.agents.spec import Spec
from outflank.cli.findings import TERMINAL
from outflank.cli.output import say
from outflank.event.settings import cores
from outflank.games.reversi.analysis import Judge
from outflank.games.rules import Rules
from outflank.games.twenty48.advice import Adviser
from outflank.games.twenty48.board import read_board
from outflank.kernels import cache
from outflank.support.errors import OutflankError
from outflank.support.failures import describe


def load_here(spec: Spec, rules: Rules | None = None) -> NewAgent:
    try:
        return load(spec, announce=say, rules=rules)
    except (Exception, SystemExit) as error:
        raise OutflankError(f"{spec.name} cannot start: {describe(error)}") from None


def champion_adviser(
    depth: int, note: Callable[[str], None] = say, snake: str | None = None, say: Callable[[str], None] = say
) -> Adviser:
    """For 2048. The table for the board `snake` stands in for the champion's own. `note` is told if there are none."""
    tables = None
    if snake:
        tables = cache.load("outflank.learning.tables", say).snake_tables(
            read_board(snake), cores(), TERMINAL
        )
    module = cache.load("outflank.agents.twenty48.adviser", say)
    adviser: Adviser = (
        module.ChampionAdviser(tables, depth) if tables else module.with_built_tables(depth, note)
    )
    return adviser


def champion_judge(
    depth: int, exact_empties: int, threads: int = 1, say: Callable[[str], None] = say
) -> Judge:
    judge: Judge = cache.load("outflank.agents.reversi.champion.judge", say).ChampionJudge(
        depth, exact_empties, threads
    )
    return judge
