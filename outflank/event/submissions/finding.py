"""Deciding how a submission runs, or why it cannot. Nothing in it is run for that."""

import filecmp
import os
import re
from pathlib import Path

import msgspec

from outflank.agents.outside.command import command_words
from outflank.event.submissions import programs, python_agents
from outflank.event.submissions.programs import Recipe
from outflank.event.submissions.python_agents import PythonFile
from outflank.event.submissions.unpacking import SubmissionError
from outflank.support.decoding import read_toml
from outflank.support.errors import OutflankError, unknown
from outflank.support.text import did_you_mean, listed

INSTRUCTIONS = "outflank.toml"
_MOST_INSTRUCTION_BYTES = 10_000
_WRONG_FILES = {
    r"\.ipynb$": "{} is a notebook; copy the agent into a .py file",
    r"\.(py|c|cpp|java|toml)\.(txt|rtf|docx?|pdf)$": "{} has a second extension; save it as plain text without that",
    r"\.(rar|7z)$": "{} is an archive of a kind that cannot be read here; hand in a .zip",
    r"\.(pyc|class|exe|o|out)$": "{} is compiled; hand in the source",
    r"\.(js|ts|rs|go|cs|kt|rb|hs|jl|sh)$": f'{{}} needs an {INSTRUCTIONS} beside it, with run = "COMMAND"',
}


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


def python_files(root: Path, paths: list[Path]) -> list[PythonFile]:
    return [python_agents.read_python(root, path) for path in paths if path.suffix.lower() == ".py"]


def find_recipe(root: Path) -> Recipe:
    """Raises `SubmissionError` unless there is exactly one way to run it."""
    paths = files_under(root)
    python = python_files(root, paths)
    if instructions := next((path for path in paths if path.name.lower() == INSTRUCTIONS), None):
        return _as_instructed(root, instructions, paths, python)
    agents = python_agents.defining_agents(python)
    # A lone file is the agent whatever it is called, as a student may be named Test or Train.
    serious = [file for file in agents if len(paths) == 1 or not python_agents.is_test_or_script(file.path)]
    recipes = [_python_recipe(root, file.path, python) for file in python_agents.without_helpers(serious)]
    recipes = _without_copies(root, _with_programs(recipes, root, paths))
    if len(recipes) > 1:
        raise several_agents([recipe.source for recipe in recipes])
    if not recipes:
        raise NoAgentError(_why_none(paths, python, agents))
    return recipes[0]._replace(
        passed_over=tuple(file.path for file in agents if file.path != recipes[0].source)
    )


def several_agents(sources: list[Path]) -> SubmissionError:
    is_python = all(source.suffix.lower() == ".py" for source in sources)
    keys = (
        'agent = "FILE.py"'
        if is_python
        else 'agent = "FILE.py", or with build = "COMMAND" and run = "COMMAND"'
    )
    return SubmissionError(
        f"it has {len(sources)} candidate agents, {listed(sources)}; "
        f"hand in one, or name it in {INSTRUCTIONS} with {keys}"
    )


def _python_recipe(root: Path, agent: Path, python: list[PythonFile]) -> Recipe:
    return Recipe(agent, python_agents.working_folder(root, agent, python), agent)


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
    kept: list[Recipe] = []
    for recipe in recipes:
        if not any(
            filecmp.cmp(root / recipe.source, root / other.source, shallow=False) for other in kept[:9]
        ):
            kept.append(recipe)
    return kept


def _why_none(paths: list[Path], python: list[PythonFile], passed_over: list[PythonFile]) -> str:
    if not paths:
        return "it holds no files"
    if error := next((file.syntax_error for file in python if file.syntax_error), None):
        return error
    for pattern, advice in _WRONG_FILES.items():
        if path := next((path for path in paths if re.search(pattern, path.name, re.IGNORECASE)), None):
            return advice.format(path)
    if passed_over:
        path = passed_over[0].path
        return (
            f"only {path} defines an agent, and its name is that of a test or a training script; "
            f'rename it, or name it in {INSTRUCTIONS} with agent = "{path.as_posix()}"'
        )
    if python:
        script = next((file.path.as_posix() for file in python if file.reads_input), None)
        hint = f'. If it reads positions as a program, add {INSTRUCTIONS} with run = "python {script}"'
        return (
            f"there is no function choose(turn) and no subclass of outflank.Agent in "
            f"{listed([file.path for file in python])}{hint if script else ''}"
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
