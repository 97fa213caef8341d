"""Many games of Reversi that advance together, for training by self-play."""

import sys
from operator import index
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outflank.games.reversi import SQUARES, START, observations
from outflank.games.terms import IllegalMoveError
from outflank.kernels import cache

_KERNELS = "outflank.learning.environments.vector_kernels"


def _kernels() -> ModuleType:
    """An environment does not hold the module, so that it can be copied and pickled."""
    return sys.modules.get(_KERNELS) or cache.load(_KERNELS, lambda text: print(text, file=sys.stderr))


class VectorEnv:
    """Holds `n` games. Each `step` makes one move in every game, makes forced passes, and restarts finished games.

    `observations` (n x 2 x 8 x 8) has the mover's discs and then the opponent's, `legal` (n x 64) the legal squares,
    and `players` (n) has 0 where Black moves and 1 where White does. Each step makes new arrays, so they may be kept.
    """

    transform_boards = staticmethod(observations.transform_boards)
    transform_squares = staticmethod(observations.transform_squares)

    def __init__(self, n: int, seed: int = 0) -> None:
        """`seed` decides `random_moves`. The games themselves have no chance."""
        if index(n) < 1:
            raise ValueError(f"a VectorEnv needs at least one game, not {n}")
        self.n, self._rng = index(n), np.random.default_rng(seed)
        self.reset()

    def reset(self) -> None:
        """Start every game again."""
        self._discs = np.tile(np.array([START.mine, START.theirs], np.uint64), (self.n, 1))
        self._players = np.zeros(self.n, np.int8)
        self._observe()

    def step(self, squares: ArrayLike) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """The rewards, and which games finished. A reward is 1 if the side that moved won, -1 if it lost, or else 0."""
        given = np.asarray(squares)
        if given.shape != (self.n,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"step takes {self.n} whole numbers, a square for each game, "
                f"not an array of {given.dtype} with the shape {given.shape}"
            )
        moves, kernels = np.array(given, np.int64), _kernels()
        if (game := kernels.first_illegal(self._discs, moves)) >= 0:
            name = f"{SQUARES[moves[game]]} ({moves[game]})" if 0 <= moves[game] < 64 else given[game]
            raise IllegalMoveError(f"{name} is not legal in game {game}, so no game has moved")
        rewards, finished = np.zeros(self.n, np.float32), np.zeros(self.n, np.bool_)
        kernels.step(self._discs, self._players, moves, rewards, finished)
        self._observe()
        return rewards, finished

    def random_moves(self) -> NDArray[np.int64]:
        """A legal square for each game, all equally likely."""
        squares = np.empty(self.n, np.int64)
        _kernels().random_moves(self._discs, self._rng.random(self.n), squares)
        return squares

    def _observe(self) -> None:
        self.observations = np.empty((self.n, 2, 8, 8), np.float32)
        self.legal, self.players = np.empty((self.n, 64), np.bool_), self._players.copy()
        _kernels().observe(self._discs, self.observations.reshape(self.n, 128), self.legal)
