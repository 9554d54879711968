"""Judging a move in a whole imagined game: a network plays every seat for a while, and its critic values the rest."""

import numpy as np

from crazy8_agents.players.baselines.simple import cards_if_any, held, suit_length, wilds_of
from crazy8_agents.players.neural.frozen import FrozenNetwork
from crazy8_agents.players.neural.player import pick
from crazy8_agents.players.neural.values import reward_scale
from crazy8_env.engine.jit.bits import count, has, lowest
from crazy8_env.engine.jit.compiler import inlined, kernel
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.score import reward
from crazy8_env.engine.state import Seat, State
from crazy8_env.engine.step import step


def move_values(network: FrozenNetwork, worlds: np.ndarray, actions: np.ndarray, depth: int) -> np.ndarray:
    """What each action is worth to the player to act in its world, on the critic's scale. The worlds are used up.

    After ``depth`` more choices the critic is asked, at that player's next choice. Having met weaker opponents than
    itself, it flatters whoever is to act, so its word for another seat would not compare.
    An opponent who has moved, and shows no sign of a draw by choice, is taken to go on playing a card whenever it can.
    """
    seats, opponents = worlds["player"].astype(np.int64), worlds["rules"]["num_players"] - 1
    rewards, legal, rows = np.zeros(len(worlds)), np.empty(len(worlds), np.int64), np.arange(len(worlds))
    plain = np.zeros(len(worlds), np.int64)
    _find_plain_seats(worlds, plain)
    for choices_made in range(3 * depth + 1):
        _to_next_choice(worlds, rows, actions, seats, plain, rewards, legal)
        rows = rows[legal[rows] != 0]
        if choices_made >= depth:
            rows = rows[worlds["player"][rows] != seats[rows]]
        if not len(rows) or choices_made == 3 * depth:
            break
        _, actions = pick(network.policy(worlds, rows, legal[rows]), legal[rows], worlds, rows, True)

    values, rows = rewards * reward_scale(worlds["rules"]), legal.nonzero()[0]
    judged = network.values(worlds, rows)
    # Where the player's next choice is too far off, the others share the loss of whatever the one to act gains.
    values[rows] += np.where(worlds["player"][rows] == seats[rows], judged, -judged / opponents[rows])
    return values


@kernel
def _find_plain_seats(worlds: np.ndarray, plain: np.ndarray) -> None:
    """Add those opponents to each world's set of seats."""
    for row, world in enumerate(worlds):
        for index in range(world.rules.num_players):
            seat = world.seats[index]
            plain[row] |= (index != world.player and _has_moved(world, seat) and _drew_only_in_need(seat)) << index


@inlined
def _has_moved(world: State, seat: Seat) -> bool:
    """As far as an observation tells."""
    drew = seat.drew_on[0] | seat.drew_on[1] | seat.drew_on[2] | seat.drew_on[3]
    return seat.size != world.rules.hand_size or drew != 0


@inlined
def _drew_only_in_need(seat: Seat) -> bool:
    """Whether, with this hand, the seat could have been without a card to play at its last draw on each suit."""
    wilds = wilds_of(seat)
    for suit in range(4):
        if suit_length(seat.hand, wilds, suit) + held(seat.hand, wilds) > seat.size - seat.drew_on[suit]:
            return False
    return True


@kernel
def _to_next_choice(
    worlds: np.ndarray,
    rows: np.ndarray,
    actions: np.ndarray,
    seats: np.ndarray,
    plain: np.ndarray,
    rewards: np.ndarray,
    legal: np.ndarray,
) -> None:
    """Make each action and the forced moves after it. ``legal`` ends up empty where the episode is over."""
    for index, row in enumerate(rows):
        world, action = worlds[row], actions[index]
        while True:
            step(world, action)
            rewards[row] += reward(world, seats[row])
            legal[row] = legal_actions(world)
            if has(plain[row], world.player):
                legal[row] = cards_if_any(legal[row])
            if count(legal[row]) != 1:
                break
            action = lowest(legal[row])
