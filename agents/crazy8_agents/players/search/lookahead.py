"""Judging a move in a whole imagined game: a network plays every seat for a while, and its critic values the rest."""

import numpy as np

from crazy8_agents.players.baselines.simple import cards_if_any, held, suit_length, wilds_of
from crazy8_agents.players.neural.frozen import FrozenNetwork
from crazy8_agents.players.neural.player import pick
from crazy8_agents.players.neural.values import choice_discount, hand_discount, reward_scale
from crazy8_env.engine.jit.bits import count, has, lowest
from crazy8_env.engine.jit.compiler import inlined, kernel
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.score import reward
from crazy8_env.engine.state import HAND_ENDED, Seat, State, record
from crazy8_env.engine.step import step

_LINE = record(  # of play in one world
    seat="i8",  # for whom it is valued
    plain="i8",  # the set of seats that play a card whenever they can
    rewards="f8",
    weight="f8",  # of what is still to come
)


def move_values(network: FrozenNetwork, worlds: np.ndarray, actions: np.ndarray, depth: int) -> tuple[np.ndarray, int]:
    """What each action is worth to the player to act in its world, and how many questions to the network that took.

    The worlds have the same rules, and are used up. After ``depth`` more choices the critic is asked, at that player's
    next choice. Having met weaker opponents than itself, it flatters whoever is to act, so its word for another seat
    would not compare. The way there is discounted as it was in training, or a line would gain by ending a hand.
    An opponent who has moved, and shows no sign of a draw by choice, is taken to go on playing a card whenever it can.
    """
    rules, questions = worlds["rules"][0], 0
    lines, legal, rows = np.zeros(len(worlds), _LINE), np.empty(len(worlds), np.int64), np.arange(len(worlds))
    seats, discounts = lines["seat"], (choice_discount(rules).item(), hand_discount(rules).item())
    _begin_lines(worlds, lines)
    for choices_made in range(3 * depth + 1):
        _to_next_choice(worlds, rows, actions, *discounts, lines, legal)
        rows = rows[legal[rows] != 0]
        if choices_made >= depth:
            rows = rows[worlds["player"][rows] != seats[rows]]
        if not len(rows) or choices_made == 3 * depth:
            break
        _, actions = pick(network.policy(worlds, rows, legal[rows]), legal[rows], worlds, rows, True)
        questions += len(rows)

    values, rows = lines["rewards"] * reward_scale(rules), legal.nonzero()[0]
    judged = lines["weight"][rows] * network.values(worlds, rows)
    # Where the player's next choice is too far off, the others share the loss of whatever the one to act gains.
    values[rows] += np.where(worlds["player"][rows] == seats[rows], judged, -judged / (rules["num_players"] - 1))
    return values, questions + len(rows)


@kernel
def _begin_lines(worlds: np.ndarray, lines: np.ndarray) -> None:
    for row, world in enumerate(worlds):
        line = lines[row]
        line.seat, line.weight = world.player, 1
        for index in range(world.rules.num_players):
            seat = world.seats[index]
            line.plain |= (index != world.player and _has_moved(world, seat) and _drew_only_in_need(seat)) << index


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
    by_choice: float,
    by_hand: float,
    lines: np.ndarray,
    legal: np.ndarray,
) -> None:
    """Make each action and the forced moves after it. ``legal`` ends up empty where nothing more counts."""
    for index, row in enumerate(rows):
        world, line, action = worlds[row], lines[row], actions[index]
        while True:
            step(world, action)
            line.rewards += line.weight * reward(world, line.seat)
            if world.events & HAND_ENDED:
                line.weight *= by_hand
            legal[row] = legal_actions(world) if line.weight else 0
            if has(line.plain, world.player):
                legal[row] = cards_if_any(legal[row])
            if count(legal[row]) != 1:
                break
            action = lowest(legal[row])
        if world.player == line.seat:
            line.weight *= by_choice
