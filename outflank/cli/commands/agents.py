"""A package can add one under the entry-point group outflank.agents."""

from typing import Annotated

from typer import Option

from outflank.agents import harness, registry
from outflank.cli.options import Json, RulesOption
from outflank.cli.output import print_json
from outflank.games.registry import open_rules
from outflank.games.spec import DEFAULT_RULES
from outflank.support.tables import table


def run(
    rules: RulesOption = None,
    adapters: Annotated[bool, Option("--adapters", help="List only the adapters.")] = False,
    json: Json = False,
) -> None:
    game = open_rules(rules)
    known = registry.names_in(game.kind) | registry.installed()
    agent_rows = [[name, a.summary, a.options] for name, a in known.items() if not a.why_not(game)]
    interfaces = harness.BUILT_IN if game.spec.name == DEFAULT_RULES else {}
    adapter_rows = [[name, a.summary, a.options] for name, a in interfaces.items()]
    if json:
        # A script may play each name of the list, so it has no adapter, and no agent that needs a server.
        rows = adapter_rows if adapters else [row for row in agent_rows if row[0] != registry.LLM]
        print_json([dict(zip(("name", "summary", "options"), row, strict=True)) for row in rows])
        return
    tables = [] if adapters else [table(["Agent", "What it does", "Options"], agent_rows, left={0, 1, 2})]
    if adapter_rows:
        rows = [[f"{name}:", *rest] for name, *rest in adapter_rows]
        tables.append(
            table(["Adapter", "What it plays", "Options"], rows, left={0, 1, 2})
            + "\nWrite the bot's file, folder or command after the colon,"
            + " as in cs2:my-folder or botzone,form=json:./bot."
        )
    print("\n\n".join(tables) or f"No adapter is built in for {game.spec.name}.")
