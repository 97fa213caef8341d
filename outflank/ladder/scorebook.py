"""Where finished games go: to the database, to a sequential test, and into what monitors are told."""

from outflank.ladder.results import sequential_test, title_of
from outflank.ladder.settings import Settings
from outflank.protocol import limits
from outflank.protocol.messages import Status, Tally
from outflank.rules import Color
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, StoredGame
from outflank.store.writer import Writer


class Scorebook:
    def __init__(self, event: StoredEvent, settings: Settings, entrants: list[Entrant]) -> None:
        self.played = sum(totals.games for totals in event.games.totals())
        self.scheduled = self.played
        self.note = ""
        self._test = sequential_test(event, settings)
        self._settings, self._entrants = settings, entrants
        self.writer = Writer(event)

    @property
    def is_decided(self) -> bool:
        return self._test is not None and self._test.verdict != "undecided"

    def add(self, game: StoredGame) -> None:
        self.played += 1
        if (test := self._test) and not self.is_decided:
            first = Color.BLACK if game.number % 2 else Color.WHITE
            test.add(game.number, 1 if game.played.winner is None else 2 * (game.played.winner is first))
            if self.is_decided:
                self.writer.add(game, lambda event: event.decide_after(test.pairs))
                return
        self.writer.add(game)

    def remark(self) -> str:
        if not (test := self._test):
            return self.note
        lower, upper = test.sprt.bounds
        return f"LLR {test.llr:.2f} ({lower:.2f}, {upper:.2f}), {test.sprt.model}"

    def status(self) -> Status:
        self.writer.wants_totals = True
        tallies = {e.number: Tally(e.name, 0, 0, 0) for e in self._entrants if e.status != "left_out"}
        for totals in self.writer.totals:
            draws = totals.games - totals.black_wins - totals.white_wins
            for player, wins in ((totals.black, totals.black_wins), (totals.white, totals.white_wins)):
                tally = tallies[player]
                tally.wins += wins
                tally.draws += draws
                tally.losses += totals.games - draws - wins
        ranked = sorted(
            tallies.values(), key=lambda t: (t.losses - t.wins) / (t.wins + t.draws + t.losses or 1)
        )
        title = title_of(self._settings, len(tallies))
        return Status(title, self.played, self.scheduled, self.remark(), ranked[: limits.STANDINGS_SHOWN])
