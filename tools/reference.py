"""Writes the reference of the commands, from their help, and of the Python interface, from its docstrings."""

import re

import griffe
import typer

import outflank
from outflank.cli.app import GROUPS, app_for
from outflank.cli.help import heading_of
from outflank.support.text import listed
from tests.support import ROOT

REFERENCE = ROOT / "docs" / "reference"
_NOTICE = "<!-- `make reference` writes this page. Change {} instead. -->"
_PYTHON = {
    "Writing an agent": "Turn Position Square Color Game Agent Choice GameStart GameEnd Resignation Unavailable "
    "IllegalMoveError",
    "Playing events": "run_ladder add_agents load_results OutflankError",
    "Results": "Results Standing",
    "Games and adapters": "State Look Cell Program",
    "Training": "VectorEnv arrays_of pettingzoo_env MCTS",
}
_NO_RECORDS = ("Position", "VectorEnv", "MCTS", "Square")
_PARTS_OF_RESULTS = (
    "Encounter Match Verdict Forfeit LeftOut Difference SeatScore RoundPairing Tuning TunedParameter"
)


def _prose(text):
    """On one line, with whatever Markdown would take for a tag or a table's bar left as text."""
    parts = re.split(r"(`[^`]*`)", " ".join((text or "").split()))
    return "".join(part if part.startswith("`") else part.replace("<", "&lt;") for part in parts).replace(
        "|", r"\|"
    )


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if rows else ""


def _parameter(parameter):
    is_flag = getattr(parameter, "is_flag", False)
    if parameter.param_type_name == "argument":
        form = parameter.metavar or parameter.name.upper()
    else:
        form = ", ".join([*parameter.opts, *parameter.secondary_opts])
        form += "" if is_flag else f" {parameter.metavar or parameter.name.upper()}"
    has_default = not is_flag and parameter.default is not None and parameter.show_default
    default = f" [{parameter.default}]" if has_default else ""
    return [_prose(f"`{form}`"), _prose(f"{parameter.help or ''}{default}")]


def _command(name, command, shared):
    """A flag that many commands have in the same words is listed once, in `shared`."""
    paragraphs = [f"### {name}", *map(_prose, (command.help or "").split("\n\n"))]
    own, common = [], []
    for parameter in command.params:
        if getattr(parameter, "hidden", False):
            continue
        row = _parameter(parameter)
        if (heading := heading_of(parameter)) and shared.setdefault(heading, {}).setdefault(
            row[0], row[1]
        ) == row[1]:
            common.append(f"`{max(parameter.opts, key=len)}`")
        else:
            own.append(row)
    paragraphs += [_table(["Argument or flag", "Meaning"], own)]
    if common:
        paragraphs.append(f"It takes these [common flags](#common-flags): {', '.join(common)}.")
    for kind, subcommand in getattr(command, "commands", {}).items():
        paragraphs += _command(f"{name} {kind}", subcommand, shared)
    return paragraphs


def commands():
    shared = {}
    page = ["# Commands", _NOTICE.format("a command's help")]
    page.append("`outflank COMMAND --help` prints the same. A default is in square brackets.")
    for heading, names in GROUPS.items():
        page.append(f"## {heading}")
        for name in names:
            page += _command(name, typer.main.get_command(app_for(name)).commands[name], shared)
    page.append("## Common flags")
    for heading, rows in shared.items():
        page += [f"### Flags: {heading}", _table(["Flag", "Meaning"], list(rows.items()))]
    return page


def _signature(function, name):
    parameters = [
        p for p in function.parameters if p.name not in ("self", "cls") and not p.name.startswith("_")
    ]
    stars = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
    words = [
        stars[p.kind] + p.name
        if p.kind in stars
        else p.name + (f"={p.default}" if p.default is not None else "")
        for p in parameters
    ]
    return f"{name}({', '.join(words)})"


def _members(owner):
    """A member is public if it has a docstring, or if it is a field of a record."""
    described, fields = [], []
    for name, member in owner.all_members.items():
        if name.startswith("_") or (member.inherited and member.is_function and owner.name != "Results"):
            continue
        if member.docstring:
            form = _signature(member, name) if member.is_function else name
            described.append([f"`{form}`", _prose(member.docstring.value)])
        elif (
            "instance-attribute" in member.labels
            and "property" not in member.labels
            and owner.name not in _NO_RECORDS
        ):
            fields.append(f"`{name}`")
    listing = f"{'Its other' if described else 'Its'} fields are {listed(fields, 99)}." if fields else ""
    return [_table(["Member", "Meaning"], described), listing]


def _entry(found):
    paragraphs = [f"### {found.name}"]
    if found.is_function:
        paragraphs.append(f"`{_signature(found, found.name)}`")
    elif "__init__" in found.members and found.members["__init__"].lineno and found.name != "Position":
        paragraphs.append(f"`{_signature(found.members['__init__'], found.name)}`")
    paragraphs += [_prose(text).replace(r"\|", "|") for text in found.docstring.value.split("\n\n")]
    return [*paragraphs, *(_members(found) if found.is_class else [])]


def python():
    assert sorted([*" ".join(_PYTHON.values()).split(), "__version__"]) == sorted(outflank.__all__)
    package = griffe.load("outflank", search_paths=[ROOT])
    page = ["# Python interface", _NOTICE.format("a docstring"), "Import these names from `outflank`."]
    for heading, names in _PYTHON.items():
        page.append(f"## {heading}")
        found = [package[name].final_target for name in names.split()]
        if heading == "Results":
            page.append(
                "The fields are also the keys of `--json`. The classes after `Standing` are those of the fields."
            )
            parts = (package[f"reports.figures.{name}"] for name in _PARTS_OF_RESULTS.split())
            found += [part.final_target if part.is_alias else part for part in parts]
        page += [paragraph for one in found for paragraph in _entry(one)]
    return page


def pages():
    """By their paths."""
    return {
        REFERENCE / f"{write.__name__}.md": "\n\n".join(filter(None, write())) + "\n"
        for write in (commands, python)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
