"""Opening files with clear errors, and writing ones that are whole or absent."""

import errno
import hashlib
import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from outflank.support.errors import MachineError, OutflankError

DATA = Path(__file__).parents[1] / "data"
_ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)


@contextmanager
def open_binary(path: Path) -> Iterator[io.BufferedReader]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise OutflankError(f"cannot read {path}: {error.strerror}") from error
    with stream:
        yield stream


def portable_name(name: str) -> str:
    """A file name that Windows allows too, and that leads to no other folder or device."""
    name = re.sub(r'[<>:"/\\|?*\0-\x1f]|[. ]$', "_", name)
    return f"_{name}" if _DEVICE_NAME.match(name) else name


def without_archive_suffix(name: str) -> str:
    return _ARCHIVE_SUFFIX.sub("", name)


def local_path(parts: Iterable[str]) -> Path:
    """For names that come from another machine, as in an archive."""
    return Path(*(map(portable_name, parts) if sys.platform == "win32" else parts))


def digest_of(path: Path) -> str:
    with open_binary(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def remove_tree(root: Path) -> None:
    """Also what someone's program has made read-only, which on Windows protects a file too."""
    for folder, inner, files in os.walk(root):
        for path in (Path(folder, name) for name in (inner + files if sys.platform == "win32" else inner)):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(root, ignore_errors=True)


@contextmanager
def replacing(path: Path, mode: int = 0o666, *, sync: bool = True) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block succeeds. A temporary file needs no `sync`."""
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
                if sync:
                    os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OutflankError(f"cannot write {path}: {error.strerror}") from error


def write_text(path: Path, text: str, mode: int = 0o666, *, sync: bool = True) -> None:
    with replacing(path, mode, sync=sync) as stream:
        stream.write(text.encode())


def disk_failure(cause: object) -> MachineError:
    return MachineError(
        f"the temporary folder {tempfile.gettempdir()} is full or cannot be written to: {cause}. No agent is "
        "charged with this. Make room there, or name another folder in TMPDIR"
    )


@contextmanager
def writing_temporary_files() -> Iterator[None]:
    """Names the disk as the cause, where a bare error would name a file that the user has never seen."""
    try:
        yield
    except (OSError, OutflankError) as error:
        cause = error if isinstance(error, OSError) else error.__cause__
        if isinstance(cause, OSError) and cause.errno in (
            errno.ENOSPC,
            errno.EDQUOT,
            errno.EFBIG,
            errno.EROFS,
        ):
            raise disk_failure(cause.strerror) from None
        raise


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
    from filelock import FileLock, Timeout  # slow to import, and an agent's process seldom needs it

    lock = FileLock(path, blocking=wait)
    try:
        lock.acquire()
    except Timeout:
        raise BlockingIOError from None
    try:
        yield
    finally:
        lock.release()
