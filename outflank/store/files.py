"""The files that an event keeps, by content. They pass in pieces, so a large one takes little memory."""

import shutil
from pathlib import Path

from outflank.store.damage import damaged
from outflank.store.database import Database
from outflank.support.files import digest_of


class Files:
    """Adds to and reads one event's files. Get it as `StoredEvent.files`."""

    def __init__(self, database: Database, event: int) -> None:
        self._database, self._event = database, event

    def _row(self, digest: str) -> int | None:
        rows = self._database.query(
            "SELECT rowid FROM files WHERE event = ? AND digest = ?", self._event, digest
        )
        return rows[0][0] if rows else None

    def add(self, digest: str, path: Path) -> None:
        database = self._database
        with database.transaction():
            if self._row(digest) is not None:
                return
            database.query(
                "INSERT INTO files VALUES (?, ?, zeroblob(?))", self._event, digest, path.stat().st_size
            )
            ((row,),) = database.query("SELECT last_insert_rowid()")
            with path.open("rb") as file, database.blob("files", "content", row, writing=True) as blob:
                shutil.copyfileobj(file, blob)

    def copy_to(self, digest: str, path: Path) -> None:
        what = f"the submissions of event {self._event}"
        with self._database.transaction(writing=False):
            if (row := self._row(digest)) is None:
                raise damaged(what, "one of their files is missing")
            with self._database.blob("files", "content", row) as blob, path.open("wb") as file:
                shutil.copyfileobj(blob, file)
        if digest_of(path) != digest:
            raise damaged(what, "one of their files is not the one that was stored")
