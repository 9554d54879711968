"""Exact search of positions in which two players each know the other's hand."""

from typing import Any, NamedTuple

import numpy as np

from crazy8_agents.players.player import Turns
from crazy8_agents.players.search.control import most_pressing
from crazy8_env.engine.determinize import determinize
from crazy8_env.engine.jit.bits import count, rank_of
from crazy8_env.engine.jit.compiler import brief_kernel, compiled, inlined, kernel
from crazy8_env.engine.jit.rng import branch
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.score import PACK_POINTS
from crazy8_env.engine.state import GAME, HAND_ENDED, TRUNCATED, State, record
from crazy8_env.engine.step import step
from crazy8_env.rules import MAX_CARDS

NO, YES, UNKNOWN = 0, 1, 2
_DEEPEST = 5 * MAX_CARDS  # a card may be followed by a stop, a call, an announcement and a pass
_FRAME = record(key="u8", untried="i8")
_SEARCH = record(salt="u8", budget="i8", first="i8")


class _Workspace(NamedTuple):
    line: np.ndarray  # the positions along the line being searched
    frames: np.ndarray  # one for each of those
    memory: np.ndarray  # a hash table of settled positions
    counters: np.ndarray  # one `_SEARCH`


def candidates(turns: Turns, budget: int, favourites: np.ndarray | None = None) -> np.ndarray:
    """For each turn, the set of actions still worth a thought after searching up to ``budget`` positions.

    That is one action if it is proved best, and otherwise every action that is not proved to be worse than another.
    Each turn's action in ``favourites`` is tried first.
    """
    memory = np.zeros(1 << min(max(budget.bit_length() - 2, 8), 22), np.uint64)
    space = _Workspace(np.empty(_DEEPEST, GAME), np.empty(_DEEPEST, _FRAME), memory, np.zeros(1, _SEARCH))
    first = np.zeros_like(turns.legal) if favourites is None else 1 << favourites
    _narrow(turns.games, budget, first, space, found := turns.legal.copy())
    return found


@brief_kernel
def is_open(box: np.ndarray) -> bool:
    """Whether each player of the game in ``box`` knows all the cards."""
    return _is_open(box[0])


@inlined
def _is_open(game: State) -> bool:
    return game.rules.num_players == 2 and game.stock_size == 0 and not game.rules.reshuffle


@kernel
def _narrow(games: np.ndarray, budget: int, first: np.ndarray, space: _Workspace, candidates: np.ndarray) -> None:
    root, search = space.line[0], space.counters[0]
    for index in range(len(games)):
        if _is_open(games[index]) and count(candidates[index]) > 1:
            space.line[0] = games[index]
            determinize(root, root.player, root)  # there is only one way to deal the unseen cards
            search.salt += np.uint64(1)  # forget other games, so that they cannot sway this one
            search.budget, search.first = budget, first[index]
            candidates[index] = _best_actions(space, candidates[index])


@compiled
def _best_actions(space: _Workspace, legal: int) -> int:
    """Halve the range of margins that the player can force, until it is one number or the budget is spent."""
    rules = space.line[0].rules
    high = PACK_POINTS * rules.decks if rules.point_rewards or rules.num_hands > 1 else 1
    low, goal, candidates = -high, 1, legal
    while low < high:
        action, doubtful = _first_to_reach(space, legal, goal)
        if action >= 0:
            low, candidates = goal, 1 << action
        elif doubtful:
            return doubtful if candidates == legal else candidates
        else:
            high = goal - 1
        goal = (low + high + 1) // 2
    return candidates


@compiled
def _first_to_reach(space: _Workspace, legal: int, goal: int) -> tuple[int, int]:
    """An action that forces a margin of ``goal`` (or -1), and the actions that were neither proved nor refuted.

    All actions get a small budget first, so that one hard line does not hide an easy win.
    """
    line, search = space.line, space.counters[0]
    doubtful, allowance = legal, 256
    while doubtful and search.budget > 0:
        untried = doubtful
        while untried:
            action = most_pressing(line[0], untried & search.first or untried)
            untried ^= 1 << action
            verdict = _forces(space, action, goal, min(allowance, search.budget))
            if verdict == YES:
                return action, doubtful
            if verdict == NO:
                doubtful ^= 1 << action
        allowance *= 4
    return -1, doubtful


@compiled
def _forces(space: _Workspace, action: int, goal: int, allowance: int) -> int:
    """Whether the player at the root, after this action, can force a margin of ``goal``. Depth first, with a stack."""
    line, frames, memory, counters = space
    search, me, depth = counters[0], line[0].player, 0
    for _ in range(allowance):
        search.budget -= 1
        line[depth + 1] = line[depth]
        game = line[depth + 1]
        step(game, action)
        if game.events & (HAND_ENDED | TRUNCATED):
            verdict = int((game.seats[me].net_points if game.events & HAND_ENDED else 0) >= goal)
        else:
            key = _key(game, branch(search.salt, goal))
            known = memory[_place(memory, key)] ^ key
            verdict = int(known) if known < 2 else UNKNOWN
            if verdict == UNKNOWN:
                depth += 1
                frames[depth].key, frames[depth].untried = key, legal_actions(game)

        # A position is settled by one move that its player likes, or when none is left to try.
        while verdict != UNKNOWN:
            if depth == 0:
                return verdict
            if verdict != (line[depth].player == me) and frames[depth].untried:
                break
            memory[_place(memory, frames[depth].key)] = frames[depth].key | np.uint64(verdict)
            depth -= 1
        action = most_pressing(line[depth], frames[depth].untried)
        frames[depth].untried ^= 1 << action
    return UNKNOWN


@inlined
def _key(game: State, salt: Any) -> Any:
    """A hash of all that bears on the outcome, with its lowest bit left free for the verdict."""
    first, second = game.seats[0].hand, game.seats[1].hand
    held = (first.once | second.once) >> (game.top & ~3) & 15
    rank = rank_of(game.top) if game.played or (held and not game.top_wild) else 15
    turn = game.player | game.phase << 1 | game.suit << 4 | rank << 6 | game.top_wild * (game.played > 0) << 10
    turn |= game.passes << 11 | game.played << 14 | game.penalty << 18 | game.draws << 26
    key = branch(branch(branch(salt, turn), first.once), second.once)
    if game.rules.decks == 2:
        key = branch(branch(key, first.twice), second.twice)
    return key & ~np.uint64(1)


@inlined
def _place(memory: np.ndarray, key: Any) -> Any:
    return key >> np.uint64(1) & np.uint64(len(memory) - 1)
