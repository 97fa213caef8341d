"""An agent or a judge in the command's own process."""

from outflank.agents.loading import NewAgent, load
from outflank.agents.spec import Spec
from outflank.cli.output import say
from outflank.games.reversi.analysis import Judge
from outflank.games.rules import Rules
from outflank.kernels import cache
from outflank.support.errors import OutflankError
from outflank.support.failures import describe


def load_here(spec: Spec, rules: Rules | None = None) -> NewAgent:
    try:
        return load(spec, announce=say, rules=rules)
    except (Exception, SystemExit) as error:
        raise OutflankError(f"{spec.name} cannot start: {describe(error)}") from None


def champion_judge(depth: int, exact_empties: int, threads: int = 1) -> Judge:
    judge: Judge = cache.load("outflank.agents.reversi.champion.judge", say).ChampionJudge(
        depth, exact_empties, threads
    )
    return judge
