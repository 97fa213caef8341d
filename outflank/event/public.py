"""What anyone may know of an event. The site, the report page, feedback and monitors show an event only through this.

Everything here is built from a list of what may be shown, so that whatever is added elsewhere stays private.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from outflank.agents.harness import Adapter, Harness
from outflank.agents.names import free_name
from outflank.agents.spec import Baseline, Spec, Submission, as_name
from outflank.event.entrants import CHANGED, REVISED, STOPPED, spec_of
from outflank.event.settings import OPENING_SETS
from outflank.games.checked_state import public_reason
from outflank.games.spec import parse_rules
from outflank.results.game import Evidence, Forfeit, StoredGame
from outflank.store.event import StoredEvent
from outflank.store.games import Games
from outflank.store.rows import Entrant, Incident

CANNOT_START = "it cannot start"

_SETTINGS = (
    *("title", "format", "games", "rounds", "total_games", "same_draws", "debug"),
    *("move_time", "clock", "margin", "hang_timeout", "start_timeout", "build_timeout", "memory"),
    *("sandbox", "sandbox_submissions", "sprt", "sprt_model", "alpha", "beta"),
)


def public_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    shown = {key: settings[key] for key in _SETTINGS if key in settings}
    if "rules" in settings:
        shown["rules"] = parse_rules(settings["rules"]).title
    if "openings" in settings:
        shown["openings"] = settings["openings"] if settings["openings"] in OPENING_SETS else "file"
    return shown


def public_names(entrants: Sequence[Entrant], game: str) -> list[str]:
    """By number. A name that was made from a spec can hold its options, and those can be keys or paths."""
    wanted = [_without_options(entrant.name, spec_of(entrant), game) for entrant in entrants]
    taken = {entrant.name for entrant, name in zip(entrants, wanted, strict=True) if name == entrant.name}
    names = []
    for entrant, name in zip(entrants, wanted, strict=True):
        names.append(name if name == entrant.name else free_name(name, taken))
        taken.add(names[-1])
    return names


def _without_options(name: str, spec: Spec, game: str) -> str:
    """A built-in agent's numbers and switches stay, since they tell `alphabeta:depth=2` from `alphabeta:depth=8`."""
    if spec.labelled or spec.submission or spec.waits:  # a model's name was made without any secret
        return name
    if not spec.target:  # a spec that could not be read is named by its whole text
        return as_name(re.split(r"[/\\]", re.split(r"[\s,]|:(?![/\\])", name)[0])[-1])
    entry = spec.built_in(game)
    shown = {
        key: value if entry and (_is_plain(value) or key == entry.machine_option) else "..."
        for key, value in spec.options.items()
    }
    if ":" not in name or shown == spec.options:
        return name
    return as_name(f"{name.partition(':')[0]}:{','.join(f'{key}={value}' for key, value in shown.items())}")


def _is_plain(value: object) -> bool:
    text = str(value).lower()
    return text in ("true", "false", "on", "off") or text.lstrip("-").replace(".", "", 1).isdigit()


class _PublicGames(Games):
    def read(self, first: int = 1, last: int | None = None) -> Iterator[StoredGame]:
        for game in super().read(first, last):
            if evidence := game.played.evidence:
                game.played.evidence = Evidence(public_reason(game.played.termination, evidence.reason))
            yield game

    def forfeits(self) -> list[Forfeit]:
        return [
            Forfeit(game, loser, termination, public_reason(termination, reason))
            for game, loser, termination, reason in super().forfeits()
        ]


class PublicEvent(StoredEvent):
    """Reads an event without its agents' specs, files, hashes and errors.

    Its `settings` are whole, because figures are computed from them. Show them through `public_settings`.
    """

    games_class = _PublicGames

    def entrants(self) -> list[Entrant]:
        return public_entrants(super().entrants(), self.rules.kind)

    def incidents(self) -> list[Incident]:
        return [Incident(known.entrant, known.kind, known.game, "") for known in super().incidents()]


def public_entrants(entrants: Sequence[Entrant], game: str) -> list[Entrant]:
    return list(map(_public_entrant, entrants, public_names(entrants, game)))


def _public_entrant(entrant: Entrant, name: str) -> Entrant:
    spec = spec_of(entrant)
    shown = Spec(
        name,
        "named",
        "",
        submission=spec.student and Submission(name, previous=spec.student.previous),
        baseline=spec.baseline and Baseline(spec.baseline.games),
        parameters=spec.parameters,
        draws=min(spec.draws, 1),
        harness=None if spec.takes_openings else Harness(Adapter("", takes_openings=False)),
    )
    note = "; ".join(known for known in (CHANGED, REVISED, STOPPED) if known in entrant.note)
    return Entrant(
        number=entrant.number,
        name=name,
        spec=msgspec.to_builtins(shown),
        status=entrant.status,
        note=CANNOT_START if entrant.status == "left_out" else note,
        idle_cpu=entrant.idle_cpu,
        idle_time=entrant.idle_time,
        successor=entrant.successor,
    )
