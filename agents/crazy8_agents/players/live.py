"""An agent in one seat of a Python `Game`, as when a person plays against it."""

from typing import Any

import numpy as np

from crazy8_agents.players.external import as_player
from crazy8_agents.players.player import UNSTARTED
from crazy8_env.game import Game
from crazy8_env.rules import Rules


class Seat:
    """Gives the agent its history, keeps its state and checks its answers. Make one for each seat of each episode."""

    def __init__(self, agent: Any, rules: Rules, name: str | None = None) -> None:
        self.player = as_player(agent, rules, name=name)
        self._states = np.full(1, UNSTARTED) if self.player.stateful else None

    def act(self, game: Game) -> int:
        """The agent's move for the player to act."""
        turns = self.player.decode(game.observe(game.player, self.player.history), batched=False)
        return self.player.choose(turns._replace(states=self._states)).item()


def rehearse(agent: Any, rules: Rules, name: str | None = None) -> None:
    """Ask a user's agent for one move, so that a wrong signature or answer is found before any work is begun."""
    Seat(agent, rules, name).act(Game(rules, seed=0))
