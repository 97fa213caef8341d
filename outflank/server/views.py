"""Games as monitors see them. Of a game with hidden information they see only what it shows to spectators."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import TypeVar

from msgspec import UNSET

from outflank.games.checked_state import RulesError, public_reason
from outflank.games.rules import Rules
from outflank.games.terms import COLORS
from outflank.protocol import limits
from outflank.protocol.codec import encode
from outflank.protocol.messages import Board, Result, Scene, Seats, SideView, Status, Update
from outflank.server.seats import LiveGame, Outcome, Phase, Side
from outflank.support.text import shorten

View = TypeVar("View", Board, Result)

# Boards and results may each take this much of a message, which leaves room for the standings.
_MOST_BYTES = limits.MESSAGE_BYTES // 3


def _side(side: Side, now: float) -> SideView:
    since = side.asked_at if side.seat.waits else side.seat.since
    running = max(0.0, now - since) if side.phase is Phase.THINKING and since is not None else 0.0
    allowed = side.time_allowed
    seconds = side.seconds + running if allowed is None else max(0.0, allowed - running)
    view = SideView(
        name=side.seat.name, seconds=seconds, counts_down=allowed is not None, thinking=side.thinking
    )
    if side.explanation and side.explanation.reasoning:
        view.reasoning = shorten(side.explanation.reasoning, limits.REASONING_SHOWN)
    return view


def _line(rules: Rules, side: Side) -> str:
    if not (side.thinking and side.thought_in):
        return ""
    return " ".join(rules.move_names(side.thought_in, side.thinking.line))


def _scene(rules: Rules, game: LiveGame) -> Scene:
    scene = Scene(len(game.moves), None, chance_moves=game.referee_moves)
    try:
        scene.look = game.state.look
        scene.text = "" if scene.look else shorten(game.state.diagram(), limits.TEXT_LENGTH)
        scene.lines = tuple(_line(rules, side) for side in game.sides)
        if game.last_play:
            state, move = game.last_play
            scene.last_move = state.move_name(move)
            scene.last_mover = COLORS[state.player] if rules.traits.has_colors else None
    except RulesError as error:  # watching must not change the course of an event
        scene.look, scene.text = None, shorten(str(error), limits.TEXT_LENGTH)
    return scene


def _public_scene(rules: Rules, game: LiveGame) -> Scene:
    """Even once the game has ended, since its deal may be played again in other seats."""
    try:
        shown = rules.shown_to(None, game.state)
    except RulesError:  # its message has the whole position
        return Scene(0, None, "look_for(None) failed.\n`outflank check` says why.")
    return Scene(0, shown.look, "" if shown.look else shorten(shown.diagram(), limits.TEXT_LENGTH))


def _board(rules: Rules, game: LiveGame, now: float, *, is_live: bool) -> Board:
    traits, player = rules.traits, game.state.player
    if traits.is_hidden:  # whose turn it is, or whose time runs, can tell who holds what
        sides = [
            SideView(name=side.seat.name, seconds=0, counts_down=False, thinking=None) for side in game.sides
        ]
    else:
        sides = [_side(side, now) for side in game.sides]
    to_move = player if is_live and player >= 0 and not traits.is_hidden else None
    board = Board(
        number=game.scheduled.number, black=sides[0], white=sides[1] if len(sides) > 1 else None, to_move=None
    )
    if traits.has_colors:
        board.to_move = None if to_move is None else COLORS[to_move]
    else:
        board.seats = Seats(sides[2:], to_move, traits.is_hidden)
    if traits.is_hidden:
        board.scene = _public_scene(rules, game)
    elif bitboards := rules.wire.bitboards(game.state, game.moves):
        board.moves, board.flipped = bitboards.moves, bitboards.flipped
        sides[0].discs, sides[1].discs = bitboards.discs
    else:
        board.scene = _scene(rules, game)
    return board


def _result(rules: Rules, outcome: Outcome | Result, now: float) -> Result:
    if isinstance(outcome, Result):  # from a worker of a cluster
        return outcome
    played = outcome.played
    reason = public_reason(played.termination, played.evidence.reason) if played.evidence else ""
    board = _board(rules, outcome.game, now, is_live=False)
    result = Result(board, played.termination, played.winner, played.margin, reason)
    if board.seats:
        result.places, result.scores = list(played.places), list(played.scores or ()) or UNSET
    return result


def _those_that_fit(views: Iterable[View]) -> list[View]:
    """Scenes and reasoning are large, and scenes slow to make, so fewer such boards are shown."""
    kept: list[View] = []
    size = 0
    for view in islice(views, limits.BOARDS_SHOWN):
        board = view.board if isinstance(view, Result) else view
        if board.scene is not UNSET or any(side.reasoning for side in board.sides):
            size += len(encode(view))
            if size > _MOST_BYTES or len(kept) == limits.SCENES_SHOWN:
                break
        kept.append(view)
    return kept


def update(
    rules: Rules,
    status: Status,
    games: dict[int, LiveGame],
    elsewhere: list[Board],
    ended: list[Outcome | Result],
    now: float,
) -> Update:
    boards = chain((_board(rules, game, now, is_live=True) for game in games.values()), elsewhere)
    newest_first = _those_that_fit(_result(rules, outcome, now) for outcome in reversed(ended))
    return Update(status, len(games) + len(elsewhere), _those_that_fit(boards), newest_first[::-1])
