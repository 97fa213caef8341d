"""Transcripts, such as `f5d6c3`: one game to a line, or wrapped over several. A line may also hold a position."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from typing import BinaryIO, NamedTuple

from outflank.games.records.record import BadGameError, Notes
from outflank.games.records.splitting import lines_of
from outflank.games.reversi import START, Position, transcript
from outflank.games.reversi.board import Board
from outflank.games.reversi.records import obf
from outflank.games.reversi.records.notation import is_title, moves_on, read_line
from outflank.games.reversi.records.record import PASS, GameRecord, first_position, is_legal, replay
from outflank.games.terms import Termination

_MOST_TURNS = 128  # a pass before every move
NAME_TAG = "column_2"
"""Where a name beside the moves goes, as it does when a tab makes it a table's second column."""
_COMMENT = ("#", "%", "//")
_CUT_IN_A_SQUARE = re.compile(r"[a-h][1-8]\W*[a-h]$", re.IGNORECASE)
_NUMBER_OR_RESULT = re.compile(r"\d{1,3}\.|\d\d?\s*[-:]\s*\d\d?|1/2-1/2|\*|[\])],?")


# Telling the lines of one game from lines that each hold a game. A line goes on with the game before it if its move
# numbers run on, or if its moves are legal only there. One that is legal both ways is judged by the lines around
# it.


class Line(NamedTuple):
    """What is known of one line or row."""

    place: int
    """Its number in the file."""
    moves: bytes
    first_move_number: int | None = None
    start: Position | None = None
    """Set if the line must begin a game, from this position."""
    stands_apart: bool = False
    """Whether it follows a blank line, or has a name of its own."""


class _Fit(Enum):
    """Whether a line begins a new game, goes on with the one before it, or could do either."""

    BEGINS = auto()
    GOES_ON = auto()
    EITHER = auto()


def _termination(moves: bytes, start: Position) -> Termination | None:
    """None if a move is illegal."""
    try:
        return replay(moves, start).termination
    except BadGameError:
        return None


def _numbers_run_on(moves: bytes, number: int | None) -> bool:
    """Numbers may count moves or pairs of moves, and a line may begin in the middle of a pair."""
    return number is not None and number > 1 and number - 1 in (len(moves), len(moves) // 2)


def _fit(line: Line, moves: bytes, start: Position, *, is_wrapped: bool) -> _Fit:
    """How `line` fits after the game so far."""
    if line.start or not (moves and line.moves) or (line.moves[0] in moves and line.moves[0] != PASS):
        return _Fit.BEGINS
    runs_on = _numbers_run_on(moves, line.first_move_number)
    if not (runs_on or is_wrapped or set(line.moves).isdisjoint(set(moves) - {PASS})):
        return _Fit.BEGINS
    can_begin, can_go_on = is_legal(line.moves, START), is_legal(moves + line.moves, start)
    if can_go_on:
        return _Fit.EITHER if can_begin and not is_wrapped else _Fit.GOES_ON
    # A mistake in a wrapped game must be named as such, and not leave a shorter game behind.
    if not can_begin and (runs_on or is_wrapped) and _termination(moves, start) is not Termination.NORMAL:
        return _Fit.GOES_ON
    return _Fit.BEGINS


class Grouping:
    """Divides a file's lines into games.

    Iterating gives each game as the range of its lines, or an error in place of one that is ambiguous.
    """

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines

    def __iter__(self) -> Iterator[range | BadGameError]:
        lines, first = self._lines, 0
        while first < len(lines):
            moves, start, end = lines[first].moves, lines[first].start or START, first + 1
            doubt = None
            while end < len(lines) and len(moves) <= _MOST_TURNS:
                fit = _fit(lines[end], moves, start, is_wrapped=end > first + 1)
                if fit is _Fit.EITHER:
                    fit = self._judged(end, moves, start)
                if fit is _Fit.BEGINS:
                    break
                if fit is _Fit.EITHER:
                    doubt = BadGameError(
                        f"line {lines[end].place} could begin a game, or go on with the one before it. "
                        "Put a blank line between two games, or put one game on one line"
                    )
                moves, end = moves + lines[end].moves, end + 1
            yield doubt or range(first, end)
            first = end

    def _judged(self, at: int, moves: bytes, start: Position) -> _Fit:
        if _numbers_run_on(moves, self._lines[at].first_move_number):
            return _Fit.BEGINS if self._numbers_count_games else _Fit.GOES_ON
        for line in self._lines[at : at + 4]:  # only four squares can begin a game
            if line is not self._lines[at] and not is_legal(line.moves, START):
                if line.moves and not line.start and is_legal(moves + line.moves, start):
                    return _Fit.GOES_ON
                break
            moves += line.moves
        if self._lines[at].stands_apart or self._lists_unfinished_games:
            return _Fit.BEGINS
        return _Fit.EITHER

    @cached_property
    def _numbers_count_games(self) -> bool:
        """Whether every line is a game, and some numbered line cannot be part of a longer one."""
        if not all(is_legal(line.moves) for line in self._lines):
            return False
        moves = b""
        for line in self._lines:
            moves = line.moves if line.first_move_number == 1 else moves + line.moves
            if not is_legal(moves):
                return True
        return False

    @cached_property
    def _lists_unfinished_games(self) -> bool:
        """Whether some line is a whole unfinished game beyond doubt, as in a file of openings."""
        return any(
            _termination(line.moves, START) is Termination.UNFINISHED
            and is_legal(following.moves, START)
            and not is_legal(line.moves + following.moves, START)
            for line, following in pairwise(self._lines)
        )


class _Text(NamedTuple):
    place: int
    text: str
    follows_a_blank: bool


def _filled_lines(text: str) -> list[_Text]:
    """Without comments, titles and results. A square that a line break has cut in two is made whole."""
    filled: list[_Text] = []
    follows_a_blank = False
    for place, line in enumerate(lines_of(text), 1):
        line = "" if line.lstrip().startswith(_COMMENT) else line.partition("#")[0].strip()
        if not line or line in ("[", "(") or _is_heading(line):
            follows_a_blank = True
            continue
        if filled and line[0] in "12345678" and _CUT_IN_A_SQUARE.search(filled[-1].text[-8:]):
            before = filled[-1]
            filled[-1] = before._replace(text=before.text[:-1])
            line = before.text[-1] + line
        if not (filled and _NUMBER_OR_RESULT.fullmatch(line)):
            filled.append(_Text(place, line, follows_a_blank))
        follows_a_blank = False
    return filled


def _is_heading(line: str) -> bool:
    return not (line[1:2].isdigit() or obf.begins_with_a_position(line)) and is_title(line)


def _described(line: _Text) -> Line:
    try:
        if obf.begins_with_a_position(line.text):
            record = obf.parse(line.text, Notes())
            return Line(line.place, record.moves, start=record.start)
        written = read_line(line.text)
    except BadGameError:
        return Line(line.place, b"")
    return Line(
        line.place, written.moves, written.number, stands_apart=line.follows_a_blank or bool(written.name)
    )


def split(text: str) -> Iterator[str | BadGameError]:
    lines = _filled_lines(text)
    for game in Grouping([_described(line) for line in lines]):
        yield game if isinstance(game, BadGameError) else " ".join(lines[at].text for at in game)


def parse_on(board: Board, text: str, notes: Notes) -> GameRecord:
    """A line for another board than the usual one: moves, perhaps after a position."""
    start = first_position(board)
    if position := re.match(rf"[XO-]{{{board.area}}}\s*[XO]\b", text):
        start, text = Position.parse(position[0], board.is_reversed), text[position.end() :]
    return replay(moves_on(board, text), start)


def split_lines(text: str) -> Iterator[str]:
    return filter(None, (line.partition("#")[0].strip() for line in lines_of(text)))


def parse(text: str, notes: Notes) -> GameRecord:
    if obf.begins_with_a_position(text):
        return obf.parse(text, notes)
    written = read_line(text)
    if not written.moves:
        raise BadGameError("it has no moves")
    record = written.replayed()
    if written.name:
        record.tags[NAME_TAG] = written.name
    return record


def write(records: Iterable[GameRecord], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        notes.lacks("a transcript", record, held=())
        if record.was_given_up:
            notes.add("a transcript cannot hold the result of a game that was forfeited or resigned")
        if not record.moves:
            notes.add("a game without moves became an empty line")
        stream.write(f"{transcript(record.moves)}\n".encode())


def problem_with(record: GameRecord) -> str | None:
    return None if record.set_up is None else "a transcript cannot hold a set-up position"
