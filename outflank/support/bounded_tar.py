"""Reading a tar archive in little memory, whatever its headers claim."""

import io
import tarfile
from collections.abc import Iterator
from typing import IO, Any

HEADER_BYTES = 64 * 1024
"""For one member's name and attributes. tarfile reads them whole, and a small archive can unpack to gigabytes."""


class HeaderTooLongError(Exception):
    """A member's name and attributes take more than `HEADER_BYTES`."""


class _LimitedReader(io.RawIOBase):
    """The unpacked bytes of an archive, of which only `allowance` more may be read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.allowance = stream, HEADER_BYTES

    def read(self, size: int = -1) -> bytes:
        if not 0 <= size <= self.allowance:
            raise HeaderTooLongError
        self.allowance -= size
        return self._stream.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()


class _Archive(tarfile.TarFile):
    @classmethod
    def taropen(cls, name: Any, mode: Any = "r", fileobj: Any = None, **options: Any) -> Any:
        """tarfile calls this with the unpacked stream, whichever compression it has found."""
        return super().taropen(name, mode, _LimitedReader(fileobj), **options)


def members_in(stream: IO[bytes], most_bytes: int) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
    """Each with its content if it is a plain file. Up to `most_bytes` of that may be read, before the next."""
    with _Archive.open(fileobj=stream) as archive:
        reader = archive.fileobj
        assert isinstance(reader, _LimitedReader)
        while member := archive.next():
            reader.allowance = most_bytes + 2**20  # tarfile's buffer looks ahead
            yield member, archive.extractfile(member) if member.isfile() else None
            # It would keep every header that it has seen.
            vars(archive).update(members=[], pax_headers={})
            reader.allowance = HEADER_BYTES
