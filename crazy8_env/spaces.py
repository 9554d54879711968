"""The Gymnasium spaces of a game."""

import numpy as np
from gymnasium import spaces

from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.layout import Layout


def action_space() -> spaces.Discrete:
    return spaces.Discrete(NUM_ACTIONS)


def vector_space(layout: Layout) -> spaces.Box:
    return spaces.Box(np.float32(0), layout.high())


def observation_space(layout: Layout) -> spaces.Dict:
    return spaces.Dict(observation=vector_space(layout), action_mask=spaces.Box(0, 1, (NUM_ACTIONS,), np.int8))


def state_space(layout: Layout) -> spaces.Box:
    return spaces.Box(np.float32(0), layout.state_high())
