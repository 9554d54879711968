"""The networks that come with the package."""

from pathlib import Path

from crazy8_agents.players.neural.checkpoint import Checkpoint
from crazy8_agents.players.neural.network import Network
from crazy8_env.rules import Rules

WEIGHTS = Path(__file__).parent / "weights"


def fitting(rules: Rules) -> Checkpoint | None:
    """Of those trained for these rules, the one that was trained for the fewest others."""
    checkpoints = [
        checkpoint for checkpoint in map(Checkpoint.open, sorted(WEIGHTS.glob("*"))) if checkpoint.serves(rules)
    ]
    return min(checkpoints, key=lambda checkpoint: len(checkpoint.card.rule_sets), default=None)


def shipped_network(rules: Rules) -> Network:
    if checkpoint := fitting(rules):
        return checkpoint.network()
    preset, _, *changes = str(rules).split(", ")
    options = " ".join(f"env.{option}" for option in [f"rules={preset}", f"num_players={rules.num_players}", *changes])
    raise ValueError(
        f"no shipped network plays ({rules}); they cover each preset at 2-5 players. Train one with "
        f"`crazy8 train --config {preset}.yaml {options}`, and give its run folder as the agent"
    )
