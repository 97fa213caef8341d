"""Games of Go in SGF, with their size, komi, handicap and set-up stones."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from string import ascii_lowercase
from typing import BinaryIO, NamedTuple

from outflank.games.go.board import points_in, set_of
from outflank.games.go.rules import DEFAULT_SIZE, Go, go_rules, set_up_text
from outflank.games.go.state import GoState
from outflank.games.records import properties, sgf_nodes
from outflank.games.records.record import BadGameError, Notes, Record
from outflank.games.records.sgf_nodes import CAUSES, SET_UP, Node
from outflank.games.terms import COLORS, Color, Termination
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

_FOX_UNIT = 100
_WIN = re.compile(r"(B|W|BLACK|WHITE)\s*\+\s*(.*)", re.DOTALL)
_MARGIN = re.compile(
    r"(\d{1,4}(?:[.,]\d+)?|[.,]\d+)\s*(?:(STONES?|ZI|子)|POINTS?|PTS|MOKU|目|집)?\s*(?:\(.*\))?"
)
_CAUSE = re.compile(r"(?:R|T|F)\b|RES|TIME|FORF")
_PROPERTIES = sgf_nodes.DETAILS | {"rule_set": "RU"}
_LETTERS = ("B", "W")
_TERRITORIES = ("TB", "TW")
_OWN_RULE_SET = "Chinese"  # the nearest of the names that programs know


@cache
def point_names(size: int) -> tuple[str, ...]:
    """Each move as SGF writes it. A pass is the empty text."""
    letters = ascii_lowercase[:size]
    return (*(column + row for row in letters for column in letters), "")


@cache
def _moves_by_name(size: int) -> dict[str, int]:
    return {name: move for move, name in enumerate(point_names(size))} | {"tt": size * size}


def parse(text: str, notes: Notes, given: Go) -> Record:
    """A game without a komi of its own takes that of `given`."""
    nodes = sgf_nodes.main_line(text, {*_PROPERTIES.values(), "KM", "HA", *_TERRITORIES}, notes)
    values = sgf_nodes.first_values(nodes)
    sgf_nodes.check_game(values, "1")
    komi = _komi_in(values, given.komi, notes)
    rules = _rules_in(values, komi.points)
    plays = list(_plays(nodes, rules.size))
    start = _start(nodes, values, rules, plays[0][0] if plays else None, notes)
    moves, last = _replayed(start, plays, rules, notes)
    for removal in _removals(nodes[-1], last):
        moves.append(removal)
        last = last.play(removal)
    record = Record.of(rules, None if start == rules.start else set_up_text(start), tuple(moves))
    details = {detail: values[name] for detail, name in _PROPERTIES.items() if name in values}
    properties.take_details(record, details)
    if record.tags.get("rule_set") == _OWN_RULE_SET:
        del record.tags["rule_set"]
    if stated := values.get("RE", "").strip():
        _take_stated_result(record, stated, details, komi, notes)
    elif last.is_over:
        notes.add("a game without a result (RE) was counted as its board stands")
        record.take_result(last)
    return record


def _rules_in(values: Mapping[str, str], komi: float) -> Go:
    width, _, height = values.get("SZ", "").replace(" ", "").partition(":")
    try:
        size = int(width or DEFAULT_SIZE)
    except ValueError:
        raise BadGameError("its SZ is not a number") from None
    if height not in ("", width):
        raise BadGameError(f"its board is {size}x{shorten(height, 10)}, and only square boards are supported")
    try:
        return go_rules(size, komi)
    except OutflankError as error:
        raise BadGameError(str(error).partition(": ")[2]) from None


def _plays(nodes: list[Node], size: int) -> Iterator[tuple[int, int]]:
    """The player and the move of each."""
    count = 0
    for node in nodes:
        if count and any(name in node for name in SET_UP):
            raise BadGameError(f"move {count + 1}: stones are set up in the middle of the game")
        for name in filter(_LETTERS.__contains__, node):
            for value in node[name]:
                count += 1
                if (move := _moves_by_name(size).get(value.strip().lower())) is None:
                    raise BadGameError(f"move {count}: {shorten(value, 20)!r} is not a point of the board")
                yield _LETTERS.index(name), move


def _start(
    nodes: list[Node], values: Mapping[str, str], rules: Go, first_mover: int | None, notes: Notes
) -> GoState:
    stones: dict[int, str] = {}
    for node in nodes:
        for name in SET_UP:
            stones |= {point: name for value in node.get(name, ()) for point in _points(value, rules.size)}
    black, white = (set_of(point for point in stones if stones[point] == name) for name in ("AB", "AW"))
    if not stones and first_mover != 0:
        black = _implied_handicap(values.get("HA", "").strip(), rules, notes)
    if first_mover is None:
        stated = values.get("PL", "").strip().upper()
        is_handicap = black.bit_count() > 1 and not white
        first_mover = _LETTERS.index(stated) if stated in _LETTERS else int(is_handicap)
    try:
        return rules.set_up(
            set_up_text(replace(rules.new_start(), stones=(black, white), player=first_mover))
        )
    except ValueError as error:
        raise BadGameError(f"its set-up: {error}") from None


def _implied_handicap(count: str, rules: Go, notes: Notes) -> int:
    """Some servers write only the number of the stones."""
    if count in ("6", "7"):
        raise BadGameError(
            f"its handicap of {count} lists no stones (AB), and servers differ on the two sides that get one"
        )
    points = rules.board.handicap_points(int(count)) if re.fullmatch("[0-9]", count) else []
    if points:
        notes.add("a handicap without its stones was put on the standard points")
    return set_of(points)


def _points(value: str, size: int) -> list[int]:
    """One point, or a rectangle such as `aa:bc`."""
    if not value.strip():
        return []
    corners = [_moves_by_name(size).get(part.strip().lower(), size * size) for part in value.split(":", 1)]
    if size * size in corners:
        raise BadGameError(f"it names {shorten(value, 20)!r}, which is not a point of the board")
    return sgf_nodes.rectangle(corners, size)


def _replayed(
    start: GoState, plays: list[tuple[int, int]], rules: Go, notes: Notes
) -> tuple[list[int], GoState]:
    """Passes that the rules have no place for are left out, and missing ones are added."""
    state, moves, passing = start, [], start.pass_move
    last_stone = max((number for number, (_, move) in enumerate(plays, 1) if move != passing), default=0)
    passes = 0
    for number, (player, move) in enumerate(plays[:last_stone], 1):
        if move == passing:
            passes += 1
            continue
        needed = int(player != state.player)
        for _ in range(needed + 2 if passes == needed + 2 else needed):  # play may resume after two
            moves.append(passing)
            state = state.play(passing)
        if why := state.why_illegal(move):
            raise BadGameError(f"move {number}: {state.move_name(move)} {why}")
        moves.append(move)
        state, passes = state.play(move), 0
    passes = len(plays) - last_stone
    for _ in range(4 if passes == 4 else min(passes, 2)):
        if not state.why_illegal(passing):
            moves.append(passing)
            state = state.play(passing)
    if len(moves) != len(plays):
        notes.add("passes were added or left out, so that the players take turns until the game ends")
    return moves, state


def _removals(node: Node, last: GoState) -> list[int]:
    """SGF marks a dead stone as the opponent's territory."""
    if not last.is_over:
        return []
    black, white = (
        set_of(point for value in node.get(name, ()) for point in _points(value, last.size))
        for name in _TERRITORIES
    )
    return last.removals(points_in(black & last.stones[1] | white & last.stones[0]))


def as_text(record: Record, notes: Notes) -> str:
    """One line. The moves are not checked, so that a model's illegal ones can be written too."""
    rules = record.rules
    assert isinstance(rules, Go)
    start = rules.set_up(record.set_up) if record.set_up else rules.new_start()
    names = point_names(rules.size)
    root = {"KM": f"{rules.komi:g}", "RU": _OWN_RULE_SET} | sgf_nodes.root_values(record, _PROPERTIES, notes)
    black, white = start.stones
    if black.bit_count() > 1 and not white and start.player == 1:
        root["HA"] = str(black.bit_count())
    parts = [f"(;GM[1]FF[4]CA[UTF-8]SZ[{rules.size}]", sgf_nodes.written(root, notes)]
    parts += (_listed("AB", black, names), _listed("AW", white, names))
    if record.set_up:
        parts.append(f"PL[{_LETTERS[start.player]}]")
    for ply, move in enumerate(record.played):
        player = (start.player + ply) % 2
        parts.append(f";{_LETTERS[player]}[{names[move]}]")
        if ply in record.thinking:
            parts.append(sgf_nodes.written(sgf_nodes.move_values(record, ply, COLORS[player]), notes))
    if record.removed:
        parts += (_listed(*marks, names) for marks in zip(_TERRITORIES, _territories(record), strict=True))
    return f"{''.join(parts)})\n"


def _territories(record: Record) -> tuple[int, int]:
    """Each side's has the points of the opponent's dead stones, also where those lay on neutral ground."""
    before, after = (
        record.rules.state_after(record.set_up, moves) for moves in (record.played, record.moves)
    )
    assert isinstance(before, GoState) and isinstance(after, GoState)
    (black, white), dead = after.areas, set_of(record.removed)
    empty_before = ~(before.stones[0] | before.stones[1])
    return (
        black & ~white & empty_before | dead & before.stones[1],
        white & ~black & empty_before | dead & before.stones[0],
    )


def _listed(name: str, points: int, names: Sequence[str]) -> str:
    return name + "".join(f"[{names[point]}]" for point in points_in(points)) if points else ""


def write(records: Iterable[Record], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        stream.write(as_text(record, notes).encode())


class Komi(NamedTuple):
    """A game's komi in `points`, and whether the file counts in stones, each of which is two points."""

    points: float
    is_in_stones: bool = False


def _komi_in(values: Mapping[str, str], assumed: float, notes: Notes) -> Komi:
    if not (written := values.get("KM", "").replace(",", ".").strip()):
        notes.add(f"a game without a komi (KM) was given {assumed:g}; --rules go:komi=N gives another")
        return Komi(assumed)
    try:
        komi = float(written)
    except ValueError:
        raise BadGameError("its KM is not a number") from None
    is_from_fox = "foxwq" in values.get("AP", "").lower()
    is_in_hundredths = komi % 25 == 0 and abs(komi) > (0 if is_from_fox else _FOX_UNIT)
    if is_in_hundredths:
        notes.add("a komi such as 650 was read as 6.5, as the Fox server means it")
        komi /= _FOX_UNIT
    # Fox writes a komi of 7 under Chinese rules as 350.
    if _has_a_quarter(komi) or (is_in_hundredths and komi == 3.5):
        notes.add("a komi such as 3.75 was read as that many stones, which is twice as many points")
        return Komi(2 * komi, is_in_stones=True)
    return Komi(komi)


def _has_a_quarter(number: float) -> bool:
    """Points come in halves, so such a number counts stones."""
    return 4 * number % 2 == 1


def _take_stated_result(
    record: Record, stated: str, details: Mapping[str, str], komi: Komi, notes: Notes
) -> None:
    """It outranks the count of the board, since the players may have agreed that some stones are dead."""
    if stated.upper() in ("0", "DRAW", "JIGO"):
        record.termination, record.margin = Termination.NORMAL, 0
    elif win := _WIN.fullmatch(stated.upper()):
        how, sign = win[2], 1 if win[1].startswith("B") else -1
        record.winner = Color.BLACK if sign > 0 else Color.WHITE
        cause = CAUSES[how[0]] if _CAUSE.match(how) else None
        record.termination = properties.cause_in(details, cause) or Termination.NORMAL
        if how and not cause:
            record.margin = sign * _points_in(how, komi, notes) or None
    elif stated.upper() not in ("?", "VOID"):
        notes.add("a result that is not written as B+3.5, W+R or 0 was not read, so its game has no winner")
        record.tags["stated_result"] = stated


def _points_in(margin: str, komi: Komi, notes: Notes) -> float:
    """0 if it cannot be read."""
    if not (found := _MARGIN.fullmatch(margin)):
        notes.add("a margin that is not a number was not read, but its winner was")
        return 0
    number = float(found[1].replace(",", "."))
    # Beside a komi of 3.75 stones, a margin in stones has a quarter too, so one with a half is in points.
    is_like_the_komi = komi.is_in_stones and not (komi.points % 1 and number % 1 == 0.5)
    if found[2] or _has_a_quarter(number) or is_like_the_komi:
        notes.add("a margin such as 3.25 was read as that many stones, which is twice as many points")
        return 2 * number
    return number
