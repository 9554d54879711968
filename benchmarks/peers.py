"""What we are measured against. Each function returns a job for `timing.rates`."""

import random

import numpy as np
import pyspiel


def _game(players):
    return pyspiel.load_game("crazy_eights", {"players": players})


def openspiel_cpp(players=2, games=500):
    """Whole games by OpenSpiel's own random bots, with no observations and no Python inside a game."""
    game = _game(players)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(players)]

    def play(seed):
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        return state

    # Counted beforehand, because reading a history takes longer than playing it.
    length = np.mean([sum(move.player >= 0 for move in play(seed).full_history()) for seed in range(4 * games)])

    def job():
        for seed in range(games):
            play(seed)
        return games * length

    return job


def openspiel_python(players=2, games=10, arrays=True, weighted=True):
    """The Python API with an observation and the legal actions at each decision.

    Without ``arrays`` the observation stays a list, which no learner can use as it is. Without ``weighted`` cards are
    drawn from the legal actions and not by ``chance_outcomes()``, which is right for one deck only.
    """
    game = _game(players)

    def job():
        decisions = 0
        for _ in range(games):
            state = game.new_initial_state()
            while not state.is_terminal():
                if not state.is_chance_node():
                    observation = state.observation_tensor()
                    if arrays:
                        np.array(observation, np.float32)
                    decisions += 1
                elif weighted:
                    state.apply_action(random.choices(*zip(*state.chance_outcomes(), strict=True))[0])
                    continue
                legal = state.legal_actions()
                state.apply_action(legal[int(random.random() * len(legal))])
        return decisions

    return job


def aec_loop(env, games=10):
    """The usual PettingZoo loop with random legal actions, for Shimmy's environment and for ours."""

    def job():
        decisions = 0
        for _ in range(games):
            env.reset()
            for _ in env.agent_iter():
                observation, _, terminated, truncated, info = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    legal = (info or observation)["action_mask"].nonzero()[0]
                    env.step(legal.item(int(random.random() * len(legal))))
                    decisions += 1
        return decisions

    return job


def shimmy(players=2):
    from shimmy import OpenSpielCompatibilityV0

    return aec_loop(OpenSpielCompatibilityV0(game_name="crazy_eights", config={"players": players}), games=2)


def mid_game_state():
    state = _game(2).new_initial_state()
    for _ in range(30):
        state.apply_action(state.legal_actions()[-1])
    return state
