"""What all built-in players share."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from crazy8_env.engine.jit.compiler import brief_kernel, source_digest
from crazy8_env.engine.jit.rng import roll
from crazy8_env.engine.observe import recall
from crazy8_env.engine.state import DICE, OVER, blank_games, new_dice
from crazy8_env.game import checked_observations
from crazy8_env.layout import Layout
from crazy8_env.rules import Rules

# How a table gets a seat's moves, where no compiled strategy (0 and up) makes them.
ASK_ALWAYS, ASK_FOR_CHOICES = -1, -2


class Player(ABC):
    """A player that reads games directly, but only those parts of them that its observation would hold."""

    strategy = ASK_FOR_CHOICES
    games_per_job = 1024  # in a tournament: enough to hide the cost of a job, and few enough to end in a moment

    def __init__(self, rules: Rules, seed: int | None = None) -> None:
        self.rules = rules
        self._size = Layout(rules).size
        self._dice = new_dice(seed, "agent")
        self._desk = self._new_desk(1)

    @abstractmethod
    def choose(self, games: np.ndarray, rows: np.ndarray, dice: np.ndarray) -> np.ndarray:
        """An action for the player to act in each of ``games[rows]``. All chance comes from ``dice[rows]``."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever the player's moves might."""
        return source_digest(type(self).__module__)

    def act(self, observation: Any) -> int:
        """The action for one observation of the player to act."""
        return int(self._answer(checked_observations(observation, self._size, 1)[None], self._desk)[0])

    def act_batch(self, observations: Any) -> np.ndarray:
        """The same for observations stacked along a first axis."""
        observations = checked_observations(observations, self._size, 2)
        return self._answer(observations, self._new_desk(len(observations)))

    def _new_desk(self, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return blank_games(self.rules, size), np.arange(size), np.empty(size, DICE)

    def _answer(self, observations: np.ndarray, desk: tuple[np.ndarray, np.ndarray, np.ndarray]) -> np.ndarray:
        if not _recall_all(desk[0], desk[2], observations, self._dice):
            raise ValueError(f"this is not an observation of the player to act in a game of {self.rules}")
        return self.choose(*desk)


@brief_kernel
def _recall_all(games: np.ndarray, dice: np.ndarray, observations: np.ndarray, source: np.ndarray) -> bool:
    for index in range(len(games)):
        game = games[index]
        if not recall(game, 0, observations[index]) or game.player != 0 or game.phase == OVER:
            return False
        dice[index].rng = roll(source[0])
    return True
