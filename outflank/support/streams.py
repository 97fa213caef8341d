"""Keeping standard output for results while an agent runs in this process."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO


def reserve_stdout() -> TextIO:
    """The real standard output. Whatever an agent in this process prints goes to standard error instead."""
    sys.stdout.flush()
    reserved = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace", newline="\n")
    os.dup2(2, 1)
    return reserved


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    with reserve_stdout() as reserved:
        try:
            yield
        finally:
            sys.stdout.flush()
            os.dup2(reserved.fileno(), 1)
