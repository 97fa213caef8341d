"""The files that travel to workers with a Python agent, named by their content."""

import ast
import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from msgspec import structs

from outflank.agents.loading import read_source
from outflank.agents.spec import ENGINE_KINDS, Spec
from outflank.ladder.entrants import named_files


def _mentioned(file: Path, folders: list[Path]) -> Iterator[Path]:
    """The modules beside a Python file that it imports, and the files whose names it spells out."""
    try:
        nodes = list(ast.walk(ast.parse(read_source(file))))
    except (SyntaxError, ValueError, RecursionError):
        return  # loading it will say what is wrong
    texts = [
        n.value
        for n in nodes
        if isinstance(n, ast.Constant) and isinstance(n.value, str) and "\0" not in n.value
    ]
    for path in (folder / text for text in texts for folder in folders if not os.path.isabs(text)):  # noqa: PTH117
        if os.path.isfile(path) and any(map(path.resolve().is_relative_to, map(Path.resolve, folders))):  # noqa: PTH113
            yield path
    modules = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    modules += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module]
    for stem in (file.parent / module.partition(".")[0] for module in modules):
        yield from stem.rglob("*.py") if stem.is_dir() else filter(Path.is_file, [stem.with_suffix(".py")])


def _files_of(spec: Spec) -> list[Path]:
    """An outside engine stays behind: it was built for one machine, and may be someone else's to copy."""
    files = [] if spec.kind in ENGINE_KINDS else named_files(spec)
    for file in files:
        if file.suffix == ".py" and file.is_file():
            files += [
                path
                for path in dict.fromkeys(_mentioned(file, [file.parent, spec.folder]))
                if path not in files
            ]
    return [Path(os.path.normpath(file)) for file in files if file.is_file()]


@dataclass(frozen=True)
class Manifest:
    digests: dict[str, str]
    """By each file's path on the coordinator."""

    @classmethod
    def pack(cls, specs: dict[int, Spec]) -> tuple[Self, dict[str, bytes]]:
        """Also returns the contents, by digest."""
        contents = {str(file): read_source(file) for spec in specs.values() for file in _files_of(spec)}
        digests = {path: hashlib.sha256(content).hexdigest() for path, content in contents.items()}
        return cls(digests), {digests[path]: content for path, content in contents.items()}

    def missing(self, store: Path) -> set[str]:
        return {digest for digest in self.digests.values() if not (store / digest).exists()}

    def unpack(self, store: Path, root: Path, specs: dict[int, Spec]) -> dict[int, Spec]:
        """Lays the files out under `root` as they lay on the coordinator, and points the specs at them."""

        def moved(path: str) -> Path:
            return root / os.path.normpath(path).lstrip("/")

        for path, digest in self.digests.items():
            moved(path).parent.mkdir(parents=True, exist_ok=True)
            moved(path).write_bytes((store / digest).read_bytes())

        def moved_spec(spec: Spec) -> Spec:
            if spec.kind in ENGINE_KINDS:
                return spec
            (folder := moved(str(spec.folder))).mkdir(parents=True, exist_ok=True)
            options = {
                key: str(moved(value))
                if isinstance(value, str) and os.path.normpath(value) in self.digests
                else value
                for key, value in spec.options.items()
            }
            target = str(moved(spec.target)) if spec.file else spec.target
            return structs.replace(
                spec, target=target, options=options, base=str(folder), cwd=spec.cwd and str(folder)
            )

        return {number: moved_spec(spec) for number, spec in specs.items()}
