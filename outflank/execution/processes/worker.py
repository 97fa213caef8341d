"""The process that holds one local agent. It loads the agent, then connects, so a greeting means ready."""

import faulthandler
import gc
import os
import shutil
import sys
from pathlib import Path

import msgspec
from msgspec import structs

from outflank.agents.loading import NewAgent, has_end_hook, load
from outflank.agents.outside.command import PYTHON_WORDS
from outflank.agents.outside.traffic import TRAFFIC
from outflank.agents.spec import Spec
from outflank.client.player import Player, WaitingPlayer
from outflank.client.session import greeting, play
from outflank.games.clock import TimeControl
from outflank.games.loading import module_name
from outflank.games.registry import rules_for
from outflank.games.rules import Rules
from outflank.games.spec import RulesSpec
from outflank.games.wire import Wire
from outflank.protocol.local import LocalConnection, SharedConnection
from outflank.protocol.messages import Hello, ToServer
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.failures import describe, traceback_of
from outflank.support.file_module import make_importable

_MOST_COPIED_BYTES, _MOST_COPIED_IN_ALL = 1 << 20, 32 << 20
START_FAILURE = "Outflank could not start this agent: "
NOT_FOUND = "\nIt did not find: "
"""Follows a start failure in the sandbox. Only the runner can tell whether the file is there outside."""


class Assignment(msgspec.Struct, kw_only=True):
    """What the runner tells a worker on its standard input."""

    spec: Spec
    rules: RulesSpec
    source: bytes | None
    """The file as it was when the event began, so that an edit cannot change the agent half way."""
    endpoint: str
    token: str = ""
    scratch: str
    """A folder to write in, which is removed after the event."""
    has_set_up_positions: bool
    calls_end_hook: bool = True
    is_sandboxed: bool
    is_trusted: bool
    is_timed: bool = False
    time_control: TimeControl
    is_traced: bool
    memory: int | None
    cores: list[int] | None = None
    copies: dict[str, str] = {}
    """Read-only folders, and where it needs a copy that it can write to."""
    links: dict[str, str] = {}
    """Read-only folders, and where it expects to find them."""
    submission_original: str | None = None
    """The read-only folder of which a submission in the sandbox gets a copy, at its spec's `base`."""


def _prepare(assignment: Assignment) -> None:
    if sys.platform == "linux" and assignment.is_sandboxed:
        from outflank.execution.processes.confinement import confine

        confine(assignment.cores, is_timed=assignment.is_timed, limits_memory=assignment.memory is not None)
    else:  # a sandbox adopts orphans itself
        system.adopt_orphans()
    if assignment.is_timed:
        system.sharpen_timers()
    else:  # or each move would interrupt the referee, and so hold up every table
        system.wait_for_a_free_core()
    for original, copy in assignment.copies.items():
        shutil.copytree(original, copy)
    for original, link in assignment.links.items():
        Path(link).symlink_to(original)
    if assignment.submission_original:
        _make_working_copy(Path(assignment.submission_original), Path(assignment.spec.base))


def _not_found(error: BaseException) -> str | None:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"module {error.name.partition('.')[0]}"
    if isinstance(error, FileNotFoundError) and isinstance(error.filename, str | Path):
        return f"file {error.filename}"
    if isinstance(error, FileNotFoundError):  # NumPy names the file only in its message
        return f"file {str(error).removesuffix(' not found.')}"
    return None


def _loaded_rules(assignment: Assignment) -> Rules:
    """Before the agent's own code, which must not get its folder's modules into the rules."""
    spec = assignment.rules
    rules = rules_for(spec)
    _ = rules.start
    if spec.source is not None:  # an agent may send states to processes of its own
        make_importable(module_name(spec), Path(spec.target), spec.source, Path(assignment.scratch))
    return rules


def load_agent(assignment: Assignment) -> tuple[NewAgent, Rules]:
    rules, spec = _loaded_rules(assignment), assignment.spec
    new_agent = load(
        placed(spec, assignment.memory) if spec.submission else spec,
        assignment.source,
        rules=rules,
        set_up=assignment.has_set_up_positions,
        scratch=Path(assignment.scratch),
    )
    return new_agent, rules


def main() -> int:
    """Reads its `Assignment` from standard input. Returns 1 if the agent cannot start."""
    system.die_with_parent()
    faulthandler.enable()
    assignment = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Assignment)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    spec = assignment.spec
    sys.argv = [spec.target]
    if assignment.is_traced:
        TRAFFIC.keep_every_line()
    try:
        _prepare(assignment)
        new_agent, rules = load_agent(assignment)
    except (Exception, SystemExit) as error:
        if not isinstance(error, OutflankError):
            print(traceback_of(error), file=sys.__stderr__)
        missing = _not_found(error) if assignment.is_sandboxed and not spec.submission else None
        last_line = f"{NOT_FOUND}{missing}" if missing else ""
        print(f"\n{START_FAILURE}{describe(error)}{last_line}", file=sys.__stderr__, flush=True)
        return 1
    hello = greeting(spec.name, rules.spec, assignment.token)
    hello.confirms_ends = assignment.calls_end_hook and has_end_hook(new_agent)
    player = (WaitingPlayer if spec.waits else Player)(
        new_agent,
        rules,
        calls_end_hook=assignment.calls_end_hook,
        confirms_ends=hello.confirms_ends,
        time_control=assignment.time_control,
        is_trusted=assignment.is_trusted,
    )
    gc.freeze()  # what has been loaded stays, so no collection needs to look through it
    connection_type = (
        EngineConnection if spec.command else SharedConnection if spec.waits else LocalConnection
    )
    play(connection_type(assignment.endpoint, hello, rules.wire), player)
    return 0


class EngineConnection(LocalConnection):
    """Sends the engine's lines ahead of each message, so that a forfeit's evidence has them."""

    def __init__(self, endpoint: str, hello: Hello, wire: Wire) -> None:
        super().__init__(endpoint, hello, wire)
        TRAFFIC.connect(super().send)

    def send(self, message: ToServer) -> None:
        if not isinstance(message, Hello):
            TRAFFIC.flush()
        super().send(message)


def _make_working_copy(original: Path, copy: Path) -> None:
    """In the sandbox, so that an agent can write beside its code. Large files are linked, as copies take memory."""
    room = _MOST_COPIED_IN_ALL

    def copy_or_link(source: str, target: str) -> None:
        nonlocal room
        size = Path(source).stat().st_size
        if Path(source).is_file() and size <= min(room, _MOST_COPIED_BYTES):
            room -= size
            shutil.copy2(source, target)
        else:
            Path(target).symlink_to(source)

    shutil.copytree(original, copy, symlinks=True, copy_function=copy_or_link)


def placed(spec: Spec, memory: int | None) -> Spec:
    """With the paths that it has at its `base`. This process enters its working folder. `memory` is its limit."""
    assert spec.submission
    root = Path(spec.base)
    os.chdir(root / spec.submission.folder)
    if spec.file:
        return structs.replace(spec, target=str(root / spec.file))
    program, *arguments = spec.command
    if program in PYTHON_WORDS:  # by default the one that has Outflank and the course's packages
        program = (spec.harness and spec.harness.python) or sys.executable
    elif program == "java" and memory:  # or it sizes its heap by the whole machine, and collects too late
        arguments = [f"-XX:MaxRAM={memory}m", "-XX:MaxRAMPercentage=60", *arguments]
    return structs.replace(spec, target=system.join_command([program, *arguments]))


if __name__ == "__main__":
    os._exit(main())  # an agent's threads must not keep the process alive
