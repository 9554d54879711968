"""Checks that take minutes: `make test-slow`."""

import os
import random
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
import zipfile
from pathlib import Path

import pytest

from crazy8_agents.training import run_folder
from helpers import ROOT, TINY

pytestmark = pytest.mark.slow


def test_training_killed_at_twenty_random_moments_ends_like_an_unbroken_run():
    def command(folder):
        settings = ["--steps", "3e5", "checkpoints=300", "opponents={self: 1, past: 1, random: 1}", *TINY]
        return [sys.executable, ROOT / "train.py", "--config", "house.yaml", "--out", folder, "--resume", *settings]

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
    whole, broken = ((run_folder.newest(Path(name)) / "model.safetensors").read_bytes() for name in ("whole", "broken"))
    assert whole == broken


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_installed_and_read_only(source, tmp_path):
    """The package goes into a new environment that borrows this one's libraries, and is then mounted read-only."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    site = next(Path("env/lib").glob("python*/site-packages")).resolve()
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run(["git", "clone", "--quiet", ROOT, "clone"], check=True)
        subprocess.run([sys.executable, "-m", "build", "--outdir", "dist", "clone"], check=True, capture_output=True)
        shutil.rmtree("clone")
        names = zipfile.ZipFile(package := next(Path("dist").glob("*.whl"))).namelist()
        assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"crazy8_env", "crazy8_agents"}
        assert {"crazy8_env/py.typed", "crazy8_agents/py.typed"} <= set(names)
    pip = [sys.executable, "-m", "pip", "--python", "env/bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", package], check=True)
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    script = f"""
        mount --bind -o ro env env && ! touch {site}/probe
        env/bin/python -c 'import crazy8_env; print(crazy8_env.__file__)'
        env/bin/crazy8 train --config two_player.yaml --steps 5000 {" ".join(TINY)}
        env/bin/crazy8 evaluate ppo rulebook --deals 100
    """
    command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", script]
    run = subprocess.run(
        command, env=os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert (
        str(site) in run.stdout and Path("leaderboard/leaderboard.html").exists() and any(Path("cache").rglob("*.nbi"))
    )
