"""The features of observations, for researchers' own networks and analyses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crazy8_agents.players.baselines import Baseline
from crazy8_agents.players.neural.features.blocks import BLOCKS, HIDDEN, MAX_MOVES, MOVE, ONE, Features
from crazy8_agents.players.neural.features.encode import encode, plan_of
from crazy8_agents.players.player import is_batch, masks_of
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.rules import Rules

OBSERVABLE = tuple(name for name, block in BLOCKS.items() if block.part != HIDDEN)


def features(
    observation: Any, rules: str | Rules = "bicycle", blocks: Sequence[str] = OBSERVABLE
) -> dict[str, np.ndarray]:
    """Each block by name, as float32, for an observation of the player to act or for a batch of them.

    A block about the position is ``[width]``. One about moves is ``[59, width]``, and zero for illegal actions.
    """
    chosen, batched = Features(blocks), is_batch(observation)
    if hidden := [name for name in chosen if name not in OBSERVABLE]:
        raise ValueError(f"{hidden[0]} reads hidden cards, which no observation holds")
    turns = Baseline("random", Rules.of(rules), seed=0).decode(observation, batched)
    size = len(turns.legal)
    rows = np.zeros((size, chosen.row_width), np.int8)
    encode(0, size, plan_of(chosen), turns.games, np.arange(size), turns.legal, False, rows)

    masks, moves = masks_of(turns.legal), np.zeros((size, NUM_ACTIONS, chosen.move_width), np.int8)
    used = np.arange(MAX_MOVES) < masks.sum(1, keepdims=True)
    moves[masks] = rows[:, chosen.moves].reshape(size, MAX_MOVES, chosen.move_width)[used]
    found = {name: (moves if BLOCKS[name].part == MOVE else rows)[..., span] for name, span in chosen.items()}
    return {name: (block if batched else block[0]) / np.float32(ONE) for name, block in found.items()}
