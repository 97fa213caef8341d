"""What Swiss and knockout events share: they rank by rounds, and tell who met whom, who won, and what decided it."""

from outflank.event.formats.format import Format
from outflank.event.formats.history import History, Played
from outflank.event.settings import Settings
from outflank.protocol.messages import DecidedBy, RoundPairing
from outflank.stats.spsa import Trial
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant


class ByRounds(Format):
    """A format in which each round is won or lost, and is paired from the `History` of those before it."""

    waits_for_everyone = True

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
