"""What a critic's value stands for under each game's rules. Training and search must agree on it."""

import numpy as np


def reward_scale(rules: np.ndarray) -> np.ndarray:
    """What brings the rewards of games with these rule records to a spread near 1. Values are learnt on that scale."""
    opponents, cards = np.sqrt(rules["num_players"] - 1.0), np.sqrt(np.maximum(rules["hand_size"], 7) / 7)
    return np.where(rules["point_rewards"], 1 / (60 * opponents * cards), opponents)
