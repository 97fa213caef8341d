"""An agent in the command's own process."""

from outflank.agents.failures import describe
from outflank.agents.loading import NewAgent, load
from outflank.agents.spec import Spec
from outflank.cli.output import say
from outflank.errors import OutflankError


def load_here(spec: Spec) -> NewAgent:
    try:
        return load(spec, announce=say)
    except (Exception, SystemExit) as error:
        raise OutflankError(f"{spec.name} cannot start: {describe(error)}") from None
