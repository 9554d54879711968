"""On a real cluster of two nodes. `make test-ray` runs this where there is no network but loopback."""

import json
import socket
import subprocess
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from crazy8_agents.training import run_folder
from helpers import TINY, crazy8
from nodes import ADDRESS, BIN, local_nodes

on_cluster = pytest.mark.slow


def test_without_the_extra_or_a_cluster_the_error_is_clear(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert "needs the ray extra" in crazy8("evaluate", "--ray", ADDRESS, code=1)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: object())
    assert "HOST:PORT" in crazy8("evaluate", "--ray", "local", code=1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "no Ray cluster answers" in crazy8("train", "--ray", f"127.0.0.1:{unused.getsockname()[1]}", code=1)
    assert "need a cluster" in crazy8("train", "--workers", 2, code=1)


@pytest.fixture(scope="module")
def nodes():
    with local_nodes(2) as started:
        yield started


def command(*arguments):
    return subprocess.Popen([BIN / "crazy8", *map(str, arguments)], stdout=subprocess.PIPE, text=True)


def finish(process):
    printed, _ = process.communicate(timeout=600)
    assert process.returncode == 0, printed
    return printed


def kill_a_worker(nodes, title, ready):
    """Once ``ready``, kill one of our own cluster's workers that is running a task with this title."""
    deadline = time.time() + 300
    while time.time() < deadline:
        for worker in [child for node in nodes for child in psutil.Process(node.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                if " ".join(worker.cmdline()).startswith(title) and ready():
                    return worker.kill()
        time.sleep(0.05)
    pytest.fail(f"no worker ran {title}")


def weights(folder):
    return (run_folder.newest(Path(folder)) / "model.safetensors").read_bytes()


@on_cluster
def test_evaluate_gives_the_local_results_though_a_worker_dies(nodes):
    (fuse := Path("fuse").resolve()).touch()
    Path("bot.py").write_text(
        textwrap.dedent(f"""
            import contextlib, os, random, sys
            class Bot:
                moves = 0
                def __init__(self, rules): pass
                def act(self, seen):
                    self.moves += 1
                    if self.moves == 500 and "default_worker" in sys.argv[0]:
                        with contextlib.suppress(FileNotFoundError):  # only one worker can take the fuse
                            os.remove("{fuse}")
                            os.kill(os.getpid(), 9)
                    return random.choice(seen["action_mask"].nonzero()[0])
        """)
    )
    arguments = ["evaluate", "ppo", "rulebook", "bot.py:Bot", "--deals", 1100]
    finish(command(*arguments, "--out", "spread", "--ray", ADDRESS))
    assert not fuse.exists()
    crazy8(*arguments, "--out", "local")
    boards = [json.loads(Path(name, "leaderboard.json").read_text())["agents"] for name in ("spread", "local")]
    first, second = ([agent | {"seconds_per_move": 0} for agent in board] for board in boards)
    assert first == second


@on_cluster
def test_a_grid_gives_the_local_weights_though_a_worker_dies(nodes):
    settings = ["--steps", "6e4", "threads=1", *TINY]
    grid = command("train", "--ray", ADDRESS, "--grid", "seed=0,1", "--out", "grid", *settings)
    kill_a_worker(
        nodes, "ray::_train", lambda: all(run_folder.steps_saved(Path(f"grid/seed={seed}")) for seed in (0, 1))
    )
    assert "standard deviation" in finish(grid)
    for seed in (0, 1):
        crazy8("train", "--seed", seed, "--out", seed, *settings)
        assert weights(f"grid/seed={seed}") == weights(str(seed))


@on_cluster
def test_a_shared_run_ends_the_same_though_a_worker_dies(nodes):
    arguments = ["train", "--ray", ADDRESS, "--workers", 2, "--steps", "1e5", *TINY]
    finish(command(*arguments, "--out", "whole"))
    broken = command(*arguments, "--out", "broken")
    kill_a_worker(nodes, "ray::RayTrainWorker", lambda: run_folder.steps_saved(Path("broken")))
    assert "long_suit" in finish(broken)
    assert weights("broken") == weights("whole")
    assert "made by 2 workers" in crazy8("train", "--resume", "--out", "whole", code=1)
