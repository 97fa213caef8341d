"""Updates in words."""

from outflank.agents.interface import Choice
from outflank.games.reversi import Square
from outflank.games.terms import Color, Termination
from outflank.protocol.messages import Result, Status, Thinking


def progress(status: Status) -> str:
    total = f"/{status.scheduled:,}" if status.scheduled else ""
    return f"{status.played:,}{total} games{', ' * bool(status.note)}{status.note}"


def outcome(winner: Color | None, margin: int | None, termination: Termination) -> str:
    if winner is None:
        return "draw" if termination is Termination.NORMAL else "unfinished"
    return f"{winner.title()} " + (f"wins ({termination})" if margin is None else f"+{abs(margin)}")


def result_line(result: Result) -> str:
    board = result.board
    if result.winner is None:
        return f"{board.black.name} drew with {board.white.name}"
    winner, loser = (board.black, board.white) if result.winner is Color.BLACK else (board.white, board.black)
    how = f"({result.termination})" if result.margin is None else f"+{abs(result.margin)}"
    return f"{winner.name} beat {loser.name} {how}"


def thoughts(thinking: Thinking | Choice | None) -> list[str]:
    if thinking is None:
        return []
    figures = [
        "" if thinking.score is None else f"score {round(thinking.score, 2):+z.6g}",
        "" if thinking.depth is None else f"depth {thinking.depth}",
        "" if thinking.nodes is None else f"{thinking.nodes:,} nodes",
    ]
    line = " ".join(str(Square(move)) for move in thinking.line)
    return [", ".join(filter(None, figures)), line and f"line {line}"]
