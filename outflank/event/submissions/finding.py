"""Deciding how a submission runs, or why it cannot. Nothing in it is run for that."""

import os
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import TypeAlias

import msgspec

from outflank.agents import python_files
from outflank.agents.harness import recognised
from outflank.agents.outside.command import command_words
from outflank.agents.python_files import USUAL_NAMES, PythonFile, words_in
from outflank.event.submissions import programs
from outflank.event.submissions.programs import Recipe
from outflank.event.submissions.unpacking import SubmissionError
from outflank.support.decoding import read_toml
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import digest_of
from outflank.support.text import did_you_mean, listed

_INSTRUCTIONS = "outflank.toml"

_TO_BE_EDITED = {"starter", "template", "skeleton"}
_SAMPLE_WORDS = {"example", "examples", "sample", "samples", "provided", "given", *_TO_BE_EDITED}
_OPPONENT_WORDS = {"random", "dummy", "demo", "baseline", "baselines", "opponent", "opponents", "reference"}
_WRONG_FILES = {
    r"\.ipynb$": "is a notebook; copy the agent into a .py file",
    r"\.(py|c|cpp|java|toml)\.(txt|rtf|docx?|pdf)$": "has a second extension; save it as plain text without that",
    r"\.(rar|7z)$": "is an archive of a kind that cannot be read here; hand in a .zip",
    r"\.(pyc|class|exe|o|out)$": "is compiled; hand in the source",
    r"\.(js|ts|rs|go|cs|kt|rb|hs|jl|sh)$": f'needs an {_INSTRUCTIONS} beside it, with run = "COMMAND"',
}
_BY_PRODUCTS = (".sh", ".out", ".o", ".pyc", ".class", ".exe")
_AGENT_IN_TEXT = re.compile(rb"def +choose|\bclass +\w+ *\([\w.]*Agent\b|\bmain *\(String|\bint +main *\(")

Unplayable: TypeAlias = tuple[Path, str]
"""A file, and why it cannot play, in words that follow "it"."""
_MOST_INSTRUCTION_BYTES = 10_000


class NoAgentError(SubmissionError):
    """Nothing among the files is an agent. An archive among them might still hold one."""


class _Instructions(msgspec.Struct):
    agent: str | None = None
    run: str | None = None
    build: str | None = None


def files_under(root: Path) -> list[Path]:
    """Relative to it, outermost first."""
    paths = (Path(folder, name).relative_to(root) for folder, _, names in os.walk(root) for name in names)
    return sorted(paths, key=lambda path: (len(path.parts), path))


def read_python_files(root: Path, paths: list[Path]) -> list[PythonFile]:
    return [python_files.read_python(root, path) for path in paths if path.suffix.lower() == ".py"]


def find_recipe(root: Path) -> Recipe:
    """Raises `SubmissionError` unless there is exactly one way to run it."""
    paths = files_under(root)
    python = read_python_files(root, paths)
    if instructions := next(filter(is_instructions, paths), None):
        return _as_instructed(root, instructions, paths, python)
    agents = python_files.defining_agents(python)
    # A lone file is the agent whatever it is called, as a student may be named Test or Train.
    serious = [file for file in agents if len(paths) == 1 or not python_files.is_test_or_script(file.path)]
    recipes = [Recipe(file.path, Path(), file.path) for file in python_files.without_helpers(serious)]
    recipes = _with_programs(recipes, root, paths)
    recipes = _without_copies(root, [r for r in recipes if not _in_a_folder_of_samples(r.source)] or recipes)
    if len(recipes) > 1:
        raise _why_several([recipe.source for recipe in recipes], paths, python)
    if not recipes:
        raise NoAgentError(_why_none(root, paths, python, agents))
    (recipe,), rivals = recipes, Rivals(root, recipes[0].source, paths, python)
    if rivals.instead:
        raise SubmissionError(
            f"{' '.join(map(str, rivals.instead))}. {recipe.source} may be the course's sample, so it does not play in "
            f'its place; if it is the agent, name it in {_INSTRUCTIONS} with agent = "{recipe.source.as_posix()}"'
        )
    if recipe.agent and not recipe.build:
        recipe = _python_recipe(root, recipe.agent, python)
    return recipe._replace(
        passed_over=tuple(file.path for file in agents if file.path != recipe.source),
        unplayable=tuple((path, f"it {why}") for path, why in rivals.unplayable),
    )


def is_instructions(path: Path) -> bool:
    """Windows' Notepad adds `.txt`, and its folders then hide that."""
    return path.name.lower().removesuffix(".txt") == _INSTRUCTIONS


def _why_several(sources: list[Path], paths: list[Path], python: list[PythonFile]) -> SubmissionError:
    """A fault that may be the cause of the doubt comes first."""
    candidates = set(sources)
    causes = [file.syntax_error for file in python if file.syntax_error and file.path in candidates]
    causes += [
        f"{path} is not read, because its name is not {_INSTRUCTIONS}"
        for path in paths
        if path.suffix.lower() != ".py" and get_close_matches(path.name.lower(), [_INSTRUCTIONS], cutoff=0.8)
    ]
    return SubmissionError(causes[0]) if causes else several_agents(sources)


def several_agents(sources: list[Path]) -> SubmissionError:
    is_python = all(source.suffix.lower() == ".py" for source in sources)
    keys = (
        'agent = "FILE.py"'
        if is_python
        else 'agent = "FILE.py", or with build = "COMMAND" and run = "COMMAND"'
    )
    return SubmissionError(
        f"it has {len(sources)} candidate agents, {listed(sources)}; "
        f"hand in one, or name it in {_INSTRUCTIONS} with {keys}"
    )


def _python_recipe(root: Path, agent: Path, python: list[PythonFile]) -> Recipe:
    return Recipe(agent, python_files.working_folder(root, agent, python), agent)


def _with_programs(python_recipes: list[Recipe], root: Path, paths: list[Path]) -> list[Recipe]:
    in_c, in_java = programs.c_recipes(root, paths), programs.java_recipes(root, paths)
    made = [programs.make_recipe(makefile) for makefile in programs.makefiles(paths)]
    if python_recipes and not in_c:
        # Its Makefile serves for tests and the like, unless there is a library in C to build.
        if made and any(path.suffix.lower() in programs.C_SUFFIXES for path in paths):
            python_recipes = [
                recipe._replace(folder=made[0].folder, build=made[0].build) for recipe in python_recipes
            ]
        return python_recipes + [recipe for recipe in in_java if recipe.build]
    if made and (in_c or len(in_java) != 1):
        return python_recipes + made
    return python_recipes + in_c + [recipe for recipe in in_java if recipe.build or not in_c]


def _without_copies(root: Path, recipes: list[Recipe]) -> list[Recipe]:
    if len(recipes) < 2:
        return recipes
    kept: dict[str, Recipe] = {}
    for recipe in recipes:
        kept.setdefault(digest_of(root / recipe.source), recipe)
    return list(kept.values())


def why_not_playable(paths: list[Path], suffixes: tuple[str, ...], *, only_provided: bool) -> str:
    """For files among which a harness finds nothing to play. `suffixes` are those that it looks for."""
    for path, why in _wrong_files(paths):
        return f"{path} {why}"
    if only_provided:
        return f"it holds only the course's own files, {listed(paths)}"
    if len(paths) == 1 and not paths[0].suffix:
        return f"{paths[0]} has no extension; end its name in {suffixes[0]}"
    if sources := [path for path in paths if path.suffix.lower() in suffixes]:
        return f"there is no main function in {listed(sources)}"
    kind = "Python file" if suffixes == (".py",) else "source file"
    return f"it holds no {kind}, only {listed(paths)}" if paths else "it holds no files"


def _why_none(root: Path, paths: list[Path], python: list[PythonFile], passed_over: list[PythonFile]) -> str:
    if not paths:
        return "it holds no files"
    if error := next((file.syntax_error for file in python if file.syntax_error), None):
        return error
    if misspelt := next((file for file in python if file.misspelt_choose), None):
        return f"{misspelt.path} {_why_no_agent(misspelt)}"
    for path, why in _wrong_files(paths):
        return f"{path} {why}"
    if passed_over:
        path = passed_over[0].path
        return (
            f"only {path} defines an agent, and its name is that of a test or a training script; "
            f'rename it, or name it in {_INSTRUCTIONS} with agent = "{path.as_posix()}"'
        )
    if heir := next((file for file in python if _derives_from_another_agent(file)), None):
        return f"{heir.path} {_why_no_agent(heir)}"
    if python:
        script = next((file.path.as_posix() for file in python if file.reads_input), None)
        known = (recognised(programs.text_of(root / file.path)) for file in python)
        if adapter := next(filter(None, known), None):
            hint = f'It is written for another referee, and plays with adapter = "{adapter}"'
        else:
            hint = "If it is written for another referee, it needs an adapter"
            if script and len(python) == 1:
                hint += (
                    f'; if it reads positions as a program, an {_INSTRUCTIONS} with run = "python {script}"'
                )
        return (
            f"there is no function choose(turn) and no subclass of outflank.Agent in "
            f"{listed([file.path for file in python])}. {hint}"
        )
    if sources := [path for path in paths if path.suffix.lower() in (*programs.C_SUFFIXES, ".java")]:
        return f"there is no main function in {listed(sources)}"
    return f"it holds no Python, C, C++ or Java source, only {listed(paths)}"


def _as_instructed(root: Path, file: Path, paths: list[Path], python: list[PythonFile]) -> Recipe:
    try:
        told = _read_instructions(root / file)
        if told.agent is None:
            command_words(told.run or programs.MAKE_RUN)
            run = told.run or programs.MAKE_RUN
            return Recipe(file, file.parent, run=run, build=told.build, finds_program=told.run is None)
        agent = Path(os.path.normpath(file.parent / told.agent.replace("\\", "/")))
        if agent not in paths or agent.suffix.lower() != ".py":
            hint = did_you_mean(told.agent, [known.path.as_posix() for known in python]) or ""
            raise OutflankError(f"{told.agent} is not a Python file of this submission. {hint}".strip())
    except (OutflankError, msgspec.ValidationError) as error:
        raise SubmissionError(f"{file}: {str(error).replace(str(root / file), 'it')}") from None
    if told.build:
        return Recipe(file, file.parent, agent, build=told.build)
    return _python_recipe(root, agent, python)._replace(source=file)


def _read_instructions(path: Path) -> _Instructions:
    if path.stat().st_size > _MOST_INSTRUCTION_BYTES:
        raise OutflankError(f"it is longer than the limit of {_MOST_INSTRUCTION_BYTES:,} bytes")
    table = read_toml(path)
    for key in table.keys() - set(_Instructions.__struct_fields__):
        raise unknown("key", key, _Instructions.__struct_fields__)
    told = msgspec.convert(table, _Instructions)
    if (told.agent and told.run) or not (told.agent or told.run or told.build):
        raise OutflankError('it needs either agent = "FILE.py" or run = "COMMAND"')
    if "\0" in (told.build or ""):
        raise OutflankError("its build command holds a null character")
    return told


def _in_a_folder_of_samples(path: Path) -> bool:
    """As in `examples` or `sample_agents`. The student's own work is usually in `starter_code`."""
    folders = (words_in(part) - {"agents", "bots", "players"} for part in path.parent.parts)
    return any(
        len(words) == 1 and words <= (_SAMPLE_WORDS | _OPPONENT_WORDS) - _TO_BE_EDITED for words in folders
    )


def _is_like_a_sample(path: Path) -> bool:
    return _in_a_folder_of_samples(path) or bool(words_in(path.stem) & (_SAMPLE_WORDS | _OPPONENT_WORDS))


def _has_a_usual_name(path: Path) -> bool:
    return bool(
        words_in(path.name.partition(".")[0]) & {*USUAL_NAMES, "student", "my"}
    ) and not _is_like_a_sample(path)


def _may_be_own_work(file: PythonFile) -> bool:
    return bool(file.misspelt_choose) or (file.module != "main" and _has_a_usual_name(file.path))


def _wrong_files(paths: list[Path]) -> list[Unplayable]:
    """Those of a kind that cannot play, the likeliest to be the student's work first."""
    return [
        (path, why)
        for pattern, why in _WRONG_FILES.items()
        for path in paths
        if re.search(pattern, path.name, re.IGNORECASE)
    ]


def _derives_from_another_agent(file: PythonFile) -> bool:
    """For a file that defines no agent. Courses have base classes of the same name as ours."""
    return any(name == "Agent" for bases in file.bases.values() for _, name in bases)


def _why_no_agent(file: PythonFile) -> str:
    if file.syntax_error:
        return f"has an error: {file.syntax_error}"
    if file.misspelt_choose:
        return f"defines {file.misspelt_choose}, and the function must be named choose"
    if _derives_from_another_agent(file):
        return "derives from a class Agent that is not outflank.Agent, and has no function choose(turn)"
    return "has no function choose(turn) and no subclass of outflank.Agent"


class Rivals:
    """Holds the files beside a submission's only agent that may be the student's real work.

    `unplayable` are those that were plainly meant as an agent. `instead` is set to one if the agent must not play.
    """

    def __init__(self, root: Path, agent: Path, paths: list[Path], python: list[PythonFile]) -> None:
        own = next((file for file in python if file.path == agent), PythonFile(agent))
        used, defining = _imported_by(own, python), set(python_files.defining_agents(python))
        # What imports the agent is a script that tries it out, unless it is named like the student's own work.
        others = [
            file
            for file in python
            if file not in used
            and not _is_like_a_sample(file.path)
            and (own.module not in file.imports or (_is_like_a_sample(agent) and _may_be_own_work(file)))
        ]
        self._passed_over = [file for file in others if file in defining]
        self._broken = [f for f in others if f not in defining and not python_files.is_test_or_script(f.path)]
        self._wrong = [(path, why) for path, why in _wrong_files(paths) if not _is_like_a_sample(path)]
        self._wrong += [
            (path, "has no extension; end its name in .py, .c or .java")
            for path in paths
            if not (path.suffix or _is_like_a_sample(path) or path.name.isupper())
            and _holds_an_agent(root / path)
        ]
        misspelt = [(file.path, _why_no_agent(file)) for file in self._broken if file.misspelt_choose]
        self.unplayable = misspelt + [
            (path, why) for path, why in self._wrong if _holds_an_agent(root / path)
        ]
        doubts = [(path, why) for path, why in misspelt if _has_a_usual_name(path)]
        if not _has_a_usual_name(agent):
            doubts += self.unplayable
            doubts += [
                (f.path, _why_no_agent(f))
                for f in self._broken
                if f.syntax_error and _has_a_usual_name(f.path)
            ]
        if _is_like_a_sample(agent):
            doubts += self._beside_a_sample(is_apart=_in_a_folder_of_samples(agent))
        self.instead = next(iter(doubts), None)

    def _beside_a_sample(self, *, is_apart: bool) -> Iterator[Unplayable]:
        """Weaker signs of other work. Beside a folder of samples, any code is one."""
        for file in self._broken:
            if is_apart or file.syntax_error or _has_a_usual_name(file.path):
                yield file.path, _why_no_agent(file)
        for file in self._passed_over:
            yield file.path, "is named like a test or a training script"
        for path, why in self._wrong:
            if is_apart or path.suffix.lower() not in _BY_PRODUCTS:
                yield path, why


def _holds_an_agent(path: Path) -> bool:
    is_text = path.suffix.lower() in ("", ".ipynb", ".txt", ".rtf")
    return is_text and bool(_AGENT_IN_TEXT.search(programs.start_of(path)))


def _imported_by(agent: PythonFile, python: list[PythonFile]) -> set[PythonFile]:
    """Directly or not, with the agent itself."""
    by_module: dict[str, list[PythonFile]] = {}
    for file in python:
        by_module.setdefault(file.module, []).append(file)
    found = [agent]
    for file in found:
        for name in file.imports:
            found += by_module.pop(name, [])
    return set(found)
