"""PPO from TorchRL's parts."""

import torch
from common import WithMask, report
from tensordict.nn import TensorDictModule
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

torch.manual_seed(0)
env = GymWrapper(WithMask("observation", "legal"), categorical_action_encoding=True)
env.set_seed(0)
features = env.observation_spec["observation"].shape[-1]
network = MLP(features, 59, num_cells=[64, 64])
actor = ProbabilisticActor(
    TensorDictModule(
        lambda observation, legal: (network(observation), legal.bool()), ["observation", "legal"], ["logits", "mask"]
    ),
    in_keys=["logits", "mask"],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(features, 1, num_cells=[64, 64]), ["observation"])
advantages = GAE(gamma=0.99, lmbda=0.95, value_network=critic)
objective = ClipPPOLoss(actor, critic, normalize_advantage=True, functional=False)
optimizer = torch.optim.Adam([*network.parameters(), *critic.parameters()], 2e-3)

for _ in range(12):
    with torch.no_grad():
        rollout = advantages(env.rollout(1024, actor, break_when_any_done=False))
    for indices in torch.cat([torch.randperm(1024) for _ in range(4)]).split(256):
        losses = objective(rollout[indices])
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()

report(
    lambda observations, masks: network(torch.tensor(observations)).masked_fill(~torch.tensor(masks), -1e9).argmax(1)
)
