"""Options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

from typer import Argument, BadParameter, Option

from outflank.event.settings import RUNNING
from outflank.support.errors import OutflankError

Command = TypeVar("Command", bound=Callable[..., None])


Db: TypeAlias = Annotated[Path, Option("--db", metavar="FILE", help="The database of events.")]
Event: TypeAlias = Annotated[int | None, Option("--event", metavar="N", help="The newest by default.")]
Json: TypeAlias = Annotated[bool, Option("--json", help="Print one JSON document.")]
Watch: TypeAlias = Annotated[bool, Option("--watch", help="Show the boards live.")]
_RULES = (
    "NAME|FILE.py",
    "The game: 2048, or one with options after a colon, as in nim.py:stones=9. [reversi]",
)
RulesOption: TypeAlias = Annotated[str | None, Option("--rules", metavar=_RULES[0], help=_RULES[1])]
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
    Path | None, Option("--feedback", metavar="FOLDER", help="Write a page for each student here.")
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

# Each is a field of Settings, which holds the defaults and checks the values.
_SETTINGS: dict[str, tuple[type, str, str]] = {
    "title": (str, "TEXT", "A name for the event, in reports and in `outflank events`."),
    "rules": (str, *_RULES),
    "games": (
        int,
        "N",
        "Games for each pairing, or for each agent if it plays alone. [ladder: 20, match: 100]",
    ),
    "format": (str, "NAME", "round-robin, gauntlet, swiss, knockout or adaptive."),
    "rounds": (int, "N", "Rounds of a Swiss event."),
    "total_games": (int, "N", "Games in all of an adaptive event. [100 for each agent]"),
    "openings": (
        str,
        "FILE|balanced|none",
        "Where games start. Other games than Reversi get random ones. [balanced]",
    ),
    "seed": (int, "N", "Decides the openings and each agent's turn.rng. [random]"),
    "jobs": (int, "N", "Tables that play at once. [one a core]"),
    "batch": (int, "N", "Games at each table, in untimed events. [1]"),
    "cluster": (str, "ADDRESS|local:N", "Play on a Dask scheduler's workers, a table for each thread."),
    "move_time": (float, "SECONDS", "Time for each move."),
    "clock": (str, "BASE+INCREMENT", "Seconds for the game, plus seconds a move."),
    "margin": (float, "SECONDS", "How late a move may arrive. [0.05]"),
    "hang_timeout": (float, "SECONDS", "The deadline for a move in an untimed game. [60]"),
    "start_timeout": (float, "SECONDS", "The allowance for loading an agent. [60]"),
    "join_timeout": (float, "SECONDS", "How long a remote agent may be away. [300]"),
    "build_timeout": (float, "SECONDS", "The allowance for building a submission. [60]"),
    "pace": (float, "SECONDS", "A pause before each move, off the clock, for people watching."),
    "trace": (bool, "", "Write every message and every engine's lines, with times, beside the logs."),
    "memory": (str, "MB", "The most that one agent may use, as in 500 or 2G."),
    "sandbox": (bool, "", "Run every local agent under bubblewrap, or none. [only submissions]"),
    "same_draws": (bool, "", "In a game with chance, give agents that are added later the same draws."),
    "leave_out_broken": (bool, "", "Go on without an agent that cannot start, as for those of a folder."),
    "anchor": (str, "NAME", "The agent whose Elo is 0."),
    "sprt": (str, "ELO0,ELO1", "Stop at a verdict; --games is then the cap. [200,000]"),
    "sprt_model": (str, "NAME", "normalized or logistic. [normalized]"),
    "alpha": (float, "P", "The SPRT's chance of a false pass. [0.05]"),
    "beta": (float, "P", "The SPRT's chance of a false fail. [0.05]"),
    "host": (str, "ADDRESS", "Where to listen for monitors and remote agents. [127.0.0.1]"),
    "port": (int, "N", "[5577]"),
    "key": (str, "FILE", "The server's .key_secret file."),
    "allow": (str, "FILE", "Who may connect, and under which name."),
    "insecure": (bool, "", "Listen beyond this machine without keys."),
}
_FLAGS = {"jobs": ["-j", "--jobs"], "sandbox": ["--sandbox/--no-sandbox"]}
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
        for name in sorted(names, key=list(_SETTINGS).index):
            kind, metavar, description = _SETTINGS[name]
            flags = _FLAGS.get(name, [f"--{name.replace('_', '-')}"])
            hint: Any = Annotated[kind | None, Option(*flags, metavar=metavar or None, help=description)]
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
