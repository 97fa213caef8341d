"""How each entrant's process is started."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import msgspec

from outflank.agents.loading import read_source
from outflank.agents.spec import Spec
from outflank.errors import OutflankError
from outflank.ladder.processes import logs
from outflank.ladder.processes.orders import Launch, child_environment, python_module
from outflank.ladder.processes.sandbox import PRIVATE_FOLDER, Sandbox
from outflank.ladder.processes.worker import Assignment
from outflank.ladder.settings import Settings, cores


def _kernel_module(spec: Spec) -> str | None:
    entry = spec.built_in
    return entry.module if entry and entry.has_kernels else None


def compile_kernels(specs: list[Spec], announce: Callable[[str], None]) -> None:
    """Once, before any agent starts, and in a child so that the runner stays small."""
    if not (modules := {module for spec in specs if (module := _kernel_module(spec))}):
        return
    from outflank.engine import cache

    if missing := sorted(module for module in modules if not cache.is_compiled(module)):
        announce(cache.COMPILING)
        command = python_module(cache.__name__, *missing)
        done = subprocess.run(command, env=child_environment(), capture_output=True, text=True, check=False)
        if done.returncode:
            raise OutflankError(f"the kernels did not compile:\n{done.stderr.strip()[-2000:]}")


class Launcher:
    def __init__(self, settings: Settings, endpoint: str, log_folder: Path, *, set_up: bool) -> None:
        self.sandbox = Sandbox() if settings.sandbox else None
        self._settings, self._endpoint = settings, endpoint
        self._log_folder, self._set_up = log_folder, set_up
        self._sources: dict[Path, bytes] = {}

    def launch(self, key: int, entrant: int, spec: Spec, token: str) -> Launch:
        if spec.file and spec.file not in self._sources:
            self._sources[spec.file] = read_source(spec.file)
        source = self._sources[spec.file] if spec.file else None
        assignment = Assignment(spec, source, self._endpoint, token, self._set_up, bool(self.sandbox), {})
        command = python_module("outflank.ladder.processes.worker", spec.name)
        environment = self.sandbox.environment() if self.sandbox else child_environment()
        environment |= {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
        environment["PYTHONHASHSEED"] = "0"  # or a set's order differs from run to run
        environment.setdefault("OMP_NUM_THREADS", str(max(1, cores() // self._settings.tables)))
        if self.sandbox:
            visible = [Path(self._endpoint.removeprefix("ipc://"))]
            if module := _kernel_module(spec):
                from outflank.engine import cache

                environment[cache.CACHE_VARIABLE] = str(PRIVATE_FOLDER)
                for kernels in cache.folders(module):
                    visible.append(kernels)
                    assignment.copies[str(kernels)] = str(PRIVATE_FOLDER / kernels.name)
            command = self.sandbox.prefix(spec, visible) + command
        folder = spec.folder if spec.cwd or spec.folder.is_dir() else Path.cwd()
        log = logs.log_file(self._log_folder, entrant, spec.name)
        stdin = msgspec.msgpack.encode(assignment)
        return Launch(key, command, environment, str(folder), stdin, log, self._settings.memory)
