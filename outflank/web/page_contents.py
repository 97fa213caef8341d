"""What the pages for an agent, for a list of games and for one game show."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException

from outflank.event.entrants import active
from outflank.event.progress import title_of
from outflank.event.public import PublicEvent
from outflank.event.settings import stored_settings
from outflank.reports.figures import Encounter
from outflank.reports.game_list import RESULT_FILTERS
from outflank.reports.games import result_in_words
from outflank.reports.viewer import viewer_data
from outflank.store.rows import Entrant
from outflank.support.text import shorten
from outflank.web.snapshots import Snapshot

GAMES_ON_A_PAGE = 100
_LATEST_GAMES = 10


class GameRow(NamedTuple):
    """One line of a list of games. `names` are in the order of the seats."""

    number: int
    names: list[str]
    result: str


def whole_number(text: str, what: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19 and int(text)):
        raise HTTPException(400, f"{what} must be a whole number from 1, not {shorten(text, 40)!r}")
    return int(text)


def _number_of(snapshot: Snapshot, name: str) -> int:
    number = snapshot.numbers.get(name)
    if number is not None and snapshot.entrants[number].status == "left_out":
        raise HTTPException(404, f"{name} was left out of this event, because it cannot start")
    if number is None:
        raise HTTPException(404, f"no agent named {shorten(name, 80)!r} plays in this event")
    return number


def _rows(event: PublicEvent, snapshot: Snapshot, places: Any) -> list[GameRow]:
    rows = []
    for game in snapshot.games.outlines(places):
        names = [snapshot.entrants[number].name for number in game.players]
        result = result_in_words(event.rules, names, game.places, game.margin, game.termination)
        rows.append(GameRow(game.number, names, result))
    return rows


def games(event: PublicEvent, snapshot: Snapshot, query: Mapping[str, str]) -> dict[str, Any]:
    chosen = {key: query[key] for key in ("agent", "opponent", "result") if query.get(key)}
    if chosen.get("result", "win") not in RESULT_FILTERS:
        raise HTTPException(400, f"result must be one of {', '.join(RESULT_FILTERS)}")
    agent, opponent = (
        _number_of(snapshot, chosen[key]) if key in chosen else None for key in ("agent", "opponent")
    )
    places = snapshot.games.matching(agent, opponent, chosen.get("result", ""))
    page = whole_number(query.get("page", "1"), "page")
    first = min((page - 1) * GAMES_ON_A_PAGE, len(places))
    rows = _rows(event, snapshot, places[first : first + GAMES_ON_A_PAGE])
    return {"chosen": chosen, "rows": rows, "page": page, "first": first, "found": len(places)}


def agent(event: PublicEvent, snapshot: Snapshot, query: Mapping[str, str]) -> dict[str, Any]:
    results, name = snapshot.results, query.get("name", "")
    number = _number_of(snapshot, name)
    standings = {standing.name: standing for standing in results.standings}
    if name not in standings:
        raise HTTPException(404, f"{name} has only just entered; try again in a moment")
    opponents = [
        met if met.agent == name else Encounter(name, met.agent, met.losses, met.draws, met.wins)
        for met in results.crosstable
        if name in (met.agent, met.opponent)
    ]
    versions = _versions(snapshot.entrants, number)
    return {
        "standing": standings[name],
        "versions": [standings[version.name] for version in versions if version.name in standings],
        "opponents": opponents,
        "notices": snapshot.notices({version.number for version in versions}),
        "rows": _rows(event, snapshot, snapshot.games.matching(number, None, "")[:_LATEST_GAMES]),
    }


def _versions(entrants: list[Entrant], number: int) -> list[Entrant]:
    """Those that it replaced and those that replaced it, the newest first."""
    newest: dict[int, int] = {}
    for entrant in reversed(entrants):
        newest[entrant.number] = newest.get(entrant.successor or entrant.number, entrant.number)
    return [entrant for entrant in reversed(entrants) if newest[entrant.number] == newest[number]]


def game(event: PublicEvent, number: int) -> dict[str, Any]:
    if not (outline := event.games.outline(number)):
        raise HTTPException(404, f"event {event.id} has no finished game {number}")
    entrants, evidence = event.entrants(), next(event.games.read(number, number)).played.evidence
    reasons = {number: evidence.reason} if evidence else {}
    return {
        "number": number,
        "title": title_of(stored_settings(event.settings), len(active(entrants)), event.player_count),
        "names": [entrants[side].name for side in outline.players],
        "replays_itself": event.rules.page_script() is not None,
        "data": viewer_data(event, [outline], entrants, reasons, with_scores=True),
    }
