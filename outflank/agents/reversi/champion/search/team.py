"""Several threads on one tree (ABDADA, after Weill).

Every thread searches the whole tree, and posts the positions that it is in. After a node's first move, a thread
puts off any move that another is already searching. Whoever finishes a node first calls the others out of it.
"""

from outflank.agents.reversi.champion.search.state import Search
from outflank.kernels.jit import helper
from outflank.kernels.memory import load, store

# A thread's notices: its endgame path and its midgame path, by empty squares, and a call to leave a node.
ENDGAME, MIDGAME, _CALL = 0, 64, 128
NOTICES = 144


@helper
def post(search: Search, place: int, key: int) -> None:
    store(search.notices, search.thread * NOTICES + place, key)


@helper
def is_taken(search: Search, place: int, key: int) -> bool:
    taken = False
    for thread in range(search.threads):
        taken |= thread != search.thread and load(search.notices, thread * NOTICES + place) == key
    return taken


@helper
def call_others_out(search: Search, empties: int, key: int) -> None:
    for thread in range(search.threads):
        notices = search.notices + 8 * thread * NOTICES
        if thread != search.thread and load(notices, ENDGAME + empties) == key:
            store(notices, _CALL, max(empties, load(notices, _CALL)))


@helper
def heed_call(search: Search, empties: int) -> None:
    """A late or lost call costs only time: the node that it names starts again, and looks in the table."""
    called_to = load(search.notices, search.thread * NOTICES + _CALL)
    if called_to:
        post(search, _CALL, 0)
        if empties < called_to <= search.root_empties:
            search.unwinding_to = called_to
