"""Reading text as people save it."""

import io
import math
from pathlib import Path
from typing import Any

from outflank.support.errors import OutflankError
from outflank.support.files import open_binary

WESTERN = "cp1252"
# With every encoding that it knows, the library would garble short texts in Latin-1.
_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", WESTERN]


def encoding_of(data: bytes) -> str:
    """Python's name for it: a Unicode encoding, or `WESTERN` for anything else."""
    from charset_normalizer import from_bytes  # most commands read no text

    # All our formats hold ASCII, which has zero bytes in the wider encodings.
    candidates = _USUAL_ENCODINGS if b"\0" in data else ["utf_8", WESTERN]
    # Moves look like no language, so no reading is rejected for that.
    readings = [match.encoding for match in from_bytes(data, cp_isolation=candidates, threshold=math.inf)]
    best = readings[0] if readings else WESTERN
    # It can rank Western text above valid UTF-8 that mixes scripts, as a list of names does.
    return "utf-8-sig" if best in ("utf_8", WESTERN) and "utf_8" in readings else best


def check_encoding(name: str) -> None:
    try:
        b" ".decode(name, "replace")
    except (LookupError, ValueError):
        raise OutflankError(
            f"unknown encoding {name!r}; write one such as shift_jis, gbk or cp1251"
        ) from None


def read_text(path: Path) -> str:
    """With every kind of line ending as `\\n`."""
    with open_binary(path) as stream:
        data = stream.read()
    return io.TextIOWrapper(io.BytesIO(data), encoding_of(data), "replace").read()


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # most commands read none

    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OutflankError(f"{path} is not valid TOML: {error}") from None
