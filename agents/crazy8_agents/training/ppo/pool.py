"""A learner's own past versions, as opponents."""

import copy
import math

import numpy as np
from torch import Tensor

from crazy8_agents.players.baselines.simple import cards_if_any
from crazy8_agents.players.neural.network import Network
from crazy8_agents.players.neural.player import NetworkPlayer, pick
from crazy8_agents.players.player import Turns
from crazy8_agents.training.config import PAST, PLAIN, Config


class PlainPlayer(NetworkPlayer):
    """Plays a card whenever it can. Self-play soon forgets that style, though most people keep to it."""

    def choose(self, turns: Turns) -> np.ndarray:
        legal = cards_if_any(turns.legal)
        rows = np.flatnonzero(np.bitwise_count(legal) > 1)
        actions = np.bitwise_count(legal - 1).astype(np.int64)  # right wherever only one is left
        if len(rows):
            history = None if turns.history is None else turns.history[rows]
            log_probs = self.evaluator.policy(turns.games, rows, legal[rows], history)
            _, actions[rows] = pick(log_probs, legal[rows], turns.games, rows, self.sample)
        return actions


class Pool:
    """``players`` has those of the config's opponents that play with past weights."""

    def __init__(self, learner: Network, config: Config) -> None:
        self._learner, self._growth = learner, config.pool_growth
        self.versions: list[dict[str, Tensor]] = []
        self.players = {
            name: kind(copy.deepcopy(learner), config.rules, sample=True)
            for name, kind in {PAST: NetworkPlayer, PLAIN: PlainPlayer}.items()
            if name in config.opponents
        }

    def draw(self, iteration: int, rng: np.random.Generator) -> None:
        """Give each player one version for a whole rollout, which keeps its games in one batch."""
        if not self.players:
            return
        # Versions join ever more rarely. The early ones differ most in style, and self-play covers the latest.
        stage, earlier = (int(math.log(max(iteration - back, 1), self._growth)) for back in (0, 1))
        if not self.versions or stage > earlier:
            self.versions.append(copy.deepcopy(self._learner.state_dict()))
        for player in self.players.values():
            player.network.load_state_dict(self.versions[rng.integers(len(self.versions))])
            player.evaluator = player.network.evaluator()
