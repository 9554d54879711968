"""Crazy Eights as a single-agent Gymnasium environment, and its vector form."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from crazy8_agents.loading.specs import load_players
from crazy8_agents.runner.single_seat import SoloGames, View
from crazy8_env import spaces
from crazy8_env.cards import checked_action
from crazy8_env.game import Game, Opening
from crazy8_env.render import RENDER_MODES, render
from crazy8_env.replay import MAX_ACTIONS, Replay
from crazy8_env.rules import Rules
from crazy8_env.support.checks import one_of


class SoloEnv(gymnasium.Env):
    """One learner in a random seat. ``opponents`` is a spec, an agent, or a list of them."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        opponents: Any = "rulebook",
        rules: str | Rules = "bicycle",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.rules = Rules.of(rules, **options)
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)
        self._games = SoloGames(1, load_players(opponents, self.rules), self.rules, MAX_ACTIONS)
        self.layout = self._games.layout
        self.observation_space = spaces.vector_space(self.layout)
        self.action_space = spaces.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._games.deal(self._games.rows, self.np_random)
        return self._shown(self._games.view())

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        view = self._games.step([checked_action(action)])
        observation, info = self._shown(view)
        return observation, view.rewards.item(), view.terminated.item(), view.truncated.item(), info

    def action_masks(self) -> np.ndarray:
        return self._mask.astype(bool)

    def replay(self) -> Replay:
        """The episode so far, ready to be saved."""
        return Replay.of(self._game())

    def render(self) -> Any:
        return self.render_mode and render(self._game(), self.render_mode, int(self._games.seats[0]))

    def _shown(self, view: View) -> tuple[np.ndarray, dict[str, Any]]:
        self._mask = view.masks[0]
        if self.render_mode == "human":
            self.render()
        return view.observations[0], {"action_mask": self._mask.copy(), "illegal_action": view.illegal.item()}

    def _game(self) -> Game:
        runner = self._games.runner
        if (moves := runner.episodes["moves"][0]) > MAX_ACTIONS:
            raise ValueError(f"only the first {MAX_ACTIONS:,} actions of an episode can be rendered or saved")
        game = Game.opened(self.rules, Opening(int(runner.games["seed"][0]), self.rules.num_players - 1))
        for action in runner.log[0, :moves].tolist():
            game.repeat(action)
        return game


class SoloVectorEnv(VectorEnv):
    """``num_envs`` of those. A finished game is dealt again in the same step, so that no mask is ever empty."""

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self, num_envs: int = 1, opponents: Any = "rulebook", rules: str | Rules = "bicycle", **options: Any
    ) -> None:
        self.rules = Rules.of(rules, **options)
        self._games = SoloGames(num_envs, load_players(opponents, self.rules), self.rules)
        self.num_envs, self.layout = num_envs, self._games.layout
        self.single_observation_space = spaces.vector_space(self.layout)
        self.single_action_space = spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._games.deal(self._games.rows, self.np_random)
        view = self._games.view()
        return view.observations, self._info(view)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        view, finished, last = self._games.step_and_deal(actions, self.np_random)
        info = self._info(view)
        if len(finished):
            done = view.terminated | view.truncated
            info["final_obs"] = np.full(self.num_envs, None)
            info["final_obs"][finished] = np.fromiter(last, object, len(last))
            info["final_info"] = {"illegal_action": view.illegal.copy(), "_illegal_action": done}
            info["_final_obs"] = info["_final_info"] = done
        return view.observations, view.rewards, view.terminated, view.truncated, info

    def action_masks(self) -> np.ndarray:
        return self._masks.astype(bool)

    def _info(self, view: View) -> dict[str, Any]:
        self._masks, everywhere = view.masks, np.ones(self.num_envs, bool)
        info = {"action_mask": view.masks.copy(), "illegal_action": view.illegal}
        return info | {f"_{key}": everywhere for key in info}
