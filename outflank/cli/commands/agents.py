"""A package can add one under the entry-point group outflank.agents."""

from outflank.agents import registry
from outflank.cli.options import Json
from outflank.cli.output import print_json
from outflank.support.tables import table


def run(json: Json = False) -> None:
    agents = registry.BUILT_IN | registry.installed()
    if json:
        print_json([{"name": name, "summary": a.summary, "options": a.options} for name, a in agents.items()])
    else:
        rows = [[name, agent.summary, agent.options] for name, agent in agents.items()]
        print(table(["Agent", "What it does", "Options"], rows, left={0, 1, 2}))
