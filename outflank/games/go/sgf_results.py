"""The komi and the result of a game of Go, in the forms and units that SGF files have them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from outflank.games.records import properties
from outflank.games.records.notes import BadGameError, Notes
from outflank.games.records.record import Record
from outflank.games.records.sgf_nodes import CAUSES
from outflank.games.terms import Color, Termination

_FOX_UNIT = 100
_WIN = re.compile(r"(B|W|BLACK|WHITE)\s*\+\s*(.*)", re.DOTALL)
_MARGIN = re.compile(
    r"(\d{1,4}(?:[.,]\d+)?|[.,]\d+)\s*(?:(STONES?|ZI|子)|POINTS?|PTS|MOKU|目|집)?\s*(?:\(.*\))?"
)
_CAUSE = re.compile(r"(?:R|T|F)\b|RES|TIME|FORF")


class Komi(NamedTuple):
    """A game's komi in `points`, and whether the file counts in stones, each of which is two points."""

    points: float
    is_in_stones: bool = False


def komi_in(values: Mapping[str, str], assumed: float, notes: Notes) -> Komi:
    if not (written := values.get("KM", "").replace(",", ".").strip()):
        notes.add(f"a game without a komi (KM) was given {assumed:g}; --rules go:komi=N gives another")
        return Komi(assumed)
    try:
        komi = float(written)
    except ValueError:
        raise BadGameError("its KM is not a number") from None
    is_from_fox = "foxwq" in values.get("AP", "").lower()
    is_in_hundredths = komi % 25 == 0 and abs(komi) > (0 if is_from_fox else _FOX_UNIT)
    if is_in_hundredths:
        notes.add("a komi such as 650 was read as 6.5, as the Fox server means it")
        komi /= _FOX_UNIT
    # Fox writes a komi of 7 under Chinese rules as 350.
    if _has_a_quarter(komi) or (is_in_hundredths and komi == 3.5):
        notes.add("a komi such as 3.75 was read as that many stones, which is twice as many points")
        return Komi(2 * komi, is_in_stones=True)
    return Komi(komi)


def _has_a_quarter(number: float) -> bool:
    """Points come in halves, so such a number counts stones."""
    return 4 * number % 2 == 1


def take_stated_result(
    record: Record, stated: str, details: Mapping[str, str], komi: Komi, notes: Notes
) -> None:
    """It outranks the count of the board, since the players may have agreed that some stones are dead."""
    if stated.upper() in ("0", "DRAW", "JIGO"):
        record.termination, record.margin = Termination.NORMAL, 0
    elif win := _WIN.fullmatch(stated.upper()):
        how, sign = win[2], 1 if win[1].startswith("B") else -1
        record.winner = Color.BLACK if sign > 0 else Color.WHITE
        cause = CAUSES[how[0]] if _CAUSE.match(how) else None
        record.termination = properties.cause_in(details, cause) or Termination.NORMAL
        if how and not cause:
            record.margin = sign * _points_in(how, komi, notes) or None
    elif stated.upper() not in ("?", "VOID"):
        notes.add("a result that is not written as B+3.5, W+R or 0 was not read, so its game has no winner")
        record.tags["stated_result"] = stated


def _points_in(margin: str, komi: Komi, notes: Notes) -> float:
    """0 if it cannot be read."""
    if not (found := _MARGIN.fullmatch(margin)):
        notes.add("a margin that is not a number was not read, but its winner was")
        return 0
    number = float(found[1].replace(",", "."))
    # Beside a komi of 3.75 stones, a margin in stones has a quarter too, so one with a half is in points.
    is_like_the_komi = komi.is_in_stones and not (komi.points % 1 and number % 1 == 0.5)
    if found[2] or _has_a_quarter(number) or is_like_the_komi:
        notes.add("a margin such as 3.25 was read as that many stones, which is twice as many points")
        return 2 * number
    return number
