"""Turning a template into an answer, once for all who ask for the same page."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from outflank.reports.page import templates
from outflank.version import __version__

_KEPT_BYTES = 24 << 20


class Renderer:
    """Holds the templates, and the pages that were last asked for."""

    def __init__(self, *, takes_uploads: bool) -> None:
        self._templates = templates(Path(__file__).with_name("templates"))
        self._templates.globals |= {"takes_uploads": takes_uploads, "version": __version__}
        self._templates.filters["utc"] = lambda time: (
            f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC"
        )
        # Otherwise a crowd's first requests would each compile them, and hold up the live boards.
        for name in self._templates.list_templates(["html"]):
            self._templates.get_template(name)
        self._kept: dict[Hashable, tuple[bytes, str]] = {}
        self._lock = threading.Lock()

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        return HTMLResponse(self._templates.get_template(template).render(values), status)

    def kept_page(
        self, request: Request, version: Hashable, template: str, values: Callable[[], dict[str, Any]]
    ) -> Response:
        """`version` must change whenever the page at this address does."""
        key = request.url.path, request.url.query, version
        if not (found := self._kept.get(key)):
            body = self._templates.get_template(template).render(values()).encode()
            found = body, f'"{hashlib.sha256(body).hexdigest()[:32]}"'
        self._keep(key, found)
        body, tag = found
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers={"ETag": tag})
        return HTMLResponse(body, headers={"ETag": tag})

    def _keep(self, key: Hashable, page: tuple[bytes, str]) -> None:
        with self._lock:
            is_new = self._kept.pop(key, None) is None
            self._kept[key] = page
            excess = sum(len(body) for body, _ in self._kept.values()) - _KEPT_BYTES if is_new else 0
            while excess > 0:
                excess -= len(self._kept.pop(next(iter(self._kept)))[0])
