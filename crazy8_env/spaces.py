"""The Gymnasium spaces of a game."""

import numpy as np
from gymnasium import spaces

from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.layout import Layout


def action_space() -> spaces.Discrete:
    return spaces.Discrete(NUM_ACTIONS)


def vector_space(layout: Layout) -> spaces.Box:
    return spaces.Box(np.float32(0), layout.high())


def history_space(layout: Layout, length: int) -> spaces.Box:
    rules = layout.rules
    highest = [rules.num_players - 1, NUM_ACTIONS - 1, len(rules.cards) * rules.decks, 1]
    return spaces.Box(np.int8(-1), np.tile(np.int8(highest), (length, 1)), dtype=np.int8)  # type: ignore[arg-type]


def observation_space(layout: Layout, history: int = 0) -> spaces.Dict:
    parts = {"observation": vector_space(layout), "action_mask": spaces.Box(0, 1, (NUM_ACTIONS,), np.int8)}
    if history:
        parts["history"] = history_space(layout, history)
    return spaces.Dict(list(parts.items()))


def state_space(layout: Layout) -> spaces.Box:
    return spaces.Box(np.float32(0), layout.state_high())
