"""How each game's rewards become returns. The defaults follow the game's rules."""

import numpy as np

from crazy8_agents.players.neural.values import reward_scale
from crazy8_agents.training.config import Config
from crazy8_env.engine.state import record

RETURNS = record(
    gamma="f4",
    gae_lambda="f4",
    reward_scale="f4",
    hand_gamma="f4",  # a further discount from one hand of a match to the next
    highest="f4",  # no return is further from zero
)

# Where the stock never runs out, a player who hoards loses nothing for hundreds of moves. A discount then makes a
# quick win worth more than a slow one, and longer traces carry a far reward back before the critic has learnt it.
_GAMMA, _GAMMA_WITH_RESHUFFLE = 1.0, 0.99
_LAMBDA, _LAMBDA_WITH_RESHUFFLE = 0.3, 0.9
# A critic that overrates a match teaches both sides to keep it going, and is then never corrected by its end. So values
# are held to what a match can pay and shrink with each hand, and a hand that is played for points stands alone.
_HAND_GAMMA = 0.92


def returns_for(games: np.ndarray, config: Config) -> np.ndarray:
    returns, reshuffle = np.empty(len(games), RETURNS), games["rules"]["reshuffle"]
    returns["gamma"] = np.where(reshuffle, _GAMMA_WITH_RESHUFFLE, _GAMMA) if config.gamma is None else config.gamma
    by_rules = np.where(reshuffle, _LAMBDA_WITH_RESHUFFLE, _LAMBDA)
    returns["gae_lambda"] = by_rules if config.gae_lambda is None else config.gae_lambda
    returns["reward_scale"] = reward_scale(games["rules"])
    for_points = games["rules"]["point_rewards"]
    returns["hand_gamma"] = np.where(for_points, 0, _HAND_GAMMA)
    returns["highest"] = np.where(for_points, np.inf, returns["reward_scale"])
    return returns
