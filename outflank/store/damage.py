"""Stored values that cannot be read back."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from outflank.support.errors import OutflankError
from outflank.support.text import shorten


class DatabaseLostError(OutflankError):
    """The file is damaged or gone, so resuming the event would not help."""


def damaged(what: str, cause: object) -> DatabaseLostError:
    return DatabaseLostError(f"the database is damaged: cannot read {what} ({shorten(str(cause), 150)})")


@contextmanager
def decoding(what: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, RecursionError, struct.error, msgspec.MsgspecError) as error:
        raise damaged(what, error) from None
