"""Where finished games go: to the database, to a sequential test, and into what monitors are told."""

from collections import deque
from pathlib import Path

from outflank.event.progress import sequential_test, title_of
from outflank.event.settings import Settings
from outflank.execution.console import Console
from outflank.games.terms import Color, Termination
from outflank.protocol import limits
from outflank.protocol.messages import Forfeited, StandingRow, Status, TestProgress
from outflank.stats.elo import win_rate
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, StoredGame, Totals, head_to_head
from outflank.store.writer import Writer
from outflank.support.text import shorten


class Recorder:
    def __init__(self, event: StoredEvent, settings: Settings, entrants: list[Entrant]) -> None:
        self.played = self.scheduled = sum(totals.games for totals in event.games.totals())
        self.note = ""
        self._test = sequential_test(event, settings)
        self._settings, self._entrants = settings, entrants
        self._forfeits: deque[Forfeited] = deque(maxlen=limits.FORFEITS_SHOWN)
        for forfeit in event.games.forfeits():
            self._note_forfeit(*forfeit)
        self._tallied: tuple[list[Totals], int] = ([], 0)
        self._tables: tuple[list[StandingRow], list[list[float | None]]] = ([], [])
        self._path, self._was_blocked = event.database.path, False
        self.writer = Writer(event)

    def check_storage(self, console: Console) -> None:
        """Raise if games cannot be stored, and say so if they must wait."""
        self.writer.check()
        if self.writer.is_blocked != self._was_blocked:
            self._was_blocked = not self._was_blocked
            if self._was_blocked:
                console.say(f"Warning: {held_by_another(self._path)}")
            else:
                console.say(f"{self._path} is free again, and every finished game is stored.")

    @property
    def is_decided(self) -> bool:
        return self._test is not None and self._test.verdict != "undecided"

    def add(self, game: StoredGame) -> None:
        self.played += 1
        played = game.played
        if played.evidence:
            loser = game.white if played.winner is Color.BLACK else game.black
            self._note_forfeit(game.number, loser, played.termination, played.evidence.reason)
        if (test := self._test) and not self.is_decided:
            first = Color.BLACK if game.number % 2 else Color.WHITE
            test.add(game.number, 1 if played.winner is None else 2 * (played.winner is first))
            if self.is_decided:
                self.writer.add(game, lambda event: event.decide_after(test.pairs))
                return
        self.writer.add(game)

    def _note_forfeit(self, game: int, loser: int, termination: Termination, reason: str) -> None:
        if termination.is_forfeit:
            self._forfeits.append(
                Forfeited(game, self._entrants[loser].name, termination, shorten(reason, 200))
            )

    def remark(self) -> str:
        if not (test := self._test):
            return self.note
        lower, upper = test.sprt.bounds
        return f"LLR {test.llr:.2f} ({lower:.2f}, {upper:.2f}), {test.sprt.model}"

    def status(self) -> Status:
        self.writer.wants_totals = True
        totals = self.writer.totals
        if totals is not self._tallied[0] or len(self._entrants) != self._tallied[1]:
            self._tallied, self._tables = (totals, len(self._entrants)), _tables(self._entrants, totals)
        progress = None
        if test := self._test:
            sprt = test.sprt
            progress = TestProgress(sprt.model, sprt.elo0, sprt.elo1, test.llr, *sprt.bounds, test.counts)
        title = title_of(self._settings, len(self._tables[0]))
        return Status(
            title, self.played, self.scheduled, self.remark(), *self._tables, progress, list(self._forfeits)
        )


def held_by_another(path: Path) -> str:
    return (
        f"another program holds {path}, so games cannot be stored and no new one starts. "
        "Close that program or end its transaction, and the event will go on."
    )


def _tables(
    entrants: list[Entrant], totals: list[Totals]
) -> tuple[list[StandingRow], list[list[float | None]]]:
    """Standings by score, and the crosstable of their top."""
    met = head_to_head(totals)
    tallies = {e.number: StandingRow(e.name, 0, 0, 0) for e in entrants if e.status != "left_out"}
    for (agent, _), (wins, draws, losses) in met.items():
        tally = tallies[agent]
        tally.wins, tally.draws, tally.losses = tally.wins + wins, tally.draws + draws, tally.losses + losses

    order = sorted(tallies, key=lambda n: -win_rate(tallies[n].wins, tallies[n].draws, tallies[n].losses))
    top = order[: limits.CROSSTABLE_SHOWN]
    crosstable = [[win_rate(*met[a, b]) if (a, b) in met else None for b in top] for a in top]
    return [tallies[number] for number in order[: limits.STANDINGS_SHOWN]], crosstable
