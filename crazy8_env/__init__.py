"""Crazy Eights for reinforcement learning. Numba is loaded only when a game is first made."""

import importlib
from typing import TYPE_CHECKING, Any

import pettingzoo

from crazy8_env.cards import action_id, action_name
from crazy8_env.layout import Layout
from crazy8_env.rules import ENV_VERSION, PRESETS, Rules

if TYPE_CHECKING:
    from crazy8_env.aec import env
    from crazy8_env.batch import batch_env
    from crazy8_env.game import Game
    from crazy8_env.replay import Replay

__all__ = [
    "ENV_VERSION",
    "PRESETS",
    "Game",
    "Layout",
    "Replay",
    "Rules",
    "action_id",
    "action_name",
    "batch_env",
    "env",
]

_HOMES = {"env": "aec", "batch_env": "batch", "Game": "game", "Replay": "replay"}

pettingzoo.register("aec", f"crazy_eights-v{ENV_VERSION}", entry_point="crazy8_env.aec:env")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
