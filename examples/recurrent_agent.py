"""An agent with memory, ranked from Python: a GRU learns to imitate `rulebook`, and then meets the baselines."""

import numpy as np
import torch
from torch import nn

import crazy8_agents
import crazy8_env

RULES, MEMORY, ACTIONS = "bicycle", 96, 59


class Net(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.read = nn.Sequential(nn.Linear(inputs + ACTIONS, MEMORY), nn.ReLU())
        self.remember = nn.GRUCell(MEMORY, MEMORY)
        self.choose = nn.Linear(2 * MEMORY, ACTIONS)

    def forward(self, observation, mask, memory):
        seen = self.read(torch.cat([observation, mask.float()], 1))
        memory = self.remember(seen, memory)
        return self.choose(torch.cat([seen, memory], 1)).masked_fill(mask == 0, -1e9), memory


class RecurrentAgent:
    """The tournament keeps one state for each seat of each game, and hands it back at that seat's next turn."""

    def __init__(self, net):
        self.net = net

    def initial_state(self):
        return np.zeros(MEMORY, np.float32)

    def act(self, observation, state):
        actions, states = self.act_batch({key: value[None] for key, value in observation.items()}, [state])
        return actions[0], states[0]

    def act_batch(self, observations, states):
        inputs = observations["observation"], observations["action_mask"], np.stack(states)
        with torch.no_grad():
            logits, memories = self.net(*map(torch.tensor, inputs))
        return logits.argmax(1).numpy(), memories.numpy()


def imitate(teacher, updates=150, games=64, moves=8):
    """The teacher plays every seat of a batch of games, and the network learns through ``moves`` of them at a time."""
    env = crazy8_env.batch_env(games, RULES)
    step, rows = env.reset(seed=0), torch.arange(games)
    net = Net(step.observation.shape[1])
    optimizer = torch.optim.Adam(net.parameters(), 1e-2)
    memories = torch.zeros(games, 2, MEMORY)  # by game and seat
    for _ in range(updates):
        loss, memories = 0, memories.detach()
        for _ in range(moves):
            actions = teacher.act_batch({"observation": step.observation, "action_mask": step.action_mask})
            seats = torch.tensor(step.player).long()
            logits, memory = net(torch.tensor(step.observation), torch.tensor(step.action_mask), memories[rows, seats])
            loss += nn.functional.cross_entropy(logits, torch.tensor(actions))
            step = env.step(actions)
            goes_on = torch.tensor(~(step.terminated | step.truncated))
            memories = memories.index_put((rows, seats), memory) * goes_on[:, None, None]
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return net


if __name__ == "__main__":
    torch.manual_seed(0)
    agent = RecurrentAgent(imitate(crazy8_agents.load("rulebook", RULES)))
    agents = {"recurrent": agent, "rulebook": "rulebook", "random_play": "random_play"}
    board = crazy8_agents.evaluate(agents, rules=RULES, deals=1000, seed=0)
    print(board)
