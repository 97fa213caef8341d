"""Games of Go in SGF."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sgfmill import sgf_grammar

from outflank.games.go.archives import is_collection, is_sgf, sgf_texts
from outflank.games.go.state import NAMES, PASS, GoState
from outflank.games.records.notes import BadGameError

HEADER = "(;GM[1]FF[4]SZ[19]"
_COLORS = "BW"
_NUMBERS = {name.encode(): point for point, name in enumerate(NAMES)} | {b"tt": PASS}


def as_sgf(moves: Sequence[int]) -> str:
    nodes = (f";{_COLORS[at % 2]}[{NAMES[move]}]" for at, move in enumerate(moves))
    return f"{HEADER}{''.join(nodes)})"


def holds_go(path: Path) -> bool:
    """By its first SGF game. SGF without GM means Go, but an 8x8 board or squares like f5 mean Othello."""
    if is_collection(path) or is_sgf(path.name):
        for text in sgf_texts(path):
            with suppress(ValueError):
                nodes = sgf_grammar.parse_sgf_game(text).sequence
                first_move = next((node["B"][0] for node in nodes if "B" in node), b"aa")
                if "GM" in nodes[0]:
                    return bool(nodes[0]["GM"] == [b"1"])
                is_othello = nodes[0].get("SZ") == [b"8"] or not first_move.isalpha()
                return not is_othello
    return False


def _moves_of(tree: sgf_grammar.Coarse_game_tree) -> list[int]:
    nodes = list(sgf_grammar.main_sequence_iter(tree))
    if nodes[0].get("GM", [b"1"]) != [b"1"] or nodes[0].get("SZ", [b"19"]) != [b"19"]:
        raise BadGameError("not Go on a 19x19 board")
    if any("AB" in node or "AW" in node for node in nodes):
        raise BadGameError("with handicap or set-up stones")
    state, moves = GoState(), []
    for node in nodes:
        for player, color in enumerate(_COLORS):
            if color not in node:
                continue
            move = _NUMBERS.get(node[color][0].strip())
            if player != state.player or move is None or not state.is_legal(move):
                raise BadGameError("with a move that is illegal or out of turn")
            state = state.play(move)
            moves.append(move)
    return moves


def read_games(path: Path) -> Iterator[list[int] | str]:
    """Each game's moves, or a few words on why it is of no use."""
    for text in sgf_texts(path):
        try:
            trees = sgf_grammar.parse_sgf_collection(text)
        except ValueError:
            trees = []
            yield "not valid SGF"
        for tree in trees:
            try:
                yield _moves_of(tree) or "without moves"
            except BadGameError as error:
                yield str(error)
