"""How each entrant's process is started."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from outflank.agents.interpreter import interpreter
from outflank.agents.loading import read_source
from outflank.agents.spec import Spec, check_encodable
from outflank.event.entrants import is_sandboxed, is_trusted, time_control_of
from outflank.event.settings import Settings, cores
from outflank.execution.processes import logs
from outflank.execution.processes.orders import Launch, child_environment, python_module
from outflank.execution.processes.other_user import OtherUser
from outflank.execution.processes.process_limit import SANDBOX_LIMIT
from outflank.execution.processes.sandbox import (
    BUILT_SUBMISSION,
    PRIVATE_FOLDER,
    SUBMISSION_FOLDER,
    Sandbox,
    harmless_environment,
)
from outflank.execution.processes.worker import Assignment
from outflank.games.registry import rules_for
from outflank.games.spec import RulesSpec
from outflank.server.local_transport import LocalTransport
from outflank.support.errors import OutflankError
from outflank.support.text import exit_reason, for_the_system


def _kernel_module(spec: Spec, game: str) -> str | None:
    entry = spec.built_in(game)
    return entry.module if entry and entry.has_kernels else None


def _python_for(spec: Spec) -> Callable[..., list[str]]:
    """What makes the command that runs a module in the agent's interpreter."""
    if not (spec.file and spec.harness and spec.harness.python):
        return python_module
    chosen = interpreter(spec.harness.python)
    chosen.check_runs_agents()
    return chosen.command_for


def compile_kernels(specs: list[Spec], game: str, announce: Callable[[str], None], *others: str) -> None:
    """Once, before any agent starts, and in a child so that the runner stays small. `others` are more modules."""
    if not (modules := {*others, *(module for spec in specs if (module := _kernel_module(spec, game)))}):
        return
    from outflank.kernels import cache

    if missing := sorted(module for module in modules if not cache.is_compiled(module)):
        announce(cache.COMPILING)
        command = python_module(cache.__name__, *missing)
        done = subprocess.run(
            command, env=child_environment(), capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode:
            cause = done.stderr.strip()[-2000:] or f"the compiler {exit_reason(done.returncode)}"
            raise OutflankError(f"the kernels did not compile: {cause}")


class Build(NamedTuple):
    """A submission that is ready in `folder`, or else its `problem`. `target` is its spec's, or the program found."""

    folder: Path
    target: str = ""
    problem: str | None = None


class Launcher:
    """Makes the order that starts one process of an entrant, with its command, environment and limits."""

    def __init__(
        self, settings: Settings, rules: RulesSpec, local: LocalTransport, log_folder: Path, *, set_up: bool
    ) -> None:
        self.sandbox: Sandbox | None = None
        """For the agents that run in one."""
        self._settings, self.rules, self._endpoint = settings, rules, local.endpoint
        self.game = rules_for(rules).kind
        self._scratch = local.folder
        self._user = OtherUser(settings.run_as) if settings.run_as else None
        self.log_folder, self._set_up = log_folder, set_up
        self.builds: dict[int, Build] = {}
        """For the entrants that are submissions."""
        self._sources: dict[int, bytes] = {}
        """Each entrant's file is read once, so that an edit cannot change it half way."""

    def assignment(self, entrant: int, spec: Spec) -> Assignment:
        """What it takes to load the agent. Raises if that is known to fail."""
        check_encodable(spec)
        sandbox = self.sandbox if is_sandboxed(spec, self._settings) else None
        if build := self.builds.get(entrant):
            if build.problem:
                raise OutflankError(build.problem)
            spec = msgspec.structs.replace(spec, target=build.target, base=str(build.folder))
        elif spec.file and entrant not in self._sources:
            self._sources[entrant] = read_source(spec.file)
        return Assignment(
            spec=spec,
            rules=self.rules,
            source=self._sources.get(entrant),
            endpoint=self._endpoint,
            scratch=str(PRIVATE_FOLDER if sandbox else self._scratch),
            has_set_up_positions=self._set_up,
            is_sandboxed=sandbox is not None,
            is_trusted=is_trusted(spec, self._settings),
            time_control=time_control_of(spec, self._settings),
            is_traced=self._settings.trace,
            memory=self._settings.memory,
        )

    @staticmethod
    def folder_of(spec: Spec) -> Path:
        return spec.folder if spec.cwd or spec.folder.is_dir() else Path.cwd()

    def launch(
        self,
        key: int,
        entrant: int,
        spec: Spec,
        token: str,
        cores: list[int] | None,
        *,
        calls_end_hook: bool,
        is_timed: bool,
    ) -> Launch:
        """`is_timed` says whether any agent of the event has a clock."""
        assignment = msgspec.structs.replace(
            self.assignment(entrant, spec),
            token=token,
            calls_end_hook=calls_end_hook,
            is_timed=is_timed,
            cores=cores,
        )
        spec, build = assignment.spec, self.builds.get(entrant)
        sandbox = self.sandbox if assignment.is_sandboxed else None
        # The name is only there to be seen in a list of processes.
        command = _python_for(spec)("outflank.execution.processes.worker", for_the_system(spec.name))
        is_another_user = bool(self._user and build and spec.student)
        environment = self._environment(sandbox, is_another_user=is_another_user)
        entry, private_folders = spec.built_in(self.game), []
        if sandbox:
            visible = [Path(self._endpoint.removeprefix("ipc://"))]
            if entry and entry.has_kernels:
                from outflank.kernels import cache

                environment[cache.CACHE_VARIABLE] = str(PRIVATE_FOLDER)
                for kernels in cache.folders(entry.module):
                    visible.append(kernels)
                    assignment.copies[str(kernels)] = str(PRIVATE_FOLDER / kernels.name)
                if entry.cached_files and (files := cache.root() / entry.cached_files).is_dir():
                    visible.append(files)
                    assignment.links[str(files)] = str(PRIVATE_FOLDER / files.name)
            if build:
                assignment.spec = msgspec.structs.replace(spec, base=str(SUBMISSION_FOLDER))
                assignment.submission_original = str(BUILT_SUBMISSION)
            command = sandbox.prefix(spec, visible, build.folder if build else None) + command
            private_folders = [str(folder) for folder in sandbox.writable_folders(spec)]
        if self._user and build and is_another_user:
            self._user.give(Path(self._endpoint.removeprefix("ipc://")))
            command = [*self._user.prefix, *command]
            environment["HOME"] = str(build.folder)
        return Launch(
            key=key,
            command=command,
            environment=environment,
            folder=str(self.folder_of(spec)),
            stdin=msgspec.msgpack.encode(assignment),
            log=logs.log_file(self.log_folder, entrant, spec.name),
            # Mapped tables are shared, and the system drops them when memory is short, but they count as resident.
            memory=None if entry and entry.cached_files else self._settings.memory,
            most_processes=SANDBOX_LIMIT if sandbox else None,
            private_folders=private_folders,
            # While the supervisor loads them it serves no other agent, which a clock would not forgive.
            shared_module=None if sandbox or is_timed else _kernel_module(spec, self.game),
        )

    def _environment(self, sandbox: Sandbox | None, *, is_another_user: bool) -> dict[str, str]:
        if sandbox:
            environment = sandbox.environment()
        else:
            environment = harmless_environment() if is_another_user else child_environment()
        environment |= {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
        environment["PYTHONHASHSEED"] = "0"  # or a set's order differs from run to run
        environment.setdefault("OMP_NUM_THREADS", str(max(1, cores() // self._settings.tables)))
        return environment
