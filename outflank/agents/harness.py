"""What lets a bot that was written for another referee play: its adapter, and how its files are laid out."""

import ast
import re
from pathlib import Path
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from outflank.support.decoding import read_text
from outflank.support.errors import OutflankError, unknown
from outflank.support.failures import describe
from outflank.support.options import convert, parse_options

OptionValue: TypeAlias = str | int | float | bool
OPENINGS = "openings"
"""The option that every adapter has."""
PARENTS_KEPT = 2
"""A provided file is listed under this many of the folders above what was named, since a bot may import by them."""
_MOST_BYTES = 100_000


class Interface(NamedTuple):
    """A built-in adapter, and how a bot that needs it is known by its source."""

    summary: str
    options: str
    signs: tuple[str, ...]
    """Patterns that are all found in the bot's file."""
    entry: str | None = None
    """Where its course keeps the student's file."""
    variants: tuple[tuple[str, str], ...] = ()
    """An option, and the pattern in a file that needs it."""
    tells_the_size: bool = True


BUILT_IN = {
    "cs2": Interface("programs for Caltech's CS2", "", ("Init done",), tells_the_size=False),
    "csc384": Interface(
        "programs for Toronto's CSC384 and Columbia's course",
        "setup, limit, minimax, caching, ordering",
        (r"[\"']FINAL[\"']", r"\binput\(\)"),
        "agent.py",
        (("setup=colour", r"colou?r *= *int\(input\(\)\)"),),
    ),
    "botzone": Interface(
        "programs for Botzone",
        "form",
        (r"[\"']requests[\"']\]|BOTZONE_|(>> *|&)turnID\b",),
        tells_the_size=False,
    ),
    "codingame": Interface(
        "programs for CodinGame",
        "",
        (r"(?i:action_?count)|\bEXPERT\b", r"\b(cin|scanf|input|Scanner|[Rr]ead_?[Ll]ine)\b"),
    ),
    "tjhsst": Interface(
        "Python files for TJHSST's tournament",
        "legacy",
        (r"(?m)^class +Strategy\b", r"def +best_strategy\b"),
        variants=(("legacy=true", r"[\"']@[\"']"),),
    ),
    "comp424": Interface(
        "Python files for McGill's COMP 424",
        "",
        (r"@register_agent|class +StudentAgent\b", r"def +step *\("),
        "agents/student_agent.py",
    ),
    "cs303": Interface("Python files for SUSTech's CS303", "", (r"class +AI\b", r"\bcandidate_list\b")),
}


class Adapter(Struct, frozen=True, omit_defaults=True):
    """An adapter's code, and what the runner must know of it without running it."""

    name: str
    """A built-in one's, or that of a user's file."""
    source: str = ""
    """Of a user's file."""
    options: dict[str, OptionValue] = {}
    is_for_programs: bool = False
    takes_openings: bool = True
    first_move_seconds: float = 0.0

    @property
    def interface(self) -> Interface | None:
        return None if self.source else BUILT_IN.get(self.name)

    def __str__(self) -> str:
        return ",".join([self.name, *(f"{key}={value}" for key, value in self.options.items())])


class Harness(Struct, frozen=True, omit_defaults=True):
    """The keys `adapter`, `entry`, `provide`, `build`, `run` and `python`, with the files that they named."""

    adapter: Adapter | None = None
    entry: str | None = None
    provided: str = ""
    """The digest of the listing of the teacher's files, which the event keeps."""
    build: str | None = None
    run: str | None = None
    python: str | None = None

    @property
    def changes_files(self) -> bool:
        """Whether the agent needs a folder of its own, to be laid out or built in."""
        return bool(self.entry or self.provided or self.build or self.run)


def read_adapter(text: str, base: Path, options: dict[str, OptionValue] | None = None) -> Adapter:
    """From a built-in name or a file, and any options after a comma. Nothing is run."""
    name, _, rest = (text, "", "") if (base / text).is_file() else text.partition(",")
    options = {**parse_options(rest, text), **(options or {})}
    if name in BUILT_IN:
        path = Path(__file__).with_name("adapters") / f"{name}.py"
    elif (path := base / Path(name).expanduser()).suffix.lower() != ".py":
        raise unknown("adapter", name, [*BUILT_IN, *(file.name for file in base.glob("*.py"))])
    elif path.is_file() and path.stat().st_size > _MOST_BYTES:
        raise OutflankError(f"the adapter {path} is longer than the limit of {_MOST_BYTES:,} bytes")
    source = read_text(path)
    try:
        nodes = list(ast.walk(ast.parse(source, path.name)))
    except (SyntaxError, ValueError) as error:
        raise OutflankError(f"the adapter cannot be read: {describe(error)}") from None
    has_adapt = any(isinstance(node, ast.FunctionDef) and node.name == "adapt" for node in nodes)
    bases = [ast.unparse(base) for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases]
    if not has_adapt and not any(base.rpartition(".")[2] == "Program" for base in bases):
        raise OutflankError(
            f"the adapter {path} defines neither a function adapt(module) nor a subclass of outflank.Program"
        )
    takes_openings = _stated(nodes, "takes_openings", True)
    return Adapter(
        name if name in BUILT_IN else path.name,
        "" if name in BUILT_IN else source,
        options,
        is_for_programs=not has_adapt,
        takes_openings=bool(takes_openings and convert(OPENINGS, options.get(OPENINGS, True), bool)),
        first_move_seconds=max(0.0, float(_stated(nodes, "first_move_seconds", 0.0))),
    )


def _stated(nodes: list[ast.AST], name: str, default: float) -> float:
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if any(isinstance(target, ast.Name) and target.id == name for target in targets):
                if not (isinstance(node.value, ast.Constant) and isinstance(node.value.value, int | float)):
                    raise OutflankError(
                        f"in an adapter, {name} must be written out, as in {name} = {default}"
                    )
                return node.value.value
    return default


def has_signs(source: str, interface: Interface) -> bool:
    return all(re.search(sign, source) for sign in interface.signs)


def recognised(source: str) -> str | None:
    """The built-in adapter, with its options, that a file's text seems to be written for."""
    for name, interface in BUILT_IN.items():
        if has_signs(source, interface):
            return ",".join(
                [name, *(option for option, sign in interface.variants if re.search(sign, source))]
            )
    return None
