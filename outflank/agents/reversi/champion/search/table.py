"""The transposition table that threads share, without locks.

An entry is two words: its data, and its key XOR its data, so that a torn write matches no key. Four entries
fill a cache line. The data holds a lower and an upper bound, each with its *draft*: the depth that was searched,
or for a search to the end of the game, SOLVED plus its level of certainty.
"""

from numba import int64, uint64

from outflank.agents.reversi.board import count
from outflank.agents.reversi.champion.evaluation import INFINITY
from outflank.agents.reversi.champion.search.state import NO_MOVE, Search
from outflank.kernels.jit import helper
from outflank.kernels.memory import load, store

SOLVED = 64
EXACT = 127
BUCKET_BYTES = 64
AGES = 128

_MIXERS = tuple(
    uint64(n) for n in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93)
)
_HALF: int = uint64(32)
# Where each field starts. A bound is stored as its distance from infinity, so an entry of 0 knows nothing.
_LOWER, _LOWER_DRAFT, _UPPER, _UPPER_DRAFT, _MOVE, _AGE, _EFFORT = 0, 13, 20, 33, 40, 47, 54


@helper
def _mixed(bits: int, first: int, second: int) -> int:
    bits = (bits ^ bits >> _HALF) * first
    bits = (bits ^ bits >> _HALF) * second
    return bits ^ bits >> _HALF


@helper
def key_of(mine: int, theirs: int) -> int:
    key: int = int64(_mixed(mine, _MIXERS[0], _MIXERS[1]) ^ _mixed(theirs, _MIXERS[2], _MIXERS[3]))
    return key


@helper
def bucket_of(search: Search, key: int) -> int:
    address: int = search.table + (key & search.bucket_mask) * BUCKET_BYTES
    return address


@helper
def look_up(search: Search, key: int) -> int:
    bucket, found = bucket_of(search, key), 0
    for slot in range(0, 8, 2):
        entry = load(bucket, slot)
        if entry ^ load(bucket, slot + 1) == key:
            found = entry
    return found


@helper
def lower_bound(entry: int) -> int:
    return (entry >> _LOWER & 8191) - INFINITY


@helper
def upper_bound(entry: int) -> int:
    return INFINITY - (entry >> _UPPER & 8191)


@helper
def lower_draft(entry: int) -> int:
    return entry >> _LOWER_DRAFT & 127


@helper
def upper_draft(entry: int) -> int:
    return entry >> _UPPER_DRAFT & 127


@helper
def move_of(entry: int) -> int:
    return (entry >> _MOVE & 127) ^ NO_MOVE


@helper
def _slot_for(search: Search, bucket: int, key: int) -> tuple[int, int]:
    """The key's own slot and entry, or else the slot whose entry took the least work, older searches first."""
    cheapest, least = 0, 1 << 20
    for slot in range(0, 8, 2):
        entry = load(bucket, slot)
        if entry ^ load(bucket, slot + 1) == key:
            return slot, entry
        # An entry of the present search outranks every older one, since effort stays below 64.
        worth = (entry >> _EFFORT) + 64 * (entry >> _AGE & 127 == search.age)
        if worth < least:
            cheapest, least = slot, worth
    return cheapest, 0


@helper
def _bit_length(number: int) -> int:
    for shift in (1, 2, 4, 8, 16, 32):
        number |= number >> shift
    return count(uint64(number))


@helper
def remember(
    search: Search, key: int, draft: int, alpha: int, beta: int, score: int, move: int, nodes: int
) -> None:
    """Record a search that had the window (alpha, beta) and cost `nodes`."""
    bucket = bucket_of(search, key)
    slot, entry = _slot_for(search, bucket, key)
    lower, from_draft = lower_bound(entry), lower_draft(entry)
    upper, to_draft = upper_bound(entry), upper_draft(entry)
    best_move = move_of(entry)
    if score > alpha and draft >= min(from_draft, SOLVED):
        lower, from_draft, best_move = score, draft, move
        if upper < lower:
            upper, to_draft = INFINITY, 0
    if score < beta and draft >= min(to_draft, SOLVED):
        upper, to_draft = score, draft
        if lower > upper and from_draft <= draft:
            lower, from_draft = -INFINITY, 0
    entry = (
        (lower + INFINITY) << _LOWER
        | from_draft << _LOWER_DRAFT
        | (INFINITY - upper) << _UPPER
        | to_draft << _UPPER_DRAFT
        | (best_move ^ NO_MOVE) << _MOVE
        | search.age << _AGE
        | max(entry >> _EFFORT, _bit_length(nodes)) << _EFFORT
    )
    store(bucket, slot, entry)
    store(bucket, slot + 1, entry ^ key)
