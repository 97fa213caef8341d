"""Copying a submission's files out of folders and archives, within limits and never to outside its own folder."""

import errno
import io
import os
import re
import stat
import tarfile
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from lzma import LZMAError
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

from outflank.support import bounded_tar
from outflank.support.errors import MachineError, OutflankError
from outflank.support.files import local_path, without_archive_suffix
from outflank.support.text import shorten

_CLUTTER_FOLDERS = {
    "__MACOSX",
    "__pycache__",
    "node_modules",
    "site-packages",
    "venv",
    "CMakeFiles",
    "outflank-logs",
}
_CLUTTER_FILES = {".DS_Store", "Thumbs.db", "desktop.ini", "outflank.db"}
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, LZMAError, zlib.error, EOFError, ValueError, RuntimeError)
_FAULTS_OF_THE_MACHINE = (
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EFBIG,
    errno.EROFS,
    errno.EIO,
    errno.EMFILE,
    errno.ENFILE,
    errno.ENOMEM,
)
_FAULTS_OF_A_NAME = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ)
_NAME_BYTES = 255
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_CHUNK_BYTES = 1 << 20
MOST_DEPTH = 32

_Member: TypeAlias = tuple[str, int, float, IO[bytes] | None]
"""Its name, size, Unix time and content. A folder or a link has no content."""


class Limits(NamedTuple):
    """The most that may be unpacked. `index_megabytes` is for a zip's list of files, which is read whole."""

    megabytes: int
    files: int
    index_megabytes: int


FOR_A_SUBMISSION = Limits(200, 2_000, 8)
FOR_A_CLASS = Limits(20_000, 200_000, 32)


class SubmissionError(OutflankError):
    """Why one submission cannot play, in words for its author."""


def is_archive(path: Path) -> bool:
    return without_archive_suffix(path.name) != path.name and path.is_file()


def is_from_a_system(name: str) -> bool:
    """What an operating system or Outflank leaves in a folder, and which is never anyone's work."""
    return name in ("__MACOSX", "__pycache__", "outflank-logs") or is_clutter(name, is_folder=False)


def is_clutter(name: str, *, is_folder: bool) -> bool:
    """What systems and tools leave among people's files."""
    if "_assignsubmission_" in name and not name.startswith(
        "._"
    ):  # Moodle writes a missing first name as a dot
        return False
    if is_folder:
        return name in _CLUTTER_FOLDERS or name.startswith((".", "cmake-build-"))
    return name in _CLUTTER_FILES or name.startswith("._")


class Unpacker:
    """Counts all that it has written against its limits, however many folders and archives that came from."""

    def __init__(self, limits: Limits = FOR_A_SUBMISSION) -> None:
        self._limits, self._bytes, self._files = limits, 0, 0
        self.passed_over: list[str] = []
        """The links that it did not follow, and in a class's archive the names that cannot be unpacked."""
        self.clutter: dict[str, None] = {}
        """The outermost folders of a class's archive that it left out for their names, such as `venv`."""
        self.latest_change = 0.0
        """The Unix time of the newest file that it has copied."""

    def copy(self, source: Path, target: Path) -> None:
        """A file, or a folder with all that is in it."""
        with _explaining(source.name):
            if source.is_dir():
                self._copy_folder(source, target, source.resolve(), 0)
            elif source.is_file():
                with source.open("rb") as stream:
                    self._write(stream, source.stat().st_size, target)
                self.latest_change = max(self.latest_change, source.stat().st_mtime)

    def _copy_folder(self, folder: Path, target: Path, top: Path, depth: int) -> None:
        _check_depth(depth)
        target.mkdir(parents=True, exist_ok=True)
        for entry in sorted(folder.iterdir()):
            copy = target / _short_enough(unicodedata.normalize("NFC", entry.name))
            if is_clutter(entry.name, is_folder=entry.is_dir()):
                continue
            if entry.is_symlink() and not (entry.is_file() and entry.resolve().is_relative_to(top)):
                self.passed_over.append(entry.name)
            elif not entry.is_dir():
                self.copy(entry, copy)
            elif not (entry / "pyvenv.cfg").exists():
                self._count(0)
                self._copy_folder(entry, copy, top, depth + 1)

    def unpack(self, archive: Path, target: Path) -> None:
        with _explaining(archive.name), archive.open("rb") as stream:
            target.mkdir(parents=True, exist_ok=True)
            members = self._in_zip(stream) if _is_zip(archive) else self._in_tar(stream)
            for name, size, changed, content in members:
                if not (parts := self._safe_parts(name, archive.name)):
                    continue
                try:
                    self._place(name, size, changed, content, target / local_path(map(_short_enough, parts)))
                except OSError as error:
                    if self._limits is not FOR_A_CLASS or error.errno not in _FAULTS_OF_A_NAME:
                        raise
                    self.passed_over.append(name)

    def _place(self, name: str, size: int, changed: float, content: IO[bytes] | None, path: Path) -> None:
        if name.endswith(("/", "\\")):
            self._count(0)
            path.mkdir(parents=True, exist_ok=True)
        elif content is None:
            self.passed_over.append(name if self._limits is FOR_A_CLASS else path.name)
        else:
            if (
                self._limits is FOR_A_CLASS and path.is_file()
            ):  # it would take an earlier member's place unseen
                path = path.with_name(_short_enough(f"{path.stem} ({self._files}){path.suffix}"))
            self._write(content, size, path)
            with suppress(OverflowError, OSError):
                os.utime(path, (changed, changed))

    def _in_zip(self, stream: IO[bytes]) -> Iterator[_Member]:
        with zipfile.ZipFile(_ShortReads(stream, self._limits)) as archive:
            for member in archive.infolist():
                name = _name_in_zip(member)
                if member.flag_bits & _ENCRYPTED:
                    raise SubmissionError("its zip file has a password; zip it again without one")
                if member.is_dir() or stat.S_ISLNK(member.external_attr >> 16):
                    yield name, 0, 0, None
                elif member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    with archive.open(member) as content:
                        yield name, member.file_size, _time_in_zip(member), content
                else:  # zipfile would unpack the others without a limit on memory
                    raise SubmissionError(
                        "its zip file has an unusual compression; zip it again with Deflate"
                    )

    def _in_tar(self, stream: IO[bytes]) -> Iterator[_Member]:
        # A tar has no index, so even what is passed over takes time to get past.
        bytes_left, members_left = 5 * self._limits.megabytes << 20, 25 * self._limits.files
        for member, content in bounded_tar.members_in(stream, self._limits.megabytes << 20):
            bytes_left, members_left = bytes_left - member.size, members_left - 1
            if bytes_left < 0 or members_left < 0:
                raise _too_large(self._limits) if bytes_left < 0 else _too_many(self._limits)
            yield f"{member.name}/" if member.isdir() else member.name, member.size, member.mtime, content

    def _safe_parts(self, name: str, archive: str) -> list[str]:
        """Nothing for a member that is passed over. Some Windows programs separate folders with backslashes."""
        path = unicodedata.normalize("NFC", name).replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if ".." in parts or re.match(r"/.|[A-Za-z]:", path):
            if self._limits is FOR_A_CLASS:
                self.passed_over.append(name)
                return []
            raise SubmissionError(f"{archive} holds {shorten(name, 80)}, which lies outside its own folder")
        folders = len(parts) - (not path.endswith("/"))
        for at, part in enumerate(parts):
            if is_clutter(part, is_folder=at < folders):
                if at == 0:
                    self.clutter[part] = None
                return []
        if self._limits is FOR_A_CLASS:  # what is kept of it is still too deep for its student
            return parts if len(parts) <= 2 * MOST_DEPTH else [*parts[: 2 * MOST_DEPTH - 1], "deeper"]
        _check_depth(folders)
        return parts

    def _count(self, size: int) -> None:
        self._bytes, self._files = self._bytes + size, self._files + 1
        if self._bytes > self._limits.megabytes << 20:
            raise _too_large(self._limits)
        if self._files > self._limits.files:
            raise _too_many(self._limits)

    def _write(self, content: IO[bytes], size: int, target: Path) -> None:
        # One student's huge file must not use up the class's limit. Its size is enough to refuse it later.
        is_stand_in = self._limits is FOR_A_CLASS and size > FOR_A_SUBMISSION.megabytes << 20
        self._count(0 if is_stand_in else size)
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as copy:
            if is_stand_in:
                copy.truncate((FOR_A_SUBMISSION.megabytes << 20) + 1)
                return
            while size and (chunk := content.read(min(size, _CHUNK_BYTES))):
                size -= copy.write(chunk)


class _ShortReads(io.RawIOBase):
    """A zip file that refuses the one long read in which zipfile takes in its whole index."""

    def __init__(self, stream: IO[bytes], limits: Limits) -> None:
        self._stream, self._limits = stream, limits

    def read(self, size: int = -1) -> bytes:
        if size > self._limits.index_megabytes << 20:
            raise _too_many(self._limits)
        return self._stream.read(size)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()


def _is_zip(archive: Path) -> bool:
    with archive.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _name_in_zip(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then reads them as code page 437."""
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _time_in_zip(member: zipfile.ZipInfo) -> float:
    """The latest that it can mean, since a zip counts in steps of two seconds. Its first year stands for no date."""
    return time.mktime((*member.date_time, 0, 0, -1)) + 2 if member.date_time[0] > 1980 else time.time()


def _short_enough(name: str) -> str:
    """A name that is short on Windows can pass the limit in bytes here. Its two ends say whose and what it is."""
    if len(encoded := name.encode(errors="replace")) <= _NAME_BYTES:
        return name
    start, end = (part.decode(errors="ignore") for part in (encoded[:130], encoded[-100:]))
    return f"{start}~{zlib.crc32(encoded):08x}~{end}"


def _check_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise SubmissionError(f"its folders are nested more than {MOST_DEPTH} deep, which is the limit")


def _too_large(limits: Limits) -> SubmissionError:
    return SubmissionError(f"it unpacks to more than {limits.megabytes:,} MB, which is the limit")


def _too_many(limits: Limits) -> SubmissionError:
    return SubmissionError(f"it has more than {limits.files:,} files and folders, which is the limit")


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    damaged = SubmissionError(f"{name} is damaged, or is not the archive that its name says")
    try:
        yield
    except (*_DAMAGE, bounded_tar.HeaderTooLongError):
        raise damaged from None
    except OSError as error:
        if error.errno in _FAULTS_OF_THE_MACHINE:
            raise MachineError(f"cannot unpack {name}: {error.strerror}") from error
        if error.errno in (None, errno.EINVAL):  # from a decompressor, or from a seek before the file's start
            raise damaged from None
        raise SubmissionError(f"cannot read {name}: {error.strerror}") from None
