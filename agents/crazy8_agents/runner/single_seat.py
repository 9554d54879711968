"""Games seen from one seat, with agents in the others: what the Gymnasium and Stable-Baselines3 views share."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import gymnasium
import numpy as np

from crazy8_agents.players.player import ASK_ALWAYS, Player
from crazy8_agents.runner.runner import Runner
from crazy8_agents.runner.seating import draw_seats
from crazy8_agents.runner.turn_loop import FINISHED, advance
from crazy8_env import spaces
from crazy8_env.batch import MAX_GAMES
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.engine.jit.compiler import brief_kernel, entry_point
from crazy8_env.engine.observe import show
from crazy8_env.engine.state import ENDED, TERMINATED, TRUNCATED, blank_games
from crazy8_env.layout import Layout
from crazy8_env.rules import Rules
from crazy8_env.support.buffers import Recycler
from crazy8_env.support.checks import whole_number

# What a call brought about in any of its games: the engine's TERMINATED and TRUNCATED, and these.
FORFEITED, _AWAITS_OPPONENT = 32, 64

_LEARNER = 0  # among the runner's players
_MOST_DEALS = 1000
_NOTHING = np.empty(0, np.int64)


class SingleSeatGames:
    """For each episode the learner gets a random seat, and the shuffled ``opponents`` are dealt round the others.

    `deal`, `play` and `look` write what the learner then sees into the games' rows of ``vectors`` and ``masks``,
    which must be shaped as `new_arrays` makes them. The first ``log_size`` actions of each episode are kept.
    """

    def __init__(self, size: int, opponents: Sequence[Player], rules: Rules, history: int, log_size: int) -> None:
        self.size = whole_number("num_envs", size, 1, MAX_GAMES)
        self.rules, self.layout, self.history_length = rules, Layout(rules), history
        self.runner = Runner(blank_games(rules, size), [ASK_ALWAYS, *opponents], log_size, history)
        self.rows = np.arange(size)
        self.rewards = np.zeros(size)  # of the latest play
        self.endings = np.zeros((3, size), bool)  # terminated, truncated and forfeited, by the latest play
        self._vectors = Recycler((size, self.layout.size), np.float32)
        self._masks = Recycler((size, NUM_ACTIONS), np.int8)
        lineup = np.arange(len(self.runner.players))
        self._arrays = (*self.runner.arrays, lineup, lineup.copy(), self.rewards, self.endings)
        self._ready = self._warned = False

    @property
    def seats(self) -> np.ndarray:
        return self.runner.episodes["first_seat"]

    def observation_space(self) -> gymnasium.Space:
        """The bare vector or, with a history, the same dict as the AEC environment's."""
        if self.history_length:
            return spaces.observation_space(self.layout, self.history_length)
        return spaces.vector_space(self.layout)

    def observations(self, rows: np.ndarray, vectors: np.ndarray, masks: np.ndarray) -> Any:
        """A batch in that space, given the vectors and masks of these games alone."""
        if not self.history_length:
            return vectors
        history = self.runner.history(rows, self.history_length, self.seats[rows])
        return {"observation": vectors, "action_mask": masks.copy(), "history": history}

    def new_arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return self._vectors.take(), self._masks.take()

    def deal(
        self, rows: np.ndarray, generators: Sequence[np.random.Generator], vectors: np.ndarray, masks: np.ndarray
    ) -> None:
        """Start new episodes. One that ends before the learner's first turn cannot be shown, and is dealt again."""
        if not self._ready and len(rows) < self.size:
            raise RuntimeError("call reset() first, for all games")
        for _ in range(_MOST_DEALS):
            seeds = np.array([generators[row].bit_generator.random_raw() for row in rows.tolist()], np.uint64)
            self.runner.forget(rows)
            if not self._run(rows, seeds.view(np.int64), True, False, vectors, masks) & ENDED:
                return
            rows = rows[self.runner.waiting[rows] == FINISHED]
        self._ready = False
        raise ValueError("these rules never give the learner a turn")

    def play(self, actions: np.ndarray, vectors: np.ndarray, masks: np.ndarray) -> int:
        """Make an int64 action in each game that is not over, and the replies to it. Returns what came of it."""
        if not self._ready:
            raise RuntimeError("call reset() first")
        events = self._run(self.rows, actions, False, True, vectors, masks)
        if events & FORFEITED and not self._warned:
            self._warned = True
            warnings.warn("an illegal action forfeited the game; choose among action_masks()", stacklevel=3)
        return events

    def look(self, vectors: np.ndarray, masks: np.ndarray) -> None:
        self._run(self.rows, _NOTHING, False, False, vectors, masks)

    def _run(
        self, rows: np.ndarray, given: np.ndarray, deal: bool, pay: bool, vectors: np.ndarray, masks: np.ndarray
    ) -> int:
        kernel = _kernel(self.runner.windows is not None)
        events = kernel(self._arrays, rows, given, deal, pay, vectors, masks)
        if events == _AWAITS_OPPONENT:
            self._ready = False  # and it stays so if an opponent raises
            self.runner.settle()
            events = kernel(self._arrays, rows, _NOTHING, False, pay, vectors, masks)
        self._ready = True
        return events


def unbatched(observations: Any) -> Iterable:
    if isinstance(observations, dict):
        return (dict(zip(observations, parts, strict=True)) for parts in zip(*observations.values(), strict=True))
    return observations


@cache
def _kernel(with_history: bool) -> Any:
    """Numba's checks of this many arguments would take longer than one game's step."""
    games = SingleSeatGames(1, [], Rules(), int(with_history), 0)
    return entry_point(_advance_and_show, games._arrays, _NOTHING, _NOTHING, False, False, *games.new_arrays())


@brief_kernel
def _advance_and_show(
    arrays: tuple, rows: np.ndarray, given: np.ndarray, deal: bool, pay: bool, vectors: np.ndarray, masks: np.ndarray
) -> int:
    """Play on as `advance` does. Unless an opponent must then be asked, show the learner each game.

    With ``pay`` it is handed what it has earned. Returns what was brought about.
    """
    games, episodes, rngs, waiting, log, windows, strategies, lineup, scratch, rewards, endings = arrays
    if deal:
        draw_seats(games, episodes, rngs, rows, given, given[:0], lineup, scratch)
    advance(0, len(rows), games, episodes, rngs, waiting, log, windows, strategies, rows, deal, given)
    for row in rows:
        if waiting[row] != _LEARNER and waiting[row] != FINISHED:
            return _AWAITS_OPPONENT

    terminated, truncated, forfeited = endings[0], endings[1], endings[2]
    events = 0
    for row in rows:
        game, seat = games[row], episodes[row].first_seat
        tally = episodes[row].tallies[seat]
        show(game, seat, vectors[row], masks[row])
        rewards[row] = tally.reward if pay else 0
        tally.reward -= rewards[row]
        terminated[row] = game.events & TERMINATED != 0
        truncated[row] = game.events & TRUNCATED != 0
        forfeited[row] = tally.forfeited
        events |= game.events & ENDED | tally.forfeited * FORFEITED
    return events
