"""An exception from an agent or a game, in words for its author."""

import os
import re
import traceback
from pathlib import Path
from types import TracebackType

from outflank.support.errors import OutflankError
from outflank.support.text import shorten

_OUR_CODE = (f"{Path(__file__).parent.parent}{os.sep}", "<frozen importlib")


def _their_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(_OUR_CODE)]


def describe(error: BaseException, *, in_first_file: bool = False) -> str:
    """One line: what was raised, and its last place outside any library, or in the file that was called first."""
    if isinstance(error, OutflankError):
        return " ".join(str(error).split())
    if is_debuggers_exit(error):
        own = [frame for frame in _their_frames(error) if not _is_in_a_library(frame)]
        place = f" before {_place_of(own[-1])}" if own else ""
        return f"stopped at a breakpoint{place}; a debugger works only with --debug"
    if isinstance(error, SyntaxError) and error.filename:
        return f"{type(error).__name__}: {error.msg} ({Path(error.filename).name}, line {error.lineno})"
    summary = shorten(" ".join(traceback.format_exception_only(error)[0].split()), 300)
    if pickled := re.match(
        r"AttributeError: Can't get attribute '(\w+)' on <module '(__main__|outflank\.)", summary
    ):
        summary = f"a pickle needs the class {pickled[1]}; define it in the agent's file, or import it there"
    if not (frames := _their_frames(error)):
        return summary
    own = [
        f for f in frames if f.filename == frames[0].filename or not (in_first_file or _is_in_a_library(f))
    ]
    return f"{summary} ({_place_of(own[-1])})"


def is_debuggers_exit(error: BaseException) -> bool:
    """Python's debugger raises when it is told to quit, and when it has no input."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(frames) and frames[-1].f_globals.get("__name__") in ("bdb", "pdb")


def _is_in_a_library(frame: traceback.FrameSummary) -> bool:
    is_standard = frame.filename.startswith(("<", f"{Path(traceback.__file__).parent}{os.sep}"))
    return is_standard or not {"site-packages", "dist-packages"}.isdisjoint(Path(frame.filename).parts)


def last_place(error: BaseException) -> str | None:
    """The file and line that raised it, leaving out Outflank's own code."""
    frames = _their_frames(error)
    return _place_of(frames[-1]) if frames else None


def _place_of(frame: traceback.FrameSummary) -> str:
    return f"{Path(frame.filename).name}, line {frame.lineno}"


def their_traceback(error: BaseException) -> TracebackType | None:
    """Without Outflank's own frames, for a debugger."""
    theirs = None
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if not frame.f_code.co_filename.startswith(_OUR_CODE):
            theirs = TracebackType(theirs, frame, frame.f_lasti, line)
    return theirs


def traceback_of(error: BaseException) -> str:
    """Without Outflank's own frames above the agent's."""
    if is_debuggers_exit(error):
        return ""
    entry = error.__traceback__
    while entry and entry.tb_frame.f_code.co_filename.startswith(_OUR_CODE):
        entry = entry.tb_next
    return "".join(traceback.format_exception(type(error), error, entry)).rstrip()
