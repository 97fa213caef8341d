"""Finding the agent among a submission's Python files, by reading them."""

import ast
import os
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from outflank.support.decoding import read_text

# A larger file is mostly weights, and its syntax tree would take far more memory than it does.
_MOST_PARSED_BYTES = 300_000
_MOST_READ_BYTES = 20 << 20
_FUNCTIONS = ("choose", "choose_many")
_LOOKS_LIKE_AN_AGENT = re.compile(r"^def +choose(_many)?\b|^class +\w+ *\([\w.]*Agent\b", re.MULTILINE)
_TEST_WORDS = {"test", "tests", "testing", "conftest"}
_SCRIPT_WORDS = {"train", "training", "trainer", "tune", "tuning", "selfplay", "benchmark", "experiment"}
USUAL_NAMES = {"agent", "bot", "main", "mybot", "my_bot", "myagent", "my_agent", "player", "src"}


@dataclass(eq=False)
class PythonFile:
    """What one file defines and refers to. `path` is relative to the submission."""

    path: Path
    has_choose: bool = False
    has_odd_choose: bool = False
    """Its `choose` needs other arguments than a turn, so it may be a helper of that name."""
    runs_events: bool = False
    reads_input: bool = False
    bases: dict[str, set[str]] = field(default_factory=dict)
    """For each class, the last part of each base's name."""
    imports: set[str] = field(default_factory=set)
    """Every part of every imported name."""
    packages: set[str] = field(default_factory=set)
    """The first part of each absolute import."""
    texts: set[str] = field(default_factory=set)
    syntax_error: str | None = None

    @property
    def module(self) -> str:
        return self.path.parent.name if self.path.stem == "__init__" else self.path.stem


def read_python(root: Path, path: Path) -> PythonFile:
    file, size = PythonFile(path), (root / path).stat().st_size
    source = read_text(root / path) if size <= _MOST_READ_BYTES else ""
    if size <= _MOST_PARSED_BYTES:
        try:
            with warnings.catch_warnings(action="ignore"):
                _take_in(ast.parse(source), file)
            return file
        except SyntaxError as error:
            file.syntax_error = f"{type(error).__name__}: {error.msg} ({path}, line {error.lineno})"
        except (ValueError, RecursionError, MemoryError):
            file.syntax_error = f"{path} cannot be read as Python"
    file.has_choose = bool(_LOOKS_LIKE_AN_AGENT.search(source))
    return file


def _take_in(tree: ast.Module, file: PythonFile) -> None:
    aliases: dict[str | None, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names]
            modules = names if isinstance(node, ast.Import) else [node.module or ""]
            file.imports.update(part for name in (*modules, *names) for part in name.split("."))
            if isinstance(node, ast.Import) or not node.level:
                file.packages.update(module.partition(".")[0] for module in modules)
            aliases |= {alias.asname: alias.name for alias in node.names}
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 200:
            file.texts.add(node.value)
        elif isinstance(node, ast.Call) and _last_name(node.func) == "run_ladder":
            file.runs_events = True
        elif isinstance(node, ast.Name | ast.Attribute) and _last_name(node) in ("stdin", "input"):
            file.reads_input = True
    statements = list(tree.body)
    for node in statements:
        if isinstance(node, ast.ClassDef):
            file.bases[node.name] = {aliases.get(name, name) for name in map(_last_name, node.bases)}
        elif isinstance(node, ast.FunctionDef) and node.name in _FUNCTIONS:
            needed = len(node.args.posonlyargs) + len(node.args.args) - len(node.args.defaults)
            file.has_choose, file.has_odd_choose = True, needed > 1
        elif isinstance(node, ast.Assign):
            file.has_choose |= any(
                isinstance(name, ast.Name) and name.id in _FUNCTIONS for name in node.targets
            )
        elif isinstance(node, ast.Try) or (isinstance(node, ast.If) and not _is_main_guard(node)):
            statements += [*node.body, *node.orelse]


def _is_main_guard(node: ast.If) -> bool:
    return isinstance(node.test, ast.Compare) and _last_name(node.test.left) == "__name__"


def _last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def _words(name: str) -> set[str]:
    return {
        word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name.replace("self_play", "selfplay"))
    }


def is_test_or_script(path: Path) -> bool:
    """Going by its name and its folders', in any language."""
    is_in_their_folder = any(part.lower() in _TEST_WORDS | _SCRIPT_WORDS for part in path.parent.parts)
    words = _words(path.stem)
    if words & USUAL_NAMES:  # an agent may be named after how it learned
        words.discard("selfplay")
    return is_in_their_folder or bool(words & (_TEST_WORDS | _SCRIPT_WORDS))


def defining_agents(files: list[PythonFile]) -> list[PythonFile]:
    """The files with a function `choose`, or with a class that derives from `Agent`, directly or not."""
    derived: dict[str, list[str]] = {}
    for file in files:
        for name, bases in file.bases.items():
            for base in bases:
                derived.setdefault(base, []).append(name)
    agents = ["Agent"]
    for name in agents:
        agents += derived.pop(name, [])
    known = set(agents)
    return [file for file in files if file.has_choose or any(bases & known for bases in file.bases.values())]


def without_helpers(candidates: list[PythonFile]) -> list[PythonFile]:
    """Leaves out those that only serve another candidate. Names alone never decide between two agents."""
    candidates = [file for file in candidates if not file.has_odd_choose] or candidates
    candidates = [file for file in candidates if not file.runs_events] or candidates
    return [
        file for file in candidates if not any(_serves(file, other) for other in candidates)
    ] or candidates


def _serves(file: PythonFile, other: PythonFile) -> bool:
    if file is other or file.module not in other.imports:
        return False
    if any(bases & file.bases.keys() for bases in other.bases.values()):
        return True
    # What imports bot.py may well be a script that tries it out.
    return file.module.lower() not in USUAL_NAMES or other.module.lower() in USUAL_NAMES


def working_folder(root: Path, agent: Path, files: list[PythonFile]) -> Path:
    """The folder, from the agent's own up, in which most of the file names in the code lead to something."""
    texts = {
        text
        for file in files
        if file.path == agent or not is_test_or_script(file.path)
        for text in file.texts
    }
    names = [text for text in texts if text.strip("./\\ ") and "\0" not in text and not os.path.isabs(text)]  # noqa: PTH117

    def fit(folder: Path) -> tuple[int, bool]:
        paths = (Path(os.path.normpath(folder / name)) for name in names)
        found = sum(os.path.exists(root / path) for path in paths if ".." not in path.parts)  # noqa: PTH110
        has_data = any(entry.is_file() and entry.suffix != ".py" for entry in (root / folder).iterdir())
        return found, has_data or folder == Path()

    return max(agent.parents, key=fit)
