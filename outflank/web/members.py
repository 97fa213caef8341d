"""The routes for members, each of which needs a token: uploading, and what only an upload's owner may see."""

import asyncio
import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from outflank.event.entrants import student_of
from outflank.ladder.uploads import limits
from outflank.ladder.uploads.event import why_barred
from outflank.ladder.uploads.standing_ladder import StandingLadder
from outflank.reports import agent_text
from outflank.reports.agent import AgentReports, Troubles
from outflank.store.event import EventGoneError, StoredEvent, event_with_key
from outflank.store.uploads import Members, Upload, Uploads
from outflank.support.files import portable_name
from outflank.web.pages import whole_number
from outflank.web.rendering import Renderer
from outflank.web.snapshots import Snapshots

_UPLOADS_LISTED = 20
_NAME_BYTES = 200
_SENDING_SECONDS = 300


class MemberRoutes:
    """Holds the standing ladder, and the members whose upload is just arriving.

    The token comes in a header and never in a cookie, so a browser does not add it to another site's request.
    """

    def __init__(self, snapshots: Snapshots, renderer: Renderer, ladder: StandingLadder) -> None:
        self._snapshots, self._renderer, self._ladder = snapshots, renderer, ladder
        self._sending: set[str] = set()

    def routes(self) -> list[Route]:
        return [
            Route("/submit", self._form),
            Route("/api/member", self._overview),
            Route("/api/member/evidence", self._evidence),
            Route("/api/uploads", self._receive, methods=["POST"]),
            Route("/api/uploads/{upload}", self._status),
            Route("/api/uploads/{upload}/source", self._source),
        ]

    def _form(self, request: Request) -> Response:
        return self._renderer.page("site_submit.html", limits=limits, ladder=self._ladder.event)

    @contextmanager
    def _signed_in(self, request: Request) -> Iterator[tuple[str, StoredEvent, Uploads]]:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        with self._snapshots.open() as database:
            member = Members(database).owner_of(token.strip()) if scheme.lower() == "bearer" else None
            if member is None:
                cause = (
                    "this token is wrong or was revoked; ask for a new one" if token else "it needs a token"
                )
                raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})
            try:
                event = event_with_key(database, self._ladder.key)
            except EventGoneError as error:
                raise HTTPException(410, str(error)) from None
            yield member, event, Uploads(database, event.id)

    def _overview(self, request: Request) -> Response:
        with self._signed_in(request) as (member, event, uploads):
            own, playing = uploads.of(member), uploads.last_entered(member)
            listed = [upload for at, upload in enumerate(own) if at < _UPLOADS_LISTED or upload == playing]
            overview = {
                "name": member,
                "event": self._ladder.event,
                "most_bytes": limits.MOST_BYTES,
                "must_wait": why_barred(event, member) or limits.why_not_now(uploads, member),
                "uploads": [self._described(upload, uploads) for upload in listed],
            }
        return JSONResponse(overview)

    def _described(self, upload: Upload, uploads: Uploads) -> dict[str, Any]:
        described: dict[str, Any] = msgspec.to_builtins(upload)
        if upload.state == "waiting" and upload.id == self._ladder.checking:
            described["state"] = "checking"
        elif upload.state == "waiting":
            described["ahead"] = sum(other.id < upload.id for other in uploads.with_state("waiting"))
        return described

    def _status(self, request: Request) -> Response:
        with self._signed_in(request) as (member, _, uploads):
            return JSONResponse(self._described(_own_upload(request, member, uploads), uploads))

    def _source(self, request: Request) -> Response:
        with self._signed_in(request) as (member, _, uploads), io.BytesIO() as content:
            if not (upload := _own_upload(request, member, uploads)).has_content:
                raise HTTPException(404, "only the files of your latest uploads are kept")
            uploads.copy_content(upload.id, content)
            return Response(content.getvalue(), media_type="application/octet-stream")

    def _evidence(self, request: Request) -> Response:
        """The tracebacks and the logs of the member's version that plays, and of their earlier ones."""
        with self._signed_in(request) as (member, event, _):
            reading = self._snapshots.of(event.id, event.key).latest(may_rest=True)
            if not (reading and (own := student_of(member, event.entrants()))):
                return JSONResponse(None)
            report = AgentReports(event, is_public=True, results=reading.value.results).of(own)
        earlier = [_troubles(version) for version in report.earlier]
        summary = {"headline": agent_text.headline(report), "notes": report.notes, "earlier": earlier}
        return JSONResponse(_troubles(report) | summary)

    async def _receive(self, request: Request) -> Response:
        """Every refusal that can come before the body is read does."""
        member = await run_in_threadpool(self._admit, request)
        file_name = _file_name(request)
        if int(request.headers.get("content-length", 0)) > limits.MOST_BYTES:
            raise HTTPException(413, limits.TOO_LARGE)
        if member in self._sending:
            raise HTTPException(429, "another upload of yours is still arriving")
        self._sending.add(member)
        try:
            with tempfile.TemporaryFile() as content:
                await _read_body(request, content)
                described = await run_in_threadpool(self._store, request, file_name, content)
        finally:
            self._sending.remove(member)
        self._ladder.wake()
        return JSONResponse(described, 202)

    def _admit(self, request: Request) -> str:
        with self._signed_in(request) as (member, event, uploads):
            _check_may_upload(event, uploads, member)
            return member

    def _store(self, request: Request, file_name: str, content: IO[bytes]) -> dict[str, Any]:
        with self._signed_in(request) as (member, event, uploads), event.database.transaction():
            event.check_present()
            _check_may_upload(event, uploads, member)  # the queue may have filled meanwhile
            upload = uploads.find(uploads.add(member, file_name, content))
            assert upload
            return self._described(upload, uploads)


def _troubles(version: Troubles) -> dict[str, Any]:
    forfeits = [
        {"heading": agent_text.forfeit_heading(cause), "details": agent_text.forfeit_details(cause, version)}
        for cause in version.forfeits
    ]
    return {"name": version.name, "forfeits": forfeits, "log": version.log}


def _check_may_upload(event: StoredEvent, uploads: Uploads, member: str) -> None:
    if why := why_barred(event, member):
        raise HTTPException(403, why)
    if why := limits.why_not_now(uploads, member):
        raise HTTPException(429, why)


def _own_upload(request: Request, member: str, uploads: Uploads) -> Upload:
    number = whole_number(request.path_params["upload"], "upload")
    if not (upload := uploads.find(number)) or upload.member != member:
        raise HTTPException(404, f"you have no upload {number}")
    return upload


def _file_name(request: Request) -> str:
    name = request.query_params.get("name", "")
    if not name or len(name.encode()) > _NAME_BYTES or not name.isprintable():
        raise HTTPException(
            400, f"an upload needs its file's name, of at most {_NAME_BYTES} bytes, as in ?name=bot.py"
        )
    return portable_name(name)


async def _read_body(request: Request, content: IO[bytes]) -> None:
    try:
        async with asyncio.timeout(_SENDING_SECONDS):
            async for chunk in request.stream():
                if content.tell() + len(chunk) > limits.MOST_BYTES:
                    raise HTTPException(413, limits.TOO_LARGE)
                content.write(chunk)
    except TimeoutError:
        raise HTTPException(408, f"an upload must arrive within {_SENDING_SECONDS // 60} minutes") from None
    except ClientDisconnect:
        raise HTTPException(400, "the upload was cut short") from None
    if not content.tell():
        raise HTTPException(400, "the file is empty")
