"""Options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

from typer import Argument, BadParameter, Option

from outflank.event.settings import KEYS, RUNNING, Settings
from outflank.support.errors import OutflankError

Command = TypeVar("Command", bound=Callable[..., None])

_FLAGS = {"jobs": ["-j", "--jobs"], "sandbox": ["--sandbox/--no-sandbox"]}


def _option_for(name: str) -> Any:
    """The flag of a field of `Settings`, with its default in the help."""
    key = KEYS[name][1]
    default = key.default or getattr(Settings(), name)
    shown = f" [{default:{'g' if isinstance(default, float) else ''}}]" if default else ""
    flags = _FLAGS.get(name, [f"--{name.replace('_', '-')}"])
    return Option(*flags, metavar=key.metavar or None, help=key.help + shown)


def _typed_as(name: str) -> Any:
    """Whatever is no plain number, switch or list is read by `Settings` itself, as a size such as 2G is."""
    plain = (kind for kind in (bool, int, float, list[str]) if KEYS[name][0] in (kind, kind | None))
    return str if name == "memory" else next(plain, str)


Db: TypeAlias = Annotated[Path, Option("--db", metavar="FILE", help="The database of events.")]
NewDb: TypeAlias = Annotated[
    Path | None, Option("--db", metavar="FILE", help="Where games are stored. [outflank.db]")
]
Event: TypeAlias = Annotated[int | None, Option("--event", metavar="N", help="The newest by default.")]
Json: TypeAlias = Annotated[bool, Option("--json", help="Print one JSON document.")]
Watch: TypeAlias = Annotated[bool, Option("--watch", help="Show the boards live.")]
RulesOption: TypeAlias = Annotated[str | None, _option_for("rules")]
StoredRules: TypeAlias = Annotated[
    str | None,
    Option(
        "--rules", metavar="FILE.py", help="Allow the event's copy of this game file to run, from now on."
    ),
]
Config: TypeAlias = Annotated[
    Path | None, Option("--config", metavar="FILE.toml", help="Agents and settings. Flags outrank it.")
]
Submissions: TypeAlias = Annotated[
    Path | None, Option("--submissions", metavar="PATH", help="A folder or an archive of a class's work.")
]
Baselines: TypeAlias = Annotated[
    list[str] | None,
    Option("--baseline", metavar="SPEC", help="In a gauntlet, an agent that all the others meet. Repeat it."),
]
Feedback: TypeAlias = Annotated[
    Path | None,
    Option(
        "--feedback",
        metavar="FOLDER|FILE.zip",
        help="Write a page for each student here. Moodle takes the zip back.",
    ),
]
Ascii: TypeAlias = Annotated[bool, Option("--ascii", help="Draw with ASCII only.")]
OneSpec: TypeAlias = Annotated[
    str, Argument(metavar="SPEC", help="An agent, such as bot.py or alphabeta:depth=4.")
]
Output: TypeAlias = Annotated[Path, Option("-o", "--output", metavar="FILE", help="The file to write.")]
SkipBad: TypeAlias = Annotated[bool, Option("--skip-bad", help="Name bad games and go on without them.")]
Encoding: TypeAlias = Annotated[
    str | None,
    Option("--encoding", metavar="NAME", help="Of text that is not Unicode or Latin-1, as in shift_jis."),
]
Seed: TypeAlias = Annotated[
    int, Option("--seed", min=0, max=2**63 - 1, metavar="N", help="Decides every random choice.")
]
Threads: TypeAlias = Annotated[int, Option("--threads", min=1, max=64, metavar="N", help="Cores to use.")]
Hash: TypeAlias = Annotated[
    int, Option("--hash", min=1, max=65536, metavar="MB", help="The most memory for the search's table.")
]
AllowChanged: TypeAlias = Annotated[
    bool, Option("--allow-changed", help="Go on though an agent's files have changed.")
]
Connect: TypeAlias = Annotated[str, Option("--connect", metavar="HOST:PORT", help="The server.")]
OwnKey: TypeAlias = Annotated[Path | None, Option("--key", metavar="FILE", help="Your .key_secret file.")]
ServerKey: TypeAlias = Annotated[
    Path | None, Option("--server-key", metavar="FILE", help="The server's .key file.")
]
Wait: TypeAlias = Annotated[
    float, Option("--wait", min=0, metavar="SECONDS", help="How long to try for a server.")
]

_BESIDE_SETTINGS = {"db": NewDb, "watch": Watch, "json": Json}
OUTPUT = tuple(_BESIDE_SETTINGS)
"""No settings of an event, but a config file may give them too."""
NETWORK = ("host", "port", "key", "allow", "insecure")
CLOCKS = ("move_time", "clock", "margin", "hang_timeout", "start_timeout")
PLAYING = ("title", "rules", "games", "openings", "seed", *CLOCKS, "memory", "sandbox", "anchor", *RUNNING)
TESTING = ("sprt", "sprt_model", "alpha", "beta")


def number_option(lowest: float, highest: float, description: str, *flags: str) -> Any:
    """Like `min` and `max`, which let NaN through."""

    def checked(value: float | None) -> float | None:
        if value is not None and not lowest <= value <= highest:
            raise BadParameter(f"it must be from {lowest:g} to {highest:g}, not {value:g}")
        return value

    return Option(*flags, metavar="X", help=description, callback=checked)


def _declare(command: Callable[..., None], parameters: list[inspect.Parameter]) -> None:
    """Typer finds a command's flags in its signature and its annotations."""
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command's `**settings` these flags. One that is not given arrives as None."""

    def add_flags(command: Command) -> Command:
        signature = inspect.signature(command)
        parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        for name in sorted(names, key=[*OUTPUT, *KEYS].index):
            hint: Any = _BESIDE_SETTINGS.get(name) or Annotated[_typed_as(name) | None, _option_for(name)]
            parameters.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
            )
        _declare(command, parameters)
        return command

    return add_flags


def explaining_rules(command: Callable[..., None], why_not: str) -> Callable[..., None]:
    """For a command without `--rules`. The flag is taken all the same, so that its refusal can give the reason."""
    signature = inspect.signature(command)
    if "rules" in signature.parameters:
        return command

    def run(*, rules: str | None, **arguments: Any) -> None:
        if rules not in (None, "reversi"):
            raise OutflankError(why_not)
        command(**arguments)

    hint: Any = Annotated[str | None, Option("--rules", hidden=True)]
    flag = inspect.Parameter("rules", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
    _declare(run, [*signature.parameters.values(), flag])
    run.__doc__ = command.__doc__
    return run
