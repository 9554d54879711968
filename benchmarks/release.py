"""Today's code beside the first release's, in turns: ``python benchmarks/release.py [batch] [compiling] [training]``.

It needs the project's git history, and an otherwise idle machine.
"""

import io
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import crazy8_agents
from crazy8_agents.arena.score import score
from crazy8_env import Rules
from timing import number, table

RELEASE, TODAY = "d74b08d", Path(__file__).parents[1]
SHORT_RUN = 4_500_000

BATCH = """
import time, crazy8_env
for players in (2, 5, 15):
    batch = crazy8_env.batch_env(1024, threads=1, num_players=players)
    batch.reset(seed=0)
    for steps in (200, 2000):
        started = time.perf_counter()
        for _ in range(steps):
            step = batch.step(batch.sample_actions())
    print(1024 * steps / (time.perf_counter() - started))
"""
UNTIL_THE_FIRST_UPDATE = """
import os, runpy, sys
def on_import(event, arguments):  # not sooner, so that imports come in their own order
    if event == "import" and arguments[0].startswith("crazy8") and arguments[0].endswith(".optimizer"):
        sys.modules["sb3_contrib"].MaskablePPO.train = lambda self: os._exit(0)
sys.addaudithook(on_import)
runpy.run_path("train.py", run_name="__main__")
"""


@contextmanager
def checked_out():
    """The release's files, in a folder that is alone in its parent."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=TODAY, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as temporary, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(release := Path(temporary, "release"), filter="data")
        (release / "agents/crazy8_agents/configs").symlink_to(release / "configs")  # as its installer lays it out
        yield release


def run(checkout, *arguments, **environment):
    """The seconds that Python takes in a checkout, and what it prints."""
    environment = os.environ | environment | {"PYTHONPATH": os.pathsep.join([str(checkout), str(checkout / "agents")])}
    started, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True, check=True)
    return time.perf_counter() - started, done.stdout


def batch(release, folder):
    rounds = [[run(checkout, "-c", BATCH)[1].split() for checkout in (release, TODAY)] for _ in range(7)]
    rows = []
    for column, players in enumerate((2, 5, 15)):
        then, now = (statistics.median(float(each[side][column]) for each in rounds) for side in (0, 1))
        rows.append((players, number(then), number(now), f"{now / then:.2f}x"))
    table("A batch step of 1,024 games, on one core", ["players", "release", "today", "ratio"], rows)


def compiling(release, folder):
    def seconds(checkout, name):
        arguments = "-c", UNTIL_THE_FIRST_UPDATE, "--config", "two_player.yaml", "--out", folder / name / "run"
        return run(checkout, *arguments, NUMBA_CACHE_DIR=str(folder / name))[0]

    then, now = seconds(release, "cold then"), seconds(TODAY, "cold now")
    row = f"{then:.1f}", f"{now:.1f}", f"{now / then:.2f}"
    table("Seconds from a cold cache to the first update", ["release", "today", "ratio"], [row])


def training(release, folder):
    """Whole commands, with their curves and closing results."""

    def row(name, checkout, *settings):
        out = tempfile.mkdtemp(dir=folder)
        seconds, _ = run(checkout, "train.py", "--config", "two_player.yaml", "--out", out, *settings)
        result = score(crazy8_agents.load(out), crazy8_agents.load("long_suit"), Rules(), 20_000)
        interval = f"{100 * result.win_rate_low:.1f} to {100 * result.win_rate_high:.1f}"
        return name, f"{seconds:.0f}", f"{result.win_rate:.1%} ({interval})", f"{result.truncated:.2%}"

    def rows():
        for checkout in (release, TODAY):
            row("so that nothing is left to compile", checkout, "--steps", 1, "report_deals=2")
        yield row("release, seed 0", release)
        for seed in range(3):
            yield row(f"today, seed {seed}", TODAY, "--seed", seed)
        for seed in range(3):
            yield row(f"today, seed {seed}, --steps {SHORT_RUN}", TODAY, "--seed", seed, "--steps", SHORT_RUN)

    table("make train", ["", "seconds", "wins against long_suit", "truncated"], rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (batch, compiling, training)}
    with checked_out() as checkout:
        for name in sys.argv[1:] or parts:
            parts[name](checkout, checkout.parent)
