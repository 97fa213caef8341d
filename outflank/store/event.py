"""One event in a database: its settings, entrants, pairings and files."""

import copy
import json
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec

from outflank.games.registry import rules_for
from outflank.games.rules import Rules
from outflank.games.spec import parse_rules
from outflank.games.terms import MOST_PLAYERS, Traits
from outflank.games.trust import UntrustedRules, is_trusted, trust
from outflank.store.damage import damaged, decoding
from outflank.store.database import Database, as_json
from outflank.store.games import Games
from outflank.store.rows import Entrant, Incident, IncidentKind, Opening, Pairing
from outflank.support.errors import OutflankError
from outflank.support.files import digest_of

_Key = Annotated[str, msgspec.Meta(pattern=r"^[\w-]+$")]
"""It names a folder that is written to and deleted, so it must not be a path."""
_Seats = Annotated[int, msgspec.Meta(ge=1, le=MOST_PLAYERS)]
_Openings = Annotated[list[Opening], msgspec.Meta(min_length=1)]


class EventGoneError(OutflankError):
    """The event that a long-lived process works for has been deleted."""


def event_with_key(database: Database, key: str) -> "StoredEvent":
    """Another file in the same place can have the same numbers, but never the same keys."""
    for number, known in database.event_keys().items():
        if known == key:
            return StoredEvent(database, number)
    raise EventGoneError("the event that took uploads has been deleted; the site must be started again")


def _standing_of(entrant: Entrant) -> tuple[object, ...]:
    """All but what a runner observes of it."""
    return entrant.name, entrant.spec, entrant.file_hash, entrant.status, entrant.note, entrant.successor


class StoredEvent:
    """Reads and writes one event; the newest if none is named. Its games are in `games`, its submissions in `files`."""

    games_class = Games

    def __init__(self, database: Database, event: int | None = None) -> None:
        self.database = database
        self.id = database.find_event(event)
        self.rules, self.traits = self._game()
        """A game's own code is run only when its positions are needed, and only if the user has run it before."""
        self.player_count = self.traits.player_count
        self.games = self.games_class(database, self.id, self.rules, self.traits)
        self.files = Files(database, self.id)
        with decoding(f"the key of event {self.id}"):
            self.key: str = msgspec.convert(self._column("key"), _Key)
        self.created: str = self._column("created")
        self.read_settings()

    def of_entrants(self, entrants: Collection[int]) -> Self:
        """For reading: the event with only these entrants' games."""
        part = copy.copy(self)
        part.games = self.games.of_entrants(entrants)
        return part

    def read_settings(self) -> None:
        """Another program may have changed them."""
        with decoding(f"the settings of event {self.id}"):
            self.settings = msgspec.convert(json.loads(self._column("settings")), dict[str, Any])

    def _game(self) -> tuple[Rules, Traits]:
        sql = "SELECT rules, source, seats, is_hidden, has_own_scores FROM events WHERE id = ?"
        with decoding(f"the rules of event {self.id}"):
            row = msgspec.convert(
                self.database.query(sql, self.id)[0], tuple[str, bytes | None, _Seats, int, int]
            )
        game, traits = parse_rules(*row[:2]), Traits(row[2], bool(row[3]), bool(row[4]))
        return rules_for(game) if is_trusted(game) else UntrustedRules(game, traits), traits

    def trust_rules(self) -> None:
        """For a command that plays the event, and so runs its game's file."""
        trust(self.rules.spec)
        self.rules = rules_for(self.rules.spec)

    def _column(self, name: str) -> Any:
        return self.database.query(f"SELECT {name} FROM events WHERE id = ?", self.id)[0][0]

    def check_present(self) -> None:
        """The file may have been overwritten since it was opened."""
        if not self.database.has_event_with_key(self.key):
            raise self.database.replaced()

    def change_settings(self, changes: dict[str, Any]) -> None:
        with self.database.transaction():
            self.read_settings()
            self.settings |= changes
            self.database.query(
                "UPDATE events SET settings = ? WHERE id = ?", json.dumps(self.settings), self.id
            )

    def openings(self) -> list[Opening]:
        with decoding(f"the openings of event {self.id}"):
            return msgspec.convert(json.loads(self._column("openings")), _Openings)

    def decided_after(self) -> int | None:
        pairs: int | None = self._column("decided_after")
        return pairs

    def decide_after(self, pairs: int) -> None:
        self.database.write_many("UPDATE events SET decided_after = ? WHERE id = ?", [(pairs, self.id)])

    def entrants(self) -> list[Entrant]:
        """An entrant's number is its index."""
        rows = self.database.query(
            "SELECT number, name, spec, file_hash, status, note, idle_cpu, idle_time, successor FROM entrants "
            "WHERE event = ? ORDER BY number",
            self.id,
        )
        with decoding(f"the agents of event {self.id}"):
            entrants = [Entrant(number, name, json.loads(spec), *rest) for number, name, spec, *rest in rows]
            return msgspec.convert(msgspec.to_builtins(entrants), list[Entrant])  # SQLite checks no types

    def has_baselines(self) -> bool:
        sql = """SELECT 1 FROM entrants WHERE event = ? AND instr(spec, '"baseline"') LIMIT 1"""
        return bool(self.database.query(sql, self.id))

    def save_entrants(self, entrants: Sequence[Entrant]) -> None:
        rows = [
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
                e.successor,
            )
            for e in entrants
        ]
        with self.database.transaction():
            self._rename(entrants)
            self.database.write_many(
                "INSERT INTO entrants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (event, number) "
                "DO UPDATE SET successor = excluded.successor, "
                "spec = excluded.spec, file_hash = excluded.file_hash, status = excluded.status, note = excluded.note",
                rows,
            )

    def save_changes(self, before: Sequence[Entrant], after: Sequence[Entrant]) -> None:
        """Saves the entrants that differ from when they were read, unless another program has changed those too."""
        was = dict(enumerate(map(_standing_of, before)))
        changed = [entrant for entrant in after if _standing_of(entrant) != was.get(entrant.number)]
        with self.database.transaction():
            stored = dict(enumerate(map(_standing_of, self.entrants())))
            if any(stored.get(entrant.number) != was.get(entrant.number) for entrant in changed):
                raise OutflankError(
                    f"another program changed the agents of event {self.id} meanwhile; try again"
                )
            self.save_entrants(changed)

    def _rename(self, entrants: Sequence[Entrant]) -> None:
        stored = dict(self.database.query("SELECT number, name FROM entrants WHERE event = ?", self.id))
        for entrant in entrants:
            if (old := stored.get(entrant.number, entrant.name)) == entrant.name:
                continue
            change = entrant.name, self.id, old
            self.database.query("UPDATE entrants SET name = ? WHERE event = ? AND name = ?", *change)
            self.database.query("UPDATE uploads SET entrant = ? WHERE event = ? AND entrant = ?", *change)
            if self.settings.get("anchor") == old:
                self.change_settings({"anchor": entrant.name})

    def save_note(self, entrant: Entrant) -> None:
        """Unless it has been withdrawn meanwhile."""
        sql = "UPDATE entrants SET note = ? WHERE event = ? AND number = ? AND status = 'active'"
        self.database.write_many(sql, [(entrant.note, self.id, entrant.number)])

    def save_idle_cpu(self, entrants: Iterable[Entrant]) -> None:
        self.database.write_many(
            "UPDATE entrants SET idle_cpu = ?, idle_time = ? WHERE event = ? AND number = ?",
            [(entrant.idle_cpu, entrant.idle_time, self.id, entrant.number) for entrant in entrants],
        )

    def pairings(self) -> list[Pairing]:
        rows = self.database.query(
            "SELECT round, lineup, first_game, games, first_opening FROM pairings "
            "WHERE event = ? ORDER BY rowid",
            self.id,
        )
        with decoding(f"the pairings of event {self.id}"):
            pairings = msgspec.convert(
                [(at, json.loads(lineup), *rest) for at, lineup, *rest in rows], list[Pairing]
            )
        self.games.check_entrants(player for pairing in pairings for player in pairing.players)
        return pairings

    def add_pairings(self, pairings: Iterable[Pairing]) -> None:
        rows = [(self.id, at, as_json(players), *rest) for at, players, *rest in pairings]
        self.database.write_many("INSERT INTO pairings VALUES (?, ?, ?, ?, ?, ?)", rows)

    def add_incident(self, incident: Incident) -> None:
        self.database.write_many("INSERT INTO incidents VALUES (?, ?, ?, ?, ?)", [(self.id, *incident)])

    def incidents(self) -> list[Incident]:
        rows = self.database.query(
            "SELECT entrant, kind, game, reason FROM incidents WHERE event = ? ORDER BY rowid", self.id
        )
        with decoding(f"the incidents of event {self.id}"):
            return [
                Incident(entrant, IncidentKind(kind), game, reason) for entrant, kind, game, reason in rows
            ]


class Files:
    """Adds to and reads one event's files. Get it as `StoredEvent.files`."""

    def __init__(self, database: Database, event: int) -> None:
        self._database, self._event = database, event

    def _row(self, digest: str) -> int | None:
        rows = self._database.query(
            "SELECT rowid FROM files WHERE event = ? AND digest = ?", self._event, digest
        )
        return rows[0][0] if rows else None

    def add(self, digest: str, path: Path) -> None:
        database = self._database
        with database.transaction():
            if self._row(digest) is not None:
                return
            database.query(
                "INSERT INTO files VALUES (?, ?, zeroblob(?))", self._event, digest, path.stat().st_size
            )
            ((row,),) = database.query("SELECT last_insert_rowid()")
            with path.open("rb") as file, database.blob("files", "content", row, writing=True) as blob:
                shutil.copyfileobj(file, blob)

    def copy_to(self, digest: str, path: Path) -> None:
        what = f"the submissions of event {self._event}"
        with self._database.transaction(writing=False):
            if (row := self._row(digest)) is None:
                raise damaged(what, "one of their files is missing")
            with self._database.blob("files", "content", row) as blob, path.open("wb") as file:
                shutil.copyfileobj(blob, file)
        if digest_of(path) != digest:
            raise damaged(what, "one of their files is not the one that was stored")
