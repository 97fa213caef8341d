"""Who meets whom: a class for each pairing format."""

from outflank.event.formats.adaptive import Adaptive
from outflank.event.formats.fixed import Gauntlet, Open, RoundRobin, Solo
from outflank.event.formats.format import Format
from outflank.event.formats.knockout import Knockout
from outflank.event.formats.swiss import Swiss
from outflank.event.formats.tuning import Tuning

_FORMATS = {kind.name: kind() for kind in (RoundRobin, Gauntlet, Swiss, Knockout, Adaptive, Tuning, Open)}


def format_of(name: str, player_count: int = 2) -> Format:
    """`name` is an event's setting. In a game for one player nobody meets, whatever that says."""
    return Solo() if player_count == 1 else _FORMATS[name]
