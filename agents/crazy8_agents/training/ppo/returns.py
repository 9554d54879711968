"""How each game's rewards become returns. The defaults follow the game's rules."""

import numpy as np

from crazy8_agents.players.neural.values import choice_discount, hand_discount, reward_scale
from crazy8_agents.training.config import Config
from crazy8_env.engine.state import record

RETURNS = record(
    gamma="f4",
    gae_lambda="f4",
    reward_scale="f4",
    hand_gamma="f4",  # a further discount from one hand of a match to the next
    highest="f4",  # no return is further from zero
)

# Where the stock never runs out, longer traces carry a far reward back before the critic has learnt it.
_LAMBDA, _LAMBDA_WITH_RESHUFFLE = 0.3, 0.9


def returns_for(games: np.ndarray, config: Config) -> np.ndarray:
    returns, rules = np.empty(len(games), RETURNS), games["rules"]
    returns["gamma"] = choice_discount(rules) if config.gamma is None else config.gamma
    by_rules = np.where(rules["reshuffle"], _LAMBDA_WITH_RESHUFFLE, _LAMBDA)
    returns["gae_lambda"] = by_rules if config.gae_lambda is None else config.gae_lambda
    returns["reward_scale"] = reward_scale(rules)
    returns["hand_gamma"] = hand_discount(rules)
    returns["highest"] = np.where(rules["point_rewards"], np.inf, returns["reward_scale"])
    return returns
