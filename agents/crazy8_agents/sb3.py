"""Crazy Eights as a Stable-Baselines3 ``VecEnv``."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv

from crazy8_agents.gym import Info, SoloVectorEnv
from crazy8_env.rules import Rules


class CrazyEightsVecEnv(VecEnv):
    """``num_envs`` games of ``CrazyEights-v0`` in one batch, which gives all that a ``DummyVecEnv`` of them would.

    The games share all their attributes.
    """

    def __init__(
        self, num_envs: int, opponents: Any = "rulebook", rules: str | Rules = "bicycle", **options: Any
    ) -> None:
        envs = self._envs = SoloVectorEnv(num_envs, opponents, rules, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        self.num_envs, self.rules, self.layout = envs.num_envs, envs.rules, envs.layout
        self.render_mode = envs.render_mode
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        observations, info = self._envs.reset(seed=self._seeds)
        self.reset_infos = [{"action_mask": mask, "illegal_action": False} for mask in info["action_mask"]]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, np.ndarray, np.ndarray, list[Info]]:
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        infos = [
            {"action_mask": mask, "illegal_action": False, "TimeLimit.truncated": False} for mask in info["action_mask"]
        ]
        dones = terminated | truncated
        if len(finished := dones.nonzero()[0]):
            final = info["final_info"]
            masks, forfeits, lasts = final["action_mask"], final["illegal_action"], info["final_obs"]
            for row in finished.tolist():
                self.reset_infos[row] = {"action_mask": infos[row]["action_mask"], "illegal_action": False}
                infos[row] = {
                    "action_mask": masks[row],
                    "illegal_action": forfeits.item(row),
                    "TimeLimit.truncated": truncated.item(row),
                    "terminal_observation": lasts[row],
                }
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        return self._envs.action_masks()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.env_method("render") if self.render_mode == "rgb_array" else [None] * self.num_envs

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"these games have the methods action_masks and render, and not {method_name}")
        answers = getattr(self._envs, method_name)(*args, **kwargs)
        return list(answers) if indices is None else [answers[row] for row in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Nothing is held open."""
