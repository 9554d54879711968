"""A network that looks ahead before it moves."""

import numpy as np

from crazy8_agents.players.neural.network import Network
from crazy8_agents.players.neural.player import NetworkPlayer
from crazy8_agents.players.player import Turns
from crazy8_agents.players.search import endgame, playouts
from crazy8_agents.players.search.agent import MAX_BUDGET
from crazy8_env.engine.jit.bits import count, has, nth
from crazy8_env.engine.jit.compiler import kernel
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

_DOUBT = np.log(0.2)


class Champion(NetworkPlayer):
    """Exact search rules out what it can, the network keeps the moves that it finds plausible, and playouts decide.

    Playouts get no wider choice even in a lost endgame: they expect a rule-book opponent, which a strong one punishes.
    """

    games_per_job = 32

    def __init__(self, network: Network, rules: Rules, seed: int | None = None, budget: int = 100_000) -> None:
        super().__init__(network, rules, seed)
        self.budget = whole_number("budget", budget, 1, MAX_BUDGET)

    @property
    def fingerprint(self) -> str:
        return f"{self.budget} {super().fingerprint}"

    def choose(self, turns: Turns) -> np.ndarray:
        candidates = endgame.candidates(turns, self.budget)
        _keep_plausible(self.log_probs(turns), turns.legal, candidates)
        return playouts.best_actions(turns.games, candidates, self.budget // 3 + 1)


@kernel
def _keep_plausible(log_probs: np.ndarray, legal: np.ndarray, candidates: np.ndarray) -> None:
    """Drop each candidate that the network finds less than a fifth as likely as the likeliest."""
    for index in range(len(legal)):
        likeliest = -np.inf
        for slot in range(count(legal[index])):
            if has(candidates[index], nth(legal[index], slot)):
                likeliest = max(likeliest, log_probs[index, slot])
        for slot in range(count(legal[index])):
            if log_probs[index, slot] < likeliest + _DOUBT:
                candidates[index] &= ~(1 << nth(legal[index], slot))
