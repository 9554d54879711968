"""The PettingZoo environment. It makes its own checks, because each wrapper would cost more than a step does."""

import sys
from collections.abc import Iterator
from itertools import repeat
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from crazy8_env import spaces
from crazy8_env.cards import ON_ILLEGAL
from crazy8_env.engine.state import seed_from
from crazy8_env.game import Game
from crazy8_env.history import Event, checked_history
from crazy8_env.layout import Layout
from crazy8_env.opening import checked_opening
from crazy8_env.render import RENDER_MODES, render
from crazy8_env.rules import ENV_VERSION, Rules
from crazy8_env.support.checks import one_of, unknown, whole_number
from crazy8_env.table import Table

if TYPE_CHECKING:
    from crazy8_env.replay import Replay

Observation = dict[str, np.ndarray]


class _NotDealt:
    """Stands in for the game until the first reset."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise RuntimeError("call reset() first")


_NOT_DEALT: Any = _NotDealt()


class _Agents(AECIterable):
    """The same agents as PettingZoo's iterator gives, from a generator, which is quicker."""

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        env = self.env
        for _ in repeat(None, min(self.max_iter, sys.maxsize)):
            if not env.agents:
                return
            yield env.agent_selection


class CrazyEights(AECEnv):
    """Crazy Eights, one decision a step. ``options`` are fields of `Rules`, laid over ``rules``.

    ``render_seat`` is the seat whose view is rendered: a number, ``"current"`` for the player to act, or ``"all"``.
    ``max_cycles`` truncates an episode after that many actions for each player.
    """

    metadata = {  # noqa: RUF012
        "name": f"crazy_eights_v{ENV_VERSION}",
        "render_modes": list(RENDER_MODES),
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: str | Rules = "bicycle",
        *,
        render_mode: str | None = None,
        render_seat: int | str = "current",
        on_illegal: str = "raise",
        history: int | None = None,
        max_cycles: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        self.rules = Rules.of(rules, **options)
        self.layout = Layout(self.rules)
        self.history_length = checked_history(history)
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)
        if isinstance(render_seat, str):
            self.render_seat: int | str = one_of("render_seat", render_seat, ("current", "all"))
        else:
            self.render_seat = whole_number("render_seat", render_seat, 0, self.rules.num_players - 1)
        self._forfeits = one_of("on_illegal", on_illegal, ON_ILLEGAL) == "forfeit"
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1, sys.maxsize)

        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.num_players)]
        self.observation_spaces = {
            agent: spaces.observation_space(self.layout, self.history_length) for agent in self.possible_agents
        }
        self.action_spaces = {agent: spaces.action_space() for agent in self.possible_agents}
        self.state_space = spaces.state_space(self.layout)
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.game: Game = _NOT_DEALT
        self._seat_agents(0)

    def observation_space(self, agent: str) -> gymnasium.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal an episode. ``options`` may give a ``deck`` and a ``dealer``; other keys are ignored."""
        options = options or {}
        goes_on = seed is None and isinstance(self.game, Game)
        episode = self.game.following_seed() if goes_on else int(seed_from(seed))
        opening = checked_opening(self.rules, episode, options.get("deck"), options.get("dealer"))
        self.game = Game.opened(self.rules, opening)
        self._seat_agents(self.game.player)
        if self.render_mode == "human":
            self.render()

    def _seat_agents(self, first: int) -> None:
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[first]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None

    def step(self, action: Any) -> None:
        game, agent = self.game, self.agent_selection
        if not self.agents:
            raise RuntimeError("the episode is over; call reset()")
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        earlier = game.events
        game.step(action, self._forfeits)
        self._cumulative_rewards[agent] = 0.0
        self.agent_selection = self.possible_agents[game.player]
        if earlier or game.events:
            self._pay()
        if self.max_cycles and len(game.actions) >= self.max_cycles * self.rules.num_players and not game.over:
            self.truncations = dict.fromkeys(self.agents, True)
        if self.render_mode == "human":
            self.render()

    def _pay(self) -> None:
        rewards = self.game.rewards
        self.rewards = {agent: rewards[self._seats[agent]] for agent in self.agents}
        self._accumulate_rewards()
        if self.game.terminated:
            self.terminations = dict.fromkeys(self.agents, True)
        elif self.game.truncated:
            self.truncations = dict.fromkeys(self.agents, True)

    def observe(self, agent: str) -> Observation:
        if agent not in self._seats:
            raise unknown("agent", agent, self.possible_agents)
        return self.game.observe(self._seats[agent], self.history_length)

    def agent_iter(self, max_iter: int = 2**63) -> AECIterable:
        return _Agents(self, max_iter)

    def state(self) -> np.ndarray:
        return self.game.state()

    def table(self) -> Table:
        return self.game.table()

    def history(self) -> list[Event]:
        return self.game.history()

    def information_state(self, agent: str) -> str:
        return self.game.information_state(self._seats[one_of("agent", agent, self.possible_agents)])

    def replay(self) -> "Replay":  # noqa: UP037 (unquoted, inspect.signature would raise NameError)
        """The episode so far, ready to be saved."""
        from crazy8_env.replay import Replay  # its checks of files are slow to import

        return Replay.of(self.game)

    def render(self) -> str | np.ndarray | None:
        if self.render_mode is None:
            gymnasium.logger.warn("render() does nothing without a render_mode")
            return None
        seat = {"current": self.game.player, "all": None}.get(self.render_seat, self.render_seat)  # type: ignore[arg-type]
        return render(self.game, self.render_mode, seat)  # type: ignore[arg-type]

    def close(self) -> None:
        """Nothing is held open."""


env = CrazyEights
