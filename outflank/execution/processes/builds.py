"""Laying submissions out in folders, and building those that need it."""

import hashlib
import os
import re
import stat
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from outflank.agents.outside.command import find_program
from outflank.agents.python_files import USUAL_NAMES, is_test_or_script
from outflank.agents.spec import Spec, Submission
from outflank.event.settings import Settings
from outflank.event.submissions.file_store import FileStore
from outflank.event.submissions.programs import C_COMPILER, CPP_COMPILER
from outflank.execution.processes import logs
from outflank.execution.processes.build_step import SANDBOXED
from outflank.execution.processes.launcher import Build
from outflank.execution.processes.machine import WRITTEN_MEGABYTES, check_room
from outflank.execution.processes.orders import Ended, Kill, Launch, child_environment, python_module
from outflank.execution.processes.other_user import OtherUser
from outflank.execution.processes.process_limit import SANDBOX_LIMIT
from outflank.execution.processes.sandbox import SUBMISSION_FOLDER, Sandbox, harmless_environment
from outflank.execution.processes.supervisor_connection import SupervisorConnection
from outflank.support import system
from outflank.support.errors import MachineError
from outflank.support.files import locked, remove_tree, write_text, writing_temporary_files
from outflank.support.text import listed, plain, shorten

MEMORY_MEGABYTES = 2048
MOST_FILES = 20_000
_POLL_SECONDS, _MEASURE_SECONDS = 0.01, 0.2
_TOOLS = (C_COMPILER, CPP_COMPILER, "javac", "make")
_ERROR_LINE = re.compile(r"\berror\b|undefined reference|not found|No such file|\*\*\*.*Stop", re.IGNORECASE)
_SUMMARY_LINE = re.compile(r"make(\[\d+\])?: \*\*\* \[|collect2: |\d+ errors?$")


@dataclass
class _Job:
    """One submission's place on disk: its files, the build's output, and the mark that says it is ready."""

    spec: Spec
    submission: Submission
    place: Path
    deadline: float = 0.0
    measure_due: float = 0.0
    stopped_because: str | None = None

    @property
    def folder(self) -> Path:
        return self.place / SUBMISSION_FOLDER.name

    @property
    def log(self) -> Path:
        return self.place / "build.log"

    @property
    def ready_mark(self) -> Path:
        return self.place / "target"


class Builder:
    """Builds under the supervisor, which limits memory and processes, and ends a build with the runner.

    The results stay beside the store, so identical submissions and later games on the same store share them.
    """

    def __init__(
        self, store: FileStore, supervisor: SupervisorConnection, sandbox: Sandbox | None, settings: Settings
    ) -> None:
        self._store, self._supervisor, self._sandbox, self._settings = store, supervisor, sandbox, settings
        self._root = store.folder.with_name(f"{store.folder.name}-built{'-in-sandbox' if sandbox else ''}")
        self._user = OtherUser(settings.run_as) if settings.run_as else None
        self._keys = count()
        self._before: dict[Path, dict[Path, os.stat_result]] = {}

    def build_all(
        self, specs: dict[int, Spec], log_folder: Path, tell: Callable[[int, int], None]
    ) -> dict[int, Build]:
        """`tell` is often told how many are done out of how many, and may raise."""
        jobs = {
            _key_of(spec): _Job(spec, spec.submission, self._root / _key_of(spec))
            for spec in specs.values()
            if spec.submission
        }
        if not jobs:
            return {}
        self._root.mkdir(exist_ok=True)
        with (
            writing_temporary_files(),
            locked(self._root / "lock"),
        ):  # a cluster's worker may serve two events
            problems = self._run([job for job in jobs.values() if not job.ready_mark.exists()], tell)
        builds = {}
        for number, spec in specs.items():
            if spec.submission:
                job = jobs[_key_of(spec)]
                if job.place in problems and job.log.exists():
                    logs.append(logs.log_file(log_folder, number, spec.name), job.log.read_bytes())
                problem = problems.get(job.place)
                builds[number] = Build(
                    job.folder, "" if problem else job.ready_mark.read_text("utf-8"), problem
                )
        return builds

    def _run(self, jobs: list[_Job], tell: Callable[[int, int], None]) -> dict[Path, str | None]:
        waiting, running, problems = deque(jobs), dict[int, _Job](), dict[Path, str | None]()
        while waiting or running:
            tell(len(problems), len(jobs))
            if waiting and len(running) < self._settings.tables:
                job = waiting.popleft()
                remove_tree(job.place)
                self._store.lay_out(job.submission.digest, job.folder)
                if self._user and job.spec.student:
                    self._user.give(job.folder)
                if job.submission.build is None or (missing := _missing_tool(job.submission.build)):
                    problems[job.place] = missing if job.submission.build else self._finish(job)
                else:
                    running[self._start(job)] = job
                continue
            time.sleep(_POLL_SECONDS)
            for report in self._supervisor.take_reports():
                if isinstance(report, Ended):
                    job = running.pop(report.key)
                    problems[job.place] = self._judge(job, report)
            for key, job in running.items():
                if not job.stopped_because and (excess := self._excess(job)):
                    job.stopped_because = excess
                    self._supervisor.send(Kill(key))
        return problems

    def _judge(self, job: _Job, ended: Ended) -> str | None:
        """Marks it as ready, or returns its problem."""
        if ended.is_our_fault:
            raise MachineError(f"this machine could not start a build: {ended.reason}")
        if problem := _why_failed(job, ended) or self._finish(job):
            if not job.stopped_because:
                check_room(self._root, ended.output, WRITTEN_MEGABYTES)
                if self._sandbox:
                    self._sandbox.check_still_works(ended.output)
            remove_tree(job.folder)  # or it could take the room that the others need
        return problem

    def _start(self, job: _Job) -> int:
        key, submission = next(self._keys), job.submission
        command = python_module(
            "outflank.execution.processes.build_step", *([SANDBOXED] if self._sandbox else [])
        )
        environment = self._sandbox.environment() if self._sandbox else child_environment()
        if self._user and job.spec.student:
            command, environment = (
                [*self._user.prefix, *command],
                {**harmless_environment(), "HOME": str(job.folder)},
            )
        # -B, because a program that was handed in may be stale, or for another system.
        environment |= {"MAKEFLAGS": "-B", "LC_ALL": "C.UTF-8"}
        if self._sandbox:
            command = self._sandbox.prefix_for_a_build(job.spec, job.folder, submission.folder) + command
        self._before[job.place] = _files_in(job.folder)
        job.deadline = time.monotonic() + self._settings.build_timeout
        self._supervisor.send(
            Launch(
                key=key,
                command=command,
                environment=environment,
                folder=str(job.folder / submission.folder),
                stdin=(submission.build or "").encode(),
                log=job.log,
                memory=max(MEMORY_MEGABYTES, self._settings.memory or 0),
                most_processes=SANDBOX_LIMIT,
                private_folders=["/tmp", "/dev/shm"] if self._sandbox else [],
            )
        )
        return key

    def _excess(self, job: _Job) -> str | None:
        if (now := time.monotonic()) > job.deadline:
            return f"took more than {self._settings.build_timeout:g} s, which is the limit"
        if now < job.measure_due:
            return None
        job.measure_due = now + _MEASURE_SECONDS
        if job.log.exists() and job.log.stat().st_size >= logs.LOG_BYTES:
            return f"printed more than {logs.LOG_BYTES:,} bytes, which is the limit"
        return _too_much(_files_in(job.folder))

    def _finish(self, job: _Job) -> str | None:
        """Marks it as ready, or returns its problem."""
        target, files = job.spec.target, _files_in(job.folder)
        if excess := _too_much(files):
            return f"its build {excess}"
        before, home = self._before.pop(job.place, files), job.folder / job.submission.folder
        if job.submission.finds_program:
            made = _programs_made(before, files, home)
            if len(made) > 1:
                return f'its build made several programs, {listed(made)}; name one in outflank.toml with run = "..."'
            if made:
                target = system.quoted(f"./{made[0]}")
            elif not _has_run_rule(files, home):
                return 'its build made no program; say how it starts in outflank.toml, with run = "COMMAND"'
        elif job.spec.command:
            program = Path(os.path.normpath(home / job.spec.command[0]))
            if program in files and stat.S_ISREG(files[program].st_mode):
                program.chmod(0o755)
        write_text(job.ready_mark, target, sync=False)
        return None


def _key_of(spec: Spec) -> str:
    """Equal for submissions that are built alike from the same files."""
    assert spec.submission
    terms = (
        spec.submission.digest,
        spec.submission.build,
        spec.submission.folder,
        spec.target,
        bool(spec.student),
    )
    return hashlib.sha256(ascii(terms).encode()).hexdigest()[:16]


def _missing_tool(build: str) -> str | None:
    tool = build.partition(" ")[0]
    if tool in _TOOLS and not find_program(tool, Path()):
        return f"it is built with {tool}, which is not installed on this machine"
    return None


def _files_in(root: Path) -> dict[Path, os.stat_result]:
    """With folders. No link is followed, since a build may have made one to anywhere."""
    found: dict[Path, os.stat_result] = {}
    folders = [root]
    while folders and len(found) <= MOST_FILES:
        folder = folders.pop()
        with suppress(OSError):
            if not os.access(folder, os.R_OK | os.X_OK):
                folder.chmod(0o700)
            for entry in folder.iterdir():
                found[entry] = status = entry.lstat()
                folders += [entry] if stat.S_ISDIR(status.st_mode) else []
    return found


def _too_much(files: dict[Path, os.stat_result]) -> str | None:
    if len(files) > MOST_FILES:
        return f"wrote more than {MOST_FILES:,} files, which is the limit"
    if sum(status.st_size for status in files.values()) > WRITTEN_MEGABYTES << 20:
        return f"filled its folder with more than {WRITTEN_MEGABYTES} MB, which is the limit"
    return None


def _programs_made(
    before: dict[Path, os.stat_result], after: dict[Path, os.stat_result], home: Path
) -> list[str]:
    made = [
        Path(os.path.relpath(path, home))
        for path, status in sorted(after.items())
        if stat.S_ISREG(status.st_mode)
        and status.st_mode & stat.S_IXUSR
        and (path not in before or _times(before[path]) != _times(status))
        and path.suffix not in (".so", ".o", ".a")
        and "CMakeFiles" not in path.parts
    ]
    made = [path for path in made if not is_test_or_script(path)] or made
    made = [path for path in made if not path.name.lower().startswith("test")] or made
    made = [path for path in made if path.stem.lower() in USUAL_NAMES] or made
    return [plain(path.as_posix()) for path in made]


def _times(status: os.stat_result) -> tuple[int, int]:
    """The second also shows a change of mode, except on Windows."""
    return status.st_mtime_ns, status.st_ctime_ns


def _has_run_rule(files: dict[Path, os.stat_result], home: Path) -> bool:
    makefiles = [path for path in (home / "Makefile", home / "makefile") if path in files]
    plain_files = [path for path in makefiles if stat.S_ISREG(files[path].st_mode)]
    return any(re.search(rb"^run\s*:", path.read_bytes(), re.MULTILINE) for path in plain_files)


def _why_failed(job: _Job, ended: Ended) -> str | None:
    """With the compiler's first errors, since the later ones mostly follow from those."""
    if job.stopped_because:
        return f"its build {job.stopped_because}"
    if ended.exit_code == 0:
        return None
    if ended.exit_code is None:
        return f"its build {ended.reason}"
    output = job.log.read_bytes().decode(errors="replace") if job.log.exists() else ""
    lines = [" ".join(line.split()) for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if not _SUMMARY_LINE.match(line)] or lines
    errors = list(dict.fromkeys(filter(_ERROR_LINE.search, lines)))[:3] or lines[-3:]
    said = " | ".join(shorten(line.removeprefix("./"), 200) for line in errors)
    return plain(f"its build failed: {said or 'it printed nothing'}")
