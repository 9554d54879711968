"""Judging a move in a whole imagined game: a network plays every seat for a while, and its critic values the rest."""

import numpy as np

from crazy8_agents.players.neural.frozen import FrozenNetwork
from crazy8_agents.players.neural.network import reward_scale
from crazy8_agents.players.neural.player import pick
from crazy8_env.engine.jit.bits import count, lowest
from crazy8_env.engine.jit.compiler import kernel
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.score import reward
from crazy8_env.engine.step import step


def move_values(network: FrozenNetwork, worlds: np.ndarray, actions: np.ndarray, depth: int) -> np.ndarray:
    """What each action is worth to the player to act in its world, on the critic's scale. The worlds are used up.

    After ``depth`` more choices the critic is asked: at once with two players, or else at that player's next choice.
    """
    seats, opponents = worlds["player"].astype(np.int64), worlds["rules"]["num_players"] - 1
    rewards, legal, rows = np.zeros(len(worlds)), np.empty(len(worlds), np.int64), np.arange(len(worlds))
    for choices_made in range(3 * depth + 1):
        _to_next_choice(worlds, rows, actions, seats, rewards, legal)
        rows = rows[legal[rows] != 0]
        if choices_made >= depth:
            rows = rows[(worlds["player"][rows] != seats[rows]) & (opponents[rows] > 1)]
        if not len(rows) or choices_made == 3 * depth:
            break
        log_probs = network.policy(worlds, rows, legal[rows])
        _, actions = pick(log_probs, legal[rows], worlds, rows, False)

    values, rows = rewards * reward_scale(worlds["rules"]), legal.nonzero()[0]
    judged = network.values(worlds, rows)
    # The critic speaks for the player to act, whose gain the others lose between them.
    values[rows] += np.where(worlds["player"][rows] == seats[rows], judged, -judged / opponents[rows])
    return values


@kernel
def _to_next_choice(
    worlds: np.ndarray, rows: np.ndarray, actions: np.ndarray, seats: np.ndarray, rewards: np.ndarray, legal: np.ndarray
) -> None:
    """Make each action and the forced moves after it. ``legal`` ends up empty where the episode is over."""
    for index, row in enumerate(rows):
        world, action = worlds[row], actions[index]
        while True:
            step(world, action)
            rewards[row] += reward(world, seats[row])
            legal[row] = legal_actions(world)
            if count(legal[row]) != 1:
                break
            action = lowest(legal[row])
