import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import crazy8_agents
from crazy8_agents.training.summary import over_seeds
from helpers import SMALL, TINY, crazy8, weights_of


def test_a_sweep_gives_each_runs_own_weights_and_intervals_over_seeds(trained):
    arguments = ["train", "--grid", "seed=0,1", "--grid", "lr=4e-3,1e-3", "--steps", "8e3", "--out", "sweep", *TINY]
    assert "intervals over seeds" in crazy8(*arguments)
    assert weights_of("sweep/seed=0,lr=0.004") == weights_of(trained[0])

    runs = [crazy8_agents.Run(f"sweep/seed={seed},lr=0.001") for seed in (0, 1)]
    with Path("sweep/sweep.csv").open(newline="") as file:
        (row,) = (row for row in csv.DictReader(file) if (row["setting"], row["against"]) == ("lr=0.001", "greedy"))
    points = [run.results["against"]["greedy"]["mean_points"] for run in runs]
    expected = stats.ttest_1samp(points, 0).confidence_interval()
    assert [float(row[f"mean_points_{end}"]) for end in ("low", "high")] == pytest.approx(expected)
    first, *_ = json.loads(Path("sweep/sweep.json").read_text())["curves"]["lr=0.001"]
    assert first["win_rate"] == pytest.approx(np.mean([run.curve[0]["win_rate"] for run in runs]))
    assert Path("sweep/curves.png").read_bytes().startswith(b"\x89PNG")
    assert "already holds a run" in crazy8(*arguments, code=1)


def test_one_seed_gives_no_interval():
    row = over_seeds([{"win_rate": 0.6, "mean_points": 2.0, "truncated": 0.5}])
    assert (row["win_rate"], row["win_rate_low"], row["truncated"]) == (0.6, None, 0.5)


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        ({"seed": [0, 0]}, "different values"),
        ({"seed": 3}, "list of values"),
        ({"sed": [0]}, "did you mean 'seed'"),
        ({"seed": range(10**9)}, "limit of 1,000"),
        ({"opponents": [{"greedy": 1}, {"longsuit": 1}]}, "did you mean 'long_suit'"),
    ],
)
def test_a_bad_grid_is_refused_before_any_folder_is_made(grid, words):
    with pytest.raises(ValueError, match=words):
        crazy8_agents.sweep(SMALL, grid=grid, out="sweep")
    assert not list(Path().iterdir())


def test_a_sweep_replaces_no_foreign_file_and_resumes_only_itself():
    Path("curves.png").write_text("mine")
    assert "would be replaced" in crazy8("train", "--grid", "seed=0,1", "--out", ".", code=1)
    assert "no run of this grid" in crazy8("train", "--grid", "seed=0,1", "--out", "other", "--resume", code=1)
