"""An event's results for anyone: on the site, and in the page that is mailed to a class."""

from typing import Any

from outflank.event.public import PublicEvent, public_settings
from outflank.event.settings import stored_settings
from outflank.reports.figures import Tuning
from outflank.reports.results import Results
from outflank.reports.standings import results_of
from outflank.store.event import StoredEvent

_KEYS = (
    *(
        "event",
        "title",
        "settings",
        "players",
        "games",
        "distinct_games",
        "games_left",
        "standings",
        "crosstable",
    ),
    *("rounds", "differences", "forfeits", "left_out", "match", "sprt", "best", "tuning", "warnings"),
    *("ranked_by", "has_colors", "hidden_information", "seats"),
)


def public_results(event: PublicEvent, anchor: str | None = None) -> Results:
    """`anchor` is an agent's name as the event's owner knows it."""
    anchor = anchor or stored_settings(event.settings).anchor
    owners_names = [entrant.name for entrant in StoredEvent.entrants(event)] if anchor else []
    if anchor in owners_names:
        anchor = event.entrants()[owners_names.index(anchor)].name
    results = results_of(event, anchor)
    results.settings = public_settings(event.settings) | {"anchor": anchor}
    if results.tuning:
        results.tuning = Tuning(results.tuning.parameters, "", "")
    return results


def as_json(results: Results) -> dict[str, Any]:
    """Of `public_results`, without the keys that it leaves empty."""
    document = results.to_dict()
    for standing in document["standings"]:
        del standing["spec"], standing["file_hash"]
    if document["tuning"]:
        del document["tuning"]["spec"], document["tuning"]["command"]
    return {key: document[key] for key in _KEYS}
