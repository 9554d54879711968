"""The ``search`` player."""

import numpy as np

from crazy8_agents.players.player import Player, Turns
from crazy8_agents.players.search import endgame, playouts
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

MAX_BUDGET = 10**9


class SearchPlayer(Player):
    """Simulates up to ``budget`` moves in exact search, where that applies, and about as many in playouts."""

    games_per_job = 32

    def __init__(self, rules: Rules, seed: int | None = None, budget: int = 60_000) -> None:
        super().__init__(rules, seed)
        self.budget = whole_number("budget", budget, 1, MAX_BUDGET)

    @property
    def fingerprint(self) -> str:
        return f"{self.budget} {super().fingerprint}"

    def choose(self, turns: Turns) -> np.ndarray:
        return playouts.best_actions(turns.games, endgame.candidates(turns, self.budget), self.budget)
