"""Games as the page's viewer takes them. templates/viewer.js reads this."""

from collections.abc import Mapping
from typing import Any

import msgspec

from outflank.games.rules import Rules
from outflank.games.terms import MOST_PLAYERS
from outflank.reports.games import result_in_words
from outflank.results.game import Outline, PlayedGame
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.text import plain, shorten
from outflank.views.frames import Frames

# Many games share a result's words if the names are left for the page to fill in. No name holds these characters.
_NAME_MARKS = [chr(1 + seat) for seat in range(MOST_PLAYERS)]


def views_of(event: StoredEvent) -> range:
    """The seats from which a game can be viewed, beside the view that shows everything."""
    return range(event.player_count if event.traits.is_hidden else 0)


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
        result = result_in_words(event, _NAME_MARKS, game)
        row = {
            "number": game.number,
            "sides": [place[player] for player in game.players],
            "places": game.places,
            "margin": game.margin,
            "words": words.setdefault(result, len(words)),
        }
        if is_secret := event.games.is_secret(game.number):
            row |= frames.of_text("This game is shown once its deal has been played in every seat.")
        elif replays_itself:
            row |= {"start": game.start, "moves": game.moves}
        else:
            row |= frames.of(game.start, rules.moves_of(game.moves), views_of(event))
        if game.termination.is_forfeit:
            row["forfeit"] = plain(shorten(reasons.get(game.number, ""), 400))
        if with_scores and not is_secret:
            played = next(event.games.read(game.number, game.number)).played
            row["thinking"] = _thinking(rules, played)
        rows.append(row)
    data = {
        "names": [entrants[number].name for number in place],
        "words": list(words),
        "marginNote": rules.margin_note,
        "hasColors": event.traits.has_colors,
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
