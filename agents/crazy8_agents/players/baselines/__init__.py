"""The heuristic players, compiled. Each is handed the public game and its own hand, and can read nothing else."""

from typing import Any

import numpy as np

from crazy8_agents.players.baselines.rulebook import rulebook
from crazy8_agents.players.baselines.simple import greedy, long_suit, random_play
from crazy8_agents.players.player import PolicyPlayer, Turns, masks_of
from crazy8_env.engine.jit.bits import count, lowest, nth
from crazy8_env.engine.jit.compiler import brief_kernel, inlined
from crazy8_env.engine.jit.rng import below
from crazy8_env.engine.public import public
from crazy8_env.engine.state import State
from crazy8_env.rules import Rules

BASELINES = ("random", "random_play", "greedy", "long_suit", "rulebook")
RANDOM, RANDOM_PLAY, GREEDY, LONG_SUIT, RULEBOOK = range(5)


@inlined
def choices(strategy: int, game: State, legal: int) -> int:
    """The set of actions among which the strategy draws evenly."""
    known, hand = public(game), game.seats[game.player].hand
    if strategy == RANDOM:
        return legal
    if strategy == RANDOM_PLAY:
        return random_play(legal)
    if strategy == GREEDY:
        return 1 << greedy(known, hand, legal)
    if strategy == LONG_SUIT:
        return 1 << long_suit(known, hand, legal)
    return 1 << rulebook(known, hand, legal)


@inlined
def decide(strategy: int, game: State, legal: int, rng: Any) -> int:
    actions = choices(strategy, game, legal)
    return nth(actions, below(rng, count(actions))) if strategy <= RANDOM_PLAY else lowest(actions)


@brief_kernel
def _decide_all(strategy: int, games: np.ndarray, legal: np.ndarray, draw: bool, out: np.ndarray) -> None:
    """With ``draw``, each game's action. Without it, each game's `choices`."""
    for index in range(len(games)):
        game = games[index]
        out[index] = decide(strategy, game, legal[index], game) if draw else choices(strategy, game, legal[index])


class Baseline(PolicyPlayer):
    games_per_job = 4096

    def __init__(self, name: str, rules: Rules, seed: int | None = None) -> None:
        super().__init__(rules, seed)
        self.strategy = BASELINES.index(name)

    @property
    def fingerprint(self) -> str:
        return f"{BASELINES[self.strategy]} {super().fingerprint}"

    def choose(self, turns: Turns) -> np.ndarray:
        actions = np.empty(len(turns.legal), np.int64)
        _decide_all(self.strategy, turns.games, turns.legal, True, actions)
        return actions

    def policy(self, turns: Turns) -> np.ndarray:
        sets = np.empty(len(turns.legal), np.int64)
        _decide_all(self.strategy, turns.games, turns.legal, False, sets)
        return masks_of(sets) / np.bitwise_count(sets)[:, None]
