"""Games seen from one seat, with agents in the others: what the Gymnasium and Stable-Baselines3 views share."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from crazy8_agents.guest import seated
from crazy8_agents.player import ASK_ALWAYS
from crazy8_agents.specs import load
from crazy8_agents.tables import FINISHED, Tables
from crazy8_env.batch import MAX_GAMES, checked_actions
from crazy8_env.buffers import Recycler
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.checks import whole_number
from crazy8_env.engine.compiler import brief_kernel
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.observe import observe, write_mask
from crazy8_env.engine.state import TERMINATED, TRUNCATED, blank_games
from crazy8_env.layout import Layout
from crazy8_env.rules import Rules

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

    def __init__(self, size: int, opponents: Any, rules: Rules, log_size: int = 0) -> None:
        self.size, self.rules, self.layout = whole_number("num_envs", size, 1, MAX_GAMES), rules, Layout(rules)
        specs = list(opponents) if isinstance(opponents, Sequence) and not isinstance(opponents, str) else [opponents]
        whole_number("the number of opponents", len(specs), 1, 1000)
        players = [seated(spec if hasattr(spec, "act") else load(spec, rules), rules) for spec in specs]
        self.tables = Tables(blank_games(rules, size), [ASK_ALWAYS, *players], log_size)
        self.seats = np.zeros(size, np.int64)
        self.rows = np.arange(size)
        self._observations = Recycler((size, self.layout.size), np.float32)
        self._masks = Recycler((size, NUM_ACTIONS), np.int8)
        self._dealt = self._warned = False

    def deal(self, rows: np.ndarray, rng: np.random.Generator) -> None:
        """Start new episodes. One that ends before the learner's first turn cannot be shown, and is dealt again."""
        tables, players, opponents = self.tables, self.rules.num_players, len(self.tables.players) - 1
        for _ in range(_MOST_DEALS):
            seats = self.seats[rows] = rng.integers(players, size=len(rows))
            shuffled = 1 + rng.random((len(rows), opponents)).argsort(1)
            distance = (np.arange(players) - seats[:, None]) % players
            others = np.take_along_axis(shuffled, (distance - 1) % opponents, 1)
            tables.tables["occupants"][rows, :players] = np.where(distance == 0, _LEARNER, others)
            tables.deal(rows, rng.integers(2**64, size=len(rows), dtype=np.uint64))
            tables.settle()
            if not len(rows := rows[tables.waiting[rows] == FINISHED]):
                self._dealt = True
                return
        raise ValueError("these rules never give the learner a turn")

    def step(self, actions: Any) -> View:
        """Make the learner's moves and the replies to them. A finished game stays so until it is dealt again."""
        if not self._dealt or FINISHED in self.tables.waiting:
            raise RuntimeError("call reset() first")
        self.tables.play(self.rows, checked_actions(actions, self.size))
        self.tables.settle()
        view = self.view(collect=True)
        if not self._warned and np.count_nonzero(view.illegal):
            self._warned = True
            warnings.warn("an illegal action forfeited the game; choose among action_masks()", stacklevel=3)
        return view

    def step_and_deal(self, actions: Any, rng: np.random.Generator) -> tuple[View, np.ndarray, np.ndarray]:
        """As `step`, with finished games dealt again. Also returns which those are, and their last observations."""
        view = self.step(actions)
        finished = self.tables.waiting_for(FINISHED)
        last = view.observations[finished]
        if len(finished):
            self.deal(finished, rng)
            _show(self.tables.games, self.seats, finished, view.observations, view.masks)
        return view, finished, last

    def view(self, collect: bool = False) -> View:
        """What the learner sees and, with ``collect``, what it has earned since it last collected."""
        flags = np.zeros((3, self.size), bool)
        view = View(self._observations.take(), self._masks.take(), np.zeros(self.size, np.float32), *flags)
        _show(self.tables.games, self.seats, self.rows, view.observations, view.masks)
        if collect:
            _collect(self.tables.games, self.tables.tables, self.seats, view.rewards, flags)
        return view


@brief_kernel
def _show(games: np.ndarray, seats: np.ndarray, rows: np.ndarray, observations: np.ndarray, masks: np.ndarray) -> None:
    for row in rows:
        observe(games[row], seats[row], observations[row])
        write_mask(legal_actions(games[row]), masks[row])


@brief_kernel
def _collect(games: np.ndarray, tables: np.ndarray, seats: np.ndarray, rewards: np.ndarray, flags: np.ndarray) -> None:
    terminated, truncated, illegal = flags[0], flags[1], flags[2]
    for row in range(len(games)):
        tally = tables[row].tallies[seats[row]]
        rewards[row], tally.reward = tally.reward, 0
        terminated[row] = games[row].events & TERMINATED != 0
        truncated[row] = games[row].events & TRUNCATED != 0
        illegal[row] = tally.forfeited
