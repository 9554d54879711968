"""What a critic's value stands for under each game's rules. Training and search must agree on it."""

import numpy as np

# Where the stock never runs out, a player who hoards loses nothing for hundreds of moves. A discount then makes a
# quick win worth more than a slow one.
_GAMMA_WITH_RESHUFFLE = 0.99
# A critic that overrates a match teaches both sides to keep it going, and is then never corrected by its end. So values
# shrink with each hand, and a hand that is played for points stands alone.
_HAND_GAMMA = 0.92


def reward_scale(rules: np.ndarray) -> np.ndarray:
    """What brings the rewards of games with these rule records to a spread near 1. Values are learnt on that scale."""
    opponents, cards = np.sqrt(rules["num_players"] - 1.0), np.sqrt(np.maximum(rules["hand_size"], 7) / 7)
    return np.where(rules["point_rewards"], 1 / (60 * opponents * cards), opponents)


def choice_discount(rules: np.ndarray) -> np.ndarray:
    """From one of a player's choices to its next, unless a config sets ``gamma``."""
    return np.where(rules["reshuffle"], _GAMMA_WITH_RESHUFFLE, 1.0)


def hand_discount(rules: np.ndarray) -> np.ndarray:
    """From one hand of a match to the next."""
    return np.where(rules["point_rewards"], 0.0, _HAND_GAMMA)
