"""Reading text as people save it, and writing files that are whole or absent."""

import codecs
import fcntl
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from outflank.errors import OutflankError

DATA = Path(__file__).parent / "data"

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_latin(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error("outflank.latin", _as_windows_latin)


def _encoding_of(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 4 and head[0] and head[2] and not head[1] and not head[3]:
        return "utf-16-le"
    if len(head) >= 4 and head[1] and head[3] and not head[0] and not head[2]:
        return "utf-16-be"
    return "utf-8-sig"


@contextmanager
def open_binary(path: Path) -> Iterator[io.BufferedReader]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise OutflankError(f"cannot read {path}: {error.strerror}") from error
    with stream:
        yield stream


def as_text(stream: io.BufferedReader) -> TextIO:
    """Decode UTF-8, UTF-16 or UTF-32 with any line ending. Bytes that fit none are read as Latin-1."""
    return io.TextIOWrapper(stream, encoding=_encoding_of(stream.peek(4)), errors="outflank.latin")


def read_text(path: Path) -> str:
    with open_binary(path) as stream:
        return as_text(stream).read()


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # most commands read none

    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OutflankError(f"{path} is not valid TOML: {error}") from None


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block succeeds."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            with path.open("wb") as stream:
                yield stream
            return
        try:
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OutflankError(f"cannot write {path}: {error.strerror}") from error


def write_text(path: Path, text: str, mode: int = 0o666) -> None:
    with replacing(path, mode) as stream:
        stream.write(text.encode())


def check_distinct(output: Path, *inputs: Path) -> None:
    for path in inputs:
        if output.is_file() and path.exists() and output.samefile(path):
            raise OutflankError(
                f"{output} is being read, so it cannot be the output too; choose another name"
            )


def check_writable(path: Path) -> None:
    """For a long job, which should fail at its start and not at its end."""
    if path.is_dir():
        raise OutflankError(f"cannot write {path}: it is a folder")
    if not os.access(path.parent, os.W_OK):
        raise OutflankError(f"cannot write {path}: the folder {path.parent} is missing or read-only")


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """The system frees the lock if its holder is killed. Without `wait`, a held one raises BlockingIOError."""
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
