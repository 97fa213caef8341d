"""How a long job says what it is doing, without knowing about terminals."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TypeAlias

Progress: TypeAlias = Callable[[int], None]


@contextmanager
def _no_bar(description: str, total: int) -> Iterator[Progress]:
    yield lambda done: None


@dataclass(frozen=True)
class Reporter:
    """Where a long job sends its messages and its progress. By default both go nowhere.

    `bar(description, total)` is a context manager. It gives a function to call with the amount done so far.
    """

    say: Callable[[str], None] = lambda text: None
    bar: Callable[[str, int], AbstractContextManager[Progress]] = _no_bar
