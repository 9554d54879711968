"""Deep Monte Carlo, learning by self-play on `collect`: each move's value is regressed on its episode's outcome.

Usage: python deep_monte_carlo.py [rounds]
"""

import sys

import numpy as np
import torch
from torch import nn

import crazy8_agents
from crazy8_env import Layout, Rules

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 150
RULES = Rules.of("bicycle")
LAYOUT = Layout(RULES)
RNG = np.random.default_rng(0)
torch.manual_seed(0)


def describe(observations, actions):
    """Each move with its position, in terms that hold for any suit, so that one lesson serves all cards."""
    seen, rows = LAYOUT.unpack(observations), np.arange(len(actions))
    is_card, is_call = actions < 52, actions >= 54
    rank = np.where(is_card, actions // 4, 0)
    suit = np.where(is_card, actions % 4, np.where(is_call, actions - 54, seen["suit"].argmax(1)))
    hand, pile = seen["hand"].reshape(-1, 13, 4), seen["discards"].reshape(-1, 13, 4)
    held, gone, eights = hand.sum(1), pile.sum(1), hand[:, 6].sum(1)
    points = hand.sum(2) @ [2, 3, 4, 5, 6, 7, 50, 9, 10, 10, 10, 10, 1]
    position = [*seen["hand_sizes"].T / 6, seen["stock_size"] / 20, eights, (held > 0).sum(1) / 2, points / 50]
    kind = [is_card, is_call, actions == 52, is_card & (rank == 6), seen["suit"][rows, suit]]
    of_suit = [(held - hand[:, 6])[rows, suit] / 2, gone[rows, suit] / 6, seen["drew_on"][rows, 1, suit] / 3]
    of_rank = [is_card * cards[rows, rank].sum(1) / 2 for cards in (hand, pile)] + [is_card * rank / 6]
    return torch.from_numpy(np.stack(position + kind + of_suit + of_rank, 1, dtype=np.float32))


class Agent:
    """Makes the move of the highest value or, with the chance ``epsilon``, any legal one."""

    def __init__(self, network, epsilon):
        self.network, self.epsilon = network, epsilon

    def act_batch(self, observations):
        masks = observations["action_mask"]
        rows, actions = masks.nonzero()
        values = np.full(masks.shape, -np.inf)
        with torch.no_grad():
            values[rows, actions] = self.network(describe(observations["observation"][rows], actions))[:, 0].numpy()
        explores = RNG.random(len(masks)) < self.epsilon
        return np.where(explores, (masks * RNG.random(masks.shape)).argmax(1), values.argmax(1))

    def act(self, observation):
        return self.act_batch({key: array[None] for key, array in observation.items()})[0]


network = nn.Sequential(nn.Linear(17, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))
optimizer = torch.optim.Adam(network.parameters(), 3e-3)
schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, ROUNDS)
for number in range(ROUNDS):
    data = crazy8_agents.collect(Agent(network, epsilon=0.1), RULES, games=1000, seed=number)
    moves, outcomes = describe(data.observation, data.action), torch.from_numpy(data.outcome)
    for rows in torch.randperm(len(data)).split(2048):
        loss = nn.functional.mse_loss(network(moves[rows])[:, 0], outcomes[rows])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    schedule.step()

data = crazy8_agents.collect(
    [Agent(network, epsilon=0), "long_suit"], RULES, games=min(40 * ROUNDS, 10_000), seed=10**9
)
wins = (data.outcome[data.last & (data.agent == 0)] + 1) / 2
print(f"{wins.mean():.1%} ± {1.96 * wins.std() / len(wins) ** 0.5:.1%} against long_suit")
