"""ProbCut's margins, for kernels."""

from outflank.agents.reversi.champion.search import probcut
from outflank.agents.reversi.champion.search.state import Search
from outflank.kernels.jit import helper
from outflank.kernels.memory import load_short

probe_depth = helper(probcut.probe_depth)


@helper
def margins(search: Search, empties: int, depth: int, confidence: int) -> tuple[int, int]:
    """By how much the static evaluation, and the probe, must clear a bound to stand for the deep search."""
    at = 2 * (64 * empties + depth)
    static, probe = load_short(search.deviations, at), load_short(search.deviations, at + 1)
    return static * confidence >> 4, probe * confidence >> 4
