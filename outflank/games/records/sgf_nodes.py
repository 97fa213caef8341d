"""What SGF is like in every game: a main line of nodes, the details of a game, and its result."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import TypeAlias

from sgfmill import sgf_grammar

from outflank.games.records import properties
from outflank.games.records.record import GIVEN_MOVES, THINKING, BadGameError, Notes, Record
from outflank.games.records.splitting import SGF_START, trees
from outflank.games.terms import Color, Termination
from outflank.support.text import shorten

Node: TypeAlias = dict[str, list[str]]

# Edax loses the moves after a property of more than two letters. XR, XC and XO are our own.
DETAILS = {
    "black": "PB",
    "white": "PW",
    "id": "GN",
    "event": "EV",
    "site": "PC",
    "date": "DT",
    "round": "RO",
    "black_rating": "BR",
    "white_rating": "WR",
    "time_control": "TM",
    "comment": "GC",
    "reason": "XR",
    properties.CAUSE: "XC",
    GIVEN_MOVES: "XO",
}
"""The property that holds each of a record's names and tags."""
SET_UP = ("AB", "AW", "AE")
CAUSES = {"R": Termination.RESIGN, "T": Termination.TIME, "F": Termination.CRASH}
GAMES = {"1": "Go", "2": "Othello", "3": "chess", "4": "Gomoku", "6": "backgammon", "11": "Hex"}

_IN_EVERY_GAME = {"B", "W", *SET_UP, "RE", "PL", "GM", "FF", "SZ", "CA", "AP"}
_VALUE_OR_SMALL_NAME = re.compile(r"\[(?:[^\\\]]++|\\.?)*+\]?|(?<![A-Za-z])([a-z]++)(?=\s*+\[)", re.DOTALL)


def split(text: str) -> Iterator[str]:
    return trees(text, is_sgf=True)


def main_line(text: str, understood: Collection[str], notes: Notes) -> list[Node]:
    """`understood` are the properties that the caller reads, beyond the moves, the set-up and the result."""
    text = _VALUE_OR_SMALL_NAME.sub(lambda match: match[1].upper() if match[1] else match[0], text)
    text = re.sub(r"^\(\s*+(?!;)", "(;", text)
    try:
        tree = sgf_grammar.parse_sgf_game(text.encode())
    except ValueError as error:
        raise BadGameError(f"it is not valid SGF: {error}") from None
    nodes, has_variations = list(tree.sequence), False
    while tree.children:
        has_variations |= len(tree.children) > 1
        tree = tree.children[0]
        nodes += tree.sequence
    if has_variations:
        notes.add("only the main line was read, without its variations")
    if unread := sorted({name for node in nodes for name in node} - {*understood, *_IN_EVERY_GAME}):
        notes.add(f"these SGF properties were not read: {shorten(', '.join(unread), 80)}")
    return [
        {name: [sgf_grammar.text_value(value).decode() for value in values] for name, values in node.items()}
        for node in nodes
    ]


def first_values(nodes: list[Node]) -> dict[str, str]:
    return {name: found[0] for node in reversed(nodes) for name, found in node.items()}


def game_of(head: str) -> str | None:
    """The GM of the game that a text begins with: "" if it has none, and None if the text is no SGF."""
    if not (start := SGF_START.search(head)) or re.search(r'[{"]', head[: start.start()]):
        return None
    game = re.search(r"(?<![A-Z])GM\s*\[\s*(\w*)", next(split(head[start.start() :])), re.IGNORECASE)
    return game[1] if game else ""


def check_game(values: Mapping[str, str], wanted: str) -> None:
    """`wanted` is one of the numbers in `GAMES`."""
    if (game := values.get("GM", wanted).strip()) != wanted:
        name = GAMES.get(game, f"kind GM[{shorten(game, 20)}]")
        raise BadGameError(f"it is a game of {name}, not of {GAMES[wanted]}")


def rectangle(corners: list[int], size: int) -> list[int]:
    """The points between one or two corners, on a board whose points are counted along the rows."""
    rows, columns = [point // size for point in corners], [point % size for point in corners]
    return [
        size * row + column
        for row in range(min(rows), max(rows) + 1)
        for column in range(min(columns), max(columns) + 1)
    ]


def root_values(record: Record, names: Mapping[str, str], notes: Notes) -> dict[str, str]:
    """The record's details under the properties in `names`, and its result."""
    notes.lacks("SGF", record, held=("names", THINKING, *names))
    known = properties.details_of(record)
    return {name: known[detail] for detail, name in names.items() if detail in known} | {
        "RE": _result(record)
    }


def move_values(record: Record, ply: int, mover: Color) -> dict[str, str]:
    """The properties for a move's details: V is its score for Black, and the comment has the rest."""
    if (details := record.thinking.get(ply)) is None:
        return {}
    line = " ".join(map(record.rules.illegal_move_name, details.line))
    values = {"C": ", ".join(filter(None, [details.search_in_words(), line and f"line {line}"]))}
    if details.score is not None:
        values["V"] = f"{details.score if mover is Color.BLACK else -details.score:z.2f}"
    return {name: value for name, value in values.items() if value}


def _result(record: Record) -> str:
    if record.winner is None:
        return "0" if record.termination is Termination.NORMAL else "Void"
    letter = record.winner[0].upper()
    if record.margin is not None:
        return f"{letter}+{abs(record.margin):g}"
    if record.termination is Termination.NORMAL:
        return f"{letter}+"
    return f"{letter}+{next((cause for cause, how in CAUSES.items() if how is record.termination), 'F')}"


def written(values: Mapping[str, str], notes: Notes) -> str:
    lines = {name: properties.on_one_line(value, "SGF", notes) for name, value in values.items()}
    return "".join(
        f"{name}[{sgf_grammar.escape_text(line.encode()).decode()}]" for name, line in lines.items()
    )
