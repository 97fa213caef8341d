"""The site's members, their tokens and their uploads, which are also the queue for checking and entering."""

import hashlib
import io
import secrets
import shutil
import time
from collections.abc import Sequence
from typing import IO, Literal, TypeAlias

import msgspec

from outflank.games.finding import Finding
from outflank.store.damage import decoding
from outflank.store.database import Database
from outflank.support.errors import unknown

REVOKED = "its token was revoked before it entered"
KEPT_CONTENTS = 5
"""For each member, beside the last that entered."""

UploadState: TypeAlias = Literal["waiting", "passed", "entered", "failed"]


class Upload(msgspec.Struct):
    """One upload. It is `waiting` until its check ends, and `passed` from then until it has entered."""

    id: int
    member: str
    file_name: str
    received: float
    state: UploadState
    checks: list[Finding]
    entrant: str | None
    has_content: bool

    @property
    def is_pending(self) -> bool:
        return self.state in ("waiting", "passed")


class Uploads:
    """Adds to, reads and updates one event's uploads."""

    def __init__(self, database: Database, event: int) -> None:
        self._database, self._event = database, event

    def add(self, member: str, file_name: str, content: IO[bytes]) -> int:
        database, size = self._database, content.seek(0, io.SEEK_END)
        content.seek(0)
        with database.transaction():
            database.query(
                "INSERT INTO uploads (event, member, file_name, received, state, checks, content) "
                "VALUES (?, ?, ?, ?, 'waiting', '[]', zeroblob(?))",
                *(self._event, member, file_name, time.time(), size),
            )
            number = int(database.query("SELECT last_insert_rowid()")[0][0])
            with database.blob("uploads", "content", number, writing=True) as blob:
                shutil.copyfileobj(content, blob)
            playing = self.last_entered(member)
            old = [upload for upload in self.of(member)[KEPT_CONTENTS:] if upload != playing]
            dropped = [(upload.id,) for upload in old if upload.has_content and not upload.is_pending]
            database.write_many("UPDATE uploads SET content = NULL WHERE id = ?", dropped)
        return number

    def copy_content(self, number: int, target: IO[bytes]) -> None:
        database = self._database
        with database.transaction(writing=False), database.blob("uploads", "content", number) as blob:
            shutil.copyfileobj(blob, target)

    def update(
        self, number: int, state: UploadState, checks: Sequence[Finding], entrant: str | None = None
    ) -> None:
        """An upload that has entered or failed stays so, though its check may still be running."""
        self._database.write_many(
            "UPDATE uploads SET state = ?, checks = ?, entrant = ? "
            "WHERE id = ? AND event = ? AND state IN ('waiting', 'passed')",
            [(state, msgspec.json.encode(checks).decode(), entrant, number, self._event)],
        )

    def refuse(self, upload: Upload, why: str) -> None:
        self.update(upload.id, "failed", [*upload.checks, Finding("entry", False, why)])

    def last_entered(self, member: str) -> Upload | None:
        return next((upload for upload in self.of(member) if upload.state == "entered"), None)

    def find(self, number: int) -> Upload | None:
        return next(iter(self._where("id = ?", number)), None)

    def of(self, member: str) -> list[Upload]:
        """The newest first."""
        return self._where("member = ?", member)[::-1]

    def with_state(self, state: UploadState) -> list[Upload]:
        """The oldest first."""
        return self._where("state = ?", state)

    def _where(self, condition: str, value: object) -> list[Upload]:
        rows = self._database.query(
            "SELECT id, member, file_name, received, state, checks, entrant, typeof(content) = 'blob' "
            f"FROM uploads WHERE event = ? AND {condition} ORDER BY id",
            *(self._event, value),
        )
        with decoding(f"the uploads of event {self._event}"):
            fields = [(*row[:5], msgspec.json.decode(row[5]), row[6], bool(row[7])) for row in rows]
            named = [dict(zip(Upload.__struct_fields__, row, strict=True)) for row in fields]
            return msgspec.convert(named, list[Upload])


def refuse_pending(database: Database, member: str, why: str) -> None:
    """In every event."""
    for event in database.event_numbers():
        uploads = Uploads(database, event)
        for upload in uploads.of(member):
            if upload.is_pending:
                uploads.refuse(upload, why)


def last_event_with_uploads(database: Database) -> int | None:
    rows = database.query(
        "SELECT event FROM uploads JOIN events ON events.id = event ORDER BY uploads.id DESC LIMIT 1"
    )
    return rows[0][0] if rows else None


class Members:
    """Invites, recognises and revokes a database's members. Only a token's hash is stored."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def invite(self, name: str) -> str:
        """Returns a new token, which replaces the member's earlier one."""
        token = secrets.token_hex(24)
        with self._database.transaction():
            self._database.query(
                "INSERT INTO members VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET token_hash = ?2",
                *(name, _hashed(token)),
            )
        return token

    def revoke(self, name: str) -> None:
        if name not in self.all():
            raise unknown("member", name, self.all())
        with self._database.transaction():
            self._database.query("UPDATE members SET token_hash = NULL WHERE name = ?", name)
            refuse_pending(self._database, name, REVOKED)

    def all(self) -> dict[str, bool]:
        """Each name, and whether its token is valid."""
        rows = self._database.query("SELECT name, token_hash IS NOT NULL FROM members ORDER BY name")
        return {name: bool(is_valid) for name, is_valid in rows}

    def owner_of(self, token: str) -> str | None:
        rows = self._database.query("SELECT name FROM members WHERE token_hash = ?", _hashed(token))
        return rows[0][0] if rows else None


def _hashed(token: str) -> str:
    """A token has 192 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()
