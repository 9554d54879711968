"""The games that a learner trains in, and who sits against it."""

from collections.abc import Mapping

import numpy as np

from crazy8_agents.players.player import ASK_FOR_CHOICES, Player
from crazy8_agents.runner.runner import Tables
from crazy8_agents.training.config import SELF, Config
from crazy8_env.engine.kernels.audit import check_games
from crazy8_env.engine.state import GAME, blank_games, seed_from

LEARNER = 0


class TrainingTables(Tables):
    """Each opponent has its share of the games. There the learner has one seat; against itself it has them all."""

    def __init__(self, config: Config, opponents: Mapping[str, Player], worker: int) -> None:
        rule_sets, index = config.rule_sets, np.arange(config.games)
        games = np.empty(config.games, GAME)
        for place, rules in enumerate(rule_sets):
            games[place :: len(rule_sets)] = blank_games(rules, 1)
        super().__init__(games, [ASK_FOR_CHOICES, *opponents.values()])

        shares = np.cumsum(list(config.opponents.values()))
        occupants = np.array(
            [LEARNER if name == SELF else 1 + list(opponents).index(name) for name in config.opponents]
        )
        self.tables["occupants"] = occupants[np.searchsorted(shares / shares[-1], (index + 0.5) / config.games), None]
        self.tables["occupants"][index, index // len(rule_sets) % games["rules"]["num_players"]] = LEARNER
        self.num_envs = config.games
        self._seed = seed_from(config.seed, f"train {worker}")

    def reset(self) -> bool:
        """Deal every game. Stable-Baselines3 calls this as it would an environment's."""
        seeds = np.random.default_rng(self._seed).integers(2**64, size=len(self.games), dtype=np.uint64)
        self.deal(np.arange(len(self.games)), seeds)
        return True

    def snapshot(self) -> dict[str, np.ndarray]:
        """Each changing field by name, so that a saved run does not depend on how records are packed."""
        return {name: np.ascontiguousarray(column) for name, column in self._columns().items()}

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        for name, column in self._columns().items():
            if name not in snapshot or snapshot[name].shape != column.shape:
                raise ValueError(f"its {name} do not fit this run")
            column[...] = snapshot[name]
        check_games(self.games)
        if (self.tables["moves"] < 0).any():
            raise ValueError("it counts moves below zero")
        self.resume()

    def _columns(self) -> dict[str, np.ndarray]:
        found, waiting = {}, {"games": self.games, "tables": self.tables, "dice": self.dice}
        while waiting:
            name, column = waiting.popitem()
            if column.dtype.names:
                fields = [field for field in column.dtype.names if field not in ("rules", "occupants")]
                waiting |= {f"{name}.{field}": column[field] for field in fields}
            else:
                found[name] = column
        return found
