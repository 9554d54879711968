import copy
import multiprocessing
import pickle

import numpy as np
import pytest

import crazy8_env


def played(threads, games=16_384, steps=30):
    batch = crazy8_env.batch_env(games, "house", threads=threads)
    step, total = batch.reset(seed=1), 0.0
    for _ in range(steps):
        step = batch.step(batch.sample_actions())
        total += float(step.observation.sum() + step.rewards[:, 0].sum() + step.final_observation.sum())
    return total


def test_results_do_not_depend_on_threads():
    assert played(1) == played(2) == played(4)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_threads_work_in_child_processes(method):
    expected = played(2)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(played, (2,)).get(120) == expected


@pytest.mark.parametrize("keep", [lambda a: a, lambda a: a[5:9].T[3], memoryview, lambda a: np.frombuffer(a, a.dtype)])
def test_kept_arrays_and_views_of_them_never_change(keep):
    batch = crazy8_env.batch_env(2048)
    step = batch.reset(seed=0)
    kept = [keep(step.observation), keep(step.action_mask)]
    copies = [np.array(array) for array in kept]
    for _ in range(8):
        step = batch.step(batch.sample_actions())
    assert all(map(np.array_equal, kept, copies, strict=True))


def test_truncation_keeps_the_last_observation_of_every_seat():
    batch, env = crazy8_env.batch_env(3, max_steps=2), crazy8_env.env(max_steps=2)
    batch.reset(seed=4)
    env.reset(seed=4)
    for _ in range(2):
        step = batch.step([52] * 3)
        env.step(52)
    batch.step([52] * 3)
    batch.step([52] * 3)
    assert step.truncated.all() and step.finished.tolist() == [0, 1, 2]
    assert np.array_equal(step.final_observation[0], [env.observe(agent)["observation"] for agent in env.agents])


@pytest.mark.parametrize(
    ("actions", "words"),
    [
        ([52, 52, 53], r"illegal action pass \(53\) for player_0 in game 2; legal"),
        ([52, 52, 64 + 52], "0 to 58"),
        ([52, 52, -12], "0 to 58"),
        (np.array([52, 52, 2**64 - 12], np.uint64), "0 to 58"),
        ([52, 52], "3 whole numbers"),
        ([52.0] * 3, "3 whole numbers"),
        (None, "3 whole numbers"),
    ],
)
def test_one_bad_action_changes_no_game(actions, words):
    batch = crazy8_env.batch_env(3)
    batch.reset(seed=0).action_mask[:] = 1
    before = batch.state()
    with pytest.raises(ValueError, match=words):
        batch.step(actions)
    assert np.array_equal(batch.state(), before)


def test_an_illegal_action_can_forfeit_its_game_alone():
    batch = crazy8_env.batch_env(2, on_illegal="forfeit")
    batch.reset(seed=0)
    step = batch.step([52, 53])
    assert (step.terminated.tolist(), step.rewards.tolist()) == ([False, True], [[0, 0], [-1, 1]])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copied_batch_goes_on_alike(clone):
    batch = crazy8_env.batch_env(256)
    batch.reset(seed=0)
    twin = clone(batch)
    for each in (batch, twin):
        for _ in range(100):
            each.step(each.sample_actions())
    assert np.array_equal(batch.state(), twin.state())


def test_neighbouring_seeds_share_no_deal_and_shuffles_are_even():
    first, second = (crazy8_env.batch_env(5200).reset(seed).observation for seed in (0, 1))
    assert not {row.tobytes() for row in first[:100]} & {row.tobytes() for row in second[:100]}
    assert np.abs(first[:, :52].sum(0) - 500).max() < 4 * np.sqrt(500)


def test_limits_and_order_of_use():
    with pytest.raises(ValueError, match=r"num_games .* 1,048,576"):
        crazy8_env.batch_env(10**12)
    with pytest.raises(RuntimeError, match="reset"):
        crazy8_env.batch_env(1).step([0])
