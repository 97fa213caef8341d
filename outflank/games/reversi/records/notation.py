"""Moves as people write them: `f5d6c3`, or with spaces, numbers, signs, brackets, and a name beside them."""

import re
from typing import NamedTuple

from outflank.games.records.record import BadGameError
from outflank.games.reversi import START, Position
from outflank.games.reversi.board import Board
from outflank.games.reversi.game import squares_of
from outflank.games.reversi.records.record import PASS, GameRecord, is_legal, read_move, replay
from outflank.games.terms import Color, Termination
from outflank.support.text import shorten

_MORE_MOVES = re.compile(
    r"(?:(?:moves?|ply|turn|m|black|white|b|w)_?)?\d+(?:_?[bw]|_black|_white)?|rest|continuation"
)
_NO_MOVES = re.compile(
    r"(?:^|_)(?:best|next|hint|label|target|last|first|id|name|player|round|table|board|group)(?:_|$)"
)
# Capitals, full-width forms and typographic punctuation. Each stays one character, so places in a text do not move.
_AS_PLAIN_ASCII = {
    **{code: chr(code - 0xFEE0).lower() for code in range(0xFF01, 0xFF5F)},
    **{code: chr(code).lower() for code in range(ord("A"), ord("Z") + 1)},
    **dict.fromkeys(map(ord, "\u2010\u2011\u2013\u2014\u2212\u30fc"), "-"),
    **dict.fromkeys(map(ord, "\u2018\u2019\u201c\u201d"), '"'),
    **dict.fromkeys(map(ord, "\u3001\u3002\u30fb\u2192\u2026"), ","),
    **dict.fromkeys(map(ord, "\u200b\ufeff"), " "),
}
_PLAIN = re.compile(r"(?:[a-h][1-8])*+")
_TOKEN = re.compile(
    r"""
      (?P<move> [a-h][1-8](?=\d\d?\.|\D|$) | (?:pass|pa|ps)(?![a-z]{2}|[i-oq-z]|[a-h](?!\d)) | -- | [a-z]\d++ )
    | \d{1,3}(?!\d)[.):]*+ | [\s,;:.|/"'()\[\]*+>!?-]
    | (?P<other> \S{1,30} )
    """,
    re.VERBOSE,
)
_SIGN = re.compile(r"([+-])[a-h][1-8]")
_SIGN_COLORS = {"+": Color.BLACK, "-": Color.WHITE}
_FIRST_NUMBER = re.compile(r"\s*(\d{1,3})(?!\d|-\d)")
_LIKE_A_MOVE = re.compile(r"(?<![a-z\d])(?:[a-h][1-8])++(?![a-z\d])")
_RUN_AND_ONE_SQUARE = re.compile(r"(?:[a-h][1-8]){2,}+[\s,]++([a-h][1-8])\s+")
_NAME_START = re.compile(r"[^\W\d_]{2}[^\d\s]*+(?!\d)|[^\x00-\x7f](?!\d)")


class Written(NamedTuple):
    """The moves in one line or cell."""

    moves: bytes
    """Squares and passes."""
    name: str = ""
    """Words that stood before or after them."""
    colors: tuple[Color, ...] = ()
    """Who made each move, if every one is signed: `+` for Black and `-` for White."""
    number: int | None = None
    """The number in front of the first move."""

    def replayed(self, start: Position = START) -> GameRecord:
        return replay(self.moves, start, self.colors)


def moves_in(text: str) -> bytes:
    """Squares and passes, without move numbers and separators. Any other word is an error."""
    return _moves(text.translate(_AS_PLAIN_ASCII))


def _moves(plain: str) -> bytes:
    if _PLAIN.fullmatch(plain):
        return squares_of(plain)
    moves = bytearray()
    for token in _TOKEN.finditer(plain):
        if word := token["move"] or token["other"]:
            moves.append(read_move(word, len(moves) + 1))
    return bytes(moves)


def moves_on(board: Board, text: str) -> list[int]:
    """As `moves_in`, for any board. A row may have two digits, so a move's number needs a space before it."""
    words = re.findall(r"[a-z]\d+|pass|--|[^\W\d]+", text.translate(_AS_PLAIN_ASCII))
    return [read_move(word, number, board) for number, word in enumerate(words, 1)]


def is_transcript(text: str) -> bool:
    try:
        return bool(moves_in(text))
    except BadGameError:
        return False


def read_line(text: str) -> Written:
    """Like `moves_in`, but a name may stand before or after the moves, and signs are read."""
    plain = text.translate(_AS_PLAIN_ASCII)
    if _PLAIN.fullmatch(plain):
        return Written(squares_of(plain))
    begin, end = _span_of_moves(plain)
    moves, signs = _moves(plain[begin:end]), _SIGN.findall(plain, begin, end)
    is_signed = len(signs) == len(moves) and "+" in signs and "-" in signs
    colors = tuple(_SIGN_COLORS[sign] for sign in signs) if is_signed else ()
    number = _FIRST_NUMBER.match(plain)
    around_the_moves = [part.strip(" \t\u3000,;:|-") for part in (text[:begin], text[end:])]
    name = " ".join(filter(None, around_the_moves))
    return Written(moves, name, colors, int(number[1]) if number else None)


def _span_of_moves(plain: str) -> tuple[int, int]:
    """The line without its name. A word that may be a mistyped move stays in, so that it is refused."""
    begin = 0
    first_word = next((token for token in _TOKEN.finditer(plain) if token.lastgroup), None)
    if first_word and first_word["other"] and _is_name(plain, first_word.start()):
        first_move = _LIKE_A_MOVE.search(plain)
        if first_move is None or _is_joined_to_a_word(plain, first_move.start()):
            return 0, len(plain)
        begin = len(plain[: first_move.start()].rstrip("+([\"'"))
    word = next((token for token in _TOKEN.finditer(plain, begin) if token["other"]), None)
    if word is None or not _is_name(plain, word.start()) or _is_joined_to_a_word(plain, word.start()):
        return begin, len(plain)
    if later := _LIKE_A_MOVE.search(plain, word.start()):
        raise BadGameError(
            f"{shorten(word[0], 30)!r} stands between moves, so it is unclear whether {shorten(later[0], 30)} "
            "belongs to the game. Put # before a remark"
        )
    moves = plain[begin : word.start()]
    bracket = moves.rfind("(")
    if bracket > max(0, moves.rfind(")")):  # it is still open, so it belongs to the name
        return begin, begin + bracket
    if apart := _RUN_AND_ONE_SQUARE.fullmatch(moves):
        raise BadGameError(
            f"it is unclear whether {apart[1]} is a move or part of the name. Put # before the name"
        )
    return begin, begin + len(moves.rstrip("([\"'"))


def _is_name(plain: str, at: int) -> bool:
    letters = [character for character in plain[at : at + 12] if character.isalpha()]
    return bool(_NAME_START.match(plain, at)) and (len(letters) > 2 or not "".join(letters).isascii())


def _is_joined_to_a_word(plain: str, at: int) -> bool:
    """As in `f5d6.txt`, which is no game with a name."""
    return at > 0 and (plain[at - 1].isalnum() or plain[at - 1] in "./_")


def is_move(text: str) -> bool:
    """Whether it is one square or one pass."""
    return is_transcript(text) and len(moves_in(text)) == 1


def has_squares(moves: bytes) -> bool:
    return any(move != PASS for move in moves)


def is_title(text: str) -> bool:
    """Whether a line has words, and nothing that could be a move."""
    plain = text.translate(_AS_PLAIN_ASCII)
    has_words = re.search(r"[a-z]{3}|[^\W\da-z]", plain) is not None
    return has_words and not re.search(r"[^\W\d]\d", plain) and not is_transcript(plain)


def holds_more_moves(heading: str) -> bool:
    """Whether a heading in lower case is one like `move_2`."""
    return _MORE_MOVES.fullmatch(heading) is not None


def check_tags(record: GameRecord, tags: dict[str, str]) -> None:
    """Refuse a game that one of its tags may continue."""
    if record.termination is not Termination.UNFINISHED:
        return
    for name, value in tags.items():
        if _NO_MOVES.search(name.lower()) or not is_transcript(value):
            continue
        moves = moves_in(value)
        if has_squares(moves) and is_legal(record.moves + moves, record.start):
            raise BadGameError(
                f"{shorten(value, 30)!r} under {name!r} could be more moves of the game. "
                "If it is, put it with the others; if not, give it a name such as next_move or label"
            )
