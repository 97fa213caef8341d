"""An agent or a judge in the command's own process."""

from outflank.agents.failures import describe
from outflank.agents.loading import NewAgent, load
from outflank.agents.spec import Spec
from outflank.analysis import Judge
from outflank.cli.output import say
from outflank.engine import cache
from outflank.errors import OutflankError


def load_here(spec: Spec) -> NewAgent:
    try:
        return load(spec, announce=say)
    except (Exception, SystemExit) as error:
        raise OutflankError(f"{spec.name} cannot start: {describe(error)}") from None


def champion_judge(depth: int, exact_empties: int, threads: int = 1) -> Judge:
    judge: Judge = cache.load("outflank.agents.champion.judge", say).ChampionJudge(
        depth, exact_empties, threads
    )
    return judge
