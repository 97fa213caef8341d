"""Several threads on one tree (ABDADA, after Weill).

Every thread searches the whole tree, and posts the positions that it is in. After a node's first move, a thread
defers any move that another is busy with. Whoever finishes a node first aborts the others' searches of it.
"""

from outflank.agents.reversi.champion.search.state import Search
from outflank.kernels.jit import helper
from outflank.kernels.memory import load, store

# A thread's mailbox holds the keys along its endgame path and its midgame path, by empty squares, and any request
# to abort a node.
ENDGAME, MIDGAME, _ABORT = 0, 64, 128
MAILBOX_WORDS = 144


@helper
def post(search: Search, place: int, key: int) -> None:
    store(search.mailboxes, search.thread * MAILBOX_WORDS + place, key)


@helper
def is_busy(search: Search, place: int, key: int) -> bool:
    """Whether another thread is searching the position."""
    busy = False
    for thread in range(search.threads):
        busy |= thread != search.thread and load(search.mailboxes, thread * MAILBOX_WORDS + place) == key
    return busy


@helper
def abort_others(search: Search, empties: int, key: int) -> None:
    for thread in range(search.threads):
        mailbox = search.mailboxes + 8 * thread * MAILBOX_WORDS
        if thread != search.thread and load(mailbox, ENDGAME + empties) == key:
            store(mailbox, _ABORT, max(empties, load(mailbox, _ABORT)))


@helper
def check_for_abort(search: Search, empties: int) -> None:
    """A late or lost request costs only time: the node that it names starts again, and looks in the table."""
    abort_to = load(search.mailboxes, search.thread * MAILBOX_WORDS + _ABORT)
    if abort_to:
        post(search, _ABORT, 0)
        if empties < abort_to <= search.root_empties:
            search.unwinding_to = abort_to
