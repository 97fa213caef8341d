"""Opening a database file safely, and finding the events in it."""

import json
import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeAlias

import msgspec

from outflank.games.rules import Rules
from outflank.store.damage import DatabaseLostError, damaged
from outflank.store.rows import Opening
from outflank.support.errors import OutflankError
from outflank.support.text import listed
from outflank.version import __version__

DEFAULT_DATABASE = Path("outflank.db")
SCHEMA_VERSION = 2
APPLICATION_ID = int.from_bytes(b"OFLK")
TABLES_OF_AN_EVENT = (
    *(
        "forfeits",
        "games",
        "unfinished_moves",
        "pairings",
        "efforts",
        "incidents",
        "entrants",
        "files",
        "uploads",
    ),
)
_TABLES_OF_SCHEMA_1 = {
    *("events", "entrants", "pairings", "games", "forfeits", "efforts", "incidents", "files", "members"),
    *("uploads", "rules", "successors", "chance_moves", "largest_tiles", "exchanges"),
}
_CANNOT_WRITE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_LONGEST_WAIT_SECONDS = 120
# SQLite's own wait for a lock cannot be interrupted, so it is kept short and repeated.
_BUSY_SECONDS = 0.25

OnBusy: TypeAlias = Callable[[float], None]
"""Told how many seconds another program has held the file. It may raise to end the wait."""


class CannotOpenError(OutflankError):
    """SQLite could not open the file or its journal."""


def as_json(value: object) -> str:
    """In one form only, so that SQL can group by it."""
    return msgspec.json.encode(value).decode()


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _code_of(error: BaseException | None) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _header(path: Path) -> tuple[int, int] | None:
    """The application id and schema version, or None if the file is not SQLite's.

    Closing a descriptor of our own would drop every lock that this process holds on the file, so SQLite reads it.
    As `immutable`, it takes no lock and changes nothing, even if the file has a journal.
    """
    # SQLite takes a Windows server's name only as a part of the path.
    uri = re.sub("^file://(?!/)", "file:////", path.absolute().as_uri())
    try:
        with closing(sqlite3.connect(f"{uri}?immutable=1", uri=True)) as connection:
            connection.execute("PRAGMA writable_schema = ON")  # or a commit that is half done is an error
            (application,) = connection.execute("PRAGMA application_id").fetchone()
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            return application, version
    except sqlite3.Error as error:
        if _code_of(error) == sqlite3.SQLITE_NOTADB:
            return None
        cause = error if os.access(path, os.R_OK) else "Permission denied"
        raise OutflankError(f"cannot read {path}: {cause}") from None


def is_sqlite(path: Path) -> bool:
    # A pipe can be read only once, and SQLite takes a file of under two bytes for an empty database.
    return path.is_file() and path.stat().st_size > 1 and _header(path) is not None


def check_usable(path: Path) -> None:
    """Refuse a file that is not ours, before SQLite has a chance to change it."""
    if not path.exists():
        if not path.parent.is_dir():
            raise OutflankError(f"cannot create {path}: there is no folder {path.parent}")
        return
    if not path.is_file():
        raise OutflankError(f"{path} cannot be a database, because it is not a plain file")
    if not path.stat().st_size:
        return
    application, version = _header(path) or (None, 0)
    if application != APPLICATION_ID:
        raise OutflankError(f"{path} is not an Outflank database; it was left untouched")
    if version > SCHEMA_VERSION:
        raise OutflankError(
            f"{path} is from a newer Outflank (schema {version}, and this one reads up to {SCHEMA_VERSION}). "
            "It was left untouched; upgrade to open it"
        )


class Database:
    """One connection to a file of events.

    It uses SQLite's rollback journal: WAL fails on network file systems, and splits the data over files.
    """

    def __init__(self, path: Path, *, create: bool = False, on_busy: OnBusy | None = None) -> None:
        self.path, self._absolute_path = path, path.absolute()
        self.on_busy = on_busy or self._give_up_in_time
        if not (create or path.exists()):
            raise OutflankError(f"there is no database at {path}; name one with --db")
        check_usable(path)
        with self._errors():
            self._connection = _connect(self._absolute_path)
        self._opened, self._why_only_a_copy = path.stat(), ""
        try:
            self._prepare(may_create=create)
        except BaseException:
            self.close()
            raise

    def _prepare(self, *, may_create: bool) -> None:
        if not (version := self._schema_version()) and not may_create:
            raise OutflankError(f"{self.path} holds no events")
        try:
            if version < SCHEMA_VERSION:
                self._bring_the_schema_up_to_date()
        except OutflankError as error:
            if not (version and _code_of(error.__cause__) in _CANNOT_WRITE):
                raise
            self._go_on_with_a_copy(str(error.__cause__))
        self.query("PRAGMA foreign_keys = ON")

    def _go_on_with_a_copy(self, cause: str) -> None:
        """An older file that cannot be written is upgraded in a temporary copy, which serves for reading."""
        why = f"{self.path} is from an older Outflank and cannot be upgraded ({cause}); it was left as it was"
        original, self._connection = self._connection, _connect("")
        try:
            with closing(original), self._errors():
                original.backup(self._connection)
            self._bring_the_schema_up_to_date()
        except OutflankError:
            raise OutflankError(why) from None
        self._why_only_a_copy = why

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def _give_up_in_time(self, waited: float) -> None:
        if waited > _LONGEST_WAIT_SECONDS:
            raise OutflankError(
                f"another program has held {self.path} for {_LONGEST_WAIT_SECONDS} s; close it"
            )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if _code_of(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise DatabaseLostError(f"{self.path} is damaged, or was overwritten: {error}") from error
            if "malformed JSON" in str(error):
                raise damaged("a game's results", error) from error
            kind = CannotOpenError if _code_of(error) == sqlite3.SQLITE_CANTOPEN else OutflankError
            raise kind(f"cannot use the database {self.path}: {error}") from error

    def is_in_place(self) -> bool:
        try:
            return os.path.samestat(self._opened, self._absolute_path.stat())
        except FileNotFoundError:
            return False

    def replaced(self) -> DatabaseLostError:
        return DatabaseLostError(
            f"{self.path} was deleted, moved or replaced while it was in use, so nothing more can be stored. "
            "If you moved it or have a copy, go on with: outflank resume --db FILE. Otherwise its games are lost"
        )

    @contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[None]:
        """All or nothing; or, for reading, one consistent view. An inner one joins the outer."""
        if self._connection.in_transaction:
            yield
            return
        if writing and self._why_only_a_copy:
            raise OutflankError(self._why_only_a_copy)
        if writing and not self.is_in_place():
            raise self.replaced()
        # A writer waits here and not at its commit, where it would keep every new reader out meanwhile.
        self.query("BEGIN EXCLUSIVE" if writing else "BEGIN")
        with self._errors():
            try:
                yield
                self._connection.execute("COMMIT")
            finally:
                self._connection.rollback()

    def query(self, sql: str, *parameters: object) -> list[Any]:
        began = time.monotonic()
        with self._errors():
            while True:
                try:
                    return self._connection.execute(sql, parameters).fetchall()
                except sqlite3.OperationalError as error:
                    if _code_of(error) != sqlite3.SQLITE_BUSY:
                        raise
                self.on_busy(time.monotonic() - began)
                time.sleep(_BUSY_SECONDS / 2)  # lets other readers in

    def blob(self, table: str, column: str, row: int, *, writing: bool = False) -> sqlite3.Blob:
        """For use inside a transaction."""
        return self._connection.blobopen(table, column, row, readonly=not writing)

    def data_version(self) -> int:
        """It changes whenever another connection has written to the file."""
        return int(self.query("PRAGMA data_version")[0][0])

    def define_function(self, name: str, function: Callable[..., Any]) -> None:
        self._connection.create_function(name, -1, function, deterministic=True)

    def write_many(self, sql: str, rows: list[tuple[Any, ...]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    def _schema_version(self) -> int:
        """0 for an empty file."""
        return int(self.query("PRAGMA user_version")[0][0])

    def _tables(self) -> list[str]:
        rows = self.query("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        return [name for (name,) in rows]

    def _bring_the_schema_up_to_date(self) -> None:
        """In one transaction, so that a kill or a full disk leaves the file as it was."""
        with self.transaction():
            if (version := self._schema_version()) == SCHEMA_VERSION:  # another program was quicker
                return
            for table in set(self._tables()) & _TABLES_OF_SCHEMA_1:
                self.query(f"ALTER TABLE {table} RENAME TO old_{table}")
            self._run_script("schema.sql")
            if version == 1:
                self.define_function("by_seat", lambda seats, *values: as_json(values[:seats]))
                self._run_script("from_schema_1.sql")
                for table in _TABLES_OF_SCHEMA_1:
                    self.query(f"DROP TABLE old_{table}")
            self.query(f"PRAGMA application_id = {APPLICATION_ID}")
            self.query(f"PRAGMA user_version = {SCHEMA_VERSION}")
        if version:
            with suppress(OutflankError):  # without room for this, later games take the old tables' space
                self.query("VACUUM")

    def _run_script(self, name: str) -> None:
        """One statement at a time, because executescript would commit the transaction."""
        statement = ""
        for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                self.query(statement)
                statement = ""

    def add_event(self, key: str, settings: dict[str, Any], openings: list[Opening], rules: Rules) -> int:
        created = datetime.now(UTC).isoformat(timespec="seconds")
        with self.transaction():
            self.query(
                f"INSERT INTO events VALUES (NULL{', ?' * 10}, NULL)",
                *(key, created, __version__, str(rules.spec), rules.spec.source, *rules.traits),
                *(json.dumps(settings), json.dumps(openings)),
            )
            return int(self.query("SELECT last_insert_rowid()")[0][0])

    def has_event_with_key(self, key: str) -> bool:
        """False too if the file has been overwritten with an empty one."""
        return bool(self._schema_version() and self.query("SELECT 1 FROM events WHERE key = ?", key))

    def event_numbers(self) -> list[int]:
        return [row[0] for row in self.query("SELECT id FROM events ORDER BY id")]

    def event_keys(self) -> dict[int, str]:
        return dict(self.query("SELECT id, key FROM events ORDER BY id"))

    def delete_event(self, event: int) -> None:
        """The file shrinks, and keeps no trace of it."""
        # With the check, each entrant that is deleted would have all the pairings of the file searched.
        self.query("PRAGMA foreign_keys = OFF")
        with self.transaction():
            for table in TABLES_OF_AN_EVENT:
                self.query(f"DELETE FROM {table} WHERE event = ?", event)
            self.query("DELETE FROM events WHERE id = ?", event)
        self.query("PRAGMA foreign_keys = ON")
        self.query("VACUUM")

    def find_event(self, event: int | None) -> int:
        """`event` if the file has it; the newest for None."""
        events = self.event_numbers()
        if not events:
            raise OutflankError(f"{self.path} holds no events")
        if event is not None and event not in events:
            has_gaps = len(events) <= events[-1] - events[0]
            known = listed(events, 20) if has_gaps else f"{events[0]} to {events[-1]}"
            raise OutflankError(f"{self.path} has no event {event}; its events are {known}")
        return events[-1] if event is None else event
