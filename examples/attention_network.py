"""A network of one's own in the self-play trainer: the hand attends to the latest public events.

python attention_network.py [STEPS]
crazy8 evaluate runs/attention@network=attention_network.py:AttentionNet long_suit
"""

import sys

import torch
from torch import nn

import crazy8_agents
from crazy8_env import Layout

WIDTH, EVENT_WIDTH, DRAW = 128, 16, 52


class AttentionNet(nn.Module):
    history = 16  # so observations carry "history": the last 16 events, as (seat, action, taken, reshuffled)

    def __init__(self, rules):
        super().__init__()
        self.table = nn.Sequential(nn.Linear(Layout(rules).size + 59, WIDTH), nn.ReLU())
        self.seat = nn.Embedding(1 + rules.num_players, EVENT_WIDTH)
        self.action = nn.Embedding(1 + 59, EVENT_WIDTH)
        self.age = nn.Parameter(torch.zeros(self.history, EVENT_WIDTH))
        self.query = nn.Linear(WIDTH, EVENT_WIDTH)
        self.trunk = nn.Sequential(nn.Linear(WIDTH + EVENT_WIDTH, WIDTH), nn.ReLU())
        self.policy, self.value = nn.Linear(WIDTH, 59), nn.Linear(WIDTH, 1)
        with torch.no_grad():
            self.policy.bias[DRAW] = -3  # start as people do, by playing a card when there is one

    def forward(self, observation):
        table = self.table(torch.cat([observation["observation"], observation["action_mask"]], 1))  # [B, WIDTH]
        seat, action, _, _ = (observation["history"].long() + 1).unbind(2)  # [B, 16] each; 0 where there is no event
        events = self.seat(seat) + self.action(action) + self.age  # [B, 16, EVENT_WIDTH]
        scores = (events * self.query(table)[:, None]).sum(2) / EVENT_WIDTH**0.5
        weights = scores.masked_fill(action == 0, -torch.inf).softmax(1)  # the starter is always there
        recalled = (weights[:, :, None] * events).sum(1)  # [B, EVENT_WIDTH]
        hidden = self.trunk(torch.cat([table, recalled], 1))
        return self.policy(hidden), self.value(hidden).squeeze(1)  # the trainer applies the mask


if __name__ == "__main__":
    steps = float(sys.argv[1]) if len(sys.argv) > 1 else 3e6
    run = crazy8_agents.train(
        "two_player.yaml", network=AttentionNet, steps=steps, lr=3e-3, gae_lambda=0.8, out="runs/attention"
    )
    for rival, score in run.results["against"].items():
        print(f"{score['win_rate']:.1%} against {rival}")
