"""Games as the page's viewer takes them. templates/viewer.js reads this."""

from collections.abc import Mapping
from typing import Any

import msgspec

from outflank.games.rules import Rules
from outflank.reports.games import result_in_words
from outflank.results.game import Outline, PlayedGame, lead_of
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.text import plain, shorten
from outflank.views.frames import Frames

# Many games share a result's words if the names are left for the page to fill in. No name holds these characters.
_NAME_MARKS = ("\x01", "\x02")


def viewer_data(
    event: StoredEvent,
    games: list[Outline],
    entrants: list[Entrant],
    reasons: Mapping[int, str],
    *,
    with_scores: bool,
) -> dict[str, Any]:
    """It names only the agents that play in `games`. `reasons` explain forfeits, by the number of the game."""
    rules, frames = event.rules, Frames(event.rules)
    replays_itself = rules.page_script() is not None
    place = {n: at for at, n in enumerate(sorted({side for game in games for side in game.players}))}
    words: dict[str, int] = {}
    rows = []
    for game in games:
        result = result_in_words(rules, _NAME_MARKS, game.places, game.margin, game.termination)
        row = {
            "number": game.number,
            "sides": [place[player] for player in game.players],
            "result": lead_of(game.places),
            "margin": game.margin,
            "words": words.setdefault(result, len(words)),
        }
        if replays_itself:
            row |= {"start": game.start, "moves": game.moves}
        else:
            row |= frames.of(game.start, rules.moves_of(game.moves))
        if game.termination.is_forfeit:
            row["forfeit"] = plain(shorten(reasons.get(game.number, ""), 400))
        if with_scores:
            played = next(event.games.read(game.number, game.number)).played
            row["thinking"] = _thinking(rules, played)
        rows.append(row)
    data = {
        "names": [entrants[number].name for number in place],
        "words": list(words),
        "marginNote": rules.margin_note,
        "games": rows,
    }
    if replays_itself:
        return data | {"start": str(rules.start), "look": msgspec.to_builtins(rules.start.look)}
    return data | {"parts": frames.parts.all}


def _thinking(rules: Rules, played: PlayedGame) -> list[list[Any]]:
    """For each move with any: the frame that shows it, its player, and the score, depth, nodes and reasoning."""
    reasoning = {ply: explanation.reasoning for ply, explanation in played.explanations}
    if not (thinking := dict(played.thinking)) or rules.why_no_positions:
        return []
    rows, frame = [], 0
    for ply, state in enumerate(rules.states_along(played.set_up, played.moves)):
        frame += state.player != state.CHANCE
        if said := thinking.get(ply):
            rows.append(
                [frame, state.player, said.score, said.depth, said.nodes, *filter(None, [reasoning.get(ply)])]
            )
    return rows
