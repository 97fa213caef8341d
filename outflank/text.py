"""Wording helpers, and the one place where other people's text is made safe to print."""

import signal
from collections.abc import Iterable
from difflib import get_close_matches


def plain(text: str, *, multiline: bool = False) -> str:
    """Spell out control characters, so that the text cannot steer a terminal."""
    if text.isprintable():
        return text
    kept = "\n\t" if multiline else ""
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)


def shorten(text: str, limit: int) -> str:
    """Cut the middle out: tracebacks and paths say the most at their two ends."""
    if len(text) <= limit:
        return text
    head = (limit - 3) // 2
    return f"{text[:head]}...{text[len(text) - (limit - 3 - head) :]}"


def suggestion(name: str, known: Iterable[str]) -> str:
    choices = list(known)
    if nearest := get_close_matches(name.lower(), choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {shorten(', '.join(choices), 400)}." if choices else "There are none."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def exit_reason(code: int) -> str:
    if code >= 0:
        return f"exited with code {code}"
    return f"was killed by signal {-code} ({signal.strsignal(-code)})"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{1000 * seconds:.{0 if seconds >= 0.01 else 2}f} ms"
    return f"{seconds:.1f} s" if seconds < 100 else f"{int(seconds // 60)}:{int(seconds % 60):02}"
