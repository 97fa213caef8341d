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
    say: Callable[[str], None] = lambda text: None
    bar: Callable[[str, int], AbstractContextManager[Progress]] = _no_bar
