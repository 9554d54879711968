"""Judging actions by playing imagined deals to the end of the hand."""

from typing import Any

import numpy as np

from crazy8_agents.players.baselines.rulebook import rulebook
from crazy8_agents.players.search.control import most_pressing
from crazy8_agents.players.search.guess import guess
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.engine.jit.bits import count, has, lowest
from crazy8_env.engine.jit.compiler import compiled, inlined, kernel
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.public import public
from crazy8_env.engine.state import GAME, HAND_ENDED, OVER, State
from crazy8_env.engine.step import step

_LONGEST = 150  # moves in one playout; only Countdown often needs more


def best_actions(games: np.ndarray, candidates: np.ndarray, budget: int) -> np.ndarray:
    """The best of each game's candidates, after about ``budget`` moves of playouts in each."""
    actions = np.empty(len(games), np.int64)
    _best_actions(games, candidates, budget, np.empty(2, GAME), np.empty(NUM_ACTIONS), actions)
    return actions


@kernel
def _best_actions(
    games: np.ndarray, candidates: np.ndarray, budget: int, scratch: np.ndarray, totals: np.ndarray, actions: np.ndarray
) -> None:
    for index in range(len(games)):
        scratch[0] = games[index]
        actions[index] = _best_action(scratch, games[index], candidates[index], budget, totals)


@compiled
def _best_action(scratch: np.ndarray, rng: Any, candidates: int, budget: int, totals: np.ndarray) -> int:
    """Every candidate is tried in the same deals. Each round drops the worst, so close calls get the most deals."""
    for action in range(NUM_ACTIONS):
        totals[action] = 0
    while count(candidates) > 1:
        stop = budget - budget // (count(candidates) - 1)
        while budget > stop:
            guess(scratch[0], rng)
            untried = candidates
            while untried:
                scratch[1] = scratch[0]
                worth, moves = _play_out(scratch[1], lowest(untried))
                totals[lowest(untried)] += worth
                budget -= moves
                untried &= untried - 1
        worst = lowest(candidates)
        for action in range(NUM_ACTIONS):
            if has(candidates, action) and totals[action] <= totals[worst]:
                worst = action
        candidates ^= 1 << worst
    return lowest(candidates)


@compiled
def _play_out(game: State, action: int) -> tuple[float, int]:
    """What the hand is worth to the player to act after this action, and how many moves it took to find out."""
    me, moves = game.player, 0
    while moves < _LONGEST and game.phase != OVER:
        step(game, action)
        moves += 1
        if game.events & HAND_ENDED:
            return _worth(game, me), moves
        if game.phase != OVER:
            legal = legal_actions(game)
            if game.player == me:
                action = most_pressing(game, legal)
            else:
                action = rulebook(public(game), game.seats[game.player].hand, legal)
    return _prospects(game, me), moves


@inlined
def _worth(game: State, me: int) -> float:
    points = game.seats[me].net_points
    if game.rules.point_rewards or game.rules.num_hands > 1:
        return points / 100
    return (points > 0) + 0.5 * (points == 0)


@inlined
def _prospects(game: State, me: int) -> float:
    """A rough chance of winning a hand that is not over, by the cards that each player has still to shed."""
    mine = everyone = 0.0
    for index in range(game.rules.num_players):
        seat = game.seats[index]
        pace = 1 / (seat.size + seat.level * (seat.level - 1) // 2 * game.rules.countdown) ** 2
        mine, everyone = mine + pace * (index == me), everyone + pace
    return mine / everyone
