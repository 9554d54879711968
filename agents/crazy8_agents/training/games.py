"""The games that a learner trains in: their rules, who sits against it, and how they are saved."""

from collections.abc import Mapping

import numpy as np

from crazy8_agents.players.player import ASK_FOR_CHOICES, Player
from crazy8_agents.runner.runner import Runner
from crazy8_agents.runner.seating import deal_seeds
from crazy8_agents.training.config import SELF, Config
from crazy8_env.engine.kernels.audit import check_games
from crazy8_env.engine.state import GAME, blank_games, seed_from

LEARNER = 0
_MOST_DRAWS = 4096  # rule sets from one family; further games repeat them
_FIXED = ("rules", "occupants", "first_seat")  # they follow from the config
_SINCE_VERSION_2 = ("games.reshuffles", "windows")


class TrainingGames(Runner):
    """Each opponent has its share of the games. There the learner has one seat; against itself it has them all.

    A game keeps its rules for the whole run, so that each rule set gets as many decisions, however long it plays.
    """

    def __init__(self, config: Config, opponents: Mapping[str, Player], worker: int, history: int = 0) -> None:
        self._seed = seed_from(config.seed, f"train {worker}")
        super().__init__(_blank_games(config, self._seed), [ASK_FOR_CHOICES, *opponents.values()], history=history)
        self.num_envs = config.games
        rows, shares = np.arange(config.games), np.cumsum(list(config.opponents.values()))
        opponent_of = np.searchsorted(shares / shares[-1], (rows + 0.5) / config.games)
        for place, name in enumerate(config.opponents):
            theirs = rows[opponent_of == place]
            lineup = LEARNER, LEARNER if name == SELF else 1 + list(opponents).index(name)
            self.seat(theirs, np.full(len(theirs), self._seed), lineup, theirs // len(config.families))

    def reset(self) -> bool:
        """Deal every game. Stable-Baselines3 calls this as it would an environment's."""
        self.deal(np.arange(len(self.games)), deal_seeds(self._seed, range(len(self.games))))
        return True

    def snapshot(self) -> dict[str, np.ndarray]:
        """Each changing field by name, so that a saved run does not depend on how records are packed."""
        return {name: np.ascontiguousarray(column) for name, column in self._columns().items()}

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        for name, column in self._columns().items():
            if name not in snapshot and name in _SINCE_VERSION_2:
                continue
            if name not in snapshot or snapshot[name].shape != column.shape:
                raise ValueError(f"its {name} do not fit this run")
            column[...] = snapshot[name]
        check_games(self.games)
        if (self.episodes["moves"] < 0).any():
            raise ValueError("it counts moves below zero")
        self.play_on(np.arange(len(self.games)))

    def _columns(self) -> dict[str, np.ndarray]:
        found, waiting = {}, {"games": self.games, "episodes": self.episodes, "rngs": self.rngs}
        while waiting:
            name, column = waiting.popitem()
            if column.dtype.names:
                waiting |= {f"{name}.{field}": column[field] for field in column.dtype.names if field not in _FIXED}
            else:
                found[name] = column
        return found if self.windows is None else found | {"windows": self.windows}


def _blank_games(config: Config, seed: np.uint64) -> np.ndarray:
    games, families, rng = np.empty(config.games, GAME), config.families, np.random.default_rng(seed)
    for place, family in enumerate(families):
        share = games[place :: len(families)]
        draws = min(len(share), _MOST_DRAWS) if family.is_drawn else 1
        for draw in range(draws):
            share[draw::draws] = blank_games(family.draw(rng), 1)
    return games
