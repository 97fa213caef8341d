"""Many games of Reversi that advance together, for training by self-play."""

import sys
from collections.abc import Iterable
from functools import partial
from operator import index
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outflank.games.reversi import Position, observations
from outflank.games.reversi.game import after_forced_pass
from outflank.games.terms import COLORS, IllegalMoveError
from outflank.kernels import cache


def _kernels(name: str) -> ModuleType:
    """An environment does not hold the module, so that it can be copied and pickled."""
    module = f"outflank.learning.environments.{name}"
    return sys.modules.get(module) or cache.load(module, lambda text: print(text, file=sys.stderr))


class _Bitboards:
    """Holds the boards of games on 8x8."""

    def __init__(self, n: int, start: Position) -> None:
        self._discs = np.tile(np.array([start.mine, start.theirs], np.uint64), (n, 1))

    def set(self, games: NDArray[Any], positions: list[Position]) -> None:
        self._discs[games] = np.array([(position.mine, position.theirs) for position in positions], np.uint64)

    def first_illegal(self, moves: NDArray[np.int64]) -> int:
        return int(_kernels("vector_kernels").first_illegal(self._discs, moves))

    def step(self, *arrays: NDArray[Any]) -> None:
        _kernels("vector_kernels").step(self._discs, *arrays)

    def random_moves(self, chances: NDArray[np.float64]) -> NDArray[np.int64]:
        squares = np.empty(len(chances), np.int64)
        _kernels("vector_kernels").random_moves(self._discs, chances, squares)
        return squares

    def observe(self) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        n = len(self._discs)
        planes, legal = np.empty((n, 2, 8, 8), np.float32), np.empty((n, 64), np.bool_)
        _kernels("vector_kernels").observe(self._discs, planes.reshape(n, 128), legal)
        return planes, legal


class _Grids:
    """Holds the boards of games of any size, and their legal moves."""

    def __init__(self, n: int, start: Position) -> None:
        self._first_grid, self._first_legal = self._arrays_of([start])
        self._grids, self._legal = self._first_grid.repeat(n, 0), self._first_legal.repeat(n, 0)

    @staticmethod
    def _arrays_of(positions: list[Position]) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
        planes, legal = observations.arrays_of(positions)
        return (planes[:, 0] - planes[:, 1]).astype(np.int8), legal

    def set(self, games: NDArray[Any], positions: list[Position]) -> None:
        self._grids[games], self._legal[games] = self._arrays_of(positions)

    def first_illegal(self, moves: NDArray[np.int64]) -> int:
        squares = moves.clip(0, self._legal.shape[1] - 1)
        is_legal = (squares == moves) & self._legal[np.arange(len(moves)), squares]
        return -1 if is_legal.all() else int(is_legal.argmin())

    def step(self, *arrays: NDArray[Any]) -> None:
        players, _, _, finished = arrays
        _kernels("grid_kernels").step(self._grids, *arrays, self._legal)
        self._grids[finished], self._legal[finished], players[finished] = (
            self._first_grid,
            self._first_legal,
            0,
        )

    def random_moves(self, chances: NDArray[np.float64]) -> NDArray[np.int64]:
        so_far = self._legal.cumsum(1, np.int16)
        return np.asarray((so_far > (chances * so_far[:, -1]).astype(np.int16)[:, None]).argmax(1))

    def observe(self) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        return np.stack([self._grids == 1, self._grids == -1], 1).astype(np.float32), self._legal.copy()


class VectorEnv:
    """Holds `n` games. Each `step` makes one move in every game, makes forced passes, and restarts finished games.

    `observations` (n x 2 x size x size) has the mover's discs and then the opponent's, `legal` the legal squares, and
    `players` (n) has 0 where Black moves and 1 where White does. Each step makes new arrays, so they may be kept.
    """

    transform_boards = staticmethod(observations.transform_boards)
    transform_squares = staticmethod(observations.transform_squares)

    def __init__(self, n: int, seed: int = 0, size: int = 8, reversed: bool = False) -> None:
        """`seed` decides `random_moves`. The games themselves have no chance."""
        if index(n) < 1:
            raise ValueError(f"a VectorEnv needs at least one game, not {n}")
        self.n, self.size, self._rng = index(n), size, np.random.default_rng(seed)
        self._start = Position.start(size, reversed)
        if (
            size != 8
        ):  # a square's number does not tell the size, so this environment's own transforms know it
            self.transform_boards = partial(observations.transform_boards, size=size)
            self.transform_squares = partial(observations.transform_squares, size=size)
        self.reset()

    def reset(self) -> None:
        """Start every game again."""
        self._boards = _Bitboards(self.n, self._start) if self.size == 8 else _Grids(self.n, self._start)
        self._players = np.zeros(self.n, np.int8)
        self._observe()

    def set_positions(self, positions: Iterable[Position | str], games: ArrayLike | None = None) -> None:
        """Go on from these, in every game or in those whose indexes are `games`. A forced pass is made at once."""
        given = [after_forced_pass(Position.parse(p) if isinstance(p, str) else p) for p in positions]
        chosen = np.arange(self.n)[slice(None) if games is None else np.asarray(games)].reshape(-1)
        if len(given) != len(chosen):
            raise ValueError(f"{len(given)} positions do not fit {len(chosen)} games")
        for at, position in enumerate(given):
            if position.size != self.size or position.is_over:
                cause = "its game is over" if position.size == self.size else f"its size is not {self.size}"
                raise ValueError(f"position {at} cannot be set, because {cause}")
        if given:
            self._boards.set(chosen, given)
            self._players[chosen] = [COLORS.index(position.to_move) for position in given]
            self._observe()

    def step(self, squares: ArrayLike) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """The rewards, and which games finished. A reward is 1 if the side that moved won, -1 if it lost, or else 0."""
        given = np.asarray(squares)
        if given.shape != (self.n,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"step takes {self.n} whole numbers, a square for each game, "
                f"not an array of {given.dtype} with the shape {given.shape}"
            )
        moves, names = np.array(given, np.int64), self._start.board.names
        if (game := self._boards.first_illegal(moves)) >= 0:
            name = f"{names[moves[game]]} ({moves[game]})" if 0 <= moves[game] < len(names) else given[game]
            raise IllegalMoveError(f"{name} is not legal in game {game}, so no game has moved")
        rewards, finished = np.zeros(self.n, np.float32), np.zeros(self.n, np.bool_)
        self._boards.step(self._players, moves, rewards, finished)
        self._observe()
        return 0 - rewards if self._start.reversed else rewards, finished

    def random_moves(self) -> NDArray[np.int64]:
        """A legal square for each game, all equally likely."""
        return self._boards.random_moves(self._rng.random(self.n))

    def _observe(self) -> None:
        (self.observations, self.legal), self.players = self._boards.observe(), self._players.copy()
