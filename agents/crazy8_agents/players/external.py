"""Seating a user's agent, which sees observations only."""

from typing import Any

import numpy as np

from crazy8_agents.players.player import ASK_ALWAYS, Player
from crazy8_env.batch import checked_actions, look
from crazy8_env.cards import NUM_ACTIONS, checked_action, illegal_action
from crazy8_env.rules import Rules

_FORFEIT = -1


class Guest(Player):
    """With ``forfeits``, an agent that raises or moves illegally loses that game, and `first_error` says why."""

    strategy = ASK_ALWAYS

    def __init__(self, agent: Any, rules: Rules, forfeits: bool = False) -> None:
        super().__init__(rules)
        self.agent, self.forfeits = agent, forfeits
        self.first_error: str | None = None

    def choose(self, games: np.ndarray, rows: np.ndarray, dice: np.ndarray) -> np.ndarray:
        seats = games["player"][rows]
        observations, masks = look(games, rows, seats, self._size)
        if hasattr(self.agent, "act_batch"):
            try:
                answer = self.agent.act_batch({"observation": observations, "action_mask": masks.copy()})
                actions = checked_actions(answer, len(rows))
            except (Exception, SystemExit) as error:
                self._note(error)  # ask game by game, so that only the games at fault are lost
                observations, masks = look(games, rows, seats, self._size)
            else:
                legal = (
                    (actions >= 0) & (actions < NUM_ACTIONS) & (masks[np.arange(len(rows)), actions % NUM_ACTIONS] > 0)
                )
                for index in np.flatnonzero(~legal)[:1]:
                    self._checked(int(actions[index]), masks[index])
                return actions
        return np.array([self._ask(*seen) for seen in zip(observations, masks, strict=True)], np.int64)

    def _ask(self, observation: np.ndarray, mask: np.ndarray) -> int:
        try:
            action = self.agent.act({"observation": observation, "action_mask": mask.copy()})
        except (Exception, SystemExit) as error:
            self._note(error)
            return _FORFEIT
        return self._checked(action, mask)

    def _checked(self, action: Any, mask: np.ndarray) -> int:
        try:
            action = checked_action(action)
            if not mask[action]:
                raise illegal_action(type(self.agent).__name__, action, sum(1 << int(a) for a in mask.nonzero()[0]))
        except ValueError as error:
            self._note(error)
            return _FORFEIT
        return action

    def _note(self, error: BaseException) -> None:
        if not self.forfeits:
            raise error
        self.first_error = self.first_error or f"{type(error).__name__}: {error}"[:300]


def seated(agent: Any, rules: Rules, forfeits: bool = False) -> Player:
    """Any agent as a `Player`."""
    return agent if isinstance(agent, Player) else Guest(agent, rules, forfeits)
