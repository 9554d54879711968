"""The built-in network as compiled code runs it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from crazy8_agents.players.neural.builtin import FeatureNetwork
from crazy8_agents.players.neural.features.observed import OBSERVABLE
from crazy8_agents.players.neural.network import TorchEvaluator
from crazy8_agents.players.neural.shape import Shape
from crazy8_env import batch_env
from helpers import any_rules, seeds

shapes = st.builds(
    Shape,
    width=st.sampled_from([8, 64, 100]),
    depth=st.integers(1, 2),
    move_width=st.sampled_from([4, 65]),
    critic_sees_hands=st.booleans(),
    features=st.sampled_from([Shape().features, list(OBSERVABLE), ["suits", "kinds", "move_kind"]]),
)


def positions(rules, size, seed=0):
    batch = batch_env(size, rules)
    batch.reset(seed=seed)
    for _ in range(30):
        batch.step(batch.sample_actions())
    return batch._games, np.arange(size), batch._legal


def network_of(shape, seed=0):
    torch.manual_seed(seed)
    network = FeatureNetwork(shape)
    network.weigh.weight.data *= 30
    return network


@settings(max_examples=25)
@given(shapes, any_rules, seeds)
def test_it_answers_as_pytorch_does(shape, rules, seed):
    network, asked = network_of(shape, seed), positions(rules, 70, seed)
    for ours, theirs in zip(network.frozen().judge(*asked), TorchEvaluator(network).judge(*asked), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-5, abs=1e-4)


def test_an_answer_depends_on_neither_the_batch_nor_the_threads():
    frozen, (games, rows, legal) = network_of(Shape()).frozen(), positions("house", 2100)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda row: frozen.policy(games, rows[[row]], legal[[row]]), rows))
    assert np.array_equal(np.concatenate(alone), frozen.policy(games, rows, legal))
    assert np.array_equal(frozen.values(games, rows[::-1].copy())[::-1], frozen.judge(games, rows, legal)[1])
