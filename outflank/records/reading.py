"""Games from a file in any format."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from outflank.decoding import as_text
from outflank.errors import OutflankError
from outflank.files import open_binary
from outflank.records import ggf, jsonl, obf, pgn, sgf, spreadsheet, transcripts, wthor
from outflank.records.record import BadGameError, GameRecord, Notes
from outflank.records.splitting import filled_lines

Parser: TypeAlias = Callable[[Any, Notes], GameRecord]
OnBad: TypeAlias = Callable[[str], None]

_TEXT_FORMATS: dict[str, tuple[Callable[[TextIO], Iterable[Any]], Parser]] = {
    ".txt": (filled_lines, transcripts.parse),
    ".jsonl": (filled_lines, jsonl.parse),
    ".sgf": (sgf.split, sgf.parse),
    ".ggf": (ggf.split, ggf.parse),
    ".pgn": (pgn.split, pgn.parse),
    ".obf": (obf.split, obf.parse),
    ".csv": (spreadsheet.split, spreadsheet.parse),
}
_SIGNATURES = {
    ".jsonl": r'\s*\{\s*"',
    ".ggf": r"[\s\d]*\(\s*;[^;]*?(GM\[[a-z]|BO\[)",
    ".sgf": r"\s*\(\s*;",
    ".pgn": r'(\s*%.*\n)*+\s*\[\s*\w+\s+"',
    ".obf": r"(\s*[%#].*\n)*+\s*[XO*.-]{64}\s*[XO*]",
}
_HEAD_BYTES = 4096


def _text_format(path: Path, head: bytes) -> str:
    """A sure sign in the content outranks the extension."""
    text = as_text(io.BufferedReader(io.BytesIO(head))).read()
    for suffix, signature in _SIGNATURES.items():
        if re.match(signature, text, re.IGNORECASE):
            return suffix
    suffix = path.suffix.lower()
    if suffix in _TEXT_FORMATS and suffix != ".txt":
        return suffix
    lines = [line for line in text.splitlines(keepends=True) if line.strip() and not line.startswith("#")]
    if not lines or transcripts.is_transcript(lines[0].partition("#")[0]):
        return ".txt"
    if "\0" not in text and any(mark in text for mark in ",;\t|") and spreadsheet.find_layout(lines):
        return ".csv"
    if "\0" not in text and (suffix == ".txt" or any(map(transcripts.is_transcript, lines))):
        return ".txt"
    raise OutflankError(f"its format is not one of {', '.join([*_TEXT_FORMATS, '.wtb'])}")


def _pieces(stream: io.BufferedReader, path: Path) -> tuple[Iterable[Any], Parser]:
    head = stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
    if wthor.looks_like(head) or (path.suffix.lower() in (".wtb", ".wtd") and (b"\0" in head or not head)):
        return wthor.split(stream, path), wthor.parse
    split, parse = _TEXT_FORMATS[_text_format(path, head)]
    return split(as_text(stream)), parse


def read_games(path: Path, notes: Notes | None = None, on_bad: OnBad | None = None) -> Iterator[GameRecord]:
    """One at a time. A bad game is an error, unless `on_bad` is there to hear of it."""
    return (record for _, record in numbered_games(path, notes or Notes(), on_bad))


def numbered_games(path: Path, notes: Notes, on_bad: OnBad | None) -> Iterator[tuple[int, GameRecord]]:
    number = 0
    with open_binary(path) as stream:
        try:
            pieces, parse = _pieces(stream, path)
            for number, piece in enumerate(pieces, 1):
                try:
                    yield number, parse(piece, notes)
                except BadGameError as error:
                    if on_bad is None:
                        raise
                    on_bad(f"{path}: game {number}: {error}")
        except BadGameError as error:
            raise OutflankError(f"{path}: game {number}: {error}") from None
        except (OutflankError, UnicodeError, OSError) as error:
            raise OutflankError(f"{path}: {f'after game {number}: ' if number else ''}{error}") from None
    if not number and parse is not wthor.parse:
        raise OutflankError(f"{path} holds no games")
