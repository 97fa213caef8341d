"""Games of Go from SGF, from a folder or an archive of SGF files, and from the formats that any game has."""

import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from lzma import LZMAError
from pathlib import Path
from typing import ClassVar
from zlib import error as ZlibError  # noqa: N812

from outflank.games.go import sgf
from outflank.games.go.rules import Go
from outflank.games.records import sgf_nodes
from outflank.games.records.files import GameFiles, Numbered, Reading, Writer
from outflank.games.records.reading import errors_in, parsed, text_of, whole
from outflank.games.records.splitting import RECORD_LENGTH, SGF_START, without_fences
from outflank.games.reversi.records.sgf import looks_like_reversi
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
_HEAD_BYTES = 8192


class GoFiles(GameFiles):
    """SGF, also from a folder or an archive. A game that states no komi takes that of the reading's rules."""

    writers: ClassVar = {".sgf": Writer.of(sgf.write), **GameFiles.writers}

    def recognises(self, source: Path | bytes) -> bool:
        """By its first game. SGF without GM means Go, unless its moves show that it is Reversi."""
        if isinstance(source, Path):
            return _is_collection(source) and any(
                self.recognises(data) for _, data in islice(sgf_files(source), 1)
            )
        text = source[:_HEAD_BYTES].replace(b"\0", b"").decode("latin-1")  # its ASCII, in any encoding
        game = sgf_nodes.game_of(text)
        return game == "1" or (game == "" and not looks_like_reversi(text))

    def in_path(self, path: Path, reading: Reading) -> Numbered:
        if not _is_collection(path):
            yield from super().in_path(path, reading)
            return
        count = 0
        for name, data in sgf_files(path):
            source = f"{path}: {name}"
            with errors_in(source):
                trees = list(sgf_nodes.split(text_of(data, reading.encoding, reading.notes))) or [""]
            for _, record in _parsed(trees, source, reading):
                count += 1
                yield count, record
        if not count:
            raise OutflankError(f"{path} holds no games of Go in files that end in .sgf")

    def in_text(self, text: str, source: str, reading: Reading) -> Numbered:
        text = without_fences(text)
        if SGF_START.search(text) and not text.lstrip("\ufeff \t\n").startswith(("{", "[")):
            return _parsed(sgf_nodes.split(text), source, reading)
        return super().in_text(text, source, reading)


def _parsed(trees: Iterable[str], source: str, reading: Reading) -> Numbered:
    assert isinstance(reading.rules, Go)
    return parsed(trees, partial(sgf.parse, given=reading.rules), source, reading.notes, reading.on_bad)


def holds_go(path: Path) -> bool:
    """Whether it is an SGF file, a folder or an archive whose first game is of Go."""
    if not is_sgf(path.name) or path.is_dir():
        return GoFiles().recognises(path)
    with open_binary(path) as stream:
        return GoFiles().recognises(stream.read(_HEAD_BYTES))


def is_sgf(name: str) -> bool:
    return name.lower().endswith(".sgf") and not Path(name).name.startswith(".")


def _is_collection(path: Path) -> bool:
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
