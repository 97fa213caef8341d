"""What keeps other sites from using this one through a visitor's browser."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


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
        if self._hosts is not None and host_in(host) not in self._hosts:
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


def host_in(address: str) -> str:
    """Of `name`, `name:port` or a whole URL. It is empty if there is none."""
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""
