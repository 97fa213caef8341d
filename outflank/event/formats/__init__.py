"""Who meets whom: a class for each pairing format."""

from outflank.event.formats.adaptive import Adaptive
from outflank.event.formats.fixed import Gauntlet, Open, RoundRobin, Solo
from outflank.event.formats.format import Format
from outflank.event.formats.knockout import Knockout
from outflank.event.formats.swiss import Swiss
from outflank.event.formats.tuning import Tuning
from outflank.event.settings import Settings
from outflank.games.rules import Rules
from outflank.support.errors import OutflankError

_FORMATS = {kind.name: kind() for kind in (RoundRobin, Gauntlet, Swiss, Knockout, Adaptive, Tuning, Open)}


def format_of(name: str, player_count: int = 2) -> Format:
    """`name` is an event's setting. In a game for one player nobody meets, whatever that says."""
    return Solo() if player_count == 1 else _FORMATS[name]


def check_player_count(settings: Settings, rules: Rules) -> None:
    """Refuses what needs two players, in a game for any other number."""
    seats, pairing_format = rules.player_count, format_of(settings.format)
    is_unsuited = pairing_format.needs_two_players or (seats == 1 and settings.format != RoundRobin.name)
    flags = {
        f"--format {settings.format}": is_unsuited,
        "--sprt": settings.sprt is not None,
        "--anchor": settings.anchor is not None and seats == 1,
    }
    for flag, is_given in flags.items():
        if is_given and seats != 2:
            raise OutflankError(
                f"{flag} needs two players, and {rules.spec.name} has {'one' if seats == 1 else seats}"
            )
