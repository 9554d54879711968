"""Players, training and tournaments for `crazy8_env`. Importing this registers ``CrazyEights-v0`` with Gymnasium."""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from crazy8_env import ENV_VERSION

if TYPE_CHECKING:
    from crazy8_agents.arena.evaluation import compare, evaluate
    from crazy8_agents.arena.leaderboard import Leaderboard
    from crazy8_agents.collecting import collect
    from crazy8_agents.exploits.exact import exploitability
    from crazy8_agents.loading.specs import load
    from crazy8_agents.players.neural.features.observed import features
    from crazy8_agents.probing import probe
    from crazy8_agents.training.launch import train
    from crazy8_agents.training.run import Run
    from crazy8_agents.training.sweeps import sweep

__all__ = [
    "Leaderboard",
    "Run",
    "collect",
    "compare",
    "evaluate",
    "exploitability",
    "features",
    "load",
    "probe",
    "sweep",
    "train",
]

_HOMES = {
    "collect": "collecting",
    "load": "loading.specs",
    "features": "players.neural.features.observed",
    "evaluate": "arena.evaluation",
    "compare": "arena.evaluation",
    "Leaderboard": "arena.leaderboard",
    "exploitability": "exploits.exact",
    "probe": "probing",
    "train": "training.launch",
    "sweep": "training.sweeps",
    "Run": "training.run",
}

gymnasium.register(
    f"CrazyEights-v{ENV_VERSION}",
    entry_point="crazy8_agents.gym:SoloEnv",
    vector_entry_point="crazy8_agents.gym:SoloVectorEnv",
)


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, because most of them load Numba or PyTorch."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
