"""A package can add one under the entry-point group outflank.agents."""

from outflank.agents import harness, registry
from outflank.cli.options import Json, RulesOption
from outflank.cli.output import print_json
from outflank.games.registry import open_rules
from outflank.games.spec import DEFAULT_RULES
from outflank.support.tables import table


def run(rules: RulesOption = None, json: Json = False) -> None:
    game = open_rules(rules)
    known = registry.names_in(game.kind) | registry.installed()
    agents = {name: agent for name, agent in known.items() if not agent.why_not(game)}
    adapters = {
        f"{name}:": interface
        for name, interface in harness.BUILT_IN.items()
        if game.spec.name == DEFAULT_RULES
    }
    if json:
        print_json(
            [{"name": name, "summary": a.summary, "options": a.options} for name, a in agents.items()]
            + [
                {"name": name[:-1], "summary": a.summary, "options": a.options, "adapter": True}
                for name, a in adapters.items()
            ]
        )
        return
    rows = [[name, agent.summary, agent.options] for name, agent in agents.items()]
    print(table(["Agent", "What it does", "Options"], rows, left={0, 1, 2}))
    if adapters:
        rows = [[name, interface.summary, interface.options] for name, interface in adapters.items()]
        print()
        print(table(["Adapter", "What it plays", "Options"], rows, left={0, 1, 2}))
        print(
            "Write the bot's file, folder or command after the colon, as in cs2:my-folder or botzone,form=json:./bot."
        )
