"""Results, progress and thinking in words."""

from collections.abc import Sequence

from outflank.agents.interface import Choice
from outflank.games.look import Look
from outflank.games.records.record import MoveDetails, Record
from outflank.games.rules import Rules
from outflank.games.terms import Color, Termination, last_seat
from outflank.protocol.messages import Result, Status
from outflank.results.game import Thinking
from outflank.support.text import counted

BOUND_MARKS = {None: "", "lower": ">", "upper": "<"}
"""Before a rating that the games only bound."""


def progress(status: Status) -> str:
    total = f"/{status.scheduled:,}" if status.scheduled else ""
    note = f", {status.note}" if status.note else ""
    return f"{status.played:,}{total} games{note}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{seconds:.1f}s" if seconds < 99 else f"{minutes}:{rest:02}"


def finish_in_words(
    names: Sequence[str], places: Sequence[int], scores: Sequence[float] | None, ending: Termination
) -> str:
    """The result of a game without colours. The scores are left out if they are not at hand."""
    if ending is not Termination.NORMAL:
        return f"{names[last_seat(tuple(places))]} {ending.in_words}"
    figures = [f"{round(score, 4):z,.10g}" for score in scores or ()]
    first = [name for name, place in zip(names, places, strict=False) if place == 1]
    if len(first) == len(places):
        who = first[0] if len(first) == 1 else "All"
        return f"{who} scored {figures[0]}" if figures else "All scored alike"
    return f"{' and '.join(first)} came first" + (f" (scores {'; '.join(figures)})" if figures else "")


def outcome(game: Result | Record) -> str:
    """A few words, such as "Black +12" or "draw"."""
    if game.places:
        seats = [f"Seat {seat}" for seat in range(len(game.places))]
        return finish_in_words(seats, game.places, game.scores or None, game.termination)
    if game.winner:
        if game.margin is None:
            return f"{game.winner.title()} wins; {game.winner.opponent.title()} {game.termination.in_words}"
        return f"{game.winner.title()} +{abs(game.margin)}"
    if game.termination is Termination.UNFINISHED:
        return "unfinished"
    is_alone = game.board.white is None if isinstance(game, Result) else game.rules.player_count == 1
    if not is_alone:
        return "draw"
    cause = "" if game.termination is Termination.NORMAL else f" ({game.termination})"
    return f"score {game.margin}{cause}"


def margin_note(rules: Rules, margin: float | None, look: Look) -> str:
    is_plain = margin is None or len(look.counts) != 2 or look.counts[0] - look.counts[1] == margin
    return "" if is_plain else rules.margin_note


def result_line(result: Result) -> str:
    black, white = result.board.black, result.board.white
    if result.places:
        names = [side.name for side in result.board.sides]
        scores = result.scores if max(result.places) == 1 else None  # the line has little room
        return finish_in_words(names, result.places, scores or None, result.termination)
    if white is None:
        return f"{black.name}: {outcome(result)}"
    if result.winner is None:
        return f"{black.name} drew with {white.name}"
    winner, loser = (black, white) if result.winner is Color.BLACK else (white, black)
    how = f", who {result.termination.in_words}" if result.margin is None else f" +{abs(result.margin)}"
    return f"{winner.name} beat {loser.name}{how}"


def thoughts(thinking: Thinking | Choice | MoveDetails | None, line: str) -> list[str]:
    """Two lines, either of which may be empty. `line` has the names of the moves that the agent expects."""
    if thinking is None:
        return ["", ""]
    figures = []
    if thinking.score is not None:
        figures.append(f"score {round(thinking.score, 2):+z.6g}")
    if thinking.depth is not None:
        figures.append(f"depth {thinking.depth}")
    if thinking.nodes is not None:
        figures.append(f"{thinking.nodes:,} nodes")
    if isinstance(thinking, MoveDetails) and thinking.tokens:
        figures.append(counted(thinking.tokens, "token"))
    return [", ".join(figures), f"line {line}" if line else ""]
