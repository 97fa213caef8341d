"""Opening a database file safely, and finding the events in it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from outflank.errors import OutflankError
from outflank.files import open_binary
from outflank.protocol.messages import GAME
from outflank.store.rows import Opening
from outflank.version import __version__

DEFAULT_DATABASE = Path("outflank.db")
SCHEMA_VERSION = 1
APPLICATION_ID = int.from_bytes(b"OFLK")
_BUSY_SECONDS = 120
_SQLITE = b"SQLite format 3\0"


def is_sqlite(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with open_binary(path) as stream:
        return stream.read(len(_SQLITE)) == _SQLITE


def check_usable(path: Path) -> None:
    """Refuse a file that is not ours. SQLite may change one that it merely opens, so read the bytes ourselves."""
    if not path.exists():
        if not path.parent.is_dir():
            raise OutflankError(f"cannot create {path}: there is no folder {path.parent}")
        return
    with open_binary(path) as stream:
        header = stream.read(100)
    if not header:
        return
    if not header.startswith(_SQLITE) or int.from_bytes(header[68:72]) != APPLICATION_ID:
        raise OutflankError(f"{path} is not an Outflank database; it was left untouched")
    if (version := int.from_bytes(header[60:64])) > SCHEMA_VERSION:
        raise OutflankError(
            f"{path} is from a newer Outflank (schema {version}, and this one reads up to {SCHEMA_VERSION}). "
            "It was left untouched; upgrade to open it"
        )


class Database:
    """Uses SQLite's rollback journal: WAL fails on network file systems, and splits the data over files."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        if not (create or path.exists()):
            raise OutflankError(f"there is no database at {path}; name one with --db")
        check_usable(path)
        with self._errors():
            self._connection = sqlite3.connect(
                path.absolute(), timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA foreign_keys = ON")
        if not self._has_schema():
            if not create:
                self.close()
                raise OutflankError(f"{path} holds no events")
            self._create_schema()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise OutflankError(f"cannot use the database {self.path}: {error}") from error

    @contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[None]:
        """All or nothing; or, for reading, one consistent view. An inner one joins the outer."""
        if self._connection.in_transaction:
            yield
            return
        with self._errors():
            self._connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            try:
                yield
                self._connection.execute("COMMIT")
            finally:
                self._connection.rollback()

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._errors():
            return self._connection.execute(sql, parameters).fetchall()

    def write_many(self, sql: str, rows: list[tuple[Any, ...]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    def _has_schema(self) -> bool:
        return bool(self.query("PRAGMA user_version")[0][0])

    def _create_schema(self) -> None:
        statement = ""
        with self.transaction():
            if self._has_schema():  # another runner was quicker
                return
            # One by one, because executescript would commit the transaction.
            for line in Path(__file__).with_name("schema.sql").read_text().splitlines(keepends=True):
                statement += line
                if sqlite3.complete_statement(statement):
                    self.query(statement)
                    statement = ""
            self.query(f"PRAGMA application_id = {APPLICATION_ID}")
            self.query(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def add_event(self, key: str, settings: dict[str, Any], openings: list[Opening]) -> int:
        created = datetime.now(UTC).isoformat(timespec="seconds")
        with self.transaction():
            self.query(
                "INSERT INTO events (game, key, created, version, settings, openings) VALUES (?, ?, ?, ?, ?, ?)",
                *(GAME, key, created, __version__, json.dumps(settings), json.dumps(openings)),
            )
            return int(self.query("SELECT last_insert_rowid()")[0][0])

    def find_event(self, event: int | None) -> int:
        """`event` if the file has it; the newest for None."""
        events: list[int] = [
            row[0] for row in self.query("SELECT id FROM events WHERE game = ? ORDER BY id", GAME)
        ]
        if not events:
            raise OutflankError(f"{self.path} holds no events")
        if event is not None and event not in events:
            raise OutflankError(
                f"{self.path} has no event {event}; its events are {events[0]} to {events[-1]}"
            )
        return events[-1] if event is None else event
