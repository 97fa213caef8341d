"""`--help` with the commands and the flags under headings, as plain text."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup

_MOST_WITHOUT_HEADINGS = 10
_FLAGS_BY_HEADING = {
    "Games": "rules format games rounds total-games baseline openings seed same-draws title anchor",
    "Clocks and limits": "move-time clock margin hang-timeout start-timeout build-timeout memory sandbox run-as",
    "Language models": "token-cap outage-timeout",
    "SPRT": "sprt sprt-model alpha beta",
    "Other people's agents": "submissions adapter entry provide build run python leave-out-broken allow-changed",
    "Choosing games": "event game agent result encoding skip-bad",
    "Speed": "jobs batch cluster threads hash",
    "Watching and debugging": "watch pace ascii debug trace",
    "Output": "db output csv sheet column out-of html feedback gradescope autograder time-limit json",
    "Network": "host port key server-key allow insecure allow-origin join-timeout connect wait",
}
_HEADING_OF = {f"--{flag}": heading for heading, flags in _FLAGS_BY_HEADING.items() for flag in flags.split()}


def heading_of(parameter: Any) -> str | None:
    return _HEADING_OF.get(max(parameter.opts, key=len))


def _sections_of(command: Any, context: Any) -> dict[str, list[tuple[str, str]]]:
    """By heading, each parameter's form and help. A flag that few commands share is under "Options"."""
    shown = [
        (parameter, row)
        for parameter in command.get_params(context)
        if (row := parameter.get_help_record(context))
    ]
    sections: dict[str, list[tuple[str, str]]] = {
        name: [] for name in ("Arguments", "Options", *_FLAGS_BY_HEADING)
    }
    for parameter, row in shown:
        if parameter.param_type_name == "argument":
            sections["Arguments"].append((parameter.metavar or parameter.name.upper(), row[1]))
        elif len(shown) > _MOST_WITHOUT_HEADINGS:
            sections[heading_of(parameter) or "Options"].append(row)
        else:
            sections["Options"].append(row)
    return {heading: rows for heading, rows in sections.items() if rows}


def _write(sections: dict[str, list[tuple[str, str]]], formatter: Any) -> None:
    for heading, rows in sections.items():
        with formatter.section(heading):
            formatter.write_dl(rows)


class FlagsInGroups(TyperCommand):
    """A command whose help has its flags by subject, if they are many."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write(_sections_of(self, ctx), formatter)


class CommandsInGroups(TyperGroup):
    """A program whose help has its commands in the order given, each under its `rich_help_panel`."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None)
            sections[heading if isinstance(heading, str) else "Commands"].append(
                (name, command.get_short_help_str(200))
            )
        _write({**sections, **_sections_of(self, ctx)}, formatter)
