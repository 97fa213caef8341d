"""PGN, as the WTHOR conversions, PlayOK and Edax write it. Results are given with Black first."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from outflank.games.records import properties
from outflank.games.records.record import GIVEN_MOVES, THINKING, BadGameError, MoveDetails, Notes
from outflank.games.records.splitting import NESTING, RECORD_LENGTH, lines_of, too_deep, too_long
from outflank.games.reversi import START, Position
from outflank.games.reversi.records.notation import moves_in
from outflank.games.reversi.records.record import PASS, GameRecord, apply_result, replay, with_passes
from outflank.games.reversi.square import NAMES
from outflank.games.terms import Color, Termination
from outflank.support.text import shorten

_TAG_NAMES = {"black_rating": "BlackElo", "white_rating": "WhiteElo"}
_OURS = ("black", "white", "game_id", "result", "termination", "fen", "set_up", "setup", "variant")
_CAUSES = {how.value: how for how in Termination} | {
    "time forfeit": Termination.TIME,
    "abandoned": Termination.CRASH,
}
_PAIRS_A_LINE = 8  # within PGN's 79 columns
_TAG_START = re.compile(r"\s*\[\s*(\w+)\s")
# Up to the last quote, because the WTHOR conversion does not escape the ones inside.
_TAG = re.compile(r'\s*\[\s*(\w+)\s+"(.*)"\s*\]\s*')
_TAG_BEFORE_MORE = re.compile(r'\s*\[\s*\w+\s+"(?:[^"\\]|\\.)*+"\s*\](?=\s*[\[\w{*])')
_NO_DATE = "????.??.??"
_REMARK = re.compile(r"\{[^}]*+\}?|;.*|\$\d+|[!?]|[()]")
_RESULT = re.compile(r"(?<![\w.])(?:(\d\d?)\s*-\s*(\d\d?)|1/2-1/2|\*)\s*$")


def _lines(text: str) -> Iterator[str]:
    """Each tag on a line of its own, as it may not be after pasting."""
    for line in lines_of(text):
        at = 0
        while (tag := _TAG_BEFORE_MORE.match(line, at)) is not None:
            yield f"{tag[0]}\n"
            at = tag.end()
        yield line[at:]


def split(text: str) -> Iterator[list[str]]:
    """A game ends where a tag follows moves, or where a tag other than Edax's second Date comes again."""
    game: list[str] = []
    seen: set[str] = set()
    length, has_moves, in_comment = 0, False, False
    for line in _lines(text):
        if not line.strip() or line.startswith("%"):
            continue
        if not in_comment and (tag := _TAG_START.match(line)):
            if has_moves or tag[1].lower() in seen:
                yield game
                game, seen, length, has_moves = [], set(), 0, False
            seen |= {tag[1].lower()} - {"date"}
        else:
            has_moves = True
            if "{" in line or "}" in line:
                in_comment = line.rfind("{") > line.rfind("}")
        game.append(line)
        length += len(line)
        if length > RECORD_LENGTH:
            raise too_long()
    if game:
        yield game


def _snake_case(name: str) -> str:
    known = {pgn.lower(): tag for tag, pgn in _TAG_NAMES.items()}
    return known.get(name.lower()) or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def parse(lines: list[str], notes: Notes) -> GameRecord:
    tags: dict[str, str] = {}
    count = 0
    while count < len(lines) and _TAG_START.match(lines[count]):
        if not (tag := _TAG.fullmatch(lines[count])):
            raise BadGameError(f'{shorten(lines[count].strip(), 60)!r} is not a tag: write [Name "value"]')
        if tag[2].strip() not in (*properties.UNKNOWN, _NO_DATE):
            tags.setdefault(_snake_case(tag[1]), re.sub(r'\\(["\\])', r"\1", tag[2]))
        count += 1
    variant = tags.get("variant", "othello")
    if variant.lower() not in ("othello", "reversi", "standard", "xot"):
        raise BadGameError(f"it is the variant {shorten(variant, 30)!r}, which is not supported")
    text = _without_remarks("".join(lines[count:]), notes).rstrip()
    closing = _RESULT.search(text, max(0, len(text) - 20))
    start = _from_fen(tags["fen"]) if "fen" in tags else START
    record = replay(moves_in(text[: closing.start()] if closing else text), start)
    record.black, record.white, record.id = (tags.get(name, "") for name in ("black", "white", "game_id"))
    record.tags = {name: value for name, value in tags.items() if name not in _OURS}
    properties.take_opening(record)
    stated = tags.get("result") or (closing[0].strip() if closing else "*")
    result = _RESULT.fullmatch(stated.strip())
    lead = None
    if result and "*" not in stated:
        lead = int(result[1] or 0) - int(result[2] or 0)
    apply_result(record, stated, lead, _CAUSES.get(tags.get("termination", "").lower()), notes)
    return record


def _without_remarks(text: str, notes: Notes) -> str:
    kept, depth, at = [], 0, 0
    for remark in _REMARK.finditer(text):
        if not depth:
            kept.append(text[at : remark.start()])
        at = remark.end()
        if remark[0] == "(":
            depth += 1
        elif remark[0] == ")" and depth:
            depth -= 1
        if depth > NESTING:
            raise too_deep()
        if remark[0].startswith("{") and not remark[0].endswith("}"):
            raise BadGameError("a comment is never closed with }")
    if depth:
        raise BadGameError("a variation is never closed with )")
    if at:
        notes.add("comments and variations were not read")
    return " ".join([*kept, text[at:]])


def _from_fen(fen: str) -> Position:
    """Edax's form: rows from 8 up to 1, with `p` for Black and `P` for White."""
    board, side, *_ = *fen.split(), "", ""
    rows = re.sub(r"[1-8]", lambda run: "-" * int(run[0]), board).split("/")
    marks = "".join(reversed(rows)).translate(str.maketrans("pP", "XO"))
    try:
        return Position.parse(marks + {"b": "X", "w": "O"}.get(side.lower(), "?"), size=8)
    except ValueError:
        raise BadGameError(f"its FEN {shorten(fen, 90)!r} is not an 8x8 Othello position") from None


def _fen(position: Position) -> str:
    marks = str(position).translate(str.maketrans("XO", "pP"))
    board = "/".join(marks[8 * row : 8 * row + 8] for row in reversed(range(8)))
    return f"{re.sub('-+', lambda run: str(len(run[0])), board)} {position.to_move[0]} - - 0 1"


def _result(record: GameRecord) -> str:
    if record.margin is not None:
        return f"{32 + record.margin // 2}-{32 - record.margin // 2}"
    return {Color.BLACK: "1-0", Color.WHITE: "0-1", None: "*"}[record.winner]


def _pgn_names(tags: Iterable[str]) -> dict[str, str]:
    """The name in PGN of each tag that would be read back as the same tag."""
    names = {}
    for tag in tags:
        name = _TAG_NAMES.get(tag) or tag.title().replace("_", "")
        if tag not in _OURS and re.fullmatch(r"\w+", name) and _snake_case(name) == tag:
            names[tag] = name
    return names


def write(records: Iterable[GameRecord], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        names = _pgn_names(record.tags)
        notes.lacks("PGN", record, held=("names", "id", GIVEN_MOVES, THINKING, *names))
        tags = {
            "Event": "?",
            "Site": "?",
            "Date": _NO_DATE,
            "Round": "?",
            "Black": record.black or "?",
            "White": record.white or "?",
            "Result": _result(record),
        }
        tags |= {name: record.tags[tag] for tag, name in names.items()}
        tags["GameId"] = record.id
        if record.opening:
            tags["GivenMoves"] = str(record.opening)
        tags["Termination"] = record.termination if record.was_given_up else ""
        tags["FEN"] = "" if record.start == START else _fen(record.start)
        lines = [f'[{name} "{_escaped(value, notes)}"]' for name, value in tags.items() if value]
        words = ["--" if move == PASS else NAMES[move] for _, move in with_passes(record)]
        places = [at for at, word in enumerate(words) if word != "--"] if record.thinking else []
        for ply, details in record.thinking.items():
            words[places[ply]] += _comment(details)
        pairs = [f"{at // 2 + 1}. {' '.join(words[at : at + 2])}" for at in range(0, len(words), 2)]
        pairs.append(tags["Result"])
        rows = (" ".join(pairs[at : at + _PAIRS_A_LINE]) for at in range(0, len(pairs), _PAIRS_A_LINE))
        stream.write("\n".join([*lines, "", *rows, "\n"]).encode())


def _comment(details: MoveDetails) -> str:
    """As chess programs write it: `{+1.50/6 0.012s, n=1234}`."""
    score = "" if details.score is None else f"{details.score:+z.2f}"
    depth = "" if details.depth is None else f"/{details.depth}"
    time = "" if details.seconds is None else f" {details.seconds:.3f}s"
    nodes = "" if details.nodes is None else f", n={details.nodes}"
    text = f"{score}{depth}{time}{nodes}".strip(", ")
    return f" {{{text}}}" if text else ""


def _escaped(text: str, notes: Notes) -> str:
    return properties.on_one_line(text, "PGN", notes).replace("\\", "\\\\").replace('"', '\\"')
