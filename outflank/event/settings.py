"""An event's settings. Each key is also a flag, a key in a config file and an argument of `run_ladder`."""

import math
import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, get_args, get_type_hints

import msgspec
from msgspec import Struct, structs

from outflank.agents.harness import Harness
from outflank.event.harness_keys import HARNESS_KEYS, harness_of, with_full_paths
from outflank.games.clock import TimeControl, checked_seconds
from outflank.games.registry import absolute, open_rules
from outflank.games.spec import DEFAULT_RULES
from outflank.protocol import limits
from outflank.protocol.address import DEFAULT_HOST, DEFAULT_PORT
from outflank.stats.sprt import Model, Sprt
from outflank.store.damage import decoding
from outflank.support import system
from outflank.support.errors import OutflankError, unknown
from outflank.support.text import encoding_problem

Format: TypeAlias = Literal["round-robin", "gauntlet", "swiss", "knockout", "adaptive"]

LADDER_GAMES = 20
MATCH_GAMES = 100
SPRT_GAMES = 200_000
OPENING_SETS = ("balanced", "none")
TITLE_LENGTH = 100
RUNNING = (
    "jobs",
    "batch",
    "cluster",
    "pace",
    "trace",
    "join_timeout",
    "outage_timeout",
    "token_cap",
    "host",
    "port",
    "key",
    "allow",
    "insecure",
)
"""These do not change the games, so they may differ when an event is taken up again."""

# Each turn round a table needs new processes, which a single deal would not repay.
_ADAPTIVE_DEALS = 5
_MOST_TABLES = limits.CONNECTIONS // 2 - 2
_CHOICES = {"format": get_args(Format), "sprt_model": get_args(Model)}
_MEGABYTES = {"": 1, "k": 1 / 1024, "m": 1, "g": 1024}


class Key(NamedTuple):
    """Marks a setting that users give, with the words of its flag's help and the range of its values."""

    metavar: str
    help: str
    limits: tuple[int, int] | None = None
    default: str | None = None
    """For the help, where the field's own does not tell."""


class Settings(Struct, frozen=True, kw_only=True):
    """All that is set for an event, with the defaults. `new_settings` and `changed` check what users give."""

    title: Annotated[
        str | None, Key("TEXT", "A name for the event, in reports and in `outflank events`.")
    ] = None
    rules: Annotated[
        str, Key("NAME|FILE.py", "The game: 2048, or one with options after a colon, as in nim.py:stones=9.")
    ] = DEFAULT_RULES
    format: Annotated[
        Format | Literal["open", "tune"], Key("NAME", "round-robin, gauntlet, swiss, knockout or adaptive.")
    ] = "round-robin"
    games: Annotated[
        int,
        Key(
            "N",
            "Games for each pairing or table, or for each agent if it plays alone.",
            (1, 10**8),
            f"ladder: {LADDER_GAMES}, match: {MATCH_GAMES}",
        ),
    ] = LADDER_GAMES
    rounds: Annotated[int | None, Key("N", "Rounds of a Swiss event.", (1, limits.ROUNDS))] = None
    total_games: Annotated[
        int | None, Key("N", "Games in all of an adaptive event.", (2, 10**8), "100 for each agent")
    ] = None
    total_shares: int | None = None
    """How many agents and versions that total is for. Each new one adds an equal share."""
    seed: Annotated[
        int, Key("N", "Decides the openings and each agent's turn.rng.", (-(2**63), 2**63 - 1), "random")
    ] = 0
    openings: Annotated[
        str, Key("FILE|balanced|none", "Where games start. Other games than Reversi get random ones.")
    ] = "balanced"
    jobs: Annotated[int | None, Key("N", "Tables that play at once.", (1, _MOST_TABLES), "one a core")] = None
    batch: Annotated[int, Key("N", "Games at each table, in untimed events.", (1, limits.BATCH))] = 1
    pace: Annotated[float, Key("SECONDS", "A pause before each move, off the clock, for spectators.")] = 0.0
    cluster: Annotated[
        str | None, Key("ADDRESS|local:N", "Play on a Dask scheduler's workers, a table for each thread.")
    ] = None
    trace: Annotated[bool, Key("", "Log every message and every engine's lines, with times.")] = False
    debug: Annotated[
        bool, Key("", "Run the agents in this process, without a clock, so that prints and debuggers work.")
    ] = False

    move_time: Annotated[float | None, Key("SECONDS", "Time for each move.")] = None
    clock: Annotated[str | None, Key("BASE+INCREMENT", "Seconds for the game, plus seconds a move.")] = None
    margin: Annotated[float, Key("SECONDS", "How late a move may arrive.")] = 0.05
    hang_timeout: Annotated[float, Key("SECONDS", "The deadline for a move in an untimed game.")] = 60.0
    start_timeout: Annotated[float, Key("SECONDS", "The allowance for loading an agent.")] = 60.0
    join_timeout: Annotated[float, Key("SECONDS", "How long a remote agent may be away.")] = 300.0
    outage_timeout: Annotated[
        float, Key("SECONDS", "How long an agent's service may be down before the event stops.")
    ] = 300.0
    token_cap: Annotated[
        int | None, Key("N", "Stop, resumably, once language models have used so many tokens.", (1, 10**15))
    ] = None
    build_timeout: Annotated[float, Key("SECONDS", "The allowance for building a submission.")] = 60.0
    memory: Annotated[int | None, Key("MB", "The most for one agent, as in 500 or 2G.", (1, 2**30))] = None
    sandbox: Annotated[
        bool, Key("", "Run every local agent under bubblewrap, or none.", default="only submissions")
    ] = False
    sandbox_submissions: bool = True
    """For students' work. Only `sandbox = false`, given in so many words, switches it off."""
    run_as: Annotated[
        str | None,
        Key("USER", "Where there is no sandbox, run one student's work as this user. It needs root."),
    ] = None
    same_draws: Annotated[
        bool, Key("", "In a game with chance, give agents that are added later the same draws.")
    ] = False
    leave_out_broken: Annotated[
        bool, Key("", "Go on without an agent that cannot start, as for those of a folder.")
    ] = False

    adapter: Annotated[
        str | None,
        Key("NAME|FILE.py", "For work that was written for another referee; see `outflank agents`."),
    ] = None
    entry: Annotated[str | None, Key("PATTERN", "The file that plays, in each submission.")] = None
    provide: Annotated[
        list[str] | None, Key("PATH", "A file or folder of yours that each submission gets. Repeat it.")
    ] = None
    build: Annotated[str | None, Key("COMMAND", "How each submission is built.")] = None
    run: Annotated[str | None, Key("COMMAND", "How each submission's program is started.")] = None
    python: Annotated[
        str | None, Key("PATH", "The interpreter, or virtual environment, for submissions.")
    ] = None
    harness: Harness | None = None
    """What those six keys named when the event began."""

    sprt: Annotated[
        tuple[float, float] | None,
        Key("ELO0,ELO1", f"Stop at a verdict; --games is then the cap, {SPRT_GAMES:,} by default."),
    ] = None
    sprt_model: Annotated[Model, Key("NAME", "normalized or logistic.")] = "normalized"
    alpha: Annotated[float, Key("P", "The SPRT's chance of a false pass.")] = 0.05
    beta: Annotated[float, Key("P", "The SPRT's chance of a false fail.")] = 0.05
    anchor: Annotated[str | None, Key("NAME", "The agent whose Elo is 0.")] = None

    host: Annotated[str, Key("ADDRESS", "Where to listen for monitors and remote agents.")] = DEFAULT_HOST
    port: Annotated[int | None, Key("N", "The port for them.", (0, 65535), str(DEFAULT_PORT))] = None
    key: Annotated[str | None, Key("FILE", "The server's .key_secret file.")] = None
    allow: Annotated[str | None, Key("FILE", "Who may connect, and under which name.")] = None
    insecure: Annotated[bool, Key("", "Listen beyond this machine without keys.")] = False

    @property
    def tables(self) -> int:
        return self.jobs or min(cores(), _MOST_TABLES)

    @property
    def time_control(self) -> TimeControl:
        return TimeControl.of(self.move_time, self.clock)

    @property
    def test(self) -> Sprt | None:
        return Sprt(*self.sprt, self.sprt_model, self.alpha, self.beta) if self.sprt else None


KEYS: dict[str, tuple[Any, Key]] = {
    name: get_args(hint)
    for name, hint in get_type_hints(Settings, include_extras=True).items()
    if hasattr(hint, "__metadata__")
}
"""Those that users give, each with its type. The others follow from them."""


def cores() -> int:
    return len(system.own_cores())


def stored_settings(stored: Mapping[str, Any]) -> Settings:
    with decoding("the event's settings"):
        settings = msgspec.convert(stored, Settings)
        _check_together(settings)
    return settings


def new_settings(given: Mapping[str, Any], default_games: int = LADDER_GAMES) -> Settings:
    """None stands for a setting that was not given."""
    games = SPRT_GAMES if given.get("sprt") is not None else default_games
    if given.get("format") == "adaptive":
        games = 2
    # A short seed is easy to copy, but an agent could find it by trial and so foresee a game's chance.
    seeds = 10**9 if given.get("rules") in (None, DEFAULT_RULES) else 2**53
    settings = changed(Settings(games=games, seed=secrets.randbelow(seeds)), given)
    traits = open_rules(settings.rules).traits
    games = settings.games
    if settings.format == "adaptive" and given.get("games") is None and not traits.has_colors:
        games = _ADAPTIVE_DEALS * traits.player_count
    return structs.replace(settings, games=in_whole_groups(games, traits.player_count))


def in_whole_groups(games: int, seats: int) -> int:
    """Rounded up, so that each player has each seat equally often."""
    return games + -games % seats


def changed(settings: Settings, given: Mapping[str, Any]) -> Settings:
    values = {
        key: _read(key, value) for key, value in with_full_paths(given, Path()).items() if value is not None
    }
    if values.keys() & HARNESS_KEYS:
        values["harness"] = harness_of(values)
    if "sandbox" in values:
        values["sandbox_submissions"] = values["sandbox"]
    settings = structs.replace(settings, **values)
    try:
        _check_together(settings)
    except ValueError as error:
        raise OutflankError(str(error)) from None
    return settings


def _read(key: str, value: Any) -> Any:
    if key not in KEYS:
        raise unknown("setting", key, KEYS)
    kind, described = KEYS[key]
    if key in _CHOICES and value not in _CHOICES[key]:
        raise unknown(key.replace("_", " "), str(value), _CHOICES[key])
    if key in ("key", "allow") or (key == "openings" and value not in OPENING_SETS):
        value = str(Path(value).absolute()) if isinstance(value, str | Path) else value
        if isinstance(value, str) and (problem := encoding_problem(value)):
            raise OutflankError(f"{value} {problem}")
    elif key == "rules" and isinstance(value, str | Path | int):  # 2048 is easily left unquoted
        value = absolute(str(value))
    elif key == "clock" and isinstance(value, int | float):
        value = str(value)
    elif key == "memory" and isinstance(value, str):
        value = _megabytes(value)
    elif key == "sprt" and isinstance(value, str):
        value = _bounds(value)
    try:
        value = msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise OutflankError(
            f"{key} cannot be {value!r}: {str(error).lower().replace(' | null', '')}"
        ) from None
    if (span := described.limits) and not span[0] <= value <= span[1]:
        raise OutflankError(f"{key} must be from {span[0]:,} to {span[1]:,}, not {value:,}")
    return value


def _megabytes(text: str) -> int:
    if not (match := re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?(?:([kmg])i?b?)?", text.strip().lower())):
        raise OutflankError(f"memory is in megabytes, as in 500, 500M or 2G, not {text!r}")
    return math.ceil(float(match[1]) * _MEGABYTES[match[2] or ""])


def _bounds(text: str) -> tuple[float, float]:
    try:
        elo0, elo1 = map(float, text.split(","))
    except ValueError:
        raise OutflankError(f"sprt takes two Elo bounds, as in 0,5, not {text!r}") from None
    return elo0, elo1


def _check_together(settings: Settings) -> None:
    for key in (
        "hang_timeout",
        "start_timeout",
        "join_timeout",
        "outage_timeout",
        "build_timeout",
        "margin",
        "pace",
    ):
        checked_seconds(getattr(settings, key), key.replace("_", "-"), zero_allowed=key in ("margin", "pace"))
    if settings.time_control.is_timed and settings.batch > 1:
        raise ValueError("--batch is for untimed games: games that share a process cannot have fair clocks")
    if settings.format == "tune" and settings.batch > 1:
        raise ValueError("--batch is not for tuning, where each game has parameters of its own")
    if settings.debug and (settings.cluster or settings.trace):
        raise ValueError(
            "--debug plays in this process and sends no messages, so it takes no --cluster or --trace"
        )
    if settings.run_as and (settings.sandbox or settings.cluster or settings.debug):
        raise ValueError(
            "--run-as stands in for the sandbox on this machine, so it takes no --sandbox, --cluster or --debug"
        )
    if settings.token_cap and settings.cluster:
        raise ValueError("--token-cap counts on this machine, so it takes no --cluster")
    if settings.rounds and settings.format != "swiss":
        raise ValueError("--rounds is for --format swiss")
    if settings.total_games and settings.format != "adaptive":
        raise ValueError("--total-games is for --format adaptive")
    if (title := settings.title) and (
        len(title) > TITLE_LENGTH or re.search("[\0-\x1f\ud800-\udfff]", title)
    ):
        raise ValueError(f"a title is one line of at most {TITLE_LENGTH} characters")
    if not (0 < settings.alpha < 0.5 and 0 < settings.beta < 0.5):
        raise ValueError("alpha and beta must lie between 0 and 0.5")
    if settings.sprt and not -2000 <= settings.sprt[0] < settings.sprt[1] <= 2000:
        raise ValueError("sprt needs ELO0 below ELO1, both between -2000 and 2000")
    if settings.sprt and settings.format != "round-robin":
        raise ValueError(f"an SPRT is a match between two agents, so it cannot be a {settings.format}")
