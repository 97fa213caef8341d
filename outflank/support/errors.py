"""Errors that reach people as a short message instead of a traceback."""

from collections.abc import Iterable
from importlib.util import find_spec

from outflank.support.text import suggestion

_MODULES = {
    "llm": ("openai",),
    "plot": ("matplotlib",),
    "web": ("starlette", "uvicorn"),
    "transformer": ("torch", "transformers"),
    "openspiel": ("pyspiel",),
    "rl": ("pettingzoo",),
    "cluster": ("distributed",),
}
INTERRUPTED = 130
"""The exit code after Ctrl-C."""


class OutflankError(Exception):
    """A mistake in a call or in a file, or a failure of the machine. The message names the cause."""


class MachineError(OutflankError):
    """This machine cannot do its part, as when a disk is full. No agent may be charged with it."""


def unknown(kind: str, name: str, known: Iterable[str]) -> OutflankError:
    """The error for a misspelt name, with the nearest valid one."""
    return OutflankError(f"unknown {kind} {name!r}. {suggestion(name, known)}")


def require(extra: str, purpose: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise OutflankError(
            f"{purpose} needs the extra '{extra}'. In Outflank's folder: pip install '.[{extra}]'"
        )
