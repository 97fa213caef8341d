"""One event in a database: its settings, entrants and pairings."""

import json
from collections.abc import Iterable
from typing import Any

from outflank.store.database import Database
from outflank.store.games import Games
from outflank.store.rows import Entrant, Opening, Pairing


class StoredEvent:
    def __init__(self, database: Database, event: int | None = None) -> None:
        self.database = database
        self.id = database.find_event(event)
        self.games = Games(database, self.id)
        self.key: str = self._column("key")
        self.created: str = self._column("created")
        self.settings: dict[str, Any] = json.loads(self._column("settings"))

    def _column(self, name: str) -> Any:
        return self.database.query(f"SELECT {name} FROM events WHERE id = ?", self.id)[0][0]

    def openings(self) -> list[Opening]:
        return [(start, moves) for start, moves in json.loads(self._column("openings"))]

    def decided_after(self) -> int | None:
        pairs: int | None = self._column("decided_after")
        return pairs

    def decide_after(self, pairs: int) -> None:
        self.database.write_many("UPDATE events SET decided_after = ? WHERE id = ?", [(pairs, self.id)])

    def entrants(self) -> list[Entrant]:
        """An entrant's number is its index."""
        rows = self.database.query(
            "SELECT number, name, spec, file_hash, status, note, idle_cpu, idle_time FROM entrants "
            "WHERE event = ? ORDER BY number",
            self.id,
        )
        return [Entrant(number, name, json.loads(spec), *rest) for number, name, spec, *rest in rows]

    def save_entrants(self, entrants: Iterable[Entrant]) -> None:
        self.database.write_many(
            "INSERT INTO entrants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (event, number) DO UPDATE SET "
            "file_hash = excluded.file_hash, status = excluded.status, note = excluded.note",
            [
                (
                    self.id,
                    e.number,
                    e.name,
                    json.dumps(e.spec),
                    e.file_hash,
                    e.status,
                    e.note,
                    e.idle_cpu,
                    e.idle_time,
                )
                for e in entrants
            ],
        )

    def save_idle_cpu(self, entrants: Iterable[Entrant]) -> None:
        self.database.write_many(
            "UPDATE entrants SET idle_cpu = ?, idle_time = ? WHERE event = ? AND number = ?",
            [(entrant.idle_cpu, entrant.idle_time, self.id, entrant.number) for entrant in entrants],
        )

    def pairings(self) -> list[Pairing]:
        rows = self.database.query(
            "SELECT round, first, second, first_game, games, first_opening FROM pairings "
            "WHERE event = ? ORDER BY rowid",
            self.id,
        )
        return [Pairing(*row) for row in rows]

    def add_pairings(self, pairings: Iterable[Pairing]) -> None:
        rows = [(self.id, *pairing) for pairing in pairings]
        self.database.write_many("INSERT INTO pairings VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
