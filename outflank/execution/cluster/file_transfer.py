"""The files that travel to workers with a Python agent, named by their content."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from msgspec import structs

from outflank.agents.agent_files import all_files
from outflank.agents.loading import read_source
from outflank.agents.spec import ENGINE_KINDS, Spec
from outflank.support.files import portable_name


@dataclass(frozen=True)
class Manifest:
    """The files of an event's agents. `pack` lists them on the coordinator, and `unpack` restores them on a worker."""

    digests: dict[str, str]
    """By each file's path on the coordinator."""

    @classmethod
    def pack(cls, specs: dict[int, Spec]) -> tuple[Self, dict[str, bytes]]:
        """Also returns the contents, by digest."""
        # An outside engine stays behind: it was built for one machine, and may be someone else's to copy.
        travelling = (spec for spec in specs.values() if spec.kind not in ENGINE_KINDS)
        contents = {str(file): read_source(file) for spec in travelling for file in all_files(spec)}
        digests = {path: hashlib.sha256(content).hexdigest() for path, content in contents.items()}
        return cls(digests), {digests[path]: content for path, content in contents.items()}

    def unpack(self, store: Path, root: Path, specs: dict[int, Spec]) -> dict[int, Spec]:
        """Lays the files out under `root` as they lay on the coordinator, and points the specs at them."""

        def moved(path: str) -> Path:
            drive, rest = os.path.splitdrive(os.path.normpath(path))
            return root / portable_name(drive) / rest.lstrip(os.sep)

        for path, digest in self.digests.items():
            moved(path).parent.mkdir(parents=True, exist_ok=True)
            moved(path).write_bytes((store / digest).read_bytes())

        def moved_spec(spec: Spec) -> Spec:
            if spec.kind in ENGINE_KINDS or spec.submission:
                return spec
            folder = moved(str(spec.folder))
            folder.mkdir(parents=True, exist_ok=True)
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
