"""What SGF and GGF have in common: names, ids and tags as `NAME[value]`."""

import re
from collections.abc import Mapping

from outflank.games.records.record import GIVEN_MOVES, Notes, Record
from outflank.games.terms import Termination

UNKNOWN = ("", "?")
# Neither format can tell an illegal move from a crash, so a detail of our own does.
CAUSE = "cause"
OLD_NAMES = {"CAUSE": CAUSE, "REASON": "reason"}
"""Files of the first release have these properties, whose names are too long for Edax."""


def details_of(record: Record) -> dict[str, str]:
    """The names, the id, the tags, the length of the opening, and the cause of a forfeit that is not on time."""
    details = {**record.tags, "black": record.black, "white": record.white, "id": record.id}
    if record.opening:
        details[GIVEN_MOVES] = str(record.opening)
    details[CAUSE] = (
        record.termination if record.termination in (Termination.ILLEGAL, Termination.CRASH) else ""
    )
    return {name: value for name, value in details.items() if value}


def take_details(record: Record, details: Mapping[str, str]) -> None:
    known = {name: value for name, value in details.items() if value.strip() not in UNKNOWN and name != CAUSE}
    record.black, record.white, record.id = (known.pop(name, "") for name in ("black", "white", "id"))
    record.tags = known
    take_opening(record)


def take_opening(record: Record) -> None:
    """From its tag."""
    count = record.tags.get(GIVEN_MOVES, "")
    if re.fullmatch("[0-9]{1,6}", count) and int(count) <= len(record.moves):
        record.opening = int(record.tags.pop(GIVEN_MOVES))


def cause_in(details: Mapping[str, str], stated: Termination | None) -> Termination | None:
    """`stated` is what the result says."""
    cause = details.get(CAUSE)
    return Termination(cause) if cause in (Termination.ILLEGAL, Termination.CRASH) else stated


def on_one_line(text: str, format_name: str, notes: Notes) -> str:
    if (joined := " ".join(text.splitlines())) != text:
        notes.add(f"{format_name} cannot hold line breaks in names and tags; they became spaces")
    return joined
