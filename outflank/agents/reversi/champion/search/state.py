"""One thread's search, as a record that kernels take by reference."""

from typing import Any, TypeAlias

import numba
import numpy as np

from outflank.agents.reversi.board import count
from outflank.kernels.jit import helper

_WORDS = (
    # Addresses of the model's arrays, the tables and the threads' mailboxes.
    "weights",
    "move_order",
    "deviations",
    "table",
    "small_table",
    "score_cache",
    "mailboxes",
    "has_network",
    "bucket_mask",
    "age",
    "thread",
    "threads",
    # ProbCut's margin in sixteenths of a deviation, or 0 for none; and the table's name for that certainty.
    "midgame_confidence",
    "endgame_confidence",
    "solved_draft",
    "root_empties",
    # By how much the position that is solved next is expected to clear its threshold, or 0 if that is not known.
    "expected_lead",
    "best_move",
    "best_score",
    "nodes",
    "node_limit",
    # How often a result rested on ProbCut. If it has not grown during a search, the result is exact.
    "probcuts",
    # Set from outside, because compiled code has no clock.
    "stopped",
    # While this is not 0, results mean nothing, and nodes with fewer empty squares return at once.
    "unwinding_to",
)
RECORD = np.dtype([*((name, np.int64) for name in _WORDS), ("killers", np.int64, 64)], align=True)
SEARCH = numba.from_dtype(RECORD)
Search: TypeAlias = Any

PAST_THE_ROOT = 99
NO_MOVE = 64


@helper
def empties_of(mine: int, theirs: int) -> int:
    return 64 - count(mine | theirs)


@helper
def must_stop(search: Search) -> bool:
    if search.stopped or search.nodes > search.node_limit:
        search.unwinding_to = PAST_THE_ROOT
    return bool(search.unwinding_to != 0)
