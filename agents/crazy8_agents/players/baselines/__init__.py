"""The heuristic players, compiled."""

from typing import Any

import numpy as np

from crazy8_agents.players.baselines.rulebook import rulebook
from crazy8_agents.players.baselines.simple import any_action, greedy, long_suit, random_play
from crazy8_agents.players.player import Player
from crazy8_env.engine.jit.compiler import brief_kernel, inlined
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.state import State
from crazy8_env.rules import Rules

BASELINES = ("random", "random_play", "greedy", "long_suit", "rulebook")
RANDOM, RANDOM_PLAY, GREEDY, LONG_SUIT, RULEBOOK = range(5)


@inlined
def decide(strategy: int, game: State, legal: int, dice: Any) -> int:
    if strategy == RANDOM:
        return any_action(legal, dice)
    if strategy == RANDOM_PLAY:
        return random_play(legal, dice)
    if strategy == GREEDY:
        return greedy(game, legal)
    if strategy == LONG_SUIT:
        return long_suit(game, legal)
    return rulebook(game, legal)


@brief_kernel
def _decide_all(strategy: int, games: np.ndarray, rows: np.ndarray, dice: np.ndarray, actions: np.ndarray) -> None:
    for index, row in enumerate(rows):
        actions[index] = decide(strategy, games[row], legal_actions(games[row]), dice[row])


class Baseline(Player):
    games_per_job = 4096

    def __init__(self, name: str, rules: Rules, seed: int | None = None) -> None:
        super().__init__(rules, seed)
        self.strategy = BASELINES.index(name)

    @property
    def fingerprint(self) -> str:
        return f"{BASELINES[self.strategy]} {super().fingerprint}"

    def choose(self, games: np.ndarray, rows: np.ndarray, dice: np.ndarray) -> np.ndarray:
        actions = np.empty(len(rows), np.int64)
        _decide_all(self.strategy, games, rows, dice, actions)
        return actions
