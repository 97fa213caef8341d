"""The members who may upload to the site, and their tokens."""

import hashlib
import secrets

from outflank.store.database import Database
from outflank.store.uploads import refuse_pending
from outflank.support.errors import unknown

REVOKED = "its token was revoked before it entered"


class Members:
    """Invites, recognises and revokes a database's members. Only a token's hash is stored."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def invite(self, name: str) -> str:
        """Returns a new token, which replaces the member's earlier one."""
        token = secrets.token_hex(24)
        with self._database.transaction():
            self._database.query(
                "INSERT INTO members VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET token_hash = ?2",
                *(name, _hashed(token)),
            )
        return token

    def revoke(self, name: str) -> None:
        if name not in self.all():
            raise unknown("member", name, self.all())
        with self._database.transaction():
            self._database.query("UPDATE members SET token_hash = NULL WHERE name = ?", name)
            refuse_pending(self._database, name, REVOKED)

    def all(self) -> dict[str, bool]:
        """Each name, and whether its token is valid."""
        rows = self._database.query("SELECT name, token_hash IS NOT NULL FROM members ORDER BY name")
        return {name: bool(is_valid) for name, is_valid in rows}

    def owner_of(self, token: str) -> str | None:
        rows = self._database.query("SELECT name FROM members WHERE token_hash = ?", _hashed(token))
        return rows[0][0] if rows else None


def _hashed(token: str) -> str:
    """A token has 192 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()
