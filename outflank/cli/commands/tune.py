"""The agent plays itself, with its parameters changed at random in opposite directions (SPSA). A parameter is an
option of a Python agent, or {NAME} in a command. Its values are whole if its three numbers are, unless the agent
declares it a float."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import structs
from typer import Argument, Option

from outflank.agents.parameters import with_parameters
from outflank.cli.events import explaining_interrupts, finish, specs_and_values
from outflank.cli.options import OUTPUT, PLAYING, Config, with_settings
from outflank.event.formats.tuning import SIDES, Tuning
from outflank.event.settings import new_settings
from outflank.execution.console import Console
from outflank.games.registry import open_rules
from outflank.ladder.events import start_event
from outflank.store.database import DEFAULT_DATABASE
from outflank.support.errors import OutflankError

_GAMES = 4000


@with_settings(*OUTPUT, *(name for name in PLAYING if name not in ("games", "batch", "anchor")))
def run(
    spec: Annotated[str | None, Argument(metavar="SPEC", help="The agent to tune.")] = None,
    parameter: Annotated[
        list[str] | None, Option(metavar="NAME=START,LOW,HIGH", help="A number to tune. Repeat it.")
    ] = None,
    games: Annotated[int | None, Option(metavar="N", help=f"Games in all. [{_GAMES:,}]")] = None,
    config: Config = None,
    **given: Any,
) -> None:
    given |= {"games": games}
    specs, values = specs_and_values([spec] if spec else [], (), config, given)
    if len(specs) != 1:
        raise OutflankError("name one agent to tune, as in: outflank tune bot.py --parameter corner=10,0,50")
    for key in ("format", "sprt", "submissions", "anchor"):
        if key in values:
            raise OutflankError(f"{config}: {key} is not for tuning")
    path = Path(values.pop("db", DEFAULT_DATABASE))
    console, as_json = Console(watch=values.pop("watch", False)), values.pop("json", False)
    settings = structs.replace(new_settings(values, _GAMES), format=Tuning.name, batch=1)
    if (rules := open_rules(settings.rules)).player_count != 2:
        raise OutflankError(
            f"tuning needs a game for two players, and {rules.spec.name} has {rules.player_count}"
        )
    tuned = with_parameters(specs[0], parameter or [], rules.kind)
    settings = structs.replace(settings, title=settings.title or f"Tuning of {tuned.name}")
    sides = [structs.replace(tuned, name=name, labelled=True, from_folder=False) for name in SIDES]
    with explaining_interrupts():
        event = start_event(sides, settings, path, console)
    finish(path, event, as_json=as_json)
