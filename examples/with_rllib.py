"""PPO from RLlib, with its action-masking module. Ray may listen on all interfaces: mind the network you are on."""

import os

import torch
from common import WithMask, report
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"


class Env(WithMask):
    def __init__(self, config=None):
        super().__init__("observations", "action_mask")


algorithm = (
    PPOConfig()
    .environment(Env)
    .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
    .training(lr=2e-3, train_batch_size_per_learner=2048, minibatch_size=512, num_epochs=3, lambda_=0.95)
    .rl_module(
        rl_module_spec=RLModuleSpec(module_class=ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [64, 64]})
    )
    .debugging(seed=0)
    .build_algo()
)
for _ in range(8):
    algorithm.train()


def act(observations, masks):
    batch = {"obs": {"observations": torch.tensor(observations), "action_mask": torch.tensor(masks).float()}}
    return algorithm.get_module().forward_inference(batch)["action_dist_inputs"].argmax(1)


report(act)
algorithm.stop()
