"""The sections of `speed.py` on users' networks and classes. The limit for each is the user's own code, called bare."""

import runpy
import tempfile
import time
from pathlib import Path

import torch

import crazy8_agents
import crazy8_env
from cores import BOT
from crazy8_env import Layout, Rules
from timing import number, rates, table


class Net(torch.nn.Module):
    def __init__(self, rules):
        super().__init__()
        linear, relu = torch.nn.Linear, torch.nn.ReLU
        self.layers = torch.nn.Sequential(
            linear(Layout(rules).size, 256), relu(), linear(256, 256), relu(), linear(256, 60)
        )

    def forward(self, observation):
        outputs = self.layers(observation["observation"])
        return outputs[:, :59], outputs[:, 59]


def observations(games):
    batch = crazy8_env.batch_env(games)
    batch.reset(seed=0)
    for _ in range(40):
        step = batch.step(batch.sample_actions())
    return {"observation": step.observation, "action_mask": step.action_mask}


def networks():
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        own = crazy8_agents.train(network=Net, steps=1, report_deals=2, out=folder, progress=False).agent()
    bare, ppo, rows = torch.no_grad()(own.network.module), crazy8_agents.load("ppo"), []
    for games in (1, 32, 1024, 32_768):
        seen = observations(games)
        tensors = {name: torch.from_numpy(part) for name, part in seen.items()}
        limit, through_us, shipped = rates(
            {
                "bare": lambda tensors=tensors: len(bare(tensors)[1]),
                "own": lambda seen=seen: len(own.act_batch(seen)),
                "ppo": lambda seen=seen: len(ppo.act_batch(seen)),
            },
            rounds=3,
        ).values()
        rows.append((f"{games:,}", number(limit), number(through_us), f"{through_us / limit:.2f}", number(shipped)))
    table("act_batch, decisions/s", ["observations", "a user's module, bare", "as an agent", "ratio", "ppo"], rows)


def classes():
    """`evaluate` on one core, of a class against a baseline, beside the time that the class itself takes."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "bot.py")).write_text(BOT.format(step=3))
        bot = runpy.run_path(str(file))["Bot"](Rules())
        played = crazy8_agents.collect([bot, "long_suit"], games=400, seed=0)
        own = played.agent == 0
        seen = [
            {"observation": vector, "action_mask": mask}
            for vector, mask in zip(played.observation[own], played.action_mask[own], strict=True)
        ]
        (rate,) = rates({"bare": lambda: len([bot.act(each) for each in seen])}, rounds=3).values()
        for deals in (200, 2000, 20_000):
            started = time.perf_counter()
            crazy8_agents.evaluate(
                {"bot": f"{file}:Bot", "long_suit": "long_suit"}, deals=deals, threads=1, progress=False
            )
            seconds, bare = time.perf_counter() - started, deals / 200 * len(seen) / rate
            rows.append((f"{deals:,}", f"{bare:.2f}", f"{seconds:.2f}"))
    table("A user's class against long_suit, seconds", ["deals", "its act calls, bare", "evaluate"], rows)
