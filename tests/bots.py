"""Users' agents, as files and as live objects, and the command that ranks them."""

import json
from pathlib import Path

import crazy8_agents
from crazy8_agents.arena.jobs import Job
from helpers import crazy8

BOT = """
import os, random, time
import numpy as np
{top}

class Bot:
    def __init__(self, rules):
        {setup}

    def act(self, observation):
        legal = observation["action_mask"].nonzero()[0]
        {act}
{more}
"""
NET = """
import torch
from crazy8_env import Game

class Net(torch.nn.Module):
    def __init__(self, rules):
        super().__init__()
        self.layer = torch.nn.Linear(len(Game(rules).observe(0)["observation"]), 60)

    def forward(self, observation):
        out = self.layer(observation["observation"])
        return out[:, :59], out[:, 59]
"""


def bot(path="bot.py", act="return legal[0]", setup="pass", top="", more=""):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(BOT.format(act=act, setup=setup, top=top, more=more))
    return f"{path}:Bot"


class Picks:
    """With 0 it plays its lowest card, and with -1 it draws whenever it may."""

    def __init__(self, place=0):
        self.place = place

    def act(self, observation):
        return observation["action_mask"].nonzero()[0][self.place]


def without_timings(agents):
    return {agent["name"]: agent | {"seconds_per_move": None} for agent in agents}


def command(*arguments, out="out", deals=20):
    """The agents of the leaderboard by name."""
    crazy8("evaluate", *arguments, "--deals", deals, "--out", out)
    return without_timings(json.loads(Path(out, "leaderboard.json").read_text())["agents"])


def ranked(agents, rules="bicycle", deals=20, **settings):
    """The same from Python."""
    return without_timings(crazy8_agents.evaluate(agents, rules, deals=deals, progress=False, **settings).agents)


def jobs_played(monkeypatch):
    """A list that grows with each job that is run."""
    jobs, run = [], Job.run
    monkeypatch.setattr(Job, "run", lambda job, *rest, **named: jobs.append(job) or run(job, *rest, **named))
    return jobs
