"""Sharing the process's limit on open files between connections and everything else."""

import resource
from typing import NamedTuple

from outflank.protocol import limits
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
    allowed, highest = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY:
        return Capacity(local, limits.CONNECTIONS)
    needed = _RESERVED + local + _FEWEST_PUBLIC
    if allowed < needed:
        if highest != resource.RLIM_INFINITY and highest < needed:
            raise OutflankError(
                f"this needs {needed} open files, and the limit is {highest}. Raise `ulimit -n`, or lower -j"
            )
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, highest))
        allowed = needed
    return Capacity(local, min(limits.CONNECTIONS, allowed - _RESERVED - local))
