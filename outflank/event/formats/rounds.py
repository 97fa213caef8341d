"""What Swiss and knockout events share: the rounds so far, who met whom, who won, and what decided it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from outflank.event.formats.format import Format
from outflank.event.settings import Settings
from outflank.protocol.messages import DecidedBy, RoundPairing
from outflank.stats.spsa import Trial
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant


class Played(NamedTuple):
    """One pairing, from its first agent's side."""

    round: int
    first: int
    second: int | None
    lead: int
    """The first agent's wins minus its losses."""
    discs: float
    """The sum of its margins."""
    is_finished: bool = True
    """Whether all its games were played."""
    withdrawn: frozenset[int] = frozenset()
    """Those of the two that left before it was finished."""
    record: tuple[int, int, int] = (0, 0, 0)
    """The first agent's wins, draws and losses."""

    @property
    def is_open(self) -> bool:
        """Whether it still has games to play."""
        return not (self.is_finished or self.withdrawn)

    @property
    def points(self) -> float:
        """1 for a win, a bye or a walkover, and 1/2 for a tie."""
        if self.is_open or self.first in self.withdrawn:
            return 0
        if self.second is None or self.withdrawn or self.lead > 0:
            return 1
        return 0.5 if self.lead == 0 else 0

    def turned(self) -> "Played":
        """From the second agent's side."""
        assert self.second is not None
        return self._replace(
            first=self.second, second=self.first, lead=-self.lead, discs=-self.discs, record=self.record[::-1]
        )


@dataclass(frozen=True)
class History:
    """Every pairing of an event with its result so far, in the order they were made. `of` reads it."""

    meetings: list[Played]

    @classmethod
    def of(cls, event: StoredEvent) -> Self:
        pairings = event.pairings()
        gone = {entrant.number for entrant in event.entrants() if entrant.status != "active"}
        last_round = {player: p.round for p in pairings for player in (p.first, p.second)}
        meetings = []
        for pairing in pairings:
            record, discs = event.games.outcome_of(pairing)
            lead, is_finished = record[0] - record[2], sum(record) == pairing.games
            # One that was paired again was still there, and has withdrawn only since.
            withdrawn = frozenset(
                player
                for player in gone & {pairing.first, pairing.second}
                if not is_finished and last_round[player] == pairing.round
            )
            meetings.append(
                Played(
                    pairing.round, pairing.first, pairing.second, lead, discs, is_finished, withdrawn, record
                )
            )
        return cls(meetings)

    @property
    def rounds(self) -> int:
        return self.meetings[-1].round if self.meetings else 0

    def seen_by_each(self) -> list[Played]:
        """Every meeting twice, so that each agent comes first once."""
        return self.meetings + [met.turned() for met in self.meetings if met.second is not None]


class ByRounds(Format):
    """A format in which each round is won or lost, and is paired from the `History` of those before it."""

    waits_for_everyone = needs_two_players = True

    def ranking(self, history: History, entrants: list[Entrant], order: list[int]) -> dict[int, float]:
        """The entrants in `order`, best first, each with its points. That order may settle ties."""
        raise NotImplementedError

    def places(self, history: History) -> list[int]:
        """Each pairing's place in its round, from 0."""
        places: list[int] = []
        for at, met in enumerate(history.meetings):
            places.append(places[-1] + 1 if at and history.meetings[at - 1].round == met.round else 0)
        return places

    def decision(self, met: Played) -> tuple[int | None, DecidedBy | None]:
        """The winner of a pairing, if it has one, and what decided it."""
        if met.second is None:
            return met.first, "bye"
        if met.is_open:
            return None, None
        winner = next((side.first for side in (met, met.turned()) if side.points == 1), None)
        return winner, "walkover" if met.withdrawn else "games"

    def progress(self, event: StoredEvent, settings: Settings, round_number: int) -> tuple[str, Trial | None]:
        return f"round {round_number}", None

    def rounds(self, history: History, entrants: list[Entrant]) -> list[RoundPairing]:
        """Every pairing so far, for people."""
        rows = []
        for met, place in zip(history.meetings, self.places(history), strict=True):
            (winner, decided_by), (wins, draws, losses) = self.decision(met), met.record
            rows.append(
                RoundPairing(
                    round=met.round,
                    place=place,
                    agent=entrants[met.first].name,
                    opponent=None if met.second is None else entrants[met.second].name,
                    wins=wins,
                    draws=draws,
                    losses=losses,
                    margin=met.discs,
                    winner=None if winner is None else entrants[winner].name,
                    decided_by=decided_by,
                )
            )
        return rows
