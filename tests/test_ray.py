"""On a real cluster of two nodes. `make test-ray` runs this where there is no network but loopback."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import crazy8_agents
from bots import NET, bot, ranked, without_timings
from crazy8_agents.cluster.tasks import fitted
from crazy8_agents.training import run_folder
from helpers import TINY, crazy8, weights_of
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
    assert not list(Path().iterdir())


def test_workers_get_a_gpu_each_or_none_and_what_no_node_has_is_refused():
    nodes = [{"CPU": 4, "GPU": 1}, {"CPU": 4}]
    assert fitted(nodes, 2, "auto", 1) == {"CPU": 2, "GPU": 1}
    assert fitted(nodes, 2, "auto", 2) == fitted(nodes, 2, "cpu", 1) == {"CPU": 2}
    with pytest.raises(ValueError, match="1 GPU on one node; the cluster has room for 1 such, not 2"):
        fitted(nodes, 1, "cuda", 2)
    with pytest.raises(ValueError, match="needs 8 CPU on one node"):
        fitted(nodes, 8, "auto", 1)


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))  # as on a new machine
        with local_nodes(2) as started:
            yield started


def command(*arguments, env=None):
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([BIN / "crazy8", *map(str, arguments), "--ray", ADDRESS], env=env, **output)


def finish(process, code=0):
    try:
        printed, _ = process.communicate(timeout=900)
    finally:
        process.kill()
    assert process.returncode == code, printed
    return printed


def signal_a_worker(nodes, process, title, ready, number=signal.SIGKILL):
    """Once ``ready``, signal one of our own cluster's workers that is running a task with this title."""
    while process.poll() is None:
        for worker in [child for node in nodes for child in psutil.Process(node.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                if " ".join(worker.cmdline()).startswith(title) and ready():
                    return worker.send_signal(number)
        time.sleep(0.1)
    pytest.fail(f"no worker ran {title}: {process.stdout.read()}")


@on_cluster
@pytest.mark.parametrize("token", [{}, {"RAY_AUTH_TOKEN": "0" * 64}], ids=["missing", "wrong"])
def test_a_token_that_does_not_fit_gets_a_short_error(nodes, token):
    env = {name: value for name, value in os.environ.items() if name != "RAY_AUTH_TOKEN"} | token
    printed = finish(command("evaluate", env=env), code=1)
    assert "missing or wrong: set RAY_AUTH_TOKEN" in printed and len(printed.splitlines()) < 4


@on_cluster
def test_evaluate_gives_the_local_results_though_a_worker_dies(nodes):
    """One class writes to its own array and draws at random, and one wraps a network."""
    (fuse := Path("fuse").resolve()).touch()
    Path("helper.py").write_text(
        f"""
import contextlib, os, psutil
def kill_the_worker_once():
    if (worker := psutil.Process(os.getppid())).cmdline()[0].startswith("ray::"):
        with contextlib.suppress(FileNotFoundError):
            os.remove("{fuse}")
            worker.kill()
"""
    )
    act = "self.moves += 1; self.moves[0] == 500 and kill_the_worker_once(); return random.choice(legal)"
    writes = bot("writes.py", act, "self.moves = np.zeros(10_000)", "from helper import kill_the_worker_once")
    batched = "    def act_batch(self, seen): return self.inner.act_batch(seen)"
    wraps = bot("wraps.py", "pass", "self.inner = load('ppo', rules)", "from crazy8_agents import load", batched)
    specs = ["ppo", "rulebook", writes, wraps]
    finish(command("evaluate", *specs, "--deals", 600, "--out", "spread"))
    assert not fuse.exists()
    assert without_timings(crazy8_agents.Leaderboard.read("spread").agents) == ranked(specs, deals=600)


@on_cluster
def test_live_agents_give_the_local_results(nodes):
    class Remembers:
        def initial_state(self):
            return 0

        def act(self, observation, moves):
            legal = observation["action_mask"].nonzero()[0]
            return legal[moves % len(legal)], moves + 1

    unpicklable = Remembers()
    unpicklable.generator = (each for each in ())
    agents = {"sent": Remembers(), "kept": unpicklable, "greedy": "greedy"}
    assert ranked(agents, ray=ADDRESS) == ranked(agents)


@on_cluster
def test_an_error_on_a_node_keeps_its_traceback(nodes):
    printed = finish(command("evaluate", bot(act="assert len(legal) < 8; return legal[-1]"), "greedy"), code=1)
    assert 'bot.py", line 12, in act' in printed and "raised by bot.py:Bot" in printed, printed


@on_cluster
def test_a_grid_gives_the_local_weights_though_a_worker_is_killed(nodes):
    settings = ["--steps", "6e4", "threads=1", *TINY]
    grid = command("train", "--grid", "seed=0,1", "--out", "grid", *settings)
    signal_a_worker(nodes, grid, "ray::_train", lambda: run_folder.steps_saved(Path("grid/seed=0")))
    assert "seeds" in finish(grid)
    for seed in (0, 1):
        crazy8("train", "--seed", seed, "--out", seed, *settings)
        assert weights_of(f"grid/seed={seed}") == weights_of(str(seed))


@on_cluster
def test_a_users_network_gives_the_local_weights_though_its_worker_is_sent_sigterm(nodes):
    Path("net.py").write_text(NET)
    settings = ["--steps", "1e5", "threads=1", "network=net.py:Net", *(each for each in TINY if "width" not in each)]
    run = command("train", "--out", "spread", *settings)
    signal_a_worker(nodes, run, "ray::_train", lambda: 0 < run_folder.steps_saved(Path("spread")) < 6e4, signal.SIGTERM)
    finish(run)
    crazy8("train", "--out", "local", *settings)
    assert weights_of("spread") == weights_of("local")


@on_cluster
@pytest.mark.parametrize("network", ["width=16", "network=net.py:Net"])
def test_a_shared_run_ends_the_same_though_a_worker_is_lost(nodes, network):
    Path("net.py").write_text(NET)
    arguments = ["train", "--workers", 2, "--steps", "6e4", network, *(each for each in TINY if "width" not in each)]
    finish(command(*arguments, "--out", "whole"))
    broken, number = command(*arguments, "--out", "broken"), signal.SIGTERM if "Net" in network else signal.SIGKILL
    signal_a_worker(nodes, broken, "ray::RayTrainWorker", lambda: run_folder.steps_saved(Path("broken")), number)
    assert "long_suit" in finish(broken)
    assert weights_of("broken") == weights_of("whole")
    assert "made by 2 workers" in crazy8("train", "--resume", "--out", "whole", code=1)
