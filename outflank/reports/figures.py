"""An event's figures. The fields are the keys of `--json`."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from outflank.event.formats import format_of
from outflank.event.formats.format import Format
from outflank.protocol.messages import RoundPairing
from outflank.stats.elo import win_rate


@dataclass(slots=True)
class Standing:
    """One agent's figures in an event. Scores run from 0 to 1, and are None without games. Intervals are at 95%,
    and an error is half the width of one.
    """

    name: str
    spec: str
    file_hash: str | None
    """The SHA-256 of the agent's file, or of its files' hashes if it has several."""
    status: str
    """`active` or `withdrawn`."""
    games: int = 0
    """A game in which it had several seats counts once for each."""
    wins: int = 0
    """The games in which it came first alone. In its `draws` it shared that place."""
    draws: int = 0
    losses: int = 0
    score: float | None = None
    """The win rate, with a draw as half a win. With more than two players, the share of them that it came before."""
    score_interval: tuple[float, float] = (0.0, 1.0)
    forfeits: int = 0
    """Each is also a loss."""
    elo: float | None = None
    """Zero is the anchor, or else the mean of the ratings that are not bounds. In a match the two differ by
    `match.elo`.
    """
    elo_error: float | None = None
    score_as_black: float | None = None
    score_as_white: float | None = None
    mean_margin: float | None = None
    """Its mean lead in discs, or in another game's score, over the games that were played out."""
    seconds_per_move: float | None = None
    cpu_off_turn: float | None = None
    """Cores kept busy during the opponent's turns; None if those were too short to measure."""
    points: float | None = None
    """Swiss points, or knockout rounds won."""
    buchholz: float | None = None
    """The first tie-break of a Swiss event: its opponents' points."""
    elo_bound: Literal["lower", "upper"] | None = None
    """`lower` or `upper` if the games only bound the rating, as after a perfect score."""
    los: float | None = None
    """The likelihood that it is stronger than the agent of the next rank."""
    mean_score: float | None = None
    """In a game for one player, and in one that has `scores` or `view`."""
    mean_score_error: float | None = None
    moves_per_second: float | None = None
    tile_rates: dict[str, float] | None = None
    """In 2048: for each tile, the share of its games that reached at least that."""
    rank: int | None = None
    """From 1; None for an agent that was withdrawn or replaced."""
    replaced_by: str | None = None
    """The name of its next version."""
    byes: int | None = None
    """In a Swiss or knockout event. A bye counts as a round won."""
    total_margin: float | None = None
    """The last tie-break of a Swiss event: the sum of its margins."""
    mean_depth: float | None = None
    """Over the moves for which it gave a depth."""
    nodes_per_second: float | None = None
    """Over the moves for which it gave its nodes."""
    longest_move: float | None = None
    """In seconds. It is None, like the two before, in an event of over 5,000 games that release 0.1 began."""
    tokens: int = 0
    """What a language model read and wrote in its finished games."""
    illegal_answers: int = 0
    """Its answers that named no legal move, with those that it then put right."""
    mean_place: float | None = None
    """From 1, in a game that has `scores` or `view`."""


@dataclass(slots=True)
class SeatScore:
    """The mean score in one seat, whoever had it, over the `games` that were played out."""

    seat: int
    games: int
    mean: float
    error: float | None


@dataclass(slots=True)
class Difference:
    """In a game for one player: by how much `agent` outscores `other`, in the `games` that both played."""

    agent: str
    other: str
    games: int
    mean: float
    error: float | None
    same_draws: bool = True
    """False if one of them came later, and so met chance of its own. The JSON has this key only then."""


@dataclass(slots=True)
class Encounter:
    """All the games between two agents, from the side of the one that stands higher."""

    agent: str
    opponent: str
    wins: int
    draws: int
    losses: int

    @property
    def score(self) -> float:
        return win_rate(self.wins, self.draws, self.losses)


@dataclass(slots=True)
class Match:
    """The figures of an event of two agents, from the side of `agent`, which was entered first."""

    agent: str
    opponent: str
    pentanomial: list[int]
    """How many pairs of games scored 0, 0.5, 1, 1.5 and 2."""
    score: float
    elo: float
    elo_error: float
    nelo: float
    """Normalized Elo."""
    nelo_error: float
    los: float
    """The likelihood that `agent` is the stronger."""


@dataclass(slots=True)
class Verdict:
    """An SPRT's hypotheses, where it stands, and its `result`: passed, failed or undecided."""

    result: str
    model: str
    elo0: float
    elo1: float
    alpha: float
    beta: float
    llr: float
    lower_bound: float
    upper_bound: float
    pentanomial: list[int]


@dataclass(slots=True)
class Forfeit:
    """A game that `agent` forfeited, and why."""

    game: int
    agent: str
    termination: str
    reason: str


@dataclass(slots=True)
class LeftOut:
    """An agent that could not start, and so played no games."""

    name: str
    error: str


@dataclass(slots=True)
class TunedParameter:
    """A parameter's range, and its `path`: its start, and then the estimate after each round."""

    name: str
    start: float
    low: float
    high: float
    path: list[float]


@dataclass(slots=True)
class Tuning:
    """A tuning event's parameters, the `spec` of the agent with the best values, and the `command` that tests it."""

    parameters: list[TunedParameter]
    spec: str
    command: str


@dataclass(slots=True, repr=False)
class EventFigures:
    """All that a report shows of an event. Users get it as `Results`, which adds the printed form."""

    event: int
    title: str
    settings: dict[str, Any]
    games: int
    distinct_games: int
    """Games are the same if they differ only by a symmetry, or by the order of the moves in a given opening."""
    games_left: int
    standings: list[Standing]
    """A `Standing` for each agent, best first. The withdrawn and the replaced come last."""
    crosstable: list[Encounter]
    """An `Encounter` for each two agents that met."""
    forfeits: list[Forfeit]
    """A `Forfeit` for each."""
    left_out: list[LeftOut]
    """A `LeftOut` for each agent that could not start."""
    match: Match | None = None
    """A `Match`, in an event of two agents."""
    sprt: Verdict | None = None
    """A `Verdict`, in an SPRT."""
    warnings: list[str] = field(default_factory=list)
    """What to know before trusting the results, in words."""
    players: int = 2
    """How many the game has."""
    differences: list[Difference] = field(default_factory=list)
    """In a game for one player, a `Difference` for each two agents."""
    identical: list[list[str]] = field(default_factory=list)
    """Groups of students whose submissions have the same code."""
    rounds: list[RoundPairing] = field(default_factory=list)
    """A `RoundPairing` for each pairing of a Swiss or knockout event."""

    best: dict[str, int | float] | None = None
    """In a tuning event: the value found for each parameter."""
    tuning: Tuning | None = None
    """A `Tuning`, in a tuning event."""

    ranked_by: Literal["rating", "score"] = "rating"
    """`score` if the game has one player, or if all its players score alike. There are then no ratings."""
    has_colors: bool = True
    """False for a game that has `scores` or `view`."""
    hidden_information: bool = False
    seats: list[SeatScore] = field(default_factory=list)
    """In such a game, a `SeatScore` for each seat."""

    @property
    def is_by_score(self) -> bool:
        return self.ranked_by == "score"

    @property
    def format(self) -> Format:
        return format_of(self.settings["format"], self.players)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = json.loads(msgspec.json.encode(self))
        for lead in document["differences"]:
            if lead["same_draws"]:
                del lead["same_draws"]
        return document

    def score_matrix(self) -> list[list[float | None]]:
        """Each agent's score against each other, in the order of the standings."""
        rank = {standing.name: index for index, standing in enumerate(self.standings)}
        matrix: list[list[float | None]] = [[None] * len(rank) for _ in rank]
        for met in self.crosstable:
            row, column = rank[met.agent], rank[met.opponent]
            matrix[row][column], matrix[column][row] = met.score, 1 - met.score
        return matrix
