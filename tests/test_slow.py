"""Checks that take minutes: `make test-slow`."""

import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from crazy8_agents.training import run_folder
from helpers import ROOT, TINY, weights_of

pytestmark = pytest.mark.slow


def test_training_killed_at_twenty_random_moments_ends_like_an_unbroken_run():
    def command(folder):
        resume = ["--resume"] if Path(folder, "config.yaml").exists() else []
        settings = ["--steps", "3e5", "checkpoints=300", "opponents={self: 1, past: 1, random: 1}", *TINY]
        return [sys.executable, ROOT / "train.py", "--config", "house.yaml", "--out", folder, *resume, *settings]

    subprocess.run(command("whole"), check=True)
    rng = random.Random(0)
    for attempt in range(20):
        before = run_folder.steps_saved(Path("broken"))
        with subprocess.Popen(command("broken")) as process:
            # Most kills wait for a checkpoint, so that they fall in training and saving and not in the imports.
            while attempt % 5 and run_folder.steps_saved(Path("broken")) == before and process.poll() is None:
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 1 if attempt % 5 else 4))
            process.kill()
        assert process.returncode == -signal.SIGKILL
    subprocess.run(command("broken"), check=True)
    assert weights_of("whole") == weights_of("broken")
