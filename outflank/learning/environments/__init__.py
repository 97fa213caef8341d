"""Reversi as an environment for reinforcement learning."""

from typing import Any

from outflank.support.errors import require


def pettingzoo_env(render_mode: str | None = None) -> Any:
    """One game of Reversi behind PettingZoo's turn-based (AEC) interface. It needs the extra `rl`."""
    require("rl", "pettingzoo_env")
    from outflank.learning.environments.aec import wrapped

    return wrapped(render_mode)
