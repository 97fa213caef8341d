"""Putting the site together, and serving it."""

import socket
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from outflank.ladder.uploads.standing_ladder import StandingLadder
from outflank.protocol import address
from outflank.reports.page import TEMPLATES
from outflank.store.damage import DatabaseLostError
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.web.live import MOST_VIEWERS, Live
from outflank.web.members import MemberRoutes
from outflank.web.pages import Pages
from outflank.web.rendering import Renderer
from outflank.web.snapshots import BusyError, Snapshots

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
# Windows takes a file's type from its registry, where other programs may have changed it.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STATIC = {
    file.name: file
    for folder in (TEMPLATES, Path(__file__).with_name("static"))
    for file in folder.iterdir()
    if file.suffix in _TYPES
}
_MOST_CONNECTIONS = 4 * MOST_VIEWERS
# A viewer that has stalled holds little of the system's memory, and loses its place after a minute.
_SOCKET_OPTIONS = {"TCP_NOTSENT_LOWAT": 32 << 10, "TCP_USER_TIMEOUT": 60_000}


class Site:
    """Holds the parts of the site for one database. `ladder` is None for a site without uploads."""

    def __init__(self, path: Path, ladder: StandingLadder | None, say: Callable[[str], None]) -> None:
        self._path, self._ladder, self._say = path, ladder, say
        self._last_error = ""
        self._snapshots, self._live = Snapshots(path), Live(path)
        self._renderer = Renderer(takes_uploads=ladder is not None)
        self._pages = Pages(self._snapshots, self._live, self._renderer, ladder.key if ladder else None)

    def serve(self, listener: socket.socket, domains: Sequence[str]) -> None:
        """Until Ctrl-C. `domains` are the names under which a proxy offers it."""
        host, port, *_ = listener.getsockname()
        for name, value in _SOCKET_OPTIONS.items():
            with suppress(AttributeError, OSError):  # not every system has them
                listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
        system.most_open_files(2 * _MOST_CONNECTIONS)
        with suppress(OutflankError):  # a damaged event's pages say so
            self._pages.warm_up()
        hosts = {host, "localhost", *map(_host_in, domains)} if address.is_loopback(host) else None
        app = Starlette(
            routes=[*self._pages.routes(), *self._upload_routes(), Route("/static/{name}", _static)],
            middleware=[Middleware(Guard, hosts=hosts)],
            exception_handlers={HTTPException: self._refuse, OutflankError: self._refuse},
        )
        config = uvicorn.Config(
            app,
            log_level="error",
            lifespan="off",
            ws="none",
            server_header=False,
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        self._say(f"Serving {self._path} at http://{address.join(host, port)}/ until Ctrl-C.")
        _Server(config, self._live, self._ladder).run([listener])

    def _upload_routes(self) -> list[Route]:
        if self._ladder:
            return MemberRoutes(self._snapshots, self._renderer, self._ladder).routes()
        paths = ("/submit", "/api/member", "/api/uploads")
        return [Route(path, _no_uploads, methods=["GET", "POST"]) for path in paths]

    def _public_cause(self, error: Exception) -> str:
        """An error's own words can hold paths and stored values, so they go to the terminal, once."""
        if isinstance(error, BusyError):
            return str(error)
        if str(error) != self._last_error:
            self._last_error = str(error)
            self._say(f"Warning: {error}")
        what = "the database is damaged" if isinstance(error, DatabaseLostError) else "this cannot be shown"
        return f"{what}; the terminal that runs the site has the details"

    def _refuse(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status, text, headers = error.status_code, error.detail, error.headers
        else:
            status, text, headers = (
                503 if isinstance(error, BusyError) else 500,
                self._public_cause(error),
                None,
            )
        if request.url.path.startswith("/api/"):
            return JSONResponse({"error": text}, status, headers)
        return self._renderer.page("refusal.html", status, text=text, may_pass=status in (404, 503))


async def _static(request: Request) -> Response:
    if not (file := _STATIC.get(request.path_params["name"])):
        raise HTTPException(404)
    return FileResponse(file, media_type=_TYPES[file.suffix])


async def _no_uploads(request: Request) -> Response:
    raise HTTPException(403, "this site takes no uploads, because it was started without --uploads")


class _Server(uvicorn.Server):
    """Starts and stops the background work with the server. Uvicorn's own hooks run only after all streams end."""

    def __init__(self, config: uvicorn.Config, live: Live, ladder: StandingLadder | None) -> None:
        super().__init__(config)
        self._live, self._ladder = live, ladder

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._live.start()
        if self._ladder:
            self._ladder.start()
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._live.close()
        await super().shutdown(sockets)
        if self._ladder:
            await run_in_threadpool(self._ladder.stop)


class Guard:
    """Middleware that refuses other hosts' names and other sites' uploads, and adds the protective headers.

    `hosts` are the names that it answers to, or None for any.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-store" if "authorization" in headers else "no-cache"
                sent = MutableHeaders(scope=message)
                sent.update(_HEADERS | {"Cache-Control": caching})
                if "location" in sent:  # behind a proxy, only the browser knows the scheme and the port
                    sent["location"] = urlsplit(sent["location"])._replace(scheme="", netloc="").geturl()
            await send(message)

        refusal = self._refusal(scope["method"], headers)
        answer = JSONResponse({"error": refusal}, 403) if refusal else self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, method: str, headers: Headers) -> str | None:
        host = headers.get("host", "")
        # Any site can point a name of its own at this machine, and would then pass for this site.
        if self._hosts is not None and _host_in(host) not in self._hosts:
            return (
                "this site does not answer to that name; if it is behind a proxy, give `serve` --domain NAME"
            )
        if method in ("GET", "HEAD"):
            return None
        if "sec-fetch-site" in headers:
            is_own = headers["sec-fetch-site"] in ("same-origin", "none")
        else:  # a program, or a browser without TLS
            is_own = "origin" not in headers or headers["origin"].partition("://")[2] == host
        return None if is_own else "another site cannot upload here"


def _host_in(address: str) -> str:
    """Of `name`, `name:port` or a whole URL. It is empty if there is none."""
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""
