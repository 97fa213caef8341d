"""What a tuning event found, and the command that would confirm it."""

from outflank.agents.spec import Spec
from outflank.event.entrants import spec_of
from outflank.event.formats.tuning import search_so_far
from outflank.event.settings import Settings
from outflank.games.spec import rules_flag
from outflank.reports.figures import EventFigures, TunedParameter, Tuning
from outflank.stats.spsa import Parameter
from outflank.store.event import StoredEvent
from outflank.support.system import quoted

_NEAR_A_LIMIT = 0.05
"""As a share of the range."""
_MANY_FORFEITS = 0.25
_LIMITS = ("move_time", "clock", "openings")


def add_tuning(results: EventFigures, event: StoredEvent, settings: Settings) -> None:
    search, spec = search_so_far(event, settings), spec_of(event.entrants()[0])
    results.best = best = search.best()
    parameters = []
    for parameter, path in zip(search.parameters, zip(*search.path, strict=True), strict=True):
        low, high, *estimates = map(parameter.rounded, (parameter.low, parameter.high, *path))
        parameters.append(TunedParameter(parameter.name, estimates[0], low, high, estimates))
    tuned, start = spec.with_values(best), spec.with_values({})
    results.tuning = Tuning(parameters, str(tuned), _confirming(tuned, start, event, settings))
    if len(results.forfeits) > _MANY_FORFEITS * results.games:
        results.warnings.append(
            "So many games were forfeited that the values say little. Mend the agent first."
        )
    if not results.games_left:
        if tuned == start:
            results.warnings.append(
                "No parameter ended away from its start, so there is no change to confirm."
            )
        results.warnings += [
            f"{p.name} ended near a limit of its range, so a better value may lie beyond it."
            for p in search.parameters
            if _is_near_a_limit(p, best[p.name])
        ]


def _is_near_a_limit(parameter: Parameter, value: float) -> bool:
    room = min(value - parameter.low, parameter.high - value)
    return room < _NEAR_A_LIMIT * (parameter.high - parameter.low)


def _confirming(tuned: Spec, start: Spec, event: StoredEvent, settings: Settings) -> str:
    """It has no seed, so that the test is played on other openings than the tuning was."""
    words = ["outflank match", quoted(f"tuned={tuned}"), quoted(f"start={start}"), "--sprt 0,5"]
    for key in _LIMITS:
        if (value := getattr(start, key, None) or getattr(settings, key)) != getattr(Settings(), key):
            words.append(f"--{key.replace('_', '-')} {quoted(str(value))}")
    return " ".join(words) + rules_flag(event.rules.spec)
