"""Our vector forms beside Gymnasium's ``SyncVectorEnv`` and SB3's ``DummyVecEnv`` of the single one."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from crazy8_agents.sb3 import CrazyEightsVecEnv

ID = "crazy8_agents:CrazyEights-v0"
GAMES = 4
pytestmark = pytest.mark.filterwarnings("ignore:an illegal action", "ignore:.*fork:DeprecationWarning")


class FirstLegal:
    def act(self, observation):
        return observation["action_mask"].argmax()


each_game = pytest.mark.parametrize(
    "options",
    [
        {"max_steps": 25},
        {"rules": "house", "num_players": 3, "history": 6, "opponents": ["random", FirstLegal()], "max_steps": 40},
        {"hand_size": 1, "num_hands": 3, "reward": "points"},  # many hands end before the learner's first turn
    ],
    ids=["plain", "history", "match"],
)


def ours_and_sync(mode=None, **options):
    chosen = {} if mode is None else {"autoreset_mode": mode}
    ours = gymnasium.make_vec(ID, GAMES, **chosen, **options)
    return ours, gymnasium.make_vec(ID, GAMES, vectorization_mode="sync", vector_kwargs=chosen, **options)


def agreed(pair, call):
    ours, theirs = map(call, pair)
    assert data_equivalence(ours, theirs, exact=True), (ours, theirs)
    return ours


def some_actions(masks, rng):
    """Mostly cards, and now and then an illegal action."""
    return np.where(rng.random(GAMES) < 0.02, 58, masks.argmax(1))


@each_game
@pytest.mark.parametrize("mode", AutoresetMode)
def test_every_step_is_sync_vector_envs(mode, options):
    ours, sync = pair = ours_and_sync(mode, **options)
    assert type(ours).__name__ == "SoloVectorEnv" and ours.metadata == sync.metadata
    assert (ours.observation_space, ours.action_space) == (sync.observation_space, sync.action_space)
    agreed(pair, lambda envs: envs.reset(seed=3))
    rng, endings = np.random.default_rng(0), 0
    for _ in range(100):
        assert np.array_equal(ours.action_masks(), sync.call("action_masks"))
        actions = some_actions(ours.action_masks(), rng)
        _, _, terminated, truncated, _ = agreed(pair, lambda envs, actions=actions: envs.step(actions))
        endings += (ended := terminated | truncated).sum()
        chosen = (ended if mode is AutoresetMode.DISABLED else False) | (rng.random(GAMES) < 0.02)
        if chosen.any():
            seed = [None, 7, [None, 1, 2**70, None]][rng.integers(3)]
            agreed(pair, lambda envs, seed=seed, chosen=chosen: envs.reset(seed=seed, options={"reset_mask": chosen}))
    assert endings > 10


def test_gymnasiums_wrappers_work_on_the_default_mode():
    pair = [RecordEpisodeStatistics(NormalizeObservation(envs)) for envs in ours_and_sync()]
    _, info = agreed(pair, lambda envs: envs.reset(seed=0))
    for _ in range(60):
        for envs in pair:
            *_, latest = envs.step(info["action_mask"].argmax(1))
        info = latest
    assert list(pair[0].length_queue) == list(pair[1].length_queue) != []


@pytest.mark.parametrize("mode", [None, "ansi"])
def test_it_renders_as_sync_vector_env(mode):
    pair = ours_and_sync(render_mode=mode)
    agreed(pair, lambda envs: envs.reset(seed=0))
    assert pair[0].render() == tuple(env.unwrapped.render() for env in pair[1].envs)


@pytest.mark.parametrize(
    "arguments",
    [
        {"seed": [1, 2]},
        {"seed": [1, 2, 3, -1]},
        {"options": {"reset_mask": [True] * GAMES}},
        {"options": {"reset_mask": np.ones(GAMES, int)}},
        {"options": {"reset_mask": np.ones(GAMES + 1, bool)}},
        {"options": {"reset_mask": np.zeros(GAMES, bool)}},
    ],
)
def test_a_bad_reset_raises_the_same_kind_of_error(arguments):
    errors = []
    for envs in ours_and_sync():
        with pytest.raises((ValueError, TypeError, gymnasium.error.Error)) as caught:
            envs.reset(**arguments)
        errors.append(caught.type)
    assert errors[0] is errors[1]


def test_use_out_of_order_says_so():
    envs = gymnasium.make_vec(ID, 2, autoreset_mode="Disabled")
    for call in (lambda: envs.step([52, 52]), lambda: envs.reset(options={"reset_mask": np.array([True, False])})):
        with pytest.raises(RuntimeError, match=r"reset\(\) first"):
            call()
    envs.reset(seed=0)
    envs.step([52, 58])
    with pytest.raises(RuntimeError, match="game 1 is over"):
        envs.step([52, 52])
    with pytest.raises(ValueError, match="NextStep, SameStep, Disabled"):
        gymnasium.make_vec(ID, 2, autoreset_mode="never")


def rollout(envs):
    """All that SB3 can see, kept as it was handed over."""
    envs.seed(0)
    envs.set_options({"unknown": 1})
    seen, rng = [envs.reset(), list(envs.reset_infos), envs._options], np.random.default_rng(0)
    for _ in range(80):
        masks = get_action_masks(envs)
        observations, rewards, dones, infos = envs.step(some_actions(masks, rng))
        seen += [masks, observations, rewards, dones, list(infos), list(envs.reset_infos)]
    seen += [envs.reset(), envs.env_method("action_masks", indices=[2, 0]), envs.env_method("render", indices=1)]
    envs.close()
    return [dict(part) if isinstance(part, dict) else part for part in seen]


@each_game
def test_every_step_is_dummy_vec_envs(options):
    options = options | {"render_mode": "ansi"}
    dummy = DummyVecEnv([lambda: gymnasium.make(ID, **options)] * GAMES)
    assert data_equivalence(rollout(CrazyEightsVecEnv(GAMES, **options)), rollout(dummy), exact=True)


def test_masks_survive_subprocesses():
    envs = SubprocVecEnv([lambda: gymnasium.make(ID)] * GAMES, "fork")
    ours = CrazyEightsVecEnv(GAMES)
    for each in (envs, ours):
        each.seed(0)
        each.reset()
        for _ in range(30):
            each.step(get_action_masks(each).argmax(1))
    assert np.array_equal(get_action_masks(envs), get_action_masks(ours))
    envs.close()


@pytest.mark.filterwarnings("error:an illegal action")
def test_maskable_ppo_trains_on_a_history():
    model = MaskablePPO("MultiInputPolicy", CrazyEightsVecEnv(4, history=8), n_steps=16, n_epochs=1, seed=0).learn(64)
    assert model.rollout_buffer.observations["history"].max() > 0
