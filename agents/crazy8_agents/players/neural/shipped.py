"""The networks that come with the package."""

from pathlib import Path

from crazy8_agents.players.neural.checkpoint import Checkpoint
from crazy8_env.rules import Rules

WEIGHTS = Path(__file__).parent / "weights"


def shipped(name: str, rules: Rules) -> Checkpoint:
    """The network that ``ppo`` and ``champion`` use under these rules, or the frozen one of ``ppo-1``."""
    if name == "ppo-1":
        return Checkpoint.open(WEIGHTS / name)
    if not rules.full_deck:
        raise ValueError(f"{name} plays the full deck only; `crazy8 train --config tiny.yaml` trains for a small one")
    if rules.num_players > 2:
        return Checkpoint.open(WEIGHTS / "many_players")
    return Checkpoint.open(WEIGHTS / ("two_reshuffling" if rules.reshuffle else "two_players"))
