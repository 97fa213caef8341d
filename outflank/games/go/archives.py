"""The SGF texts in a file, a folder or an archive."""

import tarfile
import zipfile
from collections.abc import Iterator
from lzma import LZMAError
from pathlib import Path
from zlib import error as ZlibError  # noqa: N812

from outflank.games.records.limits import RECORD_LENGTH
from outflank.support.bounded_tar import HEADER_BYTES, HeaderTooLongError, members_in
from outflank.support.decoding import read_text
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


def sgf_texts(path: Path) -> Iterator[bytes]:
    """Archives are read in memory, so a member's name never becomes a path."""
    if path.is_dir():
        for file in sorted(file for file in path.rglob("*") if is_sgf(file.name) and file.is_file()):
            yield from sgf_texts(file)
        return
    with open_binary(path) as stream:
        try:
            if not is_collection(path):
                yield read_text(path).encode()
            elif path.suffix.lower() == ".zip":
                with zipfile.ZipFile(stream) as zipped:
                    for name in filter(is_sgf, zipped.namelist()):
                        yield zipped.open(name).read(RECORD_LENGTH)
            else:
                for member, content in members_in(stream, RECORD_LENGTH):
                    if content and is_sgf(member.name):
                        yield content.read(RECORD_LENGTH)
        except HeaderTooLongError:
            raise OutflankError(
                f"{path} has a member whose name and attributes take more than the limit of {HEADER_BYTES:,} bytes"
            ) from None
        except _DAMAGE:
            raise OutflankError(f"{path} is damaged, or is not what its name says") from None
