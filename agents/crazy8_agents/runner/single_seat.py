"""Games seen from one seat, with agents in the others: what the Gymnasium and Stable-Baselines3 views share."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from crazy8_agents.players.player import ASK_ALWAYS, Player
from crazy8_agents.runner.runner import Runner
from crazy8_agents.runner.turn_loop import FINISHED
from crazy8_env.batch import MAX_GAMES, checked_actions
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.engine.jit.compiler import brief_kernel
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.observe import observe, write_mask
from crazy8_env.engine.state import TERMINATED, TRUNCATED, blank_games
from crazy8_env.layout import Layout
from crazy8_env.rules import Rules
from crazy8_env.support.buffers import Recycler
from crazy8_env.support.checks import whole_number

_LEARNER = 0
_MOST_DEALS = 1000


class View(NamedTuple):
    observations: np.ndarray
    masks: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    illegal: np.ndarray


class SoloGames:
    """For each episode the learner gets a random seat, and the shuffled ``opponents`` are dealt round the others."""

    def __init__(self, size: int, opponents: Sequence[Player], rules: Rules, log_size: int = 0) -> None:
        self.size, self.rules, self.layout = whole_number("num_envs", size, 1, MAX_GAMES), rules, Layout(rules)
        self.runner = Runner(blank_games(rules, size), [ASK_ALWAYS, *opponents], log_size)
        self.seats = np.zeros(size, np.int64)
        self.rows = np.arange(size)
        self._observations = Recycler((size, self.layout.size), np.float32)
        self._masks = Recycler((size, NUM_ACTIONS), np.int8)
        self._ready = self._warned = False

    def deal(self, rows: np.ndarray, rng: np.random.Generator) -> None:
        """Start new episodes. One that ends before the learner's first turn cannot be shown, and is dealt again."""
        runner, self._ready = self.runner, False
        for _ in range(_MOST_DEALS):
            seeds = rng.bit_generator.random_raw(len(rows))
            runner.seat(rows, seeds, range(len(runner.players)))
            self.seats[rows] = runner.episodes["first_seat"][rows]
            runner.deal(rows, seeds)
            runner.settle()
            if not len(rows := rows[runner.waiting[rows] == FINISHED]):
                self._ready = True
                return
        raise ValueError("these rules never give the learner a turn")

    def step(self, actions: Any) -> View:
        """Make the learner's moves and the replies to them. A finished game stays so until it is dealt again."""
        if not self._ready:
            raise RuntimeError("call reset() first")
        actions = checked_actions(actions, self.size)
        self._ready = False  # and it stays so if an opponent raises
        self.runner.play(self.rows, actions)
        self.runner.settle()
        view = self.view()
        finished, forfeited = _collect(self.runner.games, self.runner.episodes, self.seats, *view[2:])
        self._ready = not finished
        if forfeited and not self._warned:
            self._warned = True
            warnings.warn("an illegal action forfeited the game; choose among action_masks()", stacklevel=3)
        return view

    def step_and_deal(self, actions: Any, rng: np.random.Generator) -> tuple[View, np.ndarray, np.ndarray]:
        """As `step`, with finished games dealt again. Also returns which those are, and their last observations."""
        view = self.step(actions)
        finished = self.runner.waiting_for(FINISHED)
        last = view.observations[finished]
        if len(finished):
            self.deal(finished, rng)
            _show(self.runner.games, self.seats, finished, view.observations, view.masks)
        return view, finished, last

    def view(self) -> View:
        """What the learner sees, with no outcome filled in."""
        size = self.size
        observations, masks = self._observations.take(), self._masks.take()
        _show(self.runner.games, self.seats, self.rows, observations, masks)
        flags = np.zeros(size, bool), np.zeros(size, bool), np.zeros(size, bool)
        return View(observations, masks, np.zeros(size, np.float32), *flags)


@brief_kernel
def _show(games: np.ndarray, seats: np.ndarray, rows: np.ndarray, observations: np.ndarray, masks: np.ndarray) -> None:
    for row in rows:
        observe(games[row], seats[row], observations[row])
        write_mask(legal_actions(games[row]), masks[row])


@brief_kernel
def _collect(
    games: np.ndarray,
    episodes: np.ndarray,
    seats: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    illegal: np.ndarray,
) -> tuple[bool, bool]:
    """Hand over what the learner has earned. Returns whether any game is finished, and whether it forfeited any."""
    finished = forfeited = False
    for row in range(len(games)):
        tally = episodes[row].tallies[seats[row]]
        rewards[row], tally.reward = tally.reward, 0
        terminated[row] = games[row].events & TERMINATED != 0
        truncated[row] = games[row].events & TRUNCATED != 0
        illegal[row] = tally.forfeited
        finished |= terminated[row] | truncated[row]
        forfeited |= illegal[row]
    return finished, forfeited
