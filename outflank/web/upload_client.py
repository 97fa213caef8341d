"""Uploading to a site from the command line. It needs no extra."""

import http.client
import io
import json
import time
import urllib.error
import urllib.request
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec

from outflank.event.submissions.unpacking import SubmissionError, Unpacker
from outflank.games.finding import Finding
from outflank.ladder.uploads import limits
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary
from outflank.support.text import listed, plain

Answer = TypeVar("Answer")

_POLL_SECONDS, _SILENCE_SECONDS = 0.5, 60
_RESTART_SECONDS = 120
"""How long the site may be away while an upload waits."""


class Member(msgspec.Struct):
    """Whom a token belongs to, and why they cannot upload just now."""

    name: str
    must_wait: str | None


class UploadStatus(msgspec.Struct):
    """An upload as the site tells of it. `ahead` counts the uploads before it in the queue."""

    id: int
    state: str
    checks: list[Finding]
    entrant: str | None
    ahead: int = 0


class UnreachableError(OutflankError):
    """The site did not answer, and may do so later."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The token is for the given address alone."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class UploadClient:
    """Holds a site's address and a member's token. `status` is what the site last said of the upload."""

    def __init__(self, url: str, token: str) -> None:
        try:
            parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or "@" in parts.netloc:
            raise OutflankError("--to takes the site's address, as in https://ladder.example.org")
        if not (token := token.strip()).isascii() or not token.isprintable() or not token:
            raise OutflankError("that is not a token; give the last word that `outflank invite` printed")
        # People paste the address of whichever page they have open.
        self.url, self._token = f"{parts.scheme}://{parts.netloc}", token
        self.is_in_the_clear = parts.scheme == "http" and parts.hostname not in (
            "localhost",
            "127.0.0.1",
            "::1",
        )

    def member(self) -> Member:
        return self._ask("/api/member", Member)

    def upload(self, file_name: str, content: bytes) -> None:
        self.status = self._ask(f"/api/uploads?{urlencode({'name': file_name})}", UploadStatus, content)

    def findings(self, say: Callable[[str], None]) -> Iterator[Finding]:
        """Each as it comes, until the upload has entered or failed."""
        shown, heard, ahead = 0, time.monotonic(), 0
        while True:
            yield from self.status.checks[shown:]
            shown = max(shown, len(self.status.checks))
            if self.status.state in ("entered", "failed"):
                return
            if self.status.ahead != ahead and (ahead := self.status.ahead):
                say(f"Uploads before it in the queue: {ahead}.")
            time.sleep(_POLL_SECONDS)
            try:
                self.status, heard = (
                    self._ask(f"/api/uploads/{self.status.id}", UploadStatus),
                    time.monotonic(),
                )
            except UnreachableError as error:
                if time.monotonic() - heard > _RESTART_SECONDS:
                    raise OutflankError(
                        f"{error}. The upload is kept; see its result at {self.url}/submit"
                    ) from None

    def _ask(self, path: str, kind: type[Answer], content: bytes | None = None) -> Answer:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/octet-stream"}
        request = urllib.request.Request(self.url + path, content, headers)
        try:
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=_SILENCE_SECONDS) as answer:
                return msgspec.json.decode(answer.read(), type=kind)
        except urllib.error.HTTPError as error:
            raise self._refusal(error) from None
        except (OSError, http.client.HTTPException) as error:
            raise UnreachableError(f"cannot reach {self.url}: {getattr(error, 'reason', error)}") from None
        except msgspec.DecodeError:
            raise OutflankError(f"{self.url} does not answer as an Outflank site does") from None

    def _refusal(self, error: urllib.error.HTTPError) -> OutflankError:
        if moved := error.headers.get("location"):
            return OutflankError(f"{self.url} leads on to {moved}; if that is the site, give it to --to")
        try:
            cause = json.load(error)["error"]
        except (ValueError, KeyError, TypeError, OSError):
            cause = f"{self.url} answered {error.code} {error.reason}"
        return (UnreachableError if error.code in (502, 503, 504) else OutflankError)(cause)


def packed(path: Path, say: Callable[[str], None]) -> tuple[str, bytes]:
    """A file's name and content. A folder is zipped, without what systems and tools leave in it."""
    if path.is_dir():
        name, content = "submission.zip", _zipped(path, say)
    else:
        with open_binary(path) as stream:
            name, content = plain(path.name), stream.read(limits.MOST_BYTES + 1)
    if len(content) > limits.MOST_BYTES:
        raise OutflankError(f"{path} is too large: {limits.TOO_LARGE}")
    return name, content


def _zipped(folder: Path, say: Callable[[str], None]) -> bytes:
    unpacker, content = Unpacker(limits.UNPACKED), io.BytesIO()
    with TemporaryDirectory() as copy, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        try:
            unpacker.copy(folder, Path(copy))
        except SubmissionError as error:
            raise OutflankError(f"{folder} cannot be uploaded: {error}") from None
        for file in sorted(filter(Path.is_file, Path(copy).rglob("*"))):
            archive.write(file, plain(file.relative_to(copy).as_posix()))
    if unpacker.passed_over:
        say(f"Note: links are left out: {listed(unpacker.passed_over)}.")
    return content.getvalue()
