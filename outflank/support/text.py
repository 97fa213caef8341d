"""Wording helpers, and the one place where other people's text is made safe to print."""

import re
import signal
import sys
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

# What Python puts in a path or an argument for a byte that the locale's encoding cannot read.
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def plain(text: str, *, multiline: bool = False) -> str:
    """Spell out control characters, so that the text cannot steer a terminal."""
    if text.isprintable():
        return text
    kept = "\n\t" if multiline else ""
    text = text.replace("\r\n", "\n") if multiline else text
    return "".join(c if c.isprintable() or c in kept else _spelt_out(c) for c in text)


def _spelt_out(character: str) -> str:
    if _UNDECODED_BYTE.match(character):
        return f"\\x{ord(character) & 0xFF:02x}"
    return ascii(character)[1:-1]


def for_the_system(text: str) -> str:
    """With `?` for each character that this locale cannot put in a file's name or in a command."""
    encoding = sys.getfilesystemencoding()
    return text.encode(encoding, "replace").decode(encoding)


def encoding_problem(text: str) -> str | None:
    """Why a path or an argument cannot pass between the system and Outflank, or None if it can."""
    if not _UNDECODED_BYTE.search(text) and for_the_system(text) == text:
        return None
    encoding = sys.getfilesystemencoding().upper()
    if encoding == "UTF-8":
        return "is not valid UTF-8, so it needs another name"
    return f"does not fit this locale's encoding, {encoding}; set LC_ALL=C.UTF-8"


def shorten(text: str, limit: int) -> str:
    """Cut the middle out: tracebacks and paths say the most at their two ends."""
    if len(text) <= limit:
        return text
    head = (limit - 3) // 2
    return f"{text[:head]}...{text[len(text) - (limit - 3 - head) :]}"


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    """A question that offers the nearest known name, or None if none is near."""
    nearest = get_close_matches(name.lower(), list(known), n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else None


def suggestion(name: str, known: Iterable[str]) -> str:
    choices = list(known)
    if not choices:
        return "There are none."
    return did_you_mean(name, choices) or f"Choose from: {shorten(', '.join(choices), 400)}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], most: int = 6) -> str:
    """Such as "a, b and c", for a message."""
    names = [shorten(str(item), 80) for item in items[:most]]
    if len(items) > most:
        names.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def exit_reason(code: int) -> str:
    if code >= 0xC0000000:  # how Windows ends a program that has crashed
        return f"crashed with the code 0x{code:X}"
    if code >= 0:
        return f"exited with code {code}"
    return f"was killed by signal {-code} ({signal.strsignal(-code)})"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{1000 * seconds:.{0 if seconds >= 0.01 else 2}f} ms"
    return f"{seconds:.1f} s" if seconds < 100 else f"{int(seconds // 60)}:{int(seconds % 60):02}"
