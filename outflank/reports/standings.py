"""From an event's stored games to its results."""

from collections import defaultdict
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path

from outflank.agents.spec import Spec
from outflank.event.entrants import active, identical_submissions, spec_of
from outflank.event.formats import format_of, swiss
from outflank.event.formats.rounds import ByRounds, History
from outflank.event.formats.tuning import search_so_far
from outflank.event.openings import Transpositions
from outflank.event.progress import games_left, sequential_test, title_of
from outflank.event.settings import OPENING_SETS, Settings, stored_settings
from outflank.games.spec import rules_flag
from outflank.reports import by_seat, one_player, warnings
from outflank.reports.figures import (
    Encounter,
    EventFigures,
    Forfeit,
    LeftOut,
    Match,
    Standing,
    TunedParameter,
    Tuning,
    Verdict,
)
from outflank.reports.results import Results
from outflank.results.game import Effort
from outflank.results.totals import Tally, Totals, by_mean_score, head_to_head, tallies
from outflank.stats.elo import match_figures, score_interval
from outflank.stats.finishes import Finishes
from outflank.stats.ratings import Ratings, fit_ratings
from outflank.stats.samples import Samples
from outflank.stats.spsa import Parameter
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError, unknown
from outflank.support.system import quoted

_NEAR_A_LIMIT = 0.05
"""As a share of the range."""
_MANY_FORFEITS = 0.25
_LIMITS = ("move_time", "clock", "openings")
_MOST_REPLAYED = 5000
"""Games. Only a replay tells who made each move, and a report should not wait for a million of those."""
# The system counts CPU time in hundredths of a second, so a shorter watch says nothing.
_LEAST_IDLE_SECONDS = 0.5


def results_in(path: Path, number: int | None, anchor: str | None = None) -> Results:
    with Database(path) as database:
        return results_of(StoredEvent(database, number), anchor)


def results_of(event: StoredEvent, anchor: str | None = None) -> Results:
    with event.database.transaction(writing=False):  # a runner may be adding games
        return _results(event, stored_settings(event.settings), anchor)


def _results(event: StoredEvent, settings: Settings, anchor: str | None) -> Results:
    entrants, totals = event.entrants(), event.games.totals()
    standings = _blank_standings(entrants)
    losses = event.games.forfeits()
    forfeits = [forfeit for forfeit in losses if forfeit.termination.is_forfeit]
    for forfeit in forfeits:
        standings[forfeit.loser].forfeits += 1
    pairing_format, rounds = format_of(settings.format), []
    _add_totals(standings, event, totals, finishes := _finishes_of(event))
    if is_by_score := event.games.are_ranked_by_score():
        if anchor is not None:
            why = "has one" if event.player_count == 1 else "gives all the same score"
            raise OutflankError(f"--anchor needs two players who compete, and {event.rules.spec.name} {why}")
        samples, match, crosstable = [], None, []
        ranked = _with_ranks(_by_score(standings, totals, finishes))
    else:
        samples = event.games.samples()
        ratings, match = _rate(standings, samples, finishes, anchor or settings.anchor, settings)
        ranked = {number: standings[number] for number in ratings.best_first(standings)}
        if isinstance(pairing_format, ByRounds):
            history = History.of(event)
            ranked = _by_rounds(ranked, entrants, history, pairing_format)
            rounds = pairing_format.rounds(history, entrants)
        ranked = _with_ranks(ranked)
        _add_superiority(ranked, ratings, match)
        crosstable = _crosstable(ranked, totals)
    games = sum(pairing.games for pairing in totals)
    _add_efforts(standings, _efforts_of(event, games))
    transpositions = _transpositions(event, settings)
    reshape = transpositions.reshape if transpositions else None
    results = Results(
        event=event.id,
        title=title_of(settings, len(active(entrants)), event.player_count),
        settings=event.settings,
        games=games,
        distinct_games=event.games.distinct(reshape),
        games_left=games_left(event, settings),
        standings=list(ranked.values()),
        crosstable=crosstable,
        forfeits=[Forfeit(f.game, entrants[f.loser].name, f.termination.value, f.reason) for f in forfeits],
        left_out=[LeftOut(e.name, e.note) for e in entrants if e.status == "left_out"],
        match=match,
        sprt=_verdict(event, settings),
        players=event.player_count,
        differences=list(one_player.differences(ranked, event)) if event.player_count == 1 else [],
        identical=identical_submissions(entrants),
        rounds=rounds,
        ranked_by="score" if is_by_score else "rating",
        has_colors=event.traits.has_colors,
        hidden_information=event.traits.is_hidden,
        seats=by_seat.seat_scores(finishes) if finishes else [],
    )
    may_be_many = warnings.are_many(results.games - results.distinct_games, results)
    repeats = event.games.repeats(reshape) if may_be_many else 0  # counting them is slow
    results.warnings = warnings.about_openings(entrants, settings)
    results.warnings += warnings.about(results, entrants, samples, repeats)
    if warning := transpositions.warning():
        results.warnings.append(f"{warning[0].upper()}{warning[1:]}")
    results.warnings += warnings.about_incidents(event.incidents(), losses, entrants)
    if pairing_format.is_self_play:
        _add_tuning(results, event, settings)
    return results


def rated(event: StoredEvent, settings: Settings, totals: list[Totals]) -> dict[int, Standing]:
    """The strongest first, with the ratings that a report would give and little else. It is for a running event."""
    standings = _blank_standings(event.entrants())
    anchor = next((s.name for s in standings.values() if s.name == settings.anchor), None)
    _add_totals(standings, event, totals, finishes := _finishes_of(event))
    if event.games.are_ranked_by_score():
        return _by_score(standings, totals, finishes)
    ratings, _ = _rate(standings, event.games.samples(), finishes, anchor, settings)
    return {number: standings[number] for number in ratings.best_first(standings)}


def unrated(part: StoredEvent, entrant: Entrant, entrants: list[Entrant]) -> tuple[Standing, list[Encounter]]:
    """One agent's own figures, and its games against each opponent. `part` must have all its games."""
    totals = part.games.totals()
    involved = {entrant.number, *(player for group in totals for player in group.players)}
    standings = {number: _standing(entrants[number], entrants) for number in sorted(involved)}
    own, met = standings[entrant.number], head_to_head(totals)
    _add_totals(standings, part, totals, _finishes_of(part))
    if part.player_count == 2:
        own.score_interval = score_interval(
            own.score or 0, own.games, _pentanomials(part.games.samples())[entrant.number]
        )
    _add_efforts(standings, part.games.efforts())
    opponents = (number for number in standings if (entrant.number, number) in met)
    return own, [
        Encounter(own.name, entrants[number].name, *met[entrant.number, number]) for number in opponents
    ]


def _blank_standings(entrants: list[Entrant]) -> dict[int, Standing]:
    return {
        entrant.number: _standing(entrant, entrants) for entrant in entrants if entrant.status != "left_out"
    }


def _finishes_of(event: StoredEvent) -> Finishes | None:
    """Reading every game is slow, and sums are enough for a game with colours or with one player."""
    return None if event.traits.has_colors or event.player_count == 1 else event.games.finishes()


def _by_score(
    standings: dict[int, Standing], totals: list[Totals], finishes: Finishes | None
) -> dict[int, Standing]:
    if finishes:
        return by_seat.best_scores_first(standings)
    return {number: standings[number] for number in by_mean_score(standings, totals)}


def _rate(
    standings: dict[int, Standing],
    samples: list[Samples],
    finishes: Finishes | None,
    anchor: str | None,
    settings: Settings,
) -> tuple[Ratings, Match | None]:
    ratings = _add_estimates(standings, samples, finishes, anchor, settings)
    if finishes and finishes.seats > 2:
        return ratings, None
    pairs = _pentanomials(samples)
    for number, standing in standings.items():
        standing.score_interval = score_interval(standing.score or 0, standing.games, pairs[number])
    match = None if format_of(settings.format).is_self_play else _match(standings, samples)
    if match:
        _take_elo_from(match, *standings.values(), anchor=anchor)
    return ratings, match


def _transpositions(event: StoredEvent, settings: Settings) -> Transpositions:
    """The default openings are known to have none."""
    openings = [] if settings.openings in OPENING_SETS or event.rules.why_no_positions else event.openings()
    return Transpositions(event.rules, openings)


def _with_ranks(ordered: dict[int, Standing]) -> dict[int, Standing]:
    """Those that play no more come last, and take no rank."""
    ranked = dict(sorted(ordered.items(), key=lambda item: item[1].status != "active"))
    for rank, standing in enumerate(ranked.values(), 1):
        standing.rank = rank if standing.status == "active" else None
    return ranked


def _standing(entrant: Entrant, entrants: list[Entrant]) -> Standing:
    standing = Standing(entrant.name, str(spec_of(entrant)), entrant.file_hash, entrant.status)
    if entrant.successor is not None:
        standing.replaced_by = entrants[entrant.successor].name
    if entrant.idle_time >= _LEAST_IDLE_SECONDS:
        standing.cpu_off_turn = entrant.idle_cpu / entrant.idle_time
    return standing


def _ratio(total: float, count: float) -> float | None:
    return total / count if count else None


def _add_totals(
    standings: dict[int, Standing], event: StoredEvent, totals: list[Totals], finishes: Finishes | None
) -> None:
    if event.player_count == 1:
        one_player.add_figures(standings, event, totals)
        return
    whole, first_seat, second_seat = tallies(totals), tallies(totals, 0), tallies(totals, 1)
    for number, standing in standings.items():
        own = whole[number]
        standing.games, standing.wins, standing.draws, standing.losses = (
            own.games,
            own.wins,
            own.draws,
            own.losses,
        )
        standing.score = _share_of_points(own)
        standing.score_as_black = _share_of_points(first_seat[number])
        standing.score_as_white = _share_of_points(second_seat[number])
        standing.mean_margin = _ratio(own.score, own.scored)
        standing.seconds_per_move = _ratio(own.seconds, own.moves)
    if finishes:
        by_seat.add_figures(standings, totals, finishes)


def _share_of_points(tally: Tally) -> float | None:
    return _ratio(tally.wins + tally.draws / 2, tally.games)


def _pentanomials(samples: list[Samples]) -> dict[int, list[int]]:
    counts: dict[int, list[int]] = defaultdict(lambda: [0] * 5)
    for first, second, games, points, times in samples:
        if games == 2:
            counts[first][int(2 * points)] += times
            counts[second][4 - int(2 * points)] += times
    return counts


def _add_estimates(
    standings: dict[int, Standing],
    samples: list[Samples],
    finishes: Finishes | None,
    anchor: str | None,
    settings: Settings,
) -> Ratings:
    numbers = {standing.name: number for number, standing in standings.items()}
    if anchor is not None and anchor not in numbers:
        raise unknown("anchor", anchor, numbers)
    broken = {number for number, standing in standings.items() if standing.mean_margin is None}
    ratings = fit_ratings(
        max(standings, default=0) + 1,
        samples,
        numbers[anchor] if anchor else None,
        broken,
        is_adaptive=format_of(settings.format).pairs_by_rating,
        finishes=finishes,
    )
    for number, standing in standings.items():
        if rating := ratings[number]:
            standing.elo, standing.elo_error, standing.elo_bound = rating.elo, rating.error, rating.bound
    return ratings


def _take_elo_from(match: Match, first: Standing, second: Standing, *, anchor: str | None) -> None:
    """So that the ratings of two agents differ by the match's own figure."""
    share = {first.name: 0.0, second.name: 1.0}.get(anchor or "", 0.5)
    for standing, part in ((first, share), (second, share - 1)):
        standing.elo, standing.elo_error = part * match.elo or 0.0, abs(part) * match.elo_error
        standing.elo_bound = None


def _add_superiority(ranked: dict[int, Standing], ratings: Ratings, match: Match | None) -> None:
    for number, following in pairwise(ranked):
        standing = ranked[number]
        if match:  # it has a figure of its own, and the report should not give two
            standing.los = match.los if match.agent == standing.name else 1 - match.los
        elif ranked[following].rank:
            standing.los = ratings.superiority(number, following)


def _by_rounds(
    standings: dict[int, Standing], entrants: list[Entrant], history: History, pairing_format: ByRounds
) -> dict[int, Standing]:
    order = list(standings)
    points = pairing_format.ranking(history, entrants, order)
    for number, standing in standings.items():
        standing.points = points[number]
        standing.byes = sum(met.first == number and met.second is None for met in history.meetings)
    if pairing_format.has_tie_breaks:
        for number, place in swiss.places(history, order).items():
            standings[number].buchholz, standings[number].total_margin = place.buchholz, place.discs
    return {number: standings[number] for number in points}


def _crosstable(ranked: dict[int, Standing], totals: list[Totals]) -> list[Encounter]:
    met, numbers = head_to_head(totals), list(ranked)
    return [
        Encounter(ranked[agent].name, ranked[opponent].name, *met[agent, opponent])
        for rank, agent in enumerate(numbers)
        for opponent in numbers[rank + 1 :]
        if (agent, opponent) in met
    ]


def _match(standings: dict[int, Standing], samples: list[Samples]) -> Match | None:
    if len(standings) != 2 or not any(counts := _pentanomials(samples)[min(standings)]):
        return None
    first, second = standings.values()
    return Match(first.name, second.name, counts, **asdict(match_figures(counts)))


def _verdict(event: StoredEvent, settings: Settings) -> Verdict | None:
    if (test := sequential_test(event, settings)) is None:
        return None
    sprt = test.sprt
    hypotheses = (sprt.model, sprt.elo0, sprt.elo1, sprt.alpha, sprt.beta)
    return Verdict(test.verdict, *hypotheses, test.llr, *sprt.bounds, test.counts)


def _efforts_of(event: StoredEvent, games: int) -> dict[int, Effort]:
    """The first release stored no sums, so its games are replayed."""
    efforts = event.games.efforts()
    if sum(effort.games for effort in efforts.values()) < games * event.player_count:
        efforts = (
            _from_the_games(event) if games <= _MOST_REPLAYED and not event.rules.why_no_positions else {}
        )
    return efforts


def _add_efforts(standings: dict[int, Standing], efforts: dict[int, Effort]) -> None:
    for number, effort in efforts.items():
        if standing := standings.get(number):
            standing.longest_move = effort.longest if standing.seconds_per_move is not None else None
            standing.mean_depth = effort.depths / effort.depth_moves if effort.depth_moves else None
            standing.nodes_per_second = effort.nodes / effort.node_seconds if effort.node_seconds else None
            standing.tokens, standing.illegal_answers = effort.tokens, effort.illegal_answers


def _from_the_games(event: StoredEvent) -> dict[int, Effort]:
    efforts: dict[int, Effort] = defaultdict(Effort)
    for game in event.games.read():
        played, thinking = game.played, dict(game.played.thinking)
        movers = event.rules.movers(played.set_up, played.moves)
        chosen = [ply for ply in movers if ply >= played.opening]
        for ply, seconds in zip(chosen, played.times, strict=False):
            efforts[game.players[movers[ply]]].add_move(seconds, thinking.get(ply))
    for entrant, sums in event.games.efforts().items():  # these two sums cover every game
        efforts[entrant].tokens, efforts[entrant].illegal_answers = sums.tokens, sums.illegal_answers
    return efforts


def _add_tuning(results: EventFigures, event: StoredEvent, settings: Settings) -> None:
    search, spec = search_so_far(event, settings), spec_of(event.entrants()[0])
    results.best = best = search.best()
    parameters = []
    for parameter, path in zip(search.parameters, zip(*search.path, strict=True), strict=True):
        low, high, *estimates = map(parameter.rounded, (parameter.low, parameter.high, *path))
        parameters.append(TunedParameter(parameter.name, estimates[0], low, high, estimates))
    tuned, start = spec.with_values(best), spec.with_values({})
    results.tuning = Tuning(parameters, str(tuned), _confirming(tuned, start, event, settings))
    if len(results.forfeits) > _MANY_FORFEITS * results.games:
        results.warnings.append(
            "So many games were forfeited that the values say little. Mend the agent first."
        )
    if not results.games_left:
        if tuned == start:
            results.warnings.append(
                "No parameter ended away from its start, so there is no change to confirm."
            )
        results.warnings += [
            f"{p.name} ended near a limit of its range, so a better value may lie beyond it."
            for p in search.parameters
            if _is_near_a_limit(p, best[p.name])
        ]


def _is_near_a_limit(parameter: Parameter, value: float) -> bool:
    room = min(value - parameter.low, parameter.high - value)
    return room < _NEAR_A_LIMIT * (parameter.high - parameter.low)


def _confirming(tuned: Spec, start: Spec, event: StoredEvent, settings: Settings) -> str:
    """It has no seed, so that the test is played on other openings than the tuning was."""
    words = ["outflank match", quoted(f"tuned={tuned}"), quoted(f"start={start}"), "--sprt 0,5"]
    for key in _LIMITS:
        if (value := getattr(start, key, None) or getattr(settings, key)) != getattr(Settings(), key):
            words.append(f"--{key.replace('_', '-')} {quoted(str(value))}")
    return " ".join(words) + rules_flag(event.rules.spec)
