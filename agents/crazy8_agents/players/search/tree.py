"""Tree search, as in AlphaZero, where two players each know the other's hand."""

from typing import Any, NamedTuple

import numpy as np

from crazy8_agents.players.neural.features.blocks import MAX_MOVES
from crazy8_agents.players.neural.frozen import FrozenNetwork
from crazy8_agents.players.neural.values import reward_scale
from crazy8_env.engine.determinize import determinize
from crazy8_env.engine.jit.bits import count, lowest, nth
from crazy8_env.engine.jit.compiler import compiled, inlined, kernel
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.score import reward
from crazy8_env.engine.state import GAME, HAND_ENDED, State, record
from crazy8_env.engine.step import step

_MOST_VISITS = 2**17  # at about a kilobyte each
_AT_ONCE = 16  # positions that the network is asked about
_CURIOSITY = 0.7  # how much a move's prior counts beside its mean value
_TEMPERATURE = 3.0  # a trained policy is too sure of itself to guide a search
_CROWDING = 0.3  # how much worse a visit counts while it is under way, so that the next one goes elsewhere
_ROOT = _NO_CHILD = 0
_UNSETTLED = -1

_MOVE = record(prior="f4", total="f4", visits="i4", pending="i4", child="i4")
_NODE = record(
    parent="i4",
    slot="i4",  # among its parent's moves
    visits="i4",  # those under way included
    value="f4",  # to the player at the root, as are the moves' totals
    moves=(_MOVE, MAX_MOVES),
)


class _Tree(NamedTuple):
    """Each visit adds one position, so they lie in the order of the visits."""

    games: np.ndarray
    legal: np.ndarray
    nodes: np.ndarray


def best_move(network: FrozenNetwork, box: np.ndarray, candidates: int, visits: int) -> int:
    """The best of a set of actions in the game in ``box``: the one that gets most of that many visits."""
    size = 1 + min(visits, _MOST_VISITS)
    tree = _Tree(np.empty(size, GAME), np.empty(size, np.int64), np.zeros(size, _NODE))
    _plant(tree, box, candidates)
    first, last, scale = _ROOT, 1, reward_scale(tree.games["rules"][_ROOT]).item()
    while True:
        _back_up(first, last, tree, *network.judge(tree.games, np.arange(first, last), tree.legal[first:last]))
        if (action := _sure_leader(tree, size - last)) != _UNSETTLED:
            return action
        first, last = last, min(last + min(last, _AT_ONCE), size)
        _descend(first, last, tree, scale)


@kernel
def _plant(tree: _Tree, box: np.ndarray, candidates: int) -> None:
    tree.games[_ROOT], tree.legal[_ROOT] = box[0], candidates
    determinize(tree.games[_ROOT], box[0].player, box[0])  # there is only one way to deal the unseen cards
    # No luck is left in the hand, so whatever a match's score is, its best line is the one with the best margin.
    rules = tree.games[_ROOT].rules
    rules.point_rewards = rules.point_rewards or rules.num_hands > 1


@kernel
def _sure_leader(tree: _Tree, visits_left: int) -> int:
    """The root's most visited action, if no other can catch up. The prior decides between equals."""
    moves, leader, most, second = tree.nodes[_ROOT].moves, 0, 0.0, 0.0
    for slot in range(count(tree.legal[_ROOT])):
        votes = moves[slot].visits + moves[slot].prior
        second = max(second, min(votes, most))
        if votes > most:
            leader, most = slot, votes
    return nth(tree.legal[_ROOT], leader) if most - second >= visits_left else _UNSETTLED


@kernel
def _descend(first: int, last: int, tree: _Tree, scale: float) -> None:
    """Make some visits. Each follows the most promising moves to one that is new, and plays on to the next choice."""
    games, legal, nodes = tree
    root = games[_ROOT]
    for leaf in range(first, last):
        parent: Any = np.int64(_ROOT)
        while True:
            slot = _most_promising(nodes[parent], count(legal[parent]), games[parent].player == root.player)
            move = nodes[parent].moves[slot]
            nodes[parent].visits += 1
            move.pending += 1
            if move.child == _NO_CHILD:
                break
            parent = move.child
        nodes[leaf].parent, nodes[leaf].slot = parent, slot
        games[leaf] = games[parent]
        legal[leaf] = _to_next_choice(games[leaf], nth(legal[parent], slot))
        nodes[leaf].value = scale * reward(games[leaf], root.player)


@inlined
def _to_next_choice(game: State, action: int) -> int:
    """Make the action and the forced moves after it. Returns the legal actions then, or none if the hand has ended."""
    while True:
        step(game, action)
        legal = 0 if game.events & HAND_ENDED else legal_actions(game)
        if count(legal) != 1:
            return legal
        action = lowest(legal)


@inlined
def _most_promising(node: Any, moves: int, mine: bool) -> int:
    side, best, highest = 1 if mine else -1, 0, -np.inf
    curiosity = _CURIOSITY * np.sqrt(1 + node.visits)
    for slot in range(moves):
        move = node.moves[slot]
        mean = side * (move.total / move.visits if move.visits else node.value)
        promise = mean + (curiosity * move.prior - _CROWDING * move.pending) / (1 + move.visits + move.pending)
        if promise > highest:
            best, highest = slot, promise
    return best


@kernel
def _back_up(first: int, last: int, tree: _Tree, log_probs: np.ndarray, values: np.ndarray) -> None:
    """Take in what the network makes of the new positions."""
    games, legal, nodes = tree
    for leaf in range(first, last):
        game, node = games[leaf], nodes[leaf]
        if legal[leaf]:
            node.value += values[leaf - first] * (1 if game.player == games[_ROOT].player else -1)
        _set_priors(node, log_probs[leaf - first, : count(legal[leaf])])
        if legal[leaf] and leaf != _ROOT:
            nodes[node.parent].moves[node.slot].child = leaf
        value, index = node.value, leaf
        while index != _ROOT:
            move = nodes[nodes[index].parent].moves[nodes[index].slot]
            move.total += value
            move.visits += 1
            move.pending -= 1
            index = nodes[index].parent


@compiled
def _set_priors(node: Any, log_probs: np.ndarray) -> None:
    total = 0.0
    for slot in range(len(log_probs)):
        node.moves[slot].prior = np.exp(log_probs[slot] / _TEMPERATURE)
        total += node.moves[slot].prior
    for slot in range(len(log_probs)):
        node.moves[slot].prior /= total
