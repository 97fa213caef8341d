"""Keeping a course's sample from playing in place of a student's own work that cannot play."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from outflank.agents import python_files
from outflank.agents.python_files import USUAL_NAMES, PythonFile, words_in
from outflank.event.submissions import programs

INSTRUCTIONS = "outflank.toml"

_TO_BE_EDITED = {"starter", "template", "skeleton"}
_SAMPLE_WORDS = {"example", "examples", "sample", "samples", "provided", "given", *_TO_BE_EDITED}
_OPPONENT_WORDS = {"random", "dummy", "demo", "baseline", "baselines", "opponent", "opponents", "reference"}
_WRONG_FILES = {
    r"\.ipynb$": "is a notebook; copy the agent into a .py file",
    r"\.(py|c|cpp|java|toml)\.(txt|rtf|docx?|pdf)$": "has a second extension; save it as plain text without that",
    r"\.(rar|7z)$": "is an archive of a kind that cannot be read here; hand in a .zip",
    r"\.(pyc|class|exe|o|out)$": "is compiled; hand in the source",
    r"\.(js|ts|rs|go|cs|kt|rb|hs|jl|sh)$": f'needs an {INSTRUCTIONS} beside it, with run = "COMMAND"',
}
_BY_PRODUCTS = (".sh", ".out", ".o", ".pyc", ".class", ".exe")
_AGENT_IN_TEXT = re.compile(rb"def +choose|\bclass +\w+ *\([\w.]*Agent\b|\bmain *\(String|\bint +main *\(")

Unplayable: TypeAlias = tuple[Path, str]
"""A file, and why it cannot play, in words that follow "it"."""


def in_a_folder_of_samples(path: Path) -> bool:
    """As in `examples` or `sample_agents`. The student's own work is usually in `starter_code`."""
    folders = (words_in(part) - {"agents", "bots", "players"} for part in path.parent.parts)
    return any(
        len(words) == 1 and words <= (_SAMPLE_WORDS | _OPPONENT_WORDS) - _TO_BE_EDITED for words in folders
    )


def is_like_a_sample(path: Path) -> bool:
    return in_a_folder_of_samples(path) or bool(words_in(path.stem) & (_SAMPLE_WORDS | _OPPONENT_WORDS))


def _has_a_usual_name(path: Path) -> bool:
    return bool(
        words_in(path.name.partition(".")[0]) & {*USUAL_NAMES, "student", "my"}
    ) and not is_like_a_sample(path)


def _may_be_own_work(file: PythonFile) -> bool:
    return bool(file.misspelt_choose) or (file.module != "main" and _has_a_usual_name(file.path))


def wrong_files(paths: list[Path]) -> list[Unplayable]:
    """Those of a kind that cannot play, the likeliest to be the student's work first."""
    return [
        (path, why)
        for pattern, why in _WRONG_FILES.items()
        for path in paths
        if re.search(pattern, path.name, re.IGNORECASE)
    ]


def derives_from_another_agent(file: PythonFile) -> bool:
    """For a file that defines no agent. Courses have base classes of the same name as ours."""
    return any(name == "Agent" for bases in file.bases.values() for _, name in bases)


def why_no_agent(file: PythonFile) -> str:
    if file.syntax_error:
        return f"has an error: {file.syntax_error}"
    if file.misspelt_choose:
        return f"defines {file.misspelt_choose}, and the function must be named choose"
    if derives_from_another_agent(file):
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
            and not is_like_a_sample(file.path)
            and (own.module not in file.imports or (is_like_a_sample(agent) and _may_be_own_work(file)))
        ]
        self._passed_over = [file for file in others if file in defining]
        self._broken = [f for f in others if f not in defining and not python_files.is_test_or_script(f.path)]
        self._wrong = [(path, why) for path, why in wrong_files(paths) if not is_like_a_sample(path)]
        self._wrong += [
            (path, "has no extension; end its name in .py, .c or .java")
            for path in paths
            if not (path.suffix or is_like_a_sample(path) or path.name.isupper())
            and _holds_an_agent(root / path)
        ]
        misspelt = [(file.path, why_no_agent(file)) for file in self._broken if file.misspelt_choose]
        self.unplayable = misspelt + [
            (path, why) for path, why in self._wrong if _holds_an_agent(root / path)
        ]
        doubts = [(path, why) for path, why in misspelt if _has_a_usual_name(path)]
        if not _has_a_usual_name(agent):
            doubts += self.unplayable
            doubts += [
                (f.path, why_no_agent(f))
                for f in self._broken
                if f.syntax_error and _has_a_usual_name(f.path)
            ]
        if is_like_a_sample(agent):
            doubts += self._beside_a_sample(is_apart=in_a_folder_of_samples(agent))
        self.instead = next(iter(doubts), None)

    def _beside_a_sample(self, *, is_apart: bool) -> Iterator[Unplayable]:
        """Weaker signs of other work. Beside a folder of samples, any code is one."""
        for file in self._broken:
            if is_apart or file.syntax_error or _has_a_usual_name(file.path):
                yield file.path, why_no_agent(file)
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
