"""Reversi for PettingZoo, with the conventions of its classic board games."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers

from outflank.games.reversi import Game, Position
from outflank.games.reversi.observations import arrays_of
from outflank.games.terms import COLORS

_AGENTS = ["player_0", "player_1"]
"""Black and White."""


class ReversiEnv(AECEnv):  # type: ignore[misc]
    """Holds one game. Forced passes are made for the players, so one of them may move several times running."""

    metadata = {"name": "reversi_v0", "render_modes": ["ansi", "human"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):  # type: ignore[misc]
            raise ValueError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}")
        self.render_mode, self.possible_agents = render_mode, list(_AGENTS)
        self.action_spaces = {agent: spaces.Discrete(64) for agent in _AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (2, 8, 8), np.float32),
                action_mask=spaces.Box(0, 1, (64,), np.int8),
            )
            for agent in _AGENTS
        }

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self._game = Game()
        self.agents, self.agent_selection = list(_AGENTS), _AGENTS[0]
        self.rewards, self._cumulative_rewards = dict.fromkeys(_AGENTS, 0), dict.fromkeys(_AGENTS, 0)
        self.terminations, self.truncations = dict.fromkeys(_AGENTS, False), dict.fromkeys(_AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in _AGENTS}

    def observe(self, agent: str) -> dict[str, Any]:
        position, color = self._game.position, COLORS[_AGENTS.index(agent)]
        observations, legal = arrays_of([Position(position.black, position.white, color)])
        mask = legal[0] & (color is position.to_move)
        return {"observation": observations[0], "action_mask": mask.astype(np.int8)}

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        assert action is not None
        self._game.play(int(action))
        position = self._game.position
        self.agent_selection = _AGENTS[COLORS.index(position.to_move)]
        if position.is_over:
            for agent, color in zip(_AGENTS, COLORS, strict=True):
                self.rewards[agent], self.terminations[agent] = int(np.sign(position.margin(color))), True
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        diagram = self._game.position.diagram()
        if self.render_mode == "human":
            print(diagram)
        return diagram if self.render_mode == "ansi" else None

    def close(self) -> None:
        pass


def wrapped(render_mode: str | None) -> Any:
    environment = wrappers.TerminateIllegalWrapper(ReversiEnv(render_mode), illegal_reward=-1)
    return wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(environment))
