"""Over GTP or the NBoard protocol on standard input and output, or over HTTP: GET /move?board=... and
/analyze?board=..., where the board is 64 squares of X, O or -, then the side to move."""

import os
import sys
from contextlib import closing
from enum import StrEnum
from typing import Annotated

from msgspec import structs
from typer import Option

from outflank.agents.spec import Spec, parse_one
from outflank.cli.loading import load_here
from outflank.cli.options import OneSpec, number_option
from outflank.cli.output import reserve_stdout, say
from outflank.client.serving.gtp import GtpSession
from outflank.client.serving.host import Host
from outflank.client.serving.nboard import NBoardSession
from outflank.execution.processes.launcher import compile_kernels
from outflank.protocol.address import DEFAULT_HOST
from outflank.support.extras import require


class Protocol(StrEnum):
    """What `--protocol` may name."""

    GTP = "gtp"
    NBOARD = "nboard"
    HTTP = "http"


def run(
    spec: OneSpec,
    protocol: Annotated[Protocol, Option(help="What the other program speaks.")] = Protocol.GTP,
    seed: Annotated[int | None, Option(metavar="N", help="For the agent's turn.rng.")] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="For http.")] = 8577,
    host: Annotated[str, Option(metavar="ADDRESS", help="For http.")] = DEFAULT_HOST,
    move_time: Annotated[float, number_option(0.01, 3600, "For http: the most seconds for a request.")] = 1,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="For http: a web origin whose pages may call it.")
    ] = None,
) -> None:
    agent = parse_one(spec)
    if protocol is not Protocol.HTTP:
        _serve_lines(agent, protocol, seed)
        return
    require("web", "--protocol http")
    from outflank.client.serving import agent_process, http

    with http.listen(host, port) as listener:
        compile_kernels([agent, parse_one("champion")], say)
        with closing(agent_process.AgentProcess(agent, move_time, seed)) as thinking:
            http.serve(thinking, listener, [origin.rstrip("/") for origin in allow_origin or []], say)


def _serve_lines(agent: Spec, protocol: Protocol, seed: int | None) -> None:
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
    entry = spec.built_in
    if entry and "depth" in entry.options and not {"depth", "time"} & set(spec.options):
        host.new_agent = load_here(
            structs.replace(spec, options={**spec.options, "depth": max(1, min(depth, 60))})
        )
        host.new_game()
