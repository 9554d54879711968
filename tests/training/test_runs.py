"""Runs: their folders, results, resuming, and what goes wrong."""

import csv
import errno
import json
import os
import shutil
import signal
import threading
import time
from pathlib import Path
from unittest import mock

import pytest
import torch

import crazy8_agents
from crazy8_agents.players.neural.card import checkpoints_of, newest
from crazy8_agents.training import curve, run_folder, setup
from crazy8_agents.training.config import Config
from crazy8_agents.training.ppo.trainer import Trainer
from crazy8_env import Rules, batch_env
from helpers import RELEASED, SMALL, TINY, crazy8, weights_of


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    settings = {"games": 256, "rollout": 16, "minibatches": 8, "width": 32, "steps": 2e5, "progress": False}
    return crazy8_agents.train(env={"rules": "house"}, out=tmp_path_factory.mktemp("learnt"), **settings)


def test_a_short_run_with_a_reshuffle_learns_to_win_and_not_to_hoard(learnt):
    result = learnt.results["against"]["long_suit"]
    assert result["win_rate_low"] > 0.45 and result["truncated"] == 0


def test_the_curve_has_a_band_that_holds_what_the_checkpoint_wins(learnt):
    last, result = learnt.curve[-1], learnt.results["against"]["long_suit"]
    assert last["deals"] >= 200 and last["win_rate_low"] < result["win_rate_high"]
    assert result["win_rate_low"] < last["win_rate_high"] < last["win_rate_low"] + 0.08
    with (learnt.folder / "curve.csv").open(newline="") as file:
        assert [float(row["win_rate"]) for row in csv.DictReader(file)] == [row["win_rate"] for row in learnt.curve]
    assert f"{result['win_rate']:.1%}" in learnt._repr_html_()


def test_the_closing_results_of_a_short_run_are_short_and_say_what_was_truncated():
    printed = crazy8("train", "--config", "house.yaml", "--steps", 1000, "env.max_steps=20", *TINY[:4])
    against = crazy8_agents.Run("runs/house").results["against"]
    assert all(result["moves"] < 30_000 and result["truncated"] > 0.1 for result in against.values())
    assert "% truncated" in printed and "closing results" in printed


def test_a_run_leaves_a_whole_folder_and_reports_on_every_baseline(trained):
    folder, printed = trained
    assert all(name in printed for name in ("random_play", "greedy", "long_suit", "rulebook"))
    assert (folder / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    assert "torch" in json.loads((folder / "versions.json").read_text())
    assert b"eval/win_rate" in next(folder.glob("tensorboard/events*")).read_bytes()
    latest = newest(folder)
    prints = {crazy8_agents.load(str(spec)).fingerprint for spec in (folder, latest, latest / "model.safetensors")}
    assert len(prints) == 1


def test_a_run_never_overwrites_anything(trained):
    before = weights_of(trained[0])
    assert "already holds a run" in crazy8("train", "--out", trained[0], *TINY, code=1)
    assert weights_of(trained[0]) == before
    Path("notes.txt").write_text("mine")
    assert "not empty" in crazy8("train", "--out", ".", *TINY, code=1)
    assert list(Path().iterdir()) == [Path("notes.txt")]
    assert [str(run_folder.new_folder("a")) for _ in range(2)] == ["runs/a", "runs/a-2"] and run_folder.latest_folder(
        "a"
    ).name == "a-2"


def test_two_processes_cannot_share_a_run():
    with run_folder.claim(Path("run"), Config(), False), pytest.raises(ValueError, match="another process"):
        run_folder.claim(Path("run"), Config(), True).__enter__()


def test_ctrl_c_saves_and_the_resumed_run_ends_like_an_unbroken_one(trained, monkeypatch):
    update = Trainer.train

    def interrupted(trainer):
        update(trainer)
        if trainer.iteration in (2, 5):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Trainer, "train", interrupted)
    assert "--resume" in crazy8("train", "--out", "run", "--steps", "8e3", "checkpoints=1", *TINY, code=130)
    assert 2000 < run_folder.steps_saved(Path("run")) < 3000
    crazy8("train", "--out", "run", "--resume", code=130)
    crazy8("train", "--out", "run", "--resume")
    assert weights_of("run") == weights_of(trained[0])
    crazy8("train", "--out", "run", "--resume")
    assert weights_of("run") == weights_of(trained[0])


def test_ctrl_c_in_an_endless_match_is_heard_at_once_and_saves(monkeypatch, capfd):
    measure = curve.measure

    def interrupted(*arguments):
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        return measure(*arguments)

    monkeypatch.setattr(curve, "measure", interrupted)
    assert "--resume" in crazy8("train", "--out", "run", "env.target_score=1e6", *TINY, code=130)
    assert "Ctrl-C again" in capfd.readouterr().err and crazy8_agents.Run("run").curve == []


def test_a_second_ctrl_c_leaves_at_once(monkeypatch):
    def stuck(trainer):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        time.sleep(600)

    monkeypatch.setattr(Trainer, "train", stuck)
    crazy8("train", "--out", "run", "--steps", "8e3", *TINY, code=130)
    assert run_folder.steps_saved(Path("run")) == 0


def test_another_seed_gives_other_weights(trained):
    crazy8("train", "--out", "run", "--steps", "8e3", "--seed", 1, *TINY)
    assert weights_of("run") != weights_of(trained[0])


@pytest.mark.parametrize(
    ("change", "words"),
    [("env.num_players=3", "other rules"), ("lr=1e-4", "lr=0.004, not 0.0001"), ("steps=1000", "already made")],
)
def test_resuming_with_other_settings_is_refused_and_changes_nothing(trained, change, words):
    before = (trained[0] / "config.yaml").read_text()
    assert words in crazy8("train", "--out", trained[0], "--resume", change, code=1)
    assert (trained[0] / "config.yaml").read_text() == before


@pytest.mark.parametrize("place", [["--out", "runs/mistyped"], []])
def test_resuming_where_there_is_no_run_starts_none(place):
    assert "no run" in crazy8("train", "--resume", *place, *TINY, code=1) and not Path("runs").exists()


@pytest.mark.parametrize("name", ["3e-4", "010", "null"])
def test_a_run_whose_start_has_an_odd_name_resumes_even_without_it(trained, name):
    shutil.copytree(trained[0], name)
    run = crazy8_agents.train(SMALL, start_from=name, steps=1000, out="run", progress=False)
    shutil.rmtree(name)
    crazy8("train", "--resume", "--out", "run", "--steps", 2000)
    assert run.config.start_from == name and run.results["steps"] >= 2000


def test_a_diverged_run_stops_and_keeps_its_last_good_checkpoint():
    assert "diverged" in crazy8("train", "--out", "run", "--steps", "1e5", "lr=1e30", *TINY, code=1)
    assert all(weights.isfinite().all() for weights in crazy8_agents.load("run").network.parameters())


def test_a_full_disk_names_the_file_and_how_to_go_on(monkeypatch):
    update = Trainer.train

    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "train", lambda trainer: update(trainer) or patch.setattr(os, "fsync", no_space))
        printed = crazy8("train", "--out", "run", "--steps", 2000, *TINY, code=1)
    assert "model.safetensors: No space left" in printed and "--resume --out run" in printed
    assert "long_suit" in crazy8("train", "--out", "run", "--resume")


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("model.safetensors", lambda content: content[:-9], "truncated"),
        ("trainer.safetensors", lambda content: content[:-9], "truncated"),
        ("model.json", lambda content: content[:40], "not valid JSON"),
        ("model.json", lambda content: b'{"model_type": "bert"}', "no crazy8-checkpoint"),
        ("model.json", lambda content: content.replace(b'"version": 2', b'"version": 9'), "version 9"),
        ("model.json", lambda content: content.replace(b'"env_version": 0', b'"env_version": 1'), "env_version 1"),
        ("model.json", lambda content: content.replace(b'"width": 16', b'"width": 32'), "width=32"),
    ],
)
def test_a_damaged_checkpoint_is_refused_with_the_cause(trained, name, damage, words):
    shutil.copytree(trained[0], "run")
    path = newest(Path("run")) / name
    path.write_bytes(damage(path.read_bytes()))
    assert words in crazy8("train", "--out", "run", "--resume", code=1)


def test_a_damaged_newest_checkpoint_names_the_good_one_before_it(trained):
    shutil.copytree(trained[0], "run")
    *_, good, damaged = checkpoints_of(Path("run"))
    (damaged / "trainer.safetensors").write_bytes(b"")
    assert f"Move {damaged} away to go back to {good}" in crazy8("train", "--out", "run", "--resume", code=1)
    shutil.rmtree(damaged)
    crazy8("train", "--out", "run", "--resume")
    assert weights_of("run") == weights_of(trained[0])


@pytest.mark.parametrize("rules", [Rules.of("house"), Rules(reward="points"), Rules(target_score=100)], ids=str)
def test_a_checkpoint_plays_other_rules_or_rewards_only_by_transfer(trained, rules):
    with pytest.raises(ValueError, match=r"other rules: \(bicycle, 2 players\).*@transfer=true"):
        crazy8_agents.load(trained[0], rules)
    assert crazy8_agents.load(f"{trained[0]}@transfer=true", rules).transferred
    assert not crazy8_agents.load(f"{trained[0]}@transfer=true", Rules(max_steps=99)).transferred


@pytest.mark.parametrize(("spec", "key", "rules"), [(RELEASED / "run", "run", "house"), ("ppo-1", "ppo", "bicycle")])
def test_networks_of_the_first_release_make_the_same_moves(spec, key, rules):
    agent, batch, moves = crazy8_agents.load(spec, rules), batch_env(16, rules), []
    step = batch.reset(seed=0)
    for _ in range(60):
        moves += agent.act_batch(step.observation).tolist()
        step = batch.step(batch.sample_actions())
    assert moves == json.loads((RELEASED / "expected.json").read_text())["moves"][key]


@pytest.mark.parametrize("config", [[], ["--config", RELEASED / "run/config.yaml"]])
def test_a_run_of_the_first_release_opens_and_resumes(config):
    run = crazy8_agents.Run(shutil.copytree(RELEASED / "run", "run"))
    earlier, weights = run.curve, weights_of("run")
    assert earlier[-1]["steps"] <= run_folder.steps_saved(run.folder) < 4000 and run.results is None
    crazy8("train", "--resume", "--out", "run", *config)
    assert run.curve[: len(earlier)] == earlier and run.results["steps"] >= 4000 and weights_of("run") != weights
    assert "stakes" not in run.agent().network.features


def test_a_new_run_can_start_from_a_network_of_the_first_release():
    settings = {"width": 8, "move_width": 8, "steps": 2000, "start_from": RELEASED / "run", "progress": False}
    crazy8_agents.train(SMALL, out="run", **settings)
    assert crazy8_agents.train(out="run", resume=True, steps=3000, progress=False).results["steps"] >= 3000


def test_a_live_opponent_with_a_state_is_trained_against_and_reported_on():
    class Counter:
        history = 4

        def initial_state(self):
            return 0

        def act(self, observation, moves):
            assert observation["history"].shape == (4, 4)
            legal = observation["action_mask"].nonzero()[0]
            return legal[moves % len(legal)], moves + 1

    run = crazy8_agents.train(SMALL, opponents={Counter(): 1}, steps=1000, progress=False)
    assert list(run.results["against"]) == ["<live agent 1: Counter>"]
    assert "from Python" in crazy8("train", "--resume", "--out", run.folder, code=1)


def test_an_error_in_a_users_opponent_keeps_its_traceback():
    Path("bot.py").write_text("class Bot:\n  def __init__(self, rules): pass\n  def act(self, seen): int('x')\n")
    with pytest.raises(ValueError, match="invalid literal") as caught:
        crazy8("train", "opponents={'bot.py:Bot': 1}", *TINY)
    assert caught.traceback[-1].name == "act" and not Path("runs").exists()


def test_a_run_leaves_pytorchs_settings_as_they_were(monkeypatch):
    def settings():
        matmul, fills = torch.backends.cuda.matmul, torch.utils.deterministic.fill_uninitialized_memory
        precision = matmul.fp32_precision, matmul.allow_tf32, torch.get_float32_matmul_precision()
        return torch.get_num_threads(), torch.are_deterministic_algorithms_enabled(), fills, *precision

    def as_beside_a_gpu(config):
        with mock.patch.object(torch.cuda, "is_available", return_value=True):
            set_up(config.model_copy(update={"device": "auto"}))
        assert all(now != then for now, then in zip(settings(), before, strict=True))

    before, set_up = settings(), setup._set_up_torch
    monkeypatch.setattr(setup, "_set_up_torch", as_beside_a_gpu)
    crazy8_agents.train("two_player.yaml", progress=False, **SMALL | {"steps": 1000, "threads": before[0] + 1})
    assert settings() == before
