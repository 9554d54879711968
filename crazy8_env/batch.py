"""Many games stepped at once."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from crazy8_env import spaces
from crazy8_env.cards import NUM_ACTIONS, ON_ILLEGAL, checked_action, illegal_action
from crazy8_env.engine.history import as_rows, new_windows
from crazy8_env.engine.jit.compiler import entry_point
from crazy8_env.engine.jit.threads import run_parts, split
from crazy8_env.engine.kernels import many
from crazy8_env.engine.state import GAME, blank_games, new_rng, seed_from
from crazy8_env.history import checked_history
from crazy8_env.layout import Layout
from crazy8_env.rules import Rules
from crazy8_env.support.buffers import Recycler
from crazy8_env.support.checks import one_of, whole_number
from crazy8_env.support.cores import usable_cores

MAX_GAMES = 2**20


@dataclass
class Step:
    """What a batch shows after a step. None of it ever changes."""

    observation: np.ndarray  # [games, features], of the player now to act
    action_mask: np.ndarray  # [games, 59]
    player: np.ndarray  # [games]
    rewards: np.ndarray  # [games, players], of the step just made
    terminated: np.ndarray  # [games]
    truncated: np.ndarray  # [games]
    history: np.ndarray | None  # [games, events, 4], of the player now to act, if it was asked for
    _last_positions: list[bytes] = field(repr=False)
    _last_windows: np.ndarray | None = field(default=None, repr=False)

    @cached_property
    def finished(self) -> np.ndarray:
        """The games that ended in this step. They have been dealt again."""
        return np.flatnonzero(self.terminated | self.truncated)

    @cached_property
    def final_observation(self) -> np.ndarray:
        """``[len(finished), players, features]``: what each seat saw as each of those games ended."""
        games, rows, seats = self._final_seats()
        size = self.observation.shape[1]
        return look(games, rows, seats, size)[0].reshape(len(games), self.rewards.shape[1], size)

    @cached_property
    def final_history(self) -> np.ndarray | None:
        """``[len(finished), players, events, 4]``: the same for their histories."""
        if self.history is None or self._last_windows is None:
            return None
        games, rows, seats = self._final_seats()
        events = look_back(games, self._last_windows, rows, seats, self.history.shape[1])
        return events.reshape(len(games), self.rewards.shape[1], *self.history.shape[1:])

    def _final_seats(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        games, players = np.frombuffer(bytearray().join(self._last_positions), GAME), self.rewards.shape[1]
        rows, seats = np.divmod(np.arange(len(games) * players), players)
        return games, rows, seats


class BatchEnv:
    """``num_games`` games under one set of rules. ``threads`` defaults to all cores and never changes a result."""

    def __init__(
        self,
        num_games: int,
        rules: str | Rules = "bicycle",
        *,
        threads: int | None = None,
        on_illegal: str = "raise",
        history: int | None = None,
        **options: Any,
    ) -> None:
        self.num_games = whole_number("num_games", num_games, 1, MAX_GAMES)
        self.rules = Rules.of(rules, **options)
        self.layout = Layout(self.rules)
        self.history_length = checked_history(history)
        self.observation_space = spaces.observation_space(self.layout, self.history_length)
        self.action_space = spaces.action_space()
        self.state_space = spaces.state_space(self.layout)

        threads = usable_cores() if threads is None else whole_number("threads", threads, 1, 1024)
        self._parts = split(self.num_games, threads)
        self._forfeits = one_of("on_illegal", on_illegal, ON_ILLEGAL) == "forfeit"
        self._games = blank_games(self.rules, self.num_games)
        self._finished = np.empty(self.num_games, GAME)
        self._windows = new_windows(self.num_games, self.history_length)
        self._finished_windows: Any = new_windows(self.num_games, self.history_length)
        self._histories = Recycler((self.num_games, self.history_length), np.int32)
        self._rows = np.arange(self.num_games)
        self._legal = np.zeros(self.num_games, np.int64)
        self._rng: np.ndarray | None = None
        self._observations = Recycler((self.num_games, self.layout.size), np.float32)
        self._masks = Recycler((self.num_games, NUM_ACTIONS), np.int8)

    def reset(self, seed: int | None = None) -> Step:
        """Deal every game. Game 0 is the one that `crazy8_env.env` deals from the same seed."""
        fresh = seed is not None or self._rng is None
        if fresh:
            self._rng = new_rng(seed, "actions")
        observation, mask, player, *_ = outputs = self._outputs()
        many.start(self._games, self._legal, seed_from(seed), fresh, observation, mask, player, self._windows)
        if self._windows is None:
            return Step(*outputs, None, [])
        return Step(*outputs, self._history(player), [], self._finished_windows[:0])

    def step(self, actions: Any) -> Step:
        """Make one action in each game. If any of them is refused, no game changes."""
        self._require_reset()
        actions = checked_actions(actions, self.num_games)
        refused = many.first_refused(self._legal, actions, self._forfeits)
        if refused >= 0:
            who = f"player_{self._games['player'][refused]} in game {refused}"
            raise illegal_action(who, checked_action(int(actions[refused])), self._legal[refused])
        outputs = self._outputs()
        kept = self._finished, self._windows, self._finished_windows
        counts = run_parts(
            _advance(self._windows is not None), self._parts, self._games, self._legal, actions, *kept, *outputs
        )
        ends = [self._finished[at : at + n].tobytes() for (at, _), n in zip(self._parts, counts, strict=True) if n]
        if self._windows is None:
            return Step(*outputs, None, ends)
        _, _, player, *_ = outputs
        windows = [self._finished_windows[at : at + n] for (at, _), n in zip(self._parts, counts, strict=True)]
        return Step(*outputs, self._history(player), ends, np.concatenate(windows))

    def sample_actions(self) -> np.ndarray:
        """A uniformly random legal action for each game."""
        self._require_reset()
        actions = np.empty(self.num_games, np.int64)
        many.sample(self._legal, self._rng, actions)  # type: ignore[arg-type]
        return actions

    def state(self) -> np.ndarray:
        """The full-information state of each game."""
        self._require_reset()
        states = np.empty((self.num_games, self.layout.state_size), np.float32)
        many.reveal(self._games, states)
        return states

    def _outputs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        games = self.num_games
        player, rewards = np.empty(games, np.int64), np.zeros((games, self.rules.num_players), np.float32)
        observation, mask = self._observations.take(), self._masks.take()
        return observation, mask, player, rewards, np.zeros(games, bool), np.zeros(games, bool)

    def _history(self, players: np.ndarray) -> np.ndarray:
        events = self._histories.take()
        many.look_back(self._games, self._windows, self._rows, players, events)  # type: ignore[arg-type]
        return as_rows(events)

    def _require_reset(self) -> None:
        if self._rng is None:
            raise RuntimeError("call reset() first")


@cache
def _advance(with_history: bool) -> Any:
    """Numba's checks of this many arguments would take longer than a small batch's step."""
    batch = BatchEnv(1, history=int(with_history))
    kept = batch._finished, batch._windows, batch._finished_windows
    return entry_point(many.advance, 0, 1, batch._games, batch._legal, batch._rows, *kept, *batch._outputs())


def checked_actions(actions: Any, size: int) -> np.ndarray:
    """``size`` whole numbers as a contiguous int64 array."""
    actions = np.asarray(actions)
    if actions.shape != (size,) or actions.dtype.kind not in "iu":
        raise ValueError(f"actions must be {size} whole numbers, not {actions.dtype} of shape {actions.shape}")
    return np.ascontiguousarray(actions, np.int64)


def look(games: np.ndarray, rows: np.ndarray, seats: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The observations and masks of ``seats`` in ``games[rows]``."""
    observations, masks = np.empty((len(rows), size), np.float32), np.empty((len(rows), NUM_ACTIONS), np.int8)
    many.look(games, rows, seats.astype(np.int64), observations, masks)
    return observations, masks


def look_back(games: np.ndarray, windows: np.ndarray, rows: np.ndarray, seats: np.ndarray, length: int) -> np.ndarray:
    """The same seats' last ``length`` events."""
    events = np.empty((len(rows), length), np.int32)
    many.look_back(games, windows, rows, seats.astype(np.int64), events)
    return as_rows(events)


batch_env = BatchEnv
