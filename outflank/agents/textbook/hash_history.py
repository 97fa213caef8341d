"""Hash+History: the table's move first, then the rest in the order of the history heuristic."""

from outflank.agents.textbook.hash import Hash
from outflank.agents.textbook.history import History


class HashHistory(Hash, History):
    """`Hash` asks its table, and leaves whatever that cannot answer to `History`."""

    default_depth = 5
