"""The commands' tools for 2048, and what `analyze` says of its games and boards."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outflank.agents.spec import Spec
from outflank.cli.game_tools.any_game import Analysis, Chosen, GameTools, Say
from outflank.cli.output import print_json, progress_bar
from outflank.games.checked_state import CheckedState
from outflank.games.records.record import Record
from outflank.games.twenty48.advice import THRESHOLD, Advice, Adviser, Review, as_share, review
from outflank.games.twenty48.board import DIRECTIONS, as_digits
from outflank.games.twenty48.position import Position
from outflank.monitor.analyst import Analyst, Hints
from outflank.support.errors import OutflankError
from outflank.support.tables import table
from outflank.support.text import counted, plain

if TYPE_CHECKING:
    from outflank.client.serving.answerers import Answerer
    from outflank.learning.findings import Findings

_ADVICE_DEPTH, _ANALYSIS_DEPTH = 5, 3
_STARTER = '''\
"""A 2048 agent for Outflank."""


def choose(turn):
    """Return one of turn.legal_moves, or its name: "up", "left", "right" or "down".

    turn.position.tiles        16 values, row by row from the top left; 0 is an empty cell
    turn.position.score        the points so far
    turn.position.play(move)   the position after a slide, before its new tile appears
    turn.rng                   a seeded random.Random; use it, and your games can be repeated

    What you print goes to a log.
    """

    def value(move):
        tiles = turn.position.play(move).tiles
        return sum(tile * 0.5 ** (cell % 4 + cell // 4) for cell, tile in enumerate(tiles)) + 4 * tiles.count(0)

    return max(turn.legal_moves, key=value)
'''


class Twenty48Analyst(Analyst):
    """Holds an adviser. It warns of a move that is worth less than `threshold` of the best."""

    is_instant = True

    def __init__(self, adviser: Adviser, threshold: float, greeting: str = "") -> None:
        self._threshold, self.greeting = threshold, greeting
        self._advise = lru_cache(1)(adviser.advise)  # a move is judged by the advice that was shown for it

    def hints(self, state: CheckedState) -> Hints:
        advice = self._advise(state)
        return Hints([f"Suggested: {advice.best}", "", *advice.as_table().splitlines()], {}, int(advice.best))

    def warning(self, state: CheckedState, move: int) -> str | None:
        advice = self._advise(state)
        return (
            f"Careful: {advice.verdict_on(move)}"
            if advice.worth[DIRECTIONS[move]] < self._threshold
            else None
        )


def _checked_threshold(given: float | None) -> float:
    if given is not None and given > 1:
        raise OutflankError(f"in 2048 --threshold is a share of the best move, from 0 to 1, not {given:g}")
    return THRESHOLD if given is None else given


class Twenty48Tools(GameTools):
    """2048 has a champion, and is served over HTTP at the port that the usual client calls."""

    starter, first_opponent = _STARTER, "greedy"
    demo_agents, demo_pace = ("expectimax:depth=2", "expectimax:depth=1", "greedy", "random"), 0.005
    protocols, http_port = ("http",), 8080
    has_analyst = has_snakes = True
    fewest_depths = 1

    def analyst(self, threshold: float | None, say: Say, snake: str | None = None) -> Analyst:
        from outflank.cli.loading import champion_adviser

        threshold, notes = _checked_threshold(threshold), list[str]()
        adviser = champion_adviser(_ADVICE_DEPTH, notes.append, snake, say)
        return Twenty48Analyst(adviser, threshold, " ".join(notes))

    def analyze(self, chosen: Chosen, analysis: Analysis) -> None:
        from outflank.cli.loading import champion_adviser

        threshold = _checked_threshold(analysis.threshold)
        flags = {
            "--summary": analysis.is_summary,
            "--output": analysis.output,
            "--exact": analysis.exact is not None,
        }
        for flag in filter(flags.get, flags):
            raise OutflankError(f"{flag} works only for Reversi")
        for number, record in chosen:
            if record.rules is not chosen[0][1].rules:
                raise OutflankError(
                    f"game {number} is not one of 2048, as the first is; choose some with --game"
                )
            if analysis.is_snake and not record.set_up:
                raise OutflankError("--snake needs a board, or a game that starts from a given board")
        adviser_for = cache(lambda snake: champion_adviser(analysis.depth or _ANALYSIS_DEPTH, snake=snake))
        documents: list[dict[str, Any]] = []
        for number, record in chosen:
            adviser = adviser_for(record.set_up if analysis.is_snake else None)
            document, text = _analysis_of(number, record, adviser, threshold)
            if not analysis.as_json:
                print(f"\n{text}" if documents else text, flush=True)
            documents.append(document)
        if analysis.as_json:
            print_json({"threshold": threshold, "games": documents})

    def study_depth(
        self, agent: Spec, depths: list[int], settings: dict[str, Any], database: Path, *, keeps_games: bool
    ) -> "Findings":
        from outflank.cli.findings import TERMINAL
        from outflank.learning.studies import depth_2048

        return depth_2048.study(agent, depths, settings, database, TERMINAL, keeps_games=keeps_games)

    def http_service(self) -> "tuple[type[Answerer], Callable[..., Any]]":
        from outflank.client.serving import answerers, http_2048

        return answerers.Answerer2048, http_2048.Service2048

    def parting_words(self, record: Record) -> str:
        last = record.rules.state_after(record.set_up, record.moves)
        return f"The score was {last.score:,}, and the board {record.rules.plain_set_up(str(last))}."


def _analysis_of(
    number: int, record: Record, adviser: Adviser, threshold: float
) -> tuple[dict[str, Any], str]:
    """As JSON, and as text."""
    judged, mistakes = 0, []
    slides = sum(move < len(DIRECTIONS) for move in record.moves)
    with progress_bar(f"Game {number}", slides) as progress:
        for judged, entry in enumerate(review(record, adviser), 1):
            progress(judged)
            if entry.worth < threshold:
                mistakes.append(entry)
    last = record.rules.state_after(record.set_up, record.moves)
    assert isinstance(last, Position)
    advice = None if last.is_over or last.tiles_due else adviser.advise(last)
    document = {
        "game": number,
        "black": record.black,
        "rules": record.rules.spec.name,
        "score": last.score,
        "largest_tile": last.largest_tile,
        "judged": judged,
        "mistakes": [_as_json(entry) for entry in mistakes],
        "position": as_digits(last.tiles),
        "scores": [_option(advice, move) for move in advice.worth] if advice else [],
    }
    blocks = [_game_text(document, mistakes, threshold)] if record.moves else []
    if advice:
        blocks.append(f"{last.diagram()}\n{advice.as_table()}")
    return document, "\n\n".join(blocks) or f"{last.diagram()}\nNo tile can move, so the game is over."


def _option(advice: Advice, move: Any) -> dict[str, Any]:
    return {
        "move": str(move),
        "worth": advice.worth[move],
        "chance": advice.chances.get(move),
        "goal": advice.goal,
    }


def _as_json(entry: Review) -> dict[str, Any]:
    return {
        "number": entry.number,
        "position": as_digits(entry.position.tiles),
        "played": _option(entry.advice, entry.played),
        "best": _option(entry.advice, entry.advice.best),
    }


def _game_text(document: dict[str, Any], mistakes: list[Review], threshold: float) -> str:
    player = f" by {document['black']}" if document["black"] else ""
    heading = plain(
        f"Game {document['game']}{player}: {counted(document['judged'], 'move')}, "
        f"score {document['score']:,}, largest tile {document['largest_tile']}"
    )
    if not mistakes:
        return f"{heading}\nNo move is worth less than {threshold:g} of the best."
    rows = [
        [
            f"{entry.number:,}",
            as_digits(entry.position.tiles),
            str(entry.played),
            str(entry.advice.best),
            as_share(entry.worth),
            f"table for {entry.advice.goal}" if entry.played in entry.advice.chances else "search",
        ]
        for entry in mistakes
    ]
    return f"{heading}\n{table(['Move', 'Board', 'Played', 'Better', 'Worth', 'Judged by'], rows, left={1, 2, 3, 5})}"
