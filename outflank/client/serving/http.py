"""An agent over HTTP, on Starlette and Uvicorn."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from outflank.client.serving.agent_process import AgentProcess, TooSlowError
from outflank.games.reversi import Position
from outflank.protocol import address
from outflank.support.errors import OutflankError

MOST_WAITING = 8
_MOST_CONNECTIONS = 128


class Service:
    """What the routes of every game share. One thread asks the agent, and further requests wait for it."""

    def __init__(self, thinker: AgentProcess, origins: Sequence[str], say: Callable[[str], None]) -> None:
        self.origins, self.say, self.worker = origins, say, ThreadPoolExecutor(1)
        self._thinker, self._requests = thinker, 0

    def routes(self) -> list[Route]:
        raise NotImplementedError

    def board_in(self, request: Request, form: str) -> str:
        """`form` says how a board is written."""
        # CORS only hides the answer, and another site's page could still keep the agent busy.
        origin = request.headers.get("origin")
        is_embedded = (
            request.headers.get("sec-fetch-site") == "cross-site"
            and request.headers.get("sec-fetch-dest") != "document"
        )
        is_allowed = "*" in self.origins or origin in self.origins
        if (origin or is_embedded) and not is_allowed:
            raise HTTPException(403, "this web origin is not allowed; see --allow-origin")
        if (board := request.query_params.get("board")) is None:
            raise HTTPException(400, f"board is missing: give {form}")
        return board

    async def ask(self, question: Literal["move", "analyze"], position: object) -> Any:
        if self._requests > MOST_WAITING:
            raise HTTPException(503, f"{MOST_WAITING} requests are already waiting", {"Retry-After": "1"})
        self._requests += 1
        try:
            return await asyncio.wrap_future(self.worker.submit(self._thinker.ask, question, position))
        except OutflankError as error:
            raise HTTPException(504 if isinstance(error, TooSlowError) else 500, str(error)) from None
        finally:
            self._requests -= 1


class ReversiService(Service):
    """`/move` answers with a square, and `/analyze` with the score of each move."""

    def routes(self) -> list[Route]:
        return [Route("/move", self.move), Route("/analyze", self.analyze)]

    async def move(self, request: Request) -> Response:
        position = self._position(request)
        if not position.legal_moves:
            return PlainTextResponse(_without_a_move(position))
        return PlainTextResponse(await self.ask("move", position))

    async def analyze(self, request: Request) -> Response:
        position = self._position(request)
        moves = [scored.to_dict() for scored in await self.ask("analyze", position)]
        best = moves[0]["move"] if moves else _without_a_move(position)
        return JSONResponse({"position": str(position), "best": best, "moves": moves})

    def _position(self, request: Request) -> Position:
        try:
            return Position.parse(
                self.board_in(request, "64 squares of X, O or -, then the side to move"), size=8
            )
        except ValueError as error:
            raise HTTPException(400, f"bad board: {error}") from None


def _without_a_move(position: Position) -> str:
    return "end" if position.is_over else "pass"


def serve(service: Service, listener: socket.socket) -> None:
    """Until Ctrl-C. On loopback it answers only requests that name this machine."""
    host, port, *_ = listener.getsockname()
    middleware = [Middleware(CORSMiddleware, allow_origins=service.origins, allow_methods=["GET", "POST"])]
    if address.is_loopback(host) and ":" not in host:  # or a site could point its own name at this machine
        middleware.append(Middleware(TrustedHostMiddleware, allowed_hosts=[host, "localhost"]))
    app = Starlette(routes=service.routes(), middleware=middleware)
    config = uvicorn.Config(
        app,
        log_level="warning",
        lifespan="off",
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    service.say(
        f"Serving at http://{address.join(host, port)}/move?board=... and /analyze?board=...; Ctrl-C stops it."
    )
    try:
        uvicorn.Server(config).run([listener])
    finally:
        service.worker.shutdown(wait=False, cancel_futures=True)
