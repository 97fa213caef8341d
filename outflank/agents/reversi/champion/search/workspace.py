"""The memory that kernels search in: the tables, and a record for each thread."""

import numpy as np

from outflank.agents.reversi.champion.search import parallel, table
from outflank.agents.reversi.champion.search.evaluation import SCORE_CACHE_WORDS
from outflank.agents.reversi.champion.search.model import Model
from outflank.agents.reversi.champion.search.shallow_endgame import SMALL_TABLE_WORDS
from outflank.agents.reversi.champion.search.state import NO_MOVE, RECORD, Search
from outflank.kernels.memory import address_of, aligned_zeros

NO_LIMIT = 2**62


class Workspace:
    """Owns the tables, and in `searches` the record that each thread passes to the kernels.

    Kernels hold bare addresses, so this must outlive every call that is given one of its records.
    """

    def __init__(self, model: Model, table_bytes: int, threads: int = 1) -> None:
        most_buckets = max(table_bytes // table.BUCKET_BYTES, 1)
        buckets = 1 << (most_buckets.bit_length() - 1)  # a power of two, so that a mask can pick one
        self._model = model
        self._table = aligned_zeros(buckets * table.BUCKET_BYTES, np.uint8)
        self._small_tables = [aligned_zeros(SMALL_TABLE_WORDS, np.int64) for _ in range(threads)]
        self._score_caches = [aligned_zeros(SCORE_CACHE_WORDS, np.int64) for _ in range(threads)]
        self._mailboxes = aligned_zeros(threads * parallel.MAILBOX_WORDS, np.int64)
        self.searches: list[Search] = [aligned_zeros(1, RECORD)[0] for _ in range(threads)]
        for thread, search in enumerate(self.searches):
            search["thread"], search["small_table"] = thread, address_of(self._small_tables[thread])
            search["score_cache"] = address_of(self._score_caches[thread])
        self.set(
            has_network=model.is_network,
            weights=address_of(model.weights),
            move_order=address_of(model.move_order),
            deviations=address_of(model.deviations),
            table=address_of(self._table),
            mailboxes=address_of(self._mailboxes),
            bucket_mask=buckets - 1,
            threads=threads,
            solved_draft=table.EXACT,
        )
        self.begin_search()

    def set(self, **fields: int) -> None:
        for search in self.searches:
            for name, value in fields.items():
                search[name] = value

    def clear(self) -> None:
        self._table[:] = 0

    def begin_search(self) -> None:
        age = int(self.searches[0]["age"]) % (table.AGES - 1) + 1  # 0 is for empty entries
        self.set(age=age, nodes=0, node_limit=NO_LIMIT)
        self.begin_iteration()

    def begin_iteration(self) -> None:
        self._mailboxes[:] = 0
        self.set(stopped=0, unwinding_to=0, best_move=NO_MOVE)

    @property
    def nodes(self) -> int:
        return sum(int(search["nodes"]) for search in self.searches)
