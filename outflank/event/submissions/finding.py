"""Deciding how a submission runs, or why it cannot. Nothing in it is run for that."""

import os
from difflib import get_close_matches
from pathlib import Path

import msgspec

from outflank.agents import python_files
from outflank.agents.outside.command import command_words
from outflank.agents.python_files import PythonFile
from outflank.event.submissions import programs, samples
from outflank.event.submissions.programs import Recipe
from outflank.event.submissions.samples import INSTRUCTIONS
from outflank.event.submissions.unpacking import SubmissionError
from outflank.support.decoding import read_toml
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import digest_of
from outflank.support.text import did_you_mean, listed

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
    recipes = _without_copies(
        root, [r for r in recipes if not samples.in_a_folder_of_samples(r.source)] or recipes
    )
    if len(recipes) > 1:
        raise _why_several([recipe.source for recipe in recipes], paths, python)
    if not recipes:
        raise NoAgentError(_why_none(paths, python, agents))
    (recipe,), rivals = recipes, samples.Rivals(root, recipes[0].source, paths, python)
    if rivals.instead:
        raise SubmissionError(
            f"{' '.join(map(str, rivals.instead))}. {recipe.source} may be the course's sample, so it does not play in "
            f'its place; if it is the agent, name it in {INSTRUCTIONS} with agent = "{recipe.source.as_posix()}"'
        )
    if recipe.agent and not recipe.build:
        recipe = _python_recipe(root, recipe.agent, python)
    return recipe._replace(
        passed_over=tuple(file.path for file in agents if file.path != recipe.source),
        unplayable=tuple((path, f"it {why}") for path, why in rivals.unplayable),
    )


def is_instructions(path: Path) -> bool:
    """Windows' Notepad adds `.txt`, and its folders then hide that."""
    return path.name.lower().removesuffix(".txt") == INSTRUCTIONS


def _why_several(sources: list[Path], paths: list[Path], python: list[PythonFile]) -> SubmissionError:
    """A fault that may be the cause of the doubt comes first."""
    candidates = set(sources)
    causes = [file.syntax_error for file in python if file.syntax_error and file.path in candidates]
    causes += [
        f"{path} is not read, because its name is not {INSTRUCTIONS}"
        for path in paths
        if path.suffix.lower() != ".py" and get_close_matches(path.name.lower(), [INSTRUCTIONS], cutoff=0.8)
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
        f"hand in one, or name it in {INSTRUCTIONS} with {keys}"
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


def _why_none(paths: list[Path], python: list[PythonFile], passed_over: list[PythonFile]) -> str:
    if not paths:
        return "it holds no files"
    if error := next((file.syntax_error for file in python if file.syntax_error), None):
        return error
    if misspelt := next((file for file in python if file.misspelt_choose), None):
        return f"{misspelt.path} {samples.why_no_agent(misspelt)}"
    for path, why in samples.wrong_files(paths):
        return f"{path} {why}"
    if passed_over:
        path = passed_over[0].path
        return (
            f"only {path} defines an agent, and its name is that of a test or a training script; "
            f'rename it, or name it in {INSTRUCTIONS} with agent = "{path.as_posix()}"'
        )
    if heir := next((file for file in python if samples.derives_from_another_agent(file)), None):
        return f"{heir.path} {samples.why_no_agent(heir)}"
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
