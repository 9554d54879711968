"""A user's agent as a `Player`. It is given observations only, and each of its answers is checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from crazy8_agents.players.baselines import BASELINES, Baseline
from crazy8_agents.players.player import ASK_ALWAYS, UNSTARTED, Player, Turns
from crazy8_agents.players.user_code import check_signature, user_code
from crazy8_env.cards import NUM_ACTIONS, checked_action, illegal_action
from crazy8_env.history import MAX_HISTORY
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

FORFEITS = -1
"""An answer that no game allows."""


class ExternalPlayer(Player):
    """With ``forfeits``, an agent that raises or moves illegally loses those games, and `first_error` says why."""

    strategy = ASK_ALWAYS

    def __init__(self, agent: Any, rules: Rules, forfeits: bool = False, name: str | None = None) -> None:
        super().__init__(rules)
        self.agent, self.forfeits = agent, forfeits
        self.name = name or type(agent).__name__
        self.first_error: str | None = None
        self.before_act: Callable[[], None] | None = None  # for whoever keeps the agent's time
        self.history = whole_number(f"{self.name}.history", getattr(agent, "history", None) or 0, 0, MAX_HISTORY)
        self.stateful = hasattr(agent, "initial_state")
        self._check_methods()

    @property
    def fingerprint(self) -> str:
        """What the agent declares, if anything. The identity of arbitrary code cannot be worked out."""
        declared = getattr(self.agent, "fingerprint", None)
        with user_code(self.name):
            declared = declared() if callable(declared) else declared
        return "" if declared is None else str(declared)

    def choose(self, turns: Turns) -> np.ndarray:
        seen, states = turns.observations(self.observation_size), turns.states
        if states is not None:
            with user_code(self.name):
                for row, state in enumerate(states):
                    states[row] = self.agent.initial_state() if state is UNSTARTED else state
        if hasattr(self.agent, "act_batch"):
            return self._ask_all(seen, turns.legal, states)
        observations = (dict(zip(seen, row, strict=True)) for row in zip(*seen.values(), strict=True))
        asked = enumerate(zip(observations, turns.legal.tolist(), strict=True))
        return np.array([self._ask(observation, legal, states, row) for row, (observation, legal) in asked], np.int64)

    def _ask(self, observation: dict[str, np.ndarray], legal: int, states: np.ndarray | None, row: int) -> int:
        if self.before_act:
            self.before_act()
        try:
            try:
                answer = self.agent.act(observation) if states is None else self.agent.act(observation, states[row])
            except BaseException:
                with user_code(self.name):  # entered only now, because that takes longer than a simple agent's move
                    raise
            if states is not None:
                answer, states[row] = self._pair(answer, "act", "(action, state)")
            return self._checked_action(answer, legal)
        except Exception as error:
            return self._forfeit(error)

    def _ask_all(self, seen: dict[str, np.ndarray], legal: np.ndarray, states: np.ndarray | None) -> np.ndarray:
        try:
            with user_code(self.name):
                answer = self.agent.act_batch(seen) if states is None else self.agent.act_batch(seen, list(states))
            if states is not None:
                answer, following = self._pair(answer, "act_batch", "(actions, states)")
                self._keep(following, states)
            actions = self._checked_batch(answer, len(legal))
        except Exception as error:
            return np.full(len(legal), self._forfeit(error))
        allowed = (actions >= 0) & (actions < NUM_ACTIONS) & (legal >> actions % NUM_ACTIONS & 1 == 1)
        if not allowed.all():
            try:
                self._checked_action(actions.item(first := allowed.argmin()), legal.item(first))
            except ValueError as error:
                self._forfeit(error)
        return actions

    def _check_methods(self) -> None:
        state = ["state"] if self.stateful else []
        if not hasattr(self.agent, "act"):
            raise ValueError(f"{self.name} has no act(observation) method")
        check_signature(self.agent.act, f"{self.name}.act", "observation", *state)
        if hasattr(self.agent, "act_batch"):
            check_signature(self.agent.act_batch, f"{self.name}.act_batch", "observations", *(f"{s}s" for s in state))
        if self.stateful:
            check_signature(self.agent.initial_state, f"{self.name}.initial_state")

    def _pair(self, answer: Any, method: str, form: str) -> tuple[Any, Any]:
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise ValueError(f"{self.name} has initial_state, so {method} must return {form}, not {answer!r:.60}")
        return answer

    def _keep(self, following: Any, states: np.ndarray) -> None:
        if not hasattr(following, "__len__") or len(following) != len(states):
            raise ValueError(f"{self.name}.act_batch must return one state for each of {len(states)} observations")
        for row, state in enumerate(following):
            states[row] = state

    def _checked_action(self, answer: Any, legal: int) -> int:
        try:
            action = checked_action(answer)
        except ValueError as error:
            raise ValueError(f"{self.name} must return an action: {error}") from None
        if not legal >> action & 1:
            raise illegal_action(self.name, action, legal)
        return action

    def _checked_batch(self, answer: Any, size: int) -> np.ndarray:
        actions = np.asarray(answer)
        if actions.shape != (size,) or actions.dtype.kind not in "iu":
            found = f"{actions.dtype} of shape {actions.shape}"
            raise ValueError(f"{self.name}.act_batch must return {size} whole numbers, one a row, not {found}")
        return actions.astype(np.int64)

    def _forfeit(self, error: Exception) -> int:
        if not self.forfeits:
            raise error
        self.first_error = self.first_error or f"{type(error).__name__}: {error}"[:300]
        return FORFEITS


def as_player(agent: Any, rules: Rules, forfeits: bool = False, name: str | None = None) -> Player:
    """Any agent as a `Player`. A baseline plays any rules, and a search or network those it was loaded for."""
    if not isinstance(agent, Player):
        return ExternalPlayer(agent, rules, forfeits, name)
    if isinstance(agent, Baseline) and agent.rules != rules:
        return Baseline(BASELINES[agent.strategy], rules)
    if Rules.of(agent.rules, max_steps=rules.max_steps, max_reshuffles=rules.max_reshuffles) != rules:
        raise ValueError(f"{name or 'an agent'} was loaded for ({agent.rules}), not for ({rules})")
    return agent
