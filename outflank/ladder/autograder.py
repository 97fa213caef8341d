"""A Gradescope autograder: a zip with two scripts, this copy of Outflank, and a rubric with the files that it names."""

import os
import shlex
import stat
import zipfile
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from outflank.agents.agent_files import all_files
from outflank.agents.spec import Spec
from outflank.event.config import read_config
from outflank.event.harness_keys import provided_files
from outflank.event.settings import OPENING_SETS, Settings, new_settings
from outflank.games.spec import parse_rules
from outflank.ladder.grading import check_rubric
from outflank.support.decoding import read_toml
from outflank.support.errors import OutflankError
from outflank.support.files import DATA, replacing

# On half a core, the system pauses the container for up to a tenth of a second at a time.
_LEAST_MARGIN = 0.25
_SECONDS_TO_REPORT = 60


def write_autograder(path: Path, rubric: Path, minutes: int) -> None:
    """`minutes` is the time limit that the assignment has in Gradescope."""
    baselines, values = read_config(rubric, wanted=["baselines"])
    check_rubric(baselines)
    settings = new_settings({key: values[key] for key in values.keys() & Settings.__struct_fields__})
    folder, package = Path(os.path.normpath(rubric.absolute())).parent, DATA.parent
    document = read_toml(rubric)
    files = {f"rubric/{rubric.name}": rubric}
    for file in _files_of(baselines, settings, document, folder):
        if not (file := Path(os.path.normpath(file))).is_relative_to(folder):
            raise OutflankError(
                f"the rubric needs {file}. Move that into the rubric's folder, which the autograder gets"
            )
        files[f"rubric/{file.relative_to(folder).as_posix()}"] = file
    if any(str(folder) in text for text in _texts_in(document)):
        raise OutflankError(
            "the rubric has an absolute path, which will not exist in Gradescope; make it relative"
        )
    for file in package.rglob("*"):
        if file.is_file() and "__pycache__" not in file.parts:
            files[file.relative_to(package.parent).as_posix()] = file
    words = {
        "@SECONDS@": str(60 * minutes - _SECONDS_TO_REPORT),
        "@RUBRIC@": shlex.quote(rubric.name),
        "@MARGIN@": str(max(settings.margin, _LEAST_MARGIN)),
    }
    with (
        replacing(path) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for name in ("setup.sh", "run_autograder"):
            script = (DATA / "autograder" / name).read_text("utf-8")
            for word, value in words.items():
                script = script.replace(word, value)
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = (
                3,
                (stat.S_IFREG | 0o755) << 16,
            )  # executable, also from Windows
            archive.writestr(entry, script)
        archive.writestr("requirements.txt", "\n".join(_requirements(settings)))
        for name, file in sorted(files.items()):
            archive.write(file, name)


def _files_of(
    baselines: list[Spec], settings: Settings, document: dict[str, Any], folder: Path
) -> Iterator[Path]:
    if settings.python or any(spec.harness and spec.harness.python for spec in baselines):
        raise OutflankError(
            "the rubric's python is not in Gradescope. Leave it out, and add packages to requirements.txt"
        )
    for spec in baselines:
        own = (
            [spec.target]
            if spec.kind == "source"
            else [*map(str, all_files(spec)), *filter(None, [spec.cwd])]
        )
        yield from provided_files([*own, *spec.provide]).values()
    yield from provided_files(settings.provide or ()).values()
    for table in (document, *document["baselines"]):
        adapter = table.get("adapter", "") if isinstance(table, dict) else ""
        if (file := folder / adapter.partition(",")[0]).is_file():
            yield file
    if settings.openings not in OPENING_SETS:
        yield Path(settings.openings)
    if (rules := parse_rules(settings.rules)).is_file:
        yield Path(rules.target)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ():
        yield from _texts_in(item)


def _requirements(settings: Settings) -> list[str]:
    needed = [line for line in metadata.requires("outflank") or () if "extra ==" not in line]
    return [*needed, "open-spiel"] if settings.rules.startswith("openspiel:") else needed
