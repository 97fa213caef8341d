"""What is stored of a game that has ended, and what its agents are told."""

from collections.abc import Sequence

from msgspec import UNSET, structs

from outflank.games.hidden import view_of
from outflank.games.rules import Rules
from outflank.games.terms import Termination, places_by
from outflank.protocol.messages import EndedGame
from outflank.results.game import Evidence, PlayedGame, SeatResult
from outflank.server.seats import LiveGame, Side
from outflank.server.trace import last_exchanges
from outflank.support.text import shorten


def evidence_against(
    rules: Rules, side: Side, termination: Termination, reason: str, reply: str, traceback: str
) -> Evidence:
    """It shows no more of the position than the side may know."""
    game = side.game
    state = view_of(game.state, side.number) if rules.traits.is_hidden else game.state
    legal = shorten(" ".join(map(state.move_name, state.legal_moves)), 2000)
    exchanges = last_exchanges(side.seat, game.id, rules) if termination.is_forfeit else ""
    return Evidence(reason, str(state), reply, legal, traceback, exchanges)


def as_played(
    rules: Rules,
    game: LiveGame,
    termination: Termination,
    scores: Sequence[float] | None,
    evidence: Evidence | None,
    quitter: Side | None,
) -> PlayedGame:
    """Without `scores`, whoever gave the game up comes last, and any others share the first place."""
    places = places_by(scores or [side is not quitter for side in game.sides])
    seats = [
        SeatResult(places[at], scores[at] if scores else None, side.moves, side.seconds)
        for at, side in enumerate(game.sides)
    ]
    return PlayedGame(
        set_up=game.scheduled.set_up,
        moves=rules.pack_moves(game.moves),
        termination=termination,
        seats=seats,
        referee_moves=game.referee_moves,
        figures=game.state.figures,
        times=game.times,
        thinking=game.thinking,
        explanations=list(game.explanations.items()),
        evidence=evidence,
        efforts=[side.effort for side in game.sides],
    )


def as_told(rules: Rules, game: LiveGame, played: PlayedGame) -> list[EndedGame]:
    """For each side."""
    traits = rules.traits
    moves = () if traits.is_hidden else rules.pack_moves(played.moves)
    ended = EndedGame(game.id, moves, played.termination, played.winner, played.margin)
    if not traits.has_colors:
        ended.places, ended.scores = list(played.places), list(played.scores or ()) or UNSET
    if traits.is_hidden and game.state.is_over:
        return [structs.replace(ended, view=game.state.view(side.number)) for side in game.sides]
    return [ended] * len(game.sides)
