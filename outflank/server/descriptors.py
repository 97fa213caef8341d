"""Sharing the process's limit on open files between connections and everything else."""

from typing import NamedTuple

from outflank.protocol import limits
from outflank.support import system
from outflank.support.errors import OutflankError

# For the database, ZeroMQ's own use and imports, and for connections that were accepted but not yet counted.
_RESERVED = 48
_SPARE_LOCAL, _FEWEST_PUBLIC = 4, 4


class Capacity(NamedTuple):
    """How many connections each of the server's two sockets may have."""

    local: int
    public: int


def capacity_for(local_processes: int) -> Capacity:
    local = local_processes + _SPARE_LOCAL
    needed = _RESERVED + local + _FEWEST_PUBLIC
    if (allowed := system.most_open_files(needed)) is None:
        return Capacity(local, limits.CONNECTIONS)
    if allowed < needed:
        advice = "Lower -j" if system.IS_WINDOWS else "Raise `ulimit -n`, or lower -j"
        raise OutflankError(f"this needs {needed} open files, and the limit is {allowed}. {advice}")
    return Capacity(local, min(limits.CONNECTIONS, allowed - _RESERVED - local))
