"""Where finished games go: to the database, to a sequential test, and into what monitors are told."""

from collections import deque
from pathlib import Path

from outflank.event.entrants import active
from outflank.event.formats import format_of
from outflank.event.formats.rounds import ByRounds, History
from outflank.event.progress import sequential_test, title_of
from outflank.event.public import public_entrants
from outflank.event.settings import Settings
from outflank.execution.console import Console
from outflank.games.checked_state import public_reason
from outflank.games.terms import Termination, last_seat
from outflank.protocol import limits
from outflank.protocol.messages import Forfeited, RoundPairing, StandingRow, Status, TestProgress
from outflank.reports.figures import Standing
from outflank.results.game import StoredGame
from outflank.results.totals import Totals, by_mean_score, head_to_head, tallies
from outflank.stats.elo import win_rate
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, first_agents_half_points
from outflank.store.writer import Writer


class Recorder:
    """Holds a running event's counts, its SPRT, its latest forfeits and the writer that stores its games.

    Give it each game with `add`, ask `status` for what monitors are told, and close its `writer` at the end.
    """

    def __init__(self, event: StoredEvent, settings: Settings, entrants: list[Entrant]) -> None:
        self.played = self.scheduled = event.games.count()
        self.note = ""
        self._test = sequential_test(event, settings)
        self._settings, self._entrants, self._player_count = settings, entrants, event.player_count
        self._game, self._public = event.rules.kind, list[Entrant]()
        self._forfeits: deque[Forfeited] = deque(maxlen=limits.FORFEITS_SHOWN)
        for forfeit in event.games.forfeits():
            self._note_forfeit(*forfeit)
        self._tables_made_from: tuple[list[Totals], int] = ([], 0)
        self._tables: tuple[list[StandingRow], list[list[float | None]]] = ([], [])
        self._path, self._was_blocked = event.database.path, False
        self._history: History | None = None
        self._rated: dict[int, Standing] = {}
        self._is_by_score = False
        self._rounds: list[RoundPairing] = []
        self._format = format_of(settings.format)
        self.writer = Writer(event, self._rank if self._player_count > 1 else None)

    def follow(self, entrants: list[Entrant]) -> None:
        """From now on these are the entrants."""
        self._entrants, self._public, self._tables_made_from = entrants, [], ([], 0)

    def _shown(self) -> list[Entrant]:
        """The entrants as monitors may see them. Agents can join a standalone server at any time."""
        if len(self._public) != len(self._entrants):
            self._public = public_entrants(self._entrants, self._game)
        return self._public

    def _rank(self, event: StoredEvent, totals: list[Totals]) -> None:
        """In the writer's thread, and only while someone watches."""
        from outflank.reports.standings import rated  # an event without monitors starts sooner without NumPy

        self._rated = rated(event, self._settings, totals)
        self._is_by_score = event.games.are_ranked_by_score()
        if isinstance(self._format, ByRounds):
            self._history = History.of(event)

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
            loser = game.players[last_seat(played.places)]
            self._note_forfeit(game.number, loser, played.termination, played.evidence.reason)
        if (test := self._test) and not self.is_decided:
            test.add(game.number, first_agents_half_points(game.number, played.places))
            if self.is_decided:
                self.writer.add(game, lambda event: event.decide_after(test.pairs))
                return
        self.writer.add(game)

    def _note_forfeit(self, game: int, loser: int, termination: Termination, reason: str) -> None:
        if termination.is_forfeit:
            self._forfeits.append(
                Forfeited(game, self._shown()[loser].name, termination, public_reason(termination, reason))
            )

    def remark(self) -> str:
        if not (test := self._test):
            return self.note
        lower, upper = test.sprt.bounds
        return f"LLR {test.llr:.2f} ({lower:.2f}, {upper:.2f}), {test.sprt.model}"

    def status(self) -> Status:
        self.writer.wants_totals = True
        totals = self.writer.totals
        if totals is not self._tables_made_from[0] or len(self._entrants) != self._tables_made_from[1]:
            self._tables_made_from = (totals, len(self._entrants))
            if self._player_count == 1:
                self._tables = (_by_mean_score(self._shown(), totals), [])
            elif self._is_by_score:
                shown = {entrant.number: entrant.name for entrant in active(self._shown())}
                rated = ((shown[number], own) for number, own in self._rated.items() if number in shown)
                rows = [StandingRow(name, 0, 0, 0, (own.games, own.mean_score or 0.0)) for name, own in rated]
                self._tables = (rows[: limits.STANDINGS_SHOWN], [])
            else:
                self._make_tables(totals)
        progress = None
        if test := self._test:
            sprt = test.sprt
            progress = TestProgress(sprt.model, sprt.elo0, sprt.elo1, test.llr, *sprt.bounds, test.counts)
        title = title_of(self._settings, len(self._tables[0]), self._player_count)
        status = Status(
            title, self.played, self.scheduled, self.remark(), *self._tables, progress, list(self._forfeits)
        )
        if self._rounds:
            status.rounds = self._rounds[-limits.PAIRINGS_SHOWN :]
            status.is_knockout = self._format.has_bracket
        return status

    def _make_tables(self, totals: list[Totals]) -> None:
        """The standings, in the order of the report, the crosstable of their top, and any rounds."""
        entrants, met, own = self._shown(), head_to_head(totals), tallies(totals)
        rows = {
            e.number: StandingRow(e.name, own[e.number].wins, own[e.number].draws, own[e.number].losses)
            for e in active(entrants)
        }
        rated = {number: standing for number, standing in self._rated.items() if number in rows}
        for number, standing in rated.items():
            rows[number].mean_score = standing.mean_score
            if standing.elo is not None and standing.elo_error is not None:
                rows[number].rating, rows[number].bound = (
                    (standing.elo, standing.elo_error),
                    standing.elo_bound,
                )
        order = list(dict.fromkeys([*rated, *rows]))
        if (history := self._history) and isinstance(self._format, ByRounds):
            points = self._format.ranking(history, entrants, order)
            order, self._rounds = list(points), self._format.rounds(history, entrants)
            for number in order:
                rows[number].points = points[number]
        top = order[: limits.CROSSTABLE_SHOWN]
        crosstable = [[win_rate(*met[a, b]) if (a, b) in met else None for b in top] for a in top]
        self._tables = [rows[number] for number in order[: limits.STANDINGS_SHOWN]], crosstable


def held_by_another(path: Path) -> str:
    return (
        f"another program holds {path}, so games cannot be stored and no new one starts. "
        "Close that program or end its transaction, and the event will go on."
    )


def _by_mean_score(entrants: list[Entrant], totals: list[Totals]) -> list[StandingRow]:
    scores = {number: (own.games, own.score / own.games) for number, own in tallies(totals).items()}
    order = by_mean_score([entrant.number for entrant in active(entrants)], totals)[: limits.STANDINGS_SHOWN]
    return [StandingRow(entrants[number].name, 0, 0, 0, scores.get(number, (0, 0.0))) for number in order]
