"""The process that holds one local agent. It loads the agent, then connects, so a greeting means ready."""

import faulthandler
import os
import shutil
import sys
from pathlib import Path

import msgspec

from outflank.agents.failures import describe, traceback_of
from outflank.agents.loading import load
from outflank.agents.spec import Spec
from outflank.client.session import greeting, play
from outflank.errors import OutflankError
from outflank.ladder.processes import lineage
from outflank.protocol.local import LocalConnection

START_FAILURE = "Outflank could not start this agent: "
_SANDBOX_HINT = ". The sandbox hides the files beside an agent, unless a config gives it a folder as cwd"


class Assignment(msgspec.Struct):
    spec: Spec
    source: bytes | None
    """The file as it was when the event began, so that an edit cannot change the agent half way."""
    endpoint: str
    token: str
    has_set_up_positions: bool
    is_sandboxed: bool
    copies: dict[str, str]
    """Read-only folders, and where it needs a copy that it can write to."""


def main() -> int:
    lineage.die_with_parent()
    lineage.adopt_orphans()
    faulthandler.enable()
    assignment = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Assignment)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    sys.argv = [assignment.spec.target]
    try:
        for original, copy in assignment.copies.items():
            shutil.copytree(original, copy)
        new_agent = load(assignment.spec, assignment.source, set_up=assignment.has_set_up_positions)
    except (Exception, SystemExit) as error:
        if not isinstance(error, OutflankError):
            print(traceback_of(error), file=sys.__stderr__)
        is_hidden = assignment.is_sandboxed and isinstance(error, ImportError | FileNotFoundError)
        print(
            f"\n{START_FAILURE}{describe(error)}{_SANDBOX_HINT * is_hidden}", file=sys.__stderr__, flush=True
        )
        return 1
    hello = greeting(assignment.spec.name, assignment.token)
    play(LocalConnection(assignment.endpoint, hello), new_agent)
    return 0


if __name__ == "__main__":
    os._exit(main())  # an agent's threads must not keep the process alive
