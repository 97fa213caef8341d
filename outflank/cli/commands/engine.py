"""Over GTP or the NBoard protocol on standard input and output, or over HTTP: GET /move?board=... and
/analyze?board=..., where the board is 64 squares of X, O or -, then the side to move. An agent of Go is
served over GTP only, and one of 2048 over HTTP only, where the board is 16 ranks."""

import os
import sys
from contextlib import closing
from enum import StrEnum
from functools import partial
from typing import Annotated

from msgspec import structs
from typer import Option

from outflank.agents.spec import Spec, parse_one
from outflank.cli.game_tools import tools_for
from outflank.cli.loading import load_here
from outflank.cli.options import OneSpec, RulesOption, number_option
from outflank.cli.output import say
from outflank.client.serving.gtp import GtpSession
from outflank.client.serving.host import Host
from outflank.client.serving.nboard import NBoardSession
from outflank.execution.processes.launcher import compile_kernels
from outflank.games.registry import open_rules
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES
from outflank.protocol.address import DEFAULT_HOST, listen
from outflank.support.errors import OutflankError, require
from outflank.support.streams import reserve_stdout


class Protocol(StrEnum):
    """What `--protocol` may name."""

    GTP = "gtp"
    NBOARD = "nboard"
    HTTP = "http"


def run(
    spec: OneSpec,
    rules: RulesOption = None,
    protocol: Annotated[
        Protocol | None, Option(help="What the other program speaks. [gtp; 2048: http]")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For the agent's turn.rng.")] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help="For http. [8577; 2048: 8080]")
    ] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="For http.")] = DEFAULT_HOST,
    move_time: Annotated[float, number_option(0.01, 3600, "For http: the most seconds for a request.")] = 1,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="For http: a web origin whose pages may call it.")
    ] = None,
) -> None:
    agent, game_rules = parse_one(spec), open_rules(rules)
    tools = tools_for(game := game_rules.kind)
    if not tools.protocols:
        raise OutflankError("engine works only for Reversi on 8x8, Go and 2048")
    protocol = protocol or Protocol(tools.protocols[0])
    if protocol not in tools.protocols:
        raise OutflankError(f"{game} is served with --protocol {tools.protocols[0]}, and not with {protocol}")
    if protocol is not Protocol.HTTP:
        _serve_lines(agent, game_rules, protocol, seed)
        return
    require("web", "--protocol http")
    from outflank.client.serving import agent_process, http

    answerer, service = tools.http_service()
    origins = [_origin_of(address) for address in allow_origin or []]
    with listen(host, tools.http_port if port is None else port) as listener:
        compile_kernels([agent], game, say, answerer.kernels)
        new_answerer = partial(answerer, seconds=move_time)
        with closing(agent_process.AgentProcess(agent, game, new_answerer, move_time, seed)) as thinking:
            http.serve(service(thinking, origins, say), listener)


def _origin_of(address: str) -> str:
    """People paste a page's whole address, and a browser sends only its scheme, host and port."""
    return "/".join(address.split("/")[:3]).rstrip("/")


def _serve_lines(agent: Spec, rules: Rules, protocol: Protocol, seed: int | None) -> None:
    # An agent that prints or reads must not reach the protocol.
    replies, requests = reserve_stdout(), os.fdopen(os.dup(0), encoding="utf-8-sig", errors="replace")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    host = Host(agent.name, load_here(agent, rules), seed)
    session = (
        GtpSession(host, tools_for(rules.kind).gtp_board(rules))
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
    entry = spec.built_in(DEFAULT_RULES)
    if entry and "depth" in entry.options and not {"depth", "time"} & set(spec.options):
        host.new_agent = load_here(
            structs.replace(spec, options={**spec.options, "depth": max(1, min(depth, 60))})
        )
        host.new_game()
