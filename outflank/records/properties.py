"""What SGF and GGF have in common: names, ids and tags as `NAME[value]`."""

from collections.abc import Mapping

from outflank.records.record import GameRecord, Notes
from outflank.rules import Termination

# Neither format can tell an illegal move from a crash, so a property of our own does.
CAUSE = "CAUSE"
UNKNOWN = ("", "?")


def take_details(
    record: GameRecord, values: Mapping[str, str], id_name: str, tag_names: Mapping[str, str]
) -> None:
    known = {name: value for name, value in values.items() if value.strip() not in UNKNOWN}
    record.black, record.white, record.id = known.get("PB", ""), known.get("PW", ""), known.get(id_name, "")
    record.tags = {tag: known[name] for tag, name in tag_names.items() if name in known}


def cause_in(values: Mapping[str, str], otherwise: Termination | None) -> Termination | None:
    return Termination.ILLEGAL if values.get(CAUSE) == Termination.ILLEGAL else otherwise


def details_of(
    record: GameRecord, format_name: str, id_name: str, tag_names: Mapping[str, str], notes: Notes
) -> dict[str, str]:
    notes.lacks(format_name, record, held=("names", "id", *tag_names))
    values = {"PB": record.black, "PW": record.white, id_name: record.id}
    values |= {name: record.tags.get(tag, "") for tag, name in tag_names.items()}
    if record.termination is Termination.ILLEGAL:
        values[CAUSE] = record.termination
    return {name: value for name, value in values.items() if value}


def on_one_line(text: str, format_name: str, notes: Notes) -> str:
    if (joined := " ".join(text.splitlines())) != text:
        notes.add(f"{format_name} cannot hold line breaks in names and tags; they became spaces")
    return joined
