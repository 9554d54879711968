"""The package as users install it. `make test-install` checks the wheel, and `make test-slow` runs it too."""

import os
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from helpers import ROOT, TINY

IMPORT_EVERY_MODULE = """
import importlib, pkgutil, sys
for package in map(importlib.import_module, ["crazy8_env", "crazy8_agents"]):
    assert package.__file__.startswith(sys.prefix), package.__file__
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        try:
            importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            if error.name != "ray":  # the one extra that the tests' environment may lack
                raise
"""
AWAY_FROM_THE_CHECKOUT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def install(source):
    """Into a new environment that borrows this one's libraries. Returns its site-packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":  # which is built from the sdist
        subprocess.run([sys.executable, "-m", "build", "--outdir", "dist", ROOT], check=True)
        package = next(Path("dist").glob("*.whl"))
    pip = [sys.executable, "-m", "pip", "--python", "env/bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", "--no-compile", package], check=True)
    site = next(Path("env/lib").glob("python*/site-packages")).resolve()
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return site


@pytest.mark.slow
def test_the_wheel_holds_every_file_and_each_module_imports():
    site = install("wheel")
    listing = ["git", "ls-files", "crazy8_env", "agents/crazy8_agents"]
    tracked = subprocess.run(listing, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [name for name in tracked if not (site / name.removeprefix("agents/")).is_file()] == []
    assert {path.name for path in site.iterdir() if not path.suffix} == {"crazy8_env", "crazy8_agents"}
    subprocess.run(["env/bin/python", "-c", IMPORT_EVERY_MODULE], check=True, env=AWAY_FROM_THE_CHECKOUT)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_installed_and_read_only(source, tmp_path):
    site = install(source)
    script = f"""
        mount --bind -o ro env env && ! touch {site}/probe
        env/bin/python -c 'import crazy8_env; print(crazy8_env.__file__)'
        env/bin/crazy8 train --config two_player.yaml --steps 5000 {" ".join(TINY)}
        env/bin/crazy8 evaluate ppo rulebook --deals 100
    """
    command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", script]
    environment = AWAY_FROM_THE_CHECKOUT | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert str(site) in run.stdout and Path("leaderboard/leaderboard.html").exists()
    assert any(Path("cache").rglob("*.nbc"))


def test_no_pytorch_is_allowed_whose_weights_only_loader_has_a_known_flaw():
    """CVE-2026-24747 was mended in 2.10. Loading an SB3 ``.zip`` relies on that loader."""
    requirements = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    assert "2.9.1" not in next(needed.specifier for needed in requirements if needed.name == "torch")
