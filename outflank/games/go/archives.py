"""The SGF files in a folder or an archive."""

import tarfile
import zipfile
from collections.abc import Iterator
from lzma import LZMAError
from pathlib import Path
from zlib import error as ZlibError  # noqa: N812

from outflank.games.records.limits import RECORD_LENGTH
from outflank.games.records.reading import errors_in, whole
from outflank.support.bounded_tar import HEADER_BYTES, HeaderTooLongError, members_in
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary

_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    LZMAError,
    ZlibError,
    EOFError,
    OSError,
    RuntimeError,
    UnicodeError,
)


def is_sgf(name: str) -> bool:
    return name.lower().endswith(".sgf") and not Path(name).name.startswith(".")


def is_collection(path: Path) -> bool:
    """An archive, or a folder with SGF files in it."""
    if path.is_dir():
        return any(is_sgf(file.name) for file in path.rglob("*"))
    return path.name.lower().endswith((".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz"))


def sgf_files(path: Path) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each. Archives are read in memory, so a name never becomes a path."""
    if path.is_dir():
        for file in sorted(file for file in path.rglob("*") if is_sgf(file.name) and file.is_file()):
            with open_binary(file) as stream, errors_in(str(file)):
                yield file.relative_to(path).as_posix(), whole(stream, file)
        return
    with open_binary(path) as stream:
        try:
            if path.suffix.lower() == ".zip":
                with zipfile.ZipFile(stream) as zipped:
                    for name in filter(is_sgf, zipped.namelist()):
                        yield name, zipped.open(name).read(RECORD_LENGTH)
            else:
                for member, content in members_in(stream, RECORD_LENGTH):
                    if content and is_sgf(member.name):
                        yield member.name, content.read(RECORD_LENGTH)
        except HeaderTooLongError:
            raise OutflankError(
                f"{path} has a member whose name and attributes take more than the limit of {HEADER_BYTES:,} bytes"
            ) from None
        except _DAMAGE:
            raise OutflankError(f"{path} is damaged, or is not what its name says") from None
