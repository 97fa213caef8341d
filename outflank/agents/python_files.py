"""Finding the agent among a submission's Python files, by reading them."""

import ast
import os
import re
import warnings
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import TypeAlias

from outflank.agents.interface import FUNCTIONS
from outflank.support.decoding import read_text

# A larger file is mostly weights, and its syntax tree would take far more memory than it does.
_MOST_PARSED_BYTES = 300_000
_MOST_READ_BYTES = 20 << 20
_CHOOSE = re.compile(r"^def +choose(_many)?\b", re.MULTILINE)
_AGENT_CLASS = re.compile(r"^class +\w+ *\([\w.]*Agent\b", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:from|import) +(.{1,200})", re.MULTILINE)
_OUR_AGENT = ("outflank", "Agent")
_TEST_WORDS = {"test", "tests", "testing", "conftest"}
_SCRIPT_WORDS = {"train", "training", "trainer", "tune", "tuning", "selfplay", "benchmark", "experiment"}
USUAL_NAMES = {"agent", "bot", "main", "mybot", "my_bot", "myagent", "my_agent", "player", "src"}

Definition: TypeAlias = tuple[str, str]
"""A module, by the last part of its name, and a name in it. Every module of Outflank counts as `outflank`."""


@dataclass(eq=False)
class PythonFile:
    """What one file defines and refers to. `path` is relative to the submission."""

    path: Path
    has_choose: bool = False
    has_odd_choose: bool = False
    """Its `choose` needs other arguments than a turn, so it may be a helper of that name."""
    runs_events: bool = False
    reads_input: bool = False
    misspelt_choose: str | None = None
    """The name of a function of one argument that is nearly `choose`."""
    bases: dict[str, set[Definition]] = field(default_factory=dict)
    """For each class, where its bases may come from."""
    imported: dict[str, Definition] = field(default_factory=dict)
    """Where each name comes from that it imports from a module."""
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
    """Never raises for bad code: what cannot be parsed is judged by its text, and gets a `syntax_error`."""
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
    file.has_choose = looks_like_an_agent(source)
    file.imports = {word for line in _IMPORT.findall(source) for word in re.findall(r"\w+", line)}
    return file


def looks_like_an_agent(source: str) -> bool:
    """For text that cannot be parsed."""
    return bool(_CHOOSE.search(source) or ("outflank" in source and _AGENT_CLASS.search(source)))


def _module_of(dotted: str) -> str:
    return "outflank" if dotted.partition(".")[0] == "outflank" else dotted.rpartition(".")[2]


def _take_in(tree: ast.Module, file: PythonFile) -> None:
    modules_as: dict[str, str] = {}
    starred: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names]
            modules = names if isinstance(node, ast.Import) else [node.module or ""]
            file.imports.update(part for name in (*modules, *names) for part in name.split("."))
            if isinstance(node, ast.Import) or not node.level:
                file.packages.update(module.partition(".")[0] for module in modules)
            modules_as |= {alias.asname: alias.name for alias in node.names if alias.asname}
            if isinstance(node, ast.ImportFrom):
                source = _module_of(modules[0]) or file.path.parent.name
                file.imported |= {alias.asname or alias.name: (source, alias.name) for alias in node.names}
                starred += [source] if "*" in names else []
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 200:
            file.texts.add(node.value)
        elif isinstance(node, ast.Call) and _last_name(node.func) == "run_ladder":
            file.runs_events = True
        elif isinstance(node, ast.Name | ast.Attribute) and _last_name(node) in ("stdin", "input"):
            file.reads_input = True

    def definitions(base: ast.expr) -> set[Definition]:
        name = _last_name(base)
        if isinstance(base, ast.Attribute):
            dotted = ast.unparse(base.value)
            return {(_module_of(modules_as.get(dotted, dotted)), name)}
        if name in file.bases:
            return {(file.module, name)}
        return {file.imported[name]} if name in file.imported else {(module, name) for module in starred}

    statements = list(tree.body)
    for node in statements:
        if isinstance(node, ast.ClassDef):
            file.bases[node.name] = {found for base in node.bases for found in definitions(base)}
        elif isinstance(node, ast.FunctionDef) and node.name in FUNCTIONS:
            needed = len(node.args.posonlyargs) + len(node.args.args) - len(node.args.defaults)
            file.has_choose, file.has_odd_choose = True, needed > 1
        elif isinstance(node, ast.FunctionDef) and _is_nearly_choose(node):
            file.misspelt_choose = node.name
        elif isinstance(node, ast.Assign):
            file.has_choose |= any(
                isinstance(name, ast.Name) and name.id in FUNCTIONS for name in node.targets
            )
        elif isinstance(node, ast.Try) or (isinstance(node, ast.If) and not _is_main_guard(node)):
            statements += [*node.body, *node.orelse]


def _is_nearly_choose(function: ast.FunctionDef) -> bool:
    name, arguments = function.name.lower(), [argument.arg for argument in function.args.args]
    takes_one = len(arguments) - len(function.args.defaults) == 1
    return takes_one and (
        bool(get_close_matches(name, ["choose"], cutoff=0.8))
        or (name.startswith("choose") and arguments[0] == "turn")
    )


def _is_main_guard(node: ast.If) -> bool:
    return isinstance(node.test, ast.Compare) and _last_name(node.test.left) == "__name__"


def _last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def words_in(name: str) -> set[str]:
    return {
        word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name.replace("self_play", "selfplay"))
    }


def is_test_or_script(path: Path) -> bool:
    """Going by its name and its folders', in any language."""
    is_in_their_folder = any(part.lower() in _TEST_WORDS | _SCRIPT_WORDS for part in path.parent.parts)
    words = words_in(path.stem)
    if words & USUAL_NAMES:  # an agent may be named after how it learned
        words.discard("selfplay")
    return is_in_their_folder or bool(words & (_TEST_WORDS | _SCRIPT_WORDS))


def defining_agents(files: list[PythonFile]) -> list[PythonFile]:
    """The files with a function `choose`, or with a class that derives from Outflank's `Agent`, directly or not."""
    derived: dict[Definition, list[Definition]] = defaultdict(list)
    for file in files:
        for name, bases in file.bases.items():
            for base in bases:
                derived[base].append((file.module, name))
        for name, source in file.imported.items():
            if name not in file.bases:  # another file may import it from here
                derived[(source[0], "Agent") if name == "*" else source].append(
                    (file.module, name.replace("*", "Agent"))
                )
    agents = [_OUR_AGENT]
    for definition in agents:
        agents += derived.pop(definition, [])
    known = set(agents)
    return [file for file in files if file.has_choose or any(bases & known for bases in file.bases.values())]


def without_helpers(candidates: list[PythonFile]) -> list[PythonFile]:
    """Leaves out those that only serve another candidate. Names alone never decide between two agents."""
    candidates = [file for file in candidates if not file.has_odd_choose] or candidates
    candidates = [file for file in candidates if not file.runs_events] or candidates
    importers = defaultdict(list)
    for file in candidates:
        for name in file.imports:
            importers[name].append(file)
    return [
        file for file in candidates if not any(_serves(file, other) for other in importers[file.module])
    ] or candidates


def _serves(file: PythonFile, importer: PythonFile) -> bool:
    if file is importer:
        return False
    if any(module == file.module for bases in importer.bases.values() for module, _ in bases):
        return True
    # What imports bot.py may well be a script that tries it out.
    return file.module.lower() not in USUAL_NAMES or importer.module.lower() in USUAL_NAMES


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
