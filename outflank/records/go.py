"""Go records in SGF, from a file, a folder or an archive. Only the language models read them."""

import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from lzma import LZMAError
from pathlib import Path
from zlib import error as ZlibError  # noqa: N812

from sgfmill import boards, sgf_grammar

from outflank.errors import OutflankError
from outflank.files import as_text, open_binary
from outflank.records.record import RECORD_LENGTH, BadGameError

SIZE = 19
PASS = SIZE * SIZE
NAMES = (*(chr(97 + point % SIZE) + chr(97 + point // SIZE) for point in range(PASS)), "")
HEADER = "(;GM[1]FF[4]SZ[19]"
_NUMBERS = {name.encode(): point for point, name in enumerate(NAMES)} | {b"tt": PASS}


class Board:
    """sgfmill makes the captures and names the ko. Self-capture is not allowed."""

    def __init__(self) -> None:
        self._board, self._ko, self._passes = boards.Board(SIZE), None, 0
        self.mover = "B"

    def is_legal(self, move: int) -> bool:
        if move == PASS or self._passes == 2:
            return self._passes < 2
        row, column = point = divmod(move, SIZE)
        if self._board.get(*point) or point == self._ko:
            return False
        beside = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
        if any(min(at) >= 0 and max(at) < SIZE and not self._board.get(*at) for at in beside):
            return True
        trial = self._board.copy()
        trial.play(*point, self.mover.lower())
        return trial.get(*point) is not None

    def legal_moves(self) -> list[int]:
        return [move for move in range(PASS + 1) if self.is_legal(move)]

    def play(self, move: int) -> None:
        self._ko = None if move == PASS else self._board.play(*divmod(move, SIZE), self.mover.lower())
        self._passes = self._passes + 1 if move == PASS else 0
        self.mover = "W" if self.mover == "B" else "B"


def as_sgf(moves: Sequence[int]) -> str:
    nodes = (f";{'BW'[at % 2]}[{NAMES[move]}]" for at, move in enumerate(moves))
    return f"{HEADER}{''.join(nodes)})"


def _is_sgf(name: str) -> bool:
    return name.lower().endswith(".sgf") and not Path(name).name.startswith(".")


def is_collection(path: Path) -> bool:
    """An archive, or a folder with SGF files in it."""
    if path.is_dir():
        return any(_is_sgf(file.name) for file in path.rglob("*"))
    return path.name.lower().endswith((".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz"))


def _files(path: Path) -> Iterator[tuple[str, bytes]]:
    """Archives are read in memory, so a member's name never becomes a path."""
    if path.is_dir():
        for file in sorted(file for file in path.rglob("*") if _is_sgf(file.name) and file.is_file()):
            yield from _files(file)
        return
    with open_binary(path) as stream:
        try:
            if not is_collection(path):
                yield str(path), as_text(stream).read().encode()
            elif path.suffix.lower() == ".zip":
                with zipfile.ZipFile(stream) as zipped:
                    for name in filter(_is_sgf, zipped.namelist()):
                        yield f"{path}: {name}", zipped.open(name).read(RECORD_LENGTH)
            else:
                with tarfile.open(fileobj=stream) as archive:
                    for member in archive:
                        if (
                            member.isfile()
                            and _is_sgf(member.name)
                            and (content := archive.extractfile(member))
                        ):
                            yield f"{path}: {member.name}", content.read(RECORD_LENGTH)
        except (
            tarfile.TarError,
            zipfile.BadZipFile,
            LZMAError,
            ZlibError,
            EOFError,
            OSError,
            RuntimeError,
            UnicodeError,
        ):
            raise OutflankError(f"{path} is damaged, or is not what its name says") from None


def holds_go(path: Path) -> bool:
    """By its first SGF game. SGF without GM means Go, but an 8x8 board or squares like f5 mean Othello."""
    if is_collection(path) or _is_sgf(path.name):
        for _, text in _files(path):
            with suppress(ValueError):
                nodes = sgf_grammar.parse_sgf_game(text).sequence
                first_move = next((node["B"][0] for node in nodes if "B" in node), b"aa")
                is_othello = nodes[0].get("SZ") == [b"8"] or not first_move.isalpha()
                return bool(nodes[0].get("GM", [b"2" if is_othello else b"1"]) == [b"1"])
    return False


def _moves_of(tree: sgf_grammar.Coarse_game_tree) -> list[int]:
    nodes = list(sgf_grammar.main_sequence_iter(tree))
    if nodes[0].get("GM", [b"1"]) != [b"1"] or nodes[0].get("SZ", [b"19"]) != [b"19"]:
        raise BadGameError("not Go on a 19x19 board")
    if any("AB" in node or "AW" in node for node in nodes):
        raise BadGameError("with handicap or set-up stones")
    board, moves = Board(), []
    for color, value in ((color, node[color][0]) for node in nodes for color in "BW" if color in node):
        move = _NUMBERS.get(value.strip())
        if color != board.mover or move is None or not board.is_legal(move):
            raise BadGameError("with a move that is illegal or out of turn")
        board.play(move)
        moves.append(move)
    return moves


def read_games(path: Path) -> Iterator[list[int] | str]:
    """Each game's moves, or a few words on why it is of no use."""
    for _, text in _files(path):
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
