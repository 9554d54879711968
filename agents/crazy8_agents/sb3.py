"""Crazy Eights as a Stable-Baselines3 ``VecEnv``."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from crazy8_agents.loading.specs import load_players
from crazy8_agents.runner.single_seat import SoloGames
from crazy8_env import spaces
from crazy8_env.rules import Rules


class CrazyEightsVecEnv(VecEnv):
    """``num_envs`` games of ``CrazyEights-v0`` in one batch. They share all their attributes."""

    render_mode = None

    def __init__(
        self, num_envs: int, opponents: Any = "rulebook", rules: str | Rules = "bicycle", **options: Any
    ) -> None:
        self.rules = Rules.of(rules, **options)
        self._games = SoloGames(num_envs, load_players(opponents, self.rules), self.rules)
        self._rng = np.random.default_rng()
        self.num_envs, self.layout = num_envs, self._games.layout
        super().__init__(num_envs, spaces.vector_space(self.layout), spaces.action_space())

    def reset(self) -> np.ndarray:
        if self._seeds[0] is not None:
            self._rng = np.random.default_rng(self._seeds[0])
        self._reset_seeds()
        self._games.deal(self._games.rows, self._rng)
        observations, self._masks, *_ = self._games.view()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        view, finished, last = self._games.step_and_deal(self._actions, self._rng)
        self._masks = view.masks
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row, observation in zip(finished.tolist(), last, strict=True):
            infos[row] = {
                "terminal_observation": observation,
                "TimeLimit.truncated": view.truncated.item(row),
                "illegal_action": view.illegal.item(row),
            }
        return view.observations, view.rewards, view.terminated | view.truncated, infos

    def action_masks(self) -> np.ndarray:
        return self._masks.astype(bool)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"these games have one method, action_masks, and not {method_name}")
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Nothing is held open."""
