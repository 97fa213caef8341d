"""Finds the command, runs it, and turns failures into messages and exit codes."""

import glob
import importlib
import logging
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import typer

from outflank.cli.help import CommandsInGroups, FlagsInGroups
from outflank.cli.options import explaining_rules
from outflank.cli.output import flush_output, say
from outflank.support.errors import OutflankError
from outflank.support.system import IS_WINDOWS, is_closed_pipe
from outflank.version import __version__

GROUPS = {
    "Start here": {
        "demo": "Watch four classic agents play a round robin.",
        "new": "Write a small agent to start from.",
        "check": "Test an agent, a submission or a game, and say what to fix.",
        "match": "Play two agents against each other, perhaps as an SPRT.",
        "ladder": "Play a tournament.",
    },
    "Improving an agent": {
        "debug": "Ask an agent again in the position where it failed.",
        "play": "Play against an agent.",
        "replay": "Step through stored games.",
        "analyze": "Find a game's mistakes, or score a position's moves.",
        "suite": "Test an agent on a file of scored positions.",
        "tune": "Find better values for an agent's parameters.",
        "agents": "List the agents that have a name.",
    },
    "Running events": {
        "report": "Show an event's results, or explain one agent or one game.",
        "resume": "Finish an event that was stopped.",
        "add": "Add agents to an event, and play only their games.",
        "withdraw": "Take agents out of an event, keeping their games.",
        "events": "List a database's events, or delete one.",
        "monitor": "Watch a server's games.",
    },
    "Teaching": {
        "grade": "Grade a class against a rubric's baselines.",
        "serve": "Show the events on a live web site, and take uploads.",
        "invite": "Give a member a token for uploading, or revoke it.",
        "submit": "Upload an agent to a site's ladder.",
    },
    "Game files": {
        "export": "Write an event's games to a file.",
        "convert": "Turn game files into another format.",
        "openings": "Make a set of even openings.",
    },
    "Other machines and programs": {
        "server": "Run a server that pairs whichever agents join.",
        "agent": "Connect one agent to a server.",
        "keys": "Make a pair of keys for remote play.",
        "engine": "Serve an agent to another program.",
    },
    "Research": {
        "solve": "Find the exact scores of endgames.",
        "perft": "Count the positions at a depth.",
        "train": "Train an agent's weights.",
        "study": "Run an experiment on search or learning.",
        "generate": "Write new games with a language model.",
    },
}
COMMANDS = {name: summary for commands in GROUPS.values() for name, summary in commands.items()}
_NEED_NO_RULES = {
    **dict.fromkeys(["resume", "add", "withdraw", "events", "debug"], "an event stores its rules"),
    "monitor": "the server says which game it plays",
    **dict.fromkeys(["invite", "submit"], "the site's event stores its rules"),
    "keys": "keys are the same for every game",
}
LOG_VARIABLE = "OUTFLANK_LOG"
_PIPE_CLOSED = 141  # as a shell reports SIGPIPE
_POSITION_OR_SIGNED_MOVE = re.compile(r"-[-XO*.]{63}|-[a-h][1-8](?![a-z\d])", re.IGNORECASE)
_BEFORE_A_PASS = re.compile(r"(\d+\.)?([a-h][1-8])+|\d+\.", re.IGNORECASE)


def _new_app(description: str) -> typer.Typer:
    return typer.Typer(
        cls=CommandsInGroups,
        help=description,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"outflank {__version__}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Print the version."),
) -> None:
    pass


def _why_no_rules(command: str) -> str:
    if command in _NEED_NO_RULES:
        return f"{command} needs no --rules, because {_NEED_NO_RULES[command]}"
    return f"{command} works only for Reversi on 8x8, with the usual rules"


def _start_logging() -> None:
    """For diagnosis: `info` tells of connections, processes and tables, and `debug` of every message too."""
    if not (level := os.environ.get(LOG_VARIABLE, "").upper()):
        return
    if level not in ("DEBUG", "INFO"):
        raise OutflankError(f"{LOG_VARIABLE} must be debug or info, not {level.lower()!r}")
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    logging.getLogger("outflank").setLevel(level)


def app_for(wanted: str) -> typer.Typer:
    """Only the wanted command is imported. The others are there for the help and for suggestions."""
    app = _new_app(
        "Tournaments for programs that play Reversi (Othello) and other games. Start with: outflank demo"
    )
    app.callback()(_root)
    for heading, name in ((heading, name) for heading, commands in GROUPS.items() for name in commands):
        summary = COMMANDS[name]
        module = importlib.import_module(f"outflank.cli.commands.{name}") if name == wanted else None
        if kinds := getattr(module, "KINDS", None):
            app.add_typer(group := _new_app(summary), name=name, rich_help_panel=heading)
            for kind in kinds:
                group.command(kind.__name__, cls=FlagsInGroups)(explaining_rules(kind, _why_no_rules(name)))
        elif module:
            app.command(
                name, cls=FlagsInGroups, rich_help_panel=heading, help=f"{summary}\n\n{module.__doc__}"
            )(explaining_rules(module.run, _why_no_rules(name)))
        else:
            app.command(name, short_help=summary, rich_help_panel=heading)(lambda: None)
    return app


def _is_part_of_a_game(word: str, before: str) -> bool:
    if word == "--":
        return _BEFORE_A_PASS.fullmatch(before) is not None
    return _POSITION_OR_SIGNED_MOVE.match(word) is not None


def _expanded(word: str) -> list[str]:
    """Windows' shells leave `*.pgn` for the program to expand."""
    return sorted(glob.glob(word)) or [word] if "*" in word else [word]  # noqa: PTH207 - it may be absolute


def prepare(words: list[str]) -> Callable[[], None]:
    """Imports the command that the words of a command line name, and returns a function that runs it."""
    if IS_WINDOWS:
        words = [path for word in words for path in _expanded(word)]
    # A position, a signed move or a pass may begin with a dash. A space before it keeps it from being taken for a flag.
    arguments = [
        f" {word}" if _is_part_of_a_game(word, before) else word for before, word in pairwise(["", *words])
    ]
    return partial(_run, app_for(arguments[0] if arguments else ""), arguments)


def _run(app: typer.Typer, arguments: list[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        _start_logging()
        app(arguments, prog_name="outflank")
    except OutflankError as error:
        _fail(str(error))
    except OSError as error:
        if is_closed_pipe(error):
            sys.exit(_PIPE_CLOSED)
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except SystemExit as leaving:
        # Typer answers a closed pipe with exit code 1, which here means that a test or a check failed.
        if is_closed_pipe(leaving.__context__):
            sys.exit(_PIPE_CLOSED)
        raise
    finally:
        flush_output()


def _fail(message: str) -> None:
    say(f"Error: {message}")
    sys.exit(2)
