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

from outflank.event.entrants import latest_submissions
from outflank.ladder.uploads import limits
from outflank.ladder.uploads.standing_ladder import StandingLadder
from outflank.reports import agent_text
from outflank.reports.agent import AgentReports
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.members import Members
from outflank.store.uploads import Upload, Uploads
from outflank.support.files import portable_name
from outflank.web.page_contents import whole_number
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
    def _signed_in(self, request: Request) -> Iterator[tuple[str, Database, Uploads]]:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        with self._snapshots.open() as database:
            member = Members(database).owner_of(token.strip()) if scheme.lower() == "bearer" else None
            if member is None:
                cause = (
                    "this token is wrong or was revoked; ask for a new one" if token else "it needs a token"
                )
                raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})
            yield member, database, Uploads(database, self._ladder.event)

    def _overview(self, request: Request) -> Response:
        with self._signed_in(request) as (member, _, uploads):
            overview = {
                "name": member,
                "event": self._ladder.event,
                "most_bytes": limits.MOST_BYTES,
                "must_wait": limits.why_not_now(uploads, member),
                "uploads": [self._described(own, uploads) for own in uploads.of(member)[:_UPLOADS_LISTED]],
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
        """The tracebacks and the log of the member's version that plays."""
        with self._signed_in(request) as (member, database, _):
            event = StoredEvent(database, self._ladder.event)
            if not (reading := self._snapshots.of(event.id, event.key).latest(may_rest=True)):
                return JSONResponse(None)
            latest = latest_submissions(reading.value.entrants)
            own = [number for number, submission in latest.items() if submission.student == member]
            if len(own) != 1:  # namesakes from a class's archive are other people
                return JSONResponse(None)
            reports = AgentReports(event, reading.value.results)
            report = reports.of(reports.entrants[own[0]])
        forfeits = [
            {
                "heading": agent_text.forfeit_heading(cause),
                "details": agent_text.forfeit_details(cause, report),
            }
            for cause in report.forfeits
        ]
        headline = agent_text.headline(report)
        return JSONResponse(
            {"name": report.name, "headline": headline, "forfeits": forfeits, "log": report.log}
        )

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
        with self._signed_in(request) as (member, _, uploads):
            _check_may_upload(uploads, member)
            return member

    def _store(self, request: Request, file_name: str, content: IO[bytes]) -> dict[str, Any]:
        with self._signed_in(request) as (member, database, uploads), database.transaction():
            _check_may_upload(uploads, member)  # the queue may have filled meanwhile
            upload = uploads.find(uploads.add(member, file_name, content))
            assert upload
            return self._described(upload, uploads)


def _check_may_upload(uploads: Uploads, member: str) -> None:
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
