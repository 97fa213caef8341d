"""A folder of files that are named by their content. A submission is a listing of such files."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

import msgspec

from outflank.store.damage import damaged, decoding
from outflank.support.files import (
    digest_of,
    local_path,
    locked,
    remove_tree,
    replacing,
    writing_temporary_files,
)

_PREFIX = "outflank-submissions-"


def listing_of(root: Path, paths: Iterable[Path]) -> bytes:
    return json.dumps({path.as_posix(): digest_of(root / path) for path in paths}, sort_keys=True).encode()


class FileStore:
    """Each file is `folder / digest`. A listing is a file too: JSON that gives each path's digest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sources: list[Path] = []
        """The folders and archives that its files came from, which a sandbox must hide too."""
        self.changed: dict[str, float] = {}
        """By a listing's digest, the Unix time at which the originals of its files were last changed."""

    def note_change(self, digest: str, time: float) -> None:
        self.changed[digest] = max(time, self.changed.get(digest, 0))

    def path(self, digest: str) -> Path:
        return self.folder / digest

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder from which files can be moved in."""
        with writing_temporary_files():
            folder = Path(tempfile.mkdtemp(dir=self.folder.parent))
            try:
                yield folder
            finally:
                remove_tree(folder)

    def add_bytes(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        if not self.path(digest).exists():
            with replacing(self.path(digest), sync=False) as stream:
                stream.write(content)
        return digest

    def take(self, root: Path, paths: Iterable[Path]) -> str:
        """Moves the files in, and returns the digest of their listing."""
        listing = listing_of(root, paths)
        for name, digest in json.loads(listing).items():
            (root / name).replace(self.path(digest))
        return self.add_bytes(listing)

    def copy_in(self, root: Path, paths: list[Path]) -> str:
        """Like `take`, but the files stay where they are."""
        for path in paths:
            if not (copy := self.path(digest_of(root / path))).exists():
                shutil.copyfile(root / path, copy)
        return self.add_bytes(listing_of(root, paths))

    def listing(self, digest: str) -> dict[str, str]:
        with decoding("a stored submission"):
            listing = msgspec.convert(json.loads(self.path(digest).read_bytes()), dict[str, str])
        if any(path.is_absolute() or ".." in path.parts for path in map(PurePosixPath, listing)):
            raise damaged("a stored submission", "it names a file outside its folder")
        return listing

    def digests_in(self, digest: str) -> set[str]:
        """Of a listing and of all its files."""
        return {digest, *self.listing(digest).values()}

    def lay_out(self, digest: str, root: Path) -> None:
        """Archives and course systems lose the permission to run a file, so its first bytes decide that."""
        root.mkdir(parents=True)
        for name, content in self.listing(digest).items():
            (path := root / local_path(name.split("/"))).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path(content), path)
            with path.open("rb") as stream:
                first_line = stream.readline(200)
            if first_line.startswith(b"#!") and first_line.endswith(b"\r\n"):  # no shell would run it
                path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n"))
            if first_line.startswith((b"#!", b"\x7fELF")):
                path.chmod(0o755)


@contextmanager
def temporary_store() -> Iterator[FileStore]:
    _remove_abandoned()
    with writing_temporary_files():
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    try:
        with locked(folder / "lock"):
            (folder / "files").mkdir(0o700)
            yield FileStore(folder / "files")
    finally:
        remove_tree(folder)


def _remove_abandoned() -> None:
    """A runner that was killed leaves its store behind, with the lock free."""
    for files in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/files"):
        folder = files.parent
        with suppress(OSError):
            # Windows gives each user a temporary folder of their own.
            if not folder.is_symlink() and (sys.platform == "win32" or folder.stat().st_uid == os.getuid()):
                with locked(folder / "lock", wait=False):
                    remove_tree(files)
                remove_tree(folder)
