"""Results, progress and thinking in words."""

from outflank.agents.interface import Choice
from outflank.games.look import Look
from outflank.games.records.record import MoveDetails, Record
from outflank.games.rules import Rules
from outflank.games.terms import Color, Termination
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


def outcome(game: Result | Record) -> str:
    """A few words, such as "Black +12" or "draw"."""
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
