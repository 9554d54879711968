"""How each game's rewards become returns. The defaults follow the game's rules."""

import numpy as np

from crazy8_agents.players.neural.network import reward_scale
from crazy8_agents.training.config import Config
from crazy8_env.engine.state import record

RETURNS = record(gamma="f4", gae_lambda="f4", reward_scale="f4")

# Where the stock never runs out, a player who hoards loses nothing for hundreds of moves. A discount then makes a
# quick win worth more than a slow one, and longer traces carry a far reward back before the critic has learnt it.
_GAMMA, _GAMMA_WITH_RESHUFFLE = 1.0, 0.99
_LAMBDA, _LAMBDA_WITH_RESHUFFLE = 0.3, 0.8


def returns_for(games: np.ndarray, config: Config) -> np.ndarray:
    returns, reshuffle = np.empty(len(games), RETURNS), games["rules"]["reshuffle"]
    returns["gamma"] = np.where(reshuffle, _GAMMA_WITH_RESHUFFLE, _GAMMA) if config.gamma is None else config.gamma
    by_rules = np.where(reshuffle, _LAMBDA_WITH_RESHUFFLE, _LAMBDA)
    returns["gae_lambda"] = by_rules if config.gae_lambda is None else config.gae_lambda
    returns["reward_scale"] = reward_scale(games["rules"])
    return returns
