"""OpenSpiel's game, state and observer."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import pyspiel
import yaml

from crazy8_env.cards import (
    ACTION_NAMES,
    CARD_NAMES,
    NUM_ACTIONS,
    NUM_CARDS,
    RANK_POINTS,
    checked_action,
    illegal_action,
)
from crazy8_env.layout import Layout
from crazy8_env.openspiel.node import root
from crazy8_env.openspiel.resample import Memory, resample
from crazy8_env.rules import MAX_PLAYERS, Rules

_TYPE = pyspiel.GameType(
    short_name="crazy8",
    long_name="Crazy Eights (crazy8)",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    # OpenSpiel fills in a default for every parameter, where a preset has its own. So the other options share one.
    parameter_specification={"rules": "bicycle", "num_players": 2, "options": ""},
)


def load_game(rules: str | Rules = "bicycle", **options: Any) -> Any:
    """``pyspiel.load_game("crazy8", ...)`` for rules as `crazy8_env.env` takes them."""
    chosen, preset = Rules.of(rules, **options), rules if isinstance(rules, str) else "bicycle"
    given = options if isinstance(rules, str) else asdict(chosen)
    words = [f"{name}:{getattr(chosen, name)}" for name in given if name != "num_players"]
    return pyspiel.load_game("crazy8", {"rules": preset, "num_players": chosen.num_players, "options": " ".join(words)})


def _rules_of(rules: str = "bicycle", num_players: int = 2, options: str = "") -> Rules:
    changes: dict[str, Any] = {"num_players": num_players}
    for word in options.split():
        name, _, value = word.partition(":")
        if not value.isalnum() and not value.isidentifier():
            raise ValueError(f"options are written as in 'ranks:789 draw_limit:3', not as {word!r:.60}")
        changes[name] = None if value == "None" else yaml.safe_load(value)
    chosen = Rules.of(rules, **changes)
    if chosen.is_match:
        raise ValueError("the OpenSpiel game is one hand, so it takes no target_score or num_hands")
    return chosen


class CrazyEightsGame(pyspiel.Game):
    def __init__(self, params: dict[str, Any] | None = None) -> None:
        self.rules = rules = _rules_of(**params or {})
        self.root = root(rules)
        others, points = rules.num_players - 1, rules.decks * sum(RANK_POINTS[card // 4] for card in rules.cards)
        lowest, highest = (-points * others, points) if rules.reward == "points" else (-1 / others, 1)
        info = pyspiel.GameInfo(
            num_distinct_actions=NUM_ACTIONS,
            max_chance_outcomes=NUM_CARDS,
            num_players=rules.num_players,
            min_utility=float(lowest),
            max_utility=float(highest),
            utility_sum=0.0,
            max_game_length=rules.max_steps,
        )
        super().__init__(_TYPE, info, params or {})

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickling loses what a game in Python keeps."""
        return CrazyEightsGame, (self.get_parameters(),)

    def new_initial_state(self) -> CrazyEightsState:
        return CrazyEightsState(self)

    def max_chance_nodes_in_history(self) -> int:
        """Each card is named once for the deal, and at most once more for each time that it is played."""
        return len(self.rules.cards) * self.rules.decks + 2 * self.rules.suits + self.rules.max_steps

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        if isinstance(iig_obs_type, dict):  # how OpenSpiel asks for the default
            iig_obs_type, params = None, iig_obs_type
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if params or not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise ValueError("crazy8 is observed as one player sees it, with no parameters")
        return Observer(Layout(self.rules), kind.perfect_recall)


class CrazyEightsState(pyspiel.State):
    """A player's actions have the environment's ids, and a chance outcome is the id of a card."""

    def __init__(self, game: CrazyEightsGame) -> None:
        super().__init__(game)
        self.node = game.root

    def __reduce__(self) -> tuple[Any, ...]:
        return _state_after, (self.get_game(), self.history())

    def current_player(self) -> int:
        if self.node.is_chance:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if self.node.is_over else self.node.player

    def is_terminal(self) -> bool:
        return self.node.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(self.node.outcomes.items())

    def returns(self) -> list[float]:
        return self.node.rewards()

    def resample_from_infostate(self, player_id: int, probability_sampler: Callable[[], float]) -> CrazyEightsState:
        """A state with other hidden cards throughout its history, which this player cannot tell from this one."""
        if self.node.is_chance or self.node.is_over:
            raise ValueError("a state can be resampled only while a player is to act")
        rng = np.random.default_rng(int(probability_sampler() * 2**53))
        return resample(self.get_game(), Memory.of(self.node, player_id), rng)

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.node.legal_actions)

    def _apply_action(self, action: int) -> None:
        if self.node.is_chance:
            if action not in self.node.outcomes:
                raise ValueError(f"{action} is not among the chance outcomes here")
        elif action not in (legal := self.node.legal_actions):
            raise illegal_action(f"player_{self.node.player}", checked_action(action), sum(1 << each for each in legal))
        self.node = self.node.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return f"deal {CARD_NAMES[action]}" if player == pyspiel.PlayerId.CHANCE else ACTION_NAMES[action]

    def __str__(self) -> str:
        """The whole history, which OpenSpiel's algorithms take for the state's identity."""
        return " ".join(map(ACTION_NAMES.__getitem__, self.history()))


def _state_after(game: CrazyEightsGame, history: list[int]) -> CrazyEightsState:
    state = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


class Observer:
    """With perfect recall, the information state. Without it, the environment's observation."""

    def __init__(self, layout: Layout, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        self.tensor = np.zeros(0 if perfect_recall else layout.size, np.float32)
        self.dict = {} if perfect_recall else {"observation": self.tensor}

    def set_from(self, state: CrazyEightsState, player: int) -> None:
        if not self._perfect_recall:
            self.tensor[:] = state.node.observation(player)

    def string_from(self, state: CrazyEightsState, player: int) -> str:
        if self._perfect_recall:
            return state.node.information_state(player)
        observation = state.node.observation(player)
        return " ".join(f"{place}:{observation[place]:g}" for place in observation.nonzero()[0].tolist())


pyspiel.register_game(_TYPE, CrazyEightsGame)
