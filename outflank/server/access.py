"""Who may reach the server from outside, and on what terms."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from outflank.protocol import address
from outflank.protocol.keys import KeyPair, Members, read_key_pair, read_members
from outflank.support.errors import OutflankError


@dataclass(frozen=True)
class Access:
    """The address to listen on, and the keys that decide who may connect. `of` builds it from the flags."""

    host: str = address.DEFAULT_HOST
    port: int | None = None
    """None takes the default port if it is free, and otherwise any. 0 takes any."""
    keys: KeyPair | None = None
    members: Members | None = None

    @classmethod
    def of(cls, host: str, port: int | None, key: str | None, allow: str | None, insecure: bool) -> Self:
        if key and allow:
            return cls(host, port, read_key_pair(Path(key)), read_members(Path(allow)))
        if key or allow:
            raise OutflankError(
                "give both --key (the server's .key_secret file) and --allow (who may connect)"
            )
        if not insecure and not address.is_loopback(host):
            raise OutflankError(
                f"listening on {host} lets other machines in. Give --key and --allow (see `outflank keys --help`), "
                "or --insecure to let anyone take any name"
            )
        return cls(host, port)

    def endpoint(self, port: int) -> str:
        return f"tcp://{address.join(address.resolve(self.host), port or '*')}"
