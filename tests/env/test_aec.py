import random

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.utils import wrappers

import crazy8_env
from crazy8_env.rules import FULL_DECK_PRESETS
from helpers import deck_for, ids, same, some_move

GRID = [
    *({"rules": rules, "num_players": players} for rules in FULL_DECK_PRESETS for players in (2, 3, 7)),
    {"num_players": 15, "reward": "points"},
    {"rules": "house", "target_score": 60, "reward": "points"},
    {"voluntary_draw": False, "draw_limit": 2, "num_hands": 2},
    {"max_steps": 7, "on_illegal": "forfeit"},
    {"rules": "tiny"},
    {"rules": "house", "num_players": 3, "history": 8, "max_cycles": 9},
]


def started(seed=0, **options):
    env = crazy8_env.env(**options)
    env.reset(seed=seed)
    return env


def finish(env, seed=0):
    """Play to the end. Returns each agent's total by `last` and by `rewards`."""
    rng = np.random.default_rng(seed)
    by_last, by_rewards = dict.fromkeys(env.agents, 0.0), dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        by_last[agent] += reward
        env.step(None if terminated or truncated else some_move(env.unwrapped.game, rng))
        for name, reward in env.rewards.items():
            by_rewards[name] += reward
    return by_last, by_rewards


@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros", "ignore:Observation space for each agent")
@pytest.mark.parametrize("options", GRID, ids=str)
def test_pettingzoo_accepts_it(options):
    api_test(crazy8_env.env(**options), num_cycles=150)
    seed_test(lambda: crazy8_env.env(**options), num_cycles=50)


def test_pettingzoo_renders_it():
    render_test(crazy8_env.env)


def test_it_is_registered():
    env = pettingzoo.make("aec", "crazy_eights-v0", rules="house", num_players=3)
    assert env.unwrapped.rules == crazy8_env.Rules.of("house", num_players=3)


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.OrderEnforcingWrapper,
        wrappers.AssertOutOfBoundsWrapper,
        lambda env: wrappers.TerminateIllegalWrapper(env, -1),
        lambda env: wrappers.MultiEpisodeEnv(env, 1),
    ],
)
def test_wrappers_change_no_legal_game(wrap):
    env = wrap(crazy8_env.env())
    env.reset(seed=3)
    assert finish(env) == finish(started(3))


@pytest.mark.parametrize("seed", range(5))
def test_rewards_and_last_add_up_alike_when_players_act_twice(seed):
    by_last, by_rewards = finish(started(seed, rules="house", num_players=3, num_hands=4, reward="points"), seed)
    assert by_last == by_rewards
    assert sum(by_last.values()) == 0 and any(by_last.values())


@pytest.mark.parametrize("action", [53, 59, -1, 2**70, None, 1.0, "4H", True, np.True_, [52], np.array([52, 52])])
def test_a_bad_action_raises_and_changes_nothing(action):
    env = started()
    before = env.state()
    with pytest.raises(ValueError, match=r"illegal action pass \(53\) for player_0; legal: .*draw|an action is"):
        env.step(action)
    assert np.array_equal(env.state(), before) and env.agent_selection == "player_0"


@pytest.mark.parametrize("kind", [np.int32, np.uint8, np.array])
def test_numpy_integers_are_actions(kind):
    env = started()
    env.step(kind(52))
    assert len(env.table().hands[0]) == 6


@pytest.mark.parametrize(("reward", "paid"), [("win", [-0.5, 0.25, 0.25]), ("points", [-508, 254, 254])])
def test_an_illegal_action_can_forfeit(reward, paid):
    env = started(num_players=3, on_illegal="forfeit", reward=reward)
    env.step(53)
    assert list(env.rewards.values()) == paid and all(env.terminations.values())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"deck": list(range(51))}, "51 cards"),
        ({"deck": [0, *range(51)]}, "too many of 2C and too few of AS"),
        ({"deck": ["ZZ", *range(1, 52)]}, "'ZZ'"),
        ({"deck": [52, *range(1, 52)]}, "0 to 51"),
        ({"deck": "4H"}, "list"),
        ({"dealer": 2}, "dealer"),
    ],
)
def test_a_wrong_deck_is_refused_and_the_game_kept(options, words):
    env = started()
    before = env.table()
    with pytest.raises(ValueError, match=words):
        env.reset(seed=5, options=options)
    assert env.table() == before


def test_a_deck_is_taken_by_names_or_ids():
    deck = deck_for(["2C 3C 4C 5C 6C", "2D 3D 4D 5D 6D"], "KS")
    env = crazy8_env.env()
    env.reset(options={"deck": [crazy8_env.action_name(card) for card in deck], "dealer": 0})
    assert (env.table()["hands"][1], env.agent_selection) == (ids("2C 3C 4C 5C 6C"), "player_1")


def test_resets_follow_the_seed_alone_and_keep_the_options():
    def deals():
        env = started(7, rules="house", num_players=3)
        first = env.table()
        env.reset()
        return first, env.table()

    states = random.getstate(), np.random.get_state()[1].tolist()
    first, second = deals()
    assert states == (random.getstate(), np.random.get_state()[1].tolist())
    assert (first, second) == deals() and first != second and len(second.hands) == 3


def test_only_the_player_to_act_has_a_mask_and_kept_arrays_stay():
    env = started()
    kept = env.observe("player_0")
    copy = {key: array.copy() for key, array in kept.items()}
    assert kept["action_mask"].dtype == np.int8 and not env.observe("player_1")["action_mask"].any()
    finish(env)
    assert same(kept, copy)


def test_use_out_of_order_says_so():
    env = crazy8_env.env()
    for call in (env.last, env.state, lambda: env.step(0)):
        with pytest.raises(RuntimeError, match="reset"):
            call()
    env.reset(seed=0)
    finish(env)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(None)


@pytest.mark.parametrize("flags", ["truncations", "terminations"])
def test_a_wrapper_can_end_the_episode(flags):
    env = started()
    env.step(52)
    setattr(env, flags, dict.fromkeys(env.agents, True))
    assert env.last()[2:4] == (flags == "terminations", flags == "truncations")
    assert finish(env)[0] == {"player_0": 0, "player_1": 0} and env.game.actions == bytes([52])


def test_a_flag_that_a_wrapper_set_outlasts_the_end_of_a_hand():
    env = crazy8_env.env(hand_size=1, num_hands=2)
    env.reset(options={"deck": deck_for(["2C", "3D"], "KC")})
    env.truncations["player_1"] = True
    env.step(0)
    assert env.agent_selection == "player_1" and env.last()[3]


def test_last_gives_what_a_subclass_observes():
    class Blind(crazy8_env.env):
        def observe(self, agent):
            return agent

    env = Blind()
    env.reset(seed=0)
    assert env.last()[0] == "player_0"


def test_agent_iter_can_be_iterated_again():
    agents = started().agent_iter(3)
    assert list(agents) == list(agents) == ["player_0"] * 3


def test_max_cycles_truncates_after_that_many_actions_each_and_counts_through_a_match():
    env = pettingzoo.make("aec", "crazy_eights-v0", max_cycles=50, num_players=3, num_hands=99)
    env.reset(seed=0)
    finish(env)
    assert len(env.game.actions) == 150 and env.table().hands_played > 0 and not env.game.terminated
