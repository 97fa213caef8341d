"""A package can add one under the entry-point group outflank.agents."""

from outflank.agents import registry
from outflank.cli.options import Json, RulesOption
from outflank.cli.output import print_json
from outflank.games.registry import open_rules
from outflank.support.tables import table


def run(rules: RulesOption = None, json: Json = False) -> None:
    game = open_rules(rules).spec.name
    known = registry.names_in(game) | registry.installed()
    agents = {name: agent for name, agent in known.items() if agent.plays(game)}
    if json:
        print_json([{"name": name, "summary": a.summary, "options": a.options} for name, a in agents.items()])
    else:
        rows = [[name, agent.summary, agent.options] for name, agent in agents.items()]
        print(table(["Agent", "What it does", "Options"], rows, left={0, 1, 2}))
