"""Crazy Eights as a single-agent Gymnasium environment, and its vector form."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from crazy8_agents.loading.specs import load_players
from crazy8_agents.runner.single_seat import FORFEITED, SingleSeatGames, unbatched
from crazy8_env import spaces
from crazy8_env.batch import checked_actions
from crazy8_env.cards import NUM_ACTIONS, checked_action
from crazy8_env.engine.state import ENDED, TERMINATED, TRUNCATED
from crazy8_env.game import Game
from crazy8_env.history import checked_history
from crazy8_env.opening import Opening
from crazy8_env.render import RENDER_MODES, render
from crazy8_env.replay import MAX_ACTIONS, Replay
from crazy8_env.rules import Rules
from crazy8_env.support.checks import one_of

Info = dict[str, Any]
_FLOAT, _BYTE, _BOOL = np.dtype(np.float32), np.dtype(np.int8), np.dtype(bool)  # looked up once, not at every step


class SoloEnv(gymnasium.Env):
    """One learner in a random seat. ``opponents`` is a spec, an agent, or a list of them."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        opponents: Any = "rulebook",
        rules: str | Rules = "bicycle",
        render_mode: str | None = None,
        history: int | None = None,
        **options: Any,
    ) -> None:
        self.rules, self.render_mode = Rules.of(rules, **options), _checked_render_mode(render_mode)
        players = load_players(opponents, self.rules)
        self._games = SingleSeatGames(1, players, self.rules, checked_history(history), MAX_ACTIONS)
        self.layout = self._games.layout
        self.observation_space, self.action_space = self._games.observation_space(), spaces.action_space()
        self._action, self._mask = np.zeros(1, np.int64), np.zeros(NUM_ACTIONS, _BYTE)
        self._masks = self._mask[None]
        self._vectors = np.zeros((1, self.layout.size), _FLOAT)
        self._vector = self._vectors[0]
        self._over = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy of a view is no view of the copy."""
        self.__dict__.update(state)
        self._vector, self._mask = self._vectors[0], self._masks[0]

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._games.deal(self._games.rows, [self.np_random], self._vectors, self._masks)
        self._over = False
        return self._observation(), {"action_mask": self._mask.copy(), "illegal_action": False}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        if self._over:
            raise RuntimeError("the episode is over; call reset()")
        self._action[0] = checked_action(action)
        events = self._games.play(self._action, self._vectors, self._masks)
        self._over = events & ENDED != 0
        reward, terminated, truncated = self._games.rewards.item(), events & TERMINATED != 0, events & TRUNCATED != 0
        info = {"action_mask": self._mask.copy(), "illegal_action": events & FORFEITED != 0}
        return self._observation(), reward, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        return self._mask.astype(_BOOL)

    def replay(self) -> Replay:
        """The episode so far, ready to be saved."""
        return Replay.of(_game(self._games, 0))

    def render(self) -> Any:
        return _frame(self._games, 0, self.render_mode)

    def _observation(self) -> Any:
        if self.render_mode == "human":
            self.render()
        if not self._games.history_length:
            return self._vector.copy()
        (observation,) = unbatched(self._games.observations(self._games.rows, self._vectors.copy(), self._masks))
        return observation


class SoloVectorEnv(VectorEnv):
    """``num_envs`` of those in one batch, which gives all that a ``SyncVectorEnv`` of them would."""

    metadata = SoloEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Any = "rulebook",
        rules: str | Rules = "bicycle",
        render_mode: str | None = None,
        history: int | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self.rules, self.render_mode = Rules.of(rules, **options), _checked_render_mode(render_mode)
        self.autoreset_mode = _checked_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        players, log_size = load_players(opponents, self.rules), MAX_ACTIONS if render_mode else 0
        self._games = SingleSeatGames(num_envs, players, self.rules, checked_history(history), log_size)
        self.num_envs, self.layout = self._games.size, self._games.layout
        self.single_observation_space = self._games.observation_space()
        self.single_action_space = spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._generators = [np.random.default_rng()] * self.num_envs  # shared, until a game is given a seed
        self._masks = np.zeros((self.num_envs, NUM_ACTIONS), _BYTE)
        self._everywhere = np.ones(self.num_envs, bool)
        self._finished = self._games.rows[:0]

    def reset(  # type: ignore[override]
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        """Game ``i`` gets ``seed + i``, or ``seed[i]``. ``options["reset_mask"]`` says which games to deal."""
        games, seeds = self._games, self._seed_of_each(seed)
        chosen = self._checked_reset_mask((options or {}).get("reset_mask", self._everywhere))
        rows = chosen.nonzero()[0]
        seeded = {row: seeding.np_random(seeds[row])[0] for row in rows.tolist() if seeds[row] is not None}
        for row, generator in seeded.items():
            self._generators[row] = generator
        super().reset(seed=seed if isinstance(seed, int) else None)

        vectors, masks = games.new_arrays()
        games.deal(rows, self._generators, vectors, masks)
        if len(rows) < self.num_envs:
            games.look(vectors, masks)
        self._finished = self._finished[~chosen[self._finished]]
        return self._shown(vectors, masks), _info(masks * chosen[:, None], np.zeros(self.num_envs, bool), chosen)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, Info]:
        games, actions = self._games, checked_actions(actions, self.num_envs)
        if len(self._finished) and self.autoreset_mode is AutoresetMode.DISABLED:
            raise RuntimeError(f"game {self._finished[0]} is over; call reset() with options['reset_mask']")
        vectors, masks = games.new_arrays()
        games.play(actions, vectors, masks)
        if len(self._finished):
            games.deal(self._finished, self._generators, vectors, masks)
        rewards, (terminated, truncated, forfeited) = games.rewards.copy(), games.endings.copy()
        ended = terminated | truncated
        finished, info = ended.nonzero()[0], {}
        if len(finished) and self.autoreset_mode is AutoresetMode.SAME_STEP:
            info = self._final_info(finished, vectors, masks, forfeited, ended)
            games.deal(finished, self._generators, vectors, masks)
            finished, forfeited = finished[:0], np.zeros(self.num_envs, bool)
        self._finished = finished
        info |= _info(masks.copy(), forfeited, self._everywhere)
        return self._shown(vectors, masks), rewards, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        return self._masks.astype(_BOOL)

    def render(self) -> tuple[Any, ...]:
        return tuple(_frame(self._games, row, self.render_mode) for row in range(self.num_envs))

    def _shown(self, vectors: np.ndarray, masks: np.ndarray) -> Any:
        self._masks = masks
        if self.render_mode == "human":
            self.render()
        return self._games.observations(self._games.rows, vectors, masks)

    def _final_info(
        self, finished: np.ndarray, vectors: np.ndarray, masks: np.ndarray, forfeited: np.ndarray, ended: np.ndarray
    ) -> Info:
        last = self._games.observations(finished, vectors[finished], masks[finished])
        final = np.empty(self.num_envs, object)
        final[finished] = np.fromiter(unbatched(last), object, len(finished))
        final_info = _info(np.zeros_like(masks), forfeited, ended)  # nothing is legal in a game that is over
        return {"final_obs": final, "_final_obs": ended, "final_info": final_info, "_final_info": ended.copy()}

    def _seed_of_each(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, int):
            return range(seed, seed + self.num_envs)
        if not isinstance(seed, Sequence) or len(seed) != self.num_envs:
            raise ValueError(f"seed must be an int, or a list with one for each of {self.num_envs} games")
        return seed

    def _checked_reset_mask(self, mask: Any) -> np.ndarray:
        if not isinstance(mask, np.ndarray) or mask.dtype != bool:
            raise TypeError("options['reset_mask'] must be a NumPy array of booleans")
        if mask.shape != (self.num_envs,) or not mask.any():
            raise ValueError(f"options['reset_mask'] must have {self.num_envs} entries, and one at least that is true")
        return mask


def _info(masks: np.ndarray, forfeited: np.ndarray, present: np.ndarray) -> Info:
    """Gymnasium pairs each key with one that says which games have it."""
    return {
        "action_mask": masks,
        "_action_mask": present.copy(),
        "illegal_action": forfeited,
        "_illegal_action": present.copy(),
    }


def _checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def _checked_autoreset_mode(mode: Any) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = ", ".join(known.value for known in AutoresetMode)
        raise ValueError(f"autoreset_mode must be one of {names}, not {mode!r:.60}") from None


def _frame(games: SingleSeatGames, row: int, mode: str | None) -> Any:
    return mode and render(_game(games, row), mode, int(games.seats[row]))


def _game(games: SingleSeatGames, row: int) -> Game:
    """The episode so far, played again from the runner's log."""
    runner, rules = games.runner, games.rules
    if (moves := runner.episodes["moves"][row]) > MAX_ACTIONS:
        raise ValueError(f"only the first {MAX_ACTIONS:,} actions of an episode can be rendered or saved")
    game = Game.opened(rules, Opening(int(runner.games["seed"][row]), rules.num_players - 1))
    for action in runner.log[row, :moves].tolist():
        game.repeat(action)
    return game
