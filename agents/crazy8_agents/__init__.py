"""Players, training and tournaments for `crazy8_env`. Importing this registers ``CrazyEights-v0`` with Gymnasium."""

from typing import TYPE_CHECKING, Any

import gymnasium

from crazy8_env import ENV_VERSION

if TYPE_CHECKING:
    from crazy8_agents.loading.specs import load

__all__ = ["load"]

gymnasium.register(
    f"CrazyEights-v{ENV_VERSION}",
    entry_point="crazy8_agents.gym:SoloEnv",
    vector_entry_point="crazy8_agents.gym:SoloVectorEnv",
)


def __getattr__(name: str) -> Any:
    if name != "load":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from crazy8_agents.loading.specs import load  # on first use, because it loads Numba

    return load
