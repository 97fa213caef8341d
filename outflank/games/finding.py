"""One line of what `outflank check` prints, for an agent or for a game."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """How one trial came out. `remark` is one line, and `details` says what to fix."""

    trial: str
    passed: bool
    remark: str
    details: str = ""
    warns: bool = False
    """Set if it passed, but looks like a mistake."""
