"""DQN from Tianshou, which reads masks from the observation's "mask"."""

import numpy as np
import torch
from common import WithMask, report
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

np.random.seed(0)
torch.manual_seed(0)
env = WithMask("obs", "mask")
envs = DummyVectorEnv([lambda: WithMask("obs", "mask")] * 16)
envs.seed(0)
network = Net(state_shape=env.observation_space["obs"].shape, action_shape=59, hidden_sizes=[64, 64])
policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.2)
algorithm = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), n_step_return_horizon=5, target_update_freq=100)
algorithm.run_training(
    OffPolicyTrainerParams(
        training_collector=Collector(algorithm, envs, VectorReplayBuffer(40_000, 16), exploration_noise=True),
        max_epochs=1,
        epoch_num_steps=40_000,
        collection_step_num_env_steps=320,
        update_step_num_gradient_steps_per_sample=0.025,
        batch_size=128,
        show_progress=False,
    )
)

report(lambda observations, masks: policy(Batch(obs=Batch(obs=observations, mask=masks), info={})).act)
