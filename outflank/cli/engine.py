"""Over GTP for Quarry and referees, or over the NBoard protocol, on standard input and output."""

import os
import sys
from enum import StrEnum
from typing import Annotated

from msgspec import structs
from typer import Option

from outflank.agents import registry
from outflank.agents.spec import Spec, parse_one
from outflank.cli.loading import load_here
from outflank.cli.options import OneSpec
from outflank.cli.output import reserve_stdout
from outflank.client.serving.gtp import GtpSession
from outflank.client.serving.host import Host
from outflank.client.serving.nboard import NBoardSession


class Protocol(StrEnum):
    GTP = "gtp"
    NBOARD = "nboard"


def run(
    spec: OneSpec,
    protocol: Annotated[Protocol, Option(help="What the other program speaks.")] = Protocol.GTP,
    seed: Annotated[int | None, Option(metavar="N", help="For the agent's turn.rng.")] = None,
) -> None:
    agent = parse_one(spec)
    # An agent that prints or reads must not reach the protocol.
    replies, requests = reserve_stdout(), os.fdopen(os.dup(0), encoding="utf-8-sig", errors="replace")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    host = Host(agent.name, load_here(agent), seed)
    session = (
        GtpSession(host)
        if protocol is Protocol.GTP
        else NBoardSession(host, lambda d: _set_depth(host, agent, d))
    )
    for line in requests:
        replies.write(session.answer(line))
        replies.flush()
        sys.stdout.flush()
        if session.is_over:
            return


def _set_depth(host: Host, spec: Spec, depth: int) -> None:
    """The spec's own depth or time outranks the host's."""
    entry = registry.BUILT_IN.get(spec.target) if spec.kind == "named" else None
    if entry and "depth" in entry.options and not {"depth", "time"} & set(spec.options):
        host.new_agent = load_here(
            structs.replace(spec, options={**spec.options, "depth": max(1, min(depth, 60))})
        )
        host.new_game()
