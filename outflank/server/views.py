"""Games as monitors see them."""

from itertools import chain, islice

from outflank.protocol import limits
from outflank.protocol.messages import Board, Result, SideView, Status, Update
from outflank.server.state import LiveGame, Outcome, Side
from outflank.support.text import shorten


def _side(side: Side, now: float) -> SideView:
    since = side.seat.since
    running = max(0.0, now - since) if side.turn and since is not None else 0.0
    allowed = side.time_allowed
    seconds = side.seconds + running if allowed is None else max(0.0, allowed - running)
    return SideView(side.seat.name, side.discs, seconds, allowed is not None, side.thinking)


def _board(game: LiveGame, now: float, *, live: bool) -> Board:
    to_move = game.mover.color if live else None
    return Board(
        game.scheduled.number,
        _side(game.black, now),
        _side(game.white, now),
        to_move,
        game.moves,
        game.flipped,
    )


def _result(outcome: Outcome, now: float) -> Result:
    played = outcome.played
    reason = shorten(played.evidence.reason, 200) if played.evidence else ""
    return Result(
        _board(outcome.game, now, live=False), played.termination, played.winner, played.margin, reason
    )


def update(
    status: Status,
    games: dict[int, LiveGame],
    elsewhere: list[Board],
    ended: list[Outcome | Result],
    now: float,
) -> Update:
    boards = chain((_board(game, now, live=True) for game in games.values()), elsewhere)
    results = [_result(outcome, now) if isinstance(outcome, Outcome) else outcome for outcome in ended]
    return Update(status, len(games) + len(elsewhere), list(islice(boards, limits.BOARDS_SHOWN)), results)
